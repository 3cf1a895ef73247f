/* Checks on the numbers and shapes that a game gives. */
#include "world/ranges.h"

#include "base/error.h"
#include "base/vector.h"
#include "options/option.h"

rtk_result check_number(const char *subject, const char *option, float value, float low, float high, rtk_error *error) {
    if (value >= low && value <= high) return RTK_OK;
    if (!isfinite(value)) return error_set(error, RTK_INVALID, "%s: %s is not finite", subject, option);
    return error_set(error, RTK_INVALID, "%s: %s is %g; use %g to %g", subject, option, (double)value, (double)low,
                     (double)high);
}

rtk_result check_vector(const char *subject, const char *option, rtk_vec3 value, float low, float high,
                        rtk_error *error) {
    rtk_result result = check_number(subject, option, value.x, low, high, error);
    if (result == RTK_OK) result = check_number(subject, option, value.y, low, high, error);
    return result != RTK_OK ? result : check_number(subject, option, value.z, low, high, error);
}

rtk_result check_entity_option(const char *subject, const char *option, double value, rtk_error *error) {
    return option_check_number(rtk_option_find(ENTITY_OPTIONS, option), value, subject, "", error);
}

rtk_result check_rotation(const char *subject, const char *option, rtk_quat value, rtk_error *error) {
    if (quat_is_usable(value)) return RTK_OK;
    return error_set(error, RTK_INVALID, "%s: %s is zero or not finite, so it is no rotation", subject, option);
}

rtk_result check_shape(const char *subject, const rtk_shape *shape, rtk_error *error) {
    const float least = SHAPE_LEAST_METRES, most = GRID_MAX_POSITION;
    switch (shape->kind) {
    case RTK_SHAPE_NONE:
    case RTK_SHAPE_HULL:
    case RTK_SHAPE_MESH: return RTK_OK;
    case RTK_SHAPE_BOX: return check_vector(subject, "the box's size", shape->size, least, most, error);
    case RTK_SHAPE_SPHERE: return check_number(subject, "the sphere's radius", shape->radius, least, most, error);
    case RTK_SHAPE_CAPSULE:
        if (check_number(subject, "the capsule's radius", shape->radius, least, most, error)) return RTK_INVALID;
        return check_number(subject, "the capsule's half height", shape->half_height, 0, most, error);
    case RTK_SHAPE_CYLINDER:
        if (check_number(subject, "the cylinder's radius", shape->radius, least, most, error)) return RTK_INVALID;
        return check_number(subject, "the cylinder's half height", shape->half_height, least, most, error);
    case RTK_SHAPE_HEIGHT_FIELD:
        return check_vector(subject, "the height field's size", shape->size, least, most, error);
    default: return error_set(error, RTK_INVALID, "%s: the shape is of no known kind", subject);
    }
}
