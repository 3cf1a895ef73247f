/* Vector and quaternion arithmetic, in a fixed order of operations. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <math.h>

#include "retick/math.h"

#define PI 3.14159265358979323846

static inline float float_min(float a, float b) { return a < b ? a : b; }
static inline float float_max(float a, float b) { return a > b ? a : b; }
static inline float float_clamp(float x, float low, float high) { return float_min(float_max(x, low), high); }
static inline double double_clamp(double x, double low, double high) { return x < low ? low : x > high ? high : x; }

static inline rtk_vec3 vec3(float x, float y, float z) { return (rtk_vec3){x, y, z}; }
static inline rtk_vec3 vec3_zero(void) { return vec3(0, 0, 0); }
static inline rtk_vec3 vec3_one(void) { return vec3(1, 1, 1); }
static inline rtk_vec3 vec3_add(rtk_vec3 a, rtk_vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline rtk_vec3 vec3_sub(rtk_vec3 a, rtk_vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline rtk_vec3 vec3_mul(rtk_vec3 a, rtk_vec3 b) { return vec3(a.x * b.x, a.y * b.y, a.z * b.z); }
static inline rtk_vec3 vec3_div(rtk_vec3 a, rtk_vec3 b) { return vec3(a.x / b.x, a.y / b.y, a.z / b.z); }
static inline rtk_vec3 vec3_scale(rtk_vec3 a, float s) { return vec3(a.x * s, a.y * s, a.z * s); }
static inline rtk_vec3 vec3_add_scaled(rtk_vec3 a, rtk_vec3 b, float s) { return vec3_add(a, vec3_scale(b, s)); }
static inline rtk_vec3 vec3_least(rtk_vec3 a, rtk_vec3 b) {
    return vec3(float_min(a.x, b.x), float_min(a.y, b.y), float_min(a.z, b.z));
}
static inline rtk_vec3 vec3_most(rtk_vec3 a, rtk_vec3 b) {
    return vec3(float_max(a.x, b.x), float_max(a.y, b.y), float_max(a.z, b.z));
}
static inline float vec3_largest(rtk_vec3 a) { return float_max(a.x, float_max(a.y, a.z)); }
static inline float vec3_dot(rtk_vec3 a, rtk_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float vec3_length(rtk_vec3 a) { return sqrtf(vec3_dot(a, a)); }
static inline float vec3_distance(rtk_vec3 a, rtk_vec3 b) { return vec3_length(vec3_sub(a, b)); }
static inline bool vec3_equal(rtk_vec3 a, rtk_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
static inline bool vec3_is_zero(rtk_vec3 a) { return vec3_equal(a, vec3_zero()); }
static inline bool vec3_is_finite(rtk_vec3 a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z); }
static inline rtk_vec3 vec3_lerp(rtk_vec3 a, rtk_vec3 b, float t) { return vec3_add_scaled(a, vec3_sub(b, a), t); }
static inline rtk_vec3 vec3_cross(rtk_vec3 a, rtk_vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
/* `fallback` when `a` is too short to have a direction. */
static inline rtk_vec3 vec3_normalize_or(rtk_vec3 a, rtk_vec3 fallback) {
    const float length = vec3_length(a);
    return length > 1e-12f ? vec3_scale(a, 1 / length) : fallback;
}
static inline rtk_vec3 vec3_limit(rtk_vec3 a, float longest) {
    const float length = vec3_length(a);
    return length > longest ? vec3_scale(a, longest / length) : a;
}

static inline rtk_quat quat_identity(void) { return (rtk_quat){0, 0, 0, 1}; }
static inline rtk_quat quat_inverse(rtk_quat q) { return (rtk_quat){-q.x, -q.y, -q.z, q.w}; }
static inline rtk_quat quat_scale(rtk_quat q, float s) { return (rtk_quat){q.x * s, q.y * s, q.z * s, q.w * s}; }
static inline float quat_dot(rtk_quat a, rtk_quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
static inline bool quat_equal(rtk_quat a, rtk_quat b) { return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w; }
static inline rtk_quat quat_normalize(rtk_quat q) { return quat_scale(q, 1 / sqrtf(quat_dot(q, q))); }
/* Normalises, but leaves alone a rotation that is of unit length already, so that doing it twice changes nothing. */
static inline rtk_quat quat_unit(rtk_quat q) { return fabsf(quat_dot(q, q) - 1) < 1e-6f ? q : quat_normalize(q); }
/* True when normalising gives a rotation: finite, and not zero. */
static inline bool quat_is_usable(rtk_quat q) {
    const float square = quat_dot(q, q);
    return isfinite(square) && square > 1e-12f;
}
static inline rtk_quat quat_mul(rtk_quat a, rtk_quat b) {
    return (rtk_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}
static inline rtk_vec3 quat_rotate(rtk_quat q, rtk_vec3 v) {
    const rtk_vec3 axis = vec3(q.x, q.y, q.z), twice = vec3_scale(vec3_cross(axis, v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(axis, twice));
}
/* The world-space rotation vector that turns `from` into `to`. */
static inline rtk_vec3 quat_difference(rtk_quat to, rtk_quat from) {
    return rtk_quat_to_vector(quat_mul(to, quat_inverse(from)));
}
static inline rtk_quat quat_turn(rtk_quat q, rtk_vec3 rotation_vector) {
    return quat_normalize(quat_mul(rtk_quat_from_vector(rotation_vector), q));
}
static inline float quat_angle_between(rtk_quat a, rtk_quat b) { return vec3_length(quat_difference(a, b)); }

static inline bool motion_same_pose(const rtk_motion *a, const rtk_motion *b) {
    return vec3_equal(a->position, b->position) && quat_equal(a->rotation, b->rotation);
}
static inline bool motion_equal(const rtk_motion *a, const rtk_motion *b) {
    return motion_same_pose(a, b) && vec3_equal(a->velocity, b->velocity) &&
           vec3_equal(a->angular_velocity, b->angular_velocity);
}
static inline bool motion_is_still(const rtk_motion *a) {
    return vec3_is_zero(a->velocity) && vec3_is_zero(a->angular_velocity);
}

static inline rtk_transform transform_identity(void) {
    return (rtk_transform){vec3_zero(), quat_identity(), vec3_one()};
}
static inline rtk_vec3 transform_point(const rtk_transform *t, rtk_vec3 point) {
    return vec3_add(t->position, quat_rotate(t->rotation, vec3_mul(t->scale, point)));
}
/* Scales multiply axis by axis, so a child is never sheared. */
static inline rtk_transform transform_compose(const rtk_transform *parent, const rtk_transform *local) {
    return (rtk_transform){transform_point(parent, local->position),
                           quat_normalize(quat_mul(parent->rotation, local->rotation)),
                           vec3_mul(parent->scale, local->scale)};
}
/* The local transform that composes with `parent` to give `placed`. */
static inline rtk_transform transform_relative(const rtk_transform *parent, const rtk_transform *placed) {
    const rtk_quat back = quat_inverse(parent->rotation);
    return (rtk_transform){vec3_div(quat_rotate(back, vec3_sub(placed->position, parent->position)), parent->scale),
                           quat_normalize(quat_mul(back, placed->rotation)), vec3_div(placed->scale, parent->scale)};
}

#endif
