/* Components and input, as tables of fields. */
#include "api/api.h"

#include <string.h>

/* A list by component, from RTK_INPUT: the metatable of its tables. Its `data` is room for one struct. */
static const char KINDS = 0;

static const rtk_schema *schema_of(lua_State *lua) { return script_of(lua)->source.schema; }

static void push_metatable(lua_State *lua, rtk_component component) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &KINDS);
    lua_rawgeti(lua, -1, component);
    lua_remove(lua, -2);
}

static void *room_for(lua_State *lua, rtk_component component) {
    push_metatable(lua, component);
    lua_getfield(lua, -1, "data");
    void *data = lua_touserdata(lua, -1);
    lua_pop(lua, 2);
    return data;
}

static void push_value(lua_State *lua, const rtk_field_def *field, const void *at) {
    switch (field->type) {
    case RTK_FIELD_BOOL:
    case RTK_FIELD_BUTTON: lua_pushboolean(lua, *(const bool *)at); break;
    case RTK_FIELD_INT: lua_pushinteger(lua, *(const int32_t *)at); break;
    case RTK_FIELD_FLOAT:
    case RTK_FIELD_TIMER: lua_pushnumber(lua, (double)*(const float *)at); break;
    case RTK_FIELD_VEC2: api_push_vec2(lua, *(const rtk_vec2 *)at); break;
    case RTK_FIELD_VEC3: api_push_vec3(lua, *(const rtk_vec3 *)at); break;
    case RTK_FIELD_QUAT: api_push_quat(lua, *(const rtk_quat *)at); break;
    case RTK_FIELD_STRING: lua_pushstring(lua, at); break;
    case RTK_FIELD_ENTITY: api_push_entity(lua, *(const rtk_entity *)at); break;
    }
}

/* A sequence can't hold nil, so an item that names no entity is false. */
static void push_list(lua_State *lua, const rtk_field_def *field, const char *data) {
    uint32_t length;
    memcpy(&length, data + field->length_offset, sizeof length);
    if (length > field->count) length = field->count; /* A blend function may have written it. */
    lua_createtable(lua, (int)length, 0);
    for (uint32_t i = 0; i < length; i++) {
        push_value(lua, field, data + field->offset + i * rtk_field_value_size(field));
        if (lua_isnil(lua, -1)) {
            lua_pop(lua, 1);
            lua_pushboolean(lua, false);
        }
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static int push_fields(lua_State *lua, rtk_component component, const void *data) {
    const rtk_schema *schema = schema_of(lua);
    lua_createtable(lua, 0, 4);
    const rtk_field_def *field = NULL;
    for (uint32_t i = 0; schema && (field = rtk_schema_field(schema, component, i)) != NULL; i++) {
        if (field->count)
            push_list(lua, field, data);
        else
            push_value(lua, field, (const char *)data + field->offset);
        lua_setfield(lua, -2, field->name);
    }
    push_metatable(lua, component);
    lua_setmetatable(lua, -2);
    return 1;
}

static _Noreturn void refuse_name(lua_State *lua, const char *what, name_search *search) {
    script_raise(lua, "unknown %s \"%.64s\"; %s", what, search->wanted,
                 name_search_advice(search, name_search_undeclared(search)));
}

static const rtk_field_def *check_field(lua_State *lua, rtk_component component, const char *name) {
    const rtk_schema *schema = schema_of(lua);
    const rtk_field_def *field = NULL;
    for (uint32_t i = 0; schema && (field = rtk_schema_field(schema, component, i)) != NULL; i++)
        if (strcmp(field->name, name) == 0) return field;
    name_search search = {.wanted = name};
    for (uint32_t i = 0; schema && (field = rtk_schema_field(schema, component, i)) != NULL; i++)
        name_search_offer(&search, field->name);
    const char *owner = component == RTK_INPUT ? "input" : rtk_schema_name(schema, component);
    refuse_name(lua, lua_pushfstring(lua, "%s field", owner), &search);
}

/* A declared field can be nil: an entity field that names none. */
static int missing_field(lua_State *lua) {
    if (lua_type(lua, 2) == LUA_TSTRING)
        check_field(lua, (rtk_component)lua_tointeger(lua, lua_upvalueindex(1)), lua_tostring(lua, 2));
    return 0;
}

static rtk_component check_component(lua_State *lua, int index) {
    const rtk_schema *schema = schema_of(lua);
    const char *name = luaL_checkstring(lua, index);
    const rtk_component component = schema ? rtk_schema_find(schema, name) : 0;
    if (component) return component;
    name_search search = {.wanted = name};
    for (rtk_component i = 1; schema && i <= rtk_schema_count(schema); i++)
        name_search_offer(&search, rtk_schema_name(schema, i));
    refuse_name(lua, "component", &search);
}

static int has(lua_State *lua) {
    return api_push_bool(lua, rtk_has(api_world(lua), api_self(lua), check_component(lua, 2)));
}

/* `drawn_by` is null for the simulated value. */
static int read_component(lua_State *lua, rtk_peer *drawn_by) {
    const rtk_entity entity = api_self(lua);
    const rtk_component component = check_component(lua, 2);
    void *data = room_for(lua, component);
    const rtk_result result =
        drawn_by ? rtk_get_drawn(drawn_by, entity, component, data) : rtk_get(api_world(lua), entity, component, data);
    if (result == RTK_OK) return push_fields(lua, component, data);
    lua_pushnil(lua);
    return 1;
}

static int get(lua_State *lua) { return read_component(lua, NULL); }

static int get_drawn(lua_State *lua) { return read_component(lua, api_drawn_peer(lua, "get_drawn", "use e:get()")); }

rtk_result api_set_component(lua_State *lua, rtk_entity entity, rtk_component component, int index) {
    rtk_world *world = api_writable_world(lua);
    void *data = room_for(lua, component);
    if (!rtk_has(world, entity, component) || rtk_get(world, entity, component, data) != RTK_OK)
        rtk_fields_init(schema_of(lua), component, data);
    if (!lua_isnoneornil(lua, index))
        api_read_fields(lua, (api_argument){index, rtk_schema_name(schema_of(lua), component), entity}, component,
                        data);
    return rtk_set(world, entity, component, data);
}

static int set(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    return api_written(lua, api_set_component(lua, entity, check_component(lua, 2), 3));
}

static int remove_component(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    return api_written(lua, rtk_remove(api_writable_world(lua), entity, check_component(lua, 2)));
}

/* With no component, every entity. */
static int entities(lua_State *lua) {
    rtk_world *world = api_world(lua);
    return api_push_entities(lua, lua_isnoneornil(lua, 1) ? rtk_entities(world)
                                                          : rtk_entities_with(world, check_component(lua, 1)));
}

static int simulated(lua_State *lua) {
    return api_push_entities(lua, rtk_simulated_with(api_world(lua), check_component(lua, 1)));
}

static rtk_entity self_as_actor(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    actor_note_input(lua, entity);
    return entity;
}

static int input(lua_State *lua) {
    return push_fields(lua, RTK_INPUT, rtk_input_of(api_world(lua), self_as_actor(lua)));
}

static const char *check_button(lua_State *lua) {
    const rtk_field_def *field = check_field(lua, RTK_INPUT, luaL_checkstring(lua, 2));
    if (field->type != RTK_FIELD_BUTTON)
        script_raise(lua, "input \"%s\" is not a button; read it from e:input()", field->name);
    return field->name;
}

static int pressed(lua_State *lua) {
    const rtk_entity entity = self_as_actor(lua);
    return api_push_bool(lua, rtk_pressed(api_world(lua), entity, check_button(lua)));
}

static int released(lua_State *lua) {
    const rtk_entity entity = self_as_actor(lua);
    return api_push_bool(lua, rtk_released(api_world(lua), entity, check_button(lua)));
}

static int input_is_missing(lua_State *lua) {
    return api_push_bool(lua, rtk_input_is_missing(api_world(lua), api_self(lua)));
}

/* Null when the project declares no input. */
static const void *read_input(lua_State *lua, api_argument argument) {
    const rtk_schema *schema = schema_of(lua);
    void *data = room_for(lua, RTK_INPUT);
    if (schema) rtk_fields_init(schema, RTK_INPUT, data);
    if (!lua_isnoneornil(lua, argument.index)) api_read_fields(lua, argument, RTK_INPUT, data);
    return schema && rtk_schema_field(schema, RTK_INPUT, 0) ? data : NULL;
}

static int supply_input(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    const void *data = read_input(lua, (api_argument){2, "input", entity});
    if (!data) script_raise(lua, "supply_input: the project declares no [input]");
    return api_written_by_server(lua, rtk_supply_input(api_writable_world(lua), entity, data));
}

/* Takes the table at the bottom of the stack; with none, the input is neutral. */
void api_give_input(lua_State *lua, void *data) {
    (void)data;
    rtk_peer *peer = script_of(lua)->peer;
    const void *given =
        read_input(lua, (api_argument){1, "input", rtk_avatar(api_world(lua), rtk_local_client(peer, 0))});
    if (given) api_check(lua, rtk_set_input(peer, 0, given));
}

void api_sample_input(lua_State *lua, void *data) {
    lua_call(lua, 0, 1);
    api_give_input(lua, data);
}

void api_open_components(lua_State *lua) {
    const rtk_schema *schema = schema_of(lua);
    lua_newtable(lua);
    for (rtk_component component = RTK_INPUT; component <= (schema ? rtk_schema_count(schema) : 0); component++) {
        lua_createtable(lua, 0, 3);
        lua_pushinteger(lua, component);
        lua_pushcclosure(lua, missing_field, 1);
        lua_setfield(lua, -2, "__index");
        api_set_bool(lua, "__metatable", false);
        const size_t size = schema ? rtk_schema_size(schema, component) : 0;
        memset(lua_newuserdatauv(lua, size, 0), 0, size);
        lua_setfield(lua, -2, "data");
        lua_rawseti(lua, -2, component);
    }
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &KINDS);
}

const luaL_Reg API_COMPONENT_GLOBALS[] = {{"entities", entities}, {"simulated", simulated}, {0}};

const luaL_Reg API_COMPONENT_METHODS[] = {
    {"has", has},
    {"get", get},
    {"get_drawn", get_drawn},
    {"set", set},
    {"remove", remove_component},
    {"input", input},
    {"pressed", pressed},
    {"released", released},
    {"input_is_missing", input_is_missing},
    {"supply_input", supply_input},
    {0},
};
