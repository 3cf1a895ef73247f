/* A server's pause and time scale: planning each change, and telling clients of it before it comes. */
#include "peer/server/server.h"
#include "retick/pace.h"

/* Beyond a round trip: a client's margin for its input, and a few lost repeats of the news. */
static const double NOTICE_MARGIN_SECONDS = 0.2, LONGEST_NOTICE_SECONDS = 2;
/* A game may set the scale in every frame, and the plan must still reach back as far as clients draw. */
static const double LEAST_GAP_SECONDS = 0.1;
static const double REPEAT_SECONDS = 0.015;

static bool is_listening(const player *one) { return one->link && !one->leaving && !one->meter.stats.away; }

static bool send_changes(server *self, const player *to, uint32_t first, link_channel channel) {
    rtk_peer *peer = self->peer;
    const double welcomed = peer_position_of(peer, to->welcome_tick);
    const time_change origin = {.at = welcomed - to->steady_offset, .position = welcomed};
    time_plan_write(&self->time.plan, first, &origin, message_begin(&peer->message, MESSAGE_TIME));
    return peer_send_message(peer, to->link, channel) == RTK_OK;
}

bool server_tell_time_plan(server *self, const player *to) {
    return self->time.plan.count == 0 || send_changes(self, to, 0, LINK_RELIABLE);
}

static double notice_seconds(const server *self) {
    double longest = 0;
    for (uint32_t i = 0; i < self->players.count; i++) {
        if (!is_listening(self->players.items[i])) continue;
        const link_stats *link = link_statistics(self->players.items[i]->link);
        longest = fmax(longest, link->rtt_seconds + 4 * link->jitter_seconds + NOTICE_MARGIN_SECONDS);
    }
    return fmin(longest, LONGEST_NOTICE_SECONDS);
}

static void plan_change(server *self) {
    server_time_scale *time = &self->time;
    const time_change last = time_plan_last(&time->plan);
    if (last.scale == time->scale && last.paused == time->paused) return;
    const double rate = self->peer->def.tick_rate, notice = notice_seconds(self), at = time->steady + notice * rate;
    if (time->plan.count && at < last.at + (notice > 0 ? LEAST_GAP_SECONDS * rate : 0)) return;
    time_plan_add(&time->plan, at, time->scale, time->paused);
    for (uint32_t i = 0; i < self->players.count; i++) {
        const player *each = self->players.items[i];
        if (each->link && !each->leaving) (void)send_changes(self, each, time->plan.count - 1, LINK_RELIABLE);
    }
}

/* A reliable message that is lost comes a round trip late, which is too late. */
void server_repeat_time_changes(server *self) {
    server_time_scale *time = &self->time;
    uint32_t first = time->plan.count;
    while (first > 0 && time->plan.changes[first - 1].at > time->steady) first--;
    if (first == time->plan.count || self->peer->now - time->repeated_at < REPEAT_SECONDS) return;
    time->repeated_at = self->peer->now;
    for (uint32_t i = 0; i < self->players.count; i++)
        if (is_listening(self->players.items[i]))
            (void)send_changes(self, self->players.items[i], first, LINK_UNRELIABLE);
}

void server_advance_scaled_clock(server *self, double elapsed) {
    rtk_peer *peer = self->peer;
    server_time_scale *time = &self->time;
    plan_change(self);
    if (time->plan.count == 0) {
        server_clock_advance(&self->clock, peer, elapsed);
        time->steady = peer->position;
        return;
    }
    const double rate = peer->def.tick_rate, before = time->steady, due = before + elapsed * rate;
    const double ticks = time_plan_position(&time->plan, due) - time_plan_position(&time->plan, before);
    server_clock_advance(&self->clock, peer, ticks / rate);
    time->steady = due;
    if (self->clock.skipped_seconds <= 0) return;
    /* Clients are told how much steady time was skipped. */
    time->steady = fmin(fmax(time_plan_steady(&time->plan, peer->position), before), due);
    self->clock.skipped_seconds = (due - time->steady) / rate;
}

static rtk_result check_server(rtk_peer *peer, const char *call) {
    if (!peer->server) return error_set(&peer->world->error, RTK_NOT_ALLOWED, "%s: only the server can", call);
    return world_allows(peer->world, MAY_WRITE, call);
}

rtk_result rtk_set_paused(rtk_peer *peer, bool paused) {
    if (check_server(peer, "rtk_set_paused") != RTK_OK) return RTK_NOT_ALLOWED;
    peer->server->time.paused = paused;
    return RTK_OK;
}

rtk_result rtk_set_time_scale(rtk_peer *peer, float scale) {
    if (check_server(peer, "rtk_set_time_scale") != RTK_OK) return RTK_NOT_ALLOWED;
    if (!(scale >= LEAST_TIME_SCALE && scale <= MOST_TIME_SCALE))
        return error_set(&peer->world->error, RTK_INVALID, "the time scale is %g; use %g to %g, or pause",
                         (double)scale, (double)LEAST_TIME_SCALE, (double)MOST_TIME_SCALE);
    peer->server->time.scale = scale;
    return RTK_OK;
}
