/* A value that the game gives does what it says. Where it can't, the call is refused, or the log says so. */
#include "course.h"

static void a_body_stays_awake_for_all_of_a_long_sleep_seconds(void **state) {
    match *game = *state;
    game->def.sleep_seconds = 30;
    game->def.tick_rate = 20;
    rtk_entity_def crate = crate_def("Crate", vec3(5, 0.25f, 0));
    crate.view = RTK_VIEW_PREDICTED;
    match_add(game, &crate);
    const node *server = match_serve(game, RTK_SERVER), *client = match_join(game);
    match_run_to(game, game->def.first_tick + 29 * game->def.tick_rate);
    assert_false(rtk_is_asleep(server->world, node_find(server, "Crate")));
    assert_false(rtk_is_asleep(client->world, node_find(client, "Crate")));
    match_run(game, 2);
    assert_true(rtk_is_asleep(server->world, node_find(server, "Crate")));
    assert_true(rtk_is_asleep(client->world, node_find(client, "Crate")));
    assert_int_equal(node_stats(client).rollbacks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_body_stays_awake_for_all_of_a_long_sleep_seconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
