/* The definitions file and the reference name all that a script gets, and nothing else. */
#include "lua/stock.h"

#include "script.h"

#include <stdio.h>
#include <string.h>

static char reference[1 << 16];

static void read_reference(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    reference[fread(reference, 1, sizeof reference - 1, file)] = '\0';
    (void)fclose(file);
}

static void expect_text(const char *text, const char *file, const char *before, const char *name, const char *after) {
    char wanted[128];
    (void)snprintf(wanted, sizeof wanted, "%s%s%s", before, name, after);
    if (!strstr(text, wanted)) fail_msg("%s lacks %s", file, wanted);
}

/* Checks the functions of the table on top of the stack that aren't among the `stock` names, and counts them. */
static int check_functions(lua_State *lua, const char *stock, const char *defined_as, const char *documented_as) {
    int count = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *name = lua_tostring(lua, -2);
        char line[128];
        (void)snprintf(line, sizeof line, "\n%s\n", name);
        if (stock && (strstr(stock, line) || strcmp(name, "store") == 0 || strcmp(name, "quat") == 0)) continue;
        expect_text(rtk_script_definitions(), "retick.d.lua", defined_as, name, "(");
        expect_text(reference, "the reference", documented_as, name, "(");
        count++;
    }
    return count;
}

static int check_methods(lua_State *lua, const char *type, const char *defined_as) {
    lua_getglobal(lua, type);
    lua_call(lua, 0, 1);
    luaL_getmetafield(lua, -1, "__index");
    return check_functions(lua, NULL, defined_as, ":");
}

static void every_function_and_method_is_defined_and_documented(void **state) {
    game *match = *state;
    read_reference(RETICK_SOURCE_DIR "/docs/reference/lua.md");
    game_play(match, "", 0, 0);
    lua_State *lua = match->nodes[0].script->lua;
    const char *stock = stock_lua_output("print() for name in pairs(_G) do print(name) end");
    lua_pushglobaltable(lua);
    int count = check_functions(lua, stock, "\nfunction ", "`");
    lua_pushlightuserdata(lua, NULL);
    luaL_getmetafield(lua, -1, "__index");
    count += check_functions(lua, NULL, "\nfunction Entity:", "`e:");
    lua_getglobal(lua, "store");
    count += check_functions(lua, NULL, "\nfunction store.", "`store.");
    read_reference(RETICK_SOURCE_DIR "/docs/reference/vectors.md");
    lua_getglobal(lua, "quat");
    count += check_functions(lua, NULL, "\nfunction quat.", "`quat.");
    count += check_methods(lua, "vec2", "\nfunction Vec2:");
    count += check_methods(lua, "vec3", "\nfunction Vec3:");
    count += check_methods(lua, "quat", "\nfunction Quat:");
    assert_int_equal(count, count_of_text(rtk_script_definitions(), "\nfunction "));
}

static void every_hook_is_defined_and_documented(void **state) {
    game *match = *state;
    read_reference(RETICK_SOURCE_DIR "/docs/reference/lua.md");
    for (int hook = 0; hook < HOOK_COUNT; hook++) {
        expect_text(rtk_script_definitions(), "retick.d.lua", "\n", SCRIPT_HOOKS[hook], " = nil");
        expect_text(reference, "docs/reference/lua.md", "`", SCRIPT_HOOKS[hook], "(");
    }
    assert_int_equal(count_of_text(rtk_script_definitions(), "\non_"), HOOK_COUNT);
    game_play(match, rtk_script_definitions(), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(every_function_and_method_is_defined_and_documented),
        game_test(every_hook_is_defined_and_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
