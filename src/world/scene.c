/* A scene's entries, and their hashes. */
#include "world/scene.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/holds.h"

rtk_entity rtk_scene_entity(uint32_t index) { return SCENE_HANDLE | (uint32_t)(index + 1); }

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
    *self = (rtk_scene){.allocator = schema->allocator, .schema = schema_hold(schema)};
    self->assets.allocator = &self->allocator;
    *scene = self;
    return RTK_OK;
}

static void free_entries(const rtk_allocator *allocator, scene_entries *entries) {
    for (uint32_t i = 0; i < entries->count; i++) memory_free(allocator, entries->items[i]);
    array_free(allocator, entries);
}

static void free_scene(rtk_scene *scene) {
    const rtk_allocator allocator = scene->allocator;
    free_entries(&allocator, &scene->entities);
    free_entries(&allocator, &scene->prefabs);
    assets_free(&scene->assets);
    schema_release(scene->schema);
    memory_free(&allocator, scene);
}

const rtk_scene *scene_hold(const rtk_scene *self) {
    if (self) holds_take(&((rtk_scene *)self)->holds);
    return self;
}

void scene_release(const rtk_scene *self) {
    if (self && holds_drop(&((rtk_scene *)self)->holds)) free_scene((rtk_scene *)self);
}

void rtk_scene_destroy(rtk_scene *scene) {
    if (scene && holds_give_up(&scene->holds)) free_scene(scene);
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
