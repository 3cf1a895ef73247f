/* Changing what an entity was made with, and reading the present values. */
#include "api/api.h"

static int set_mass(lua_State *lua) {
    const float mass = api_read_key(lua, "mass").mass;
    return api_written(lua, rtk_set_mass(api_writable_world(lua), api_self(lua), mass));
}

static int set_friction(lua_State *lua) {
    const float friction = api_read_key(lua, "friction").friction;
    return api_written(lua, rtk_set_friction(api_writable_world(lua), api_self(lua), friction));
}

static int set_restitution(lua_State *lua) {
    const float restitution = api_read_key(lua, "restitution").restitution;
    return api_written(lua, rtk_set_restitution(api_writable_world(lua), api_self(lua), restitution));
}

static int set_shape(lua_State *lua) {
    if (lua_isnoneornil(lua, 2)) return api_written(lua, rtk_set_shape(api_writable_world(lua), api_self(lua), NULL));
    const rtk_shape shape = api_read_key(lua, "shape").shape;
    return api_written(lua, rtk_set_shape(api_writable_world(lua), api_self(lua), &shape));
}

static int set_model(lua_State *lua) {
    const char *model = lua_isnoneornil(lua, 2) ? NULL : api_read_key(lua, "model").model;
    api_note_model(lua, model);
    return api_written(lua, rtk_set_model(api_writable_world(lua), api_self(lua), model));
}

static int set_visible(lua_State *lua) {
    const bool visible = api_read_key(lua, "visible").visible;
    return api_written(lua, rtk_set_visible(api_writable_world(lua), api_self(lua), visible));
}

/* All zero for an entity that is gone. */
static rtk_entity_def present_def(lua_State *lua, rtk_entity entity) {
    rtk_entity_def def;
    return rtk_describe(api_world(lua), entity, &def, sizeof def) == RTK_OK ? def : (rtk_entity_def){0};
}

static int set_character(lua_State *lua) {
    rtk_world *world = api_writable_world(lua);
    const api_argument argument = {2, "character", api_self(lua)};
    const rtk_character_def *present = present_def(lua, argument.entity).character;
    if (!present || lua_isnoneornil(lua, 2))
        return api_driven(lua, argument.entity, rtk_set_character(world, argument.entity, NULL));
    rtk_character_def options = *present;
    api_read(lua, argument, rtk_def_table(RTK_DEF_CHARACTER), &options);
    return api_driven(lua, argument.entity, rtk_set_character(world, argument.entity, &options));
}

static int set_vehicle(lua_State *lua) {
    rtk_world *world = api_writable_world(lua);
    const api_argument argument = {2, "vehicle", api_self(lua)};
    const rtk_vehicle_def *present = present_def(lua, argument.entity).vehicle;
    if (!present || lua_isnoneornil(lua, 2))
        return api_driven(lua, argument.entity, rtk_set_vehicle(world, argument.entity, NULL));
    rtk_vehicle_def options = *present;
    api_read(lua, argument, rtk_def_table(RTK_DEF_VEHICLE), &options);
    return api_driven(lua, argument.entity, rtk_set_vehicle(world, argument.entity, &options));
}

static int character(lua_State *lua) {
    const rtk_character_def *present = present_def(lua, api_living_self(lua)).character;
    if (!present) return api_push_entity(lua, 0);
    const rtk_character_def options = *present;
    return api_push_options(lua, rtk_def_table(RTK_DEF_CHARACTER)->rows, &options);
}

static int vehicle(lua_State *lua) {
    const rtk_vehicle_def *present = present_def(lua, api_living_self(lua)).vehicle;
    if (!present) return api_push_entity(lua, 0);
    const rtk_vehicle_def options = *present;
    lua_newtable(lua);
    for (const rtk_option *row = rtk_def_table(RTK_DEF_VEHICLE)->rows; row->name; row++) {
        if (row->offset != offsetof(rtk_vehicle_def, wheels)) {
            api_set_option(lua, row, &options);
            continue;
        }
        lua_newtable(lua);
        for (uint32_t i = 0; i < options.wheel_count; i++) {
            api_push_options(lua, row->rows, &options.wheels[i]);
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        lua_setfield(lua, -2, row->name);
    }
    return 1;
}

static void push_round_sizes(lua_State *lua, const rtk_shape *shape) {
    lua_createtable(lua, 2, 0);
    lua_pushnumber(lua, (double)shape->radius);
    lua_rawseti(lua, -2, 1);
    lua_pushnumber(lua, (double)shape->half_height);
    lua_rawseti(lua, -2, 2);
}

/* In the form of the key. The core doesn't keep the name of a mesh's file, so such a kind has `true`. */
static int shape(lua_State *lua) {
    static const char *const KINDS[] = {[RTK_SHAPE_BOX] = "box",
                                        [RTK_SHAPE_SPHERE] = "sphere",
                                        [RTK_SHAPE_CAPSULE] = "capsule",
                                        [RTK_SHAPE_HULL] = "hull",
                                        [RTK_SHAPE_MESH] = "mesh",
                                        [RTK_SHAPE_CYLINDER] = "cylinder",
                                        [RTK_SHAPE_HEIGHT_FIELD] = "height_field"};
    const rtk_shape present = present_def(lua, api_living_self(lua)).shape;
    if (present.kind == RTK_SHAPE_NONE || present.kind >= COUNT_OF(KINDS)) return api_push_entity(lua, 0);
    lua_createtable(lua, 0, 1);
    if (present.mesh)
        lua_pushboolean(lua, true);
    else if (present.kind == RTK_SHAPE_BOX)
        api_push_vec3(lua, present.size);
    else if (present.kind == RTK_SHAPE_SPHERE)
        lua_pushnumber(lua, (double)present.radius);
    else
        push_round_sizes(lua, &present);
    lua_setfield(lua, -2, KINDS[present.kind]);
    return 1;
}

static int is_crouched(lua_State *lua) {
    rtk_character_state state;
    api_check(lua, rtk_character_get_sync_state(api_world(lua), api_living_self(lua), &state));
    return api_push_bool(lua, state.crouched);
}

const luaL_Reg API_CHANGE_METHODS[] = {
    {"set_mass", set_mass},
    {"set_friction", set_friction},
    {"set_restitution", set_restitution},
    {"set_shape", set_shape},
    {"set_model", set_model},
    {"set_visible", set_visible},
    {"set_character", set_character},
    {"set_vehicle", set_vehicle},
    {"character", character},
    {"vehicle", vehicle},
    {"shape", shape},
    {"is_crouched", is_crouched},
    {0},
};
