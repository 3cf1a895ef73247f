/* The network ids by which `pairs` orders entities.
 *
 * The world gives no id for an entity that is gone. But `next` finds its place by the last key alone, so an entity
 * must keep its place when a loop despawns it. The script therefore remembers the id of each entity that it is given.
 */
#include "sandbox/internals.h"

/* A gone entity is forgotten at the second sweep that finds it, and at least this many new ones lie between two. */
enum { ENTITIES_A_SWEEP = 4096 };

static const lua_Integer FOUND_GONE = (lua_Integer)1 << 32;
static const char IDS = 0; /* Its address is the registry's key of the table. */

static TValue *find_id(const rtk_script *script, rtk_entity entity) {
    const TValue *slot = luaH_getint(script->order.ids, (lua_Integer)entity);
    return isempty(slot) ? NULL : (TValue *)slot;
}

uint32_t sandbox_entity_id(lua_State *lua, rtk_entity entity) {
    const rtk_script *script = script_of(lua);
    const uint32_t id = rtk_network_id(script->world, entity);
    TValue *known = find_id(script, entity);
    if (known && id) setivalue(known, id);
    return known ? (uint32_t)ivalue(known) : id;
}

void sandbox_note_entity(lua_State *lua, rtk_entity entity) {
    script_order *order = &script_of(lua)->order;
    TValue id;
    setivalue(&id, sandbox_entity_id(lua, entity));
    if (find_id(script_of(lua), entity)) return;
    luaH_setint(lua, order->ids, (lua_Integer)entity, &id);
    if (order->until_sweep > 0) order->until_sweep--;
}

void sandbox_forget_entities(lua_State *lua) {
    rtk_script *script = script_of(lua);
    if (!script->order.ids || script->order.until_sweep > 0) return;
    script->order.until_sweep = ENTITIES_A_SWEEP;
    script->order.id_epoch++;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &IDS);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const rtk_entity entity = (rtk_entity)lua_tointeger(lua, -2);
        TValue *known = find_id(script, entity);
        if (rtk_exists(script->world, entity))
            script->order.until_sweep++;
        else if (ivalue(known) & FOUND_GONE)
            setempty(known);
        else
            val_(known).i |= FOUND_GONE;
    }
    lua_pop(lua, 1);
}

void sandbox_open_entity_order(lua_State *lua) {
    lua_newtable(lua);
    Table *ids = table_at(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &IDS);
    script_of(lua)->order.ids = ids;
    script_of(lua)->order.until_sweep = ENTITIES_A_SWEEP;
}
