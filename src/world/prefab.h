/* A prefab's parts: how its recipes name each other, what must hold among them, and where a spawn puts them. */
#ifndef WORLD_PREFAB_H
#define WORLD_PREFAB_H

#include "retick/parts.h"
#include "world/scene.h"

/* In a recipe's words and joint, the whole is this and each part follows by its number. No entity has such a ref, whose
 * generation is 0, and no scene has so many entities. */
enum { PREFAB_WHOLE = REF_GONE + 1, PREFAB_NUMBERS = 1 << 16 };

static inline bool prefab_names_member(uint32_t word) { return word - PREFAB_WHOLE < PREFAB_NUMBERS; }

/* The entities that one prefab made, by their numbers: the whole, and then its parts. */
typedef struct prefab_members {
    entity *const *items;
    uint32_t count;
} prefab_members;

static inline const entity *prefab_member(prefab_members members, uint32_t word) {
    return word - PREFAB_WHOLE < members.count ? members.items[word - PREFAB_WHOLE] : NULL;
}

uint32_t prefab_part_count(const scene_entry *prefab);
/* Whether the prefab may take this part next. */
rtk_result prefab_check_part(const scene_entry *prefab, const recipe *part, rtk_error *error);
/* Whether all that the prefab and its parts name exists, and their parents form no loop. */
rtk_result prefab_check(const rtk_scene *scene, const scene_entry *prefab, rtk_error *error);
/* Whether `whole`, which was made from the prefab, leaves its parts a place. */
rtk_result prefab_check_whole(const scene_entry *prefab, const recipe *whole, const rtk_schema *schema,
                              rtk_error *error);
/* The part's joint, in which an anchor on the world is relative to the whole. */
rtk_joint_def prefab_part_joint(const recipe *part, const recipe *whole);
/* Fills `placed`, whose `state` has room for any record, with the part as it is on that whole. */
rtk_result prefab_place_part(recipe *placed, const recipe *part, const recipe *whole, const rtk_schema *schema,
                             rtk_error *error);

/* Turns the numbers of members into refs. bind_record leaves such numbers as they are. */
void prefab_bind_record(const rtk_schema *schema, prefab_members members, record *state);

/* Turns the handle of a member, or of one of the scene's entities, into this world's. */
static inline rtk_entity prefab_bind_handle(const rtk_world *world, prefab_members members, rtk_entity handle) {
    if (!prefab_names_member(scene_word_of(handle))) return bind_handle(world, handle);
    const entity *named = prefab_member(members, scene_word_of(handle));
    return named ? named->handle : 0;
}

#endif
