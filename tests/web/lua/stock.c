/* Runs Lua's own interpreter for a test in WebAssembly, by way of ../backend/run.mjs. It is the native one. */
#include "lua/stock.h"

void host_run_stock_lua(const char *source, char *output, size_t capacity);

const char *stock_lua_output(const char *source) {
    static char output[GAME_TEXT_BYTES];
    host_run_stock_lua(source, output, sizeof output);
    return output;
}
