/* The monitor: a page on loopback that shows a running session. This file decides who may ask what. */
#include "extensions.h"
#include "log.h"
#include "monitor/api.h"
#include "report.h"

#include "monitor_page.inc"

#include <string.h>
#include <strings.h>
#include <time.h>

enum { JOURNAL_ENTRIES = 32, EDITED_ENTITIES = 256 };

/* Something that happened to a player: a join, a leave, chat or the like. */
typedef struct journal_entry {
    double seconds;
    const char *kind;
    rtk_client_id client;
    char text[600];
} journal_entry;

/* An entity that the page has changed. The changes end with it, and the page is told. */
typedef struct edited_entity {
    rtk_entity entity;
    char label[RTK_MAX_NAME + 16];
} edited_entity;

typedef struct monitor {
    session *match;
    http_server *server;
    journal_entry journal[JOURNAL_ENTRIES]; /* A ring of the latest. */
    uint64_t journal_total;
    edited_entity edited[EDITED_ENTITIES]; /* The latest, oldest first. */
    uint32_t edited_count;
    uint32_t scenes;       /* How many have been loaded. */
    bool has_loaded_scene; /* In this frame. */
    double now;
    /* Changes with each peer and each of a client's connections, so that the page can drop the handles and counts of
     * the last. */
    uint32_t run;
} monitor;

/* Newest first. */
static json_t *journal_list(const monitor *self) {
    json_t *list = json_array();
    for (uint64_t age = 1; age <= self->journal_total && age <= JOURNAL_ENTRIES; age++) {
        const journal_entry *entry = &self->journal[(self->journal_total - age) % JOURNAL_ENTRIES];
        report_append(&list, json_pack("{sf ss so so}", "seconds", entry->seconds, "kind", entry->kind, "client",
                                       report_count(entry->client), "text", report_text(entry->text)));
    }
    return list;
}

static json_t *state(const session *match, const http_request *request) {
    const monitor *self = session_find(match, "monitor");
    json_t *answer = api_state(match, request);
    report_put(&answer, "run", report_count(self->run));
    report_put(&answer, "scenes", report_count(self->scenes));
    report_put(&answer, "seconds", report_number(self->now));
    report_put(&answer, "events", journal_list(self));
    return answer;
}

static const struct route {
    const char *path;
    json_t *(*get)(const session *match, const http_request *request);
    bool (*post)(session *match, const json_t *body, rtk_error *error);
} ROUTES[] = {
    {"/api/state", state, NULL},
    {"/api/settings", api_settings, NULL},
    {"/api/rollbacks", api_rollbacks, NULL},
    {"/api/entities", api_entities, NULL},
    {"/api/entity", api_entity, api_edit_entity},
    {"/api/forecast", NULL, api_edit_forecast},
    {"/api/forecast/reset", NULL, api_reset_forecast},
    {"/api/connect", NULL, api_connect},
    {"/api/host", NULL, api_host},
    {"/api/disconnect", NULL, api_disconnect},
    {"/api/lag", NULL, api_set_lag},
};

/* A site whose name was made to resolve to loopback still sends that name. Any port will do, so that tunnels work. */
static bool is_loopback_host(const char *host) {
    static const char *const NAMES[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (strncasecmp(host, NAMES[i], strlen(NAMES[i])) != 0) continue;
        const char *rest = host + strlen(NAMES[i]);
        return !*rest || (*rest == ':' && api_whole(rest + 1) != 0);
    }
    return false;
}

/* A browser names the page behind every POST, and behind every request whose answer another origin could read. */
static bool is_own_origin(const http_request *request) {
    static const char SCHEME[] = "http://";
    return !*request->origin || (strncmp(request->origin, SCHEME, strlen(SCHEME)) == 0 &&
                                 strcasecmp(request->origin + strlen(SCHEME), request->host) == 0);
}

static void answer_json(http_reply *reply, json_t *answer) {
    if (!answer) {
        http_refuse(reply, 500, "out of memory");
        return;
    }
    reply->content_type = "application/json";
    if (json_dumpf(answer, reply->body, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(9)) != 0)
        reply->status = 500;
    json_decref(answer);
}

static void note_edit(monitor *self, rtk_entity entity) {
    const rtk_world *world = rtk_peer_world(self->match->peer);
    if (!rtk_exists(world, entity)) return;
    for (uint32_t i = 0; i < self->edited_count; i++)
        if (self->edited[i].entity == entity) return;
    if (self->edited_count == EDITED_ENTITIES)
        memmove(self->edited, self->edited + 1, --self->edited_count * sizeof *self->edited);
    edited_entity *added = &self->edited[self->edited_count++];
    added->entity = entity;
    (void)snprintf(added->label, sizeof added->label, "%s #%u", rtk_name(world, entity), rtk_network_id(world, entity));
}

/* No form, and no other origin's script, can send this content type. */
static void edit(session *match, const struct route *route, const http_request *request, http_reply *reply) {
    static const char JSON[] = "application/json";
    json_t *body = json_loadb(request->body, request->body_size, 0, NULL);
    rtk_error error;
    if (!match->flags->monitor_edit)
        http_refuse(reply, 403, "the monitor is read-only; start the program with --monitor-edit");
    else if (strncasecmp(request->content_type, JSON, strlen(JSON)) != 0)
        http_refuse(reply, 415, "send the change as application/json");
    else if (!json_is_object(body))
        http_refuse(reply, 400, "the body isn't a JSON object");
    else if (!route->post(match, body, &error))
        http_refuse(reply, 400, error.message);
    else {
        const char *id = json_string_value(json_object_get(body, "id"));
        if (id) note_edit(session_find(match, "monitor"), api_whole(id));
        answer_json(reply, json_object());
    }
    json_decref(body);
}

static bool answer_api(session *match, const http_request *request, http_reply *reply) {
    for (const struct route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        if (strcmp(route->path, request->path) != 0) continue;
        if (request->is_post && route->post)
            edit(match, route, request, reply);
        else if (!request->is_post && route->get)
            answer_json(reply, route->get(match, request));
        else
            http_refuse(reply, 405, request->is_post ? "use GET" : "use POST");
        return true;
    }
    return false;
}

static bool answer_file(const http_request *request, http_reply *reply) {
    static const struct { const char *name, *text; } FILES[] = {MONITOR_PAGE_FILES};
    static const char *const TYPES[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    if (request->is_post || request->path[0] != '/') return false;
    const char *name = request->path[1] ? request->path + 1 : "index.html";
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (strcmp(FILES[i].name, name) != 0) continue;
        for (size_t type = 0; type < COUNT_OF(TYPES); type++)
            if (strstr(name, TYPES[type][0])) reply->content_type = TYPES[type][1];
        (void)fputs(FILES[i].text, reply->body);
        return true;
    }
    return false;
}

static void handle(void *user, const http_request *request, http_reply *reply) {
    session *match = ((monitor *)user)->match;
    if (!is_loopback_host(request->host))
        http_refuse(reply, 403, "the monitor refuses this Host; open it as 127.0.0.1 or localhost");
    else if (!is_own_origin(request))
        http_refuse(reply, 403, "the monitor refuses this Origin; only its own page may ask");
    else if (!answer_api(match, request, reply) && !metrics_answer(match, request, reply) &&
             !answer_file(request, reply))
        http_refuse(reply, 404, "there is nothing at this path; the monitor is at /");
}

static void journal_add(monitor *self, const char *kind, rtk_client_id client, const char *text) {
    journal_entry *entry = &self->journal[self->journal_total++ % JOURNAL_ENTRIES];
    *entry = (journal_entry){.seconds = self->now, .kind = kind, .client = client};
    (void)snprintf(entry->text, sizeof entry->text, "%s", text);
}

static void hear_chat(void *user, rtk_client_id from, const char *text) { journal_add(user, "chat", from, text); }

/* A scene that is loaded again replaces its entities too, though they keep their handles. */
static void report_lost_edits(monitor *self, const rtk_world *world) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->edited_count; i++) {
        if (!self->has_loaded_scene && rtk_exists(world, self->edited[i].entity)) {
            self->edited[kept++] = self->edited[i];
            continue;
        }
        char text[sizeof self->edited[i].label + 64];
        (void)snprintf(text, sizeof text, "%s was %s", self->edited[i].label,
                       self->has_loaded_scene ? "replaced when the scene was loaded" : "despawned");
        journal_add(self, "edit lost", 0, text);
    }
    self->edited_count = kept;
    self->has_loaded_scene = false;
}

static void peer_started(void *user, session *match) {
    (void)match;
    monitor *self = user;
    self->run++;
    self->edited_count = 0;
}

static void hear_event(void *user, session *match, const rtk_event *event) {
    (void)match;
    static const char *const KINDS[] = {
        [RTK_EVENT_CONNECTED] = "connected",       [RTK_EVENT_DISCONNECTED] = "disconnected",
        [RTK_EVENT_PLAYER_JOINED] = "joined",      [RTK_EVENT_PLAYER_LEFT] = "left",
        [RTK_EVENT_SCENE_LOADED] = "scene loaded", [RTK_EVENT_RESYNC] = "resync",
        [RTK_EVENT_SET_SHRUNK] = "predicts less",  [RTK_EVENT_VIOLATION] = "violation",
        [RTK_EVENT_PLAYER_AWAY] = "away",          [RTK_EVENT_PLAYER_REJOINED] = "rejoined",
        [RTK_EVENT_INTERRUPTED] = "interrupted",   [RTK_EVENT_REJOINED] = "rejoined",
    };
    monitor *self = user;
    if (event->type == RTK_EVENT_CONNECTED) self->run++;
    if (event->type == RTK_EVENT_SCENE_LOADED) {
        self->scenes++;
        self->has_loaded_scene = true;
    }
    if ((size_t)event->type < COUNT_OF(KINDS) && KINDS[event->type])
        journal_add(self, KINDS[event->type], event->client, event->text);
}

static void after_frame(void *user, session *match, double now) {
    monitor *self = user;
    self->now = now;
    report_lost_edits(self, rtk_peer_world(match->peer));
    http_server_run(self->server);
}

static void destroy(void *user) { http_server_close(((monitor *)user)->server); }

bool monitor_extend(session *match, rtk_error *error) {
    const session_extension extension = {.name = "monitor",
                                         .size = sizeof(monitor),
                                         .changes_link = match->flags->monitor_edit,
                                         .chat = hear_chat,
                                         .peer_started = peer_started,
                                         .event = hear_event,
                                         .after_frame = after_frame,
                                         .destroy = destroy};
    monitor *self = session_extend(match, &extension, error);
    if (!self) return false;
    self->match = match;
    /* A page that is left open must also notice a program that was started again with the same seed. */
    struct timespec started = {0};
    (void)timespec_get(&started, TIME_UTC);
    self->run = (uint32_t)started.tv_sec * 1000000U + (uint32_t)(started.tv_nsec / 1000);
    const uint16_t port = options_port(match->flags->monitor_port);
    self->server = http_server_open("--monitor", "127.0.0.1", port, handle, self, error);
    if (self->server)
        log_print("", RTK_LOG_INFO, "the monitor is at http://127.0.0.1:%u/", http_server_port(self->server));
    return self->server != NULL;
}
