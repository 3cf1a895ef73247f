/* A plug-in with Retick and Jolt linked into it, as an engine's add-on has. */
#include "retick/jolt.h"

__attribute__((visibility("default"))) rtk_result plugin_start(void);

rtk_result plugin_start(void) {
    rtk_physics *physics = NULL;
    const rtk_result result = rtk_jolt_create(NULL, &physics, NULL);
    rtk_physics_destroy(physics);
    return result;
}
