/* Drawn components. */
#include "base/vector.h"
#include "draw/display.h"
#include "draw/path.h"

static bool is_smoothed(const field *each) {
    return each->def.smooth && (field_is_real(each) || each->def.type == RTK_FIELD_INT);
}

static void blend_field(const field *each, const int32_t *from, const int32_t *to, float along, float *numbers) {
    if (each->def.type == RTK_FIELD_QUAT) {
        const rtk_quat turned = rtk_quat_slerp(field_rotation(each, from), field_rotation(each, to), along);
        memcpy(numbers + each->first_word, &turned, sizeof turned);
        return;
    }
    for (uint32_t axis = 0; axis < each->word_count; axis++) {
        const float start = field_number(each, from, axis);
        numbers[each->first_word + axis] = start + (field_number(each, to, axis) - start) * along;
    }
}

/* While a list's length changes its items may be moving up or down, so they are those of the end that is `shown`. An
 * absent item has no number, and so is neither stored nor faded from. */
static void blend_item(const field *each, const int32_t *ends[2], const int32_t *shown, float along, float *numbers) {
    if (field_is_absent(each, shown))
        for (uint32_t axis = 0; axis < each->word_count; axis++) numbers[each->first_word + axis] = NAN;
    else if (ends[0][each->length_word] == ends[1][each->length_word])
        blend_field(each, ends[0], ends[1], along, numbers);
    else
        blend_field(each, shown, shown, 0, numbers);
}

/* The words of a component at both ends of the span; where one end lacks it, the other's, or else the live ones. */
static void component_ends(const display *self, const entity *subject, span drawn, const component *kind,
                           const int32_t *ends[2]) {
    const rtk_schema *schema = self->world->schema;
    ends[0] = record_words(drawn.from, schema, kind->slot);
    ends[1] = record_words(drawn.to, schema, kind->slot);
    if (!ends[1]) ends[1] = ends[0] ? ends[0] : record_words(subject->state, schema, kind->slot);
    if (!ends[0]) ends[0] = ends[1];
}

static void store_field(const field *each, const float *numbers, uint8_t *data) {
    if (each->def.type == RTK_FIELD_INT) {
        const int32_t whole = (int32_t)double_clamp(floor((double)numbers[0] + 0.5), INT32_MIN, INT32_MAX);
        memcpy(data, &whole, sizeof whole);
    } else if (each->def.type == RTK_FIELD_QUAT) {
        rtk_quat rotation = {numbers[0], numbers[1], numbers[2], numbers[3]};
        rotation = quat_is_usable(rotation) ? quat_normalize(rotation) : quat_identity();
        memcpy(data, &rotation, sizeof rotation);
    } else {
        for (uint32_t axis = 0; axis < each->word_count; axis++)
            if (isfinite(numbers[axis])) memcpy(data + axis * sizeof(float), &numbers[axis], sizeof(float));
    }
}

static void load_field(const field *each, const uint8_t *data, float *numbers) {
    if (each->def.type == RTK_FIELD_INT) {
        int32_t whole;
        memcpy(&whole, data, sizeof whole);
        numbers[0] = (float)whole;
    } else {
        memcpy(numbers, data, each->word_count * sizeof *numbers);
    }
}

/* Received records lack the fields that are sent once or to the owner. */
static bool is_in_span(const field *each, span drawn) { return drawn.eased || field_reaches(each, false); }

static void store_numbers(const component *kind, span drawn, const float *numbers, void *data) {
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (is_smoothed(each) && is_in_span(each, drawn) && !(each->item && isnan(numbers[each->first_word])))
            store_field(each, numbers + each->first_word, (uint8_t *)data + each->def.offset);
    }
}

/* Decodes one end of the span, with the live values of the fields that it lacks. */
static void decode_end(const display *self, const entity *subject, span drawn, const component *kind,
                       const int32_t *end, void *data) {
    const field_context context = world_field_context(self->world);
    const int32_t *live = record_words(subject->state, self->world->schema, kind->slot);
    int32_t words[RECORD_MAX_WORDS];
    memcpy(words, end, kind->word_count * sizeof *words);
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (!is_in_span(each, drawn))
            memcpy(words + each->first_word, live + each->first_word, each->word_count * sizeof *words);
    }
    component_decode(kind, words, data, &context);
}

/* Lets the game's rule rewrite `data` and `numbers`, which hold the field-by-field result. */
static void apply_blend_rule(const display *self, const entity *subject, span drawn, const component *kind,
                             const int32_t *ends[2], void *data, float *numbers) {
    uint64_t structs[2][BLEND_MAX_STRUCT_SIZE / sizeof(uint64_t)];
    for (int end = 0; end < 2; end++) {
        memset(structs[end], 0, kind->struct_size);
        decode_end(self, subject, drawn, kind, ends[end], structs[end]);
    }
    store_numbers(kind, drawn, numbers, data);
    const call_stack outer = world_enter_callback(self->world, CALLBACK_BLEND);
    kind->blend(kind->blend_user, structs[0], structs[1], drawn.along, data);
    world_leave_callback(self->world, &outer);
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (is_smoothed(each) && !field_is_absent(each, ends[drawn.eased]))
            load_field(each, (const uint8_t *)data + each->def.offset, numbers + each->first_word);
    }
}

/* A component's smooth fields before any offset, as `numbers`. `data` gets its other fields; it may be null for a
 * component with no rule. */
static void blend_component(const display *self, const entity *subject, span drawn, const component *kind, void *data,
                            float *numbers) {
    const int32_t *ends[2];
    component_ends(self, subject, drawn, kind, ends);
    memset(numbers, 0, kind->word_count * sizeof *numbers);
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (!is_smoothed(each)) continue;
        if (each->item)
            blend_item(each, ends, ends[drawn.eased], drawn.along, numbers);
        else
            blend_field(each, ends[0], ends[1], drawn.along, numbers);
    }
    if (!data) return;
    decode_end(self, subject, drawn, kind, ends[drawn.eased], data);
    if (kind->blend) apply_blend_rule(self, subject, drawn, kind, ends, data, numbers);
}

static void add_field_offsets(const display *self, const entity *subject, span drawn, const component *kind,
                              float *numbers) {
    const rtk_schema *schema = self->world->schema;
    const display_state *state = display_offsets(subject, span_in_force(drawn));
    const slot_set smooth = {.game = subject->state->game_mask & schema->smooth_slots};
    if (!state || state->field_offsets.components != smooth.game || !slots_have(smooth, kind->slot)) return;
    const float *offsets =
        state->field_offsets.numbers + schema_word_count(schema, slots_and(smooth, slots_below(kind->slot)));
    for (uint32_t i = 0; i < kind->word_count; i++) numbers[i] += offsets[i];
}

uint64_t display_numbers(const display *self, const entity *subject, float *numbers) {
    const rtk_schema *schema = self->world->schema;
    const uint64_t components = subject->state->game_mask & schema->smooth_slots;
    const span drawn = path_drawn(self, subject);
    uint64_t scratch[BLEND_MAX_STRUCT_SIZE / sizeof(uint64_t)];
    for (slot_set slots = {.game = components}; slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        blend_component(self, subject, drawn, kind, kind->blend ? memset(scratch, 0, kind->struct_size) : NULL,
                        numbers);
        add_field_offsets(self, subject, drawn, kind, numbers);
        numbers += kind->word_count;
    }
    return components;
}

void display_component(const display *self, const entity *subject, const component *kind, void *data) {
    const span drawn = path_drawn(self, subject);
    float numbers[RECORD_MAX_WORDS];
    blend_component(self, subject, drawn, kind, data, numbers);
    add_field_offsets(self, subject, drawn, kind, numbers);
    store_numbers(kind, drawn, numbers, data);
}
