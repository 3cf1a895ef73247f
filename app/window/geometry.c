/* Triangles for boxes, balls, meshes and hulls. */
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
