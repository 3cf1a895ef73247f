/* vec2, vec3 and quat: their maths, their errors, and that they are still plain tables. */
#include "lua/game.h"

static void play(void **state, const char *source) {
    game *match = *state;
    game_play(match, source, 0, 0);
    assert_printed(match, 0, "done\n");
}

#define SCRIPT(text) LUA_HELPERS "function on_ready() local crate = find('Crate')\n" text "\nprint('done') end"

static void operators_give_the_bits_of_the_sums_written_out(void **state) {
    play(state, SCRIPT("for _ = 1, 200 do\n"
                       "  local function any() return (math.random() - 0.5) * 10 ^ math.random(-3, 3) end\n"
                       "  local a, b, k = vec3(any(), any(), any()), vec3(any(), any(), any()), any()\n"
                       "  local length = math.sqrt(a.x * a.x + a.y * a.y + a.z * a.z)\n"
                       "  assert(a:length() == length and a:dot(b) == a.x * b.x + a.y * b.y + a.z * b.z)\n"
                       "  for n, p in pairs(a) do\n"
                       "    assert((a + b)[n] == p + b[n] and (a - b)[n] == p - b[n] and (-a)[n] == -p)\n"
                       "    assert((a * k)[n] == p * k and (k * a)[n] == p * k and (a * b)[n] == p * b[n])\n"
                       "    assert((a / k)[n] == p / k and (a / b)[n] == p / b[n])\n"
                       "    assert(a:normalized()[n] == p / length and a:lerp(b, 1)[n] == b[n])\n"
                       "  end\n"
                       "end"));
}

static void vectors_have_their_methods(void **state) {
    play(state, SCRIPT("local v = vec3(2, 3, 6)\n"
                       "assert(v:length_squared() == 49 and v:distance({ 2, 0, 2 }) == 5)\n"
                       "assert(vec3(1, 2, 3):cross({ 4, 5, 6 }):equals({ -3, 6, -3 }))\n"
                       "assert(v:limited(14):equals(v) and v:limited(3.5):equals(v / 2, 1e-15))\n"
                       "assert(vec3():normalized():equals({}) and vec3():angle_to({ -1, -1, -1 }) == 0)\n"
                       "assert(v:lerp({}, 0.25):equals({ 1.5, 2.25, 4.5 }) and not v:equals({ 2, 3, 6.1 }, 0.05))\n"
                       "assert(({ y = 1 } + v - { 1, 1, 1 }):equals({ 1, 3, 5 }))\n"
                       "near(vec2(1, 0):angle_to({ -1, -1 }), 0.75 * math.pi, 1e-15)\n"
                       "assert(vec2(2, 1):rotated(math.pi / 2):equals({ -1, 2 }, 1e-15))\n"
                       "assert(vec2(1, 2):to_ground():equals({ 1, 0, -2 }) and v:to_stick():equals({ 2, -6 }))\n"
                       "assert(select('#', (2 * vec2(3, 4)):unpack()) == 2 and select(3, v:unpack()) == 6)\n"
                       "assert(vec3(v) ~= v and vec3(v):equals(v) and v.x == 2)\n"
                       "assert('at ' .. vec3(-0.0, 0 / 0, 0.1) == 'at vec3(0, nan, 0.1)')"));
}

static void rotations_have_their_methods(void **state) {
    play(state,
         SCRIPT("local left, nod = quat.from_axis_angle({ y = 3 }, math.pi / 2), quat.from_vector({ x = 1 })\n"
                "assert((left * vec3(0, 0, -1)):equals({ -1, 0, 0 }, 1e-6))\n"
                "assert((left * { z = -1 }):equals(left:rotate({ 0, 0, -1 })))\n"
                "assert((left * nod):equals(quat.multiply(left, nod)) and not (left * nod):equals(nod * left))\n"
                "assert((left * { w = 1 }):equals(left) and (left * { 0, 0, 0, 1 }):equals(left))\n"
                "assert((left * left:inverse()):equals(quat(), 1e-6) and quat(0, 0, 0, -1):equals(quat()))\n"
                "near(quat():slerp(left, 0.5):angle_to(left), math.pi / 4, 1e-6)\n"
                "near(left:to_vector().y, math.pi / 2, 1e-6)\n"
                "assert(tostring(quat({ 0, 0, 0, 2 })) == 'quat(0, 0, 0, 1)' and select(4, quat():unpack()) == 1)\n"
                "for _, way in ipairs({ { 1, 2, 3 }, { -1, -2, -3 }, { z = 1 }, { y = 1 }, { y = -1 } }) do\n"
                "  local look = quat.look_along(way)\n"
                "  assert((look * { z = -1 }):equals(vec3(way):normalized(), 1e-6))\n"
                "  near((look * { x = 1 }).y, 0, 1e-6)\n"
                "  assert((look * { y = 1 }).y > -1e-6)\n"
                "end"));
}

static void results_are_still_plain_tables(void **state) {
    play(state, SCRIPT("local at, turn, keys = crate:position(), crate:rotation(), ''\n"
                       "for _, value in ipairs({ at, turn, gamepad().left }) do\n"
                       "  assert(type(value) == 'table' and #value == 0 and getmetatable(value) == nil)\n"
                       "  assert(value:equals(value) and value.other == nil and rawget(value, 'x'))\n"
                       "  for key in pairs(value) do keys = keys .. key end\n"
                       "end\n"
                       "assert(keys == 'xyzwxyzxy' and at.w == nil)\n"
                       "assert(at ~= crate:position() and ({ [at] = 1 })[crate:position()] == nil)\n"
                       "at.x, at.y, at.z = 4, 5, nil\n"
                       "crate:teleport(at + { x = 1 })\n"
                       "assert(crate:position():equals({ 5, 5, 0 }))\n"
                       "at.length = 7\n"
                       "assert(at.length == 7 and (at * 2).x == 8)"));
}

static void results_grow_and_outlive_collections(void **state) {
    play(state, SCRIPT("for _, mode in ipairs({ 'generational', 'incremental' }) do\n"
                       "  collectgarbage(mode)\n"
                       "  local kept = {}\n"
                       "  for i = 1, 5000 do\n"
                       "    local v = vec3(i, 2, 3)\n"
                       "    for key = 1, i % 4 do v['key' .. i + key] = key end\n"
                       "    kept[i] = v\n"
                       "  end\n"
                       "  collectgarbage()\n"
                       "  for i, v in ipairs(kept) do\n"
                       "    assert(v:equals({ i, 2, 3 }) and (v['key' .. i + i % 4] or 0) == i % 4)\n"
                       "  end\n"
                       "end"));
}

static void a_script_keeps_its_own_vector_type(void **state) {
    play(state, SCRIPT("vec3 = vec3 or {}\n"
                       "vec3.__index = vec3\n"
                       "function vec3.length() return 'own' end\n"
                       "for _, event in ipairs({ 'add', 'sub', 'mul', 'div', 'concat' }) do\n"
                       "  vec3['__' .. event] = function(_, b) return getmetatable(b) == vec3 and event end\n"
                       "end\n"
                       "setmetatable(vec3, { __call = function(_, t) return setmetatable(t, vec3) end })\n"
                       "local at, own = crate:position(), vec3(crate:position())\n"
                       "assert(own:length() == 'own' and at:length() ~= 'own' and crate:teleport(own))\n"
                       "assert((at + own) .. (at - own) .. at / own .. (at .. own) == 'addsubdivconcat')\n"
                       "assert(at * own == 'mul' and crate:rotation() * own == 'mul')"));
}

static void a_script_cannot_change_the_shared_types(void **state) {
    play(state, SCRIPT("local at = crate:position()\n"
                       "assert(at.__index == nil and getmetatable(at) == nil and getmetatable('').__index == string)\n"
                       "setmetatable(at, nil)\n"
                       "quat.inverse, getmetatable(vec2).__call, vec3 = nil, nil, nil\n"
                       "assert(at.length == nil and crate:position():length() and crate:rotation():inverse())"));
}

static void errors_name_the_cause(void **state) {
    play(state, SCRIPT("local v = vec3(1, 2, 3)\n"
                       "fails('vec3: takes 3 numbers, one table or nothing, but got 2 values', vec3, 1, 2)\n"
                       "fails('vec3: y is nil; use a number', vec3, 1, nil, 3)\n"
                       "fails('vec3: needs a vec3, but got nil', vec3, nil)\n"
                       "fails('vec2: the table has the key \"z\", which is no axis of a vec2', vec2, { z = 1 })\n"
                       "fails('the list needs 3 numbers, and has 2', vec3, { 1, 2 })\n"
                       "fails('must be a list of 3 numbers', vec3, { 1, 2, 3, 4 })\n"
                       "fails('x is a string', vec3, { x = '1' })\n"
                       "fails('vec3 +: needs a vec3, but got a number', function() return v + 1 end)\n"
                       "fails('got a vec2; v:to_ground() makes one', function() return v - vec2() end)\n"
                       "fails('write rotation * vector', function() return v * quat() end)\n"
                       "fails('vec3 /: the right side is nil', function() return v / nil end)\n"
                       "fails('vec3:distance: needs a vec3, but got an entity', v.distance, v, crate)\n"
                       "fails('vec3:length: call a method with a colon', v.length)\n"
                       "fails('the length must be 0 or more', v.limited, v, -1)\n"
                       "fails('quat *: needs a rotation or a vec3 on its right', function() return quat() * 2 end)\n"
                       "fails('write rotation * vector', function() return { x = 1 } * quat() end)\n"
                       "fails('zero quaternion', quat, 0, 0, 0, 0)\n"
                       "fails('the axis has no length', quat.from_axis_angle, {}, 1)\n"
                       "fails('the direction has no length', quat.look_along, {})"));
}

static void a_vector_travels_as_its_fields(void **state) {
    game *match = *state;
    game_play(match,
              "function on_connected() rpc('at', { at = vec3(0.1, 2, 3) }) end\n"
              "function on_rpc(_, args) print(args.at.x == 0.1, args.at.length, vec3(args.at)) end",
              1, 1);
    assert_printed(match, 0, "true\tnil\tvec3(0.1, 2, 3)\n");
}

static void the_watch_sees_a_changed_axis_and_nothing_else(void **state) {
    game *match = *state;
    match->peer_def.check_rollback = true;
    game_play(match,
              "local UP, drift = vec3(0, 1, 0), vec3()\n"
              "function on_fixed_update() drift.x = drift.x + (quat() * UP + find('Crate'):position()):length() end",
              0, 0.2);
    assert_contains(rtk_script_unregistered_state(match->nodes[0].script, 0), "upvalue drift.x");
    assert_null(rtk_script_unregistered_state(match->nodes[0].script, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(operators_give_the_bits_of_the_sums_written_out),
        game_test(vectors_have_their_methods),
        game_test(rotations_have_their_methods),
        game_test(results_are_still_plain_tables),
        game_test(results_grow_and_outlive_collections),
        game_test(a_script_keeps_its_own_vector_type),
        game_test(a_script_cannot_change_the_shared_types),
        game_test(errors_name_the_cause),
        game_test(a_vector_travels_as_its_fields),
        game_test(the_watch_sees_a_changed_axis_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
