/* Joins new code to a running game's variables.
 *
 * Each global, file-level local and field has three values: the one that the old code loaded, the game's present one,
 * and the one that the new code loaded. The present one stays if the game has changed it. A table that both versions
 * make keeps its identity and is merged field by field, so objects that the game made get their class's new methods.
 * Last, every reference to a table or function that has been replaced is pointed at the one that stays. */
#include "reload/reload.h"
#include "sandbox/sandbox.h"

/* Each int is a table's place on the stack. */
typedef struct merger {
    lua_State *lua;
    int old_copies, new_copies;
    int replacements; /* The old table by its new twin, and the new function by the old. */
    int cells;        /* The old variable, by the upvalue id of the new. */
    int seen, pending;
    lua_Integer count; /* Of `pending`. */
} merger;

static int push_entry(lua_State *lua, int table, int key) {
    lua_pushvalue(lua, key);
    return lua_rawget(lua, table);
}

static bool has_entry(lua_State *lua, int table, int key) {
    const bool found = push_entry(lua, table, key) != LUA_TNIL;
    lua_pop(lua, 1);
    return found;
}

static void set_entry(lua_State *lua, int table, int key, int value) {
    value = lua_absindex(lua, value);
    lua_pushvalue(lua, key);
    lua_pushvalue(lua, value);
    lua_rawset(lua, table);
}

static void enqueue(merger *self, int index) {
    lua_pushvalue(self->lua, index);
    lua_rawseti(self->lua, self->pending, ++self->count);
}

/* Takes two values as versions of one thing. */
static void match(merger *self, int old, int fresh) {
    lua_State *lua = self->lua;
    if (!has_entry(lua, self->old_copies, old) || has_entry(lua, self->new_copies, old)) return;
    if (!has_entry(lua, self->new_copies, fresh) || has_entry(lua, self->old_copies, fresh)) return;
    if (lua_type(lua, old) != lua_type(lua, fresh)) return;
    if (lua_isfunction(lua, old)) {
        set_entry(lua, self->replacements, old, fresh);
    } else if (!has_entry(lua, self->seen, old) && !has_entry(lua, self->replacements, fresh)) {
        set_entry(lua, self->seen, old, fresh);
        set_entry(lua, self->replacements, fresh, old);
        enqueue(self, old);
    }
}

/* Replaces the present, old and new values on top of the stack by the one that stays. */
static void choose(merger *self) {
    lua_State *lua = self->lua;
    const int fresh = lua_gettop(lua), old = fresh - 1, present = fresh - 2;
    match(self, old, fresh);
    /* A module that a hook required may have defined the function. */
    const bool is_late_code = lua_isnil(lua, old) && is_script_function(lua, present) && is_script_function(lua, fresh);
    if (is_late_code || lua_rawequal(lua, present, old)) lua_copy(lua, fresh, present);
    lua_settop(lua, present);
}

static void merge_fields(merger *self, int table, int twin) {
    lua_State *lua = self->lua;
    const int old = lua_gettop(lua) + 1, fresh = old + 1, key = old + 2;
    push_entry(lua, self->old_copies, table);
    push_entry(lua, self->new_copies, twin);
    for (int keys = old; keys <= fresh; keys++) {
        for (lua_pushnil(lua); lua_next(lua, keys); lua_settop(lua, key)) {
            if (keys == fresh && has_entry(lua, old, key)) continue;
            push_entry(lua, table, key);
            push_entry(lua, old, key);
            push_entry(lua, fresh, key);
            choose(self);
            set_entry(lua, table, key, -1);
        }
    }
    lua_settop(lua, old - 1);
}

static void merge_tables(merger *self) {
    lua_State *lua = self->lua;
    const int table = lua_gettop(lua) + 1, twin = table + 1;
    for (lua_Integer next = 1; next <= self->count; next++, lua_settop(lua, table - 1)) {
        lua_rawgeti(lua, self->pending, next);
        push_entry(lua, self->seen, table);
        merge_fields(self, table, twin);
        if (!lua_getmetatable(lua, twin)) continue;
        if (lua_getmetatable(lua, table)) {
            match(self, twin + 2, twin + 1);
            if (!has_entry(lua, self->old_copies, twin + 2)) continue;
            lua_pop(lua, 1);
        }
        table_set_metatable(lua, table);
    }
    self->count = 0;
}

static void merge_variables(merger *self, int old_baseline, int new_baseline) {
    lua_State *lua = self->lua;
    const int olds = lua_gettop(lua) + 1, news = olds + 1, name = olds + 2, fresh = olds + 3, old = olds + 4;
    lua_rawgeti(lua, old_baseline, BASELINE_VARIABLES);
    lua_rawgeti(lua, new_baseline, BASELINE_VARIABLES);
    for (lua_pushnil(lua); lua_next(lua, news); lua_settop(lua, name)) {
        if (push_entry(lua, olds, name) != LUA_TTABLE || !lua_istable(lua, fresh)) continue;
        const int index = baseline_push_holder(lua, old);
        lua_getupvalue(lua, old + 1, index);
        lua_rawgeti(lua, old, VARIABLE_LOADED);
        lua_rawgeti(lua, fresh, VARIABLE_LOADED);
        choose(self);
        lua_setupvalue(lua, old + 1, index);
        const int new_index = baseline_push_holder(lua, fresh);
        const void *cell = lua_upvalueid(lua, -1, new_index);
        lua_pushvalue(lua, old);
        lua_rawsetp(lua, self->cells, cell);
    }
    lua_settop(lua, olds - 1);
}

static void match_modules(merger *self, int old_modules) {
    lua_State *lua = self->lua;
    const int modules = lua_gettop(lua) + 1, path = modules + 1;
    lua_getfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    for (lua_pushnil(lua); lua_next(lua, modules); lua_settop(lua, path)) {
        push_entry(lua, old_modules, path);
        match(self, path + 2, path + 1);
    }
    lua_pop(lua, 1);
}

/* Puts its replacement in the place of the value on top of the stack, and has that visited. True if it had one. */
static bool redirect(merger *self) {
    lua_State *lua = self->lua;
    const int value = lua_gettop(lua);
    if (!lua_istable(lua, value) && !is_script_function(lua, value)) return false;
    const bool is_replaced = push_entry(lua, self->replacements, value) != LUA_TNIL;
    if (is_replaced) lua_copy(lua, -1, value);
    lua_pop(lua, 1);
    if (has_entry(lua, self->seen, value)) return is_replaced;
    set_entry(lua, self->seen, value, value);
    enqueue(self, value);
    return is_replaced;
}

static void redirect_table(merger *self, int table) {
    lua_State *lua = self->lua;
    const int fields = table + 1, key = table + 2, value = table + 3;
    table_push_copy(lua, table);
    for (lua_pushnil(lua); lua_next(lua, fields); lua_settop(lua, key)) {
        if (redirect(self)) set_entry(lua, table, key, value);
        lua_pushvalue(lua, key);
        if (!redirect(self)) continue;
        set_entry(lua, table, value + 1, value);
        lua_pushnil(lua);
        set_entry(lua, table, key, -1);
    }
    if (lua_getmetatable(lua, table) && redirect(self)) table_set_metatable(lua, table);
}

/* New functions share the old variables, so that those which the game still holds see the same ones. */
static void redirect_function(merger *self, int function) {
    lua_State *lua = self->lua;
    for (int i = 1; lua_getupvalue(lua, function, i); i++, lua_settop(lua, function)) {
        if (lua_rawgetp(lua, self->cells, lua_upvalueid(lua, function, i)) == LUA_TTABLE) {
            const int index = baseline_push_holder(lua, -1);
            lua_upvaluejoin(lua, function, i, -1, index);
        }
        lua_getupvalue(lua, function, i);
        if (redirect(self)) lua_setupvalue(lua, function, i);
    }
}

/* The baseline leads to the globals and modules, and its own copies must name the tables that stay. */
static void redirect_all(merger *self, int baseline) {
    lua_State *lua = self->lua;
    const int object = lua_gettop(lua) + 1;
    lua_newtable(lua);
    lua_replace(lua, self->seen);
    for (enqueue(self, baseline); self->count > 0; lua_settop(lua, object - 1)) {
        lua_rawgeti(lua, self->pending, self->count--);
        (lua_istable(lua, object) ? redirect_table : redirect_function)(self, object);
    }
}

void reload_merge(lua_State *lua, int old_baseline, int new_baseline, int old_modules) {
    luaL_checkstack(lua, 2 * LUA_MINSTACK, NULL);
    const int top = lua_gettop(lua), globals = top + 7;
    merger self = {lua, top + 1, top + 2, top + 3, top + 4, top + 5, top + 6, 0};
    lua_rawgeti(lua, old_baseline, BASELINE_COPIES);
    lua_rawgeti(lua, new_baseline, BASELINE_COPIES);
    for (int i = self.replacements; i <= self.pending; i++) lua_newtable(lua);
    lua_pushglobaltable(lua);
    match_modules(&self, old_modules);
    merge_fields(&self, globals, globals);
    merge_variables(&self, old_baseline, new_baseline);
    merge_tables(&self);
    redirect_all(&self, new_baseline);
    lua_settop(lua, top);
}
