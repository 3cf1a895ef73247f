/* A scene as data: recipes that name each other by number, with timers in milliseconds from the start. */
#ifndef WORLD_SCENE_H
#define WORLD_SCENE_H

#include "world/recipe.h"
#include "world/scene_fields.h"

typedef struct scene_entry {
    recipe recipe;
    char prefab[RTK_MAX_NAME + 1]; /* A prefab's own name. */
    uint64_t hash;
    uint32_t weight; /* In the scene's `fields`. */
} scene_entry;

typedef ARRAY(scene_entry *) scene_entries;

struct rtk_scene {
    rtk_allocator allocator;
    const rtk_schema *schema;
    assets assets;
    scene_entries entities, prefabs;
    uint64_t entity_hash, prefab_hash; /* The prefabs' doesn't depend on their order. */
    field_sums fields;
};

enum { SCENE_TICK_RATE = 1000 };

/* In a scene's words an entity is its number plus one. */
field_context scene_field_context(void);
const scene_entry *scene_prefab(const rtk_scene *self, const char *name);
/* An empty scene, and none, hash to 0. */
uint64_t scene_hash(const rtk_scene *self);
/* Takes a copy of the recipe, whose blueprint is in the scene's assets already. `prefab` is null for an entity. */
rtk_result scene_keep(rtk_scene *self, const char *prefab, const recipe *made, rtk_error *error);

void scene_write(const rtk_scene *self, byte_writer *out);
rtk_result scene_read(rtk_schema *schema, byte_reader *in, rtk_scene **scene, rtk_error *error);
/* A digest of at most a few kilobytes, from which the other side can tell where its scene differs. */
void scene_write_digest(const rtk_scene *self, byte_writer *out);
/* RTK_MISMATCH names the difference. */
rtk_result scene_compare_digest(const rtk_scene *server, byte_reader *client, bool has_field_sums, rtk_error *error);

#endif
