/* A script that passes clients' messages on from a later hook is safe from a flood. */
#include "lua/game.h"

static void a_flood_that_on_update_passes_on_drops_only_its_sender(void **state) {
    game *match = *state;
    game_play(match,
              "local text, saved = ('x'):rep(4000), {}\n"
              "function on_rpc(name, args) if name == 'post' then saved[#saved + 1] = args end end\n"
              "function on_update()\n"
              "  for _, args in ipairs(saved) do rpc('news', args) end\n"
              "  saved = {}\n"
              "  if local_id() ~= 1 or not net_is_client() then return end\n"
              "  for _ = 1, 3 do pcall(rpc, 'post', {text}, {to = 'server'}) end\n"
              "end\n"
              "function on_player_left(id, reason) print(id .. ' ' .. reason:match '%a+') end",
              3, 20);
    assert_printed(match, 0, "1 flooding\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {game_test(a_flood_that_on_update_passes_on_drops_only_its_sender)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
