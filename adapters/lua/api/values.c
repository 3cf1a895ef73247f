/* Reads a script's arguments, by turning each into a tree of values. It runs none of the script's code. */
#include "api/vectors.h"

#include <string.h>

enum { DEEPEST_KEYS = 8 };

typedef struct conversion {
    lua_State *lua;
    api_argument argument;
} conversion;

static _Noreturn void refuse(const conversion *self, const char *subject, const char *cause) {
    char label[API_LABEL_BYTES];
    const rtk_entity entity = self->argument.entity;
    script_raise(self->lua, "%s%s%.64s%s", entity ? api_label(self->lua, entity, label) : "", entity ? ": " : "",
                 subject, cause);
}

static const char *text_at(const conversion *self, int index, const char *subject) {
    size_t size = 0;
    const char *text = lua_tolstring(self->lua, index, &size);
    if (strlen(text) != size) refuse(self, subject, " holds a zero byte");
    return text;
}

static rtk_value *take_values(const conversion *self, uint32_t count, const char *subject) {
    rtk_script *script = script_of(self->lua);
    const bool is_heights = strcmp(subject, "heights") == 0;
    /* Half is left for the other keys. */
    if (script->value_count + count <= (is_heights ? SCRIPT_MAX_VALUES / 2 : SCRIPT_MAX_VALUES)) {
        script->value_count += count;
        return script->values + script->value_count - count;
    }
    if (!is_heights) refuse(self, subject, " holds too many values");
    if (script->height_value_count + count > SCRIPT_MAX_HEIGHT_VALUES)
        refuse(self, subject, " holds too many values; use at most 513 by 513, or an image");
    if (!script->height_values)
        script->height_values = memory_resize(&script->allocator, NULL, SCRIPT_MAX_HEIGHT_VALUES * sizeof(rtk_value));
    if (!script->height_values) refuse(self, subject, " can't be held: out of memory");
    script->height_value_count += count;
    return script->height_values + script->height_value_count - count;
}

/* Takes room for the items of the table on top of the stack, and tells a list from a table of keys. */
static rtk_value *reserve_items(const conversion *self, rtk_value *value, const char *subject) {
    lua_State *lua = self->lua;
    const lua_Integer length = (lua_Integer)lua_rawlen(lua, -1);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const lua_Integer position = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (length > 0 ? position < 1 || position > length : lua_type(lua, -2) != LUA_TSTRING)
            refuse(self, subject, " must be a list or a table of named keys, not a mix");
        if (++value->count > SCRIPT_MAX_HEIGHT_VALUES) refuse(self, subject, " holds too many values");
    }
    if (length > value->count) refuse(self, subject, " is a list with a hole");
    value->type = length > 0 ? RTK_VALUE_LIST : RTK_VALUE_TABLE;
    rtk_value *items = take_values(self, value->count, subject ? subject : "");
    value->items = items;
    return items;
}

/* Converts the top of the stack. `value` is zero but for its key. */
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_KEYS deep
static void convert(const conversion *self, rtk_value *value, const char *subject, int depth) {
    lua_State *lua = self->lua;
    switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN:
        value->type = RTK_VALUE_BOOL;
        value->boolean = lua_toboolean(lua, -1);
        return;
    case LUA_TNUMBER:
        value->type = RTK_VALUE_NUMBER;
        value->number = lua_tonumber(lua, -1);
        return;
    case LUA_TSTRING:
        value->type = RTK_VALUE_STRING;
        value->string = text_at(self, -1, subject);
        return;
    case LUA_TLIGHTUSERDATA:
        value->type = RTK_VALUE_ENTITY;
        value->entity = api_to_entity(lua, -1);
        return;
    case LUA_TTABLE: break;
    default: refuse(self, subject, lua_isnil(lua, -1) ? " is nil" : " is a function or coroutine; use plain data");
    }
    if (depth == DEEPEST_KEYS) refuse(self, subject, " is nested too deep, or holds itself");
    value->axes = (uint32_t)vector_size(lua, -1);
    if (value->axes == VEC2 && vector_is_gotten_vec2(lua, -1)) value->axes = 0;
    rtk_value *items = reserve_items(self, value, subject);
    uint32_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const bool listed = value->type == RTK_VALUE_LIST;
        rtk_value *item = listed ? &items[lua_tointeger(lua, -2) - 1] : &items[count++];
        *item = (rtk_value){.key = listed ? NULL : text_at(self, -2, subject)};
        convert(self, item, listed ? subject : item->key, depth + 1);
    }
}

const rtk_value *api_value(lua_State *lua, api_argument argument) {
    rtk_script *script = script_of(lua);
    luaL_checkstack(lua, 2 * DEEPEST_KEYS + 4, NULL);
    script->value_count = 1;
    script->height_value_count = 0;
    script->values[0] = (rtk_value){.key = argument.name};
    lua_pushvalue(lua, argument.index);
    convert(&(conversion){lua, argument}, script->values, argument.name, 0);
    lua_pop(lua, 1);
    return script->values;
}

static void read_value(lua_State *lua, api_argument argument, const char *prefix, const rtk_value *value,
                       const rtk_option *row, void *def) {
    rtk_error error;
    if (rtk_read_option(&script_of(lua)->source, prefix, value, row, def, &error) != RTK_OK)
        refuse(&(conversion){lua, argument}, "", error.message);
}

void api_read(lua_State *lua, api_argument argument, const rtk_option *row, void *def) {
    read_value(lua, argument, NULL, api_value(lua, argument), row, def);
    if ((row->type == RTK_OPTION_VEC3 || row->type == RTK_OPTION_QUAT) && vector_is_gotten_vec2(lua, argument.index))
        api_warn_once(lua, row->type == RTK_OPTION_QUAT
                               ? "a vec2 is taken as a rotation whose z and w are 0; make one with quat.from_vector"
                               : "a vec2 is taken as a vec3 whose z is 0, so its y points up; write v:to_ground() to "
                                 "head along the ground, or vec3(v.x, v.y, 0) if that is meant");
}

void api_read_plain(lua_State *lua, api_argument argument, rtk_option_type type, void *value) {
    api_read(lua, argument, &(rtk_option){.type = type}, value);
}

const rtk_value *api_read_keys(lua_State *lua, api_argument argument, const rtk_option *rows, void *def) {
    static const rtk_value empty = {.type = RTK_VALUE_TABLE};
    if (lua_isnoneornil(lua, argument.index)) return &empty;
    const rtk_value *keys = api_value(lua, argument);
    read_value(lua, argument, NULL, keys, &(rtk_option){.type = RTK_OPTION_TABLE, .rows = rows}, def);
    return keys;
}

bool api_read_special(lua_State *lua, const rtk_value *keys, const rtk_option *row, void *def) {
    const rtk_value *value = rtk_value_find(keys, row->name);
    char prefix[API_LABEL_BYTES] = "";
    if (!value) return false;
    text_append(prefix, sizeof prefix, "%s.", keys->key);
    read_value(lua, (api_argument){0}, prefix, value, row, def);
    return true;
}

void api_read_fields(lua_State *lua, api_argument argument, rtk_component component, void *data) {
    rtk_error error;
    if (rtk_read_fields(&script_of(lua)->source, api_value(lua, argument), component, data, &error) != RTK_OK)
        refuse(&(conversion){lua, argument}, "", error.message);
}

rtk_vec3 api_read_vec3(lua_State *lua, api_argument argument) {
    rtk_vec3 value = {0};
    api_read_plain(lua, argument, RTK_OPTION_VEC3, &value);
    return value;
}

rtk_quat api_read_quat(lua_State *lua, api_argument argument) {
    rtk_quat rotation = {0};
    api_read_plain(lua, argument, RTK_OPTION_QUAT, &rotation);
    return rotation;
}
