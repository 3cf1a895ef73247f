/* What the layers above need from easing, beyond the public header. */
#ifndef EASE_EASE_H
#define EASE_EASE_H

#include "retick/ease.h"

/* The easing in force for one entity, with no RTK_EASE_DEFAULT left. Either argument may be null. */
rtk_easing ease_resolve(const rtk_easing *for_all, const rtk_easing *own);

/* Copies a caller's easing, which may be null for the defaults, or says what is wrong with it and leaves `to`. */
rtk_result ease_read(rtk_easing *to, const rtk_easing *from, rtk_error *error);

#endif
