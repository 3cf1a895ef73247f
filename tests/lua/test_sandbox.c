/* Errors, limits, and what a script can't reach. */
#include "lua/game.h"

#include <stdio.h>
#include <string.h>

static void an_error_is_reported_once_and_the_server_keeps_running(void **state) {
    game *match = *state;
    game_start(match,
               "local function hurt(e) error('ouch at tick ' .. tick()) end\n"
               "function on_fixed_update()\n"
               "  hurt()\n"
               "end\n"
               "function on_update() if tick() == 30 then print('alive') end end\n",
               0);
    game_run(match, 1);
    const char *log = match->nodes[0].log;
    assert_int_equal(count_of_text(log, "script error in on_fixed_update: main.lua:1: ouch"), 1);
    assert_contains(log, "stack traceback:\n    main.lua:1: in function 'hurt'\n    main.lua:3:");
    assert_at_least(rtk_script_error_count(match->nodes[0].script), 60);
    assert_printed(match, 0, "alive\n");
}

static void a_file_that_does_not_load_names_the_cause(void **state) {
    game *match = *state;
    static const char *const cases[][2] = {
        {"\nx = = 2 ^ 3", "main.lua:2: unexpected symbol"},
        {"\x1bLuaT", "main.lua: this is compiled bytecode"},
        {"\xff\xfex", "save it as UTF-8"},
        {"\xef\xbb\xbf-- a\r\n\r\nspwan {}\r\n",
         "main.lua:3: attempt to call a nil value (global 'spwan'); did you mean \"spawn\"?"},
        {"os.execute('true')", "scripts have no \"os\""},
        {"error({})", "the error is a table"},
        {"error('a\\27[2J\\nb')", "a\\x1b[2J\\x0ab"},
        {"local function f() return 1 + f() end f()", "stack overflow"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        game_start(match, cases[i][0], 0);
        game_run(match, 0.1);
        assert_int_equal(match->attached, RTK_INVALID);
        assert_contains(match->nodes[0].log, cases[i][1]);
    }
}

static void a_project_needs_no_script(void **state) {
    game *match = *state;
    game_play(match, NULL, 1, 1);
    assert_int_equal(match->attached, RTK_OK);
    assert_true(rtk_is_connected(match->nodes[1].peer));
}

static void a_misspelt_hook_is_pointed_out(void **state) {
    game *match = *state;
    game_play(match, "function player_left() end local function on_hit() end\nfunction on_fixed_updat() end", 0, 0);
    assert_string_equal(match->nodes[0].log,
                        "main.lua:2: \"on_fixed_updat\" is not a hook; did you mean \"on_fixed_update\"?\n");
    game_play(match, "function on_hit() end\nfunction on_tick() end\nfunction on_collision() end", 0, 0.1);
    const char *log = match->nodes[0].log;
    assert_contains(log, "main.lua:1: \"on_hit\" is not a hook; docs/reference/lua.md lists them");
    assert_contains(log, "main.lua:2: \"on_tick\" is not a hook; did you mean \"on_fixed_update\"?");
    assert_contains(log, "main.lua:3: \"on_collision\" is not a hook; did you mean \"on_contact\"?");
    assert_int_equal(count_of_text(log, "\n"), 3);
}

static void no_endless_loop_escapes_the_limit(void **state) {
    game *match = *state;
    static const char *const loops[] = {
        "spin()",
        "while true do pcall(spin) end",
        "pcall(spin)",
        "xpcall(spin, spin)",
        "xpcall(error, spin)",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "while true do coroutine.wrap(function() end)() end",
        "local guard <close> = setmetatable({}, {__close = spin}) spin()",
        "coroutine.wrap(function() local guard <close> = setmetatable({}, {__close = spin}) spin() end)()",
        "string.rep('a', 60):find(string.rep('a*', 30) .. 'b')",
        "string.rep('a', 1e5):gsub('.-b', '')",
        "for _ in string.rep('(', 1e6):gmatch('%b()') do end",
        "string.rep('a', 2e6):find(string.rep('a', 1e6) .. 'b', 1, true)",
        "string.rep('a', 2e5):find('(a*)%1b')",
        "string.rep('a', 1e5):find('%f[' .. string.rep('b', 1e5) .. ']')",
        "string.rep('a', 1e5):gsub('', string.rep('%0', 1e5))",
        "local s = string.rep(' ', 1e5) load(function() return s end)",
        "load(math.random)",
        "do return pcall(spin) end",
        "table.move({}, 1, 1e15, 2)",
        "table.concat(setmetatable({}, {__index = table.concat}), '', 1, 1e15)",
        "table.insert(setmetatable({}, {__len = function() return 2e9 end}), 1, 0)",
        "table.sort({3, 2, 1}, spin)",
        "local s = string.rep('a', 1e6) while true do local _ = s:upper() end",
        "while true do collectgarbage() end",
    };
    match->script_def.max_instructions = 1000000;
    for (size_t i = 0; i < sizeof loops / sizeof loops[0]; i++) {
        char source[512];
        (void)snprintf(source, sizeof source,
                       "local function spin() while true do end end function on_ready() %s print('escaped') end "
                       "function on_update() print(#string.rep('', 1e15)) on_update = nil end",
                       loops[i]);
        game_start(match, source, 0);
        game_run(match, 0.1);
        assert_contains(match->nodes[0].log, "main.lua:1: stopped at the limit of 1000000 instructions");
        assert_printed(match, 0, "0\n");
    }
}

static void the_default_limit_is_100_million_instructions_for_each_hook(void **state) {
    game *match = *state;
    game_start(match,
               "for _ = 1, 9e7 do end print('under') function on_ready() for _ = 1, 2e7 do end print('anew')\n"
               "for _ = 1, 9e7 do end print('over') end",
               0);
    assert_printed(match, 0, "under\nanew\n");
    assert_contains(match->nodes[0].log, "main.lua:2: stopped at the limit of 100000000 instructions");
}

static void runaway_memory_is_stopped_with_its_line(void **state) {
    game *match = *state;
    static const char *const hogs[] = {
        "local t = {} while true do t[#t + 1] = 1 end",
        "local t = {} while true do t = {t} end",
        "local s = 'a' while true do s = s .. s end",
        "local _ = string.rep('a', 1e9)",
        "collectgarbage('stop') local t = {} while true do t = {t} end",
        "local t = {} for i = 1, 6e4 do t[-i] = i end next(t)",
    };
    match->script_def.max_bytes = 4 << 20;
    for (size_t i = 0; i < sizeof hogs / sizeof hogs[0]; i++) {
        char source[256];
        (void)snprintf(
            source, sizeof source,
            "function on_ready()\n%s\nend function on_update() print(#string.rep('a', 1e6)) on_update = nil end",
            hogs[i]);
        game_start(match, source, 0);
        game_run(match, 0.1);
        assert_contains(match->nodes[0].log, "main.lua:2: out of memory: a script may use 4 MiB");
        assert_printed(match, 0, "1000000\n");
    }
}

static void files_processes_and_bytecode_are_out_of_reach(void **state) {
    game *match = *state;
    game_play(match,
              LUA_HELPERS
              "assert(not (io or os or debug or package or dofile or loadfile or string.dump))\n"
              "for _, mode in ipairs {'b', 'bt', false} do\n"
              "  assert(select(2, load('\\27LuaT', 'x', mode or nil)):find('attempt to load a binary chunk'))\n"
              "  assert(select(2, load(('\\27LuaT'):gmatch('.'), 'x', mode or nil)):find('attempt to load a binary'))\n"
              "end\n"
              "assert(load('return x', 'x', 't', {x = 4})() == 4)\n"
              "fails('__gc', setmetatable, {}, {__gc = print})\n"
              "for _, name in ipairs {'../secret', '/etc/passwd', 'a..b', 'a\\\\b', 'c:x', '', 'a\\0b'} do\n"
              "  fails('not a module of this project', require, name)\n"
              "end\n"
              "fails('the project has no io.lua', require, 'io')\n"
              "print('a\\27[0m\\tb\\r\\n\\255é')\n",
              0, 0);
    assert_printed(match, 0, "a\\x1b[0m\tb\\x0d\n\\xffé\n");
}

static void require_loads_a_module_of_the_project_once(void **state) {
    game *match = *state;
    const char *files[4][2] = {{"ai/bots.lua", "\xef\xbb\xbfprint('loading', ...)\r\nreturn {n = 2}"},
                               {"ai/init.lua", "#!/usr/bin/lua\nx = 1"},
                               {"loop.lua", "require 'loop'"},
                               {"bad.lua", "\nerror('broken')"}};
    memcpy((void *)match->files, (const void *)files, sizeof files);
    game_start(match,
               LUA_HELPERS "assert(require 'ai.bots' == require 'ai/bots' and require('ai.bots').n == 2)\n"
                           "assert(select(2, require 'ai') == 'ai/init.lua' and require 'ai' == true and x == 1)\n"
                           "fails('requires itself', require, 'loop')\n"
                           "fails('bad.lua:2: broken', require, 'bad')\n"
                           "require 'bad'\n",
               0);
    assert_printed(match, 0, "loading\tai.bots\tai/bots.lua\n");
    assert_contains(match->nodes[0].log, "bad.lua:2: in the file's body\n    main.lua:5:");
}

static void coroutines_and_xpcall_work_as_usual(void **state) {
    game *match = *state;
    game_play(match,
              "local co = coroutine.wrap(function(a) return select(2, xpcall(coroutine.yield, print, a + 1)) * 2 end)\n"
              "print(co(1), co(5))\n"
              "print(coroutine.resume(coroutine.create(function() error('no', 0) end)))\n"
              "print(xpcall(error, function(why) return why .. '!' end, 'oh', 0))\n",
              0, 0);
    assert_printed(match, 0, "2\t10\nfalse\tno\nfalse\toh!\n");
}

static void coroutines_that_close_one_another_cannot_overflow_the_stack(void **state) {
    game *match = *state;
    game_play(match,
              "local last\n"
              "for _ = 1, 5e4 do\n"
              "  local before = last\n"
              "  last = coroutine.create(function()\n"
              "    local _ <close> = setmetatable({}, {__close = function() assert(coroutine.close(before)) end})\n"
              "    coroutine.yield()\n"
              "  end)\n"
              "  coroutine.resume(last)\n"
              "end\n"
              "print(coroutine.close(last))\n",
              0, 0);
    assert_contains(match->nodes[0].output, "C stack overflow");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(an_error_is_reported_once_and_the_server_keeps_running),
        game_test(a_file_that_does_not_load_names_the_cause),
        game_test(a_project_needs_no_script),
        game_test(a_misspelt_hook_is_pointed_out),
        game_test(no_endless_loop_escapes_the_limit),
        game_test(the_default_limit_is_100_million_instructions_for_each_hook),
        game_test(runaway_memory_is_stopped_with_its_line),
        game_test(files_processes_and_bytecode_are_out_of_reach),
        game_test(require_loads_a_module_of_the_project_once),
        game_test(coroutines_and_xpcall_work_as_usual),
        game_test(coroutines_that_close_one_another_cannot_overflow_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
