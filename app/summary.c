/* Clients' figures for people, on standard error, where they don't mix with a script's `print`. */
#include "summary.h"

#include "log.h"

#include <inttypes.h>
#include <stdio.h>

void summary_write_line(const rtk_client_stats *stats) {
    if (stats->seconds <= 0) {
        log_print("", RTK_LOG_INFO, "client %u: no figures, since they start 2 s after connecting", stats->id);
        return;
    }
    log_print("", RTK_LOG_INFO,
              "client %u: RTT %.0f ms, loss %.1f%%, bandwidth %.1f kbps down and %.1f kbps up, %" PRIu64
              " rollbacks in %" PRIu64 " snapshots, largest correction %.1f cm",
              stats->id, (double)stats->rtt_ms, (double)stats->loss_pct, (double)stats->down_kbps,
              (double)stats->up_kbps, stats->rollbacks, stats->snapshots, (double)stats->correction_max_m * 100);
}

void summary_write_heading(void) {
    (void)fputs(
        "client   RTT jitter  loss    down     up  lead snapshots   late    rollbacks   correction, cm starved\n"
        "    id    ms     ms     %    kbps   kbps    ms           inputs  count     %      p99     max  frames\n",
        stderr);
}

void summary_write_row(const rtk_client_stats *stats, uint64_t totals[RTK_MAX_CAUSES]) {
    for (int cause = 0; cause < RTK_MAX_CAUSES; cause++) totals[cause] += stats->rollback_causes[cause];
    if (stats->seconds <= 0) {
        (void)fprintf(stderr, "%6u   no figures, since they start 2 s after connecting\n", stats->id);
        return;
    }
    const double rollback_pct = stats->snapshots ? 100 * (double)stats->rollbacks / (double)stats->snapshots : 0;
    (void)fprintf(stderr,
                  "%6u %5.0f %6.1f %5.1f %7.1f %6.1f %5.0f %9" PRIu64 " %6" PRIu64 " %6" PRIu64
                  " %5.1f %8.2f %7.2f %7" PRIu64 "\n",
                  stats->id, (double)stats->rtt_ms, (double)stats->jitter_ms, (double)stats->loss_pct,
                  (double)stats->down_kbps, (double)stats->up_kbps, (double)stats->lead_ms, stats->snapshots,
                  stats->late_inputs, stats->rollbacks, rollback_pct, (double)stats->correction_p99_m * 100,
                  (double)stats->correction_max_m * 100, stats->starved_frames);
}

void summary_write_causes(const uint64_t totals[RTK_MAX_CAUSES]) {
    bool any = false;
    for (int cause = 0; cause < RTK_MAX_CAUSES; cause++) {
        if (totals[cause] == 0) continue;
        (void)fprintf(stderr, "%s %" PRIu64 " %s", any ? "," : "rollback causes:", totals[cause],
                      rtk_cause_name((rtk_cause)cause));
        any = true;
    }
    if (any) (void)fputc('\n', stderr);
}
