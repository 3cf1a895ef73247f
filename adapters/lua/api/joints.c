/* An entity's joint, with its motor and spring, and the hook for those that break. */
#include "api/api.h"

#include "retick/joint.h"

static const rtk_option *joint_row(const char *name) {
    return rtk_option_find(rtk_def_table(RTK_DEF_JOINT)->rows, name);
}

static int set_joint(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    rtk_joint_def def;
    rtk_joint_def_init(&def, sizeof def);
    def.kind = RTK_JOINT_NONE;
    if (lua_toboolean(lua, 2)) api_read(lua, (api_argument){2, "joint", entity}, rtk_def_table(RTK_DEF_JOINT), &def);
    return api_written(lua, rtk_set_joint(api_writable_world(lua), entity, def.kind == RTK_JOINT_NONE ? NULL : &def));
}

/* Reads the argument as that key of a joint. False when it is nil or false. */
static bool read_part(lua_State *lua, const char *name, rtk_joint_def *def) {
    rtk_joint_def_init(def, sizeof *def);
    if (!lua_toboolean(lua, 2)) return false;
    api_read(lua, (api_argument){2, name, api_self(lua)}, joint_row(name), def);
    return true;
}

static int set_motor(lua_State *lua) {
    rtk_joint_def def;
    const bool given = read_part(lua, "motor", &def);
    return api_written(lua, rtk_set_joint_motor(api_writable_world(lua), api_self(lua), given ? &def.motor : NULL));
}

static int set_spring(lua_State *lua) {
    rtk_joint_def def;
    const bool given = read_part(lua, "spring", &def);
    return api_written(lua, rtk_set_joint_spring(api_writable_world(lua), api_self(lua), given ? &def.spring : NULL));
}

static void set_drive_keys(lua_State *lua, const rtk_joint_def *def) {
    if (def->swing > 0) api_set_option(lua, joint_row("swing"), def);
    if (def->break_force > 0) api_set_option(lua, joint_row("break_force"), def);
    if (def->spring.frequency > 0) {
        api_push_options(lua, joint_row("spring")->rows, &def->spring);
        lua_setfield(lua, -2, "spring");
    }
    if (!def->has_motor) return;
    lua_createtable(lua, 0, 3);
    api_set_number(lua, "speed", def->motor.speed);
    api_set_number(lua, "max_force", def->motor.max_force);
    if (def->motor.has_target) api_set_number(lua, "target", def->motor.target);
    lua_setfield(lua, -2, "motor");
}

/* `position` is no key of a joint, so it is behind the table, which can then be given to `set_joint` or `spawn`. */
static void set_position(lua_State *lua, float position) {
    lua_createtable(lua, 0, 1);
    lua_createtable(lua, 0, 1);
    api_set_number(lua, "position", position);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

static int joint(lua_State *lua) {
    rtk_joint_def def;
    if (rtk_get_joint(api_world(lua), api_self(lua), &def, sizeof def) != RTK_OK) return api_push_entity(lua, 0);
    lua_newtable(lua);
    for (const rtk_option *row = rtk_def_table(RTK_DEF_JOINT)->rows; row->name; row++)
        if (row->offset < offsetof(rtk_joint_def, swing) && !(row->flags & RTK_OPTION_NO_KEY))
            api_set_option(lua, row, &def);
    set_drive_keys(lua, &def);
    set_position(lua, rtk_joint_position(api_world(lua), api_self(lua)));
    return 1;
}

void api_report_broken_joints(lua_State *lua, void *data) {
    (void)data;
    const rtk_world *world = api_world(lua);
    const rtk_broken_joint *list = NULL;
    const uint32_t count = rtk_broken_joints(world, &list);
    for (uint32_t i = 0; i < count; i++) {
        /* An earlier call may have despawned it. */
        if (!rtk_exists(world, list[i].holder)) continue;
        actor_begin_hook(script_of(lua), list[i].holder);
        lua_pushvalue(lua, 1);
        api_push_entity(lua, list[i].holder);
        lua_createtable(lua, 0, 3);
        api_set_entity(lua, "a", list[i].a);
        api_set_entity(lua, "b", list[i].b);
        api_set_number(lua, "force", list[i].force);
        lua_call(lua, 2, 0);
    }
}

const luaL_Reg API_JOINT_METHODS[] = {
    {"joint", joint}, {"set_joint", set_joint}, {"set_motor", set_motor}, {"set_spring", set_spring}, {0},
};
