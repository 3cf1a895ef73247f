/* Rectangles, lines and images over the picture. With no window their arguments are checked, and nothing is shown. */
#include "api/api.h"

#include <math.h>

enum { MAX_RECT_WINDOWS = 1000, MAX_FILE_NAME_BYTES = 255 };

static const char USE_UPDATE[] = "call it from on_update";

const char *api_check_file_name(lua_State *lua, const char *function) {
    luaL_checktype(lua, 1, LUA_TSTRING);
    size_t size = 0;
    const char *name = lua_tolstring(lua, 1, &size);
    bool is_plain = size > 0 && size <= MAX_FILE_NAME_BYTES;
    for (size_t i = 0; is_plain && i < size; i++) is_plain = (unsigned char)name[i] >= ' ' && name[i] != 0x7f;
    if (!is_plain)
        script_raise(lua, "%s: a file's name has 1 to %d bytes, and no control characters; write / between folders",
                     function, MAX_FILE_NAME_BYTES);
    return name;
}

void api_warn_of_pixels(lua_State *lua, float x, float y) {
    /* Leaves room for what slides in from outside. */
    static const float FAR_WINDOWS = 4;
    if (fabsf(x) > FAR_WINDOWS || fabsf(y) > FAR_WINDOWS)
        api_warn_once(lua, "this is drawn far outside the window; places and sizes are fractions of it, from 0 to 1, "
                           "not pixels");
}

void api_note_model(lua_State *lua, const char *file) {
    const rtk_script_def *def = &script_of(lua)->def;
    if (file && file[0] && def->note_model) def->note_model(def->user, file);
}

static rtk_script_rect read_rect(lua_State *lua, int index) {
    static const char *const aligns[] = {"left", "center", "right", NULL};
    static const rtk_option rows[] = {
        {"x", RTK_OPTION_FLOAT, .offset = offsetof(rtk_script_rect, at.x)},
        {"y", RTK_OPTION_FLOAT, .offset = offsetof(rtk_script_rect, at.y)},
        {RTK_OPTION(rtk_script_rect, width, FLOAT), .high = MAX_RECT_WINDOWS},
        {RTK_OPTION(rtk_script_rect, height, FLOAT), .high = MAX_RECT_WINDOWS},
        {"align", .type = RTK_OPTION_SPECIAL},
        {RTK_OPTION(rtk_script_rect, color, COLOR)},
        {RTK_OPTION(rtk_script_rect, position, VEC3)},
        {0},
    };
    rtk_script_rect rect = {.width = -1, .height = -1, .color = 0xffffffff};
    const rtk_value *keys = api_read_keys(lua, (api_argument){index, "options", 0}, rows, &rect);
    rect.in_world = rtk_value_find(keys, "position") != NULL;
    uint32_t align = rect.in_world ? 1 : 0;
    api_read_special(lua, keys, &(rtk_option){"align", RTK_OPTION_CHOICE, .choices = aligns}, &align);
    rect.align = 0.5F * (float)align;
    if (!rect.in_world) api_warn_of_pixels(lua, rect.at.x, rect.at.y);
    if (!rect.in_world) api_warn_of_pixels(lua, rect.width, rect.height);
    return rect;
}

static int draw_rect(lua_State *lua) {
    const rtk_script_def *def = &script_of(lua)->def;
    api_refuse_in_tick(lua, "draw_rect", USE_UPDATE);
    const rtk_script_rect rect = read_rect(lua, 1);
    if (rect.width < 0 || rect.height < 0)
        script_raise(lua, "draw_rect: options.%s is missing; give it as a fraction of the window, such as 0.1",
                     rect.width < 0 ? "width" : "height");
    if (def->draw_rect) def->draw_rect(def->user, &rect);
    return 0;
}

static int draw_image(lua_State *lua) {
    const rtk_script_def *def = &script_of(lua)->def;
    api_refuse_in_tick(lua, "draw_image", USE_UPDATE);
    const char *file = api_check_file_name(lua, "draw_image");
    const rtk_script_rect rect = read_rect(lua, 2);
    if (def->draw_image) def->draw_image(def->user, file, &rect);
    return 0;
}

/* Returns whether the end is in the world: it is when it has a third number. */
static bool read_end(lua_State *lua, const rtk_value *keys, const char *name, rtk_vec3 *end) {
    const rtk_value *given = rtk_value_find(keys, name);
    if (!given)
        script_raise(lua, "draw_line: options.%s is missing; give { x, y } in the window, or { x, y, z } in the world",
                     name);
    const bool in_world = given->count > 2 || rtk_value_find(given, "z");
    api_read_special(lua, keys, &(rtk_option){name, .type = in_world ? RTK_OPTION_VEC3 : RTK_OPTION_VEC2}, end);
    if (!in_world) api_warn_of_pixels(lua, end->x, end->y);
    return in_world;
}

static int draw_line(lua_State *lua) {
    static const rtk_option rows[] = {
        {"from", .type = RTK_OPTION_SPECIAL},
        {"to", .type = RTK_OPTION_SPECIAL},
        {RTK_OPTION(rtk_script_line, thickness, FLOAT), .high = 1},
        {RTK_OPTION(rtk_script_line, color, COLOR)},
        {0},
    };
    const rtk_script_def *def = &script_of(lua)->def;
    api_refuse_in_tick(lua, "draw_line", USE_UPDATE);
    rtk_script_line line = {.thickness = 0.003F, .color = 0xffffffff};
    const rtk_value *keys = api_read_keys(lua, (api_argument){1, "options", 0}, rows, &line);
    line.in_world = read_end(lua, keys, "from", &line.from);
    if (read_end(lua, keys, "to", &line.to) != line.in_world)
        script_raise(lua, "draw_line: only one end has a z; give both one for a line in the world, or neither");
    if (def->draw_line) def->draw_line(def->user, &line);
    return 0;
}

const luaL_Reg API_DRAWING_GLOBALS[] = {
    {"draw_rect", draw_rect},
    {"draw_line", draw_line},
    {"draw_image", draw_image},
    {0},
};
