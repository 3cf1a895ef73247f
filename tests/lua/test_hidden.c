/* Rooms and `on_can_see`, as a script meets them. */
#include "lua/game.h"

/* The rule is first asked from inside `rpc`, in the step. What it draws there mustn't shift the step's numbers. */
static void an_rpc_names_an_entity_only_to_those_who_may_see_it(void **state) {
    game *match = *state;
    game_play(match,
              "function on_can_see(id, e) math.random() return id == 1 or e:name() ~= 'Card' end\n"
              "function on_fixed_update()\n"
              "  if tick() ~= 200 then return end\n"
              "  if net_is_server() then\n"
              "    rpc('dealt', {card = spawn {name = 'Card', networked = true, parent = avatar(1)}})\n"
              "  end\n"
              "  print(math.random(1000000))\n"
              "end\n"
              "function on_rpc(name, args) print(args.card and args.card:name(), find 'Card' ~= nil) end",
              2, 5);
    assert_contains(match->nodes[1].output, "Card\ttrue\n");
    assert_contains(match->nodes[2].output, "nil\tfalse\n");
    assert_contains(match->nodes[1].output, match->nodes[0].output);
}

static void a_cast_is_in_its_actors_room_unless_it_names_one(void **state) {
    game *match = *state;
    game_play(match,
              "local function wall(name, z, room)\n"
              "  spawn {name = name, body = 'static', shape = {box = {9, 9, 1}}, position = {0, 20, z}, room = room}\n"
              "end\n"
              "local function look(room)\n"
              "  return cast {origin = {0, 20, 0}, translation = {0, 0, 30}, room = room}.entity:name()\n"
              "end\n"
              "function on_player_joined(id) set_client_room(id, 2) wall('Five', 5, 5) wall('Two', 9, 2) end\n"
              "function on_fixed_update()\n"
              "  if not net_is_server() or tick() ~= 100 then return end\n"
              "  for _, p in ipairs(players()) do print(look(), look(5)) end\n"
              "  print(look(), look(2))\n"
              "end",
              1, 2);
    assert_printed(match, 0, "Two\tFive\nFive\tTwo\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(an_rpc_names_an_entity_only_to_those_who_may_see_it),
        game_test(a_cast_is_in_its_actors_room_unless_it_names_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
