/* Triangles for boxes, balls, cylinders, height fields, meshes and hulls. */
#include "window/geometry.h"

#include <retick/jolt.h>

#include <stdlib.h>

static const vec3s WHITE = {{1, 1, 1}};
static const int QUAD_CORNERS[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

static geometry with_room_for(size_t count) { return (geometry){calloc(count + 1, sizeof(vertex)), 0}; }

geometry geometry_box(void) {
    geometry box = with_room_for(36);
    for (int face = 0; box.vertices && face < 6; face++) {
        const int axis = face / 2;
        const float side = face % 2 ? -1 : 1;
        for (int corner = 0; corner < 6; corner++) {
            vertex *made = &box.vertices[box.count++];
            made->position.raw[axis] = made->normal.raw[axis] = side;
            made->position.raw[(axis + 1) % 3] = side * (float)(2 * QUAD_CORNERS[corner][0] - 1);
            made->position.raw[(axis + 2) % 3] = (float)(2 * QUAD_CORNERS[corner][1] - 1);
            made->color = WHITE;
        }
    }
    return box;
}

enum { BALL_SECTORS = 32, BALL_HALF_BANDS = 8, BALL_BANDS = 2 * BALL_HALF_BANDS + 1 };

/* Each half has an equator of its own; the band between the two is a capsule's cylinder. */
static vertex ball_vertex(int sector, int ring) {
    const bool upper = ring > BALL_HALF_BANDS;
    const float latitude = GLM_PI_2f * (float)(ring - BALL_HALF_BANDS - upper) / BALL_HALF_BANDS;
    const float longitude = 2 * GLM_PIf * (float)(sector % BALL_SECTORS) / BALL_SECTORS;
    const vec3s point = {{cosf(latitude) * sinf(longitude), sinf(latitude), cosf(latitude) * cosf(longitude)}};
    return (vertex){point, point, {{upper ? 1 : -1, 0}}, WHITE};
}

geometry geometry_ball(void) {
    geometry ball = with_room_for((size_t)BALL_SECTORS * BALL_BANDS * 6);
    for (int band = 0; ball.vertices && band < BALL_BANDS; band++)
        for (int sector = 0; sector < BALL_SECTORS; sector++)
            for (int corner = 0; corner < 6; corner++)
                ball.vertices[ball.count++] =
                    ball_vertex(sector + QUAD_CORNERS[corner][0], band + QUAD_CORNERS[corner][1]);
    return ball;
}

geometry geometry_cylinder(void) {
    geometry made = with_room_for((size_t)BALL_SECTORS * 12);
    for (int sector = 0; made.vertices && sector < BALL_SECTORS; sector++) {
        const vec3s color = glms_vec3_scale(WHITE, sector / (BALL_SECTORS / 4) % 2 ? 0.7F : 1);
        const vec3s rim[] = {ball_vertex(sector, BALL_HALF_BANDS).normal,
                             ball_vertex(sector + 1, BALL_HALF_BANDS).normal};
        for (int corner = 0; corner < 6; corner++) {
            const vec3s out = rim[QUAD_CORNERS[corner][0]];
            const vec3s at = {{out.x, QUAD_CORNERS[corner][1] ? 1.0F : -1.0F, out.z}};
            made.vertices[made.count++] = (vertex){.position = at, .normal = out, .color = color};
        }
        for (int top = 0; top < 2; top++) {
            const vec3s centre = {{0, top ? 1.0F : -1.0F, 0}};
            const vec3s corners[] = {centre, glms_vec3_add(centre, rim[!top]), glms_vec3_add(centre, rim[top])};
            for (int i = 0; i < 3; i++)
                made.vertices[made.count++] = (vertex){.position = corners[i], .normal = centre, .color = color};
        }
    }
    return made;
}

enum { MOST_DRAWN_CELLS = 512 };

static uint32_t drawn_cells(uint32_t samples) {
    return samples - 1 < MOST_DRAWN_CELLS ? samples - 1 : MOST_DRAWN_CELLS;
}

/* A corner of the cells that are drawn. Its height is NaN at a hole, and past an edge. */
static vec3s field_point(const rtk_height_field *field, uint32_t x, uint32_t z) {
    const uint32_t across = drawn_cells(field->columns), along = drawn_cells(field->rows);
    if (x > across || z > along) return (vec3s){{0, NAN, 0}};
    const uint32_t column = x * (field->columns - 1) / across, row = z * (field->rows - 1) / along;
    return (vec3s){{(float)column / (float)(field->columns - 1) - 0.5F,
                    field->heights[(size_t)row * field->columns + column],
                    (float)row / (float)(field->rows - 1) - 0.5F}};
}

/* Through a point, from one neighbour to the other, as far as they are there. */
static vec3s tangent(vec3s before, vec3s at, vec3s after) {
    return glms_vec3_sub(isnan(after.y) ? at : after, isnan(before.y) ? at : before);
}

static vertex field_vertex(const rtk_height_field *field, uint32_t x, uint32_t z) {
    const vec3s at = field_point(field, x, z);
    const vec3s normal = glms_vec3_cross(tangent(field_point(field, x, z - 1), at, field_point(field, x, z + 1)),
                                         tangent(field_point(field, x - 1, z), at, field_point(field, x + 1, z)));
    /* Small cells give a normal that is too short to normalise. */
    return (vertex){.position = at, .normal = glms_vec3_divs(normal, normal.y), .color = WHITE};
}

geometry geometry_height_field(const rtk_height_field *field) {
    const uint32_t across = drawn_cells(field->columns), along = drawn_cells(field->rows);
    geometry made = with_room_for((size_t)across * along * 6);
    for (uint32_t cell = 0; made.vertices && cell < across * along; cell++)
        for (int first = 0; first < 6; first += 3) {
            vertex *corners = made.vertices + made.count;
            for (int i = 0; i < 3; i++)
                corners[i] = field_vertex(field, cell % across + (uint32_t)QUAD_CORNERS[first + i][1],
                                          cell / across + (uint32_t)QUAD_CORNERS[first + i][0]);
            if (!isnan(corners[0].position.y + corners[1].position.y + corners[2].position.y)) made.count += 3;
        }
    return made;
}

geometry geometry_mesh(const rtk_mesh *mesh) {
    geometry flat = with_room_for(mesh->index_count);
    for (uint32_t first = 0; flat.vertices && first + 2 < mesh->index_count; first += 3) {
        vec3s at[3];
        for (uint32_t i = 0; i < 3; i++) at[i] = to_vec3s(mesh->vertices[mesh->indices[first + i]]);
        const vec3s normal =
            glms_vec3_normalize(glms_vec3_cross(glms_vec3_sub(at[1], at[0]), glms_vec3_sub(at[2], at[0])));
        for (uint32_t i = 0; i < 3; i++)
            flat.vertices[flat.count++] = (vertex){.position = at[i], .normal = normal, .color = WHITE};
    }
    return flat;
}

geometry geometry_hull(const rtk_mesh *mesh) {
    uint32_t indices[RTK_JOLT_HULL_INDICES];
    const rtk_mesh surface = {mesh->vertices, indices, mesh->vertex_count, rtk_jolt_hull(mesh, indices)};
    return geometry_mesh(surface.index_count > 0 ? &surface : mesh);
}
