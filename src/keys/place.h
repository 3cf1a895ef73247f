/* Where a value stands in a tree of keys, so that a refusal can name its file, line and path. */
#ifndef KEYS_PLACE_H
#define KEYS_PLACE_H

#include "base/error.h"
#include "base/nearest.h"
#include "retick/keys.h"

typedef struct key_context {
    const rtk_entity_reader_def *source;
    const char *prefix; /* Comes before the path in a message. */
    rtk_error *error;
} key_context;

/* A value, and the tables and lists that it is in. */
typedef struct key_place {
    const key_context *context;
    const struct key_place *outer;
    const rtk_value *value;
} key_place;

static inline key_place key_item(const key_place *place, uint32_t index) {
    return (key_place){place->context, place, &place->value->items[index]};
}

void key_complain(const key_place *place, bool shows_value, const char *format, ...) PRINTF_LIKE(3);
/* These write the error and give false. They are macros, so that analysers see the result.
 * key_refuse writes "shape.box[2] " and the rest; key_advise writes "shape.box[2] is -1; use " and the rest. */
#define key_refuse(place, ...) (key_complain(place, false, __VA_ARGS__), false)
#define key_advise(place, ...) (key_complain(place, true, __VA_ARGS__), false)
/* `item` has a key that names no `noun`. `search` has been shown the names that there are. */
bool key_refuse_unknown(const key_place *item, const char *noun, name_search *search, const char *otherwise);

#endif
