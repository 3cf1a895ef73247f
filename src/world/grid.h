/* The simulation's grid. The server and its clients snap bodies to it after every tick, so that a snapshot can
 * carry a body's exact state in a few integers. */
#ifndef WORLD_GRID_H
#define WORLD_GRID_H

#include <math.h>

#include "options/limits.h"
#include "retick/base.h"

enum {
    GRID_STEPS_PER_METRE = 4096, /* Also per m/s and per rad/s. */
    GRID_ROTATION_STEPS = 32768  /* Per unit of a quaternion's component. */
};

typedef struct grid_motion {
    int32_t position[3];
    int32_t rotation[3]; /* The components other than `largest`, in order, signed so that it is positive. */
    int32_t largest;     /* 0 to 3, for x to w. */
    int32_t velocity[3], angular_velocity[3];
} grid_motion;

/* Packing what grid_unpack gave loses nothing: unpacking it again gives the same bits. */
grid_motion grid_pack(const rtk_motion *motion);
/* Gives a finite motion with a unit rotation, whatever the integers. */
rtk_motion grid_unpack(const grid_motion *packed);

static inline bool grid_is_within(rtk_vec3 value, float limit) {
    return fabsf(value.x) <= limit && fabsf(value.y) <= limit && fabsf(value.z) <= limit;
}
/* False too for what is not finite. */
static inline bool grid_holds_position(rtk_vec3 position) { return grid_is_within(position, GRID_MAX_POSITION); }
static inline bool grid_holds_velocity(rtk_vec3 velocity) { return grid_is_within(velocity, GRID_MAX_SPEED); }

/* grid_snap.c: the same bits as packing and unpacking give, several numbers at a time. */
void grid_snap_all(rtk_motion *const *motions, uint32_t count);
static inline rtk_motion grid_snap(const rtk_motion *motion) {
    rtk_motion snapped = *motion;
    grid_snap_all(&(rtk_motion *){&snapped}, 1);
    return snapped;
}

#endif
