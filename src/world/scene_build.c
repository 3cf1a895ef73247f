/* Building a scene from defs: its entities, prefabs and parts. */
#include "world/prefab.h"

rtk_entity rtk_scene_part(uint32_t number) {
    return SCENE_HANDLE | (PREFAB_WHOLE + (number < PREFAB_NUMBERS ? number : PREFAB_NUMBERS - 1));
}

/* `made->state` has room for any record. `*base` is the prefab that the def starts from, or null. */
static rtk_result read_recipe(rtk_scene *self, const char *default_name, const rtk_entity_def *given, recipe *made,
                              const scene_entry **base, rtk_error *error) {
    rtk_entity_def def;
    rtk_result result = entity_def_read(&def, given, error);
    if (result != RTK_OK) return result;
    if (!def.name) def.name = default_name;
    *base = scene_prefab(self, def.prefab);
    if (def.prefab && !*base)
        return error_set(error, RTK_NOT_FOUND, "%s: there is no prefab %s yet", subject_name(def.name), def.prefab);
    record_init(made->state);
    if (*base) record_copy(made->state, (*base)->recipe.state);

    const field_context context = scene_field_context();
    result = recipe_from_def(made, &def, self->schema, &self->assets, &context, error);
    if (result == RTK_OK && *base && !def.joint) made->joint = (*base)->recipe.joint;
    return result;
}

/* Puts the prefab's parts on `whole`, and unless this is a trial, adds them to the entities. */
static rtk_result place_parts(rtk_scene *self, const scene_entry *prefab, const recipe *whole, bool is_trial,
                              rtk_error *error) {
    rtk_result result = RTK_OK;
    for (const scene_entry *part = prefab->next_part; part && result == RTK_OK; part = part->next_part) {
        record_buffer state;
        recipe placed = {.state = &state.record};
        result = prefab_place_part(&placed, &part->recipe, whole, self->schema, error);
        if (result == RTK_OK && !is_trial) result = scene_keep(self, NULL, &placed, error);
    }
    return result;
}

static rtk_result add(rtk_scene *self, const char *prefab, const rtk_entity_def *given, rtk_error *error) {
    record_buffer state;
    recipe made = {.state = &state.record};
    const scene_entry *base = NULL;
    rtk_result result = read_recipe(self, prefab, given, &made, &base, error);
    if (result != RTK_OK) return result;
    if (!base || !base->next_part) return scene_keep(self, prefab, &made, error);

    result = prefab_check(self, base, error);
    if (result == RTK_OK) result = prefab_check_whole(base, &made, self->schema, error);
    if (result == RTK_OK) result = place_parts(self, base, &made, true, error);
    if (result == RTK_OK) result = scene_keep(self, prefab, &made, error);
    if (result == RTK_OK && !prefab) return place_parts(self, base, &made, false, error);
    for (const scene_entry *part = base->next_part; part && result == RTK_OK; part = part->next_part)
        result = scene_keep(self, prefab, &part->recipe, error);
    return result;
}

rtk_result rtk_scene_add_part(rtk_scene *scene, const char *prefab, const rtk_entity_def *def, rtk_error *error) {
    const scene_entry *whole = scene_prefab(scene, prefab), *base = NULL;
    if (!whole)
        return error_set(error, RTK_NOT_FOUND, "there is no prefab %s yet; add it before its parts",
                         prefab ? prefab : "without a name");
    record_buffer state;
    recipe made = {.state = &state.record};
    rtk_result result = read_recipe(scene, NULL, def, &made, &base, error);
    if (result == RTK_OK) result = prefab_check_part(whole, &made, error);
    if (result != RTK_OK) return result;
    if (base && (base == whole || base->next_part))
        return error_set(error, RTK_INVALID, "prefab %s: part %s is made from %s, which has parts; parts don't nest",
                         prefab, made.blueprint.name, base->prefab);
    made.part_number = (uint8_t)(prefab_part_count(whole) + 1);
    return scene_keep(scene, prefab, &made, error);
}

rtk_result rtk_scene_add(rtk_scene *scene, const rtk_entity_def *def, rtk_error *error) {
    return add(scene, NULL, def, error);
}

rtk_result rtk_scene_add_prefab(rtk_scene *scene, const char *name, const rtk_entity_def *def, rtk_error *error) {
    if (!name || !name[0] || strlen(name) > RTK_MAX_NAME)
        return error_set(error, RTK_INVALID, "a prefab needs a name of 1 to %d bytes", RTK_MAX_NAME);
    if (scene_prefab(scene, name)) return error_set(error, RTK_INVALID, "prefab %s is declared twice", name);
    return add(scene, name, def, error);
}
