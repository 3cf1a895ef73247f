/* Pucks: bots chase pucks around a walled table, and score for each hard hit. */
#ifndef OWN_PHYSICS_GAME_H
#define OWN_PHYSICS_GAME_H

#include <retick/retick.h>

typedef struct game {
    rtk_schema *schema;
    rtk_scene *scene;
    rtk_component score;
} game;

/* Call game_destroy afterward, whatever happens. */
bool game_create(game *self, rtk_error *error);
void game_destroy(game *self);
/* Each peer needs a backend of its own. */
rtk_peer_def game_peer_def(game *self, rtk_role role, rtk_physics *physics);
int32_t game_hits(const game *self, rtk_world *world, rtk_client_id player);

#endif
