/* Motors, springs and breaking joints, as a script uses them. */
#include "lua/game.h"

#define LUA_LOAD                                                                                                       \
    LUA_HELPERS "local function load(name, joint) return spawn {name = name, networked = true, body = 'dynamic', "     \
                "shape = {sphere = 0.5}, position = {#name * 3, 9, 9}, view = 'predicted', joint = joint} end "

static void a_joint_that_is_read_changed_and_set_keeps_its_position(void **state) {
    game *match = *state;
    game_play(match,
              LUA_LOAD
              "function on_ready() load('Lift', {kind = 'slider', motor = {speed = 0, max_force = 50}}) end\n"
              "local ticks = 0\n"
              "function on_fixed_update()\n"
              "  local lift = find 'Lift'\n"
              "  local joint = lift:joint()\n"
              "  joint.motor.speed = ticks % 2 * 2\n"
              "  assert(lift:set_joint(joint) and joint.motor.target == nil and joint.spring == nil)\n"
              "  ticks = ticks + 1\n"
              "  if ticks ~= 65 then return end\n"
              "  assert(joint.position > 0.3)\n"
              "  near(joint.position, 9 - lift:position().y, 0.001)\n"
              "  assert(load('Copy', {kind = 'cone', swing = 1, spring = {frequency = 2}}):joint().swing == 1)\n"
              "  assert(lift:set_motor {target = 0, max_force = 9} and lift:joint().motor.target == 0)\n"
              "  assert(lift:set_spring {frequency = 2, damping = 1} and lift:joint().spring.damping == 1)\n"
              "  assert(lift:set_motor() and lift:set_spring() and not lift:joint().motor)\n"
              "  lift:set_motor {max_force = 1}\n"
              "  print 'done'\n"
              "end\n",
              0, 1.5);
    assert_printed(match, 0, "done\n");
}

static void the_hook_runs_in_the_tick_on_the_server_and_in_prediction(void **state) {
    game *match = *state;
    game_play(match,
              LUA_LOAD "function on_ready()\n"
                       "  if net_is_server() then load('Vase', {kind = 'fixed', break_force = 100}) end\n"
                       "end\n"
                       "function on_fixed_update()\n"
                       "  local vase = find 'Vase'\n"
                       "  if vase then vase:add_force {y = tick() == 128 and -200 or -1} end\n"
                       "end\n"
                       "function on_joint_broken(entity, joint)\n"
                       "  assert(joint.a == entity and not joint.b and not entity:joint())\n"
                       "  near(joint.force, 209.8, 0.5)\n"
                       "  assert(entity:set_velocity {y = 1})\n"
                       "  print(entity:name(), tick())\n"
                       "end\n",
              1, 3);
    assert_printed(match, 0, "Vase\t128\n");
    assert_printed(match, 1, "Vase\t128\n");
}

static void bad_keys_are_refused_by_name(void **state) {
    game_play(*state,
              LUA_LOAD "function on_ready()\n"
                       "  local e = load('Door', {kind = 'hinge', limits = {0, 1}})\n"
                       "  fails('needs a max_force', e.set_motor, e, {speed = 1})\n"
                       "  fails('\"speed\"', e.set_motor, e, {sped = 1, max_force = 1})\n"
                       "  fails('motor.target is 2', e.set_motor, e, {target = 2, max_force = 1})\n"
                       "  fails('spring.frequency', e.set_spring, e, {frequency = -1})\n"
                       "  fails('position', e.set_joint, e, {kind = 'hinge', position = 1})\n"
                       "  fails('joint.motor doesn', load, 'Bad', {kind = 'ball', motor = {max_force = 0}})\n"
                       "end\n",
              0, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(a_joint_that_is_read_changed_and_set_keeps_its_position),
        game_test(the_hook_runs_in_the_tick_on_the_server_and_in_prediction),
        game_test(bad_keys_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
