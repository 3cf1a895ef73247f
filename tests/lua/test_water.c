/* Water from a script. */
#include "lua/game.h"

static void a_script_spawns_water_and_tells_what_is_in_it(void **state) {
    game *match = *state;
    game_play(
        match,
        LUA_HELPERS
        "function on_fixed_update()\n"
        "  if net_is_server() and not find 'Pond' then\n"
        "    local box = {box = {8, 4, 8}}\n"
        "    fails('water.drag', spawn, {shape = box, water = {drag = -1}})\n"
        "    fails('density', spawn, {shape = box, water = {densty = 1}})\n"
        "    fails('must be a box', spawn, {water = {}})\n"
        "    spawn {name = 'Pond', networked = true, position = {20, 2, 0}, shape = box, water = {density = 500}}\n"
        "    spawn {name = 'Ball', networked = true, position = {20, 4, 0}, shape = {sphere = 0.5},\n"
        "           body = 'dynamic', mass = 131}\n"
        "  end\n"
        "end\n"
        "local seconds = 0\n"
        "function on_update(dt)\n"
        "  seconds = seconds + dt\n"
        "  if seconds < 2 then return end\n"
        "  seconds = -100\n"
        "  local water, share = find 'Ball':in_water()\n"
        "  near(share, 0.5, 0.01)\n"
        "  print(water == find 'Pond', (find 'Crate':in_water()))\n"
        "end\n",
        1, 3);
    assert_printed(match, 0, "true\tnil\n");
    assert_printed(match, 1, "true\tnil\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {game_test(a_script_spawns_water_and_tells_what_is_in_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
