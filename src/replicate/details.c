/* Splitting records into poses and details, and coding details component by component. */
#include "replicate/details.h"

#include "world/grid.h"

enum { MOTION_WORDS = HEAD_CARRIER - HEAD_MOTION };
enum { FIRST_SLOT_CONTEXT = 12, CONTEXTS_A_SLOT = 13 };

/* Forecast velocities go in two position steps a second, and spins in these. */
#define SPIN_STEP (1.0 / 256)

static slot_set components_of(const details *self) {
    const uint64_t low = (uint32_t)self->head[HEAD_GAME_MASK_LOW], high = (uint32_t)self->head[HEAD_GAME_MASK_HIGH];
    return (slot_set){(uint16_t)self->head[HEAD_BUILTIN_MASK], high << 32 | low};
}

static int32_t flags_of(unsigned detail, bool asleep, unsigned rest_ticks) {
    return (int32_t)(detail | (asleep ? FLAG_ASLEEP : 0) | rest_ticks << FLAG_REST_SHIFT);
}

void details_from_record(details *self, const record *state, entity_ref ref) {
    *self = (details){.word_count = state->word_count};
    self->head[HEAD_FLAGS] = flags_of(state->detail, state->asleep, state->rest_ticks);
    self->head[HEAD_GENERATION] = (int32_t)ref_generation(ref);
    self->head[HEAD_CARRIER] = (int32_t)state->carrier;
    self->head[HEAD_BUILTIN_MASK] = state->builtin_mask;
    self->head[HEAD_GAME_MASK_LOW] = (int32_t)(uint32_t)state->game_mask;
    self->head[HEAD_GAME_MASK_HIGH] = (int32_t)(uint32_t)(state->game_mask >> 32);
    memcpy(self->words, state->words, state->word_count * sizeof(int32_t));
}

void details_to_record(const details *self, record *state) {
    const uint32_t flags = (uint32_t)self->head[HEAD_FLAGS];
    memset(state, 0, sizeof *state);
    state->detail = flags & FLAG_DETAIL_MASK;
    state->asleep = flags & FLAG_ASLEEP;
    state->rest_ticks = (uint16_t)(flags >> FLAG_REST_SHIFT);
    state->carrier = (uint32_t)self->head[HEAD_CARRIER];
    record_set_slots(state, components_of(self), self->word_count);
    memcpy(state->words, self->words, self->word_count * sizeof(int32_t));
}

bool details_ignore_motion(const details *self, record_detail detail, bool asleep) {
    return detail == DETAIL_POSE && self->head[HEAD_FLAGS] == flags_of(detail, asleep, 0);
}

static rtk_motion motion_of(const coded_pose *pose, const pose_grid *grid) {
    return (rtk_motion){.position = pose_position(grid, pose), .rotation = pose_rotation(grid, pose)};
}

static void put_vector(int32_t *words, rtk_vec3 vector, double step) {
    words[0] = nearest_step((double)vector.x / step);
    words[1] = nearest_step((double)vector.y / step);
    words[2] = nearest_step((double)vector.z / step);
}

static rtk_vec3 vector_in(const int32_t *words, double step) {
    return vec3((float)(words[0] * step), (float)(words[1] * step), (float)(words[2] * step));
}

/* The coded pose on the simulation's grid, which both sides work out alike. */
static grid_motion near_exact(const coded_pose *pose, const pose_grid *grid) {
    const rtk_motion motion = motion_of(pose, grid);
    return grid_pack(&motion);
}

void shared_from_record(coded_pose *pose, details *self, const pose_grid *grid, const record *state, entity_ref ref) {
    *pose = pose_quantize(grid, state->motion.position, state->motion.rotation);
    details_from_record(self, state, ref);
    self->head[HEAD_FLAGS] = flags_of(state->detail, state->asleep, 0);
    int32_t *motion = &self->head[HEAD_MOTION];
    if (state->detail == DETAIL_FORECAST) {
        put_vector(motion, state->motion.velocity, 2 * grid->position_step);
        put_vector(motion + 3, state->motion.angular_velocity, SPIN_STEP);
    } else if (state->detail == DETAIL_EXACT) {
        const grid_motion exact = grid_pack(&state->motion), near = near_exact(pose, grid);
        for (unsigned i = 0; i < 3; i++) {
            motion[i] = wrapped_difference(exact.position[i], near.position[i]);
            motion[3 + i] = wrapped_difference(exact.rotation[i], near.rotation[i]);
        }
        motion[6] = exact.largest ^ near.largest;
    }
}

void shared_to_record(const coded_pose *pose, const details *self, const pose_grid *grid, record *state) {
    const int32_t *motion = &self->head[HEAD_MOTION];
    details_to_record(self, state);
    state->motion = motion_of(pose, grid);
    if (state->detail == DETAIL_FORECAST) {
        state->motion.velocity = vector_in(motion, 2 * grid->position_step);
        state->motion.angular_velocity = vector_in(motion + 3, SPIN_STEP);
    } else if (state->detail == DETAIL_EXACT) {
        grid_motion exact = near_exact(pose, grid);
        for (unsigned i = 0; i < 3; i++) {
            exact.position[i] = wrapped_sum(exact.position[i], motion[i]);
            exact.rotation[i] = wrapped_sum(exact.rotation[i], motion[3 + i]);
        }
        exact.largest ^= motion[6] & 3;
        state->motion = grid_unpack(&exact);
    }
}

/* Steps through the components of some details, and finds each in the earlier ones. */
typedef struct slot_walk {
    const rtk_schema *schema;
    const details *before;
    slot_set left, left_before;
    uint32_t at, at_before;
    unsigned slot;
    word_run run;
} slot_walk;

static slot_walk walk_of(const rtk_schema *schema, const details *self, const details *before) {
    return (slot_walk){schema, before, components_of(self), before ? components_of(before) : (slot_set){0}, .slot = 0};
}

/* Moves to the next component, and puts its size, context and earlier words in `run`. False after the last. */
static bool walk_next(slot_walk *self) {
    if (!slots_any(self->left)) return false;
    self->at += self->run.count;
    self->slot = slots_take_first(&self->left);
    const slot_set passed = slots_and(self->left_before, slots_below(self->slot));
    self->at_before += schema_word_count(self->schema, passed);
    self->left_before = slots_except(self->left_before, passed);
    const bool had = self->before && slots_have(self->left_before, self->slot);
    self->run =
        (word_run){had ? self->before->words + self->at_before : NULL, schema_slot_words(self->schema, self->slot),
                   FIRST_SLOT_CONTEXT + self->slot * CONTEXTS_A_SLOT};
    return true;
}

static word_run part_of(word_run run, uint32_t first, uint32_t end) {
    return (word_run){run.before ? run.before + first : NULL, end - first, run.context + first};
}

/* The items of a list cost nothing unless they change. Its length is a word like any other. */
static void put_with_lists(range_encoder *coder, details_model *model, const component *kind, word_run run,
                           const int32_t *words) {
    uint32_t places[RECORD_MAX_WORDS], done = 0;
    for (uint32_t i = 0; i < kind->declared_fields.count; i++) {
        const field *list = &kind->declared_fields.items[i];
        if (!list->def.count) continue;
        const uint32_t items = list->first_word + 1;
        words_put(coder, model->tables, &model->words, part_of(run, done, items), words + done);
        done = list->first_word + list->word_count;
        sparse_words_put(coder, model->tables, &model->words, part_of(run, items, done), words + items, places);
    }
    words_put(coder, model->tables, &model->words, part_of(run, done, run.count), words + done);
}

static void take_with_lists(range_decoder *coder, details_model *model, const component *kind, word_run run,
                            int32_t *words) {
    uint32_t places[RECORD_MAX_WORDS], done = 0;
    for (uint32_t i = 0; i < kind->declared_fields.count; i++) {
        const field *list = &kind->declared_fields.items[i];
        if (!list->def.count) continue;
        const uint32_t items = list->first_word + 1;
        words_take(coder, model->tables, &model->words, part_of(run, done, items), words + done);
        done = list->first_word + list->word_count;
        sparse_words_take(coder, model->tables, &model->words, part_of(run, items, done), words + items, places);
    }
    words_take(coder, model->tables, &model->words, part_of(run, done, run.count), words + done);
}

void details_model_init(details_model *self, const residual_tables *tables, const rtk_schema *schema) {
    *self = (details_model){.tables = tables,
                            .schema = schema,
                            .sleep_toggled = FLAG_ODDS(90, 4),
                            .other_largest = FLAG_ODDS(2, 12),
                            .head_changed = FLAG_ODDS(8, 4),
                            .sleeper_sizes = {16, 8, 16, 72, 72, 72}};
}

static void put_run(range_encoder *coder, details_model *model, const component *kind, word_run run,
                    const int32_t *words) {
    const bool differs = !run.before || memcmp(words, run.before, run.count * sizeof *words) != 0;
    if (run.before) flag_put(coder, &model->slot_changed[kind->slot], differs);
    if (!differs) return;
    if (kind->has_lists)
        put_with_lists(coder, model, kind, run, words);
    else
        words_put(coder, model->tables, &model->words, run, words);
}

static void take_run(range_decoder *coder, details_model *model, const component *kind, word_run run, int32_t *words) {
    if (run.before && !flag_take(coder, &model->slot_changed[kind->slot]))
        memcpy(words, run.before, run.count * sizeof *words);
    else if (kind->has_lists)
        take_with_lists(coder, model, kind, run, words);
    else
        words_take(coder, model->tables, &model->words, run, words);
}

/* The head's words from `first` to `end`. */
static void code_head_words(duplex io, details_model *model, int32_t *head, const int32_t *before, uint32_t first,
                            uint32_t end) {
    const word_run run = {before ? before + first : NULL, end - first, first};
    if (io.out)
        words_put(io.out, model->tables, &model->words, run, head + first);
    else
        words_take(io.in, model->tables, &model->words, run, head + first);
}

/* The generation, the masks and the carrier, which seldom change. */
static void code_identity(duplex io, details_model *model, int32_t *head, const int32_t *before) {
    static const unsigned WORDS[] = {HEAD_GENERATION, HEAD_BUILTIN_MASK, HEAD_GAME_MASK_LOW, HEAD_CARRIER,
                                     HEAD_GAME_MASK_HIGH};
    bool differs = false;
    for (size_t i = 0; before && i < COUNT_OF(WORDS); i++) differs |= head[WORDS[i]] != before[WORDS[i]];
    if (before && !duplex_flag(io, &model->head_changed, differs)) {
        for (size_t i = 0; i < COUNT_OF(WORDS); i++) head[WORDS[i]] = before[WORDS[i]];
        return;
    }
    code_head_words(io, model, head, before, HEAD_GENERATION, HEAD_MOTION);
    code_head_words(io, model, head, before, HEAD_CARRIER,
                    model->schema->game_count > 32 ? HEAD_WORDS : HEAD_GAME_MASK_HIGH);
}

/* What the coded pose's rounding left out, so an earlier one tells nothing of it. */
static void code_sleeper(duplex io, details_model *model, int32_t motion[MOTION_WORDS]) {
    for (size_t i = 0; i < COUNT_OF(model->sleeper_sizes); i++) {
        int32_t surprise = 0;
        motion[i] = duplex_error(io, model->tables, model->sleeper_sizes[i], motion[i], &surprise);
        model->sleeper_sizes[i] += surprise / 4;
    }
    motion[6] =
        duplex_flag(io, &model->other_largest, motion[6] != 0) ? (int32_t)duplex_bits(io, (uint32_t)motion[6], 2) : 0;
}

/* The flags and the motion. Most changes of these are a body that wakes or falls asleep. */
static void code_state(duplex io, details_model *model, int32_t *head, const int32_t *before) {
    const int32_t asleep = flags_of(DETAIL_EXACT, true, 0), awake = flags_of(DETAIL_POSE, false, 0);
    const int32_t old = before ? before[HEAD_FLAGS] : awake, toggled = old == asleep ? awake : asleep;
    if (!duplex_flag(io, &model->flags_changed, head[HEAD_FLAGS] != old))
        head[HEAD_FLAGS] = old;
    else if (duplex_flag(io, &model->sleep_toggled, head[HEAD_FLAGS] == toggled))
        head[HEAD_FLAGS] = toggled;
    else
        head[HEAD_FLAGS] = (int32_t)duplex_bits(io, (uint32_t)head[HEAD_FLAGS], FLAG_REST_SHIFT);

    const int32_t detail = head[HEAD_FLAGS] & FLAG_DETAIL_MASK;
    if (detail == DETAIL_POSE) return;
    const int32_t *like = detail == (old & FLAG_DETAIL_MASK) ? before : NULL;
    const size_t size = MOTION_WORDS * sizeof *head;
    if (like && !duplex_flag(io, &model->motion_changed, memcmp(head + HEAD_MOTION, like + HEAD_MOTION, size) != 0))
        memcpy(head + HEAD_MOTION, like + HEAD_MOTION, size);
    else if (detail == DETAIL_EXACT)
        code_sleeper(io, model, head + HEAD_MOTION);
    else
        code_head_words(io, model, head, like, HEAD_MOTION, HEAD_CARRIER);
}

void details_put(range_encoder *coder, details_model *model, const details *self, const details *before) {
    int32_t head[HEAD_WORDS];
    memcpy(head, self->head, sizeof head);
    code_identity((duplex){.out = coder}, model, head, before ? before->head : NULL);
    for (slot_walk walk = walk_of(model->schema, self, before); walk_next(&walk);) {
        const uint32_t start = range_bits_put(coder);
        put_run(coder, model, model->schema->slots[walk.slot], walk.run, self->words + walk.at);
        model->slot_bits[walk.slot] += range_bits_put(coder) - start;
    }
}

void details_take(range_decoder *coder, details_model *model, details *self, const details *before) {
    memset(self->head, 0, sizeof self->head);
    code_identity((duplex){.in = coder}, model, self->head, before ? before->head : NULL);
    const slot_set components = components_of(self);
    if (self->head[HEAD_BUILTIN_MASK] != components.builtin ||
        slots_any(slots_except(components, model->schema->known_slots)) ||
        schema_word_count(model->schema, components) > RECORD_MAX_WORDS) {
        coder->failed = true;
        *self = (details){0};
        return;
    }
    self->word_count = schema_word_count(model->schema, components);
    for (slot_walk walk = walk_of(model->schema, self, before); walk_next(&walk);) {
        const uint32_t start = range_bits_taken(coder);
        take_run(coder, model, model->schema->slots[walk.slot], walk.run, self->words + walk.at);
        model->slot_bits[walk.slot] += range_bits_taken(coder) - start;
    }
}

void shared_put(range_encoder *coder, details_model *model, const details *self, const details *before) {
    details_put(coder, model, self, before);
    int32_t head[HEAD_WORDS];
    memcpy(head, self->head, sizeof head);
    code_state((duplex){.out = coder}, model, head, before ? before->head : NULL);
}

void shared_take(range_decoder *coder, details_model *model, details *self, const details *before) {
    details_take(coder, model, self, before);
    code_state((duplex){.in = coder}, model, self->head, before ? before->head : NULL);
}

uint32_t details_tally(const details_model *model, uint64_t bytes[SLOT_COUNT]) {
    uint32_t sum = 0;
    for (slot_set slots = model->schema->known_slots; slots_any(slots);) {
        const unsigned slot = slots_take_first(&slots);
        bytes[slot] += (model->slot_bits[slot] + 4) / 8;
        sum += (model->slot_bits[slot] + 4) / 8;
    }
    return sum;
}
