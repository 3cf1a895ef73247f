/* The connection: its state, the actions, and what a server does to its clients. */
#include "api/api.h"

#include <stdlib.h>
#include <string.h>

static rtk_peer *peer_of(lua_State *lua) { return script_of(lua)->peer; }

static bool is_server(lua_State *lua) { return rtk_is_authority(api_world(lua)); }

static int net_is_server(lua_State *lua) { return api_push_bool(lua, is_server(lua)); }

static int net_is_client(lua_State *lua) {
    return api_push_bool(lua, !is_server(lua) && rtk_is_connected(peer_of(lua)));
}

static int net_is_connected(lua_State *lua) { return api_push_bool(lua, rtk_is_connected(peer_of(lua))); }

static uint32_t player_count(lua_State *lua) { return is_server(lua) ? rtk_clients(peer_of(lua), NULL, 0) : 0; }

static int net_player_count(lua_State *lua) { return api_push_integer(lua, player_count(lua)); }

static int net_clients(lua_State *lua) {
    const uint32_t count = player_count(lua);
    rtk_client_id *ids = lua_newuserdatauv(lua, count * sizeof *ids, 0);
    if (count > 0) rtk_clients(peer_of(lua), ids, count);
    lua_createtable(lua, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        lua_pushinteger(lua, ids[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int net_stats(lua_State *lua) {
    api_refuse_in_tick(lua, "net_stats", "call it from on_update");
    const rtk_client_id id = lua_isnoneornil(lua, 1) ? rtk_local_client(peer_of(lua), 0) : api_check_client(lua, 1);
    rtk_client_stats stats;
    for (uint32_t i = 0; rtk_get_client_stats(peer_of(lua), i, &stats, sizeof stats); i++) {
        if (stats.id != id || !stats.connected) continue;
        lua_createtable(lua, 0, 13);
        api_set_number(lua, "rtt_ms", stats.recent_rtt_ms);
        api_set_number(lua, "jitter_ms", stats.recent_jitter_ms);
        api_set_number(lua, "loss_pct", stats.recent_loss_pct);
        api_set_number(lua, "down_kbps", stats.recent_down_kbps);
        api_set_number(lua, "up_kbps", stats.recent_up_kbps);
        api_set_number(lua, "join_progress", stats.join_progress);
        api_set_integer(lua, "rollbacks", (lua_Integer)stats.rollbacks);
        api_set_integer(lua, "backlog_bytes", (lua_Integer)stats.backlog_bytes);
        api_set_number(lua, "backlog_ms", stats.backlog_ms);
        api_set_integer(lua, "held_bytes", (lua_Integer)stats.held_bytes);
        api_set_number(lua, "silent_ms", stats.silent_ms);
        api_set_number(lua, "rejoin_seconds_left", stats.rejoin_seconds_left);
        api_set_integer(lua, "rejoins", (lua_Integer)stats.rejoins);
        return 1;
    }
    return api_push_entity(lua, 0);
}

/* A client can't, and a server's replay has done it already. */
static bool may_manage_clients(lua_State *lua) { return is_server(lua) && !rtk_is_replaying(api_writable_world(lua)); }

static int kick(lua_State *lua) {
    const rtk_client_id client = api_check_client(lua, 1);
    const char *reason = lua_isnoneornil(lua, 2) ? "kicked by the server" : api_check_text(lua, 2);
    if (!may_manage_clients(lua)) return api_push_bool(lua, is_server(lua));
    return api_written(lua, rtk_kick(peer_of(lua), client, reason));
}

static int set_client_room(lua_State *lua) {
    const rtk_client_id client = api_check_client(lua, 1);
    uint32_t room = 0;
    api_read_plain(lua, (api_argument){2, "room", 0}, RTK_OPTION_UINT, &room);
    if (!may_manage_clients(lua)) return api_push_bool(lua, is_server(lua));
    return api_written(lua, rtk_set_client_room(peer_of(lua), client, room));
}

static int set_client_focus(lua_State *lua) {
    const rtk_client_id client = api_check_client(lua, 1);
    const rtk_entity focus = lua_isnoneornil(lua, 2) ? 0 : api_check_entity(lua, 2);
    if (!may_manage_clients(lua)) return api_push_bool(lua, is_server(lua));
    return api_written(lua, rtk_set_client_focus(peer_of(lua), client, focus));
}

static int refresh_interest(lua_State *lua) {
    const rtk_client_id client = lua_isnoneornil(lua, 1) ? 0 : api_check_client(lua, 1);
    const rtk_entity entity = lua_isnoneornil(lua, 2) ? 0 : api_check_entity(lua, 2);
    if (!may_manage_clients(lua)) return api_push_bool(lua, is_server(lua));
    return api_written(lua, rtk_refresh_interest(peer_of(lua), client, entity));
}

typedef struct connection_keys {
    const char *address, *token, *server_key;
    uint32_t port;
    rtk_key pin; /* The bytes of `server_key`. */
} connection_keys;

static void read_pin(lua_State *lua, const char *text, rtk_key *pin) {
    if (strlen(text) != 2 * sizeof pin->bytes || text[strspn(text, "0123456789abcdefABCDEF")])
        script_raise(
            lua,
            "net_connect.server_key isn't a public key; give the 64 hexadecimal digits that `retick keygen` printed");
    for (size_t i = 0; i < sizeof pin->bytes; i++)
        pin->bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
}

static const rtk_option CONNECT_KEYS[] = {
    {RTK_OPTION(connection_keys, token, TEXT), .high = RTK_MAX_TOKEN},
    {RTK_OPTION(connection_keys, server_key, TEXT)},
    {RTK_OPTION(connection_keys, address, TEXT), .high = 255},
    {RTK_OPTION(connection_keys, port, UINT), .low = 1, .high = UINT16_MAX},
    {0},
};
static const rtk_option *const ADDRESS_KEYS = CONNECT_KEYS + 2;

/* The result points into `keys`. */
static rtk_script_server read_server(lua_State *lua, const char *action, const rtk_option *rows,
                                     connection_keys *keys) {
    const rtk_script_def *def = &script_of(lua)->def;
    api_writable_world(lua);
    api_refuse_in_tick(lua, action, "call it from on_update");
    *keys = (connection_keys){.address = def->address, .port = def->port};
    api_read_keys(lua, (api_argument){1, action, 0}, rows, keys);
    if (keys->server_key) read_pin(lua, keys->server_key, &keys->pin);
    return (rtk_script_server){.size = sizeof(rtk_script_server),
                               .address = keys->address,
                               .port = (uint16_t)keys->port,
                               .server_key = keys->server_key ? &keys->pin : NULL,
                               .token = keys->token};
}

static void connect_peer(lua_State *lua, const rtk_script_server *server) {
    if (server->server_key || server->token)
        api_check(lua, rtk_set_credentials(peer_of(lua), server->server_key, server->token));
    api_check(lua, rtk_connect(peer_of(lua), server->address, server->port));
}

/* On a server these three return false, so that one script can serve every role. */
static int connect_action(lua_State *lua) {
    const rtk_script_def *def = &script_of(lua)->def;
    connection_keys keys;
    const rtk_script_server server = read_server(lua, "net_connect", CONNECT_KEYS, &keys);
    /* A script that connects again after each loss would otherwise undo its own move to another server. */
    if (is_server(lua) || script_of(lua)->hears_of_switch) return api_push_bool(lua, false);
    const bool was_connected = rtk_is_connected(peer_of(lua));
    rtk_error error = {0};
    if (!def->connect)
        connect_peer(lua, &server);
    else if (def->connect(def->user, &server, &error) != RTK_OK)
        script_raise(lua, "net_connect: %s", error.message);
    script_of(lua)->has_switched |= was_connected;
    return api_push_bool(lua, true);
}

static int disconnect_action(lua_State *lua) {
    const rtk_script_def *def = &script_of(lua)->def;
    read_server(lua, "net_disconnect", ADDRESS_KEYS, &(connection_keys){0});
    if (is_server(lua)) return api_push_bool(lua, false);
    if (def->disconnect)
        def->disconnect(def->user);
    else
        rtk_disconnect(peer_of(lua));
    return api_push_bool(lua, true);
}

static int host_action(lua_State *lua) {
    const rtk_script_def *def = &script_of(lua)->def;
    connection_keys keys;
    const rtk_script_server server = read_server(lua, "net_host_server", ADDRESS_KEYS, &keys);
    if (is_server(lua)) return api_push_bool(lua, false);
    rtk_error error = {0};
    if (!def->host) script_raise(lua, "net_host_server: this program can't turn a client into a host");
    if (def->host(def->user, &server, &error) != RTK_OK) script_raise(lua, "net_host_server: %s", error.message);
    return api_push_bool(lua, true);
}

static int action(lua_State *lua) {
    enum { CONNECTION_ACTIONS = 3 }; /* They come first. A reload keeps the connection as it is. */
    static const luaL_Reg actions[] = {
        {"net_connect", connect_action}, {"net_disconnect", disconnect_action}, {"net_host_server", host_action},
        {"net_send", api_action_send},   {"net_rpc", api_action_send},          {"net_send_message", api_action_chat},
        {"net_spawn", api_action_spawn}, {"net_despawn", api_action_despawn},
    };
    name_search search = {.wanted = luaL_checkstring(lua, 1)};
    if (!lua_isnoneornil(lua, 2)) luaL_checktype(lua, 2, LUA_TTABLE);
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(search.wanted, actions[i].name) != 0) continue;
        if (i < CONNECTION_ACTIONS && script_of(lua)->reload.is_loading) return api_push_bool(lua, false);
        lua_settop(lua, 2);
        lua_remove(lua, 1);
        return actions[i].func(lua);
    }
    for (size_t i = 0; i < COUNT_OF(actions); i++) name_search_offer(&search, actions[i].name);
    script_raise(lua, "unknown action \"%.64s\"; %s", search.wanted,
                 name_search_advice(&search, "docs/reference/lua.md lists them"));
}

const luaL_Reg API_NETWORK_GLOBALS[] = {
    {"net_is_server", net_is_server},
    {"net_is_client", net_is_client},
    {"net_is_connected", net_is_connected},
    {"net_player_count", net_player_count},
    {"net_clients", net_clients},
    {"net_stats", net_stats},
    {"kick", kick},
    {"set_client_room", set_client_room},
    {"set_client_focus", set_client_focus},
    {"refresh_interest", refresh_interest},
    {"action", action},
    {0},
};
