/* Notes the values that a script's files leave behind as they load, so that a reload can tell them from those that the
 * game has set since. */
#include "reload/reload.h"
#include "sandbox/sandbox.h"

/* Places on the stack, and how many objects wait in the list at `pending`. */
typedef struct census {
    lua_State *lua;
    int copies, variables, pending;
    lua_Integer count;
} census;

void table_push_copy(lua_State *lua, int table) {
    table = lua_absindex(lua, table);
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, table); lua_rawset(lua, -4)) {
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
    }
}

void table_set_metatable(lua_State *lua, int table) {
    bool finalizes = false;
    if (lua_istable(lua, -1)) {
        lua_pushliteral(lua, "__gc");
        finalizes = lua_rawget(lua, -2) != LUA_TNIL;
        lua_pop(lua, 1);
    }
    if (finalizes)
        lua_pop(lua, 1);
    else
        lua_setmetatable(lua, table);
}

int baseline_push_holder(lua_State *lua, int variable) {
    variable = lua_absindex(lua, variable);
    lua_rawgeti(lua, variable, VARIABLE_INDEX);
    const int index = (int)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    lua_rawgeti(lua, variable, VARIABLE_FUNCTION);
    return index;
}

/* Pops the value. */
static void enlist(census *self) {
    if (lua_istable(self->lua, -1) || is_script_function(self->lua, -1))
        lua_rawseti(self->lua, self->pending, ++self->count);
    else
        lua_pop(self->lua, 1);
}

/* A copy of a weak table would keep its contents alive, so it is noted as empty. */
static void note_table(census *self, int table) {
    lua_State *lua = self->lua;
    if (luaL_getmetafield(lua, table, "__mode") != LUA_TNIL)
        lua_newtable(lua);
    else
        table_push_copy(lua, table);
    const int copy = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, copy);) enlist(self);
    if (lua_getmetatable(lua, table)) enlist(self);
}

static void note_variable(const census *self, int function, int index, const char *key) {
    lua_State *lua = self->lua;
    const int type = lua_getfield(lua, self->variables, key);
    if (type == LUA_TNIL) {
        lua_createtable(lua, 3, 0);
        lua_pushvalue(lua, function);
        lua_rawseti(lua, -2, VARIABLE_FUNCTION);
        lua_pushinteger(lua, index);
        lua_rawseti(lua, -2, VARIABLE_INDEX);
        lua_getupvalue(lua, function, index);
        lua_rawseti(lua, -2, VARIABLE_LOADED);
        lua_setfield(lua, self->variables, key);
    } else if (type == LUA_TTABLE) {
        const int known = baseline_push_holder(lua, -1);
        if (lua_upvalueid(lua, -1, known) == lua_upvalueid(lua, function, index)) return;
        lua_pushboolean(lua, false);
        lua_setfield(lua, self->variables, key);
    }
}

static void note_function(census *self, int function) {
    lua_State *lua = self->lua;
    lua_Debug about;
    lua_pushvalue(lua, function);
    lua_getinfo(lua, ">S", &about);
    const char *name = NULL;
    for (int i = 1; (name = lua_getupvalue(lua, function, i)) != NULL; i++, lua_settop(lua, function)) {
        enlist(self);
        if (about.source[0] == '@') note_variable(self, function, i, lua_pushfstring(lua, "%s:%s", about.source, name));
    }
    lua_pushboolean(lua, true);
}

void baseline_extend(lua_State *lua, int baseline) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    const int root = lua_gettop(lua), object = root + 4;
    census self = {lua, root + 1, root + 2, root + 3, 0};
    lua_rawgeti(lua, baseline, BASELINE_COPIES);
    lua_rawgeti(lua, baseline, BASELINE_VARIABLES);
    lua_newtable(lua);
    lua_pushvalue(lua, root);
    for (enlist(&self); self.count > 0; lua_settop(lua, self.pending)) {
        lua_rawgeti(lua, self.pending, self.count--);
        lua_pushvalue(lua, object);
        if (lua_rawget(lua, self.copies) != LUA_TNIL) continue;
        lua_pop(lua, 1);
        (lua_istable(lua, object) ? note_table : note_function)(&self, object);
        lua_pushvalue(lua, object);
        lua_insert(lua, -2);
        lua_rawset(lua, self.copies);
    }
    lua_settop(lua, root - 1);
}

void baseline_push(lua_State *lua) {
    lua_createtable(lua, 2, 0);
    const int baseline = lua_gettop(lua);
    for (int field = BASELINE_COPIES; field <= BASELINE_VARIABLES; field++) {
        lua_newtable(lua);
        lua_rawseti(lua, baseline, field);
    }
    lua_pushglobaltable(lua);
    baseline_extend(lua, baseline);
    lua_getfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    baseline_extend(lua, baseline);
}

void reload_note_module(lua_State *lua, const char *path) {
    const rtk_script *script = script_of(lua);
    if (!script->reload.has_baseline || script->reload.is_loading) return;
    const int value = lua_gettop(lua);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LATE_MODULES);
    lua_pushboolean(lua, true);
    lua_setfield(lua, -2, path);
    lua_getfield(lua, LUA_REGISTRYINDEX, BASELINE);
    lua_pushvalue(lua, value);
    if (script->limits.bytes <= script->def.max_bytes / BASELINE_SHARE) baseline_extend(lua, value + 2);
    lua_settop(lua, value);
}
