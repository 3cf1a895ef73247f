/* Building a scene. */
#include "world/scene.h"

#include "base/error.h"
#include "base/hash.h"
#include "world/prefab.h"

rtk_entity rtk_scene_entity(uint32_t index) { return SCENE_HANDLE | (uint32_t)(index + 1); }

rtk_entity rtk_scene_part(uint32_t number) {
    return SCENE_HANDLE | (PREFAB_WHOLE + (number < PREFAB_NUMBERS ? number : PREFAB_NUMBERS - 1));
}

static entity_ref ref_of_handle(const void *source, rtk_entity handle) {
    (void)source;
    return scene_word_of(handle);
}

static rtk_entity handle_of_ref(const void *source, entity_ref ref) {
    (void)source;
    return ref ? SCENE_HANDLE | ref : 0;
}

field_context scene_field_context(void) {
    return (field_context){NULL, ref_of_handle, handle_of_ref, 0, SCENE_TICK_RATE};
}

rtk_result rtk_scene_create(rtk_schema *schema, rtk_scene **scene, rtk_error *error) {
    if (!schema) return error_set(error, RTK_INVALID, "a scene needs a schema, which may be empty");
    rtk_scene *self = memory_new(&schema->allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the scene");
    schema_freeze(schema);
    *self = (rtk_scene){.allocator = schema->allocator, .schema = schema};
    self->assets.allocator = &self->allocator;
    *scene = self;
    return RTK_OK;
}

static void free_entries(const rtk_allocator *allocator, scene_entries *entries) {
    for (uint32_t i = 0; i < entries->count; i++) memory_free(allocator, entries->items[i]);
    array_free(allocator, entries);
}

void rtk_scene_destroy(rtk_scene *scene) {
    if (!scene) return;
    const rtk_allocator allocator = scene->allocator;
    free_entries(&allocator, &scene->entities);
    free_entries(&allocator, &scene->prefabs);
    assets_free(&scene->assets);
    memory_free(&allocator, scene);
}

const scene_entry *scene_prefab(const rtk_scene *self, const char *name) {
    for (uint32_t i = 0; self && name && i < self->prefabs.count; i++)
        if (strcmp(self->prefabs.items[i]->prefab, name) == 0) return self->prefabs.items[i];
    return NULL;
}

uint64_t scene_hash(const rtk_scene *self) { return self ? self->entity_hash ^ self->prefab_hash : 0; }

/* The entry that a part would follow, or null. */
static scene_entry *last_member(const rtk_scene *self, const char *prefab) {
    if (!prefab) return self->entities.count ? self->entities.items[self->entities.count - 1] : NULL;
    scene_entry *last = (scene_entry *)scene_prefab(self, prefab);
    while (last && last->next_part) last = last->next_part;
    return last;
}

rtk_result scene_keep(rtk_scene *self, const char *prefab, const recipe *made, rtk_error *error) {
    scene_entries *entries = prefab ? &self->prefabs : &self->entities;
    if (entries->count == REF_MAX_ORDINALS)
        return error_set(error, RTK_LIMIT, "a scene can't have more than %d entities", REF_MAX_ORDINALS);
    scene_entry *before = made->part_number ? last_member(self, prefab) : NULL;
    if (made->part_number && (!before || before->recipe.part_number + 1 != made->part_number))
        return error_set(error, RTK_INVALID, "%s: it is a part of nothing", subject_name(made->blueprint.name));
    scene_entry *entry = memory_new(&self->allocator, 1, sizeof *entry + record_size(made->state));
    if (!entry || !array_push(&self->allocator, entries, entry)) {
        memory_free(&self->allocator, entry);
        return error_no_memory(error, "the scene");
    }
    entry->recipe = *made;
    entry->recipe.state = (record *)(entry + 1);
    record_copy(entry->recipe.state, made->state);
    if (prefab) memcpy(entry->prefab, prefab, strlen(prefab) + 1);
    if (prefab && before) before->next_part = entry;

    uint8_t bytes[2 * sizeof(record_buffer)];
    byte_writer out = writer_on(bytes, sizeof bytes);
    write_text(&out, entry->prefab);
    recipe_write(&entry->recipe, &out);
    entry->hash = hash_bytes(0, bytes, out.size);
    entry->weight = prefab ? (uint32_t)hash_bytes(made->part_number, prefab, strlen(prefab)) : entries->count;
    field_sums_add(&self->fields, self->schema, &entry->recipe, entry->hash, entry->weight);
    if (prefab)
        self->prefab_hash += entry->hash;
    else
        self->entity_hash = hash_mix(self->entity_hash, entry->hash);
    return RTK_OK;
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
