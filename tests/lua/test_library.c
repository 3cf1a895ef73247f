/* The parts of Lua's library that Retick replaces: the same results as Lua's own, in a fixed order. */
#include "lua/game.h"

#include <lauxlib.h>
#include <lualib.h>

/* Both must print the same. */
static void expect_same_as_stock_lua(game *match, const char *source) {
    match->script_def.max_instructions = 2000000000;
    game_play(match, source, 0, 0);
    lua_State *stock = luaL_newstate();
    luaL_openlibs(stock);
    assert_false(luaL_dostring(stock, "function print(text) printed = (printed or '') .. text .. '\\n' end"));
    if (luaL_dostring(stock, source)) fail_msg("%s", lua_tostring(stock, -1));
    assert_int_equal(lua_getglobal(stock, "printed"), LUA_TSTRING);
    assert_printed(match, 0, lua_tostring(stock, -1));
    lua_close(stock);
}

/* `note` folds the results of a protected call into `hash`. */
#define SEEDED                                                                                                         \
    "local seed, hash = 1, 0\n"                                                                                        \
    "local function pick(n) seed = (seed * 1103515245 + 12345) % 2147483648 return seed // 65536 % n + 1 end\n"        \
    "local function note(ok, ...)\n"                                                                                   \
    "  local text = tostring(ok)\n"                                                                                    \
    "  for i = 1, ok and select('#', ...) or 0 do text = text .. '|' .. tostring((select(i, ...))) end\n"              \
    "  for i = 1, #text do hash = hash * 31 + text:byte(i) end\n"                                                      \
    "end\n"

static void random_patterns_match_as_in_stock_lua(void **state) {
    game *match = *state;
    expect_same_as_stock_lua(
        match,
        SEEDED "local parts = {'a', 'b', '.', '%a', '%d', '%S', '%.', '[ab]', '[^a]', '[a-c1]', '[]a]', '[%d-]', '*', "
               "'*', '+',\n"
               "  '-', '?', '(', ')', '(a*)', '(.-)', '()', '^', '$', '%1', '%2', '%b()', '%f[%w]', '%', '[', ']', "
               "'\\0', ' '}\n"
               "local letters = {'a', 'a', 'b', 'c', '1', ' ', '(', ')', '.', ']', '-', '\\0'}\n"
               "local replacements = {'', '<%0>', '%1%%', '%2', '%', 7, {a = 'A', b = false}, function(a, b) return b "
               "or #a end}\n"
               "local function join(from, most)\n"
               "  local text = ''\n"
               "  for _ = 2, pick(most) do text = text .. from[pick(#from)] end\n"
               "  return text\n"
               "end\n"
               "local function all(text, pattern, from)\n"
               "  local found = ''\n"
               "  for a, b in text:gmatch(pattern, from) do found = found .. a .. ',' .. tostring(b) .. ';' end\n"
               "  return found\n"
               "end\n"
               "for round = 1, 30000 do\n"
               "  local text, pattern, from = join(letters, 10), join(parts, 6), pick(2) == 1 and 1 or pick(21) - 11\n"
               "  note(pcall(string.find, text, pattern, from, pick(8) == 1))\n"
               "  note(pcall(string.match, text, pattern, from))\n"
               "  note(pcall(all, text, pattern, from))\n"
               "  note(pcall(string.gsub, text, pattern, replacements[pick(#replacements)], pick(2) == 1 and pick(3) - "
               "1 or nil))\n"
               "  if round % 1000 == 0 then print(hash) end\n"
               "end\n");
}

static void random_list_edits_end_as_in_stock_lua(void **state) {
    game *match = *state;
    expect_same_as_stock_lua(match,
                             SEEDED "for _ = 1, 3000 do\n"
                                    "  local list = {}\n"
                                    "  for _ = 2, pick(12) do table.insert(list, pick(9)) end\n"
                                    "  note(pcall(table.insert, list, pick(#list + 4) - 2, 0))\n"
                                    "  note(pcall(table.remove, list, pick(2) == 1 and pick(#list + 4) - 2 or nil))\n"
                                    "  note(pcall(table.concat, list, ',', pick(3), pick(2) == 1 and pick(9) or nil))\n"
                                    "  table.sort(list, pick(2) == 1 and function(a, b) return a > b end or nil)\n"
                                    "  note(pcall(table.unpack, list))\n"
                                    "end\n"
                                    "print(hash)\n");
}

static void powers_keep_their_syntax(void **state) {
    game *match = *state;
    expect_same_as_stock_lua(
        match, "local x, box = 3, setmetatable({}, {__pow = function(a, b) return type(a) .. '^' .. type(b) end})\n"
               "for _, value in ipairs {2^10, -x^2, 2^-x, 2^x^2, (2^x)^2, 1 + 2*x^(1+1)*2, '2'^'3', 10^15, 4^0.5, "
               "(#'a^b') ^ 1 ^ 1,\n"
               "  box^2, 2^box, box^box, '^\\'^', \"\\\\\"..2^1, [[^]], [==[]]^]==], --[[ ' ]] 2^2, -- it's ^\n"
               "  2^3, load('return 3^3')(), math.log(1000, 10), math.log(8, 2),\n"
               "  (pcall(function() return nil^2 end)), (pcall(function() return 2^true end)), (pcall(function() "
               "return false^2 end))\n"
               "} do print(tostring(value)) end\n");
}

static void maths_is_reticks_own(void **state) {
    game *match = *state;
    game_play(match,
              "for i = 1, 400 do\n"
              "  local x = i / 7\n"
              "  print(('%a %a %a %a %a'):format(math.sin(x), math.atan(x, 3), math.exp(x), math.log(x), x ^ 1.7))\n"
              "end\n",
              0, 0);
    char *at = match->nodes[0].output;
    for (int i = 1; i <= 400; i++) {
        const double x = i / 7.0;
        const double expected[] = {rtk_sin(x), rtk_atan2(x, 3), rtk_exp(x), rtk_log(x), rtk_pow(x, 1.7)};
        for (size_t j = 0; j < 5; j++) assert_true(strtod(at, &at) == expected[j]);
    }
}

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

static void sort_keeps_equal_items_in_order(void **state) {
    game *match = *state;
    game_play(match,
              "local list = {}\n"
              "for i = 1, 1000 do list[i] = {rank = math.random(5), place = i} end\n"
              "table.sort(list, function(a, b) return a.rank < b.rank end)\n"
              "for i = 2, #list do\n"
              "  local a, b = list[i - 1], list[i]\n"
              "  assert(a.rank < b.rank or (a.rank == b.rank and a.place < b.place))\n"
              "end\n"
              "print(list[1].rank, list[1000].rank)\n",
              0, 0);
    assert_printed(match, 0, "1\t5\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(random_patterns_match_as_in_stock_lua),
        game_test(random_list_edits_end_as_in_stock_lua),
        game_test(powers_keep_their_syntax),
        game_test(maths_is_reticks_own),
        game_test(pairs_and_next_go_in_a_fixed_order),
        game_test(sort_keeps_equal_items_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
