/* What the adapter's C entry points and its C++ share. */
#ifndef RETICK_JOLT_ENTRY_H
#define RETICK_JOLT_ENTRY_H

#include "retick/jolt.h"

/// Fills `error`, which may be null, and returns `code`.
RTK_LINKAGE rtk_result rtk_jolt_fail(rtk_error *error, rtk_result code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/// Runs Jolt's instructions, so the processor must have been checked.
RTK_LINKAGE rtk_result rtk_jolt_create_checked(const rtk_jolt_def *def, rtk_physics **physics, rtk_error *error);

#endif
