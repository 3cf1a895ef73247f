/* The JSON report of a run. */
#include "report.h"

#include "output_file.h"
#include "text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EXPLANATIONS_A_CLIENT = 256 };

json_t *report_text(const char *text) {
    char *clean = strdup(text);
    if (!clean) return NULL;
    const size_t length = strlen(clean);
    for (size_t at = 0; at < length;) {
        const size_t count = text_character_length(clean + at, length - at);
        if (count == 0) clean[at] = '?';
        at += count ? count : 1;
    }
    json_t *string = json_string(clean);
    free(clean);
    return string;
}

/* JSON has no word for a number that isn't finite, and a server's figures come from its clients. */
json_t *report_number(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *report_count(uint64_t value) { return json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value); }

void report_put(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value) == 0) return;
    json_decref(*object);
    *object = NULL;
}

void report_append(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) == 0) return;
    json_decref(*array);
    *array = NULL;
}

json_t *report_explanation(const logged_rollback *logged) {
    const rtk_rollback *rollback = &logged->rollback;
    json_t *entry = json_object();
    report_put(&entry, "tick", report_count(rollback->tick));
    report_put(&entry, "cause", json_string(rtk_cause_name(rollback->cause)));
    report_put(&entry, "entity", report_text(logged->entity_name));
    report_put(&entry, "network_id", report_count(logged->network_id));
    report_put(&entry, "owner", report_count(logged->owner));
    report_put(&entry, "field", report_text(rollback->field));
    report_put(&entry, "predicted", report_text(rollback->predicted));
    report_put(&entry, "server", report_text(rollback->server));
    report_put(&entry, "replayed_ticks", report_count(rollback->replayed_ticks));
    report_put(&entry, "correction_m", report_number((double)rollback->correction));
    return entry;
}

static json_t *explanations(rtk_client_id client, const rollback_log *rollbacks) {
    json_t *list = json_array();
    const logged_rollback *logged;
    for (uint32_t i = 0; (logged = rollback_log_at(rollbacks, i)); i++) {
        if (logged->client != client) continue;
        if (json_array_size(list) == EXPLANATIONS_A_CLIENT) json_array_remove(list, 0);
        report_append(&list, report_explanation(logged));
    }
    return list;
}

json_t *report_client(const rtk_client_stats *stats, const rollback_log *rollbacks) {
    json_t *causes = json_object();
    for (int cause = 0; cause < RTK_MAX_CAUSES; cause++)
        if (stats->rollback_causes[cause])
            report_put(&causes, rtk_cause_name((rtk_cause)cause), report_count(stats->rollback_causes[cause]));

    json_t *entry = json_object();
    report_put(&entry, "id", report_count(stats->id));
    report_put(&entry, "connected", json_boolean(stats->connected));
    report_put(&entry, "seconds", report_number(stats->seconds));
    report_put(&entry, "rtt_ms", report_number((double)stats->rtt_ms));
    report_put(&entry, "jitter_ms", report_number((double)stats->jitter_ms));
    report_put(&entry, "loss_pct", report_number((double)stats->loss_pct));
    report_put(&entry, "down_kbps", report_number((double)stats->down_kbps));
    report_put(&entry, "up_kbps", report_number((double)stats->up_kbps));
    report_put(&entry, "lead_ms", report_number((double)stats->lead_ms));
    report_put(&entry, "snapshots", report_count(stats->snapshots));
    report_put(&entry, "late_inputs", report_count(stats->late_inputs));
    report_put(&entry, "rollbacks", report_count(stats->rollbacks));
    report_put(&entry, "rollback_causes", causes);
    report_put(&entry, "correction_p99_m", report_number((double)stats->correction_p99_m));
    report_put(&entry, "correction_max_m", report_number((double)stats->correction_max_m));
    report_put(&entry, "starved_frames", report_count(stats->starved_frames));
    report_put(&entry, "replays", report_count(stats->replays));
    report_put(&entry, "resyncs", report_count(stats->resyncs));
    report_put(&entry, "rejoins", report_count(stats->rejoins));
    report_put(&entry, "rollback_explanations", explanations(stats->id, rollbacks));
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
    return written || output_file_refuse("--report", path, cause, error);
}
