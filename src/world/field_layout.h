/* Laying a component's fields out as words. A list becomes its length and then each of its items, all of them plain
 * fields, so what replicates, compares, hides or clears a field does the same for an item. */
#ifndef WORLD_FIELD_LAYOUT_H
#define WORLD_FIELD_LAYOUT_H

#include "world/schema.h"

/* For a list, with its length and all its items. */
uint32_t field_word_count(const rtk_field_def *def);
/* The bytes at `offset` in the game's struct; for a list, those of all its items. */
size_t field_struct_size(const rtk_field_def *def);
/* Inserts among the declared fields, and gives out the words again. False, with no change, when memory runs out. */
bool component_insert_field(component *self, const rtk_allocator *allocator, uint32_t at, const rtk_field_def *def);

#endif
