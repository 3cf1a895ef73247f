/* Codes a run of one player's frames. A packet has few, so the models start from what is usual. */
#include "input/coding.h"

enum { FIRST_WORD_ORDER = 7, BUTTON_BITS = 3, SPAN_TICKS = 64 };
enum { PAST_STEPS_A_PRESENT_STEP = PAST_STEPS_PER_TICK / PRESENT_STEPS_PER_TICK };

void input_model_init(input_model *self, const rtk_schema *schema) {
    *self = (input_model){.buttons = input_button_words(schema),
                          .word_count = schema_slot_words(schema, SLOT_INPUT),
                          .words_differ = FLAG_ODDS(15, 4),
                          .usual_edge = FLAG_ODDS(95, 12),
                          .sight_differs = {FLAG_ODDS(6, 12), FLAG_ODDS(95, 12)},
                          .same_picture = FLAG_ODDS(10, 4),
                          .usual_snapshot = FLAG_ODDS(75, 12),
                          .usual_span = FLAG_ODDS(90, 12),
                          .present = {PRESENT_STEPS_PER_TICK, 5},
                          .past = {PAST_STEPS_PER_TICK, 4},
                          .snapshot_advance = 2};
    memset(self->orders, FIRST_WORD_ORDER, sizeof self->orders);
}

static bool is_button(const input_model *model, uint32_t word) { return model->buttons >> word & 1; }

/* The order that would have suited a miss of this size. */
static unsigned order_after(uint32_t value, uint32_t expected) { return bit_length(folded(value - expected) >> 1); }

static int32_t code_word(duplex io, input_model *model, uint32_t word, int32_t value) {
    const int32_t before = model->before.words[word];
    if (!duplex_flag(io, &model->word_differs[word], value != before)) return before;
    if (is_button(model, word)) {
        const int32_t edge = before ? BUTTON_RELEASED : BUTTON_HELD | BUTTON_PRESSED;
        if (duplex_flag(io, &model->usual_edge, value == edge)) return edge;
        return (int32_t)duplex_bits(io, (uint32_t)value, BUTTON_BITS);
    }
    const uint32_t coded = duplex_near(io, (uint32_t)value, (uint32_t)before, model->orders[word]);
    model->orders[word] = (uint8_t)order_after(coded, (uint32_t)before);
    return (int32_t)coded;
}

static void code_first_words(duplex io, input_model *model, int32_t *words) {
    flag_model is_set = FLAG_ODDS(75, 4), has_edge = FLAG_ODDS(8, 12);
    for (uint32_t word = INPUT_FIRST_FIELD; word < model->word_count; word++) {
        const uint32_t value = (uint32_t)words[word];
        if (is_button(model, word))
            words[word] =
                (int32_t)duplex_bits(io, value, duplex_flag(io, &has_edge, value > BUTTON_HELD) ? BUTTON_BITS : 1);
        else
            words[word] =
                duplex_flag(io, &is_set, value != 0) ? (int32_t)duplex_near(io, value, 0, FIRST_WORD_ORDER) : 0;
    }
}

static void code_words(duplex io, input_model *model, int32_t *words) {
    bool differs = false;
    for (uint32_t word = INPUT_FIRST_FIELD; word < model->word_count; word++) {
        if (is_button(model, word)) model->before.words[word] &= BUTTON_HELD;
        differs |= words[word] != model->before.words[word];
    }
    differs = duplex_flag(io, &model->words_differ, differs);
    for (uint32_t word = INPUT_FIRST_FIELD; word < model->word_count; word++)
        words[word] = differs ? code_word(io, model, word, words[word]) : model->before.words[word];
}

static uint32_t code_span(duplex io, uint32_t span) {
    const uint32_t length = duplex_count(io, span / SPAN_TICKS, 2);
    return length * SPAN_TICKS + duplex_count(io, span % SPAN_TICKS, 1);
}

static void code_first_sight(duplex io, seen_clocks *sight) {
    sight->snapshot_age = duplex_count(io, sight->snapshot_age, 4);
    sight->past_delay = duplex_near(io, sight->past_delay, (sight->snapshot_age + 5) * PAST_STEPS_PER_TICK, 13);
    sight->present_delay = duplex_count(io, sight->present_delay, 9);
    sight->span = code_span(io, sight->span);
}

static uint32_t whole_ticks(uint32_t past_delay) {
    return (past_delay + PAST_STEPS_PER_TICK - 1) / PAST_STEPS_PER_TICK;
}

/* The span as it would be if snapshots went on coming at the same spacing. */
static uint32_t span_after(const seen_clocks *before, uint32_t past_delay) {
    const uint32_t length = before->span / SPAN_TICKS;
    const uint32_t into = before->span % SPAN_TICKS + 1 + whole_ticks(before->past_delay) - whole_ticks(past_delay);
    return length ? length * SPAN_TICKS + into % length : 0;
}

/* `stopped` is the delay that the clock would have if it hadn't moved. */
static uint32_t code_clock(duplex io, clock_model *model, uint32_t delay, uint32_t stopped, uint32_t expected) {
    model->advance = duplex_near(io, stopped - delay, expected, model->order);
    return stopped - model->advance;
}

/* Both clocks move by a drawn frame's time, so the present's advance foretells the past's. */
static void code_next_sight(duplex io, input_model *model, seen_clocks *sight) {
    const seen_clocks *before = &model->before.clocks_seen;
    const seen_clocks stopped = {before->past_delay + PAST_STEPS_PER_TICK,
                                 before->present_delay + PRESENT_STEPS_PER_TICK, before->snapshot_age + 1,
                                 before->span};
    if (duplex_flag(io, &model->same_picture, memcmp(sight, &stopped, sizeof stopped) == 0)) {
        *sight = stopped;
        return;
    }
    const bool is_first = model->advances++ == 0;
    const uint32_t last_present = model->present.advance;
    sight->present_delay = code_clock(io, &model->present, sight->present_delay, stopped.present_delay, last_present);
    /* A change of one step is only rounding. */
    const uint32_t gain = model->present.advance - last_present;
    const uint32_t expected = model->past.advance + (folded(gain) > 2 ? gain * PAST_STEPS_A_PRESENT_STEP : 0);
    sight->past_delay = code_clock(io, &model->past, sight->past_delay, stopped.past_delay, expected);
    model->present.order = is_first ? 0 : order_after(gain, 0);
    model->past.order = is_first ? 1 : order_after(model->past.advance, expected);

    uint32_t newer = stopped.snapshot_age - sight->snapshot_age;
    if (!duplex_flag(io, &model->snapshot_came, newer != 0))
        newer = 0;
    else if (duplex_flag(io, &model->usual_snapshot, newer == model->snapshot_advance))
        newer = model->snapshot_advance;
    else
        newer = model->snapshot_advance = duplex_near(io, newer, model->snapshot_advance, 2);
    sight->snapshot_age = stopped.snapshot_age - newer;

    const uint32_t span = span_after(before, sight->past_delay);
    sight->span = duplex_flag(io, &model->usual_span, sight->span == span) ? span : code_span(io, sight->span);
}

void input_code(duplex io, input_model *model, input_frame *frame) {
    seen_clocks *sight = &frame->clocks_seen;
    if (model->frames == 0) {
        code_first_words(io, model, frame->words);
        code_first_sight(io, sight);
    } else {
        code_words(io, model, frame->words);
        const bool differs = memcmp(sight, &model->before.clocks_seen, sizeof *sight) != 0;
        model->sight_differed = duplex_flag(io, &model->sight_differs[model->sight_differed], differs);
        if (model->sight_differed)
            code_next_sight(io, model, sight);
        else
            *sight = model->before.clocks_seen;
    }
    model->before = *frame;
    model->frames++;
}
