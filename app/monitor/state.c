/* Describes the session to the page: its links, bytes, settings and rollbacks. */
#include "monitor/api.h"

#include "report.h"

enum { CLIENTS_A_PAGE = 32, ROLLBACKS_AN_ANSWER = 128 };

static json_t *client_row(const rtk_client_stats *stats) {
    json_t *row = json_object();
    report_put(&row, "id", report_count(stats->id));
    report_put(&row, "away", json_boolean(stats->away));
    report_put(&row, "rtt_ms", report_number((double)stats->recent_rtt_ms));
    report_put(&row, "jitter_ms", report_number((double)stats->recent_jitter_ms));
    report_put(&row, "loss_pct", report_number((double)stats->recent_loss_pct));
    report_put(&row, "down_kbps", report_number((double)stats->recent_down_kbps));
    report_put(&row, "up_kbps", report_number((double)stats->recent_up_kbps));
    report_put(&row, "lead_ms", report_number((double)stats->recent_lead_ms));
    report_put(&row, "correction_max_m", report_number((double)stats->correction_max_m));
    report_put(&row, "predicted", report_count(stats->predicted));
    report_put(&row, "full_sets", report_count(stats->full_sets));
    report_put(&row, "late_inputs", report_count(stats->late_inputs));
    report_put(&row, "rollbacks", report_count(stats->rollbacks));
    return row;
}

static json_t *clients(const rtk_peer *peer, uint64_t offset) {
    json_t *rows = json_array();
    uint64_t total = 0;
    rtk_client_stats stats;
    for (uint32_t i = 0; rtk_get_client_stats(peer, i, &stats, sizeof stats); i++) {
        if (!stats.connected) continue;
        if (total >= offset && total - offset < CLIENTS_A_PAGE) report_append(&rows, client_row(&stats));
        total++;
    }
    return json_pack("{so so si so}", "total", report_count(total), "offset", report_count(offset), "size",
                     CLIENTS_A_PAGE, "rows", rows);
}

static json_t *bytes_by_kind(const rtk_peer *peer) {
    json_t *list = json_array();
    const char *name;
    uint64_t bytes;
    for (uint32_t i = 0; rtk_get_bytes_by_kind(peer, i, &name, &bytes); i++)
        report_append(&list, json_pack("{so so}", "name", report_text(name), "bytes", report_count(bytes)));
    return list;
}

json_t *api_state(const session *match, const http_request *request) {
    static const char *const LINKS[] = {"idle", "connecting", "connected", "lost"};
    const rtk_conditions *lag = &match->conditions;
    rtk_peer_stats stats;
    rtk_get_peer_stats(match->peer, &stats, sizeof stats);

    json_t *state = json_object();
    report_put(&state, "project", report_text(match->game->settings.name));
    report_put(&state, "role", json_string(session_role_name(match)));
    report_put(&state, "editable", json_boolean(match->flags->monitor_edit));
    report_put(&state, "link", json_string(match->role == RTK_CLIENT ? LINKS[match->link] : "listening"));
    report_put(&state, "reason", report_text(match->link == LINK_LOST ? match->reason : ""));
    report_put(&state, "address", report_text(match->server.host));
    report_put(&state, "port", report_count(match->server.port));
    report_put(&state, "tick", report_count(rtk_current_tick(rtk_peer_world(match->peer))));
    report_put(&state, "tick_rate", report_count(rtk_peer_settings(match->peer)->tick_rate));
    report_put(&state, "entities", report_count(stats.entities));
    report_put(&state, "awake", report_count(stats.awake));
    report_put(&state, "script_errors", report_count(rtk_script_error_count(match->script)));
    report_put(&state, "lag",
               json_pack("{sf sf sf}", "rtt_ms", (double)lag->rtt_ms, "jitter_ms", (double)lag->jitter_ms, "loss_pct",
                         (double)lag->loss_pct));
    report_put(&state, "clients", clients(match->peer, api_whole(http_argument(request, "offset"))));
    report_put(&state, "bytes", bytes_by_kind(match->peer));
    return state;
}

json_t *api_settings(const session *match, const http_request *request) {
    (void)request;
    settings in_force = match->game->settings;
    in_force.peer = *rtk_peer_settings(match->peer);
    in_force.forecast = *in_force.peer.forecast;
    in_force.address = match->server.host;
    in_force.port = match->server.port;
    json_t *list = json_array();
    setting_line line;
    for (size_t i = 0; settings_describe(&in_force, i, &line); i++)
        report_append(&list, json_pack("{ss ss so}", "section", line.section, "key", line.name, "value",
                                       report_text(line.value)));
    return list;
}

/* `after` is the `total` of the last answer. Of a backlog, the newest are given. */
json_t *api_rollbacks(const session *match, const http_request *request) {
    const rollback_log *log = &match->rollbacks;
    const uint64_t kept = log->total < log->capacity ? log->total : log->capacity;
    const uint64_t after = api_whole(http_argument(request, "after"));
    uint64_t count = after < log->total ? log->total - after : 0;
    if (count > ROLLBACKS_AN_ANSWER) count = ROLLBACKS_AN_ANSWER;
    if (count > kept) count = kept;

    json_t *rows = json_array();
    for (uint64_t i = kept - count; i < kept; i++) {
        const logged_rollback *logged = rollback_log_at(log, (uint32_t)i);
        json_t *row = report_explanation(logged);
        report_put(&row, "seconds", report_number(logged->seconds));
        report_put(&row, "client", report_count(logged->client));
        report_put(&row, "id", api_handle(logged->rollback.entity));
        report_append(&rows, row);
    }
    return json_pack("{so so}", "total", report_count(log->total), "rows", rows);
}
