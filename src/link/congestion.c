/* Finds the rate that the path can carry, from the delay that a queue adds. */
#include "link/congestion.h"

#define NO_RTT 1e9
#define ROUND_SECONDS 0.2
#define BASE_SECONDS 30.0
/* Even a round's fastest packet must be this late, plus a multiple of the jitter, to show a queue. */
#define QUEUE_SECONDS 0.03
#define QUEUE_JITTERS 2.5
/* Jitter alone doesn't make a packet this many times as late. */
#define PLAIN_QUEUE_DEPTH 2.0
#define TREND_SECONDS 0.01
#define LEAST_RATE_BYTES 3000.0
#define BACK_OFF 0.8

enum { ROUND_SAMPLES = 5, FLAT_ROUNDS_FOR_NEW_ROUTE = 2, CAUTIOUS_ROUNDS = 8 };

void congestion_init(congestion *self, double now) {
    *self = (congestion){
        .base_rtt_seconds = {NO_RTT, NO_RTT}, .base_time = now, .round_time = now, .round_rtt_seconds = NO_RTT};
}

static void back_off(congestion *self, double delivered_bytes, double jitter_seconds) {
    const double change = self->round_rtt_seconds - self->previous_rtt_seconds;
    const double noise = TREND_SECONDS + jitter_seconds / 2;
    if (!self->queued) {
        self->rate_before_bytes = self->rate_bytes;
        self->ceiling_bytes = delivered_bytes;
        self->flat_rounds = 0;
    } else if (change < -noise) {
        self->flat_rounds = 0;
        return;
    } else if (change < noise && ++self->flat_rounds >= FLAT_ROUNDS_FOR_NEW_ROUTE) {
        /* Sending less didn't shorten the delay, so it isn't our queue. */
        self->base_rtt_seconds[0] = self->base_rtt_seconds[1] = self->round_rtt_seconds;
        self->rate_bytes = self->rate_before_bytes;
        self->queued = false;
        return;
    }
    const double rate = self->rate_bytes > 0 ? least(self->rate_bytes, delivered_bytes) : delivered_bytes;
    self->rate_bytes = most(rate * BACK_OFF, LEAST_RATE_BYTES);
    self->queued = true;
    self->clear_rounds = 0;
}

/* Climbs fast to near the old ceiling, feels its way past it, and speeds up once the ceiling is plainly gone. */
static void recover(congestion *self, double delivered_bytes) {
    self->queued = false;
    if (self->rate_bytes <= 0) return;
    const double near_ceiling = self->ceiling_bytes * 0.9;
    if (self->rate_bytes < near_ceiling)
        self->rate_bytes = least(self->rate_bytes * 1.25, near_ceiling);
    else
        self->rate_bytes *= ++self->clear_rounds > CAUTIOUS_ROUNDS ? 1.25 : 1.04;
    if (self->clear_rounds > CAUTIOUS_ROUNDS && self->rate_bytes > 4 * delivered_bytes) self->rate_bytes = 0;
}

/* Above 1, the round trip shows a queue. */
static double queue_depth(const congestion *self, double rtt_seconds, double jitter_seconds) {
    const double queue_seconds = rtt_seconds - least(self->base_rtt_seconds[0], self->base_rtt_seconds[1]);
    return queue_seconds / (QUEUE_SECONDS + QUEUE_JITTERS * jitter_seconds);
}

static void end_round(congestion *self, double now, double delivered_bytes, double jitter_seconds) {
    if (queue_depth(self, self->round_rtt_seconds, jitter_seconds) > 1)
        back_off(self, delivered_bytes, jitter_seconds);
    else
        recover(self, delivered_bytes);
    self->previous_rtt_seconds = self->round_rtt_seconds;
    self->round_rtt_seconds = NO_RTT;
    self->round_time = now;
    self->round_acked_bytes = 0;
    self->round_samples = 0;
}

/* A round's early packets would hide a sudden queue until the next round ends, and all that is sent meanwhile stands in
 * the way of later messages. So a plain one counts once it has lasted as long as a round, whenever it began. */
static bool finds_sudden_queue(congestion *self, double now, double depth) {
    if (self->rate_bytes > 0 || depth <= 1) {
        self->late_samples = 0;
        return false;
    }
    if (self->late_samples++ == 0) {
        self->late_time = now;
        self->late_acked_bytes = 0;
    }
    return self->late_samples >= ROUND_SAMPLES && now - self->late_time >= ROUND_SECONDS && depth > PLAIN_QUEUE_DEPTH;
}

void congestion_sample(congestion *self, double now, double sent_time, double rtt_seconds, double jitter_seconds) {
    if (now - self->base_time > BASE_SECONDS) {
        self->base_rtt_seconds[1] = self->base_rtt_seconds[0];
        self->base_rtt_seconds[0] = NO_RTT;
        self->base_time = now;
    }
    self->base_rtt_seconds[0] = least(self->base_rtt_seconds[0], rtt_seconds);
    if (finds_sudden_queue(self, now, queue_depth(self, rtt_seconds, jitter_seconds))) {
        self->round_rtt_seconds = rtt_seconds;
        end_round(self, now, (double)self->late_acked_bytes / (now - self->late_time), jitter_seconds);
        return;
    }
    /* While nothing is being corrected, older packets are as telling, and waiting would let a queue grow. */
    if (self->queued && sent_time < self->round_time) return;
    self->round_rtt_seconds = least(self->round_rtt_seconds, rtt_seconds);
    const double elapsed = now - self->round_time;
    if (++self->round_samples < ROUND_SAMPLES ||
        (self->queued ? sent_time - self->round_time : elapsed) < ROUND_SECONDS)
        return;

    end_round(self, now, (double)self->round_acked_bytes / elapsed, jitter_seconds);
}
