/* What the adapter's C entry points call in its C++. */
#ifndef RETICK_JOLT_BACKEND_H
#define RETICK_JOLT_BACKEND_H

#include "retick/jolt.h"

/// These run Jolt's instructions, so the processor must have been checked.
RTK_LINKAGE rtk_result rtk_jolt_create_checked(const rtk_jolt_def *def, rtk_physics **physics, rtk_error *error);
RTK_LINKAGE uint32_t rtk_jolt_hull_checked(const rtk_mesh *mesh, uint32_t *indices);

#endif
