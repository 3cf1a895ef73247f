/* Finds which of many balls overlap a given one. A ball that doesn't move costs nothing. Each is filed in one cell of a
 * hashed grid, of which there is one for each order of size. */
#ifndef SIM_BALL_GRID_H
#define SIM_BALL_GRID_H

#include "base/memory.h"

enum { BALL_GRID_LEVELS = 12 };

typedef struct filed_ball {
    rtk_vec3 centre;
    float radius;
    int32_t cell[3];
    uint32_t next; /* In its bucket; 0 at the end. */
    uint32_t rank; /* Its place in its level's list, from 1; 0 when it isn't filed. */
    uint8_t level;
} filed_ball;

typedef ARRAY(uint32_t) ball_ids;

typedef struct ball_grid {
    ARRAY(filed_ball) balls; /* By id, from 1. */
    ball_ids levels[BALL_GRID_LEVELS];
    float largest_radius[BALL_GRID_LEVELS];
    uint32_t *buckets;
    ball_ids found;
} ball_grid;

void ball_grid_free(ball_grid *self, const rtk_allocator *allocator);
/* Adds or moves a ball. False when memory runs out. */
bool ball_grid_put(ball_grid *self, const rtk_allocator *allocator, uint32_t id, rtk_vec3 centre, float radius);
void ball_grid_remove(ball_grid *self, uint32_t id);
/* The balls that overlap this one, roughly the largest first. Valid until the next call. */
const ball_ids *ball_grid_search(ball_grid *self, rtk_vec3 centre, float radius);
/* The same for those that overlap a filed one by more than `least`, which may include itself. */
const ball_ids *ball_grid_overlaps(ball_grid *self, uint32_t id, float least);

#endif
