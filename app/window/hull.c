/* The convex hull of a mesh's vertices, by adding the farthest outside point until none is left. */
#include "window/geometry.h"

#include <stdlib.h>
#include <string.h>

/* Physics engines cut a hull down to about as many corners. A closed surface has under two faces a corner. */
enum { MAX_CORNERS = 256, MAX_FACES = 2 * MAX_CORNERS };

/* Points are rounded to whole numbers this small, so that every test of a side is exact in 64 bits. */
static const float GRID_STEPS = 1 << 18;

typedef struct point {
    int64_t x, y, z;
} point;

typedef struct face {
    uint32_t corners[3];
    point normal; /* Not of unit length. */
} face;

typedef struct hull {
    uint32_t point_count, face_count;
    face faces[MAX_FACES], removed[MAX_FACES];
    uint32_t indices[3 * MAX_FACES];
    point points[];
} hull;

static point minus(point a, point b) { return (point){a.x - b.x, a.y - b.y, a.z - b.z}; }
static double length(point a) { return hypot(hypot((double)a.x, (double)a.y), (double)a.z); }

static face face_of(const hull *self, uint32_t a, uint32_t b, uint32_t c) {
    const point u = minus(self->points[b], self->points[a]), v = minus(self->points[c], self->points[a]);
    return (face){{a, b, c}, {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x}};
}

/* Positive outside the face. */
static int64_t height_over(const hull *self, const face *side, uint32_t index) {
    const point offset = minus(self->points[index], self->points[side->corners[0]]);
    return offset.x * side->normal.x + offset.y * side->normal.y + offset.z * side->normal.z;
}

static void round_points(hull *self, const rtk_mesh *mesh) {
    const vec3s origin = to_vec3s(mesh->vertices[0]);
    float reach = 1e-9F;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        reach = fmaxf(reach, glms_vec3_distance(to_vec3s(mesh->vertices[i]), origin));
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const vec3s at = glms_vec3_scale(glms_vec3_sub(to_vec3s(mesh->vertices[i]), origin), GRID_STEPS / reach);
        self->points[i] = (point){llroundf(at.x), llroundf(at.y), llroundf(at.z)};
    }
    self->point_count = mesh->vertex_count;
}

/* A wide triangle, with a face to each side. False when the points lie on a line. */
static bool start(hull *self) {
    uint32_t second = 0;
    for (uint32_t i = 0; i < self->point_count; i++)
        if (length(self->points[i]) > length(self->points[second])) second = i;
    face widest = face_of(self, 0, second, 0);
    for (uint32_t i = 0; i < self->point_count; i++) {
        const face candidate = face_of(self, 0, second, i);
        if (length(candidate.normal) > length(widest.normal)) widest = candidate;
    }
    self->faces[self->face_count++] = widest;
    self->faces[self->face_count++] = face_of(self, second, 0, widest.corners[2]);
    return length(widest.normal) > 0;
}

static bool has_edge(const face *faces, uint32_t count, uint32_t from, uint32_t to) {
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t corner = 0; corner < 3; corner++)
            if (faces[i].corners[corner] == from && faces[i].corners[(corner + 1) % 3] == to) return true;
    return false;
}

/* Replaces the faces that the point sees by a fan from it to their rim. The others keep their order. */
static void add_corner(hull *self, uint32_t apex) {
    uint32_t kept = 0, removed = 0;
    for (uint32_t i = 0; i < self->face_count; i++) {
        if (height_over(self, &self->faces[i], apex) > 0)
            self->removed[removed++] = self->faces[i];
        else
            self->faces[kept++] = self->faces[i];
    }
    self->face_count = kept;
    for (uint32_t i = 0; i < 3 * removed; i++) {
        const uint32_t from = self->removed[i / 3].corners[i % 3], to = self->removed[i / 3].corners[(i + 1) % 3];
        if (!has_edge(self->removed, removed, to, from))
            self->faces[self->face_count++] = face_of(self, from, to, apex);
    }
}

/* The oldest face is pushed out first, so a hull that is cut short is equally coarse all round. */
static void grow(hull *self) {
    for (uint32_t settled = 0, corners = 3; settled < self->face_count && corners < MAX_CORNERS;) {
        uint32_t farthest = 0;
        int64_t greatest = 0;
        for (uint32_t i = 0; i < self->point_count; i++) {
            const int64_t height = height_over(self, &self->faces[settled], i);
            if (height <= greatest) continue;
            greatest = height;
            farthest = i;
        }
        if (greatest == 0) {
            settled++;
        } else {
            add_corner(self, farthest);
            corners++;
        }
    }
}

geometry geometry_hull(const rtk_mesh *mesh) {
    if (mesh->vertex_count < 4) return geometry_mesh(mesh);
    hull *self = calloc(1, sizeof *self + mesh->vertex_count * sizeof(point));
    if (!self) return (geometry){0};
    round_points(self, mesh);
    if (start(self)) grow(self);
    for (size_t i = 0; i < self->face_count; i++)
        memcpy(&self->indices[3 * i], self->faces[i].corners, sizeof self->faces[i].corners);
    const rtk_mesh surface = {mesh->vertices, self->indices, mesh->vertex_count, 3 * self->face_count};
    const geometry made = geometry_mesh(self->face_count >= 4 ? &surface : mesh);
    free(self);
    return made;
}
