/* An RPC's arguments as bytes. docs/reference/lua.md has the format. The decoder trusts none of them. */
#include "api/api.h"
#include "sandbox/sandbox.h"

#include <math.h>

enum { TAG_FALSE, TAG_TRUE, TAG_INTEGER, TAG_DOUBLE, TAG_STRING, TAG_ENTITY, TAG_TABLE };

/* Lua's hash of a number has no seed, so a sender could make many keys collide. Lists aren't hashed. */
enum { MAX_SPARSE_KEYS = 4096 };

typedef struct encoder {
    lua_State *lua;
    rtk_script *script;
    uint32_t sparse_keys;
    const void *open[API_DEEPEST_ARGUMENTS]; /* The tables that the value is in. */
} encoder;

static void put(const encoder *self, const void *bytes, size_t size) {
    byte_writer *packet = &self->script->packet.bytes;
    const size_t most = rtk_peer_settings(self->script->peer)->max_message_bytes;
    if (size > most - packet->size)
        script_raise(self->lua, "the arguments pass the limit of %zu bytes (%g MiB) for a message", most,
                     (double)most / (1 << 20));
    write_bytes(packet, bytes, size);
    if (packet->failed) script_raise(self->lua, "out of memory for the arguments");
}

static void put_varint(const encoder *self, uint64_t number) {
    uint8_t bytes[10];
    byte_writer out = writer_on(bytes, sizeof bytes);
    write_varint(&out, number);
    put(self, bytes, out.size);
}

static void put_number(const encoder *self) {
    uint8_t bytes[11];
    byte_writer out = writer_on(bytes, sizeof bytes);
    write_u8(&out, lua_isinteger(self->lua, -1) ? TAG_INTEGER : TAG_DOUBLE);
    if (lua_isinteger(self->lua, -1))
        write_signed(&out, lua_tointeger(self->lua, -1));
    else
        write_f64(&out, lua_tonumber(self->lua, -1));
    put(self, bytes, out.size);
}

static void put_entity(const encoder *self) {
    script_packet *packet = &self->script->packet;
    if (packet->entity_count == RTK_MAX_RPC_ENTITIES)
        script_raise(self->lua, "the arguments pass the limit of %d entities", RTK_MAX_RPC_ENTITIES);
    put_varint(self, TAG_ENTITY);
    put_varint(self, packet->entity_count);
    packet->entities[packet->entity_count++] = api_to_entity(self->lua, -1);
}

static void put_value(encoder *self, uint32_t depth);

static bool is_listed(lua_State *lua, lua_Integer length) {
    return lua_isinteger(lua, -1) && lua_tointeger(lua, -1) >= 1 && lua_tointeger(lua, -1) <= length;
}

static void put_table(encoder *self, uint32_t depth) { // NOLINT(misc-no-recursion): at most max_depth deep
    lua_State *lua = self->lua;
    const int table = lua_gettop(lua);
    for (uint32_t i = 0; i < depth; i++)
        if (self->open[i] == lua_topointer(lua, table))
            script_raise(lua, "the arguments hold a cycle: a table is inside itself");
    if (depth == self->script->def.max_depth)
        script_raise(lua, "the arguments pass the limit of %u nested tables", depth);
    self->open[depth] = lua_topointer(lua, table);

    const lua_Integer count = sandbox_push_keys(lua, table);
    lua_Integer length = 0;
    for (; lua_rawgeti(lua, table, length + 1) != LUA_TNIL; length++) lua_pop(lua, 1);
    lua_pop(lua, 1);
    put_varint(self, TAG_TABLE);
    put_varint(self, (uint64_t)length);
    put_varint(self, (uint64_t)(count - length));
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(lua, table, i);
        put_value(self, depth + 1);
    }
    for (lua_Integer i = 1; i <= count; i++, lua_settop(lua, table + 1)) {
        const int type = lua_rawgeti(lua, table + 1, i);
        if (is_listed(lua, length)) continue;
        if (type == LUA_TTABLE) script_raise(lua, "the arguments can't have a table as a key");
        if (type == LUA_TNUMBER && ++self->sparse_keys > MAX_SPARSE_KEYS)
            script_raise(lua, "the arguments pass the limit of %d number keys outside lists", MAX_SPARSE_KEYS);
        lua_pushvalue(lua, -1);
        put_value(self, depth + 1);
        lua_rawget(lua, table);
        put_value(self, depth + 1);
    }
    lua_settop(lua, table);
}

/* Pops the value. */
static void put_value(encoder *self, uint32_t depth) { // NOLINT(misc-no-recursion): at most max_depth deep
    lua_State *lua = self->lua;
    luaL_checkstack(lua, 6, NULL);
    switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN: put_varint(self, lua_toboolean(lua, -1) ? TAG_TRUE : TAG_FALSE); break;
    case LUA_TNUMBER: put_number(self); break;
    case LUA_TLIGHTUSERDATA: put_entity(self); break;
    case LUA_TTABLE: put_table(self, depth); break;
    case LUA_TSTRING:
        put_varint(self, TAG_STRING);
        put_varint(self, lua_rawlen(lua, -1));
        put(self, lua_tostring(lua, -1), (size_t)lua_rawlen(lua, -1));
        break;
    default: script_raise(lua, "the arguments can't hold a %s; send plain data and entities", luaL_typename(lua, -1));
    }
    lua_pop(lua, 1);
}

void api_encode(lua_State *lua, int index) {
    encoder self = {.lua = lua, .script = script_of(lua)};
    writer_clear(&self.script->packet.bytes);
    self.script->packet.entity_count = 0;
    if (lua_isnoneornil(lua, index)) return;
    lua_pushvalue(lua, index);
    put_value(&self, 0);
    sandbox_charge(lua, self.script->packet.bytes.size / 8);
}

typedef struct decoder {
    lua_State *lua;
    const rtk_event *event;
    byte_reader in;
    uint32_t sparse_keys;
} decoder;

static bool take_value(decoder *self, uint32_t depth);

/* The counts are the sender's claims, so they reserve no memory. */
static bool take_table(decoder *self, uint64_t length, uint32_t depth) { // NOLINT(misc-no-recursion): max_depth
    lua_State *lua = self->lua;
    const uint64_t pairs = read_varint(&self->in);
    if (depth == script_of(lua)->def.max_depth || self->in.failed) return false;
    lua_newtable(lua);
    for (uint64_t i = 0; i < length; i++) {
        if (!take_value(self, depth + 1)) return false;
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    for (uint64_t i = 0; i < pairs; i++) {
        if (!take_value(self, depth + 1) || lua_istable(lua, -1)) return false;
        const bool is_number = lua_type(lua, -1) == LUA_TNUMBER;
        if (is_number && (isnan(lua_tonumber(lua, -1)) || ++self->sparse_keys > MAX_SPARSE_KEYS)) return false;
        if (!take_value(self, depth + 1)) return false;
        /* An entity that this peer can't see is nil. */
        if (lua_isnil(lua, -2))
            lua_pop(lua, 2);
        else
            lua_rawset(lua, -3);
    }
    return true;
}

static bool take_value(decoder *self, uint32_t depth) { // NOLINT(misc-no-recursion): at most max_depth deep
    lua_State *lua = self->lua;
    luaL_checkstack(lua, 3, NULL);
    const uint8_t tag = read_u8(&self->in);
    if (self->in.failed || tag > TAG_TABLE) return false;
    if (tag == TAG_DOUBLE) {
        lua_pushnumber(lua, read_f64(&self->in));
        return !self->in.failed;
    }
    if (tag <= TAG_TRUE) return api_push_bool(lua, tag == TAG_TRUE);

    const uint64_t number = read_varint(&self->in);
    if (self->in.failed) return false;
    if (tag == TAG_TABLE) return take_table(self, number, depth);
    if (tag == TAG_INTEGER) return api_push_integer(lua, unzigzag(number));
    if (tag == TAG_ENTITY)
        return number < self->event->entity_count && api_push_entity(lua, self->event->entities[number]);
    const uint8_t *text = read_bytes(&self->in, number);
    if (text) lua_pushlstring(lua, (const char *)text, (size_t)number);
    return text != NULL;
}

bool api_decode(lua_State *lua, const rtk_event *event) {
    if (event->data_size == 0) {
        lua_newtable(lua);
        return true;
    }
    const int top = lua_gettop(lua);
    decoder self = {lua, event, reader_on(event->data, event->data_size), 0};
    if (take_value(&self, 0) && reader_left(&self.in) == 0) return true;
    lua_settop(lua, top);
    return false;
}
