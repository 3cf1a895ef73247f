/* The [[prefab.NAME.part]] tables of a scene file. */
#ifndef APP_PROJECT_PARTS_H
#define APP_PROJECT_PARTS_H

#include "project/values.h"

/* A prefab's parts: those of the prefab that it is made from, and then its own. All zero for an entity of no prefab. */
typedef struct part_list {
    const rtk_value *prefab, *base;
    const rtk_value *inherited, *own; /* Lists, or null. */
} part_list;

/* Whether each prefab is a table, and its parts are named tables with no key that is the whole's. */
bool parts_check(const place *file, const rtk_value *prefabs);
part_list parts_of_prefab(const rtk_value *prefabs, const rtk_value *prefab);
/* Of the prefab that these keys are made from. */
part_list parts_of_entity(const rtk_value *prefabs, const rtk_value *keys);
uint32_t parts_count(const part_list *self);
/* From 1. */
const rtk_value *parts_keys(const part_list *self, uint32_t number);
const char *parts_name(const part_list *self, uint32_t number);
/* The part or whole that has the name, as rtk_scene_part gives it. Null also when the prefab has no parts. */
rtk_entity parts_find(const part_list *self, const char *name);

/* A copy of the prefabs with only the keys of each whole, to be freed with `free`. Null when memory runs out. */
rtk_value *parts_leave_out(const rtk_value *prefabs);
/* Refuses a slip for "part" or "grid". Only a scene file has those keys, so an entity's reader can't suggest them. */
bool parts_check_spelling(const place *file, const rtk_value *keys, const char *own_key);

#endif
