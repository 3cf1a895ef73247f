/* An entity's collision layers, and those that it collides with. */
#include "api/api.h"

/* Argument 3, or else what it collides with now. */
static int write_layers(lua_State *lua, uint32_t layers) {
    const rtk_entity entity = api_self(lua);
    rtk_entity_def def;
    const rtk_result result = rtk_describe(api_world(lua), entity, &def, sizeof def);
    if (result != RTK_OK) return api_written(lua, result);
    if (!lua_isnoneornil(lua, 3))
        api_read_plain(lua, (api_argument){3, "collides_with", entity}, RTK_OPTION_LAYERS, &def.collides_with);
    return api_written(lua, rtk_set_layers(api_writable_world(lua), entity, layers, def.collides_with));
}

static int set_layer(lua_State *lua) {
    rtk_entity_def def = {0};
    api_read(lua, (api_argument){2, "layer", api_self(lua)}, api_entity_option("layer"), &def);
    return write_layers(lua, 1U << def.layer);
}

static int set_layers(lua_State *lua) {
    uint32_t layers = 0;
    api_read_plain(lua, (api_argument){2, "layers", api_self(lua)}, RTK_OPTION_LAYERS, &layers);
    return write_layers(lua, layers);
}

static void push_list(lua_State *lua, uint32_t bits) {
    lua_newtable(lua);
    for (lua_Integer layer = 0, count = 0; layer < RTK_LAYERS; layer++) {
        if (!(bits >> layer & 1)) continue;
        lua_pushinteger(lua, layer);
        lua_rawseti(lua, -2, ++count);
    }
}

static int layers(lua_State *lua) {
    const rtk_entity entity = api_living_self(lua);
    rtk_entity_def def;
    api_check(lua, rtk_describe(api_world(lua), entity, &def, sizeof def));
    push_list(lua, rtk_layers(api_world(lua), entity));
    push_list(lua, def.collides_with);
    return 2;
}

const luaL_Reg API_LAYER_METHODS[] = {
    {"set_layer", set_layer},
    {"set_layers", set_layers},
    {"layers", layers},
    {0},
};
