/* Keys, mouse, gamepad, camera, text and quitting. With no window, nothing is pressed, shown or ended. */
#include "api/api.h"

static const char USE_INPUT[] = "read it in on_input, and use e:input() here";

/* on_input runs before each of a frame's ticks, and what happened in the frame must count in only one of them. */
static bool is_repeat(const rtk_script *script) { return script->in_input && script->input_samples > 0; }

static rtk_script_key read_key(lua_State *lua, const char *function) {
    const rtk_script *script = script_of(lua);
    api_refuse_in_tick(lua, function, USE_INPUT);
    const char *name = api_check_key_name(lua, 1);
    rtk_script_key key = {0};
    if (script->def.read_key) script->def.read_key(script->def.user, name, &key);
    if (is_repeat(script)) key.just_pressed = key.just_released = false;
    return key;
}

static int is_key_down(lua_State *lua) { return api_push_bool(lua, read_key(lua, "is_key_down").down); }

static int is_key_just_pressed(lua_State *lua) {
    return api_push_bool(lua, read_key(lua, "is_key_just_pressed").just_pressed);
}

static int is_key_just_released(lua_State *lua) {
    return api_push_bool(lua, read_key(lua, "is_key_just_released").just_released);
}

static rtk_script_devices read_devices(lua_State *lua, const char *function) {
    const rtk_script *script = script_of(lua);
    api_refuse_in_tick(lua, function, USE_INPUT);
    rtk_script_devices devices = {0};
    if (script->def.read_devices) script->def.read_devices(script->def.user, &devices);
    if (is_repeat(script)) {
        devices.mouse_motion = (rtk_vec2){0};
        devices.wheel = 0;
    }
    return devices;
}

static int mouse(lua_State *lua) {
    const rtk_script_devices devices = read_devices(lua, "mouse");
    api_push_vec2(lua, devices.mouse);
    api_set_number(lua, "dx", devices.mouse_motion.x);
    api_set_number(lua, "dy", devices.mouse_motion.y);
    api_set_number(lua, "wheel", devices.wheel);
    return 1;
}

static int gamepad(lua_State *lua) {
    const rtk_script_devices devices = read_devices(lua, "gamepad");
    lua_createtable(lua, 0, 5);
    api_set_bool(lua, "connected", devices.has_gamepad);
    api_push_vec2(lua, devices.left_stick);
    lua_setfield(lua, -2, "left");
    api_push_vec2(lua, devices.right_stick);
    lua_setfield(lua, -2, "right");
    api_set_number(lua, "left_trigger", devices.left_trigger);
    api_set_number(lua, "right_trigger", devices.right_trigger);
    return 1;
}

static int set_camera(lua_State *lua) {
    static const rtk_option rows[] = {
        {RTK_OPTION(rtk_script_camera, follow, ENTITY)},
        {RTK_OPTION(rtk_script_camera, position, VEC3)},
        {RTK_OPTION(rtk_script_camera, target, VEC3)},
        {RTK_OPTION(rtk_script_camera, fov_deg, FLOAT), .low = 1, .high = 179},
        {RTK_OPTION(rtk_script_camera, capture_mouse, BOOL)},
        {0},
    };
    const rtk_script_def *def = &script_of(lua)->def;
    api_refuse_in_tick(lua, "set_camera", "call it from on_update");
    rtk_script_camera camera = {.position = {0, 6, 10}, .fov_deg = 60};
    api_read_keys(lua, (api_argument){1, "camera", 0}, rows, &camera);
    if (def->set_camera) def->set_camera(def->user, lua_isnoneornil(lua, 1) ? NULL : &camera);
    return 0;
}

static int draw_text(lua_State *lua) {
    enum { TEXT_BYTES = 4096 };
    static const char *const aligns[] = {"left", "center", "right", NULL};
    static const rtk_option rows[] = {
        {"x", RTK_OPTION_FLOAT, .offset = offsetof(rtk_script_text, at.x)},
        {"y", RTK_OPTION_FLOAT, .offset = offsetof(rtk_script_text, at.y)},
        {"align", .type = RTK_OPTION_SPECIAL},
        {RTK_OPTION(rtk_script_text, size, FLOAT), .high = 1},
        {RTK_OPTION(rtk_script_text, color, COLOR)},
        {RTK_OPTION(rtk_script_text, position, VEC3)},
        {0},
    };
    const rtk_script_def *def = &script_of(lua)->def;
    api_refuse_in_tick(lua, "draw_text", "call it from on_update");
    size_t size = 0;
    const char *raw = luaL_checklstring(lua, 1, &size);
    if (size > TEXT_BYTES) script_raise(lua, "draw_text: the text has %zu bytes; the limit is %d", size, TEXT_BYTES);
    rtk_script_text text = {.at = {0.02F, 0.02F}, .size = 0.035F, .color = 0xffffffff};
    const rtk_value *keys = api_read_keys(lua, (api_argument){2, "options", 0}, rows, &text);
    text.in_world = rtk_value_find(keys, "position") != NULL;
    uint32_t align = text.in_world ? 1 : 0;
    api_read_special(lua, keys, &(rtk_option){"align", RTK_OPTION_CHOICE, .choices = aligns}, &align);
    text.align = 0.5F * (float)align;
    if (text.size == 0) script_raise(lua, "options.size is 0; use a number above 0");
    if (!text.in_world) api_warn_of_pixels(lua, text.at.x, text.at.y);
    if (!def->draw_text) return 0;
    char *safe = lua_newuserdatauv(lua, 4 * size + 1, 0);
    text_escape(safe, raw, size, "\n");
    text.text = safe;
    def->draw_text(def->user, &text);
    return 0;
}

static int quit(lua_State *lua) {
    const rtk_script_def *def = &script_of(lua)->def;
    api_refuse_in_tick(lua, "quit", "call it from on_update");
    if (def->quit) def->quit(def->user);
    return 0;
}

const luaL_Reg API_WINDOW_GLOBALS[] = {
    {"is_key_down", is_key_down},
    {"is_key_just_pressed", is_key_just_pressed},
    {"is_key_just_released", is_key_just_released},
    {"mouse", mouse},
    {"gamepad", gamepad},
    {"set_camera", set_camera},
    {"draw_text", draw_text},
    {"quit", quit},
    {0},
};
