/* How far two placed shapes are inside one another. The physics backend can't say: it holds simulated poses, and these
 * are drawn ones. */
#ifndef SIM_PENETRATION_H
#define SIM_PENETRATION_H

#include "retick/physics.h"

typedef struct placed_shape {
    const rtk_shape *shape;
    rtk_transform pose;
    float margin; /* Makes it that much larger all round. */
} placed_shape;

/* The shortest move that parts them, to about 1%, when that is more than `least`; else 0. Both are convex, and one
 * may be flat. */
float penetration_depth(const placed_shape *a, const placed_shape *b, float least);

#endif
