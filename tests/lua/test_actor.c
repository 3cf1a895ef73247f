/* A script's random numbers and spawners don't depend on which other players a peer simulates. */
#include <stdio.h>

#include "lua/game.h"

/* The players are far apart, so client 1 simulates only the first, and the server both. Each hops all the time. */
#define TWO_PLAYERS                                                                                                    \
    "function on_player_joined(id) avatar(id):teleport {id * 8 - 12, 1, id * 8 - 12} end\n"                            \
    "local function hop(p) if tick() % 40 == 0 then p:set_velocity {y = 2} end end\n"                                  \
    "local function show(name, e)\n"                                                                                   \
    "  local number = math.random(1000000)\n"                                                                          \
    "  if tick() > 200 and tick() < 300 and (not e or e:owner() == 1) then print(tick(), name, number) end\n"          \
    "end\n"

static void assert_same_numbers(game *match, const char *hooks) {
    char source[2048];
    (void)snprintf(source, sizeof source, "%s%s", TWO_PLAYERS, hooks);
    game_play(match, source, 2, 6);
    assert_at_least(count_of_text(match->nodes[0].output, "\n"), 2);
    assert_string_equal(match->nodes[1].output, match->nodes[0].output);
}

static void a_draw_after_the_loop_is_not_the_last_players(void **state) {
    static const char *const LOOPS[] = {
        "for _, p in ipairs(players()) do p:input() show('in', p) end",
        "for _, p in pairs(players()) do p:input() show('in', p) if p:owner() == 2 then break end end",
        "local all = players() for i = 1, #all do all[i]:input() show('in', all[i]) end",
        "local all, i = players(), 1 while all[i] do all[i]:input() show('in', all[i]) i = i + 1 end",
        "local a, i = players(), 0 while i < #a do i = i + 1 a[i]:input() if i < 2 then show('in', a[i]) end end",
        "local all = players() repeat local p = table.remove(all, 1) if p then p:input() show('in', p) end until not p",
        "for _, p in ipairs(players()) do for _ = 1, 2 do p:input() end show('in', p) end"};
    for (size_t i = 0; i < sizeof LOOPS / sizeof *LOOPS; i++) {
        char hooks[512];
        (void)snprintf(hooks, sizeof hooks,
                       "function on_fixed_update() %s show('after') for _ = 1, 2 do show('later') end end\n"
                       "function on_post_physics() show('post') end",
                       LOOPS[i]);
        assert_same_numbers(*state, hooks);
    }
}

static void a_loops_entity_is_the_actor_with_no_input_read(void **state) {
    assert_same_numbers(*state, "function on_fixed_update()\n"
                                "  local all = players()\n"
                                "  for _, p in ipairs(all) do p:input() end\n"
                                "  for i = #all, 1, -1 do local p = all[i] show('backward', p) end\n"
                                "end");
}

/* Both land in the same tick, the second player's contact being reported too on the server alone. */
static void a_contacts_numbers_are_its_own(void **state) {
    assert_same_numbers(*state, "function on_fixed_update() for _, p in ipairs(players()) do p:input() hop(p) end end\n"
                                "function on_contact(a, b) show('hit', a:owner() > 0 and a or b) end\n"
                                "function on_post_physics()\n"
                                "  local all = contacts()\n"
                                "  for i = #all, 1, -1 do\n"
                                "    local c = all[i]\n"
                                "    if c.phase == 'begin' then show('listed', c.a:owner() > 0 and c.a or c.b) end\n"
                                "  end\n"
                                "end");
}

static void a_spawn_in_a_contact_is_matched_with_the_servers(void **state) {
    game *match = *state;
    game_play(match,
              TWO_PLAYERS "function on_fixed_update() for _, p in ipairs(players()) do p:input() hop(p) end end\n"
                          "function on_contact(a, b)\n"
                          "  if tick() < 200 or tick() > 240 then return end\n"
                          "  local at = (a:owner() > 0 and a or b):position()\n"
                          "  spawn {name = 'Dust', networked = true, position = {at.x, 9 + math.random(), at.z}}\n"
                          "end\n"
                          "local seen = {}\n"
                          "function on_update()\n"
                          "  for _, e in ipairs(entities()) do\n"
                          "    if e:name() == 'Dust' and not seen[e] then seen[e] = true print 'dust' end\n"
                          "  end\n"
                          "end",
              2, 6);
    for (int node = 0; node < 3; node++) assert_printed(match, node, "dust\ndust\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(a_draw_after_the_loop_is_not_the_last_players),
        game_test(a_loops_entity_is_the_actor_with_no_input_read),
        game_test(a_contacts_numbers_are_its_own),
        game_test(a_spawn_in_a_contact_is_matched_with_the_servers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
