/* A schema's components as runs of 32-bit words, in an order that doesn't depend on how they were declared. */
#ifndef WORLD_SCHEMA_H
#define WORLD_SCHEMA_H

#include "base/bytes.h"
#include "retick/schema.h"
#include "world/field_layout.h"
#include "world/slot_set.h"

struct rtk_schema {
    rtk_allocator allocator;
    bool frozen;
    uint32_t holds; /* See base/holds.h. */
    uint32_t game_count;
    component declared[SLOT_COUNT]; /* The built-in ones, and from SLOT_FIRST_GAME the game's as declared. */
    component *slots[SLOT_COUNT];   /* The same by slot, once frozen; null for a slot that isn't used. */
    slot_set known_slots;
    slot_set predictor_slots; /* Those that are `predictors_only`. */
    slot_set filtered_slots;  /* Those with a field that isn't RTK_SEND_ALWAYS. */
    slot_set naming_slots;    /* Those with an entity field. */
    uint64_t smooth_slots;    /* The game's that have a smoothed field, as in `slot_set.game`. */
};

enum { BLEND_MAX_STRUCT_SIZE = 4096, RECORD_MAX_WORDS = 1280 };

const char *field_type_name(rtk_field_type type);

/* Keeps it from being freed until it is released. Both take null. */
const rtk_schema *schema_hold(const rtk_schema *self);
void schema_release(const rtk_schema *self);
/* Gives the game's components their slots. Later calls do nothing. */
void schema_freeze(rtk_schema *self);
/* A game's component, or the input; null when there is no such thing. */
const component *schema_component(const rtk_schema *self, rtk_component id);
/* The same, but null for the input too. */
const component *schema_game_component(const rtk_schema *self, rtk_component id);
/* Among the declared fields. */
const field *component_field(const component *self, const char *name);

static inline uint32_t schema_slot_words(const rtk_schema *self, unsigned slot) {
    return self->slots[slot]->word_count;
}

/* How many words those components take. They must be among `known_slots`. */
static inline uint32_t schema_word_count(const rtk_schema *self, slot_set components) {
    uint32_t count = 0;
    while (slots_any(components)) count += schema_slot_words(self, slots_take_first(&components));
    return count;
}

void schema_write(const rtk_schema *self, byte_writer *out);
/* Builds a frozen schema from another peer's, laying out structs of its own. */
rtk_result schema_read(const rtk_allocator *allocator, byte_reader *in, rtk_schema **schema, rtk_error *error);
/* RTK_MISMATCH names the first difference. */
rtk_result schema_compare(const rtk_schema *server, const rtk_schema *client, rtk_error *error);

#endif
