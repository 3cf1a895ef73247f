/* Runs Lua's own interpreter. */
#include "lua/stock.h"

#include <stdio.h>
#include <stdlib.h>

/* WebAssembly starts no program, so tests/web/lua/stock.c has this there. */
#ifndef __wasm__
const char *stock_lua_output(const char *source) {
    static char output[GAME_TEXT_BYTES];
    assert_int_equal(setenv("STOCK_SOURCE", source, 1), 0);
    // NOLINTNEXTLINE(cert-env33-c): a fixed command
    FILE *program = popen("'" STOCK_LUA "' -E -e 'assert(load(os.getenv[[STOCK_SOURCE]], [[@main.lua]]))()'", "r");
    assert_non_null(program);
    output[fread(output, 1, sizeof output - 1, program)] = '\0';
    assert_int_equal(pclose(program), 0);
    return output;
}
#endif

void expect_same_as_stock_lua(game *match, const char *source) {
    match->script_def.max_instructions = 2000000000;
    game_play(match, source, 0, 0);
    assert_true(match->nodes[0].output[0] != '\0');
    assert_printed(match, 0, stock_lua_output(source));
}
