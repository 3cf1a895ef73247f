/* Lua's operators and library give a script what Lua's own interpreter gives, but for what docs/reference/lua.md lists.
 */
#include "lua/stock.h"

#include <stdlib.h>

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
        match, SEEDED
        "local parts = {'a', 'b', '.', '%a', '%d', '%S', '%z', '%.', '[ab]', '[^a]', '[a-c1]', '[]a]', '[%d-]', '*', "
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

static void powers_work_as_in_stock_lua(void **state) {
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
              "end\n"
              "print(('%a'):format(3.3 ^ 1.7))\n",
              0, 0);
    char *at = match->nodes[0].output;
    for (int i = 1; i <= 400; i++) {
        const double x = i / 7.0;
        const double expected[] = {rtk_sin(x), rtk_atan2(x, 3), rtk_exp(x), rtk_log(x), rtk_pow(x, 1.7)};
        for (size_t j = 0; j < 5; j++) assert_true(strtod(at, &at) == expected[j]);
    }
    assert_true(strtod(at, NULL) == rtk_pow(3.3, 1.7));
}

/* `show` prints what a call returns or raises. */
#define SHOW                                                                                                           \
    "local function show(...) local r = table.pack(pcall(...)) "                                                       \
    "for i = 1, r.n do r[i] = type(r[i]) == 'table' and 'table' or tostring(r[i]) end print(table.concat(r, ' ')) "    \
    "end\n"

static void operators_and_iterators_behave_as_in_stock_lua(void **state) {
    expect_same_as_stock_lua(
        *state,
        SHOW "local late = {} local v = setmetatable({}, late)\n"
             "function late.__pow(_, n) return n end\n"
             "show(function() return v ^ 3, v ^ true, rawget(late, '__pow')(0, false), getmetatable(true) end)\n"
             "show(function() local missing return missing ^ 2 end)\n"
             "local t = {1, 2, 3}\n"
             "show(function() return pairs(t) == next, pairs(t)(t, 2) end)\n"
             "show(pairs) show(next, 1) show(next, t, 0 / 0) show(function() for _ in pairs(4) do end end)\n"
             "getmetatable('').__pairs = function() return ipairs {7} end\n"
             "show(function() for _, n in pairs('') do return n end end)\n");
}

static void the_library_answers_and_refuses_as_in_stock_lua(void **state) {
    expect_same_as_stock_lua(
        *state, SHOW
        "local most, long = math.maxinteger, function(n) return setmetatable({}, {__len = function() return n end}) "
        "end\n"
        "show(string.gsub, 'pizza\\0', '%z', '_') show(string.find, '\\0a', '%Z') show(string.gsub, 'a', '.', '%2')\n"
        "show(string.find, ('a'):rep(300), ('a?'):rep(300)) show(string.rep, '', 9, '') show(string.rep, 'ab', most)\n"
        "show(table.insert, {}, 2, 3, 4) show(table.insert, long(most), 1) show(table.remove, long(-1))\n"
        "show(table.unpack, {}, 1, most) show(table.unpack, 'ab', 1, 1) show(table.concat, {}, '', 1, most)\n"
        "show(table.move, {}, 0, most, 1) show(table.move, {}, 1, most, 2)\n"
        "show(table.sort, long(-1), error) show(table.sort, long(most)) show(table.sort, {1}, 1) show(table.sort, {1, "
        "2}, 1)\n"
        "show(math.random, 1, 2, 3) show(math.random, 0, -1) show(math.randomseed, 4, 5)\n"
        "show(collectgarbage, 'stop') show(collectgarbage, 'isrunning') show(collectgarbage, 'restart')\n"
        "collectgarbage('incremental')\n"
        "show(collectgarbage, 'generational') show(collectgarbage, 'incremental') show(warn, 'unheard')\n");
}

static void load_and_require_behave_as_in_stock_lua(void **state) {
    expect_same_as_stock_lua(
        *state, SHOW
        "for _, name in ipairs {'string', 'table', 'math', 'coroutine', 'utf8', '_G'} do\n"
        "  show(function() return require(name) == _G[name], select('#', require(name)) end)\n"
        "end\n"
        "show(load(('return 1 + 2'):gmatch('.'))) show(load('error(\"x\")')) show(load, 'x =') show(load, {})\n"
        "show(load('return x', 'named', 't', nil)) show(function() return load('return 1', '', 'b') == nil end)\n");
}

static void coroutines_end_as_in_stock_lua(void **state) {
    expect_same_as_stock_lua(
        *state,
        SHOW "local function guard(name) return setmetatable({}, {__close = function() print(name) end}) end\n"
             "local co = coroutine.create(function() local _ <close> = guard('closed late') error('failed') end)\n"
             "show(coroutine.resume, co) show(coroutine.close, co) show(coroutine.close, co)\n"
             "show(coroutine.wrap(function() local _ <close> = guard('closed') error('where', 2) end))\n"
             "show(coroutine.create) show(xpcall, print)\n"
             "local function nest(n) return n == 0 and 0 or 1 + coroutine.wrap(nest)(n - 1) end show(nest, 150)\n");
}

static void a_short_coroutine_costs_only_its_instructions(void **state) {
    game_play(*state, "for _ = 1, 2e5 do coroutine.wrap(type)(1) end", 0, 0);
}

static void warnings_go_to_the_log_once_they_are_on(void **state) {
    game *match = *state;
    game_play(match, "warn('a') warn('@on') warn('b', 'c') warn('@other') warn('@', 'd') warn('@off') warn('e')", 0, 0);
    assert_string_equal(match->nodes[0].log, "bc\n@d\n");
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
        game_test(powers_work_as_in_stock_lua),
        game_test(maths_is_reticks_own),
        game_test(operators_and_iterators_behave_as_in_stock_lua),
        game_test(the_library_answers_and_refuses_as_in_stock_lua),
        game_test(load_and_require_behave_as_in_stock_lua),
        game_test(coroutines_end_as_in_stock_lua),
        game_test(a_short_coroutine_costs_only_its_instructions),
        game_test(warnings_go_to_the_log_once_they_are_on),
        game_test(sort_keeps_equal_items_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
