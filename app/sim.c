/* `retick sim`: a server and its bots in one process, on virtual time. */
#include "commands.h"
#include "extensions.h"
#include "figure_limits.h"
#include "log.h"
#include "missing_files.h"
#include "picture_report.h"
#include "process.h"
#include "report.h"
#include "session.h"
#include "site/game.h"
#include "site/trial.h"
#include "summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

enum { VIOLATIONS_KEPT = 100, RECORDED_NODE = 1 };

typedef struct connection {
    const session *node;
    rtk_client_stats stats;
} connection;

typedef struct simulation {
    const options *flags;
    figure_limits limits;
    rtk_sim *sim;
    session *nodes; /* The server, then the clients. */
    uint32_t node_count;
    uint64_t violation_count, breach_count; /* Of --check-rollback, and of --check-invariants. */
    json_t *violations, *failures;          /* Lists of sentences. */
    bool failed;
    missing_files files;
    ARRAY(connection) connections; /* Those that have ended, and at last all. */
} simulation;

static void run_frame(void *user, uint32_t node, rtk_peer *peer, double now) {
    (void)peer;
    session_frame(&((simulation *)user)->nodes[node], now);
}

static void list_violation(simulation *self, const session *node, const char *text) {
    char line[768];
    (void)snprintf(line, sizeof line, "%s%s", node->prefix, text);
    report_append(&self->violations, report_text(line));
}

static void note_breach(void *user, uint32_t node, const char *text) {
    simulation *self = user;
    log_print(self->nodes[node].prefix, RTK_LOG_ERROR, "%s", text);
    list_violation(self, &self->nodes[node], text);
    self->breach_count++;
}

PRINTF_LIKE(2) static void note_failure(simulation *self, const char *format, ...) {
    char line[768];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    log_print("", RTK_LOG_ERROR, "%s", line);
    report_append(&self->failures, report_text(line));
    self->failed = true;
}

/* A client's figures start afresh when it connects again, under a new id. */
static void keep_figures(simulation *self, const session *node) {
    connection kept = {.node = node};
    if (!rtk_get_client_stats(node->peer, 0, &kept.stats, sizeof kept.stats)) return;
    for (size_t i = self->connections.count; i-- > 0;)
        if (self->connections.items[i].stats.id == kept.stats.id) return;
    if (!array_push(&MEMORY_LIBC, &self->connections, kept)) note_failure(self, "out of memory for the report");
}

static void note_event(void *user, session *node, const rtk_event *event) {
    simulation *self = user;
    if (event->type == RTK_EVENT_DISCONNECTED) keep_figures(self, node);
    if (event->type != RTK_EVENT_VIOLATION) return;
    if (self->violation_count++ < VIOLATIONS_KEPT) list_violation(self, node, event->text);
}

static bool start_node(simulation *self, project *game, rtk_error *error) {
    const uint32_t number = self->node_count++;
    session *node = &self->nodes[number];
    session_init(node, game, self->flags, self->sim, number, self->flags->seed);
    if (!session_extend(node, &(session_extension){.self = self, .event = note_event}, error)) return false;
    if (!store_extend(node, error) || !missing_files_extend(&self->files, node, error)) return false;
    if (number == 0 && !workers_extend(node, error)) return false;
    if (number == RECORDED_NODE && self->flags->record && !recorder_extend(node, error)) return false;
    if (session_start(node, number == 0 ? RTK_SERVER : RTK_CLIENT, error) != RTK_OK) return false;
    if (number == 0) return true;
    if (session_set_conditions(node, &node->conditions, error) != RTK_OK) return false;
    return node->has_tried || session_connect(node, game->settings.address, node->server.port, error) == RTK_OK;
}

static json_t *entry_of(const simulation *self, const rtk_client_stats *stats, const rollback_log *rollbacks,
                        const rtk_picture *picture) {
    json_t *entry = report_client(stats, rollbacks);
    report_put(&entry, "picture", picture_report(self->sim, stats->id, picture));
    return entry;
}

/* Before the run, so that a long one doesn't end on a misspelt name. */
static bool read_limits(simulation *self, rtk_error *error) {
    json_t *sample = entry_of(self, &(rtk_client_stats){0}, &(rollback_log){0}, &(rtk_picture){0});
    const bool is_read =
        sample ? figure_limits_read(&self->limits, self->flags, sample, error) : fail_for_memory(error);
    json_decref(sample);
    return is_read;
}

static bool start(simulation *self, project *game, rtk_error *error) {
    self->nodes = calloc(self->flags->clients + 1, sizeof *self->nodes);
    if (!self->nodes) return fail_for_memory(error);
    rtk_sim_def def;
    rtk_sim_def_init(&def, sizeof def);
    def.seed = self->flags->seed;
    def.user = self;
    def.frame = run_frame;
    def.ids_in_order = true;
    def.measure_picture = true;
    if (self->flags->check_invariants) def.violation = note_breach;
    if (rtk_sim_create(&def, &self->sim, error) != RTK_OK || !read_limits(self, error)) return false;
    rtk_sim_set_faults(self->sim, self->flags->faults);
    if (self->flags->record && self->flags->faults & RTK_FAULT_RECONNECT)
        log_print("", RTK_LOG_WARNING,
                  "replay --check can't repeat a reconnect; leave it out with --faults all,-reconnect");
    while (self->node_count <= self->flags->clients)
        if (!start_node(self, game, error)) return false;
    return true;
}

static void run(simulation *self) {
    /* In slices, to heed a signal. */
    static const double SLICE_SECONDS = 0.25;
    double left = self->flags->seconds;
    while (left > 0 && !process_should_stop()) {
        rtk_sim_run(self->sim, fmin(left, SLICE_SECONDS));
        left -= SLICE_SECONDS;
    }
    if (left > 0) note_failure(self, "stopped by a signal after %.2f s", rtk_sim_now(self->sim));
}

static int by_id(const void *first, const void *second) {
    const rtk_client_id a = ((const connection *)first)->stats.id, b = ((const connection *)second)->stats.id;
    return (a > b) - (a < b);
}

static json_t *client_entry(simulation *self, const connection *client) {
    rtk_picture picture = {0};
    rtk_error error;
    if (rtk_sim_picture(self->sim, client->stats.id, &picture, sizeof picture, &error) == RTK_NO_MEMORY)
        note_failure(self, "%s", error.message);
    return entry_of(self, &client->stats, &client->node->rollbacks, &picture);
}

/* Writes the table, and returns the report's `clients`. */
static json_t *collect_clients(simulation *self) {
    json_t *clients = json_array();
    uint64_t causes[RTK_MAX_CAUSES] = {0};
    for (uint32_t i = 1; i < self->node_count; i++) keep_figures(self, &self->nodes[i]);
    if (self->connections.count == 0) return clients;
    qsort(self->connections.items, self->connections.count, sizeof(connection), by_id);
    summary_write_heading();
    for (uint32_t i = 0; i < self->connections.count; i++) {
        const connection *each = &self->connections.items[i];
        summary_write_row(&each->stats, causes);
        report_append(&clients, client_entry(self, each));
    }
    summary_write_causes(causes);
    picture_write_table(clients);
    return clients;
}

static void judge_joining(simulation *self, const session *node) {
    if (!node->has_played && node->link != LINK_IDLE)
        note_failure(self, "%snever connected: %s", node->prefix,
                     node->link == LINK_LOST ? node->reason : "the run ended first; give it more --seconds");
}

static void judge_node(simulation *self, const session *node) {
    const uint64_t script_errors = rtk_script_error_count(node->script);
    if (script_errors)
        note_failure(self, "%sthe script failed %" PRIu64 " time%s", node->prefix, script_errors,
                     script_errors == 1 ? "" : "s");
    if (node->failure.code != RTK_OK) note_failure(self, "%sa frame failed: %s", node->prefix, node->failure.message);
    if (!self->flags->faults) judge_joining(self, node);
    const char *state;
    for (uint32_t i = 0; self->violation_count && (state = rtk_script_unregistered_state(node->script, i)); i++)
        list_violation(self, node, state);
}

/* The bots have the whole project, where a browser has only its site. */
static void judge_site(simulation *self, const project *game) {
    if (!game->settings.browser.serves_game) return;
    rtk_error error;
    site made = {0};
    secrets *private = secrets_create(game);
    const bool is_fine = (private || fail_for_memory(&error)) && site_add_game(&made, game, private, NULL, &error) &&
                         site_try_game(&made, game, &error);
    if (!is_fine) note_failure(self, "%s", error.message);
    secrets_destroy(private);
    site_free(&made);
}

static int conclude(simulation *self) {
    /* Converging mends the link, so the figures are taken first. */
    json_t *clients = collect_clients(self);
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, rtk_state_hash(rtk_peer_world(self->nodes[0].peer)));
    for (uint32_t i = 0; i < self->node_count; i++) judge_node(self, &self->nodes[i]);
    if (!self->failed) judge_site(self, self->nodes[0].game);
    if (self->violation_count) note_failure(self, "%" PRIu64 " violations", self->violation_count);

    rtk_error error;
    for (size_t i = 0; i < self->limits.count; i++)
        if (!figure_limit_holds(&self->limits.items[i], clients, &error)) note_failure(self, "%s", error.message);
    if (self->flags->record && !recorder_finish(&self->nodes[RECORDED_NODE], &error))
        note_failure(self, "%s", error.message);
    const rtk_result ending = rtk_sim_converge(self->sim, &error);
    /* Faults may keep a client out for a whole run, so it has until they have ended. */
    for (uint32_t i = 0; self->flags->faults && i < self->node_count; i++)
        if (!rtk_local_client(self->nodes[i].peer, 0)) judge_joining(self, &self->nodes[i]);
    const bool converged = ending == RTK_OK || ending == RTK_NOT_CONNECTED;
    if (self->breach_count) note_failure(self, "%" PRIu64 " broken invariants", self->breach_count);
    if (ending != RTK_OK) note_failure(self, "%s%s", converged ? "" : "no convergence: ", error.message);
    log_print("", RTK_LOG_INFO, "%s: seed %" PRIu64 ", state hash %s, %s", self->failed ? "failed" : "passed",
              self->flags->seed, hash, converged ? "converged" : "not converged");

    json_t *report =
        json_pack("{sI ss sb sO sO so}", "seed", (json_int_t)self->flags->seed, "state_hash", hash, "converged",
                  converged, "violations", self->violations, "failures", self->failures, "clients", clients);
    if (!self->flags->report)
        json_decref(report);
    else if (!report_write(report, self->flags->report, &error))
        return log_failed_run(&error);
    return self->failed ? EXIT_FAILED_RUN : 0;
}

int command_sim(project *game, const options *flags) {
    simulation self = {.flags = flags, .violations = json_array(), .failures = json_array()};
    rtk_error error;
    const bool started = start(&self, game, &error);
    if (started) run(&self);
    const int status = started ? conclude(&self) : log_failed_start(&error);
    while (self.node_count > 0) session_destroy(&self.nodes[--self.node_count]);
    if (self.sim) rtk_sim_destroy(self.sim);
    free(self.nodes);
    missing_files_free(&self.files);
    array_free(&MEMORY_LIBC, &self.connections);
    json_decref(self.violations);
    json_decref(self.failures);
    return status;
}
