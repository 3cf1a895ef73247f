/* What a client's input costs, and that sending it less often loses none of it. */
#include "base/hash.h"
#include "input/coding.h"
#include "support/match.h"

enum { TICKS = 4096, RUN_FRAMES = 40, CAPACITY = 4096 };

/* What each side stepped, by tick. */
typedef struct steps {
    float moves[2][TICKS];
    uint32_t missing;
} steps;

static void note_step(node *self) {
    steps *seen = self->game->notes;
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad *input = rtk_input_of(self->world, it.entity);
        if (input) seen->moves[self->number][rtk_current_tick(self->world) % TICKS] = input->move.x;
        seen->missing += self->number == 0 && rtk_input_is_missing(self->world, it.entity);
    }
}

static node *begin_watching(match *game, steps *seen) {
    node *client = match_begin(game);
    game->notes = seen;
    game->step = note_step;
    return client;
}

static uint32_t count_wrong_ticks(const match *game, const steps *seen, rtk_tick from) {
    uint32_t wrong = 0;
    for (rtk_tick tick = from + 1; tick <= rtk_current_tick(game->nodes[0].world); tick++)
        wrong += seen->moves[0][tick % TICKS] != seen->moves[1][tick % TICKS];
    return wrong;
}

static void use_a_bad_link(match *game) {
    game->conditions.rtt_ms = 150;
    game->conditions.jitter_ms = 20;
    game->conditions.loss_pct = 5;
}

static void steer(node *self) { self->input.move.x = rtk_current_tick(self->world) / 32 % 2 ? 1.0f : -0.5f; }

static void steering_takes_under_25_kbps_and_every_tick_has_its_input(void **state) {
    match *game = *state;
    steps seen = {0};
    use_a_bad_link(game);
    game->no_rolling = true;
    const node *client = begin_watching(game, &seen);
    const rtk_tick from = rtk_current_tick(client->world);
    game->before_tick = steer;
    match_run(game, 30);
    assert_int_equal(count_wrong_ticks(game, &seen, from), 0);
    assert_int_equal(node_stats(client).late_inputs, 0);
    assert_at_most(node_stats(client).up_kbps, 25);
}

static void holding_a_button_takes_under_40_kbps(void **state) {
    match *game = *state;
    use_a_bad_link(game);
    node *client = match_begin(game);
    game->before_tick = steer;
    client->input.fire = true;
    match_run(game, 10);
    assert_at_most(node_stats(client).up_kbps, 40);
}

static void cut_uplink(match *game, const node *client, double seconds) {
    rtk_conditions cut = game->conditions;
    cut.up_blocked = true;
    match_set_conditions(game, client, &cut);
    match_run(game, seconds);
    match_set_conditions(game, client, &game->conditions);
    match_run(game, 1);
}

static void a_change_that_is_lost_while_input_is_trusted_counts_as_late(void **state) {
    match *game = *state;
    steps seen = {0};
    node *client = begin_watching(game, &seen);
    const rtk_tick from = rtk_current_tick(client->world);
    cut_uplink(game, client, 0.1);
    assert_int_equal(node_stats(client).late_inputs, 0);

    client->input.move.x = 1;
    cut_uplink(game, client, 0.1);
    const uint32_t wrong = count_wrong_ticks(game, &seen, from);
    assert_between(wrong, 2, 7);
    assert_int_equal(seen.missing, 0);
    assert_int_equal(node_stats(client).late_inputs, wrong);
    assert_at_least(node_stats(client).rollback_causes[RTK_CAUSE_LATE_INPUT], 1);
}

static void trusted_ticks_count_as_late_once_the_client_stays_silent(void **state) {
    match *game = *state;
    steps seen = {0};
    const node *client = begin_watching(game, &seen);
    cut_uplink(game, client, 0.5);
    assert_between(seen.missing, 16, 24);
    assert_int_equal(node_stats(client).late_inputs, seen.missing + 10);
}

/* Of any size, and often what it was. */
static uint32_t any_change(uint64_t *seed, uint32_t before) {
    const uint64_t bits = hash_scramble(++*seed);
    return bits % 3 ? before : before + (uint32_t)((int32_t)(bits >> 32) >> bits / 3 % 32);
}

static input_frame any_frame_after(uint64_t *seed, input_frame frame, const input_model *model) {
    for (uint32_t word = INPUT_FIRST_FIELD; word < model->word_count; word++) {
        const uint32_t value = any_change(seed, (uint32_t)frame.words[word]);
        frame.words[word] = (int32_t)(model->buttons >> word & 1 ? value % 8 : value);
    }
    const seen_clocks was = frame.clocks_seen;
    const uint32_t ticks = hash_scramble(++*seed) % 2;
    frame.clocks_seen = (seen_clocks){any_change(seed, was.past_delay + ticks * PAST_STEPS_PER_TICK),
                                      any_change(seed, was.present_delay + ticks * PRESENT_STEPS_PER_TICK),
                                      any_change(seed, was.snapshot_age + ticks), any_change(seed, was.span)};
    return frame;
}

static void any_frames_decode(void **state) {
    const rtk_schema *schema = rtk_world_schema(match_serve(*state, RTK_SERVER)->world);
    uint64_t seed = 1;
    for (unsigned round = 0; round < 500; round++) {
        input_model sent, received;
        input_model_init(&sent, schema);
        input_model_init(&received, schema);
        input_frame frames[RUN_FRAMES], frame = {0};
        uint8_t bytes[CAPACITY + RANGE_SLACK];
        range_encoder out = range_encoder_on(bytes, CAPACITY);
        for (unsigned i = 0; i < RUN_FRAMES; i++) {
            frames[i] = frame = any_frame_after(&seed, frame, &sent);
            input_code((duplex){.out = &out}, &sent, &frame);
        }
        range_decoder in = range_decoder_on(bytes + 1, range_finish(&out));
        input_frame decoded = {0};
        for (unsigned i = 0; i < RUN_FRAMES; i++) {
            input_code((duplex){.in = &in}, &received, &decoded);
            assert_memory_equal(&decoded, &frames[i], sizeof decoded);
        }
        assert_false(in.failed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(steering_takes_under_25_kbps_and_every_tick_has_its_input),
        MATCH_TEST(holding_a_button_takes_under_40_kbps),
        MATCH_TEST(a_change_that_is_lost_while_input_is_trusted_counts_as_late),
        MATCH_TEST(trusted_ticks_count_as_late_once_the_client_stays_silent),
        MATCH_TEST(any_frames_decode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
