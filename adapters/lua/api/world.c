/* The world as a whole: ticks, finding, spawning, effects and scenes. */
#include "api/api.h"
#include "reload/reload.h"
#include "sandbox/sandbox.h"

static int tick(lua_State *lua) { return api_push_integer(lua, (lua_Integer)rtk_current_tick(api_world(lua))); }

static int tick_rate(lua_State *lua) {
    return api_push_integer(lua, rtk_peer_settings(script_of(lua)->peer)->tick_rate);
}

static int is_replaying(lua_State *lua) { return api_push_bool(lua, rtk_is_replaying(api_world(lua))); }

static int is_bot(lua_State *lua) { return api_push_bool(lua, script_of(lua)->def.is_bot); }

static int find(lua_State *lua) { return api_push_entity(lua, rtk_find(api_world(lua), api_check_text(lua, 1))); }

static int players(lua_State *lua) { return api_push_entities(lua, rtk_simulated_players(api_world(lua))); }

static int give_avatar(lua_State *lua, rtk_client_id client) {
    return api_push_entity(lua, client ? rtk_avatar(api_world(lua), client) : 0);
}

static int local_player(lua_State *lua) { return give_avatar(lua, rtk_local_client(script_of(lua)->peer, 0)); }

static int local_id(lua_State *lua) { return api_push_integer(lua, rtk_local_client(script_of(lua)->peer, 0)); }

static int avatar(lua_State *lua) {
    if (lua_islightuserdata(lua, 1)) return give_avatar(lua, rtk_owner(api_world(lua), api_to_entity(lua, 1)));
    return give_avatar(lua, lua_isnil(lua, 1) ? 0 : api_check_client(lua, 1));
}

/* Only the world knows a prefab's own values, so the fields that the keys name are written after the spawn. */
static void override_components(lua_State *lua, int index, rtk_entity entity, const rtk_entity_def *def) {
    const rtk_schema *schema = script_of(lua)->source.schema;
    lua_pushliteral(lua, "components");
    lua_rawget(lua, index);
    for (uint32_t i = 0; i < def->component_count; i++) {
        const rtk_component component = def->components[i].component;
        lua_pushstring(lua, rtk_schema_name(schema, component));
        lua_rawget(lua, -2);
        api_written(lua, api_set_component(lua, entity, component, lua_gettop(lua)));
        lua_pop(lua, 2);
    }
    lua_pop(lua, 1);
}

static void read_spawn(lua_State *lua, const rtk_value *keys, rtk_entity_def *def) {
    const rtk_value *prefab = rtk_value_find(keys, "prefab");
    const rtk_value *name = rtk_value_find(keys, "name") ? rtk_value_find(keys, "name") : prefab;
    rtk_entity_def_init(def, sizeof *def);
    if (prefab && prefab->type == RTK_VALUE_STRING)
        api_check(lua, rtk_prefab_def(api_world(lua), prefab->string, def, sizeof *def));

    char what[API_LABEL_BYTES] = "spawn";
    if (name && name->type == RTK_VALUE_STRING) text_append(what, sizeof what, " of \"%.64s\"", name->string);
    rtk_error error;
    if (rtk_read_entity(script_of(lua)->reader, keys, what, def, &error) != RTK_OK)
        script_raise(lua, "%s", error.message);
}

static bool is_networked(rtk_world *world, rtk_entity entity) {
    rtk_entity_def def;
    return entity && rtk_describe(world, entity, &def, sizeof def) == RTK_OK && def.networked;
}

/* A joint that may change or break, and that holds a networked body, must be the same on every peer. */
static bool must_share_joint(rtk_world *world, const rtk_entity_def *def) {
    const rtk_joint_def *joint = def->joint;
    return joint && def->body != RTK_BODY_DYNAMIC &&
           (joint->has_motor || joint->spring.frequency > 0 || joint->break_force > 0) &&
           (is_networked(world, joint->a) || is_networked(world, joint->b));
}

rtk_entity api_spawn(lua_State *lua, int index, bool networked, rtk_client_id owner) {
    rtk_world *world = api_writable_world(lua);
    index = lua_absindex(lua, index);
    const rtk_value *keys = api_value(lua, (api_argument){index, "spawn's argument", 0});
    rtk_entity_def def;
    read_spawn(lua, keys, &def);
    if (networked && !rtk_value_find(keys, "networked")) def.networked = true;
    if (networked && !rtk_value_find(keys, "owner")) def.owner = owner;
    if (!rtk_value_find(keys, "networked") && must_share_joint(world, &def)) def.networked = true;
    if (rtk_value_find(keys, "model")) api_note_model(lua, def.model);

    const rtk_entity_def whole = def;
    const bool overrides = def.prefab && rtk_value_find(keys, "components");
    if (overrides) def.component_count = 0;
    rtk_entity entity = 0;
    const char *name = def.name ? def.name : def.prefab;
    if (reload_recall_spawn(lua, name, &entity)) return entity;
    actor_choose(lua);
    const rtk_result result = rtk_spawn(world, &def, &entity);
    /* A client that doesn't predict leaves the spawn to the server. */
    if (result == RTK_NOT_SIMULATED) return 0;
    api_check(lua, result);
    reload_note_spawn(lua, name, entity);
    if (overrides) override_components(lua, index, entity, &whole);
    return entity;
}

static int spawn(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    return api_push_entity(lua, api_spawn(lua, 1, false, 0));
}

typedef struct effect_options {
    rtk_entity source;
    rtk_vec3 position;
    float strength;
} effect_options;

static int effect(lua_State *lua) {
    static const rtk_option rows[] = {
        {RTK_OPTION(effect_options, source, ENTITY)},
        {RTK_OPTION(effect_options, position, VEC3)},
        {RTK_OPTION(effect_options, strength, FLOAT)},
        {0},
    };
    rtk_world *world = api_writable_world(lua);
    const char *name = api_check_text(lua, 1);
    effect_options options = {.strength = 1};
    const rtk_value *keys = api_read_keys(lua, (api_argument){2, "effect", 0}, rows, &options);
    if (options.source && !rtk_value_find(keys, "position"))
        options.position = rtk_get_motion(world, options.source).position;
    api_check(lua, rtk_effect(world, name, options.source, options.position, options.strength));
    return 0;
}

static int switch_scene(lua_State *lua, const char *name) {
    rtk_script *script = script_of(lua);
    const rtk_world *world = api_writable_world(lua);
    if (!rtk_is_authority(world) || rtk_is_replaying(world) || script->reload.is_loading)
        return api_push_bool(lua, rtk_is_authority(world));
    const rtk_scene *scene = script->scene;
    if (name) {
        rtk_error error = {0};
        if (!sandbox_is_project_file(name)) script_raise(lua, "load_scene: \"%.64s\" is outside the project", name);
        if (!script->def.load_scene) script_raise(lua, "load_scene: this program can only restart its scene");
        if (script->def.load_scene(script->def.user, name, &scene, &error) != RTK_OK)
            script_raise(lua, "load_scene: %s", error.message);
    }
    api_check(lua, rtk_load_scene(script->peer, scene));
    script->scene = scene;
    return api_push_bool(lua, true);
}

static int restart_scene(lua_State *lua) { return switch_scene(lua, NULL); }

static int load_scene(lua_State *lua) { return switch_scene(lua, api_check_text(lua, 1)); }

const luaL_Reg API_WORLD_GLOBALS[] = {
    {"tick", tick},
    {"tick_rate", tick_rate},
    {"is_replaying", is_replaying},
    {"is_bot", is_bot},
    {"find", find},
    {"players", players},
    {"local_player", local_player},
    {"local_id", local_id},
    {"avatar", avatar},
    {"spawn", spawn},
    {"effect", effect},
    {"restart_scene", restart_scene},
    {"load_scene", load_scene},
    {0},
};
