/* The class RetickMatch. */
#include "admission.h"
#include "classes.h"
#include "events.h"
#include "figures.h"
#include "gather.h"
#include "input.h"
#include "nodes.h"
#include "registry.h"
#include "roster.h"
#include "session.h"
#include "shared.h"
#include "watch.h"

#include "retick/udp.h"

#include <math.h>
#include <string.h>

/* Godot's Error. */
enum { OK = 0, ERR_UNCONFIGURED = 3, ERR_CANT_CREATE = 20 };

static rtk_result start(node *self, rtk_role role, bool may_join) {
    self->match.has_started = true;
    if (in_editor() || !to_bool(call(of_node(self), "is_inside_tree"))) {
        complain(self, "a match runs only inside the tree of a running game; add it there first");
        return RTK_NOT_ALLOWED;
    }
    const uint16_t port = (uint16_t)self->match.port;
    rtk_result result = session_start(self, role, to_text(self->stored[ADDRESS]), port, may_join);
    if (result == RTK_IO && may_join) {
        print_line(format("Retick: port %u is in use, so this game joins the one there", port));
        result = session_start(self, RTK_CLIENT, "127.0.0.1", port, false);
    }
    if (result == RTK_OK) CALL(of_node(self), "emit_signal", of_name("started"));
    return result;
}

static variant error_of(rtk_result result) {
    return of_int(result == RTK_OK ? OK : result == RTK_IO ? ERR_CANT_CREATE : ERR_UNCONFIGURED);
}

static variant host(node *self, const variant *in) { return (void)in, error_of(start(self, RTK_HOST, false)); }
static variant serve(node *self, const variant *in) { return (void)in, error_of(start(self, RTK_SERVER, false)); }

static variant join(node *self, const variant *in) {
    if (to_text(in[0])[0]) keep(&self->stored[ADDRESS], in[0]);
    return error_of(start(self, RTK_CLIENT, false));
}

static variant stop(node *self, const variant *in) {
    (void)in;
    self->match.has_started = true;
    session_stop(self->session);
    return NIL;
}

/* Each sets a property from the arguments after Godot's own "--". */
static const struct {
    const char *flag, *property;
} FLAGS[] = {{"--connect", "address"},
             {"--port", "port"},
             {"--listen", "listen_address"},
             {"--rtt", "lag_rtt_ms"},
             {"--jitter", "lag_jitter_ms"},
             {"--loss", "lag_loss_pct"},
             {"--check-rollback", "check_rollback"},
             {"--log-rollbacks", "log_rollbacks"}};

/* False, with a complaint, for a value that doesn't suit. */
static bool apply_flag(node *self, variant word, const char *flag, const char *key) {
    const variant object = of_node(self);
    const variant text = CALL(word, "substr", of_int((int64_t)strlen(flag) + 1));
    const variant_type type = type_of(get(object, key));
    const bool is_bare = strcmp(to_text(word), flag) == 0;
    if (type == TYPE(BOOL) ? is_bare : type == TYPE(STRING) ? to_text(text)[0] != 0 : false) {
        set(object, key, is_bare ? of_bool(true) : text);
        return true;
    }
    if ((type == TYPE(INT) || type == TYPE(FLOAT)) && to_bool(call(text, "is_valid_float"))) {
        const double number = to_float(call(text, "to_float"));
        set(object, key, of_float(number));
        if ((float)to_float(get(object, key)) == (float)number) return true;
    }
    complain(self, format("the argument %s is wrong; write %s%s", to_text(word), flag,
                          type == TYPE(BOOL)     ? " alone"
                          : type == TYPE(STRING) ? "=ADDRESS"
                                                 : "=NUMBER, within its range"));
    return false;
}

static bool is_headless(void) { return strcmp(to_text(call(singleton("DisplayServer"), "get_name")), "headless") == 0; }

static rtk_result start_from_arguments(node *self) {
    const variant words = call(singleton("OS"), "get_cmdline_user_args");
    rtk_role role = is_headless() ? RTK_SERVER : RTK_HOST;
    for (int64_t i = 0; i < count_of(words); i++) {
        const char *flag = to_text(CALL(item(words, i), "get_slice", of_text("="), of_int(0)));
        if (strcmp(flag, "--connect") == 0) role = RTK_CLIENT;
        for (size_t j = 0; j < sizeof FLAGS / sizeof *FLAGS; j++)
            if (strcmp(flag, FLAGS[j].flag) == 0 && !apply_flag(self, item(words, i), flag, FLAGS[j].property))
                return RTK_INVALID;
    }
    /* So that a second window on this machine joins the first. */
    const bool may_join = role == RTK_HOST && strcmp(to_text(self->stored[LISTEN_ADDRESS]), "127.0.0.1") == 0;
    return start(self, role, may_join);
}

/* It follows the tree's signal, which also comes while the tree is paused, so that links stay alive. */
static variant on_frame(node *self, const variant *in) {
    (void)in;
    if (self->match.auto_start && !self->match.has_started) {
        self->match.has_started = true;
        if (start_from_arguments(self) != RTK_OK && is_headless())
            CALL(call(of_node(self), "get_tree"), "quit", of_int(1));
    }
    session *game = self->session;
    if (!game) return NIL;
    const uint64_t now = (uint64_t)to_int(call(singleton("Time"), "get_ticks_usec"));
    const double seconds = game->last_microseconds ? (double)(now - game->last_microseconds) / 1e6 : 0;
    game->last_microseconds = now;
    if (self->match.auto_advance) session_frame(game, seconds);
    return NIL;
}

static variant advance(node *self, const variant *in) {
    const double seconds = to_float(in[0]);
    if (!isfinite(seconds) || seconds < 0)
        complain(self, "advance takes a time of 0 seconds or more");
    else if (world_for(self, "advance"))
        session_frame(self->session, seconds);
    return NIL;
}

static void notify(node *self, int32_t what) {
    if ((what != ENTER_TREE && what != EXIT_TREE) || in_editor()) return;
    const variant object = of_node(self);
    CALL(call(object, "get_tree"), what == ENTER_TREE ? "connect" : "disconnect", of_name("process_frame"),
         callable(object, "_on_frame"));
    CALL(call(object, "get_tree"), what == ENTER_TREE ? "connect" : "disconnect", of_name("node_added"),
         callable(object, "_on_node_added"));
    if (what == EXIT_TREE) session_stop(self->session);
}

static void init(node *self) {
    rtk_peer_def_init(&self->match.peer, sizeof self->match.peer);
    rtk_conditions_init(&self->match.lag, sizeof self->match.lag);
    self->match.port = 7636;
    self->match.auto_start = self->match.auto_advance = self->match.use_input_map = true;
}

static void release(node *self) { session_stop(self->session); }
static rtk_peer *peer_of(const node *self) { return world_of(self) ? self->session->peer : NULL; }
static variant is_running(node *self, const variant *in) { return (void)in, of_bool(peer_of(self)); }

static variant is_online(node *self, const variant *in) {
    return (void)in, of_bool(peer_of(self) && rtk_is_connected(peer_of(self)));
}

static variant get_local_port(node *self, const variant *in) {
    return (void)in, of_int(peer_of(self) ? rtk_udp_port(self->session->socket) : 0);
}

static variant get_local_player(node *self, const variant *in) {
    return (void)in, of_int(peer_of(self) ? rtk_local_client(peer_of(self), 0) : 0);
}

static variant get_players(node *self, const variant *in) {
    (void)in;
    const variant list = construct(TYPE(PACKED_INT64_ARRAY), NULL, 0);
    const uint32_t count = peer_of(self) ? rtk_clients(peer_of(self), NULL, 0) : 0;
    rtk_client_id *ids = temporary(count * sizeof *ids);
    if (count) rtk_clients(peer_of(self), ids, count);
    for (uint32_t i = 0; i < count; i++) CALL(list, "append", of_int(ids[i]));
    return list;
}

static variant get_avatar(node *self, const variant *in) {
    if (!peer_of(self)) return NIL;
    const rtk_client_id player = to_int(in[0]) ? to_player(in[0]) : rtk_local_client(peer_of(self), 0);
    return node_for_script(self->session, rtk_avatar(world_of(self), player));
}

static variant checked(node *self, rtk_result result) { return of_bool(succeeded(self, result)); }

static variant kick(node *self, const variant *in) {
    if (!world_for(self, "kick")) return of_bool(false);
    return checked(self, rtk_kick(peer_of(self), to_player(in[0]), to_text(in[1])));
}

static variant set_player_room(node *self, const variant *in) {
    if (!world_for(self, "set_player_room")) return of_bool(false);
    return checked(self, rtk_set_client_room(peer_of(self), to_player(in[0]), (uint32_t)to_int(in[1])));
}

#define PLAYER                                                                                                         \
    { "player", "int" }

static const method METHODS[] = {
    {"host", host, "Error", .help = "Starts a server with a local player, on [member port]."},
    {"serve", serve, "Error", .help = "Starts a dedicated server, on [member port]."},
    {"join", join, "Error", .arguments = {{"server", "String", "\"\""}},
     .help = "Starts to join that server, or else [member address]. Either may end in `:PORT`. [signal connected] or "
             "[signal disconnected] follows."},
    {"stop", stop, NULL,
     .help = "Leaves the match, frees what was spawned, and puts the other nodes back as they were."},
    {"advance", advance, NULL, .arguments = {{"seconds", "float"}},
     .help = "Runs one frame, for use without [member auto_advance]."},
    {"is_running", is_running, "bool", .help = "Whether it has started, and not stopped."},
    {"is_online", is_online, "bool", .help = "Whether it is a server, a host, or a client that is connected."},
    {"get_local_port", get_local_port, "int", .help = "The port in use, which a [member port] of 0 leaves open."},
    {"get_local_player", get_local_player, "int",
     .help = "Its id, from 1. 0 on a dedicated server, and until connected."},
    {"get_players", get_players, "PackedInt64Array", .help = "On a server or host: the ids of the players."},
    {"get_avatar", get_avatar, "RetickBody3D", .arguments = {{"player", "int", "0"}},
     .help = "That player's, or else the local one's."},
    {"kick", kick, "bool", .arguments = {PLAYER, {"reason", "String", "\"\""}},
     .help = "On a server: drops a player, and tells it why."},
    {"set_player_room", set_player_room, "bool", .arguments = {PLAYER, {"room", "int"}},
     .help = "On a server: the player then sees that room's bodies, and those of room 0."},
    {"set_action", input_set_action, NULL, .arguments = {{"action", "StringName"}, {"strength", "float", "1.0"}},
     .help = "Holds an action for the local player until the next call, as a bot does. 0 lets it go."},
    {"send_rpc", events_send_rpc, "bool",
     .arguments =
         {{"rpc", "StringName"}, {"arguments", "Array", "[]"}, {"to", "int", "-1"}, {"reliable", "bool", "true"}},
     .help = "Raises [signal rpc_received] on other peers. An argument may be or hold nodes of the match, but no other "
             "object. A "
             "client can't call it in a tick; use an effect there."},
    {"get_stats", figures_get, "Dictionary", .arguments = {{"player", "int", "0"}},
     .help = "The figures that the debugger's monitors show. A server has one player's, or else the sum or the worst "
             "of all."},
    {"get_stat", figures_get_one, "float", .arguments = {{"figure", "StringName"}},
     .help = "One of those; 0 for an unknown name."},
    {"_on_frame", on_frame, NULL, .help = "Internal."},
    {"_on_node_added", watch_on_node_added, NULL, .arguments = {{"node", "Variant"}}, .help = "Internal."},
    {"_on_shape_changed", watch_on_shape_changed, NULL, .arguments = {{"shape", "int"}}, .help = "Internal."},
    {0},
};

static variant get_pace(node *self, const property *row) {
    const rtk_peer *peer = peer_of(self);
    return row->slot ? of_float(peer ? (double)rtk_time_scale(peer) : 1) : of_bool(peer && rtk_is_paused(peer));
}

static void set_pace(node *self, const property *row, variant value) {
    if (!world_for(self, row->name)) return;
    succeeded(self, row->slot ? rtk_set_time_scale(peer_of(self), (float)to_float(value))
                              : rtk_set_paused(peer_of(self), to_bool(value)));
}

#define STORED(name, type, place) #name, type, stored_get, stored_set, .slot = (place)

static const property PROPERTIES[] = {
    {STORED(player_scene, "PackedScene", PLAYER_SCENE), .hint = HINT_RESOURCE, .hint_text = "PackedScene",
     .help = "Spawned for each player that joins, as its avatar. Its root is a Retick body."},
    /* The hint says: objects that are resources of this class. */
    {STORED(spawnable_scenes, "Array", SPAWNABLE_SCENES), .initial = "[]", .hint = HINT_TYPE,
     .hint_text = "24/17:PackedScene", .help = "The other scenes that [method spawn] may be given."},
    {STORED(input_actions, "PackedStringArray", INPUT_ACTIONS), .initial = "PackedStringArray()",
     .help = "The actions of the input map that ticks read. Empty means all whose names don't start with `ui_`."},
    {"paused", "bool", get_pace, set_pace, .is_live = true,
     .help = "Set by the server. It stops the ticks of all peers."},
    {"time_scale", "float", get_pace, set_pace, .is_live = true, .slot = 1,
     .help = "Set by the server: seconds of the game in each real second, from 0.05 to 4."},
    {STORED(game_id, "String", GAME_ID), .initial = "\"retick\"", .group = "Connection",
     .help = "Peers with different ids refuse each other."},
    {STORED(address, "String", ADDRESS), .initial = "\"127.0.0.1\"", .help = "The server that [method join] goes to."},
    {STORED(listen_address, "String", LISTEN_ADDRESS), .initial = "\"127.0.0.1\"",
     .help = "Where a server listens. The default takes players of this machine alone, and `::` those of any."},
    {STORED(server_key, "String", SERVER_KEY), .initial = "\"\"",
     .help = "A public key. With it a client joins only the server that has its [member secret_key]."},
    {STORED(issuer_key, "String", ISSUER_KEY), .initial = "\"\"",
     .help = "A public key. With it a server takes only clients whose [member token] that issuer signed."},
    {STORED(secret_key, "String", SECRET_KEY), .initial = "\"\"", .is_live = true,
     .help = "A server's. It is never saved in the scene, so set it before the match starts. Empty makes a new one."},
    {STORED(token, "String", TOKEN), .initial = "\"\"", .is_live = true,
     .help = "What a client shows the server when it joins. It also says which key that server must have."},
    {0},
};

static const rtk_option CONNECTION[] = {
    {RTK_OPTION(match_settings, port, UINT), .high = 65535, .help = "The server's UDP port. 0 takes any free one."},
    {"seed", RTK_OPTION_UINT64, offsetof(match_settings, peer.seed),
     .help = "Of the random numbers in ticks. Clients take the server's. For 0 it takes a new one at each start."},
    {RTK_OPTION(match_settings, auto_start, BOOL),
     .help = "In its first frame it joins with `-- --connect=ADDRESS`, serves with `--headless`, and otherwise hosts."},
    {RTK_OPTION(match_settings, auto_advance, BOOL), .help = "It runs in every frame, on the real clock."},
    {RTK_OPTION(match_settings, use_input_map, BOOL),
     .help = "The local player's actions follow [Input]. Turn it off while a menu or a chat has the keys."},
    {RTK_OPTION(match_settings, relay_rpcs, BOOL), .help = "The server passes on the RPCs that clients send to all."},
    {0},
};

static void apply_lag(node *self) {
    rtk_error error;
    if (self->session->conditioner &&
        rtk_conditioner_set(self->session->conditioner, &self->match.lag, &error) != RTK_OK)
        complain(self, error.message);
}

static void note_late_change(node *self) {
    print_warning(format("%s: a setting that is changed during a match counts from its next start", path_of(self)));
}

static const option_group OPTIONS[] = {
    {"Connection", .rows = CONNECTION, .offset = offsetof(node, match)},
    {"Lag Simulator", "lag_", RTK_DEF_CONDITIONS, .offset = offsetof(node, match.lag), .apply = apply_lag},
    {"", .kind = RTK_DEF_PEER, .offset = offsetof(node, match.peer), .but = " seed ", .by_section = true,
     .apply = note_late_change},
    {"Forecast", "forecast_", RTK_DEF_FORECAST, .offset = offsetof(node, forecast), .apply = note_late_change},
    {0},
};

static const constant CONSTANTS[] = {
    {"TO_ALL", -1, "For [method send_rpc]: everybody but the sender.", NULL},
    {"TO_SERVER", 0, "For [method send_rpc]: the server alone.", NULL},
    {0},
};

const class_def MATCH_CLASS = {
    .name = "RetickMatch",
    .parent = "Node3D",
    .native = "Node3D",
    .brief = "A networked match: a server, a host or a client.",
    .help = "It simulates the Retick bodies below it, among the [StaticBody3D] nodes below it, which are the level. "
            "Every peer must have the same scene. Its own script may have rules and replicated variables, like a "
            "[RetickBody3D]'s; its `_tick` runs on every peer.",
    .kind = NODE_MATCH,
    .methods = {METHODS, ADMISSION_METHODS, SHARED_METHODS, QUERY_METHODS},
    .signals = MATCH_SIGNALS,
    .overridable = TICK_METHODS,
    .properties = PROPERTIES,
    .options = OPTIONS,
    .constants = CONSTANTS,
    .init = init,
    .notify = notify,
    .release = release,
    .problems = gather_problems,
};
