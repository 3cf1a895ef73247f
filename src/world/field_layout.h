/* Laying a component's fields out as words. A list becomes its length and then each of its items, all of them plain
 * fields, so what replicates, compares, hides or clears a field does the same for an item. */
#ifndef WORLD_FIELD_LAYOUT_H
#define WORLD_FIELD_LAYOUT_H

#include "base/bytes.h"
#include "retick/schema.h"

/* A field's words: an int, bool, button, reference or expiry tick is one. A float is one, either a count of
 * `precision` or its own bits; a vector or rotation is one a component; a string is its bytes. */
typedef struct field {
    rtk_field_def def;
    char name[RTK_MAX_NAME + sizeof "[999]"];
    uint32_t first_word, word_count;
    uint32_t item;        /* Its place in a list, from 1; otherwise 0. */
    uint32_t length_word; /* Of an item: the word that holds its list's length. */
} field;

typedef struct component {
    char name[RTK_MAX_NAME + 1];
    uint32_t struct_size, word_count;
    unsigned slot;
    bool predictors_only; /* Left out of shared chunks. */
    bool has_lists;
    ARRAY(field) declared_fields; /* As the game gave them: a list is one, which spans all its words. */
    ARRAY(field) fields; /* One for each value. A list's length is an int with `def.count`; its items follow. */
    rtk_blend_function blend;
    void *blend_user;
} component;

/* For a list, with its length and all its items. */
uint32_t field_word_count(const rtk_field_def *def);
/* The bytes at `offset` in the game's struct; for a list, those of all its items. */
size_t field_struct_size(const rtk_field_def *def);
/* Inserts among the declared fields, and gives out the words again. False, with no change, when memory runs out. */
bool component_insert_field(component *self, const rtk_allocator *allocator, uint32_t at, const rtk_field_def *def);

#endif
