/* Under the cap a player's records come more often than those of the loose bodies that it runs into, so it would be
 * drawn inside them. While records are rationed, such a body is drawn pushed aside instead, which is what the server's
 * physics will turn out to have done. Both count as their inner balls, so a true contact moves nothing. */
#ifndef DRAW_SHOVE_H
#define DRAW_SHOVE_H

#include "physics/bodies.h"
#include "retick/ease.h"

enum { MOST_SHOVERS = 16 };

/* An avatar, as it is drawn in this frame. */
typedef struct shover {
    rtk_entity handle;
    rtk_vec3 position, velocity;
    float radius, half_height;
} shover;

typedef struct shovers {
    float strength; /* From 0 to 1. It changes slowly, so that nothing jumps when rationing starts or ends. */
    rtk_vec3 up;
    uint32_t count;
    shover items[MOST_SHOVERS];
} shovers;

/* Starts a frame with no shovers. False when none are wanted. */
bool shove_begin(shovers *self, const rtk_world *world, bool is_rationed, float elapsed);
/* Whether the entity is one to add, and there is room. */
bool shove_wants(const shovers *self, const entity *subject);
void shove_add(shovers *self, const rtk_world *world, const entity *avatar, const rtk_ease_sample *drawn);
/* Moves a drawn body out of any shover that it is inside, level with the ground. */
void shove_aside(const shovers *self, const rtk_world *world, const entity *subject, rtk_ease_sample *drawn);

#endif
