/* Penetration depth for any two shapes, triangle meshes included. */
#ifndef SIM_MESH_DEPTH_H
#define SIM_MESH_DEPTH_H

#include "sim/ball_grid.h"
#include "sim/penetration.h"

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
