/* Pause and time scale from a script. */
#include "lua/game.h"

static void a_dedicated_server_pauses_and_still_runs_on_update_to_go_on(void **state) {
    game *match = *state;
    game_play(match,
              LUA_HELPERS "local waited, was = 0, false\n"
                          "function on_fixed_update() if tick() == 100 then set_paused(true) end end\n"
                          "function on_update(dt)\n"
                          "  if is_paused() ~= was then was = not was print(was, time_scale()) end\n"
                          "  if not is_paused() then return end\n"
                          "  waited = waited + dt\n"
                          "  if waited < 2 then return end\n"
                          "  if net_is_server() then fails('0.05 to 4', set_time_scale, 9) end\n"
                          "  assert(set_time_scale(0.5) == net_is_server() and set_paused(false) == net_is_server())\n"
                          "end\n",
              1, 6);
    for (int node = 0; node < 2; node++) assert_printed(match, node, "true\t1.0\nfalse\t0.5\n");
    assert_in_range(rtk_current_tick(rtk_peer_world(match->nodes[0].peer)), 170, 210);
}

int main(void) {
    const struct CMUnitTest tests[] = {game_test(a_dedicated_server_pauses_and_still_runs_on_update_to_go_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
