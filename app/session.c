/* One running copy of a project: its peer, physics, endpoint and script. */
#include "session.h"

#include "log.h"

#include <retick/draw.h>

#include <stdlib.h>
#include <string.h>

/* A server's log is shared by all its clients. */
enum { CLIENT_ROLLBACKS_KEPT = 256, SERVER_ROLLBACKS_KEPT = 4096 };

#define EACH_EXTENSION(it, owner)                                                                                      \
    for (const session_extension *(it) = (owner)->extensions; (it) < (owner)->extensions + (owner)->extension_count;   \
         (it)++)

static server_address address_of(const char *host, uint32_t port) {
    server_address address = {.port = (uint16_t)port};
    (void)snprintf(address.host, sizeof address.host, "%s", host);
    return address;
}

void session_init(session *self, project *game, const options *flags, rtk_sim *sim, uint32_t node, uint64_t seed) {
    *self = (session){.game = game, .flags = flags, .sim = sim, .node = node, .seed = seed};
    if (sim && node == 0) (void)snprintf(self->prefix, sizeof self->prefix, "[server] ");
    if (sim && node > 0) (void)snprintf(self->prefix, sizeof self->prefix, "[client %u] ", node);
    self->logger = log_for_library(self->prefix);
    self->server = address_of(game->settings.address, game->settings.port);
    rtk_conditions_init(&self->conditions, sizeof self->conditions);
    self->conditions.rtt_ms = (float)flags->rtt_ms;
    self->conditions.jitter_ms = (float)flags->jitter_ms;
    self->conditions.loss_pct = (float)flags->loss_pct;
}

void *session_extend(session *self, const session_extension *extension, rtk_error *error) {
    if (self->extension_count == SESSION_MAX_EXTENSIONS) {
        fail(error, "a session takes %d extensions; raise SESSION_MAX_EXTENSIONS", SESSION_MAX_EXTENSIONS);
        return NULL;
    }
    session_extension added = *extension;
    if (added.size) added.self = calloc(1, added.size);
    if (added.self)
        self->extensions[self->extension_count++] = added;
    else
        fail_for_memory(error);
    return added.self;
}

void *session_find(const session *self, const char *name) {
    EACH_EXTENSION(it, self) {
        if (it->name && strcmp(it->name, name) == 0) return it->self;
    }
    return NULL;
}

const char *session_role_name(const session *self) {
    static const char *const NAMES[] = {[RTK_CLIENT] = "client", [RTK_SERVER] = "server", [RTK_HOST] = "host"};
    return NAMES[self->role];
}

/* What the script asks of the program. */

static rtk_result read_file(void *user, const char *name, const char **bytes, size_t *size, rtk_error *error) {
    session *self = user;
    free(self->script_file.data);
    self->script_file = (file_bytes){0};
    const rtk_result result = folder_read(&self->game->files, name, &self->script_file, error);
    *bytes = self->script_file.data;
    *size = self->script_file.size;
    return result;
}

static void list_files(void *user, void (*found)(void *context, const char *name), void *context) {
    folder_list(&((session *)user)->game->files, found, context);
}

static rtk_result load_heights(void *user, const char *name, const rtk_height_field **field, rtk_error *error) {
    project *game = ((session *)user)->game;
    return height_cache_load(&game->heights, &game->files, name, field, error);
}

static rtk_result load_mesh(void *user, const char *name, const rtk_mesh **mesh, rtk_error *error) {
    project *game = ((session *)user)->game;
    return mesh_cache_load(&game->meshes, &game->files, name, mesh, error);
}

static rtk_result load_scene(void *user, const char *name, const rtk_scene **scene, rtk_error *error) {
    return project_scene(((session *)user)->game, name, scene, error);
}

static void print(void *user, const char *text) {
    text_write_lines(stdout, ((session *)user)->prefix, text, strlen(text));
}

static void chat(void *user, rtk_client_id from, const char *text) {
    const session *self = user;
    log_print(self->prefix, RTK_LOG_INFO, "chat from %u: %s", from, text);
    EACH_EXTENSION(it, self) {
        if (it->chat) it->chat(it->self, from, text);
    }
}

static rtk_result connect_for_script(void *user, const rtk_script_server *server, rtk_error *error) {
    return session_connect(user, server->address, server->port, error);
}

static void disconnect_for_script(void *user) { session_disconnect(user); }

static rtk_result host_for_script(void *user, const rtk_script_server *server, rtk_error *error) {
    return session_host(user, server->address, server->port, error);
}

/* It fails the run only of a real client that has never played. */
static void log_failed_attempt(const session *self) {
    log_print(self->prefix, self->has_played || self->sim ? RTK_LOG_INFO : RTK_LOG_ERROR,
              "can't connect to %s, port %u: %s", self->server.host, self->server.port, self->reason);
}

static void note_event(void *user, const rtk_event *event) {
    session *self = user;
    if (event->type == RTK_EVENT_CONNECTED) {
        if (self->endings_due <= 1) self->link = LINK_CONNECTED;
        self->has_played = true;
        rollback_log_clear(&self->rollbacks);
    } else if (event->type == RTK_EVENT_DISCONNECTED) {
        if (self->endings_due > 0) self->endings_due--;
        (void)snprintf(self->reason, sizeof self->reason, "%s", event->text);
        if (self->endings_due == 0 && self->link == LINK_CONNECTING) log_failed_attempt(self);
        if (self->endings_due == 0 && self->link != LINK_IDLE) self->link = LINK_LOST;
    } else if (event->type == RTK_EVENT_ROLLBACK) {
        const rtk_client_id client = self->role == RTK_CLIENT ? rtk_local_client(self->peer, 0) : event->client;
        rollback_log_add(&self->rollbacks, self->now, client, rtk_peer_world(self->peer), event->rollback);
    }
    EACH_EXTENSION(it, self) {
        if (it->event) it->event(it->self, self, event);
    }
}

static bool names_this_machine(const char *host) {
    const bool is_numeric = host[strspn(host, "0123456789.")] == '\0';
    return strcmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 || (is_numeric && strncmp(host, "127.", 4) == 0);
}

/* A server's code would see the script's variables, tokens among them, so a stranger's needs the user's word. */
static bool trusts_server(void *user) {
    const session *self = user;
    if (self->flags->watch || self->flags->command == COMMAND_REPLAY || names_this_machine(self->server.host))
        return true;
    self->logger.write(self->logger.user, RTK_LOG_WARNING,
                       "the server runs other scripts than this client; to take them, start the client with --watch");
    return false;
}

static rtk_result create_script(session *self, rtk_error *error) {
    const settings *chosen = &self->game->settings;
    rtk_script_def def = chosen->script;
    def.user = self;
    def.logger = &self->logger;
    def.is_bot = self->sim ? self->node > 0 : self->flags->bot;
    def.seed = self->seed * 2048 + self->node;
    def.max_bytes = (size_t)chosen->max_script_bytes;
    def.address = chosen->address;
    if (chosen->port) def.port = (uint16_t)chosen->port;
    def.takes_reloads = !self->sim;
    def.trusts_server = trusts_server;
    def.read_file = read_file;
    def.list_files = list_files;
    def.load_mesh = load_mesh;
    def.load_heights = load_heights;
    def.load_scene = load_scene;
    def.print = print;
    def.chat = chat;
    def.event = note_event;
    def.connect = connect_for_script;
    def.disconnect = disconnect_for_script;
    def.host = host_for_script;
    EACH_EXTENSION(it, self) {
        if (it->prepare_script) it->prepare_script(it->self, &def);
    }
    return rtk_script_create(&def, &self->script, error);
}

/* The life of a peer. */

static rtk_result open_endpoint(const session *self, rtk_role role, const server_address *at, endpoint *opened,
                                rtk_error *error) {
    /* A replay hears only its recording. */
    if (self->flags->command == COMMAND_REPLAY) return RTK_OK;
    const rtk_conditions *link = &self->conditions;
    bool conditioned = link->rtt_ms > 0 || link->jitter_ms > 0 || link->loss_pct > 0;
    EACH_EXTENSION(it, self) { conditioned |= it->changes_link; }
    const endpoint_def def = {.game = self->game,
                              .logger = &self->logger,
                              .listens = role != RTK_CLIENT,
                              .address = at->host,
                              .port = at->port,
                              .conditions = conditioned ? link : NULL,
                              .seed = self->seed};
    return endpoint_open(opened, &def, error);
}

static rtk_result create_peer(session *self, rtk_error *error) {
    const project *game = self->game;
    const rtk_result result = rtk_jolt_create(&game->settings.physics, &self->physics, error);
    if (result != RTK_OK) return result;
    rtk_peer_def def = game->settings.peer;
    def.forecast = &game->settings.forecast;
    def.role = self->role;
    def.schema = game->schema;
    def.scene = game->scene;
    def.physics = self->physics;
    def.transport = self->network.transport;
    def.logger = &self->logger;
    if (self->sim || def.seed == 0) def.seed = self->seed;
    rtk_script_bind(self->script, &def);
    EACH_EXTENSION(it, self) {
        if (it->prepare_peer && !it->prepare_peer(it->self, self, &def, error)) return error->code;
    }
    if (!self->sim) return rtk_peer_create(&def, &self->peer, error);
    const float fps = self->role == RTK_SERVER ? 0 : (float)self->flags->fps;
    return rtk_sim_add(self->sim, self->node, &def, fps, &self->peer, error);
}

static rtk_result start_peer(session *self, rtk_role role, rtk_error *error) {
    self->role = role;
    self->link = LINK_IDLE;
    self->endings_due = 0;
    self->has_played |= role != RTK_CLIENT;
    if (!rollback_log_create(&self->rollbacks, role == RTK_CLIENT ? CLIENT_ROLLBACKS_KEPT : SERVER_ROLLBACKS_KEPT))
        return error_set(error, RTK_NO_MEMORY, "out of memory");
    const rtk_result result = create_peer(self, error);
    if (result != RTK_OK) return result;
    rtk_set_easing(self->peer, 0, &self->game->settings.easing);
    if (role != RTK_CLIENT && self->network.transport) {
        self->server.port = self->network.port;
        log_print("", RTK_LOG_INFO, "listening on %s, port %u", self->server.host, self->server.port);
    }
    EACH_EXTENSION(it, self) {
        if (it->peer_started) it->peer_started(it->self, self);
    }
    rtk_error cause;
    /* A sim fails at its end, for this as for any script error. A server would play on with none of its rules. */
    const uint64_t earlier_errors = rtk_script_error_count(self->script);
    const rtk_result attached = rtk_script_attach(self->script, self->peer, &cause);
    if (self->sim) return RTK_OK;
    if (attached != RTK_OK)
        return error_set(error, cause.code, "the game can't start, since main.lua doesn't load; mend the error above");
    if (role != RTK_CLIENT && rtk_script_error_count(self->script) > earlier_errors)
        return error_set(error, RTK_INVALID, "the game can't start, since on_ready failed; mend the error above");
    return RTK_OK;
}

static void stop_peer(session *self) {
    for (uint32_t i = self->extension_count; self->peer && i-- > 0;)
        if (self->extensions[i].peer_stopping) self->extensions[i].peer_stopping(self->extensions[i].self);
    if (self->sim && self->peer) rtk_sim_remove(self->sim, self->node);
    if (!self->sim) rtk_peer_destroy(self->peer);
    endpoint_close(&self->network);
    rtk_physics_destroy(self->physics);
    rollback_log_destroy(&self->rollbacks);
    self->peer = NULL;
    self->physics = NULL;
    self->rollbacks = (rollback_log){0};
}

rtk_result session_start(session *self, rtk_role role, rtk_error *error) {
    rtk_result result = create_script(self, error);
    if (result == RTK_OK && !self->sim) result = open_endpoint(self, role, &self->server, &self->network, error);
    return result == RTK_OK ? start_peer(self, role, error) : result;
}

static void note_failure(session *self, const rtk_error *failure) {
    if (strcmp(self->failure.message, failure->message) != 0)
        log_print(self->prefix, RTK_LOG_ERROR, "%s", failure->message);
    self->failure = *failure;
}

static void restart(session *self) {
    stop_peer(self);
    self->network = self->restart.network;
    self->server = self->restart.server;
    self->restart.network = (endpoint){0};
    self->restart.wanted = false;
    rtk_error error;
    if (start_peer(self, self->restart.role, &error) == RTK_OK) return;
    note_failure(self, &error);
    self->finished = true;
}

void session_frame(session *self, double now) {
    self->now = now;
    EACH_EXTENSION(it, self) {
        if (it->before_frame) it->before_frame(it->self, self, now);
    }
    if (rtk_script_frame(self->script, now) != RTK_OK) note_failure(self, rtk_last_error(rtk_peer_world(self->peer)));
    EACH_EXTENSION(it, self) {
        if (it->after_frame) it->after_frame(it->self, self, now);
    }
    if (self->restart.wanted) restart(self);
}

void session_destroy(session *self) {
    stop_peer(self);
    endpoint_close(&self->restart.network);
    rtk_script_destroy(self->script);
    free(self->script_file.data);
    for (uint32_t i = self->extension_count; i-- > 0;) {
        const session_extension *it = &self->extensions[i];
        if (it->destroy) it->destroy(it->self);
        if (it->size) free(it->self);
    }
}

/* Requests. */

rtk_result session_connect(session *self, const char *host, uint16_t port, rtk_error *error) {
    if (self->role != RTK_CLIENT || self->restart.wanted)
        return error_set(error, RTK_NOT_ALLOWED, "a server or host can't connect; a host can disconnect first");
    self->server = address_of(host, port);
    self->has_tried = true;
    const rtk_result result = rtk_connect(self->peer, self->server.host, port);
    self->link = result == RTK_OK ? LINK_CONNECTING : LINK_LOST;
    self->endings_due += result == RTK_OK;
    if (result == RTK_OK) return RTK_OK;
    *error = *rtk_last_error(rtk_peer_world(self->peer));
    (void)snprintf(self->reason, sizeof self->reason, "%.255s", error->message);
    log_failed_attempt(self);
    return result;
}

/* The new endpoint opens first, so that a failure leaves the session as it was. */
static rtk_result request_restart(session *self, rtk_role role, server_address at, rtk_error *error) {
    endpoint_close(&self->restart.network);
    const rtk_result result = open_endpoint(self, role, &at, &self->restart.network, error);
    self->restart.wanted = result == RTK_OK;
    self->restart.role = role;
    self->restart.server = at;
    return result;
}

void session_disconnect(session *self) {
    rtk_error error;
    if (self->role == RTK_HOST && request_restart(self, RTK_CLIENT, self->server, &error) != RTK_OK)
        log_print(self->prefix, RTK_LOG_ERROR, "can't stop hosting: %s", error.message);
    if (self->role != RTK_CLIENT) return;
    self->link = LINK_IDLE;
    rtk_disconnect(self->peer);
}

rtk_result session_host(session *self, const char *address, uint16_t port, rtk_error *error) {
    if (self->role != RTK_CLIENT) return error_set(error, RTK_NOT_ALLOWED, "this peer is already a server");
    if (self->sim) return error_set(error, RTK_NOT_ALLOWED, "a sim has one server, so its bots can't host");
    return request_restart(self, RTK_HOST, address_of(address, port), error);
}

rtk_result session_set_conditions(session *self, const rtk_conditions *conditions, rtk_error *error) {
    const rtk_result result =
        self->sim ? rtk_network_set_conditions(rtk_sim_network(self->sim), self->node, conditions, error)
                  : rtk_conditioner_set(self->network.conditioner, conditions, error);
    if (result == RTK_OK) self->conditions = *conditions;
    return result;
}

void session_finish(session *self) { self->finished = true; }
