/* Finds the triangles of a mesh or height field that a shape is near, and the deepest of them. */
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

static float depth_in_triangle(const placed_shape *solid, const placed_shape *surface, const rtk_vec3 corners[3],
                               float least) {
    const rtk_mesh triangle = {.vertices = corners, .vertex_count = 3};
    const rtk_shape flat = {.kind = RTK_SHAPE_HULL, .mesh = &triangle};
    return penetration_depth(solid, &(placed_shape){&flat, surface->pose, surface->margin}, least);
}

static float reach_of(const placed_shape *solid, const placed_shape *surface) {
    return shape_radius(solid->shape) * vec3_largest(solid->pose.scale) + solid->margin + surface->margin;
}

static rtk_vec3 field_point(const rtk_shape *shape, uint32_t column, uint32_t row) {
    const rtk_height_field *field = shape->height_field;
    return vec3_mul(shape->size, vec3((float)column / (float)(field->columns - 1) - 0.5f,
                                      field->heights[(size_t)row * field->columns + column],
                                      (float)row / (float)(field->rows - 1) - 0.5f));
}

/* The cell that holds a place along a side of that many samples, or the nearest. */
static uint32_t cell_at(float metres, float side_metres, uint32_t samples) {
    return (uint32_t)float_clamp((metres / side_metres + 0.5f) * (float)(samples - 1), 0, (float)(samples - 2));
}

static float depth_in_height_field(const placed_shape *solid, const placed_shape *surface, float least) {
    const rtk_shape *shape = surface->shape;
    const rtk_height_field *field = shape->height_field;
    const rtk_vec3 centre = transform_relative(&surface->pose, &solid->pose).position;
    const rtk_vec3 reach = vec3_div(vec3_scale(vec3_one(), reach_of(solid, surface)), surface->pose.scale);
    const rtk_vec3 low = vec3_sub(centre, reach), high = vec3_add(centre, reach);
    const uint32_t last_row = cell_at(high.z, shape->size.z, field->rows),
                   last_column = cell_at(high.x, shape->size.x, field->columns);
    float deepest = 0;
    for (uint32_t row = cell_at(low.z, shape->size.z, field->rows); row <= last_row; row++)
        for (uint32_t column = cell_at(low.x, shape->size.x, field->columns); column <= last_column; column++)
            for (uint32_t half = 0; half < 2; half++) {
                const rtk_vec3 at[] = {field_point(shape, column, row), field_point(shape, column + 1, row + 1),
                                       field_point(shape, column + half, row + 1 - half)};
                if (isnan(at[0].y + at[1].y + at[2].y) || float_max(at[0].y, float_max(at[1].y, at[2].y)) < low.y)
                    continue;
                deepest = float_max(deepest, depth_in_triangle(solid, surface, at, float_max(least, deepest)));
            }
    return deepest;
}

static float depth_in_mesh(mesh_grids *self, const placed_shape *solid, const placed_shape *surface, float least) {
    if (surface->shape->kind == RTK_SHAPE_HEIGHT_FIELD) return depth_in_height_field(solid, surface, least);
    ball_grid *grid = grid_of(self, (const mesh *)surface->shape->mesh);
    self->out_of_memory |= !grid;
    if (!grid) return 0;
    const rtk_vec3 stretch = surface->pose.scale;
    const float radius = reach_of(solid, surface);
    const ball_ids *near = ball_grid_search(grid, transform_relative(&surface->pose, &solid->pose).position,
                                            radius / float_min(stretch.x, float_min(stretch.y, stretch.z)));
    float deepest = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        rtk_vec3 corners[3];
        read_triangle(surface->shape->mesh, near->items[i] - 1, corners);
        deepest = float_max(deepest, depth_in_triangle(solid, surface, corners, float_max(least, deepest)));
    }
    return deepest;
}

float mesh_grids_depth(mesh_grids *self, const placed_shape *a, const placed_shape *b, float least) {
    const bool a_is_mesh = shape_is_surface(a->shape->kind), b_is_mesh = shape_is_surface(b->shape->kind);
    if (a_is_mesh == b_is_mesh) return a_is_mesh ? 0 : penetration_depth(a, b, least);
    return a_is_mesh ? depth_in_mesh(self, b, a, least) : depth_in_mesh(self, a, b, least);
}
