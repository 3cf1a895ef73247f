/* An endpoint's transports for browsers, and the page that it serves. */
#include "browser.h"

#include "log.h"
#include "site/game.h"
#include "site/page.h"
#include "site/trial.h"

#include <retick/websocket.h>
#include <retick/webtransport.h>

#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It is on the heap because the WebSocket transport points to it, and an endpoint may move. */
typedef struct page_directions {
    const settings *chosen;
    const rtk_transport *webtransport;
    uint16_t public_port; /* Of WebTransport, behind a mapping; 0 when there is none. */
    bool has_page;
    secrets *private;
    site game; /* Empty unless the server is told to send it. */
    char text[2000];
} page_directions;

/* The server goes on, since native clients may be able to play, and a reload may mend it. */
static bool try_game(const page_directions *self, const project *game) {
    rtk_error error;
    if (self->game.count == 0 || site_try_game(&self->game, game, &error)) return true;
    log_print("", RTK_LOG_ERROR, "%s", error.message);
    return false;
}

#if HAS_WEBSOCKET || HAS_WEBTRANSPORT
/* Unlike the game's files these may be outside the project, which is where a key belongs. Null stays null. */
static const char *find_path(const endpoint_def *def, const char *name, char path[PATH_MAX]) {
    if (!name || name[0] == '/') return name;
    (void)snprintf(path, PATH_MAX, "%s/%s", def->game->files.root, name);
    return path;
}

/* With `--port any`, every transport picks a free one. */
static uint16_t choose_port(const endpoint_def *def, uint32_t own_port, uint32_t usual_port) {
    return (uint16_t)(def->port == 0 ? 0 : own_port ? own_port : usual_port);
}
#endif

#if HAS_WEBTRANSPORT
rtk_result browser_open_webtransport(endpoint *self, const endpoint_def *def, uint16_t *port, rtk_error *error) {
    const browser_settings *chosen = &def->game->settings.browser;
    if (!def->listens)
        return error_set(error, RTK_UNSUPPORTED,
                         "only a browser can join over webtransport; use --transport udp or websocket");
    if (def->port == UINT16_MAX && !chosen->webtransport_port)
        return error_set(error, RTK_INVALID, "no port follows 65535; set webtransport_port under [network]");
    char certificate[PATH_MAX], private_key[PATH_MAX];
    rtk_webtransport_def server;
    rtk_webtransport_def_init(&server, sizeof server);
    server.logger = def->logger;
    server.address = def->address;
    server.port = choose_port(def, chosen->webtransport_port, def->port + 1U);
    server.certificate = find_path(def, chosen->certificate, certificate);
    server.private_key = find_path(def, chosen->private_key, private_key);
    server.origins = chosen->origins;
    server.origin_count = chosen->origin_count;
    const rtk_result result = rtk_webtransport_create(&server, &self->parts[TRANSPORT_WEBTRANSPORT], error);
    *port = rtk_webtransport_port(self->parts[TRANSPORT_WEBTRANSPORT]);
    return result;
}
#endif

/* Null when there is no such transport. */
static json_t *describe_webtransport(const rtk_transport *transport, uint16_t public_port) {
#if HAS_WEBTRANSPORT
    if (!transport) return NULL;
    rtk_certificate_hash hashes[RTK_MAX_CERTIFICATE_HASHES];
    const uint32_t count = rtk_webtransport_hashes(transport, hashes);
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        char digits[2 * sizeof hashes->sha256 + 1];
        for (size_t at = 0; at < sizeof hashes->sha256; at++)
            (void)snprintf(digits + 2 * at, 3, "%02x", hashes[i].sha256[at]);
        json_array_append_new(list, json_string(digits));
    }
    return json_pack("{siso}", "port", public_port ? public_port : rtk_webtransport_port(transport), "hashes", list);
#else
    (void)transport, (void)public_port;
    return NULL;
#endif
}

#if HAS_WEBSOCKET
static const char *give_directions(void *user) {
    page_directions *self = user;
    json_t *all = json_pack("{ss*ss*so*}", "name", self->chosen->name, "game_id", self->chosen->peer.game_id,
                            "webtransport", describe_webtransport(self->webtransport, self->public_port));
    const size_t size = all ? json_dumpb(all, self->text, sizeof self->text, JSON_COMPACT) : 0;
    json_decref(all);
    if (size == 0 || size >= sizeof self->text) return NULL;
    self->text[size] = '\0';
    return self->text;
}

static bool find_game_file(void *user, const char *path, rtk_web_file *file) {
    const page_directions *self = user;
    const site_file *found = site_find(&self->game, path + 1);
    if (!found) return false;
    *file = (rtk_web_file){.data = found->plain.data,
                           .size = found->plain.size,
                           .gzipped = found->gzipped.data,
                           .gzipped_size = found->gzipped.size,
                           .version = found->sha256};
    return true;
}

/* The page folder may be the project's own, or have links into it. */
static bool is_no_secret(void *user, const char *real_path) {
    const page_directions *self = user;
    const int descriptor = open(real_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool is_public = secrets_refusal(self->private, real_path, descriptor) == NULL;
    close(descriptor);
    return is_public;
}

/* The game is read and compressed now, so that no tick waits for it, and so that it stays the game that runs. */
static bool prepare_site(page_directions *self, const project *game, rtk_error *error) {
    self->private = secrets_create(game);
    if (!self->private) return fail_for_memory(error);
    return !game->settings.browser.serves_game || site_add_game(&self->game, game, self->private, NULL, error);
}

rtk_result browser_open_websocket(endpoint *self, const endpoint_def *def, uint16_t *port, rtk_error *error) {
    const browser_settings *chosen = &def->game->settings.browser;
    char certificate[PATH_MAX], private_key[PATH_MAX], page[PATH_MAX];
    rtk_websocket_def socket;
    rtk_websocket_def_init(&socket, sizeof socket);
    socket.logger = def->logger;
    socket.listens = def->listens;
    socket.address = def->address;
    socket.port = choose_port(def, chosen->websocket_port, def->port);
    socket.certificate = find_path(def, chosen->certificate, certificate);
    socket.private_key = find_path(def, chosen->private_key, private_key);
    socket.origins = chosen->origins;
    socket.origin_count = chosen->origin_count;
    socket.page_folder = chosen->page_folder ? find_path(def, chosen->page_folder, page) : page_find(page);
    socket.tls = chosen->tls || chosen->certificate;
    if (socket.certificate && access(socket.certificate, R_OK) == 0) socket.trusted_certificate = socket.certificate;
    socket.directions = give_directions;
    socket.find_file = find_game_file;
    socket.allows_file = is_no_secret;
    socket.user = self->directions = malloc(sizeof *self->directions);
    if (!self->directions) return error_set(error, RTK_NO_MEMORY, "out of memory");
    *self->directions = (page_directions){.chosen = &def->game->settings,
                                          .public_port = chosen->public_webtransport_port,
                                          .has_page = socket.page_folder != NULL};
    if (def->listens && socket.page_folder && !prepare_site(self->directions, def->game, error)) return error->code;
    const rtk_result result = rtk_websocket_create(&socket, &self->parts[TRANSPORT_WEBSOCKET], error);
    *port = rtk_websocket_port(self->parts[TRANSPORT_WEBSOCKET]);
    return result;
}

static void announce_page(const endpoint *self, const endpoint_def *def) {
    const bool is_everywhere = strcmp(def->address, "0.0.0.0") == 0 || strcmp(def->address, "::") == 0;
    const char *host = is_everywhere ? "localhost" : def->address;
    const bool needs_brackets = strchr(host, ':') && host[0] != '[';
    const unsigned port = rtk_websocket_port(self->parts[TRANSPORT_WEBSOCKET]);
    log_print("", RTK_LOG_INFO, "WebSocket is on TCP port %u", port);
    if (self->directions->has_page)
        log_print("", RTK_LOG_INFO, "%splay in a browser at %s://%s%s%s:%u/",
                  try_game(self->directions, def->game) ? "" : "once that is mended, ",
                  def->game->settings.browser.certificate ? "https" : "http", needs_brackets ? "[" : "", host,
                  needs_brackets ? "]" : "", port);
    else
        log_print("", RTK_LOG_INFO,
                  "there is no page to serve; run ./build.sh web, or set page_folder under [network]");
}
#endif

void browser_follow_reload(const endpoint *self, const project *game, bool (*is_stale)(void *context), void *context) {
    if (!self->directions || self->directions->game.count == 0) return;
    site *served = &self->directions->game, fresh = {0};
    rtk_error error;
    const bool is_read = site_add_changes(&fresh, served, game, &error);
    if (!is_stale(context)) {
        if (is_read && site_update(served, &fresh, &error))
            (void)try_game(self->directions, game);
        else
            log_print("", RTK_LOG_ERROR, "the site keeps its old scripts: %s", error.message);
    }
    site_free(&fresh);
}

void browser_close(endpoint *self) {
    if (!self->directions) return;
    secrets_destroy(self->directions->private);
    site_free(&self->directions->game);
    free(self->directions);
}

void browser_set_public_port(const endpoint *self, uint16_t port) {
    if (self->directions) self->directions->public_port = port;
}

void browser_announce(endpoint *self, const endpoint_def *def) {
    json_t *webtransport = describe_webtransport(self->parts[TRANSPORT_WEBTRANSPORT], 0);
    if (webtransport)
        log_print("", RTK_LOG_INFO, "WebTransport is on UDP port %d",
                  (int)json_integer_value(json_object_get(webtransport, "port")));
    if (json_array_size(json_object_get(webtransport, "hashes")) > 0 && !self->directions)
        log_print("", RTK_LOG_WARNING,
                  "pages can't learn the hash of the server's own certificate; add the websocket transport, or set "
                  "certificate under [network]");
    json_decref(webtransport);
#if HAS_WEBSOCKET
    if (!self->directions) return;
    self->directions->webtransport = self->parts[TRANSPORT_WEBTRANSPORT];
    announce_page(self, def);
#else
    (void)def;
#endif
}
