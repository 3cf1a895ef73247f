/* Starts and stops a match, and runs its frame. */
#include "session.h"

#include "admission.h"
#include "events.h"
#include "figures.h"
#include "gather.h"
#include "input.h"
#include "nodes.h"
#include "registry.h"
#include "roster.h"
#include "rules.h"
#include "watch.h"

#include "retick/jolt.h"
#include "retick/udp.h"

#include <stdlib.h>
#include <string.h>

static void write_log(void *user, rtk_log_level level, const char *line) {
    const session *game = user;
    /* Nobody stands between two programs of one machine. */
    if (level == RTK_LOG_DEBUG || (game->is_local && strstr(line, "the server is unverified"))) return;
    /* The rollback check's event says this in Godot's terms. */
    if (strstr(line, "doesn't replay from tick")) return;
    (level == RTK_LOG_INFO      ? print_line
     : level == RTK_LOG_WARNING ? print_warning
                                : print_error)(format("Retick: %s", with_property_names(line)));
}

/* The screen's events come once a frame, but a tick may need the node before that. */
static void note_arrival(rtk_world *world, rtk_entity entity, void *user) {
    (void)world;
    session *game = user;
    *APPEND(game->arrivals, game->arrival_count) = entity;
}

static const rtk_entity_hooks HOOKS = {.size = sizeof HOOKS, .created = note_arrival};

static void close_peer(session *game) {
    rtk_peer_destroy(game->peer);
    rtk_transport_destroy(game->conditioner);
    rtk_transport_destroy(game->socket);
    rtk_physics_destroy(game->physics);
    game->peer = NULL;
    game->conditioner = game->socket = NULL;
    game->physics = NULL;
}

static void destroy(void *dead) {
    session *game = dead;
    close_peer(game);
    gather_free(game);
    watch_free(game);
    admission_free(game);
    rtk_scene_destroy(game->scene);
    rtk_schema_destroy(game->schema);
    free(game->nodes);
    free(game->buckets);
    free(game->level);
    free(game->arrivals);
    free(game->displaced);
    free(game);
}

void session_stop(session *game) {
    if (!game || !game->match) return;
    node *match = game->match;
    game->match = NULL;
    match->match.is_changing = true;
    figures_remove_monitors(game);
    nodes_end(game);
    match->match.is_changing = false;
    registry_bury(game, destroy);
}

/* Takes the port off HOST:PORT or [IPV6]:PORT. A bare IPv6 address has several colons, and no port. */
static bool split_address(const node *match, const char **address, uint16_t *port) {
    const char *text = *address, *colon = strchr(text, ':'), *bracket = text[0] == '[' ? strchr(text, ']') : NULL;
    if (!bracket && (!colon || strchr(colon + 1, ':'))) return true;
    const char *host = bracket ? text + 1 : text, *rest = bracket ? bracket + 1 : colon;
    *address = format("%.*s", (int)((bracket ? bracket : colon) - host), host);
    if (!rest[0]) return true;
    const size_t digits = strspn(rest + 1, "0123456789");
    const unsigned long number = strtoul(rest + 1, NULL, 10);
    if (rest[0] != ':' || !digits || rest[1 + digits] || number < 1 || number > UINT16_MAX || !(*address)[0]) {
        complain(match, format("the address \"%s\" is wrong; write HOST, HOST:PORT or [IPV6]:PORT, with a port from 1 "
                               "to 65535",
                               text));
        return false;
    }
    *port = (uint16_t)number;
    return true;
}

static rtk_result open_socket(session *game, rtk_role role, const char *address, uint16_t port, rtk_error *error) {
    const node *match = game->match;
    rtk_udp_def def;
    rtk_udp_def_init(&def, sizeof def);
    if (role != RTK_CLIENT) {
        def.listens = true;
        def.address = address;
        def.port = port;
    }
    const rtk_result result = rtk_udp_create(&def, &game->socket, error);
    if (result != RTK_OK || role != RTK_CLIENT) return result;
    return rtk_conditioner_create(game->socket, &match->match.lag, rtk_udp_port(game->socket), NULL, &game->conditioner,
                                  error);
}

static rtk_result open_peer(session *game, rtk_role role, rtk_error *error) {
    const node *match = game->match;
    rtk_result result = rtk_jolt_create(NULL, &game->physics, error);
    if (result != RTK_OK) return result;
    const prefab *player = gather_prefab(game, match->stored[PLAYER_SCENE]);
    rtk_peer_def def = match->match.peer;
    def.role = role;
    def.game_id = to_text(match->stored[GAME_ID]);
    def.player = player ? player->name : NULL;
    def.scene = game->scene;
    def.physics = game->physics;
    def.transport = game->conditioner ? game->conditioner : game->socket;
    def.forecast = &match->forecast;
    game->logger = (rtk_logger){write_log, game};
    def.logger = &game->logger;
    def.hooks = &HOOKS;
    def.user = game;
    def.step = rules_step;
    def.after_physics = rules_after_physics;
    if (!def.seed) def.seed = (uint64_t)to_int(call(singleton("Time"), "get_ticks_usec"));
    if (role != RTK_CLIENT) result = admission_prepare_server(game, &def, error);
    return result == RTK_OK ? rtk_peer_create(&def, &game->peer, error) : result;
}

static rtk_result connect_client(session *game, const char *address, uint16_t port, rtk_error *error) {
    game->is_local = !strcmp(address, "127.0.0.1") || !strcmp(address, "::1") || !strcmp(address, "localhost");
    rtk_result result = admission_prepare_client(game, error);
    if (result != RTK_OK) return result;
    result = rtk_connect(game->peer, address, port);
    if (result != RTK_OK) *error = *rtk_last_error(game->world);
    return result;
}

static rtk_result begin(session *game, rtk_role role, const char *address, uint16_t port, rtk_error *error) {
    if (role != RTK_CLIENT) address = to_text(game->match->stored[LISTEN_ADDRESS]);
    if (!split_address(game->match, &address, &port)) return RTK_INVALID;
    rtk_result result = open_socket(game, role, address, port, error);
    if (result == RTK_OK) result = rtk_schema_create(NULL, &game->schema, error);
    if (result != RTK_OK) return result;
    if (!gather_match(game) || !game->match || !game->match->session) return RTK_INVALID;
    result = open_peer(game, role, error);
    if (result != RTK_OK) return result;
    game->world = rtk_peer_world(game->peer);
    if (role == RTK_CLIENT) result = connect_client(game, address, port, error);
    if (result != RTK_OK) return result;
    figures_add_monitors(game);
    nodes_begin(game);
    return RTK_OK;
}

rtk_result session_start(node *match, rtk_role role, const char *address, uint16_t port, bool may_fail) {
    if (match->match.is_changing) {
        complain(match, "it is just starting or stopping; start it with call_deferred");
        return RTK_NOT_ALLOWED;
    }
    session *old = match->session;
    session_stop(old);
    /* So that its port is free. */
    if (old && registry_depth() == 1) close_peer(old);
    session *game = allocate(sizeof *game);
    game->match = match;
    rtk_error error = {0};
    match->match.is_changing = true;
    const rtk_result result = begin(game, role, address, port, &error);
    match->match.is_changing = false;
    if (result == RTK_OK) return RTK_OK;
    if (error.code != RTK_OK && !(may_fail && result == RTK_IO)) complain(match, error.message);
    session_stop(game);
    return result;
}

/* A failure that comes in every frame is said once. */
static void check(session *game, rtk_result result) {
    const char *message = rtk_last_error(game->world)->message;
    if (result == RTK_OK || !game->match || strcmp(message, game->last_failure) == 0) return;
    memcpy(game->last_failure, message, strlen(message) + 1);
    complain(game->match, message);
}

void session_frame(session *game, double seconds) {
    if (!game->match) return;
    if (game->in_frame) {
        complain(game->match, "advance was called inside the match's own frame; call it from _process");
        return;
    }
    game->in_frame = true;
    game->now += seconds;
    game->frame_seconds = (float)seconds;
    watch_frame(game);
    if (!game->match) return;
    input_sample(game);
    rules_capture(game);
    check(game, rtk_receive(game->peer, game->now));
    if (events_emit(game)) rules_capture(game);
    if (game->match) check(game, rtk_simulate(game->peer));
    input_restore(game);
    watch_due(game);
    rtk_draw(game->peer);
    rules_present(game);
    nodes_draw(game);
    events_emit(game);
    rtk_flush(game->peer);
    game->in_frame = false;
}
