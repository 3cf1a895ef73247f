/* Between the game's structs and a component's words. */
#ifndef WORLD_FIELDS_H
#define WORLD_FIELDS_H

#include "world/ref.h"
#include "world/schema.h"

/* What entity and timer fields are relative to: a world, or a scene that isn't loaded yet. */
typedef struct field_context {
    const void *source;
    entity_ref (*to_ref)(const void *source, rtk_entity handle);
    rtk_entity (*to_handle)(const void *source, entity_ref ref);
    rtk_tick tick;
    uint32_t tick_rate;
} field_context;

/* Rounds each field to its precision. `words` holds the old value: an entity field that is still RTK_PENDING keeps
 * it. A bad value leaves `words` half written; the message starts with `subject`. */
rtk_result component_encode(const component *kind, const void *data, int32_t *words, const field_context *context,
                            const char *subject, rtk_error *error);
/* Writes only the declared fields of `data`. */
void component_decode(const component *kind, const int32_t *words, void *data, const field_context *context);
/* Whether words from the wire are finite, terminated and in range. Zero always passes: it stands for what is hidden. */
bool component_words_are_valid(const component *kind, const int32_t *words);

static inline bool field_is_real(const field *self) {
    return self->def.type >= RTK_FIELD_FLOAT && self->def.type <= RTK_FIELD_QUAT;
}
/* Whether it is an item past its list's length. Its words are then zero. */
static inline bool field_is_absent(const field *self, const int32_t *words) {
    return self->item && self->item > (uint32_t)words[self->length_word];
}
/* One number of a float, vector, rotation or int field; `words` are the component's. */
float field_number(const field *self, const int32_t *words, uint32_t axis);
rtk_quat field_rotation(const field *self, const int32_t *words);

/* Whether snapshots carry the field to this client. */
static inline bool field_reaches(const field *self, bool is_owner) {
    return self->def.send == RTK_SEND_ALWAYS || (self->def.send == RTK_SEND_OWNER && is_owner);
}

/* A timer's word is the low bits of the tick at which it runs out, or 0 when it never ran. */
int32_t timer_word(float seconds, rtk_tick tick, uint32_t tick_rate);
uint32_t timer_ticks_left(int32_t word, rtk_tick tick);

#endif
