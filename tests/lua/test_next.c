/* `next` and `pairs`: a fixed order, whatever is done to the table meanwhile, at about the cost of Lua's own. */
#include "lua/game.h"

#include <stdio.h>

static void pairs_and_next_go_in_a_fixed_order(void **state) {
    game *match = *state;
    game_play(
        match,
        "local first, second = {}, {}\n"
        "local a, b = spawn {networked = true}, spawn {networked = true}\n"
        "local t = {[second] = 12, [b] = 10, z = 7, [true] = 8, [2] = 4, ab = 6, [-1] = 1, [a] = 9, [1.5] = 3, a = 5,\n"
        "  [first] = 11, [1] = 2}\n"
        "local by_pairs, by_next = {}, {}\n"
        "for _, value in pairs(t) do by_pairs[#by_pairs + 1] = value end\n"
        "for key, value in next, t do\n"
        "  for _ in next, t do end\n"
        "  by_next[#by_next + 1], t[key] = value, nil\n"
        "end\n"
        "print(table.concat(by_pairs, ' '), table.concat(by_next, ' '), next(t))\n"
        "t = {a = 1, b = 2, c = 3}\n"
        "for key in pairs(t) do t.b = nil print(key) end\n"
        "for key in pairs(setmetatable({}, {__pairs = function() return ipairs {5} end})) do print(key) end\n",
        0, 0);
    assert_printed(match, 0, "1 2 3 4 5 6 7 8 9 10 11 12\t1 2 3 4 5 6 7 8 9 10 11 12\tnil\na\nc\n1\n");
}

/* `keys` lists every key in order, so the right answer is the next of them that the table has. Strings are made anew
 * each time, so that the collector frees those that were removed. */
static void next_is_right_through_random_edits_and_collections(void **state) {
    game *match = *state;
    game_play(
        match,
        "local objects = {{}, function() end, coroutine.create(print), {}}\n"
        "local function keys_of(n, kind)\n"
        "  local keys = {}\n"
        "  local function add(...) for _, key in ipairs {...} do keys[#keys + 1] = key end end\n"
        "  if kind > 2 then add(-math.huge, math.mininteger, math.mininteger + 1, -0.5, 0) end\n"
        "  for i = 1, n do add(i) if kind > 2 then add(i + 0.5) end end\n"
        "  if kind > 2 then add(math.maxinteger - 1, math.maxinteger, 2.0 ^ 63, '', '\\0', '\\0\\0') end\n"
        "  for i = 1, kind > 1 and n or 0 do add({('%s%04d'):format(i * 2 > n and 'z' or 'same start', i)}) end\n"
        "  if kind > 2 then add('\\255', false, true) end\n"
        "  local count = #keys\n"
        "  return kind > 2 and count + #objects or count, function(i)\n"
        "    if i > count then return objects[i - count] end\n"
        "    if type(keys[i]) == 'table' then return keys[i][1]:rep(i % 2 * 9 + 2) end\n"
        "    return keys[i]\n"
        "  end\n"
        "end\n"
        "math.randomseed(7)\n"
        "for round = 1, 90 do\n"
        "  collectgarbage(round % 2 == 0 and 'generational' or 'incremental')\n"
        "  local count, key_at = keys_of(({2, 4, 20, 200})[math.random(4)], round % 3 + 1)\n"
        "  local t, has, fill = {}, {}, math.random()\n"
        "  for i = 1, count do if round % 5 > 0 then t[key_at(i)], has[i] = i, true end end\n"
        "  for _ = 1, 600 do\n"
        "    local i, action = math.random(count), math.random(100)\n"
        "    local key = key_at(i)\n"
        "    if action <= 60 then\n"
        "      has[i] = math.random() < fill\n"
        "      local value = has[i] and i or nil\n"
        "      if math.type(key) == 'integer' and math.abs(key + 0.0) < 999 and action <= 10 then key = key + 0.0 end\n"
        "      if action % 3 == 0 then rawset(t, key, value)\n"
        "      elseif action % 3 == 1 and math.type(key) == 'integer' then table.move({value}, 1, 1, key, t)\n"
        "      else t[key] = value end\n"
        "    elseif action == 100 then\n"
        "      collectgarbage()\n"
        "    else\n"
        "      if action <= 75 then i, key = 0, nil end\n"
        "      for _ = 1, 3 do\n"
        "        repeat i = i + 1 until has[i] or i > count\n"
        "        local value\n"
        "        key, value = next(t, key)\n"
        "        if i > count then assert(key == nil) break end\n"
        "        assert(value == i and key == key_at(i))\n"
        "      end\n"
        "    end\n"
        "  end\n"
        "end\n"
        "print('done')\n",
        0, 0);
    assert_printed(match, 0, "done\n");
}

/* The limit counts the keys that `next` looks at. A look at each key in each call would take 400 million. */
static void next_does_not_look_at_every_key(void **state) {
    game *match = *state;
    static const char *const uses[] = {
        "while next(t) do t[next(t)] = nil end",
        "while next(list) do list[next(list)] = nil end",
        "for i = 1, N do t[next(t)] = nil t['new' .. i] = i end",
        "for i = 1, N do t['a' .. i] = i assert(next(t)) end",
        "for i = 1, N do next(t, 'k' .. i * 7919 % N + 1) end",
        "for _ in pairs(t) do for _ in pairs(t) do break end end",
        "local a, b = next(t), 'k5' for _ = 1, N do a, b = next(t, a), next(t, b) end",
        "for key in pairs(t) do local _ = {key, key:rep(99)} end",
        "collectgarbage('generational') for key in pairs(t) do t[key] = key:rep(99) end",
    };
    match->script_def.max_instructions = 8000000;
    for (size_t i = 0; i < sizeof uses / sizeof uses[0]; i++) {
        char source[512];
        (void)snprintf(source, sizeof source,
                       "local N, t, list = 20000, {}, {} for i = 1, N do t['k' .. i], list[i] = i, i end\n%s print(N)",
                       uses[i]);
        game_play(match, source, 0, 0);
        assert_printed(match, 0, "20000\n");
    }
}

static void next_keeps_nothing_from_the_collector(void **state) {
    game *match = *state;
    match->script_def.max_bytes = 4 << 20;
    game_play(match,
              "local weak, kept = setmetatable({}, {__mode = 'k'}), {}\n"
              "for i = 1, 100 do kept[i] = {} weak[kept[i]] = i end\n"
              "assert(select(2, next(weak)) == 1)\n"
              "for i = 1, 98 do kept[i] = nil end\n"
              "collectgarbage()\n"
              "for _, i in pairs(weak) do print(i) end\n"
              "for _ = 1, 300 do\n"
              "  local t = {}\n"
              "  for i = 1, 1000 do t[-i] = i end\n"
              "  assert(next(t) == -1000)\n"
              "end\n",
              0, 0);
    assert_printed(match, 0, "99\n100\n");
}

static void a_loop_that_despawns_its_keys_visits_them_all(void **state) {
    game *match = *state;
    game_play(match,
              "local function crowd(count)\n"
              "  local set = {}\n"
              "  for i = 1, count do set[spawn {networked = true}] = i end\n"
              "  return set\n"
              "end\n"
              "local function reap(set, pause)\n"
              "  local seen = 0\n"
              "  for e, i in pairs(set) do\n"
              "    seen = seen + 1\n"
              "    assert(i == seen and e:despawn() and next(set))\n"
              "    pause() pause() pause()\n"
              "  end\n"
              "  print(seen)\n"
              "end\n"
              "local slowly = coroutine.create(reap)\n"
              "function on_ready()\n"
              "  assert(coroutine.resume(slowly, crowd(12), coroutine.yield))\n"
              "  reap(crowd(3), collectgarbage)\n"
              "  reap(crowd(40), collectgarbage)\n"
              "end\n"
              "function on_update() coroutine.resume(slowly) collectgarbage() end\n",
              0, 1);
    assert_printed(match, 0, "3\n40\n12\n");
}

static void gone_entities_are_forgotten_in_the_end(void **state) {
    game *match = *state;
    game_play(match,
              "local sizes = {}\n"
              "function on_update()\n"
              "  for _ = 1, 500 do spawn {}:despawn() end\n"
              "  collectgarbage()\n"
              "  sizes[#sizes + 1] = collectgarbage('count')\n"
              "  if #sizes == 100 then print(sizes[100] < 1000) on_update = nil end\n"
              "end\n",
              0, 2);
    assert_printed(match, 0, "true\n");
}

/* A client spawns in one order of handles, and learns another order of network ids. */
static void a_predicted_spawn_moves_to_its_place_when_it_gets_its_id(void **state) {
    game *match = *state;
    game_play(match,
              "local set, own = {}, nil\n"
              "function on_connected() own = spawn {} set[own] = true for i = 1, 20 do set[i] = true end end\n"
              "function on_fixed_update()\n"
              "  local hero = players()[1]\n"
              "  if hero and hero:input() and tick() == 96 then set[spawn {networked = true}] = true end\n"
              "end\n"
              "local said\n"
              "function on_update()\n"
              "  local first = own and next(set, 20)\n"
              "  local text = own and next(set, first) and (first == own and 'last' or 'first')\n"
              "  if text and text ~= said then print(text) said = text end\n"
              "end\n",
              1, 3);
    assert_printed(match, 1, "last\nfirst\n");
}

/* Their handles differ only in the upper 32 bits, which a pointer in WebAssembly lacks. */
static void entities_that_had_one_slot_are_different_keys(void **state) {
    game *match = *state;
    game_play(match,
              "local function slot(e) return tonumber(('%p'):format(e)) & 0xffffffff end\n"
              "local old = spawn {} old:despawn()\n"
              "function on_update()\n"
              "  local new = spawn {}\n"
              "  if slot(new) ~= slot(old) then return end\n"
              "  local names = {[old] = 'old', [new] = 'new'}\n"
              "  print(old == new, old:exists(), new:exists(), names[old], names[new])\n"
              "end\n",
              0, 4);
    assert_printed(match, 0, "false\tfalse\ttrue\told\tnew\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(entities_that_had_one_slot_are_different_keys),
        game_test(pairs_and_next_go_in_a_fixed_order),
        game_test(next_is_right_through_random_edits_and_collections),
        game_test(next_does_not_look_at_every_key),
        game_test(next_keeps_nothing_from_the_collector),
        game_test(a_loop_that_despawns_its_keys_visits_them_all),
        game_test(gone_entities_are_forgotten_in_the_end),
        game_test(a_predicted_spawn_moves_to_its_place_when_it_gets_its_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
