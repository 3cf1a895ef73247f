/* Checks on the numbers and shapes that a game gives. */
#ifndef WORLD_RANGES_H
#define WORLD_RANGES_H

#include "options/limits.h"
#include "retick/entity.h"

static inline bool scale_is_usable(rtk_vec3 scale) {
    return scale.x >= SCALE_LEAST && scale.y >= SCALE_LEAST && scale.z >= SCALE_LEAST && scale.x <= SCALE_MOST &&
           scale.y <= SCALE_MOST && scale.z <= SCALE_MOST;
}

/* What messages call an entity. */
static inline const char *subject_name(const char *name) { return name && name[0] ? name : "an unnamed entity"; }
/* Each gives RTK_OK or RTK_INVALID, with a message that names the subject and the option. */
rtk_result check_number(const char *subject, const char *option, float value, float low, float high, rtk_error *error);
rtk_result check_vector(const char *subject, const char *option, rtk_vec3 value, float low, float high,
                        rtk_error *error);
/* By the range of that row of ENTITY_OPTIONS. */
rtk_result check_entity_option(const char *subject, const char *option, double value, rtk_error *error);
rtk_result check_rotation(const char *subject, const char *option, rtk_quat value, rtk_error *error);
rtk_result check_shape(const char *subject, const rtk_shape *shape, rtk_error *error);

#endif
