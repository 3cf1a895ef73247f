/* The methods that change what an entity was made with, and those that read it. */
#include "lua/game.h"

static void a_script_changes_values_and_reads_them_back(void **state) {
    game_play(*state,
              LUA_HELPERS
              "function on_fixed_update()\n"
              "  if tick() ~= 5 then return end\n"
              "  local e = spawn {body = 'dynamic', shape = {sphere = 1}, model = 'a.glb', visible = false}\n"
              "  assert(e:describe().visible == false and e:shape().sphere == 1)\n"
              "  assert(e:set_mass(4) and e:set_friction(0.25) and e:set_restitution(0.5) and e:set_visible(true))\n"
              "  assert(e:set_model 'b.glb' and e:set_shape {box = {1, 2, 3}})\n"
              "  local now = e:describe()\n"
              "  assert(now.mass == 4 and now.friction == 0.25 and now.restitution == 0.5 and now.visible)\n"
              "  assert(now.model == 'b.glb' and e:shape().box.z == 3 and e:set_shape(e:shape()))\n"
              "  assert(e:set_shape {cylinder = {1, 2}} and e:shape().cylinder[2] == 2)\n"
              "  assert(e:set_model '' and e:describe().model == nil and e:character() == nil and not e:vehicle())\n"
              "  assert(e:set_model() and e:set_shape() and e:describe().model == 'a.glb' and e:shape().sphere)\n"
              "  local hero = spawn {position = {9, 1, 0}, character = {run_speed = 6}}\n"
              "  assert(hero:set_character {walk_speed = 3} and hero:set_character {jump_speed = 9})\n"
              "  local options = hero:character()\n"
              "  assert(options.walk_speed == 3 and options.run_speed == 6 and options.jump_speed == 9)\n"
              "  assert(hero:set_character(options) and hero:set_character() and hero:character().walk_speed == 2)\n"
              "  local car = spawn {position = {-9, 1, 0}, vehicle = {}}\n"
              "  assert(car:set_vehicle {gears = {2, 1}} and car:set_vehicle(car:vehicle()))\n"
              "  assert(#car:vehicle().gears == 2 and #car:vehicle().wheels == 4)\n"
              "  fails('mass', e.set_mass, e, -1)\n"
              "  fails('visible', e.set_visible, e)\n"
              "  fails('walk_speed', hero.set_character, hero, {walk_sped = 1})\n"
              "  fails('top_speed', car.set_vehicle, car, {top_speed = 0})\n"
              "  fails('it is no character', e.set_character, e, {})\n"
              "  fails('it is no vehicle', hero.set_vehicle, hero, {})\n"
              "  assert(e:despawn() and not e:set_mass(1) and not e:set_character {})\n"
              "  print 'done'\n"
              "end\n",
              0, 0.5);
    assert_printed((game *)*state, 0, "done\n");
}

static void a_client_sees_a_character_crouch(void **state) {
    game_play(*state,
              "local told\n"
              "function on_fixed_update()\n"
              "  if not net_is_server() then return end\n"
              "  local e = find 'Spy' or spawn {name = 'Spy', networked = true, position = {9, 1, 9}, character = {}}\n"
              "  e:move({0, 0, 0}, false, {crouch = tick() > 64})\n"
              "end\n"
              "function on_update()\n"
              "  local e = find 'Spy'\n"
              "  if told or not e or not e:is_crouched() then return end\n"
              "  told = true\n"
              "  print(e:get_sync_state().crouched, e:shape().capsule[2] < 0.1)\n"
              "end\n",
              1, 2);
    assert_printed((game *)*state, 1, "true\ttrue\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(a_script_changes_values_and_reads_them_back),
        game_test(a_client_sees_a_character_crouch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
