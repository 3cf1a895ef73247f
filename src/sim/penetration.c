/* Penetration depth by the expanding polytope algorithm. The depth is the least, over all directions, of how far the
 * two shapes overlap along one. So any direction gives an upper bound, and a few likely ones settle most pairs. */
#include "sim/penetration.h"

#include "base/memory.h"
#include "base/vector.h"

enum { MOST_CORNERS = 64, MOST_FACES = 2 * MOST_CORNERS };

static const rtk_vec3 AXES[] = {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}};

static rtk_vec3 furthest_vertex(const rtk_mesh *hull, rtk_vec3 direction) {
    rtk_vec3 best = hull->vertices[0];
    for (uint32_t i = 1; i < hull->vertex_count; i++)
        if (vec3_dot(hull->vertices[i], direction) > vec3_dot(best, direction)) best = hull->vertices[i];
    return best;
}

/* The shape's furthest point along a unit direction. */
static rtk_vec3 support(const placed_shape *self, rtk_vec3 direction) {
    const rtk_shape *shape = self->shape;
    const rtk_vec3 scale = self->pose.scale, local = quat_rotate(quat_inverse(self->pose.rotation), direction);
    rtk_vec3 core;
    float radius = self->margin;
    if (shape->kind == RTK_SHAPE_BOX) {
        const rtk_vec3 signs = vec3(copysignf(0.5f, local.x), copysignf(0.5f, local.y), copysignf(0.5f, local.z));
        core = vec3_mul(vec3_mul(shape->size, scale), signs);
    } else if (shape->kind == RTK_SHAPE_CYLINDER) {
        const rtk_vec3 outward = vec3_normalize_or(vec3(local.x, 0, local.z), vec3_zero());
        core = vec3_add_scaled(vec3(0, copysignf(shape->half_height * scale.y, local.y), 0), outward,
                               shape->radius * float_max(scale.x, scale.z));
    } else if (shape->mesh) {
        core = vec3_mul(furthest_vertex(shape->mesh, vec3_mul(local, scale)), scale);
    } else {
        const float half_height = shape->kind == RTK_SHAPE_CAPSULE ? shape->half_height : 0;
        core = vec3(0, copysignf(half_height * vec3_largest(scale), local.y), 0);
        radius += shape->radius * vec3_largest(scale);
    }
    return vec3_add_scaled(quat_rotate(self->pose.rotation, core), direction, radius);
}

/* The same for the set of all differences between a point of `a` and one of `b`. */
static rtk_vec3 difference_support(const placed_shape *a, const placed_shape *b, rtk_vec3 direction) {
    return vec3_add(vec3_sub(a->pose.position, b->pose.position),
                    vec3_sub(support(a, direction), support(b, vec3_scale(direction, -1))));
}

static float overlap_along(const placed_shape *a, const placed_shape *b, rtk_vec3 direction) {
    return vec3_dot(difference_support(a, b, direction), direction);
}

/* The least overlap along the axes of `a`, if it is a box, cylinder or triangle. It stops once that is `least` or less.
 */
static float overlap_along_faces(const placed_shape *a, const placed_shape *b, float bound, float least) {
    const rtk_vec3 toward = vec3_sub(b->pose.position, a->pose.position);
    const size_t axes = a->shape->kind == RTK_SHAPE_BOX ? COUNT_OF(AXES) : a->shape->kind == RTK_SHAPE_CYLINDER;
    for (size_t i = 0; i < axes && bound > least; i++) {
        const rtk_vec3 axis = quat_rotate(a->pose.rotation, AXES[i]);
        bound = float_min(bound, overlap_along(a, b, vec3_scale(axis, copysignf(1, vec3_dot(axis, toward)))));
    }
    if (a->shape->kind != RTK_SHAPE_HULL || a->shape->mesh->vertex_count != 3) return bound;
    const rtk_vec3 *at = a->shape->mesh->vertices;
    const rtk_vec3 across = vec3_div(vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0])), a->pose.scale);
    const rtk_vec3 normal = quat_rotate(a->pose.rotation, vec3_normalize_or(across, AXES[0]));
    return float_min(bound, float_min(overlap_along(a, b, normal), overlap_along(a, b, vec3_scale(normal, -1))));
}

typedef struct face {
    uint8_t corners[3];
    rtk_vec3 normal;
    float offset; /* From the origin; below 0 when that is outside. */
} face;

typedef struct polytope {
    rtk_vec3 corners[MOST_CORNERS], inside;
    face faces[MOST_FACES];
    uint32_t corner_count, face_count;
} polytope;

static bool add_face(polytope *self, uint8_t a, uint8_t b, uint8_t c) {
    const rtk_vec3 *at = self->corners;
    rtk_vec3 normal = vec3_normalize_or(vec3_cross(vec3_sub(at[b], at[a]), vec3_sub(at[c], at[a])), vec3_zero());
    if (vec3_is_zero(normal) || self->face_count == MOST_FACES) return false;
    if (vec3_dot(normal, vec3_sub(at[a], self->inside)) < 0) normal = vec3_scale(normal, -1);
    self->faces[self->face_count++] = (face){{a, b, c}, normal, vec3_dot(normal, at[a])};
    return true;
}

/* Whichever end of the difference along `direction` is further from `from`. */
static rtk_vec3 further_end(const placed_shape *a, const placed_shape *b, rtk_vec3 from, rtk_vec3 direction) {
    const rtk_vec3 unit = vec3_normalize_or(direction, AXES[0]);
    const rtk_vec3 ahead = difference_support(a, b, unit), behind = difference_support(a, b, vec3_scale(unit, -1));
    return vec3_dot(vec3_sub(ahead, from), unit) > vec3_dot(vec3_sub(from, behind), unit) ? ahead : behind;
}

static bool start_tetrahedron(polytope *self, const placed_shape *a, const placed_shape *b) {
    rtk_vec3 *at = self->corners;
    at[0] = difference_support(a, b, AXES[0]);
    at[1] = difference_support(a, b, vec3_scale(AXES[0], -1));
    const rtk_vec3 edge = vec3_sub(at[1], at[0]);
    at[2] = further_end(a, b, at[0], vec3_cross(edge, AXES[1]));
    at[3] = further_end(a, b, at[0], vec3_cross(edge, vec3_sub(at[2], at[0])));
    self->inside = vec3_scale(vec3_add(vec3_add(at[0], at[1]), vec3_add(at[2], at[3])), 0.25f);
    self->corner_count = 4;
    self->face_count = 0;
    return add_face(self, 0, 1, 2) && add_face(self, 0, 1, 3) && add_face(self, 0, 2, 3) && add_face(self, 1, 2, 3);
}

/* Replaces the faces that the corner is in front of. Their rim is the edges that only one of them has. */
static bool add_corner(polytope *self, rtk_vec3 corner) {
    if (self->corner_count == MOST_CORNERS) return false;
    uint64_t rim[MOST_CORNERS] = {0}; /* For each corner, a bit for each later one. */
    for (uint32_t i = self->face_count; i-- > 0;) {
        const face *each = &self->faces[i];
        if (vec3_dot(each->normal, corner) - each->offset < 1e-5f) continue;
        rim[each->corners[0]] ^= (uint64_t)1 << each->corners[1] | (uint64_t)1 << each->corners[2];
        rim[each->corners[1]] ^= (uint64_t)1 << each->corners[2];
        self->faces[i] = self->faces[--self->face_count];
    }
    const uint8_t added = (uint8_t)self->corner_count++;
    self->corners[added] = corner;
    for (uint8_t from = 0; from < added; from++)
        for (uint64_t to = rim[from]; to; to &= to - 1)
            if (!add_face(self, from, (uint8_t)__builtin_ctzll(to), added)) return false;
    return self->face_count > 0;
}

static float expand(const placed_shape *a, const placed_shape *b, float bound, float least) {
    polytope hull;
    if (!start_tetrahedron(&hull, a, b)) return 0;
    for (;;) {
        const face *nearest = hull.faces;
        for (uint32_t i = 1; i < hull.face_count; i++)
            if (hull.faces[i].offset < nearest->offset) nearest = &hull.faces[i];
        const rtk_vec3 corner = difference_support(a, b, nearest->normal);
        bound = float_min(bound, vec3_dot(corner, nearest->normal));
        if (bound <= least || bound - nearest->offset < 0.01f * bound || !add_corner(&hull, corner)) return bound;
    }
}

float penetration_depth(const placed_shape *a, const placed_shape *b, float least) {
    float bound = overlap_along_faces(b, a, INFINITY, least);
    bound = overlap_along_faces(a, b, bound, least);
    if (bound > least)
        bound = float_min(
            bound, overlap_along(a, b, vec3_normalize_or(vec3_sub(b->pose.position, a->pose.position), AXES[0])));
    if (bound > least) bound = expand(a, b, bound, least);
    return bound > least ? bound : 0;
}
