/* Finds the triangles of a mesh that a shape is near, and the deepest of them. */
#include "sim/penetration.h"

#include "base/vector.h"
#include "world/blueprint.h"

void mesh_grids_free(mesh_grids *self) {
    for (uint32_t i = 0; i < self->grids.count; i++) ball_grid_free(&self->grids.items[i].triangles, self->allocator);
    array_free(self->allocator, &self->grids);
}

static void read_triangle(const rtk_mesh *surface, size_t triangle, rtk_vec3 corners[3]) {
    for (size_t i = 0; i < 3; i++) corners[i] = surface->vertices[surface->indices[3 * triangle + i]];
}

/* Null when memory runs out. */
static ball_grid *grid_of(mesh_grids *self, const mesh *surface) {
    for (uint32_t i = 0; i < self->grids.count; i++)
        if (self->grids.items[i].hash == surface->hash) return &self->grids.items[i].triangles;
    if (!array_push(self->allocator, &self->grids, (mesh_grid){.hash = surface->hash})) return NULL;
    ball_grid *grid = &self->grids.items[self->grids.count - 1].triangles;
    for (uint32_t triangle = 0; triangle < surface->data.index_count / 3; triangle++) {
        rtk_vec3 at[3];
        read_triangle(&surface->data, triangle, at);
        const rtk_vec3 centre = vec3_scale(vec3_add(vec3_add(at[0], at[1]), at[2]), 1.0f / 3);
        float radius = 0;
        for (int i = 0; i < 3; i++) radius = float_max(radius, vec3_distance(at[i], centre));
        if (!ball_grid_put(grid, self->allocator, triangle + 1, centre, radius)) return NULL;
    }
    return grid;
}

static float depth_in_mesh(mesh_grids *self, const placed_shape *solid, const placed_shape *surface, float least) {
    ball_grid *grid = grid_of(self, (const mesh *)surface->shape->mesh);
    self->out_of_memory |= !grid;
    if (!grid) return 0;
    const rtk_vec3 scale = solid->pose.scale, stretch = surface->pose.scale;
    const float radius = shape_radius(solid->shape) * vec3_largest(scale) + solid->margin + surface->margin;
    const ball_ids *near = ball_grid_search(grid, transform_relative(&surface->pose, &solid->pose).position,
                                            radius / float_min(stretch.x, float_min(stretch.y, stretch.z)));
    float deepest = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        rtk_vec3 corners[3];
        read_triangle(surface->shape->mesh, near->items[i] - 1, corners);
        const rtk_mesh triangle = {.vertices = corners, .vertex_count = 3};
        const rtk_shape flat = {.kind = RTK_SHAPE_HULL, .mesh = &triangle};
        const placed_shape placed = {&flat, surface->pose, surface->margin};
        deepest = float_max(deepest, penetration_depth(solid, &placed, float_max(least, deepest)));
    }
    return deepest;
}

float mesh_grids_depth(mesh_grids *self, const placed_shape *a, const placed_shape *b, float least) {
    const bool a_is_mesh = a->shape->kind == RTK_SHAPE_MESH, b_is_mesh = b->shape->kind == RTK_SHAPE_MESH;
    if (a_is_mesh == b_is_mesh) return a_is_mesh ? 0 : penetration_depth(a, b, least);
    return a_is_mesh ? depth_in_mesh(self, b, a, least) : depth_in_mesh(self, a, b, least);
}
