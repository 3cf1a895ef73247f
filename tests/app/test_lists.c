/* Fields that are lists, from project.toml, scene files and Lua. */
#include "fixture.h"

static const char PROJECT[] = BALL_PROJECT "picks = { type = 'int', count = 3 }\n"
                                           "[component.Bag]\n"
                                           "items = { type = 'int', count = 3, min = 1, max = 99 }\n"
                                           "flags = { type = 'bool', count = 3 }\n"
                                           "names = { type = 'string', count = 2, capacity = 5 }\n"
                                           "path = { type = 'vec3', count = 2, precision = 0.5 }\n"
                                           "held = { type = 'entity', count = 3 }\n"
                                           "waits = { type = 'timer', count = 2 }\n"
                                           "gold = 'int'\n";

static void write_game(const char *bag, const char *script) {
    char scene[1024];
    (void)snprintf(scene, sizeof scene,
                   BALL_SCENE "[[entity]]\nname = 'Gem'\nnetworked = true\n"
                              "[[entity]]\nname = 'Chest'\nnetworked = true\ncomponents.Bag = { %s }\n",
                   bag);
    scratch_write("game/project.toml", PROJECT);
    scratch_write("game/scene.toml", scene);
    scratch_write("game/main.lua", script);
}

static void a_script_reads_and_writes_plain_sequences(void **state) {
    (void)state;
    write_game(
        "items = [4, 5], flags = [false, true], names = ['axe', 'rope'], path = [[1, 2.2, 3]], "
        "held = [false, 'Gem'], waits = [0, 9]",
        "function on_ready()\n"
        "  if not net_is_server() then return end\n"
        "  local chest = find('Chest')\n"
        "  local bag = chest:get('Bag')\n"
        "  assert(#bag.flags == 2 and bag.flags[2] and bag.names[2] == 'rope' and bag.path[1].y == 2)\n"
        "  assert(bag.held[1] == false and bag.held[2] == find('Gem') and bag.waits[2] > 8.9)\n"
        "  table.insert(bag.items, 1, 3)\n"
        "  chest:set('Bag', bag)\n"
        "  for _, items in ipairs({ { 1, 2, 3, 4 }, { 1, 100 }, 7, { a = 1 } }) do\n"
        "    print(select(2, pcall(chest.set, chest, 'Bag', { gold = 5, items = items })))\n"
        "  end\n"
        "  chest:set('Bag', { names = {} })\n"
        "  bag = chest:get('Bag')\n"
        "  print(('kept %s, %d, %d, %d'):format(table.concat(bag.items, ' '), bag.gold, #bag.names, #bag.held))\n"
        "end\n");
    const char *printed = retick_run(0, "sim game --clients 1 --seconds 1")->out;
    assert_contains(printed, "Bag.items has 4 items; use at most 3");
    assert_contains(printed, "Bag.items[2] is 100; use 1 to 99");
    assert_contains(printed, "Bag.items is 7; use a list of up to 3 items");
    assert_contains(printed, "Bag.items is a table; use a list of up to 3 items");
    assert_contains(printed, "kept 3 4 5, 0, 0, 2");
}

static void the_input_can_hold_a_list(void **state) {
    (void)state;
    write_game("", "function on_input() return { picks = tick() % 40 < 20 and { 7, 8, 9 } or { 6 } } end\n"
                   "function on_fixed_update()\n"
                   "  for _, e in ipairs(players()) do e:set('Bag', { items = e:input().picks }) end\n"
                   "end\n"
                   "function on_update()\n"
                   "  local bag = net_is_server() and avatar(1) and avatar(1):get('Bag')\n"
                   "  if bag then print('<' .. table.concat(bag.items, ' ') .. '>') end\n"
                   "end\n");
    const char *printed = retick_run(0, "sim game --clients 2 --seconds 3 --rtt 150 --loss 5 --check-rollback")->out;
    assert_contains(printed, "<7 8 9>");
    assert_contains(printed, "<6>");
}

static void files_with_too_long_a_list_are_refused_by_name(void **state) {
    (void)state;
    write_game("names = ['a', 'b', 'c']", "");
    assert_contains(retick_run(2, "sim game --seconds 1")->err, "Bag.names has 3 items; use at most 2");
    scratch_write("game/project.toml", "[component.Bag]\nnames = { type = 'string', capacity = 256, count = 700 }\n");
    assert_contains(retick_run(2, "sim game --seconds 1")->err, "Bag.names is too much");
    scratch_write("game/project.toml", "[component.Bag]\nitems = { type = 'int', count = 768 }\n");
    assert_contains(retick_run(2, "sim game --seconds 1")->err, "count is 768; use 0 to 767");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_script_reads_and_writes_plain_sequences),
        scratch_test(the_input_can_hold_a_list),
        scratch_test(files_with_too_long_a_list_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
