/* The public quaternion functions. Angles are worked in double, where no float's square overflows or vanishes. */
#include "base/vector.h"

static double length_of(double x, double y, double z, double w) { return sqrt(x * x + y * y + z * z + w * w); }

static rtk_vec3 scaled(double x, double y, double z, double scale) {
    return vec3((float)(x * scale), (float)(y * scale), (float)(z * scale));
}

rtk_quat rtk_quat_from_vector(rtk_vec3 rotation_vector) {
    const double x = (double)rotation_vector.x, y = (double)rotation_vector.y, z = (double)rotation_vector.z;
    const double angle = length_of(x, y, z, 0);
    if (angle == 0) return quat_identity();
    const rtk_vec3 axis = scaled(x, y, z, rtk_sin(angle / 2) / angle);
    return (rtk_quat){axis.x, axis.y, axis.z, (float)rtk_cos(angle / 2)};
}

rtk_vec3 rtk_quat_to_vector(rtk_quat rotation) {
    const double x = (double)rotation.x, y = (double)rotation.y, z = (double)rotation.z, w = (double)rotation.w;
    const double sine = length_of(x, y, z, 0);
    if (sine == 0) return vec3_zero();
    return scaled(x, y, z, (w < 0 ? -2 : 2) * rtk_atan2(sine, fabs(w)) / sine);
}

rtk_quat rtk_quat_multiply(rtk_quat a, rtk_quat b) { return quat_mul(a, b); }

rtk_vec3 rtk_quat_rotate(rtk_quat rotation, rtk_vec3 vector) { return quat_rotate(rotation, vector); }

/* The length of a + sign * b. */
static double length_of_sum(rtk_quat a, rtk_quat b, float sign) {
    const rtk_quat c = quat_scale(b, sign);
    return length_of((double)(a.x + c.x), (double)(a.y + c.y), (double)(a.z + c.z), (double)(a.w + c.w));
}

rtk_quat rtk_quat_slerp(rtk_quat from, rtk_quat to, float fraction) {
    const float side = quat_dot(from, to) < 0 ? -1 : 1;
    /* Unlike the arccosine of the dot product, this keeps its precision for small arcs. */
    const double arc = 2 * rtk_atan2(length_of_sum(from, to, -side), length_of_sum(from, to, side));
    if (arc == 0) return from;
    const double sine = rtk_sin(arc), t = (double)fraction;
    const rtk_quat a = quat_scale(from, (float)(rtk_sin((1 - t) * arc) / sine));
    const rtk_quat b = quat_scale(to, side * (float)(rtk_sin(t * arc) / sine));
    return (rtk_quat){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
