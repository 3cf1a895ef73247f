/* Makes a script, and starts it on a peer. */
#include "api/api.h"
#include "reload/reload.h"
#include "sandbox/sandbox.h"

#include <string.h>

void rtk_script_def_init(rtk_script_def *def, size_t size) {
    const rtk_script_def defaults = {.max_instructions = 100000000,
                                     .max_bytes = (size_t)256 << 20,
                                     .max_depth = 32,
                                     .address = "127.0.0.1",
                                     .port = 7636};
    sized_write(def, size, &defaults, sizeof defaults);
}

rtk_result rtk_script_create(const rtk_script_def *def, rtk_script **script, rtk_error *error) {
    rtk_script_def full;
    rtk_script_def_init(&full, sizeof full);
    *script = NULL;
    if (!sized_read(&full, def)) return error_set(error, RTK_INVALID, "call rtk_script_def_init on the def first");
    if (full.max_depth < 1 || full.max_depth > API_DEEPEST_ARGUMENTS)
        return error_set(error, RTK_INVALID, "max_depth is %u; use 1 to %d", full.max_depth, API_DEEPEST_ARGUMENTS);
    if (full.max_instructions == 0 || full.max_bytes == 0)
        return error_set(error, RTK_INVALID, "max_instructions and max_bytes must be above 0");
    if (!full.address) full.address = "127.0.0.1";

    rtk_script *self = memory_resize(full.allocator, NULL, sizeof *self);
    if (!self) return error_set(error, RTK_NO_MEMORY, "out of memory for the script");
    memset(self, 0, sizeof *self);
    self->def = full;
    self->allocator = memory_allocator(full.allocator);
    self->packet.bytes = writer_growing(&self->allocator);
    *script = self;
    return RTK_OK;
}

static void close_state(rtk_script *script) {
    lua_State *lua = script->lua;
    script->lua = NULL;
    if (lua) {
        sandbox_free_key_indexes(lua);
        lua_close(lua);
    }
    script->order = (script_order){0};
    rtk_entity_reader_destroy(script->reader);
    script->reader = NULL;
    script->easing_count = 0;
    writer_free(&script->reload.sources);
    writer_free(&script->reload.incoming);
    script->reload = (script_reload){.incoming = writer_growing(&script->allocator)};
}

void rtk_script_destroy(rtk_script *script) {
    if (!script) return;
    close_state(script);
    writer_free(&script->packet.bytes);
    memory_free(&script->allocator, script->height_values);
    memory_free(&script->allocator, script->heights);
    memory_resize(script->def.allocator, script, 0);
}

static rtk_entity find_entity(void *user, const char *name) {
    const rtk_script *script = user;
    return rtk_find(script->world, name);
}

static rtk_result load_mesh(void *user, const char *name, const rtk_mesh **mesh, rtk_error *error) {
    const rtk_script *script = user;
    if (!sandbox_is_project_file(name)) return error_set(error, RTK_NOT_ALLOWED, "it is outside the project");
    return script->def.load_mesh(script->def.user, name, mesh, error);
}

static rtk_result load_heights(void *user, const char *name, const rtk_height_field **field, rtk_error *error) {
    const rtk_script *script = user;
    if (!sandbox_is_project_file(name)) return error_set(error, RTK_NOT_ALLOWED, "it is outside the project");
    return script->def.load_heights(script->def.user, name, field, error);
}

/* A call has one shape, which the world copies. */
static void *take_room(void *user, size_t bytes) {
    rtk_script *script = user;
    void *room = memory_resize(&script->allocator, script->heights, bytes);
    if (room) script->heights = room;
    return room;
}

static rtk_result create_reader(rtk_script *script, rtk_error *error) {
    rtk_entity_reader_def *source = &script->source;
    rtk_entity_reader_def_init(source, sizeof *source);
    source->schema = rtk_world_schema(script->world);
    source->allocator = script->def.allocator;
    source->user = script;
    source->find_entity = find_entity;
    source->load_mesh = script->def.load_mesh ? load_mesh : NULL;
    source->load_heights = script->def.load_heights ? load_heights : NULL;
    source->take_room = take_room;
    return rtk_entity_reader_create(source, &script->reader, error);
}

static void run_main(lua_State *lua, void *data) {
    rtk_script *script = data;
    for (int hook = 0; hook < HOOK_COUNT; hook++) {
        lua_pushstring(lua, SCRIPT_HOOKS[hook]);
        script->hook_names[hook] = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    sandbox_open(lua);
    api_open(lua);
    reload_before_main(lua);
    if (sandbox_load_file(lua, "main.lua")) lua_call(lua, 0, 0);
    script_warn_of_unknown_hooks(lua);
    reload_after_main(lua);
}

static void call_ready(lua_State *lua, void *data) {
    (void)data;
    lua_call(lua, 0, 0);
}

rtk_result rtk_script_attach(rtk_script *script, rtk_peer *peer, rtk_error *error) {
    if (script->call_depth > 0)
        return error_set(error, RTK_NOT_ALLOWED, "a script can't be attached from inside one of its callbacks");
    close_state(script);
    api_stop_sounds(script);
    script->peer = peer;
    script->world = rtk_peer_world(peer);
    script->scene = rtk_peer_settings(peer)->scene;
    script->random_state = script->def.seed;
    script->has_run_frame = script->has_switched = false;
    rtk_error cause;
    script_survey found = {.sources = writer_growing(&script->allocator)};
    const rtk_result shared = script_survey_modules(script, &found, &cause);
    script->reload.sources = found.sources;
    script->reload.shared_size = found.shared_size;
    script->reload.reads_sources = reload_is_source(script);
    script->has_own_store = found.assigns_store && !found.calls_store;
    if (shared == RTK_LIMIT) script_log(script, RTK_LOG_WARNING, "%s", cause.message);
    if (shared != RTK_OK && shared != RTK_LIMIT) return error_set(error, shared, "%s", cause.message);
    const rtk_result result = create_reader(script, error);
    if (result != RTK_OK) return result;
    script->lua = sandbox_create(script);
    if (!script->lua) return error_set(error, RTK_NO_MEMORY, "out of memory for the Lua state");

    if (!script_protect(script, "main.lua", run_main, script)) {
        close_state(script);
        return error_set(error, RTK_INVALID, "%s", script->errors.message);
    }
    script_call_hook(script, HOOK_READY, call_ready, NULL);
    return RTK_OK;
}

typedef struct file_check {
    const char *name;
    bool is_found;
} file_check;

static void compile_file(lua_State *lua, void *data) {
    file_check *check = data;
    check->is_found = sandbox_load_file(lua, check->name);
}

rtk_result rtk_script_check_file(rtk_script *script, const char *name, rtk_error *error) {
    if (!script->lua || script->call_depth > 0)
        return error_set(error, RTK_NOT_ALLOWED, "only a running script can check a file, between frames");
    file_check check = {.name = name};
    if (sandbox_is_project_file(name) && !script_protect(script, name, compile_file, &check))
        return error_set(error, RTK_INVALID, "%s", script->errors.message);
    return check.is_found ? RTK_OK : error_set(error, RTK_NOT_FOUND, "the project has no %.200s", name);
}

uint64_t rtk_script_error_count(const rtk_script *script) { return script->errors.count; }

const char *rtk_script_definitions(void) {
    static const unsigned char text[] = {
#include "definitions.inc"
        0};
    return (const char *)text;
}
