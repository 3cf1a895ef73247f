/* The functions of Lua's `string` whose work has no bound, with that work counted as instructions. */
#include "sandbox/pattern.h"

#include <string.h>

static void begin(pattern_matcher *matcher, lua_State *lua, int text, int pattern) {
    size_t size = 0;
    matcher->lua = lua;
    matcher->text = luaL_checklstring(lua, text, &size);
    matcher->text_end = matcher->text + size;
    matcher->pattern = luaL_checklstring(lua, pattern, &size);
    matcher->pattern_end = matcher->pattern + size;
    matcher->capture_count = 0;
}

static bool take_anchor(pattern_matcher *matcher) {
    const bool anchored = matcher->pattern < matcher->pattern_end && *matcher->pattern == '^';
    matcher->pattern += anchored;
    return anchored;
}

/* From 0. It may be past the end. */
static lua_Integer start_offset(const pattern_matcher *matcher, int index) {
    const lua_Integer size = matcher->text_end - matcher->text;
    const lua_Integer position = luaL_optinteger(matcher->lua, index, 1);
    if (position > 0) return position - 1;
    return position == 0 || position < -size ? 0 : size + position;
}

/* A pattern with no captures has the whole match as its first. */
static void push_capture(const pattern_matcher *matcher, int index, const char *start, const char *end) {
    lua_State *lua = matcher->lua;
    if (index > 0 && index >= matcher->capture_count) script_raise(lua, "invalid capture index %%%d", index + 1);
    const pattern_capture capture =
        matcher->capture_count ? matcher->captures[index] : (pattern_capture){start, end, false};
    if (!capture.end) script_raise(lua, "unfinished capture");
    if (capture.is_position)
        lua_pushinteger(lua, capture.start - matcher->text + 1);
    else
        lua_pushlstring(lua, capture.start, (size_t)(capture.end - capture.start));
}

static int push_captures(const pattern_matcher *matcher, const char *start, const char *end) {
    const int count = matcher->capture_count ? matcher->capture_count : 1;
    luaL_checkstack(matcher->lua, count, "too many captures");
    for (int i = 0; i < count; i++) push_capture(matcher, i, start, end);
    return count;
}

static const char *match_plain(pattern_matcher *matcher, const char *at) {
    const ptrdiff_t size = matcher->pattern_end - matcher->pattern;
    if (size > matcher->text_end - at || (size > 0 && *at != *matcher->pattern)) return NULL;
    sandbox_charge(matcher->lua, 1 + (uint64_t)size / 16);
    return memcmp(at, matcher->pattern, (size_t)size) == 0 ? at + size : NULL;
}

static bool has_magic(const pattern_matcher *matcher) {
    for (const char *at = matcher->pattern; at < matcher->pattern_end; at++)
        if (*at && strchr("^$*+?.([%-", *at)) return true;
    return false;
}

/* Finds the first match from the offset in argument 3. */
static bool search(pattern_matcher *matcher, bool plain, const char **start, const char **end) {
    const lua_Integer offset = start_offset(matcher, 3);
    if (offset > matcher->text_end - matcher->text) return false;
    const bool anchored = !plain && take_anchor(matcher);
    for (*start = matcher->text + offset;; ++*start) {
        *end = plain ? match_plain(matcher, *start) : pattern_match(matcher, *start);
        if (*end || anchored || *start == matcher->text_end) break;
    }
    sandbox_charge(matcher->lua, (uint64_t)(*start - matcher->text - offset) / 4);
    return *end != NULL;
}

static int give_nil(lua_State *lua) {
    lua_pushnil(lua);
    return 1;
}

static int find(lua_State *lua) {
    pattern_matcher matcher;
    begin(&matcher, lua, 1, 2);
    const char *start = NULL;
    const char *end = NULL;
    if (!search(&matcher, lua_toboolean(lua, 4) || !has_magic(&matcher), &start, &end)) return give_nil(lua);
    lua_pushinteger(lua, start - matcher.text + 1);
    lua_pushinteger(lua, end - matcher.text);
    return 2 + (matcher.capture_count ? push_captures(&matcher, start, end) : 0);
}

static int match(lua_State *lua) {
    pattern_matcher matcher;
    begin(&matcher, lua, 1, 2);
    const char *start = NULL;
    const char *end = NULL;
    return search(&matcher, false, &start, &end) ? push_captures(&matcher, start, end) : give_nil(lua);
}

/* The upvalues are the text, the pattern, the offset to go on from, and where the last match ended. */
static int next_match(lua_State *lua) {
    pattern_matcher matcher;
    begin(&matcher, lua, lua_upvalueindex(1), lua_upvalueindex(2));
    const lua_Integer last_end = lua_tointeger(lua, lua_upvalueindex(4));
    for (lua_Integer at = lua_tointeger(lua, lua_upvalueindex(3)); at <= matcher.text_end - matcher.text; at++) {
        const char *end = pattern_match(&matcher, matcher.text + at);
        if (!end || end - matcher.text == last_end) continue;
        lua_pushinteger(lua, end - matcher.text);
        lua_copy(lua, -1, lua_upvalueindex(3));
        lua_replace(lua, lua_upvalueindex(4));
        return push_captures(&matcher, matcher.text + at, end);
    }
    return 0;
}

static int each_match(lua_State *lua) {
    pattern_matcher matcher;
    begin(&matcher, lua, 1, 2);
    const lua_Integer offset = start_offset(&matcher, 3);
    lua_settop(lua, 2);
    lua_pushinteger(lua, offset);
    lua_pushinteger(lua, -1);
    lua_pushcclosure(lua, next_match, 4);
    return 1;
}

enum { REPLACEMENT = 3 };

static void add_template(const pattern_matcher *matcher, luaL_Buffer *out, const char *start, const char *end) {
    size_t size = 0;
    const char *text = lua_tolstring(matcher->lua, REPLACEMENT, &size);
    sandbox_charge(matcher->lua, size);
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '%' || text[++i] == '%') {
            luaL_addchar(out, text[i]);
        } else if (text[i] == '0') {
            luaL_addlstring(out, start, (size_t)(end - start));
        } else if (text[i] >= '1' && text[i] <= '9') {
            push_capture(matcher, text[i] - '1', start, end);
            luaL_addvalue(out);
        } else {
            script_raise(matcher->lua, "invalid use of '%%' in replacement string");
        }
    }
}

static void add_replacement(const pattern_matcher *matcher, luaL_Buffer *out, const char *start, const char *end) {
    lua_State *lua = matcher->lua;
    if (lua_isstring(lua, REPLACEMENT)) {
        add_template(matcher, out, start, end);
        return;
    }
    if (lua_istable(lua, REPLACEMENT)) {
        push_capture(matcher, 0, start, end);
        lua_gettable(lua, REPLACEMENT);
    } else {
        lua_pushvalue(lua, REPLACEMENT);
        lua_call(lua, push_captures(matcher, start, end), 1);
    }
    if (!lua_toboolean(lua, -1)) {
        lua_pop(lua, 1);
        lua_pushlstring(lua, start, (size_t)(end - start));
    }
    if (!lua_isstring(lua, -1)) script_raise(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    luaL_addvalue(out);
}

static int substitute(lua_State *lua) {
    pattern_matcher matcher;
    begin(&matcher, lua, 1, 2);
    luaL_argexpected(
        lua, lua_isstring(lua, REPLACEMENT) || lua_istable(lua, REPLACEMENT) || lua_isfunction(lua, REPLACEMENT),
        REPLACEMENT, "string/function/table");
    const lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER);
    const bool anchored = take_anchor(&matcher);
    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    lua_Integer count = 0;
    const char *kept = matcher.text; /* Where the text that isn't in `out` yet begins. */
    for (const char *at = matcher.text; count < most;) {
        const char *end = pattern_match(&matcher, at);
        if (end && (count == 0 || end != kept)) {
            luaL_addlstring(&out, kept, (size_t)(at - kept));
            add_replacement(&matcher, &out, at, end);
            at = kept = end;
            count++;
        } else if (at++ == matcher.text_end) {
            break;
        }
        if (anchored) break;
    }
    luaL_addlstring(&out, kept, (size_t)(matcher.text_end - kept));
    luaL_pushresult(&out);
    lua_pushinteger(lua, count);
    return 2;
}

/* Memory bounds the work, unless there is nothing to repeat. */
static int repeat(lua_State *lua) {
    size_t size = 0;
    size_t separator_size = 0;
    luaL_checklstring(lua, 1, &size);
    luaL_checkinteger(lua, 2);
    luaL_optlstring(lua, 3, "", &separator_size);
    if (size + separator_size > 0) return sandbox_call_original(lua);
    lua_settop(lua, 1);
    return 1;
}

void sandbox_open_strings(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"find", find}, {"match", match}, {"gmatch", each_match}, {"gsub", substitute}, {"rep", repeat}, {0},
    };
    sandbox_replace(lua, "string", functions);
}
