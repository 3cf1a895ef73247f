/* `retick PROJECT`: a server, host or client on a real network, in real time. */
#include "commands.h"
#include "extensions.h"
#include "hosting/outlet.h"
#include "log.h"
#include "process.h"
#include "report.h"
#include "session.h"
#include "summary.h"
#include "window/window.h"

#include <math.h>
#include <string.h>

/* The one place where the flags switch extensions on. */
static bool add_extensions(session *match, rtk_error *error) {
    /* Metrics come first, so that a frame's time leaves out what the others do after it. */
    if (!metrics_extend(match, error) || !admission_extend(match, error)) return false;
    /* The drain turns newcomers away ahead of the check of tokens, so it is added after that. */
    if (!drain_extend(match, error) || !agones_extend(match, error)) return false;
    if (!workers_extend(match, error)) return false;
    if (!store_extend(match, error) || (match->flags->watch && !watch_extend(match, error))) return false;
    if (match->flags->monitor_port && !monitor_extend(match, error)) return false;
    if (!match->flags->headless && !window_add(match, error)) return false;
    if (match->flags->record && !recorder_extend(match, error)) return false;
    return true;
}

static bool is_paced_by_display(const session *match) {
    for (uint32_t i = 0; i < match->extension_count; i++)
        if (match->extensions[i].paces_frames) return true;
    return false;
}

/* A client that was told to connect, and that nobody watches, has nothing to wait for once its server is gone. One
 * that has played still runs out its --seconds, in which its script may connect again. */
static bool is_stranded(const session *match) {
    if (match->flags->monitor_edit) return false;
    if (match->link != LINK_LOST || !match->flags->connect || is_paced_by_display(match)) return false;
    return !match->has_played || isinf(match->flags->seconds);
}

static void run(session *match) {
    /* Waking this much late makes sure that the tick is due, so a frame is never wasted. */
    static const double LATE_SECONDS = 50e-6;
    const double start = process_seconds(), limit = match->flags->seconds;
    /* A signal ends the loop by way of the drain, which finishes the session. */
    for (;;) {
        const double now = process_seconds() - start;
        session_frame(match, now);
        outlets_tell_losses();
        if (now >= limit || match->finished || is_stranded(match)) return;
        if (is_paced_by_display(match)) continue;
        const double tick_seconds = (double)rtk_tick_seconds(rtk_peer_world(match->peer));
        const double wake = fmin(now + fmin(rtk_seconds_to_next_tick(match->peer), tick_seconds), limit);
        process_sleep(wake + LATE_SECONDS - (process_seconds() - start));
    }
}

static bool write_report(const session *match, rtk_error *error) {
    /* The report may go to /dev/stdout, where it belongs after what was printed. */
    if (strncmp(match->flags->report, "/dev/", strlen("/dev/")) == 0) outlets_wait();
    json_t *clients = json_array();
    rtk_client_stats stats;
    for (uint32_t i = 0; match->peer && rtk_get_client_stats(match->peer, i, &stats, sizeof stats); i++)
        report_append(&clients, report_client(&stats, &match->rollbacks));
    return report_write(json_pack("{so}", "clients", clients), match->flags->report, error);
}

static int conclude(const session *match) {
    rtk_client_stats stats;
    if (match->peer && match->role == RTK_CLIENT && rtk_get_client_stats(match->peer, 0, &stats, sizeof stats))
        summary_write_line(&stats);

    int status = match->failure.code == RTK_OK ? 0 : EXIT_FAILED_RUN;
    const bool unanswered = match->link == LINK_CONNECTING && !process_should_stop() && !match->finished;
    if (!match->has_played && (match->link == LINK_LOST || unanswered)) {
        /* The session has logged an attempt that ended. */
        if (unanswered)
            log_print("", RTK_LOG_ERROR,
                      "can't connect to %s, port %u: the server is unreachable, or didn't answer in time; check that "
                      "it runs, and --addr and --port",
                      match->server.host, match->server.port);
        status = EXIT_FAILED_RUN;
    }
    rtk_error error;
    if (!recorder_finish(match, &error)) status = log_failed_run(&error);
    if (match->flags->screenshot && !window_write_screenshot(match, match->flags->screenshot, &error))
        status = log_failed_run(&error);
    return !match->flags->report || write_report(match, &error) ? status : log_failed_run(&error);
}

static int play(session *match) {
    const options *flags = match->flags;
    const rtk_role role = flags->server ? RTK_SERVER : flags->host ? RTK_HOST : RTK_CLIENT;
    rtk_error error;
    if (!add_extensions(match, &error)) return log_failed_start(&error);
    if (session_start(match, role, &error) != RTK_OK) return log_failed_start(&error);

    if (role == RTK_CLIENT && !match->has_tried && !match->restart.wanted) {
        const settings *chosen = &match->game->settings;
        /* A failure shows as LINK_LOST. */
        if (flags->connect) session_connect(match, chosen->address, (uint16_t)chosen->port, &error);
        if (!flags->connect)
            log_print("", RTK_LOG_INFO, "waiting for the script to connect; --connect does it at once");
    }
    run(match);
    return conclude(match);
}

int command_play(project *game, const options *flags) {
    outlets_open();
    session match;
    session_init(&match, game, flags, NULL, 0, process_fresh_seed());
    const int status = play(&match);
    session_destroy(&match);
    outlets_finish();
    return status;
}
