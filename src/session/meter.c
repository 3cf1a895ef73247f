/* One client's figures. */
#include "session/meter.h"

#include "base/vector.h"

/* Joining is not what a match is like, so the counts leave it out. */
static const double WARM_UP_SECONDS = 2;
static const double RECENT_LEAD_SNAPSHOTS = 16;
static const double SMALLEST_CORRECTION = 1e-5, BUCKETS_PER_E = 23;

void meter_start(meter *self, rtk_client_id id, bool is_server, double now) {
    *self = (meter){.stats = {.size = sizeof self->stats, .id = id, .connected = true},
                    .is_server = is_server,
                    .counts_from = now + WARM_UP_SECONDS,
                    .recent_from = now,
                    .heard_at = now};
}

static float kbps(uint64_t bytes, double seconds) {
    return seconds > 0 ? (float)((double)bytes * 8 / 1000 / seconds) : 0;
}

static float downlink_loss_pct(const meter *self, const link_stats *link, const link_stats *start) {
    const double lost = self->is_server ? (double)link->packets_lost_out - (double)start->packets_lost_out
                                        : (double)link->packets_missed_in - (double)start->packets_missed_in;
    const double all = self->is_server ? (double)(link->packets_out - start->packets_out)
                                       : (double)(link->packets_in - start->packets_in) + lost;
    return all > 0 && lost > 0 ? (float)(100 * lost / all) : 0;
}

static void measure_rates(const meter *self, const link_stats *link, const link_stats *start, double seconds,
                          float *down, float *up) {
    *(self->is_server ? down : up) = kbps(link->bytes_out - start->bytes_out, seconds);
    *(self->is_server ? up : down) = kbps(link->bytes_in - start->bytes_in, seconds);
}

/* The last estimate would have a dead link look healthy, but no round trip now under way is shorter than the silence.
 */
static void measure_silence(meter *self, const link_stats *link, double now) {
    rtk_client_stats *stats = &self->stats;
    if (link->packets_in != self->heard_packets) self->heard_at = now;
    self->heard_packets = link->packets_in;
    stats->silent_ms = (float)(1000 * (now - self->heard_at));
    stats->rejoin_seconds_left = (float)fmax(self->patience_seconds - (now - self->heard_at), 0);
    if (stats->silent_ms >= (float)RTK_SILENT_MS)
        stats->recent_rtt_ms = float_max(stats->recent_rtt_ms, stats->silent_ms);
}

void meter_update(meter *self, const link_stats *link, double now) {
    rtk_client_stats *stats = &self->stats;
    if (!self->counting && now >= self->counts_from) {
        self->counting = true;
        self->counts_from = now;
        if (link) self->at_start = *link;
    }
    if (self->counting) stats->seconds = now - self->counts_from;
    if (!link) return;

    stats->recent_rtt_ms = (float)(1000 * link->rtt_seconds);
    stats->recent_jitter_ms = (float)(1000 * link->jitter_seconds);
    stats->recent_loss_pct = (float)(100 * (self->is_server ? link->loss_out : link->loss_in));
    if (now - self->recent_from >= 1) {
        measure_rates(self, link, &self->at_recent, now - self->recent_from, &stats->recent_down_kbps,
                      &stats->recent_up_kbps);
        self->recent_from = now;
        self->at_recent = *link;
    }
    /* Until there is a mean, the link's own estimate stands in for it. */
    const double samples = self->counting ? (double)(link->rtt_samples - self->at_start.rtt_samples) : 0;
    stats->rtt_ms = samples > 0 ? (float)(1000 * (link->rtt_sum_seconds - self->at_start.rtt_sum_seconds) / samples)
                                : stats->recent_rtt_ms;
    stats->jitter_ms = samples > 0
                           ? (float)(1000 * (link->jitter_sum_seconds - self->at_start.jitter_sum_seconds) / samples)
                           : stats->recent_jitter_ms;
    measure_silence(self, link, now);
    if (!self->counting) return;
    stats->loss_pct = downlink_loss_pct(self, link, &self->at_start);
    measure_rates(self, link, &self->at_start, stats->seconds, &stats->down_kbps, &stats->up_kbps);
}

void meter_note_lead(meter *self, snapshot_meter *own, double seconds) {
    if (!self->counting) return;
    own->last_lead_seconds = seconds;
    own->lead_sum_seconds += seconds;
    self->stats.lead_ms = (float)(1000 * own->lead_sum_seconds / (double)++own->lead_count);
    const double weight = 1 / fmin((double)own->lead_count, RECENT_LEAD_SNAPSHOTS);
    self->stats.recent_lead_ms += (float)(weight * (1000 * seconds - (double)self->stats.recent_lead_ms));
}

/* The percentile is the top of its bucket, so it is never understated. */
void meter_note_correction(meter *self, snapshot_meter *own, float metres) {
    if (!self->counting) return;
    const double size =
        (double)metres > SMALLEST_CORRECTION ? 1 + BUCKETS_PER_E * rtk_log((double)metres / SMALLEST_CORRECTION) : 0;
    own->corrections[(uint32_t)fmin(size, CORRECTION_BUCKETS - 1)]++;
    self->stats.correction_max_m = float_max(self->stats.correction_max_m, metres);

    uint64_t above = ++own->correction_count / 100;
    uint32_t bucket = CORRECTION_BUCKETS - 1;
    for (; bucket > 0 && own->corrections[bucket] <= above; bucket--) above -= own->corrections[bucket];
    const float top = bucket == CORRECTION_BUCKETS - 1 ? HUGE_VALF
                      : bucket                         ? (float)(SMALLEST_CORRECTION * rtk_exp(bucket / BUCKETS_PER_E))
                                                       : 0;
    self->stats.correction_p99_m = float_min(top, self->stats.correction_max_m);
}
