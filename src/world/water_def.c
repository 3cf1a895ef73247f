/* What being water implies for an entity. */
#include "world/water_def.h"

#include "base/error.h"
#include "options/option.h"
#include "world/ranges.h"

void rtk_water_def_init(rtk_water_def *def, size_t size) { def_init(RTK_DEF_WATER, def, size); }

rtk_result water_check_shape(const rtk_entity_def *def, rtk_shape_kind kind, const char *subject, rtk_error *error) {
    if (!def->water || kind == RTK_SHAPE_BOX) return RTK_OK;
    return error_set(error, RTK_INVALID, "%s: the shape of water must be a box, whose top is the surface", subject);
}

rtk_result water_check_body(const rtk_entity_def *def, rtk_body_type type, const char *subject, rtk_error *error) {
    if (!def->water || type != RTK_BODY_DYNAMIC) return RTK_OK;
    return error_set(error, RTK_INVALID, "%s: the body of water can't be dynamic; make it static or kinematic",
                     subject);
}

rtk_result water_check_parent(const rtk_entity_def *def, bool has_parent, const char *subject, rtk_error *error) {
    if (!def->water || !has_parent) return RTK_OK;
    return error_set(error, RTK_INVALID, "%s: water can't have a parent; make it kinematic, and move it", subject);
}

rtk_result water_def_adopt(rtk_entity_def *def, assets *store, rtk_error *error) {
    if (!def->water) return RTK_OK;
    const char *subject = subject_name(def->name);
    if (def->character || def->vehicle)
        return error_set(error, RTK_INVALID, "%s: it has both water and %s; give one", subject,
                         def->character ? "character" : "vehicle");
    rtk_water_def own;
    rtk_water_def_init(&own, sizeof own);
    if (!sized_read(&own, def->water))
        return error_set(error, RTK_INVALID, "%s: water was not filled by rtk_water_def_init", subject);
    if (options_check(WATER_OPTIONS, &own, subject, "water.", error) ||
        water_check_shape(def, def->shape.kind, subject, error) ||
        water_check_parent(def, def->parent != 0, subject, error))
        return RTK_INVALID;
    def->sensor = true;
    def->water = assets_add_options(store, &own, sizeof own);
    return def->water ? RTK_OK : assets_refusal(store->options.count, "water options", error);
}
