/* What the layers above need from easing, beyond the public header. */
#ifndef EASE_EASE_H
#define EASE_EASE_H

#include "retick/ease.h"

static inline bool ease_has_function(const rtk_easing *easing) {
    return easing->position_function || easing->rotation_function || easing->scale_function;
}

/* The easing in force for one entity, with no RTK_EASE_DEFAULT left. Either argument may be null. */
rtk_easing ease_resolve(const rtk_easing *for_all, const rtk_easing *own);

/* Copies a caller's easing, which may be null for the defaults, or says what is wrong with it and leaves `to`. */
rtk_result ease_read(rtk_easing *to, const rtk_easing *from, rtk_error *error);

#endif
