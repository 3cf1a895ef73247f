/* How far two placed shapes are inside one another. The physics backend can't say: it holds simulated poses, and these
 * are drawn ones. */
#ifndef SIM_PENETRATION_H
#define SIM_PENETRATION_H

#include "retick/physics.h"
#include "sim/ball_grid.h"

typedef struct placed_shape {
    const rtk_shape *shape;
    rtk_transform pose;
    float margin; /* Makes it that much larger all round. */
} placed_shape;

/* The shortest move that parts them, to about 1%, when that is more than `least`; else 0. Both are convex, and one
 * may be flat. */
float penetration_depth(const placed_shape *a, const placed_shape *b, float least);

/* mesh_depth.c: penetration depth for any two shapes, triangle meshes included. */
/* One mesh's triangles, in its own space. Triangle N is ball N + 1. */
typedef struct mesh_grid {
    uint64_t hash;
    ball_grid triangles;
} mesh_grid;

/* Each is built when it is first needed, and serves every peer. */
typedef struct mesh_grids {
    const rtk_allocator *allocator;
    ARRAY(mesh_grid) grids;
    bool out_of_memory;
} mesh_grids;

void mesh_grids_free(mesh_grids *self);
/* As penetration_depth, for the shapes of blueprints. A mesh is a surface with no inside, so the depth is that of its
 * deepest triangle. Two meshes never meet. */
float mesh_grids_depth(mesh_grids *self, const placed_shape *a, const placed_shape *b, float least);

#endif
