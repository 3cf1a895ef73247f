/* What a server does with time that it can't make up. */
#include "peer/server/clock.h"

#include "base/vector.h"

/* A server that is still losing ground when it is this far behind won't catch up. */
static const double HOPELESS_SECONDS = 0.1;
static const double RECOVERED_SECONDS = 1, LOG_SECONDS = 10;
/* How soon the pace follows a change. A client that is told too slow a pace sends its input late. */
static const double SLOWING_SECONDS = 0.5, QUICKENING_SECONDS = 0.1;
static const double MEASURE_SECONDS = 0.2, FIRST_TRIAL_GAP_SECONDS = 1, LONGEST_TRIAL_GAP_SECONDS = 16;
static const double RATE_FOR_FEWER = 0.88, RATE_FOR_MORE = 1.2;
/* A long frame that ran this many ticks may have been long because of them. */
enum { TELLING_TICKS = 4 };

static uint32_t ticks_allowed(const server_clock *self, const rtk_peer_def *def) {
    if (!self->is_overloaded) return def->max_ticks_per_frame;
    return self->trial_ticks ? self->trial_ticks : self->frame_ticks;
}

static void begin_trial(server_clock *self, const rtk_peer_def *def) {
    const uint32_t most = def->max_ticks_per_frame, ticks = self->frame_ticks;
    if (ticks <= settings_snapshot_ticks(def) || ticks >= most) self->tries_more = ticks < most;
    self->trial_ticks = !self->tries_more ? (ticks + 1) / 2 : 2 * ticks < most ? 2 * ticks : most;
}

/* Input is read and a snapshot sent once a frame, so short frames play better. But if the time goes on the frame's own
 * work, as in a host that draws slowly, short frames only slow the game. The core has no clock to time a tick with, so
 * it tries both. */
static void choose_frame_ticks(server_clock *self, const rtk_peer *peer, double elapsed) {
    self->measured_seconds += elapsed;
    self->measured_ticks += peer->frame_ticks;
    if (self->measured_seconds < MEASURE_SECONDS) return;
    const double rate = self->measured_ticks / self->measured_seconds;
    self->measured_seconds = self->measured_ticks = 0;
    if (self->trial_ticks && rate < self->usual_rate * (self->tries_more ? RATE_FOR_MORE : RATE_FOR_FEWER)) {
        self->tries_more = !self->tries_more;
        self->trial_gap_seconds =
            double_clamp(2 * self->trial_gap_seconds, FIRST_TRIAL_GAP_SECONDS, LONGEST_TRIAL_GAP_SECONDS);
        self->next_trial_at = peer->now + self->trial_gap_seconds;
        self->trial_ticks = 0;
        return;
    }
    const bool has_changed = fabs(rate - self->usual_rate) > (RATE_FOR_MORE - 1) * rate;
    if (self->trial_ticks) {
        self->frame_ticks = self->trial_ticks;
        self->trial_gap_seconds = 0;
    }
    self->trial_ticks = 0;
    self->usual_rate = rate;
    if (has_changed || peer->now >= self->next_trial_at) begin_trial(self, &peer->def);
}

static void follow_pace(server_clock *self, const rtk_peer *peer, double elapsed, bool is_sudden) {
    const double rate = peer->def.tick_rate;
    const bool kept_up = self->skipped_seconds <= 0 && peer->frame_ticks < peer->frame_tick_limit;
    const double slowdown = kept_up ? 0 : fmax(1 - peer->frame_ticks / (elapsed * rate), 0);
    const double weight = elapsed / (kept_up ? QUICKENING_SECONDS : SLOWING_SECONDS);
    self->slowdown += (slowdown - self->slowdown) * (is_sudden ? 1 : fmin(weight, 1));
}

static void tell_of_overload(server_clock *self, const rtk_peer *peer) {
    if (peer->now - self->logged_at < (self->logged_at == 0 ? 0 : LOG_SECONDS) || self->skipped_seconds <= 0) return;
    self->logged_at = peer->now;
    log_line(&peer->logger, RTK_LOG_WARNING,
             "the server is overloaded, and runs at %.0f%% of its tick_rate; lighten its ticks, or lower that",
             100 * (1 - self->slowdown));
}

void server_clock_advance(server_clock *self, rtk_peer *peer, double elapsed) {
    const rtk_peer_def *def = &peer->def;
    const double rate = def->tick_rate, stepped = peer_position_of(peer, peer->world->tick);
    const double due = peer->position + elapsed * rate - stepped;
    /* A client must find each snapshot in its history, however late that is. */
    const double longest = fmax((double)fminf(def->max_catch_up_seconds, def->history_seconds / 2) * rate, 2);
    const bool had_stalled = self->has_stalled;
    const bool is_losing = peer->frame_ticks >= def->max_ticks_per_frame && elapsed * rate > peer->frame_ticks &&
                           due > peer->frame_ticks + 1 + HOPELESS_SECONDS * rate;
    const bool is_slow = due > longest && peer->frame_ticks >= (had_stalled ? 1U : TELLING_TICKS);
    const bool begins = !self->is_overloaded && (is_losing || is_slow);
    if (begins)
        *self = (server_clock){.is_overloaded = true, .frame_ticks = peer->frame_ticks, .logged_at = self->logged_at};
    const bool was_trial = self->trial_ticks > 0;
    if (self->is_overloaded && elapsed > 0) choose_frame_ticks(self, peer, elapsed);

    /* One tick is left due, so that an overloaded server doesn't sleep. */
    const double kept = self->is_overloaded ? fmin(due, ticks_allowed(self, def) + 1.0) : due > longest ? 1 : due;
    self->skipped_seconds = (due - kept) / rate;
    self->has_stalled = (self->skipped_seconds - self->slowdown * elapsed) * rate > longest / 2;
    peer->position = kept < due ? stepped + kept : peer->position + elapsed * rate;
    if (self->has_stalled)
        log_line(&peer->logger, RTK_LOG_WARNING, "the server fell %.1f s behind, and skips that time", due / rate);
    if (kept < due || begins) self->skipped_at = peer->now;

    /* Neither one stall nor a trial that failed says anything of the pace. */
    const bool has_failed = was_trial && self->frame_ticks != peer->frame_tick_limit && !self->trial_ticks;
    if (self->is_overloaded && elapsed > 0 && !has_failed && (begins || had_stalled || !self->has_stalled))
        follow_pace(self, peer, elapsed, begins || self->has_stalled);
    if (self->is_overloaded && !self->has_stalled) tell_of_overload(self, peer);
    if (self->is_overloaded && peer->now - self->skipped_at > RECOVERED_SECONDS)
        *self = (server_clock){.logged_at = self->logged_at};
    peer->frame_tick_limit = ticks_allowed(self, def);
}
