/* A project's client in a browser: the program's own session, which the page starts, connects and steps. */
#include "log.h"
#include "page.h"

#include <string.h>

/* All of a page's memory is at most 2 GiB, and a full one ends the game, where a script at its limit only fails. */
static const uint64_t MOST_SCRIPT_BYTES = 512U << 20;

static options flags = {.command = COMMAND_PLAY, .path = "the game's site"};
static project game;
static session match;
static bool is_server_trusted;

static rtk_result connect_for_script(void *user, const rtk_script_server *server, rtk_error *error) {
    (void)user;
    const settings *own = &game.settings;
    char failure[256] = "";
    if (host_connect(strcmp(server->address, own->address) == 0 ? NULL : server->address,
                     server->port == own->port ? 0 : server->port, server->server_key, server->token, failure,
                     sizeof failure))
        return RTK_OK;
    return error_set(error, RTK_INVALID, "%s", failure);
}

static bool trusts_server(void *user) {
    (void)user;
    if (!is_server_trusted)
        log_print("", RTK_LOG_WARNING, "the server runs other scripts than this site; play on the server's own page");
    return is_server_trusted;
}

static void prepare_script(void *state, rtk_script_def *def) {
    (void)state;
    def->connect = connect_for_script;
    def->trusts_server = trusts_server;
}

static bool start(uint64_t seed, rtk_error *error) {
    if (!project_open(&game, &flags, error)) return false;
    if (game.settings.max_script_bytes > MOST_SCRIPT_BYTES) game.settings.max_script_bytes = MOST_SCRIPT_BYTES;
    session_init(&match, &game, &flags, NULL, 0, seed);
    return screen_extend(&match, error) &&
           session_extend(&match, &(session_extension){.self = &match, .prepare_script = prepare_script}, error) &&
           session_start(&match, RTK_CLIENT, error) == RTK_OK;
}

/* Reads the project, and runs main.lua. These calls note a `failure` when they fail. */
WEB_EXPORT(void, web_game_start, bool is_bot, uint64_t seed) {
    flags.bot = is_bot;
    rtk_error error;
    if (!start(seed, &error)) {
        note_text("failure", error.message);
        return;
    }
    note_text("name", game.settings.name);
    note_number("peer", (double)(uintptr_t)match.peer);
    note_float("timeoutSeconds", game.settings.peer.timeout_seconds);
}

/* On the present line. `server_key` may be null. A trusted server may replace the scripts. */
WEB_EXPORT(void, web_game_connect, const char *host, uint16_t port, const rtk_key *server_key, const char *token,
           bool is_trusted) {
    is_server_trusted = is_trusted;
    rtk_error error;
    if (rtk_set_credentials(match.peer, server_key, server_key ? token : NULL) != RTK_OK)
        note_text("failure", rtk_last_error(rtk_peer_world(match.peer))->message);
    else if (session_connect(&match, host, port, &error) != RTK_OK)
        note_text("failure", error.message);
}

WEB_EXPORT(void, web_game_chat, const char *text) {
    rtk_error error;
    if (rtk_script_chat(match.script, text, &error) != RTK_OK) note_text("failure", error.message);
}

WEB_EXPORT(void, web_game_disconnect, void) { session_disconnect(&match); }

WEB_EXPORT(void, web_game_frame, double now) { session_frame(&match, now); }

WEB_EXPORT(void, web_game_note_state, void) {
    static const char *const LINKS[] = {
        [LINK_IDLE] = "idle", [LINK_CONNECTING] = "connecting", [LINK_CONNECTED] = "connected", [LINK_LOST] = "lost"};
    note_text("state", LINKS[match.link]);
    note_text("reason", match.link == LINK_LOST ? match.reason : "");
    note_bool("hasQuit", match.finished);
    note_number("scriptErrors", (double)rtk_script_error_count(match.script));
}
