/* Refuses a body that needs a feature which the backend doesn't declare. */
#include "physics/body_features.h"

#include "base/error.h"
#include "base/memory.h"

enum { BASIC_LAYERS = 16 };

static bool has_shape(const rtk_body_def *def, rtk_shape_kind kind) {
    for (uint32_t i = 0; i < def->collider_count; i++)
        if (def->colliders[i].shape.kind == kind) return true;
    return false;
}

rtk_result body_check_features(const rtk_physics *backend, const rtk_body_def *def, rtk_error *error) {
    const struct {
        const char *name;
        uint32_t feature;
        bool is_needed;
    } needs[] = {
        {"cylinders", RTK_PHYSICS_CYLINDERS, has_shape(def, RTK_SHAPE_CYLINDER)},
        {"height fields", RTK_PHYSICS_HEIGHT_FIELDS, has_shape(def, RTK_SHAPE_HEIGHT_FIELD)},
        {"center_of_mass", RTK_PHYSICS_CENTER_OF_MASS, def->center_of_mass != NULL},
        {"layers but one of 0 to 15 for each body", RTK_PHYSICS_LAYERS,
         def->explicit_layers || def->layer >= BASIC_LAYERS},
        {"one_way_mask", RTK_PHYSICS_ONE_WAY_MASKS, def->one_way_mask},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (needs[i].is_needed && !(backend->features & needs[i].feature))
            return error_set(error, RTK_UNSUPPORTED, "it has no %s", needs[i].name);
    return RTK_OK;
}
