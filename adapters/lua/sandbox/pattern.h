/* Matches Lua's string patterns, counting each step as an instruction. Lua's own matcher can't be interrupted, and a
 * short pattern can keep it busy for years. */
#ifndef LUA_SANDBOX_PATTERN_H
#define LUA_SANDBOX_PATTERN_H

#include "sandbox/sandbox.h"

enum { PATTERN_MAX_CAPTURES = 32 };

typedef struct pattern_capture {
    const char *start;
    const char *end; /* Null while it is open. */
    bool is_position;
} pattern_capture;

typedef struct pattern_matcher {
    lua_State *lua;
    const char *text, *text_end;
    const char *pattern, *pattern_end;
    int capture_count;
    pattern_capture captures[PATTERN_MAX_CAPTURES];
} pattern_matcher;

/* Where a match that starts at `at` ends, or null. Raises an error for a malformed pattern. */
const char *pattern_match(pattern_matcher *matcher, const char *at);

#endif
