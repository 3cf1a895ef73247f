/* A client's two clocks. */
#include "predict/clock.h"

#include "base/vector.h"

static const double MOST_SPEED_CHANGE = 0.05;
/* When the server's own pace changes, a clock on its unsafe side may change speed by this much. */
static const double MOST_UNSTEADY_CHANGE = 0.5;
/* An error beyond this is a stall, or a new path, and too much to make up by speed. */
static const double JUMP_SECONDS = 0.25;
/* On its safe side a clock is left alone within this, so that a steady link gives a steady speed. */
static const double SLACK_SECONDS = 0.006;
static const double LONGEST_FRAME_SECONDS = 0.1;
/* The chances that the margins accept: of an input being late, and of a snapshot's gap outlasting the trail. */
static const double LATE_INPUT_CHANCE = 2e-4, STARVING_CHANCE = 1e-3;
/* Nearly all gaps between an entity's records are shorter than this many of their mean. */
static const double RECORDS_WAITED = 2.5;

static void hear(delay_window *self, double delay) {
    self->far_below = self->count && delay < self->worst - JUMP_SECONDS ? self->far_below + 1 : 0;
    if (self->far_below > CLOCK_SAMPLES / 4) *self = (delay_window){0};
    self->samples[self->next] = delay;
    self->next = (self->next + 1) % CLOCK_SAMPLES;
    if (self->count < CLOCK_SAMPLES) self->count++;

    double worst = -HUGE_VAL, second = -HUGE_VAL;
    self->best = HUGE_VAL;
    for (uint32_t i = 0; i < self->count; i++) {
        const double sample = self->samples[i];
        second = fmax(second, fmin(worst, sample));
        worst = fmax(worst, sample);
        self->best = fmin(self->best, sample);
    }
    self->worst = self->count > CLOCK_SAMPLES / 8 ? second : worst;
}

void clocks_hear_uplink(clocks *self, double delay) { hear(&self->up, delay); }
void clocks_hear_snapshot(clocks *self, double delay) { hear(&self->down, delay); }
bool clocks_find_late(const clocks *self, double delay) {
    return self->down.count == 0 || delay > self->down.worst + JUMP_SECONDS;
}
bool clocks_are_informed(const clocks *self) { return self->up.count > 0 && self->down.count > 0; }

/* A few samples are unlikely to include the worst. */
static double worst_delay(const delay_window *window, double jitter_seconds) {
    return window->worst + 3 * jitter_seconds / (1 + window->count);
}

/* How many packets in a row may be lost, but for `chance`. */
static double losses_to_ride_out(double loss, double chance, double least) {
    if (loss < chance) return least;
    return double_clamp(rtk_log(chance) / rtk_log(fmin(loss, 0.5)) - 0.5, least, 6);
}

uint32_t clocks_input_repeats(const clocks *self) {
    return 2 + (uint32_t)ceil(losses_to_ride_out(self->loss_up, LATE_INPUT_CHANCE, 1));
}

/* `shortfall` is how far the clock is from its target on the unsafe side; the result points to the safe side. */
static double speed_change(const clocks *self, double shortfall) {
    if (shortfall > 0 && self->server.is_unsteady) return fmin(6 * shortfall + 0.001, MOST_UNSTEADY_CHANGE);
    if (shortfall > 0) return fmin(3 * shortfall + 0.001, MOST_SPEED_CHANGE);
    return shortfall < -SLACK_SECONDS ? fmax(shortfall + SLACK_SECONDS - 0.001, -MOST_SPEED_CHANGE) : 0;
}

static void observe(clocks *self, const clock_conditions *seen) {
    /* The frame time follows a rise within a few frames, and a fall slowly, so that one hitch changes little. */
    const double frame = fmin(seen->frame_seconds, LONGEST_FRAME_SECONDS), weight = fmin(seen->frame_seconds / 2, 1);
    self->frame_seconds += (frame - self->frame_seconds) * (!self->running                ? 0.5
                                                            : frame > self->frame_seconds ? 0.2
                                                                                          : weight);
    self->loss_up +=
        (seen->loss_up - self->loss_up) * (seen->loss_up > self->loss_up ? 4 * fmin(weight, 0.25) : weight / 2);
    self->loss_down +=
        (seen->loss_down - self->loss_down) * (seen->loss_down > self->loss_down ? 4 * fmin(weight, 0.25) : weight / 2);
}

static double lead_target(const clocks *self, double now, const clock_conditions *seen) {
    const double frames_a_packet = self->frame_seconds > 0 ? ceil(0.9 * INPUT_RESEND_SECONDS / self->frame_seconds) : 0;
    const double packet_seconds = frames_a_packet * self->frame_seconds;
    const double margin =
        self->frame_seconds + packet_seconds * losses_to_ride_out(self->loss_up, LATE_INPUT_CHANCE, 1) + 0.002;
    const double in_time =
        server_tick_time(&self->server, now + worst_delay(&self->up, seen->jitter_seconds) + margin) +
        self->server.frame_seconds - seen->input_delay_seconds;
    /* Whatever the input delay, a snapshot must find its tick already stepped, and still in the history. */
    const double newest = server_tick_time(&self->server, now - self->down.best);
    return double_clamp(in_time, newest + self->frame_seconds + seen->tick_seconds,
                        newest + 0.8 * seen->history_seconds);
}

static double trail_target(const clocks *self, double now, const clock_conditions *seen) {
    const double snapshots = 1 + losses_to_ride_out(self->loss_down, STARVING_CHANCE, 0.5);
    const double newest = server_tick_time(&self->server, now - worst_delay(&self->down, seen->jitter_seconds)) -
                          self->server.frame_seconds;
    /* When the cap makes entities wait their turn, the clock waits too: gently, and only as far as casts are rewound.
     */
    const double wait = RECORDS_WAITED * (seen->record_seconds - 1.25 * seen->snapshot_seconds);
    double rationed = newest - fmin(wait, JUMP_SECONDS);
    if (seen->rewind_seconds > 0) rationed = fmax(rationed, lead_target(self, now, seen) - 0.95 * seen->rewind_seconds);
    if (self->running) rationed = fmax(rationed, self->trail - JUMP_SECONDS / 4);
    return fmin(newest - snapshots * seen->snapshot_seconds, rationed);
}

void clocks_update(clocks *self, double now, const clock_conditions *conditions, bool restart) {
    observe(self, conditions);
    if (!clocks_are_informed(self)) return;
    const double lead = lead_target(self, now, conditions), trail = trail_target(self, now, conditions);
    const double elapsed = conditions->frame_seconds * (1 - self->server.slowdown);
    /* Each clock keeps at least half the server's pace. */
    const double steered = fmin(conditions->frame_seconds, LONGEST_FRAME_SECONDS), least = elapsed / 2;
    if (!self->running || restart) {
        self->trail = self->running ? fmax(self->trail, trail - SLACK_SECONDS / 2) : trail - SLACK_SECONDS / 2;
        self->lead = lead + SLACK_SECONDS / 2;
        self->paused = false;
        return;
    }
    const double behind = lead - (self->lead + elapsed);
    self->paused = behind < (self->paused ? -SLACK_SECONDS - elapsed : -JUMP_SECONDS);
    if (behind > JUMP_SECONDS)
        self->lead = lead;
    else if (!self->paused)
        self->lead += fmax(elapsed + steered * speed_change(self, behind), least);

    const double ahead = self->trail + elapsed - trail;
    if (ahead < -2 * JUMP_SECONDS)
        self->trail = trail;
    else
        self->trail += ahead > JUMP_SECONDS ? least : fmax(elapsed - steered * speed_change(self, ahead), least);
}
