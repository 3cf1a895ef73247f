/* Lua 5.4 as its authors ship it, to compare scripts with. */
#ifndef LUA_STOCK_H
#define LUA_STOCK_H

#include "lua/game.h"

/* What it prints for the source, which it knows as main.lua. Valid until the next call. */
const char *stock_lua_output(const char *source);
/* Both must print the same, and something. */
void expect_same_as_stock_lua(game *match, const char *source);

#endif
