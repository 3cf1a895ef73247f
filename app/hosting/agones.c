/* Tells Agones, through its REST sidecar, that the server is ready, is healthy, and has ended. Health is sent from the
 * frame loop, so a server that hangs stops sending it. */
#include "hosting/agones.h"

#include "hosting/drain.h"
#include "http/client.h"
#include "log.h"
#include "process.h"

#include <jansson.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double RETRY_SECONDS = 0.25, PERIOD_SECONDS = 1, FAREWELL_SECONDS = 3;

/* A request that is repeated until it succeeds, and then again after `period`. */
typedef struct errand {
    const char *path, *json;
    double period, due;
    bool is_failing;
    http_call call;
} errand;

typedef struct agones {
    http_client *sidecar;
    errand ready, health, watch, shutdown;
    bool has_started, is_ready, is_allocated;
    char game_server[1 << 16];
} agones;

/* True once for each success. A run of failures is logged once. */
static bool pursue(agones *self, errand *task, double now) {
    if (task->call.stage == CALL_IDLE && now >= task->due)
        http_client_start(self->sidecar, &task->call, task->path, task->json);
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

static bool says_allocated(const http_call *call) {
    json_t *game_server = json_loadb(call->body, call->size, 0, NULL);
    const char *state = json_string_value(json_object_get(json_object_get(game_server, "status"), "state"));
    const bool is_allocated = state && strcmp(state, "Allocated") == 0;
    json_decref(game_server);
    return is_allocated;
}

static void after_frame(void *user, session *match, double now) {
    agones *self = user;
    self->has_started = true;
    pursue(self, &self->health, now);
    if (!self->is_ready && !drain_has_begun(match) && pursue(self, &self->ready, now)) {
        self->is_ready = true;
        log_print("", RTK_LOG_INFO, "Agones: ready");
    }
    if (self->is_ready && !self->is_allocated && pursue(self, &self->watch, now) && says_allocated(&self->watch.call)) {
        self->is_allocated = true;
        log_print("", RTK_LOG_INFO, "Agones: allocated");
        drain_expect_players(match);
    }
    http_client_run(self->sidecar);
}

/* The match is over by now, so waiting delays no tick. */
static void say_shutdown(agones *self) {
    const double deadline = process_seconds() + FAREWELL_SECONDS;
    while (!pursue(self, &self->shutdown, process_seconds())) {
        if (process_seconds() >= deadline) {
            log_print("", RTK_LOG_WARNING, "Agones: gave up on /shutdown after %g s", FAREWELL_SECONDS);
            return;
        }
        http_client_run(self->sidecar);
        process_sleep(0.005);
    }
    log_print("", RTK_LOG_INFO, "Agones: shut down");
}

static void destroy(void *user) {
    agones *self = user;
    if (self->has_started) say_shutdown(self);
    http_client_close(self->sidecar);
    free(self);
}

bool agones_extend(session *match, rtk_error *error) {
    const char *text = getenv("AGONES_SDK_HTTP_PORT");
    if (!text || !*text || !(match->flags->server || match->flags->host)) return true;
    char *end;
    const long port = strtol(text, &end, 10);
    if (*end || port < 1 || port > UINT16_MAX)
        return fail(error, "AGONES_SDK_HTTP_PORT is \"%s\"; set it to a port from 1 to 65535, or unset it", text);

    agones *self = calloc(1, sizeof *self);
    if (!self) return fail_for_memory(error);
    self->ready = (errand){.path = "/ready", .json = "{}", .period = HUGE_VAL};
    self->health = (errand){.path = "/health", .json = "{}", .period = PERIOD_SECONDS};
    self->shutdown = (errand){.path = "/shutdown", .json = "{}", .period = HUGE_VAL};
    self->watch = (errand){.path = "/gameserver",
                           .period = PERIOD_SECONDS,
                           .call = {.body = self->game_server, .capacity = sizeof self->game_server}};
    const session_extension extension = {
        .name = "agones", .self = self, .after_frame = after_frame, .destroy = destroy};
    if (!session_extend(match, &extension, error)) return false;
    self->sidecar = http_client_open((uint16_t)port, error);
    return self->sidecar != NULL;
}
