/* The complete tick, behind reliable messages that wait in a backlog. */
#include "session/snapshot_log.h"
#include "support/test.h"

enum { TICK_RATE = 20 };

/* The server sends a message and a snapshot in each tick. Snapshots arrive at once, and messages after the wait. */
static void follow_a_backlog(rtk_tick wait_ticks) {
    snapshot_log log = {0};
    for (rtk_tick tick = 1; tick < 10 * wait_ticks; tick++) {
        if (tick > wait_ticks) snapshot_log_add_message(&log);
        snapshot_log_await(&log, tick, tick, TICK_RATE);
        assert_true(log.complete_tick <= log.messages);
        if (tick > 3 * wait_ticks) assert_true(log.messages - log.complete_tick <= TICK_RATE + wait_ticks / 4);
    }
}

static void the_complete_tick_keeps_close_behind_the_messages(void **state) {
    (void)state;
    for (rtk_tick wait_ticks = 5; wait_ticks < 10000; wait_ticks *= 3) follow_a_backlog(wait_ticks);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_complete_tick_keeps_close_behind_the_messages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
