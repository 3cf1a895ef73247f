/* The course example. */
#include "app/fixture.h"

static void a_lone_runner_is_knocked_over_and_finishes_without_a_rollback(void **state) {
    (void)state;
    scratch_link("examples/course", "game");
    const program *run = retick_run(0, "sim game --clients 1 --seconds %d --rtt 150 --check-rollback --report out.json",
                                    SANITIZED ? 6 : 40);
    assert_lacks(run->err, "warning");
    if (!SANITIZED) assert_contains(run->out, "player 1 is knocked over");
    if (!SANITIZED) assert_contains(run->out, "player 1 finishes");
    json_t *report = read_report("out.json");
    assert_int_equal(number_in(client_at(report, 0), "rollbacks"), 0);
    json_decref(report);
}

static void bots_race_through_every_fault(void **state) {
    (void)state;
    scratch_link("examples/course", "game");
    const program *run =
        retick_run(0, "sim game --clients 4 --seconds %d --rtt 150 --faults all --check-rollback", SANITIZED ? 4 : 20);
    assert_contains(run->err, "converged");
}

static void another_players_crouch_is_put_down_to_their_input(void **state) {
    (void)state;
    scratch_link("examples/course", "game");
    const char *log = retick_run(0, "sim game --clients 4 --seconds 8 --rtt 150 --log-rollbacks")->err;
    assert_contains(log, "Runner.crouched was predicted");
    for (const char *at = log; (at = strstr(at, "server_change: ")) != NULL; at++) {
        const char *crouch = strstr(at, ".crouched");
        assert_true(!crouch || crouch > strchr(at, '\n'));
    }
}

/* Another player's ragdoll is first predicted, and then timed by the server, whose plan must not jump. */
static void a_ragdolls_limbs_keep_their_pace_on_other_screens(void **state) {
    (void)state;
    if (SANITIZED) skip();
    scratch_link("examples/course", "game");
    const program *run = retick_run(0, "sim game --clients 4 --seconds 30 --rtt 150 "
                                       "--limit bodies.too_fast.max=3");
    assert_contains(run->out, "is knocked over");
}

/* Some leave just after others have begun to predict them, and some are kept out until the faults end. */
static void sixteen_bots_join_through_every_fault(void **state) {
    (void)state;
    scratch_link("examples/course", "game");
    const program *run = retick_run(0, "sim game --clients 16 --seconds 2.5 --rtt 150 --jitter 20 --loss 5 "
                                       "--faults all --check-rollback");
    assert_contains(run->err, "left: the client disconnected");
    const program *full = retick_run(1, "sim game --clients 3 --max-clients 2 --seconds 1 --faults duplicate");
    assert_int_equal(count_occurrences(full->err, "never connected"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_lone_runner_is_knocked_over_and_finishes_without_a_rollback),
        scratch_test(bots_race_through_every_fault),
        scratch_test(another_players_crouch_is_put_down_to_their_input),
        scratch_test(a_ragdolls_limbs_keep_their_pace_on_other_screens),
        scratch_test(sixteen_bots_join_through_every_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
