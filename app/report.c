/* The JSON report of a run. */
#include "report.h"

#include "text.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXPLANATIONS_A_CLIENT = 256 };

static bool refuse_path(const char *path, int cause, rtk_error *error) {
    return fail(error, "--report %s: %s; name a file in a folder that you can write to", path, strerror(cause));
}

bool report_check_path(const char *path, rtk_error *error) {
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode)) return refuse_path(path, EISDIR, error);
        return access(path, W_OK) == 0 || refuse_path(path, errno, error);
    }
    if (errno != ENOENT || path[strlen(path) - 1] == '/') return refuse_path(path, errno, error);
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", path);
    return access(dirname(copy), W_OK) == 0 || refuse_path(path, errno, error);
}

json_t *report_text(const char *text) {
    char clean[1024];
    (void)snprintf(clean, sizeof clean, "%s", text);
    const size_t length = strlen(clean);
    for (size_t at = 0; at < length;) {
        const size_t count = text_character_length(clean + at, length - at);
        if (count == 0) clean[at] = '?';
        at += count ? count : 1;
    }
    return json_string(clean);
}

/* JSON has no word for a number that isn't finite, and a server's figures come from its clients. */
static json_t *number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

static json_t *count_of(uint64_t value) { return json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value); }

/* Like report_append. */
static void put(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value) == 0) return;
    json_decref(*object);
    *object = NULL;
}

void report_append(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) == 0) return;
    json_decref(*array);
    *array = NULL;
}

static json_t *explanation(const logged_rollback *logged) {
    const rtk_rollback *rollback = &logged->rollback;
    json_t *entry = json_object();
    put(&entry, "tick", count_of(rollback->tick));
    put(&entry, "cause", json_string(rtk_cause_name(rollback->cause)));
    put(&entry, "entity", report_text(logged->entity_name));
    put(&entry, "network_id", count_of(logged->network_id));
    put(&entry, "field", report_text(rollback->field));
    put(&entry, "predicted", report_text(rollback->predicted));
    put(&entry, "server", report_text(rollback->server));
    put(&entry, "replayed_ticks", count_of(rollback->replayed_ticks));
    put(&entry, "correction_m", number((double)rollback->correction));
    return entry;
}

static json_t *explanations(rtk_client_id client, const rollback_log *rollbacks) {
    json_t *list = json_array();
    const logged_rollback *logged;
    for (uint32_t i = 0; (logged = rollback_log_at(rollbacks, i)); i++) {
        if (logged->client != client) continue;
        if (json_array_size(list) == EXPLANATIONS_A_CLIENT) json_array_remove(list, 0);
        report_append(&list, explanation(logged));
    }
    return list;
}

json_t *report_client(const rtk_client_stats *stats, const rollback_log *rollbacks) {
    json_t *causes = json_object();
    for (int cause = 0; cause < RTK_CAUSES; cause++)
        if (stats->rollback_causes[cause])
            put(&causes, rtk_cause_name((rtk_cause)cause), count_of(stats->rollback_causes[cause]));

    json_t *entry = json_object();
    put(&entry, "id", count_of(stats->id));
    put(&entry, "connected", json_boolean(stats->connected));
    put(&entry, "seconds", number(stats->seconds));
    put(&entry, "rtt_ms", number((double)stats->rtt_ms));
    put(&entry, "jitter_ms", number((double)stats->jitter_ms));
    put(&entry, "loss_pct", number((double)stats->loss_pct));
    put(&entry, "down_kbps", number((double)stats->down_kbps));
    put(&entry, "up_kbps", number((double)stats->up_kbps));
    put(&entry, "lead_ms", number((double)stats->lead_ms));
    put(&entry, "snapshots", count_of(stats->snapshots));
    put(&entry, "late_inputs", count_of(stats->late_inputs));
    put(&entry, "rollbacks", count_of(stats->rollbacks));
    put(&entry, "rollback_causes", causes);
    put(&entry, "correction_p99_m", number((double)stats->correction_p99_m));
    put(&entry, "correction_max_m", number((double)stats->correction_max_m));
    put(&entry, "starved_frames", count_of(stats->starved_frames));
    put(&entry, "replays", count_of(stats->replays));
    put(&entry, "resyncs", count_of(stats->resyncs));
    put(&entry, "rollback_explanations", explanations(stats->id, rollbacks));
    return entry;
}

bool report_write(json_t *report, const char *path, rtk_error *error) {
    if (!report) return fail_for_memory(error);
    FILE *file = fopen(path, "w");
    bool written =
        file && json_dumpf(report, file, JSON_INDENT(2) | JSON_REAL_PRECISION(7)) == 0 && fputc('\n', file) != EOF;
    if (file && fclose(file) != 0) written = false;
    const int cause = errno;
    json_decref(report);
    return written || refuse_path(path, cause, error);
}
