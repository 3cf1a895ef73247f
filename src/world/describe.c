/* A difference between two records, in words. */
#include "world/compare.h"

#include <stdio.h>

#include "world/layers.h"
#include "world/overrides_text.h"
#include "world/state.h"

static void write_numbers(char *text, size_t capacity, const float *numbers, uint32_t count) {
    size_t length = 0;
    for (uint32_t i = 0; i < count && length < capacity; i++)
        length += (size_t)snprintf(text + length, capacity - length, "%s%.7g%s",
                                   i           ? ", "
                                   : count > 1 ? "("
                                               : "",
                                   (double)numbers[i], count > 1 && i == count - 1 ? ")" : "");
}

static void write_field(const rtk_world *world, const field *self, const int32_t *words, char *text, size_t capacity) {
    const int32_t word = words[self->first_word];
    const entity *named;
    float numbers[4];
    switch (self->def.type) {
    case RTK_FIELD_BOOL:
    case RTK_FIELD_BUTTON: (void)snprintf(text, capacity, "%s", word & 1 ? "true" : "false"); break;
    case RTK_FIELD_INT: (void)snprintf(text, capacity, "%s%d", self->def.count ? "a list of " : "", word); break;
    case RTK_FIELD_TIMER:
        (void)snprintf(text, capacity, word ? "a countdown to tick %u" : "no countdown", (uint32_t)word);
        break;
    case RTK_FIELD_STRING:
        (void)snprintf(text, capacity, "\"%.*s\"", (int)capacity - 3, (const char *)(words + self->first_word));
        break;
    case RTK_FIELD_ENTITY:
        named = world_by_ref(world, (entity_ref)word);
        (void)snprintf(text, capacity, "%s", named ? entity_label(named) : word ? "an unknown entity" : "none");
        break;
    default:
        for (uint32_t axis = 0; axis < self->word_count && axis < 4; axis++)
            numbers[axis] = field_number(self, words, axis);
        write_numbers(text, capacity, numbers, self->word_count < 4 ? self->word_count : 4);
    }
}

static void write_value(const rtk_world *world, difference found, const record *state, char *text, size_t capacity) {
    if (found.kind == DIFFERS_IN_EXISTENCE || !state) {
        (void)snprintf(text, capacity, "%s", state ? "true" : "false");
        return;
    }
    float numbers[sizeof(rtk_motion) / sizeof(float)];
    memcpy(numbers, &state->motion, sizeof numbers);
    const int32_t *words = found.component ? record_words(state, world->schema, found.component->slot) : NULL;
    switch (found.kind) {
    case DIFFERS_IN_POSITION: write_numbers(text, capacity, numbers, 3); break;
    case DIFFERS_IN_ROTATION: write_numbers(text, capacity, numbers + 3, 4); break;
    case DIFFERS_IN_VELOCITY: write_numbers(text, capacity, numbers + 7, 3); break;
    case DIFFERS_IN_ANGULAR_VELOCITY: write_numbers(text, capacity, numbers + 10, 3); break;
    case DIFFERS_IN_SLEEP:
        (void)snprintf(text, capacity, "%s, rested %u ticks", state->asleep ? "asleep" : "awake", state->rest_ticks);
        break;
    default:
        if (found.field && words)
            write_field(world, found.field, words, text, capacity);
        else
            (void)snprintf(text, capacity, "%s", words ? "present" : "absent");
    }
}

/* Several of an entity's settings share a word. Each has the name by which the game sets it. */
typedef struct setting {
    const char *name;
    unsigned word;
    uint32_t mask;
    const char *hex_prefix;
    const char *values[5]; /* With neither these nor a prefix, it is a decimal number. */
} setting;

static const setting SETTINGS[] = {
    {"enabled", CORE_BITS, .mask = CORE_DISABLED, .values = {"true", "false"}},
    {"visible", CORE_BITS, .mask = CORE_INVISIBLE, .values = {"true", "false"}},
    {"crouched", CORE_BITS, .mask = CORE_CROUCHED, .values = {"false", "true"}},
    {"body", CORE_BITS, .mask = CORE_BODY_MASK, .values = {"none", "static", "kinematic", "dynamic"}},
    {"view", CORE_BITS, .mask = CORE_VIEW_MASK, .values = {"auto", "predicted", "forecast", "interpolated", "snap"}},
    {"avatar", CORE_BITS, .mask = CORE_AVATAR, .values = {"false", "true"}},
    {"sync_rotation", CORE_BITS, .mask = CORE_NO_SYNC_ROTATION, .values = {"true", "false"}},
    {"sync_scale", CORE_BITS, .mask = CORE_SYNC_SCALE, .values = {"false", "true"}},
    {"owner_simulates", CORE_BITS, .mask = CORE_OWNER_SIMULATES, .values = {"false", "true"}},
    {"handovers", CORE_BITS, .mask = CORE_TERM_MASK},
    {"color", CORE_COLOR, .mask = UINT32_MAX, .hex_prefix = "#"},
};

static void write_setting(const setting *self, const record *state, char *text, size_t capacity) {
    const uint32_t word = (uint32_t)state->words[self->word];
    const uint32_t value = (word & self->mask) >> __builtin_ctz(self->mask);
    if (value < COUNT_OF(self->values) && self->values[value])
        (void)snprintf(text, capacity, "%s", self->values[value]);
    else if (self->hex_prefix)
        (void)snprintf(text, capacity, "%s%0*x", self->hex_prefix, __builtin_popcount(self->mask) / 4, value);
    else
        (void)snprintf(text, capacity, "%u", value);
}

/* False when the difference is in no setting. */
static bool describe_setting(difference found, const record *predicted, const record *server,
                             rtk_rollback *explanation) {
    if (!found.field || found.component->slot != SLOT_CORE) return false;
    const uint32_t word = found.field->first_word, changed = (uint32_t)(predicted->words[word] ^ server->words[word]);
    for (const setting *each = SETTINGS; each < SETTINGS + COUNT_OF(SETTINGS); each++) {
        if (each->word != word || !(changed & each->mask)) continue;
        (void)snprintf(explanation->field, sizeof explanation->field, "%s", each->name);
        write_setting(each, predicted, explanation->predicted, sizeof explanation->predicted);
        write_setting(each, server, explanation->server, sizeof explanation->server);
        return true;
    }
    return false;
}

/* False when the difference is not in the collision layers, which have two places in a record. */
static bool describe_layers(const rtk_schema *schema, difference found, const record *predicted, const record *server,
                            rtk_rollback *explanation) {
    if (!found.component) return false;
    const bool is_in_core = found.component->slot == SLOT_CORE && found.field && found.field->first_word == CORE_LAYERS;
    if (!is_in_core && found.component->slot != SLOT_LAYERS) return false;
    const collision_layers sides[] = {record_layers(predicted, schema), record_layers(server, schema)};
    const bool in_mask = sides[0].layers == sides[1].layers;
    const bool by_number = !in_mask && is_one_layer(sides[0].layers) && is_one_layer(sides[1].layers);
    const char *name = by_number ? "layer" : "layers";
    (void)snprintf(explanation->field, sizeof explanation->field, "%s", in_mask ? "collides_with" : name);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const uint32_t bits = in_mask ? sides[i].collides_with : sides[i].layers;
        (void)snprintf(i ? explanation->server : explanation->predicted, sizeof explanation->server,
                       by_number ? "%u" : "0x%08x", by_number ? lowest_layer(bits) : bits);
    }
    return true;
}

void difference_describe(const rtk_world *world, difference found, const record *predicted, const record *server,
                         rtk_rollback *explanation) {
    static const char *const NAMES[] = {"",         "exists",           "",     "", "position", "rotation",
                                        "velocity", "angular_velocity", "sleep"};
    if (describe_setting(found, predicted, server, explanation)) return;
    if (describe_layers(world->schema, found, predicted, server, explanation)) return;
    if (found.component && overrides_describe(world->schema, found.component, predicted, server, explanation)) return;
    char *name = explanation->field;
    const size_t capacity = sizeof explanation->field;
    if (found.field && (found.component->slot == SLOT_CORE || found.component->slot == SLOT_SCALE))
        (void)snprintf(name, capacity, "%s", found.field->name);
    else if (found.field)
        (void)snprintf(name, capacity, "%s.%.*s", found.component->name,
                       (int)(capacity - 2 - strlen(found.component->name)), found.field->name);
    else
        (void)snprintf(name, capacity, "%s", found.component ? found.component->name : NAMES[found.kind]);
    write_value(world, found, predicted, explanation->predicted, sizeof explanation->predicted);
    write_value(world, found, server, explanation->server, sizeof explanation->server);
}
