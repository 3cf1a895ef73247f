/* A difference between two records' overrides, in the words by which the game sets them. */
#include "world/overrides_text.h"

#include <stdio.h>

#include "base/error.h"
#include "base/vector.h"
#include "world/overrides.h"

static const char UNCHANGED[] = "as spawned";

static int32_t word_at(const int32_t *words, uint32_t index) { return words ? words[index] : 0; }

static double number_of(int32_t word) { return word == OVERRIDE_ZERO ? 0 : (double)float_from_bits((uint32_t)word); }

static void write_shape(const int32_t *words, char *text, size_t capacity) {
    static const char *const KINDS[] = {[RTK_SHAPE_NONE] = "none",         [RTK_SHAPE_BOX] = "box",
                                        [RTK_SHAPE_SPHERE] = "sphere",     [RTK_SHAPE_CAPSULE] = "capsule",
                                        [RTK_SHAPE_HULL] = "hull",         [RTK_SHAPE_MESH] = "mesh",
                                        [RTK_SHAPE_CYLINDER] = "cylinder", [RTK_SHAPE_HEIGHT_FIELD] = "height_field"};
    const uint32_t kind = (uint32_t)words[BODY_SHAPE] - 1;
    text_append(text, capacity, "%s", kind < COUNT_OF(KINDS) ? KINDS[kind] : "unknown");
    for (unsigned i = BODY_SIZE; i <= BODY_HALF_HEIGHT; i++)
        if (words[i]) text_append(text, capacity, " %.7g", number_of(words[i]));
    if (words[BODY_MESH_LOW]) text_append(text, capacity, " #%08x", (uint32_t)words[BODY_MESH_LOW]);
}

static void write_value(unsigned slot, const int32_t *words, uint32_t index, char *text, size_t capacity) {
    const bool is_count = slot == SLOT_VEHICLE_OPTIONS && word_at(words, index) > 0 &&
                          word_at(words, index) <= RTK_MAX_WHEELS + RTK_MAX_GEARS;
    text[0] = '\0';
    if (slot == SLOT_MODEL && words)
        text_append(text, capacity, "\"%.*s\"", (int)capacity - 3, (const char *)words);
    else if (!words || words[index] == 0)
        text_append(text, capacity, "%s", UNCHANGED);
    else if (slot == SLOT_BODY && index == BODY_SHAPE)
        write_shape(words, text, capacity);
    else if (is_count)
        text_append(text, capacity, "a list of %d", words[index]);
    else
        text_append(text, capacity, "%.7g", number_of(words[index]));
}

bool overrides_describe(const rtk_schema *schema, const component *kind, const record *predicted, const record *server,
                        rtk_rollback *explanation) {
    const unsigned slot = kind->slot;
    if (!slots_have((slot_set){.builtin = OVERRIDE_SLOTS}, slot) || !predicted || !server) return false;
    const int32_t *ours = record_words(predicted, schema, slot), *theirs = record_words(server, schema, slot);
    uint32_t index = 0;
    while (slot != SLOT_MODEL && index < kind->word_count && word_at(ours, index) == word_at(theirs, index)) index++;
    if (index == kind->word_count) return false;
    if (slot == SLOT_BODY && index > BODY_SHAPE) index = BODY_SHAPE;
    const char *group = slot == SLOT_CHARACTER_OPTIONS ? "character." : slot == SLOT_VEHICLE_OPTIONS ? "vehicle." : "";
    (void)snprintf(explanation->field, sizeof explanation->field, "%s%s", group,
                   slot == SLOT_MODEL ? "model" : kind->fields.items[index].name);
    write_value(slot, ours, index, explanation->predicted, sizeof explanation->predicted);
    write_value(slot, theirs, index, explanation->server, sizeof explanation->server);
    return true;
}
