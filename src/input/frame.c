/* One tick's input: sampling it from the game, standing in for it, and giving it to entities. */
#include "input/frame.h"

/* Taps beyond two a tick are dropped, in pairs, so that mashing can't build up a delay. */
enum { MAX_WAITING_EDGES = 4 };

static const component *input_kind(const rtk_schema *schema) { return schema->slots[SLOT_INPUT]; }

/* NOLINTBEGIN(bugprone-macro-parentheses): `word` is a name being declared. */
#define FOR_EACH_BUTTON(word, schema)                                                                                  \
    for (uint32_t word##_field = 0, word = 0; next_button(schema, &word##_field, &(word)); word##_field++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool next_button(const rtk_schema *schema, uint32_t *index, uint32_t *word) {
    const component *kind = input_kind(schema);
    while (*index < kind->fields.count && kind->fields.items[*index].def.type != RTK_FIELD_BUTTON) ++*index;
    if (*index == kind->fields.count) return false;
    *word = kind->fields.items[*index].first_word;
    return true;
}

static int32_t with_edge(bool held) { return held ? BUTTON_HELD | BUTTON_PRESSED : BUTTON_RELEASED; }

rtk_result input_sampler_set(input_sampler *self, const rtk_world *world, const void *input, rtk_error *error) {
    input_frame next = self->latest;
    const field_context context = world_field_context(world);
    const entity *avatar = world_avatar(world, world->local_client);
    const rtk_result result = component_encode(input_kind(world->schema), input, next.words, &context,
                                               avatar ? entity_label(avatar) : "the local player", error);
    if (result != RTK_OK) return result;
    FOR_EACH_BUTTON (word, world->schema) {
        if (next.words[word] == self->latest.words[word]) continue;
        self->edges[word] = self->edges[word] < MAX_WAITING_EDGES ? self->edges[word] + 1 : MAX_WAITING_EDGES - 1;
    }
    self->latest = next;
    return RTK_OK;
}

input_frame input_sampler_take(input_sampler *self, const rtk_schema *schema) {
    input_frame frame = self->latest;
    FOR_EACH_BUTTON (word, schema) {
        if (self->edges[word] == 0) continue;
        self->edges[word]--;
        /* Each edge that still waits will flip the button once more, ending at the game's latest value. */
        frame.words[word] = with_edge((self->latest.words[word] ^ self->edges[word]) & 1);
    }
    return frame;
}

void input_sampler_drop_taps(input_sampler *self) {
    for (size_t word = 0; word < COUNT_OF(self->edges); word++) self->edges[word] &= 1;
}

static void clear_edges(int32_t *words, const rtk_schema *schema) {
    FOR_EACH_BUTTON (word, schema) words[word] &= BUTTON_HELD;
}

input_frame input_stand_in(const input_frame *before, const rtk_schema *schema, uint32_t missing_ticks,
                           uint32_t hold_ticks) {
    input_frame frame = missing_ticks > hold_ticks ? (input_frame){.clocks_seen = before->clocks_seen} : *before;
    clear_edges(frame.words, schema);
    frame.words[INPUT_FLAGS] = INPUT_MISSING;
    return frame;
}

void input_keep_edges(const input_frame *frame, const rtk_schema *schema, uint8_t *edges) {
    FOR_EACH_BUTTON (word, schema) edges[word] |= (uint8_t)(frame->words[word] & ~BUTTON_HELD);
}

void input_add_edges(input_frame *frame, const rtk_schema *schema, uint8_t *edges) {
    FOR_EACH_BUTTON (word, schema) {
        const int32_t added = edges[word] & ~frame->words[word];
        frame->words[word] |= added | (added & BUTTON_PRESSED ? BUTTON_HELD : 0);
        edges[word] &= (uint8_t)~added;
    }
}

uint64_t input_button_words(const rtk_schema *schema) {
    uint64_t words = 0;
    FOR_EACH_BUTTON (word, schema) words |= (uint64_t)1 << word;
    return words;
}

bool input_has_buttons_down(const input_frame *frame, const rtk_schema *schema) {
    FOR_EACH_BUTTON (word, schema)
        if (frame->words[word]) return true;
    return false;
}

bool input_words_differ(const int32_t *a, const int32_t *b, const rtk_schema *schema) {
    for (uint32_t word = INPUT_FIRST_FIELD; word < input_kind(schema)->word_count; word++)
        if ((a ? a[word] : 0) != (b ? b[word] : 0)) return true;
    return false;
}

void input_apply(rtk_world *world, rtk_client_id client, const input_frame *frame) {
    entity *const *owned;
    for (uint32_t i = 0, count = world_owned_by(world, client, &owned); i < count; i++)
        if (owned[i]->control != CONTROL_FOLLOWER && owned[i]->control != CONTROL_SLEEPER)
            world_store_slot(world, owned[i], SLOT_INPUT, frame->words);
}

void input_repeat(rtk_world *world, entity *subject) {
    input_frame frame;
    if (!record_read(subject->state, world->schema, SLOT_INPUT, frame.words)) return;
    clear_edges(frame.words, world->schema);
    world_store_slot(world, subject, SLOT_INPUT, frame.words);
}

static bool end_presses(void *context, entity *subject) {
    if (entity_exists(subject)) input_repeat(context, subject);
    return false;
}

void input_end_tick(rtk_world *world) { world_sift(world, ROSTER_SUPPLIED, end_presses, world); }

rtk_result rtk_supply_input(rtk_world *world, rtk_entity handle, const void *input) {
    entity *subject;
    rtk_result result = world_writable(world, handle, &subject);
    if (result != RTK_OK) return result;
    if (record_owner(subject->state))
        return error_set(&world->error, RTK_NOT_ALLOWED, "%s: only its owner, client %u, can drive it",
                         entity_label(subject), record_owner(subject->state));
    input_frame before = {0}, frame = {0};
    record_read(subject->state, world->schema, SLOT_INPUT, before.words);
    const field_context context = world_field_context(world);
    result =
        component_encode(input_kind(world->schema), input, frame.words, &context, entity_label(subject), &world->error);
    if (result != RTK_OK) return result;
    FOR_EACH_BUTTON (word, world->schema) {
        const bool changed = frame.words[word] != (before.words[word] & BUTTON_HELD);
        frame.words[word] |= (before.words[word] & ~BUTTON_HELD) | (changed ? with_edge(frame.words[word]) : 0);
    }
    world_store_slot(world, subject, SLOT_INPUT, frame.words);
    world_enlist(world, ROSTER_SUPPLIED, subject);
    return RTK_OK;
}
