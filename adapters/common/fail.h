/* Reporting a failure to an adapter's caller. */
#ifndef COMMON_FAIL_H
#define COMMON_FAIL_H

#include <stdio.h>

#include "retick/base.h"

/* Fills `error`, which may be null, and evaluates to `result`. */
#define adapter_fail(error, result, ...)                                                                               \
    ((error) ? (void)((error)->code = (result), snprintf((error)->message, sizeof(error)->message, __VA_ARGS__))       \
             : (void)0,                                                                                                \
     (rtk_result)(result))

#endif
