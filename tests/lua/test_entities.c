/* Spawning, components, bodies and queries, on a server. */
#include "lua/game.h"
#include "world/world.h"

static void spawn_takes_the_keys_of_a_scene_entity(void **state) {
    game *match = *state;
    game_play(
        match,
        LUA_HELPERS
        "local e = spawn {name = 'Box', body = 'Dynamic', shape = {box = {1, 2, 3}}, position = {x = 1, y = 5}, mass = "
        "4.0,\n"
        "  angles_deg = {0, 90, 0}, velocity = {0, 0, 2}, networked = true, interpolate = false, layer = 3, plane = "
        "'xz',\n"
        "  collides_with = {0, 2}, color = '#102030', components = {Health = {points = 9}, Kit = {target = 'Crate'}}}\n"
        "assert(find 'Box' == e and ({[e] = true})[find 'Box'] and find 'Nobody' == nil)\n"
        "e:position().x = 7\n"
        "near(quat.rotate(e:rotation(), {1, 0, 0}).z, -1, 1e-3)\n"
        "local keys = e:describe()\n"
        "print(e, e:position().x, e:velocity().z, keys.body, keys.view, keys.mass, keys.layer, e:owner())\n"
        "print(e:get 'Health'.points, e:get 'Kit'.target, e:get 'Kit'.turn.w)\n"
        "local hero = spawn {prefab = 'Hero', position = {5, 1, 5}, components = {Health = {points = 1}}}\n"
        "print(hero:position().x, hero:get 'Health'.points, hero:get 'Health'.armour, hero:describe().body)\n"
        "print(hero:despawn(), hero:exists(), hero:despawn(), hero:set_velocity {1, 0, 0}, hero:get 'Health')\n"
        "fails('no longer exists', hero.position, hero)\n"
        "spawn {name = 'Scores', networked = true, components = {Health = {}}}\n",
        0, 0);
    assert_printed(match, 0,
                   "entity \"Box\"\t1.0\t2.0\tdynamic\tsnap\t4.0\t3\t0\n"
                   "9\tentity \"Crate\"\t1.0\n5.0\t1\t7\tdynamic\ntrue\tfalse\tfalse\tfalse\tnil\n");
    rtk_world *world = rtk_peer_world(match->nodes[0].peer);
    rtk_entity_def def;
    assert_int_equal(rtk_describe(world, rtk_find(world, "Box"), &def, sizeof def), RTK_OK);
    assert_int_equal(def.color, 0x102030ff);
    assert_int_equal(def.collides_with, 5);
    assert_int_equal(def.locks, RTK_PLANE_XZ);
    assert_false(def.placeless);
    assert_int_equal(rtk_describe(world, rtk_find(world, "Scores"), &def, sizeof def), RTK_OK);
    assert_true(def.placeless);
}

static void bad_values_name_the_entity_the_field_and_the_nearest_name(void **state) {
    game *match = *state;
    game_play(
        match,
        LUA_HELPERS
        "local e, count = find 'Crate', #entities()\n"
        "fails('spawn of \"A\": unknown key \"mas\"; did you mean \"mass\"?', spawn, {name = 'A', mas = 1})\n"
        "fails('unknown key \"spere\" in shape; did you mean \"sphere\"?', spawn, {shape = {spere = 1}})\n"
        "fails('body is \"rigid\"; use \"none\", \"static\", \"kinematic\" or \"dynamic\"', spawn, {body = 'rigid'})\n"
        "fails('position is a list of 2; use 3 numbers', spawn, {position = {1, 2}})\n"
        "fails('position[2] is not finite', spawn, {position = {1, 1 / 0, 1}})\n"
        "fails('mass is \"1\"; use a number from 1e-06 to 1e+12, without quotes', spawn, {mass = '1'})\n"
        "fails('Ghost', spawn, {prefab = 'Ghost'})\n"
        "fails('loads none', spawn, {shape = {mesh = 'a.glb'}})\n"
        "local loop = {} loop.joint = loop\n"
        "fails('holds itself', spawn, loop)\n"
        "fails('entity \"Crate\": velocity.y is not finite', e.set_velocity, e, {x = 0, y = 0 / 0, z = 0})\n"
        "fails('entity \"Crate\": position.x is not finite', e.teleport, e, {x = 1e300})\n"
        "fails('entity \"Crate\": rotation is a zero quaternion', e.set_rotation, e, {0, 0, 0, 0})\n"
        "fails('entity \"Crate\": Kit.charge is not finite', e.set, e, 'Kit', {charge = 1 / 0})\n"
        "fails('Health.points is 2147483648; use', e.set, e, 'Health', {points = 1 << 31})\n"
        "fails('Health.points is 1.5; use a whole number', e.set, e, 'Health', {armour = 0, points = 1.5})\n"
        "fails('Kit.label has 64 bytes', e.set, e, 'Kit', {label = ('a'):rep(64)})\n"
        "fails('no prefab hero; did you mean \"Hero\"?', spawn, {prefab = 'hero'})\n"
        "fails('did you mean \"points\"?', e.set, e, 'Health', {pionts = 1})\n"
        "fails('did you mean \"points\"?', function() return e:get 'Health'.point end)\n"
        "fails('did you mean \"Health\"?', e.get, e, 'health')\n"
        "fails('did you mean \"jump\"?', function() return e:input().jmup end)\n"
        "fails('did you mean \"jump\"?', e.pressed, e, 'jum')\n"
        "fails('did you mean \"position\"?', function() return e:postion() end)\n"
        "fails('with a colon', function() return e.position() end)\n"
        "fails('keep the value in a component', function() e.speed = 1 end)\n"
        "fails('did you mean \"net_connect\"?', action, 'net_conect')\n"
        "print(#entities() - count, e:get 'Health'.armour, e:has 'Kit', e:velocity().y)\n",
        0, 0);
    assert_printed(match, 0, "0\t7\tfalse\t0.0\n");
}

static void set_changes_only_the_fields_given_and_timers_run_down(void **state) {
    game *match = *state;
    game_play(match,
              "local e = find 'Crate'\n"
              "e:set('Kit', {on = true, charge = 0.25, aim = {1, 2}, home = {z = 3}, label = 'é', target = e, reload = "
              "0.5})\n"
              "e:set('Kit', {charge = 2})\n"
              "local kit = e:get 'Kit'\n"
              "print(kit.on, kit.charge, kit.aim.y, kit.home.z, kit.label, kit.target, #simulated 'Kit', #entities "
              "'Health')\n"
              "assert(e:set('Kit', kit) and e:set('Kit', {target = false}) and e:get 'Kit'.target == nil)\n"
              "local started = tick()\n"
              "function on_post_physics()\n"
              "  if e:has 'Kit' and e:get 'Kit'.reload == 0 then print(tick() - started, e:remove 'Kit') end\n"
              "end\n",
              0, 1);
    assert_printed(match, 0, "true\t2.0\t2.0\t3.0\té\tentity \"Crate\"\t1\t1\n32\ttrue\n");
}

static void forces_impulses_and_torques_move_a_body(void **state) {
    game *match = *state;
    game_play(
        match,
        LUA_HELPERS
        "local e = spawn {body = 'dynamic', shape = {sphere = 1}, position = {0, 9, 0}, mass = 2, gravity_scale = 0,\n"
        "  linear_damping = 0, angular_damping = 0}\n"
        "local ticks = 0\n"
        "function on_fixed_update()\n"
        "  ticks = ticks + 1\n"
        "  if ticks == 1 then e:add_impulse {z = 6} end\n"
        "  if ticks <= tick_rate() then e:add_force {x = 4} e:add_torque {y = 0.8} end\n"
        "  if ticks ~= 70 then return end\n"
        "  near(e:velocity().x, 2, 0.02) near(e:velocity().z, 3, 0.02) near(e:angular_velocity().y, 1, 0.02)\n"
        "  near(e:velocity_at {e:position().x + 1, 9, e:position().z}.z, 2, 0.04)\n"
        "  print 'checked'\n"
        "end\n",
        0, 1.5);
    assert_printed(match, 0, "checked\n");
}

static void contacts_and_queries_are_answered_inside_the_tick(void **state) {
    game *match = *state;
    game_play(match,
              LUA_HELPERS "local floor = find 'Floor'\n"
                          "local ball = spawn {name = 'Ball', body = 'dynamic', shape = {sphere = 0.5}, position = {9, "
                          "1.5, 0}, layer = 2}\n"
                          "function on_contact(a, b, contact)\n"
                          "  if a ~= ball and b ~= ball then return end\n"
                          "  local own = ball:contacts()[1]\n"
                          "  near(own.normal.y, -1, 1e-3) near(contact.speed, 4.4, 0.3)\n"
                          "  print(contact.phase, own.a, own.b, ball:touching(floor), #contacts() > 0)\n"
                          "  local down = {origin = {9, 5, 0}, translation = {0, -10, 0}}\n"
                          "  print(cast(down).entity, cast {origin = {9, 5, 0}, translation = {y = 1}})\n"
                          "  down.layers, down.shape = {0}, {sphere = 1}\n"
                          "  near(cast(down).fraction, 0.4, 0.01)\n"
                          "  print(table.unpack(overlap {origin = {9, 1, 0}, shape = {box = {1, 1, 1}}}))\n"
                          "  fails('cast needs a translation', cast, {})\n"
                          "end\n",
              0, 1);
    assert_printed(match, 0,
                   "begin\tentity \"Ball\"\tentity \"Floor\"\ttrue\ttrue\nentity \"Ball\"\tnil\nentity \"Ball\"\n");
}

static void joints_parents_and_body_types_change_at_run_time(void **state) {
    game *match = *state;
    game_play(
        match,
        LUA_HELPERS
        "local function ball(x) return spawn {body = 'dynamic', shape = {sphere = 0.2}, position = {x, 5, 0}} end\n"
        "local hung, held, off, through = ball(10), ball(12), ball(14), ball(16)\n"
        "hung:set_joint {kind = 'distance', anchor_b = {10, 7, 0}}\n"
        "held:set_body_type 'kinematic'\n"
        "off:set_enabled(false)\n"
        "through:set_layer(1, {})\n"
        "local child = spawn {parent = held, position = {0, 1, 0}}\n"
        "fails('', hung.set_transform, hung, {position = {0, 0, 0}})\n"
        "local ticks = 0\n"
        "function on_update()\n"
        "  ticks = ticks + 1\n"
        "  if ticks == 100 then\n"
        "    near(hung:position().y, 5, 0.05) near(held:position().y, 5, 0) near(off:position().y, 5, 0)\n"
        "    assert(through:position().y < -1 and child:parent() == held and held:children()[1] == child)\n"
        "    assert(child:set_transform {position = {0, 2, 0}})\n"
        "    near(child:position().y, 7, 1e-4) near(child:transform().position.y, 2, 0)\n"
        "    near(held:drawn_position().x, 12, 1e-3)\n"
        "    print(hung:joint().kind, hung:set_joint(nil), hung:joint(), child:set_parent(nil), child:parent())\n"
        "  end\n"
        "  if ticks == 200 then near(hung:position().y, 0.2, 0.05) print 'fell' end\n"
        "end\n",
        0, 3.5);
    assert_printed(match, 0, "distance\ttrue\tnil\ttrue\tnil\nfell\n");
}

static void easing_takes_modes_and_the_scripts_own_function(void **state) {
    game *match = *state;
    match->peer_def.role = RTK_HOST;
    match->fps = 200;
    game_play(match,
              LUA_HELPERS "local function mover() return spawn {body = 'kinematic', shape = {sphere = 1}, position = "
                          "{0, 9, 9}, velocity = {x = 64}} end\n"
                          "local late, raw, early, own = mover(), mover(), mover(), mover()\n"
                          "raw:set_easing {position = 'off'}\n"
                          "early:set_easing {position = 'extrapolate'}\n"
                          "own:set_easing({}, {position = function(_, to) fails('may read the world', spawn, {}) "
                          "return {to.x, 1, 2} end})\n"
                          "fails('did you mean \"position\"', set_easing, {positon = 'off'})\n"
                          "local frames = 0\n"
                          "function on_update()\n"
                          "  frames = frames + 1\n"
                          "  if frames ~= 50 then return end\n"
                          "  near(raw:drawn_position().x, raw:position().x, 1e-3)\n"
                          "  near(early:drawn_position().x - late:drawn_position().x, 1, 1e-2)\n"
                          "  print(own:drawn_position().y)\n"
                          "end\n",
              0, 0.5);
    assert_printed(match, 0, "1.0\n");
}

/* The slots of the other entities are made to point at the crate, which a scan would then list many times. */
static void entities_with_a_component_are_found_without_visiting_the_rest(void **state) {
    game *match = *state;
    game_play(match,
              "function on_ready() for _ = 1, 500 do spawn {networked = true} end end\n"
              "function on_validate_state() print(#entities 'Health', #simulated 'Health', #entities 'Kit') end\n",
              0, 0);
    rtk_peer *server = match->nodes[0].peer;
    rtk_world *world = rtk_peer_world(server);
    ref_slot *slots = world->refs[RANGE_NETWORK].items, kept[501];
    memcpy(kept, slots, sizeof kept);
    for (size_t i = 1; i < COUNT_OF(kept); i++) slots[i] = slots[0];
    const rtk_peer_def *def = rtk_peer_settings(server);
    def->validate_state(world, 1, rtk_find(world, "Crate"), &(rtk_motion){.rotation.w = 1}, def->user);
    memcpy(slots, kept, sizeof kept);
    assert_memory_equal(match->nodes[0].output, "1\t1\t0\n", 6);
}

static void entities_with_a_component_follow_spawns_changes_and_rollbacks(void **state) {
    game *match = *state;
    match->rtt_ms = 120;
    game_play(match,
              "local checked = 0\n"
              "local function check()\n"
              "  for _, name in ipairs {'Health', 'Kit'} do\n"
              "    local listed, count = entities(name), 0\n"
              "    for _, e in ipairs(entities()) do\n"
              "      if e:has(name) then count = count + 1 assert(listed[count] == e) end\n"
              "    end\n"
              "    assert(#listed == count)\n"
              "    checked = checked + count\n"
              "  end\n"
              "end\n"
              "function on_fixed_update()\n"
              "  for _, hero in ipairs(players()) do\n"
              "    hero:input()\n"
              "    spawn {networked = tick() % 3 > 0 or not net_is_server(), components = {Kit = {}}}\n"
              "    local all = entities()\n"
              "    local e, action = all[math.random(#all)], math.random(4)\n"
              "    if action == 1 and e:name() == '' then e:despawn() end\n"
              "    if action == 2 then e:remove 'Kit' end\n"
              "    if action == 3 then e:set('Health', {}) end\n"
              "  end\n"
              "  if tick() == 150 then restart_scene() end\n"
              "  check()\n"
              "end\n"
              "function on_update() check() if checked > 9999 then print('enough') checked = -math.huge end end\n",
              2, 4);
    for (int node = 0; node < 3; node++) assert_printed(match, node, "enough\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(entities_with_a_component_are_found_without_visiting_the_rest),
        game_test(entities_with_a_component_follow_spawns_changes_and_rollbacks),
        game_test(spawn_takes_the_keys_of_a_scene_entity),
        game_test(bad_values_name_the_entity_the_field_and_the_nearest_name),
        game_test(set_changes_only_the_fields_given_and_timers_run_down),
        game_test(forces_impulses_and_torques_move_a_body),
        game_test(contacts_and_queries_are_answered_inside_the_tick),
        game_test(joints_parents_and_body_types_change_at_run_time),
        game_test(easing_takes_modes_and_the_scripts_own_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
