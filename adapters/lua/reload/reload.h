/* Replacing a running script's code. docs/reference/reloading.md has the rules. */
#ifndef LUA_RELOAD_H
#define LUA_RELOAD_H

#include "script.h"

#define RELOAD_RPC "rtk.reload"

static inline bool reload_is_possible(const rtk_script *script) {
    return script->def.takes_reloads || script->def.sends_reloads;
}

/* Whether clients get this peer's scripts, in place of having theirs compared. */
static inline bool reload_is_source(const rtk_script *script) {
    return script->def.sends_reloads && rtk_is_authority(script->world);
}

/* sources.c. Sources are a list of files, each a name as text and its bytes as a blob. */
/* False at the end of the list, or where it is malformed, which fails the reader. */
bool sources_next(byte_reader *in, char name[SCRIPT_FILE_NAME_BYTES], byte_reader *text);
bool sources_find(const byte_writer *sources, const char *name, byte_reader *text);
/* As the def's `read_file`, but of the version that is running. */
rtk_result script_read_file(const rtk_script *script, const char *name, const char **bytes, size_t *size,
                            rtk_error *error);

/* baseline.c. A baseline is a table with these two fields, and says what the top level of the files left behind. */
enum {
    BASELINE_COPIES = 1, /* A copy of each table, by the table; and `true` by each function. */
    BASELINE_VARIABLES   /* Each local that functions share, by "file:name"; `false` for a name that several have. */
};
enum { VARIABLE_FUNCTION = 1, VARIABLE_INDEX, VARIABLE_LOADED };
/* A baseline about doubles what it notes, and must not be what takes a script past its limit. */
enum { BASELINE_SHARE = 8 };
/* In the registry. */
#define BASELINE "retick.baseline"
#define LATE_MODULES "retick.late_modules"
static inline bool is_script_function(lua_State *lua, int index) {
    return lua_isfunction(lua, index) && !lua_iscfunction(lua, index);
}
/* Pushes a baseline of the globals and modules. */
void baseline_push(lua_State *lua);
/* Adds what the value on top of the stack leads to, and pops it. */
void baseline_extend(lua_State *lua, int baseline);
/* `require` has run a module, whose value is on top of the stack. */
void reload_note_module(lua_State *lua, const char *path);
/* Pushes the variable's function, and returns which of its upvalues the variable is. */
int baseline_push_holder(lua_State *lua, int variable);
void table_push_copy(lua_State *lua, int table);
/* As lua_setmetatable, but it leaves out one that has gained a `__gc`, which the sandbox never lets run. */
void table_set_metatable(lua_State *lua, int table);

/* merge.c: carries what the game has changed since the first baseline over to the code of the second. The globals are
 * the running game's, and the registry's modules are the new code's. */
void reload_merge(lua_State *lua, int old_baseline, int new_baseline, int old_modules);

/* swap.c */
/* Around the first run of main.lua. */
void reload_before_main(lua_State *lua);
void reload_after_main(lua_State *lua);
/* Runs the sources in place of the present ones, which it gives back in their stead. A failure is logged, and leaves
 * both as they were. */
bool reload_swap(rtk_script *script, byte_writer *sources);

/* top_level.c: keeps a file's top level from doubling its entities and sounds. */
/* True when an earlier run of the file has made this spawn, whose entity it gives. */
bool reload_recall_spawn(lua_State *lua, const char *name, rtk_entity *entity);
void reload_note_spawn(lua_State *lua, const char *name, rtk_entity entity);
void reload_note_sound(lua_State *lua, uint64_t id);
void reload_begin_top_level(lua_State *lua);
void reload_end_top_level(lua_State *lua, bool has_loaded);

/* transfer.c */
void reload_greet(rtk_script *script, rtk_client_id client);
void reload_receive(rtk_script *script, const rtk_event *event);

#endif
