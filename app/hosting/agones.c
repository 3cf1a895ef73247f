/* Tells Agones, through its REST sidecar, the server's key, and that it is ready, is healthy, and has ended. Health is
 * sent from the frame loop, so a server that hangs stops sending it. */
#include "browser.h"
#include "extensions.h"
#include "http/client.h"
#include "log.h"
#include "process.h"

#include <retick/token.h>

#include <jansson.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define KEY_ANNOTATION "retick-server-key"

static const char PORT_NAME[] = "webtransport";
static const double RETRY_SECONDS = 0.25, PERIOD_SECONDS = 1, SHOWING_SECONDS = 3, FAREWELL_SECONDS = 3;

/* A request that is repeated until it succeeds, and then again after `period`. */
typedef struct errand {
    const char *method, *path, *json;
    double period, due;
    bool is_failing;
    http_call call;
} errand;

typedef struct agones {
    http_client sidecar;
    errand annotate, ready, health, watch, shutdown;
    bool has_started, has_looked, shows_key, is_allocated;
    double annotated_at; /* Infinite until then. */
    char key[RTK_KEY_TEXT_BYTES], key_json[RTK_KEY_TEXT_BYTES + 64];
    char game_server[1 << 19]; /* Kubernetes allows 256 KiB of annotations. */
} agones;

/* True once for each success. A run of failures is logged once. */
static bool pursue(agones *self, errand *task, double now) {
    if (task->call.stage == CALL_IDLE && now >= task->due)
        http_client_start(&self->sidecar, &task->call, task->method, task->path, task->json);
    if (task->call.stage != CALL_DONE) return false;
    task->call.stage = CALL_IDLE;
    const unsigned status = task->call.status;
    if (status == 0 && !task->is_failing)
        log_print("", RTK_LOG_WARNING, "Agones: the sidecar doesn't answer %s; retrying", task->path);
    else if (status != 200 && !task->is_failing)
        log_print("", RTK_LOG_WARNING, "Agones: the sidecar answers %s with status %u; retrying", task->path, status);
    task->is_failing = status != 200;
    task->due = now + (task->is_failing ? RETRY_SECONDS : task->period);
    return !task->is_failing;
}

/* The sidecar doesn't say which of the container's ports each one is mapped to, so the name must. */
static void take_mapped_port(agones *self, const session *match, const json_t *ports) {
    if (match->flags->public_webtransport_port || !match->network.parts[TRANSPORT_WEBTRANSPORT]) return;
    for (size_t i = 0; i < json_array_size(ports); i++) {
        const char *name = "";
        int port = 0;
        (void)json_unpack(json_array_get(ports, i), "{ss si}", "name", &name, "port", &port);
        if (strcmp(name, PORT_NAME) != 0 || port < 1 || port > UINT16_MAX) continue;
        browser_set_public_port(&match->network, (uint16_t)port);
        return;
    }
    if (!self->has_looked)
        log_print("", RTK_LOG_WARNING,
                  "Agones: no port is named \"%s\", so pages are given the container's; name it so in the Fleet",
                  PORT_NAME);
}

static bool is_text(const json_t *value, const char *text) {
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static void read_game_server(agones *self, session *match) {
    json_t *game_server = json_loadb(self->watch.call.body, self->watch.call.size, 0, NULL);
    const json_t *status = json_object_get(game_server, "status");
    const json_t *annotations = json_object_get(json_object_get(game_server, "object_meta"), "annotations");
    self->shows_key = is_text(json_object_get(annotations, "agones.dev/sdk-" KEY_ANNOTATION), self->key);
    self->is_allocated = is_text(json_object_get(status, "state"), "Allocated");
    take_mapped_port(self, match, json_object_get(status, "ports"));
    self->has_looked = true;
    json_decref(game_server);
    if (!self->is_allocated) return;
    log_print("", RTK_LOG_INFO, "Agones: allocated");
    drain_expect_players(match);
}

static void start(agones *self, const session *match) {
    self->has_started = true;
    rtk_key_to_text(admission_public_key(match), self->key);
    (void)snprintf(self->key_json, sizeof self->key_json, "{\"key\":\"" KEY_ANNOTATION "\",\"value\":\"%s\"}",
                   self->key);
}

/* A ready server may be allocated at once, and the sidecar stores an annotation some time after it answers. So the
 * server waits to see its key on the GameServer, though not for ever. */
static void after_frame(void *user, session *match, double now) {
    agones *self = user;
    if (!self->has_started) start(self, match);
    pursue(self, &self->health, now);
    if (pursue(self, &self->annotate, now)) self->annotated_at = now;
    const bool is_annotated = now >= self->annotated_at;
    const bool is_known = self->shows_key || now >= self->annotated_at + SHOWING_SECONDS;
    self->watch.period = is_known ? PERIOD_SECONDS : RETRY_SECONDS;
    if (is_annotated && !self->is_allocated && pursue(self, &self->watch, now)) read_game_server(self, match);
    if (is_known && !drain_has_begun(match) && pursue(self, &self->ready, now))
        log_print("", RTK_LOG_INFO, "Agones: ready");
    http_loop_run(&self->sidecar.loop);
}

/* The match is over by now, so waiting delays no tick. */
static void say_shutdown(agones *self) {
    const double deadline = process_seconds() + FAREWELL_SECONDS;
    while (!pursue(self, &self->shutdown, process_seconds())) {
        if (process_seconds() >= deadline) {
            log_print("", RTK_LOG_WARNING, "Agones: gave up on /shutdown after %g s", FAREWELL_SECONDS);
            return;
        }
        http_loop_run(&self->sidecar.loop);
        process_sleep(0.005);
    }
    log_print("", RTK_LOG_INFO, "Agones: shut down");
}

static void destroy(void *user) {
    agones *self = user;
    if (self->has_started) say_shutdown(self);
    http_loop_close(&self->sidecar.loop);
}

bool agones_extend(session *match, rtk_error *error) {
    const char *text = getenv("AGONES_SDK_HTTP_PORT");
    if (!text || !*text || !(match->flags->server || match->flags->host)) return true;
    char *end;
    const long port = strtol(text, &end, 10);
    if (*end || port < 1 || port > UINT16_MAX)
        return fail(error, "AGONES_SDK_HTTP_PORT is \"%s\"; set it to a port from 1 to 65535, or unset it", text);

    const session_extension extension = {.size = sizeof(agones), .after_frame = after_frame, .destroy = destroy};
    agones *self = session_extend(match, &extension, error);
    if (!self) return false;
    self->annotated_at = HUGE_VAL;
    self->annotate = (errand){"PUT", "/metadata/annotation", self->key_json, .period = HUGE_VAL};
    self->ready = (errand){"POST", "/ready", "{}", .period = HUGE_VAL};
    self->health = (errand){"POST", "/health", "{}", .period = PERIOD_SECONDS};
    self->shutdown = (errand){"POST", "/shutdown", "{}", .period = HUGE_VAL};
    self->watch =
        (errand){"GET", "/gameserver", .call = {.body = self->game_server, .capacity = sizeof self->game_server}};
    return http_client_open(&self->sidecar, (uint16_t)port, error);
}
