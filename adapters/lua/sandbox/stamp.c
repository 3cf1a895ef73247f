/* Makes a small table of numbers by copying a model's hash part, which is faster than setting each key. */
#include "sandbox/stamp.h"

#include "sandbox/internals.h"

/* No write barrier is needed: the registry keeps the model, and so its keys and metatable, alive in every cycle. */
void sandbox_stamp(lua_State *lua, const void *model_key, const double *numbers) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, model_key);
    const Table *model = hvalue(s2v(TOP_OF(lua) - 1));
    TOP_OF(lua)--;
    const int size = sizenode(model);
    lua_createtable(lua, 0, size);
    Table *copy = hvalue(s2v(TOP_OF(lua) - 1));
    for (int i = 0; i < size; i++) {
        /* A node's link to the next of its chain is relative, so it holds in the copy. */
        copy->node[i] = model->node[i];
        TValue *value = gval(&copy->node[i]);
        if (ttisinteger(value)) setfltvalue(value, numbers[ivalue(value)]);
    }
    copy->lastfree = copy->node + (model->lastfree - model->node);
    copy->metatable = model->metatable;
}
