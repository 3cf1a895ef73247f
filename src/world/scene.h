/* A scene as data: recipes that name each other by number, with timers in milliseconds from the start. */
#ifndef WORLD_SCENE_H
#define WORLD_SCENE_H

#include "world/recipe.h"
#include "world/scene_fields.h"
#include "world/state.h"

typedef struct scene_entry {
    recipe recipe;
    char prefab[RTK_MAX_NAME + 1]; /* A prefab's own name. */
    struct scene_entry *next_part; /* Of a prefab, its first part. Those are among the prefabs, under its name. */
    uint64_t hash;
    uint32_t weight; /* In the scene's `fields`. */
} scene_entry;

typedef ARRAY(scene_entry *) scene_entries;

struct rtk_scene {
    rtk_allocator allocator;
    const rtk_schema *schema;
    uint32_t holds; /* See base/holds.h. */
    assets assets;
    scene_entries entities, prefabs;
    uint64_t entity_hash, prefab_hash; /* The prefabs' doesn't depend on their order. */
    field_sums fields;
};

enum { SCENE_TICK_RATE = 1000 };

/* In a scene's words an entity is its number plus one. A scene's handle has that word below this mark. */
#define SCENE_HANDLE ((rtk_entity)0x80000000U << 32)
static inline uint32_t scene_word_of(rtk_entity handle) {
    return handle >> 32 == SCENE_HANDLE >> 32 ? (uint32_t)handle : 0;
}
/* Keeps it from being freed until it is released. Both take null. */
const rtk_scene *scene_hold(const rtk_scene *self);
void scene_release(const rtk_scene *self);
field_context scene_field_context(void);
const scene_entry *scene_prefab(const rtk_scene *self, const char *name);
/* An empty scene, and none, hash to 0. */
uint64_t scene_hash(const rtk_scene *self);
/* Takes a copy of the recipe, whose blueprint is in the scene's assets already. `prefab` is null for an entity. A
 * part must come right after the one before it in number, among the entities or among the entries of its prefab. */
rtk_result scene_keep(rtk_scene *self, const char *prefab, const recipe *made, rtk_error *error);

void scene_write(const rtk_scene *self, byte_writer *out);
rtk_result scene_read(rtk_schema *schema, byte_reader *in, rtk_scene **scene, rtk_error *error);
/* A digest of at most a few kilobytes, from which the other side can tell where its scene differs. */
void scene_write_digest(const rtk_scene *self, byte_writer *out);
/* RTK_MISMATCH names the difference. */
rtk_result scene_compare_digest(const rtk_scene *server, byte_reader *client, bool has_field_sums, rtk_error *error);

/* bind.c: turns what a scene names by number into one world's entities. */
/* Turns a scene's record into this world's: its entity numbers into refs, and its timers into ticks. */
void bind_record(const rtk_world *self, record *state);
/* Turns a scene's handle into this world's. */
rtk_entity bind_handle(const rtk_world *self, rtk_entity handle);

/* scene_load.c: putting a scene into a world. */
/* Which entities a load replaces. */
typedef enum replace_extent {
    REPLACE_REPLICAS, /* Only the networked entities, as a client does before it connects again. */
    REPLACE_SCENE,    /* All but this peer's local spawns. */
    REPLACE_ALL
} replace_extent;

/* Replaces entities by the scene's, whose networked ones get `generation`. When the scene is the one loaded already,
 * its entities keep their handles. `scene` may be null. */
rtk_result world_load_scene(rtk_world *self, const rtk_scene *scene, uint32_t generation, replace_extent extent);
/* Checks that what the scene names exists, and that it fits. */
rtk_result scene_check(const rtk_scene *scene, uint32_t max_entities, rtk_error *error);

#endif
