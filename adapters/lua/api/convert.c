/* Entities and fields, from C to Lua. */
#include "api/api.h"
#include "sandbox/sandbox.h"

#include <string.h>

int api_push_entity(lua_State *lua, rtk_entity entity) {
    if (entity) sandbox_note_entity(lua, entity);
    if (entity)
        sandbox_push_handle(lua, entity);
    else
        lua_pushnil(lua);
    return 1;
}

rtk_entity api_to_entity(lua_State *lua, int index) { return sandbox_to_handle(lua, index); }

rtk_entity api_check_entity(lua_State *lua, int index) {
    luaL_argexpected(lua, lua_islightuserdata(lua, index), index, "entity");
    return api_to_entity(lua, index);
}

rtk_entity api_self(lua_State *lua) {
    if (!lua_islightuserdata(lua, 1)) script_raise(lua, "call an entity's method with a colon, as in e:position()");
    return api_to_entity(lua, 1);
}

rtk_entity api_living_self(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    if (!rtk_exists(api_world(lua), entity))
        script_raise(lua, "the entity %s; ask e:exists() first",
                     entity == RTK_PENDING ? "hasn't reached this client yet" : "no longer exists");
    return entity;
}

const char *api_label(lua_State *lua, rtk_entity entity, char label[API_LABEL_BYTES]) {
    const rtk_world *world = api_world(lua);
    label[0] = '\0';
    if (!rtk_exists(world, entity))
        text_append(label, API_LABEL_BYTES, "entity (%s)", entity == RTK_PENDING ? "pending" : "gone");
    else if (rtk_name(world, entity)[0])
        text_append(label, API_LABEL_BYTES, "entity \"%s\"", rtk_name(world, entity));
    else if (rtk_network_id(world, entity))
        text_append(label, API_LABEL_BYTES, "entity #%u", rtk_network_id(world, entity));
    else
        text_append(label, API_LABEL_BYTES, "entity (unnamed)");
    return label;
}

const char *api_check_text(lua_State *lua, int index) {
    size_t size = 0;
    const char *text = luaL_checklstring(lua, index, &size);
    luaL_argcheck(lua, strlen(text) == size, index, "holds a zero byte");
    return text;
}

rtk_client_id api_check_client(lua_State *lua, int index) {
    const lua_Integer id = luaL_checkinteger(lua, index);
    luaL_argcheck(lua, id >= 0 && id < UINT32_MAX, index, "not a client's id");
    return (rtk_client_id)id;
}

int api_push_transform(lua_State *lua, rtk_transform transform) {
    lua_createtable(lua, 0, 3);
    api_set_vec3(lua, "position", transform.position);
    api_push_quat(lua, transform.rotation);
    lua_setfield(lua, -2, "rotation");
    api_set_vec3(lua, "scale", transform.scale);
    return 1;
}

void api_set_bool(lua_State *lua, const char *name, bool value) {
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, name);
}

void api_set_integer(lua_State *lua, const char *name, lua_Integer value) {
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, name);
}

void api_set_number(lua_State *lua, const char *name, float value) {
    lua_pushnumber(lua, (double)value);
    lua_setfield(lua, -2, name);
}

void api_set_string(lua_State *lua, const char *name, const char *value) {
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, name);
}

void api_set_entity(lua_State *lua, const char *name, rtk_entity value) {
    api_push_entity(lua, value);
    lua_setfield(lua, -2, name);
}

void api_set_vec3(lua_State *lua, const char *name, rtk_vec3 value) {
    api_push_vec3(lua, value);
    lua_setfield(lua, -2, name);
}

static void push_option(lua_State *lua, const rtk_option *row, const void *def) {
    const void *member = (const char *)def + row->offset;
    const double first = rtk_option_get(row, def, 0);
    if (row->type == RTK_OPTION_INTERVAL && first > rtk_option_get(row, def, 1)) {
        lua_pushnil(lua);
    } else if (row->type == RTK_OPTION_INTERVAL || row->max_length) {
        lua_newtable(lua);
        for (uint32_t i = 0; i < rtk_option_count(row, def); i++) {
            lua_pushnumber(lua, rtk_option_get(row, def, i));
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
    } else {
        switch (row->type) {
        case RTK_OPTION_BOOL: lua_pushboolean(lua, first != 0); break;
        case RTK_OPTION_INT:
        case RTK_OPTION_UINT: lua_pushinteger(lua, (lua_Integer)first); break;
        case RTK_OPTION_FLOAT: lua_pushnumber(lua, first); break;
        case RTK_OPTION_VEC3: api_push_vec3(lua, *(const rtk_vec3 *)member); break;
        case RTK_OPTION_QUAT: api_push_quat(lua, *(const rtk_quat *)member); break;
        case RTK_OPTION_ENTITY: api_push_entity(lua, *(const rtk_entity *)member); break;
        default: lua_pushstring(lua, rtk_option_text(row, def));
        }
    }
}

void api_set_option(lua_State *lua, const rtk_option *row, const void *def) {
    push_option(lua, row, def);
    lua_setfield(lua, -2, row->name);
}

int api_push_options(lua_State *lua, const rtk_option *rows, const void *def) {
    lua_newtable(lua);
    for (const rtk_option *row = rows; row->name; row++)
        if (!(row->flags & RTK_OPTION_NO_KEY)) api_set_option(lua, row, def);
    return 1;
}

int api_push_bool(lua_State *lua, bool value) {
    lua_pushboolean(lua, value);
    return 1;
}

int api_push_integer(lua_State *lua, lua_Integer value) {
    lua_pushinteger(lua, value);
    return 1;
}

int api_push_entities(lua_State *lua, rtk_iter entities) {
    lua_newtable(lua);
    for (lua_Integer count = 1; rtk_next(&entities); count++) {
        api_push_entity(lua, entities.entity);
        lua_rawseti(lua, -2, count);
    }
    return 1;
}
