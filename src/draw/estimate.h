/* How a body was moving at one of its received records. Records carry poses only, so the velocity, and whether the body
 * is falling or borne by something, are worked out from the records before. */
#ifndef DRAW_ESTIMATE_H
#define DRAW_ESTIMATE_H

#include "physics/extrapolate.h"

typedef struct estimate {
    rtk_vec3 velocity, spin;  /* Of its centre of mass. */
    trajectory_forces forces; /* With no gravity unless it is falling. */
    float gap_seconds;        /* Over which the velocity was measured. */
} estimate;

/* False when the records up to `at` show no motion that should go on. */
bool estimate_at(const rtk_world *world, const entity *subject, const version *at, estimate *found);

#endif
