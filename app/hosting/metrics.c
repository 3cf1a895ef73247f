/* /metrics, in Prometheus's text format, and /healthz. */
#include "extensions.h"
#include "hosting/outlet.h"
#include "log.h"
#include "process.h"

#include <retick/stats.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double FRAME_BUCKETS[] = {0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.064, 0.128};

typedef struct metrics {
    session *match;
    http_server *server; /* Null without --metrics. */
    double frame_start, frame_seconds;
    uint64_t frames, frames_within[COUNT_OF(FRAME_BUCKETS)];
} metrics;

static void describe(FILE *out, const char *name, const char *type, const char *help) {
    (void)fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void gauge(FILE *out, const char *name, double value, const char *help) {
    describe(out, name, "gauge", help);
    (void)fprintf(out, "%s %.9g\n", name, value);
}

static void counter(FILE *out, const char *name, uint64_t value, const char *help) {
    describe(out, name, "counter", help);
    (void)fprintf(out, "%s %" PRIu64 "\n", name, value);
}

static void write_label_value(FILE *out, const char *text) {
    for (size_t at = 0, length = strlen(text); at < length;) {
        const size_t count = text_character_length(text + at, length - at);
        if (text[at] == '"' || text[at] == '\\' || text[at] == '\n')
            (void)fprintf(out, "\\%c", text[at] == '\n' ? 'n' : text[at]);
        else
            (void)fwrite(count ? text + at : "?", 1, count ? count : 1, out);
        at += count ? count : 1;
    }
}

static void write_process(FILE *out, const session *match) {
    describe(out, "retick_info", "gauge", "Always 1. Its labels say what runs.");
    (void)fprintf(out, "retick_info{version=\"%s\",role=\"%s\",project=\"", rtk_version(), session_role_name(match));
    write_label_value(out, match->game->settings.name);
    (void)fputs("\"} 1\n", out);
    describe(out, "process_cpu_seconds_total", "counter", "User and system CPU time.");
    (void)fprintf(out, "process_cpu_seconds_total %.6f\n", (double)clock() / CLOCKS_PER_SEC);
    gauge(out, "retick_draining", drain_has_begun(match), "1 once the server has been asked to stop.");
    counter(out, "retick_script_errors_total", rtk_script_error_count(match->script), "Lua hooks that failed.");
    counter(out, "retick_lost_output_lines_total", outlets_lost_lines(), "Lines of output or log that no reader took.");
}

static void write_frames(FILE *out, const metrics *self) {
    describe(out, "retick_frame_seconds", "histogram", "How long a frame takes to receive, tick and send.");
    for (size_t i = 0; i < COUNT_OF(FRAME_BUCKETS); i++)
        (void)fprintf(out, "retick_frame_seconds_bucket{le=\"%g\"} %" PRIu64 "\n", FRAME_BUCKETS[i],
                      self->frames_within[i]);
    (void)fprintf(out, "retick_frame_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n", self->frames);
    (void)fprintf(out, "retick_frame_seconds_sum %.6f\n", self->frame_seconds);
    (void)fprintf(out, "retick_frame_seconds_count %" PRIu64 "\n", self->frames);
}

static void write_peer(FILE *out, const rtk_peer *peer) {
    rtk_peer_stats stats;
    rtk_get_peer_stats(peer, &stats, sizeof stats);
    gauge(out, "retick_clients", stats.clients, "Players in the match.");
    gauge(out, "retick_max_clients", rtk_peer_settings(peer)->max_clients, "Players that the match takes.");
    const rtk_workers *workers = rtk_peer_settings(peer)->workers;
    gauge(out, "retick_workers", workers ? workers->count : 1, "Threads that share a tick.");
    gauge(out, "retick_entities", stats.entities, "Entities of every kind.");
    gauge(out, "retick_networked_entities", stats.networked, "Entities that replicate.");
    gauge(out, "retick_awake_bodies", stats.awake, "Bodies that are awake.");
    counter(out, "retick_ticks_total", stats.ticks, "New ticks stepped.");
    counter(out, "retick_replayed_ticks_total", stats.replayed_ticks, "Ticks stepped again after a rollback.");
    counter(out, "retick_dropped_datagrams_total", stats.dropped_datagrams, "Malformed, forged or replayed datagrams.");
    counter(out, "retick_dropped_payloads_total", stats.dropped_payloads, "Authentic payloads that were refused.");

    describe(out, "retick_snapshot_bytes_total", "counter", "Snapshot bytes: motion, framing, or a component.");
    const char *kind;
    uint64_t bytes;
    for (uint32_t i = 0; rtk_get_bytes_by_kind(peer, i, &kind, &bytes); i++) {
        (void)fputs("retick_snapshot_bytes_total{kind=\"", out);
        write_label_value(out, kind);
        (void)fprintf(out, "\"} %" PRIu64 "\n", bytes);
    }
}

#define AT(member) offsetof(rtk_client_stats, member)

/* A gauge is a float, which `scale` turns into Prometheus's base units. Without a scale it is a uint64_t,
 * and a counter if its name ends in _total. */
static const struct {
    const char *name;
    size_t offset;
    double scale;
    const char *help;
} CLIENT_SERIES[] = {
    {"retick_client_rtt_seconds", AT(recent_rtt_ms), 1e-3, "The round trip, lately."},
    {"retick_client_jitter_seconds", AT(recent_jitter_ms), 1e-3, "How much the round trip varies, lately."},
    {"retick_client_loss_ratio", AT(recent_loss_pct), 1e-2, "The share of the server's datagrams lost, lately."},
    {"retick_client_down_bytes_per_second", AT(recent_down_kbps), 125, "From the server, with headers."},
    {"retick_client_up_bytes_per_second", AT(recent_up_kbps), 125, "To the server, with headers."},
    {"retick_client_backlog_bytes", AT(backlog_bytes), 0, "Messages to the client that are unsent or unacknowledged."},
    {"retick_client_backlog_seconds", AT(backlog_ms), 1e-3, "How long the oldest of those has waited to be sent."},
    {"retick_client_held_bytes", AT(held_bytes), 0, "The client's RPCs that are held back because it is being slowed."},
    {"retick_client_late_inputs_total", AT(late_inputs), 0, "Ticks stepped without the client's input."},
    {"retick_client_resyncs_total", AT(resyncs), 0, "Restarts from a snapshot."},
    {"retick_client_silent_seconds", AT(silent_ms), 1e-3, "Since the client was last heard."},
    {"retick_client_rejoins_total", AT(rejoins), 0, "Returns after being away."},
};

static void write_client_series(FILE *out, size_t series, const rtk_client_stats *stats) {
    const void *field = (const char *)stats + CLIENT_SERIES[series].offset;
    const char *name = CLIENT_SERIES[series].name;
    const double scale = CLIENT_SERIES[series].scale;
    if (scale == 0)
        (void)fprintf(out, "%s{client=\"%u\"} %" PRIu64 "\n", name, stats->id, *(const uint64_t *)field);
    else if (isfinite(*(const float *)field))
        (void)fprintf(out, "%s{client=\"%u\"} %g\n", name, stats->id, (double)*(const float *)field * scale);
}

/* The format wants each metric's lines together. */
static void write_clients(FILE *out, const rtk_client_stats *clients, uint32_t count) {
    for (size_t series = 0; series < COUNT_OF(CLIENT_SERIES); series++) {
        describe(out, CLIENT_SERIES[series].name, strstr(CLIENT_SERIES[series].name, "_total") ? "counter" : "gauge",
                 CLIENT_SERIES[series].help);
        for (uint32_t i = 0; i < count; i++) write_client_series(out, series, &clients[i]);
    }
    describe(out, "retick_client_away", "gauge", "1 while the client is silent and its place is kept.");
    for (uint32_t i = 0; i < count; i++)
        (void)fprintf(out, "retick_client_away{client=\"%u\"} %d\n", clients[i].id, clients[i].away);
    describe(out, "retick_client_rollbacks_total", "counter", "Snapshots that contradicted a prediction.");
    for (uint32_t i = 0; i < count; i++)
        for (int cause = 0; rtk_cause_name((rtk_cause)cause); cause++)
            (void)fprintf(out, "retick_client_rollbacks_total{client=\"%u\",cause=\"%s\"} %" PRIu64 "\n", clients[i].id,
                          rtk_cause_name((rtk_cause)cause), clients[i].rollback_causes[cause]);
}

static void answer_metrics(const session *match, http_reply *reply) {
    const uint32_t capacity = rtk_peer_settings(match->peer)->max_clients;
    rtk_client_stats *clients = calloc(capacity, sizeof *clients);
    if (!clients) {
        http_refuse(reply, 500, "out of memory");
        return;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; count < capacity && rtk_get_client_stats(match->peer, i, &clients[count], sizeof *clients);
         i++)
        count += clients[count].connected;

    reply->content_type = "text/plain; version=0.0.4; charset=utf-8";
    write_process(reply->body, match);
    write_frames(reply->body, session_find(match, "metrics"));
    write_peer(reply->body, match->peer);
    write_clients(reply->body, clients, count);
    free(clients);
}

bool metrics_answer(const session *match, const http_request *request, http_reply *reply) {
    const bool wants_metrics = strcmp(request->path, "/metrics") == 0;
    if (!wants_metrics && strcmp(request->path, "/healthz") != 0) return false;
    if (request->is_post)
        http_refuse(reply, 405, "use GET");
    else if (wants_metrics)
        answer_metrics(match, reply);
    else if (drain_has_begun(match))
        http_refuse(reply, 503, "draining");
    else
        (void)fputs("ok\n", reply->body);
    return true;
}

static void handle(void *user, const http_request *request, http_reply *reply) {
    if (!metrics_answer(((metrics *)user)->match, request, reply))
        http_refuse(reply, 404, "this port serves only /metrics and /healthz");
}

static void before_frame(void *user, session *match, double now) {
    (void)match, (void)now;
    ((metrics *)user)->frame_start = process_seconds();
}

static void after_frame(void *user, session *match, double now) {
    (void)match, (void)now;
    metrics *self = user;
    const double seconds = process_seconds() - self->frame_start;
    self->frames++;
    self->frame_seconds += seconds;
    for (size_t i = 0; i < COUNT_OF(FRAME_BUCKETS); i++) self->frames_within[i] += seconds <= FRAME_BUCKETS[i];
    if (self->server) http_server_run(self->server);
}

static void destroy(void *user) { http_server_close(((metrics *)user)->server); }

bool metrics_extend(session *match, rtk_error *error) {
    const session_extension extension = {.name = "metrics",
                                         .size = sizeof(metrics),
                                         .before_frame = before_frame,
                                         .after_frame = after_frame,
                                         .destroy = destroy};
    metrics *self = session_extend(match, &extension, error);
    if (!self) return false;
    self->match = match;

    const options *flags = match->flags;
    if (!flags->metrics_port) return true;
    const char *address = flags->metrics_address ? flags->metrics_address : "127.0.0.1";
    self->server = http_server_open("--metrics", address, options_port(flags->metrics_port), handle, self, error);
    if (self->server)
        log_print("", RTK_LOG_INFO, "/metrics and /healthz are on TCP port %u of %s", http_server_port(self->server),
                  address);
    return self->server != NULL;
}
