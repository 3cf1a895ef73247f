/* The order of a frame: receive, step the ticks that are due, draw, and send. */
#include "peer/client/client.h"
#include "peer/server/server.h"
#include "world/life.h"

/* Keeps a step's failure until the frame ends, since the game's calls meanwhile may overwrite the world's error. */
static void keep_failure(const rtk_peer *self, rtk_result result, rtk_error *failure) {
    if (result != RTK_OK) *failure = self->world->error;
}

static void run_due_ticks(rtk_peer *self, const rtk_frame_hooks *hooks, rtk_error *failure) {
    while (rtk_tick_is_due(self)) {
        keep_failure(self, rtk_step(self), failure);
        if (hooks->after_tick) hooks->after_tick(self, hooks->user);
    }
}

static rtk_result report_kept(rtk_peer *self, const rtk_error *failure) {
    if (failure->code != RTK_OK) self->world->error = *failure;
    return failure->code;
}

/* A failure loses some work, but the rest of the frame still runs, so that the peer keeps time and its links stay up.
 */
rtk_result rtk_update_with(rtk_peer *peer, double now, const rtk_frame_hooks *given) {
    rtk_frame_hooks hooks = {.size = sizeof hooks};
    if (given && !sized_read(&hooks, given))
        return error_set(&peer->world->error, RTK_INVALID, "the hooks' size is not set; use sizeof(rtk_frame_hooks)");
    const rtk_result received = rtk_receive(peer, now);
    if (received == RTK_INVALID || received == RTK_NOT_ALLOWED) return received;
    rtk_error failure = {0};
    keep_failure(peer, received, &failure);
    if (hooks.after_receive) hooks.after_receive(peer, hooks.user);
    run_due_ticks(peer, &hooks, &failure);
    if (hooks.draw)
        hooks.draw(peer, hooks.user);
    else
        rtk_draw(peer);
    rtk_flush(peer);
    return report_kept(peer, &failure);
}

rtk_result rtk_update(rtk_peer *peer, double now) { return rtk_update_with(peer, now, NULL); }

/* Reports, once, what went wrong where no result could be returned. */
static rtk_result take_failure(rtk_peer *self) {
    rtk_world *world = self->world;
    if (self->events.lost && !self->events_lost)
        log_line(&self->logger, RTK_LOG_WARNING, "events are being lost: poll them every frame, or raise max_events");
    self->events_lost = self->events.lost;
    if (world->failure.code == RTK_OK) return RTK_OK;
    world->error = world->failure;
    world->failure.code = RTK_OK;
    /* From a frame, RTK_INVALID says that the caller's argument was refused and nothing was done. */
    if (world->error.code == RTK_INVALID) world->error.code = RTK_UNSUPPORTED;
    log_line(&self->logger, RTK_LOG_ERROR, "%s", world->error.message);
    return world->error.code;
}

static rtk_result check_outside_tick(rtk_peer *self) {
    if (!self->world->in_tick && !self->world->replaying) return RTK_OK;
    return error_set(&self->world->error, RTK_NOT_ALLOWED, "a frame can't be run from inside a tick");
}

rtk_result rtk_receive(rtk_peer *peer, double now) {
    if (!isfinite(now)) return error_set(&peer->world->error, RTK_INVALID, "the time is not finite");
    if (check_outside_tick(peer) != RTK_OK) return RTK_NOT_ALLOWED;
    /* An hour is as good as any longer stall, and keeps the sums exact. */
    const double elapsed = peer->has_time ? fmin(fmax(now - peer->last_given, 0), 3600) : 0;
    if (!peer->has_time) peer->drawn_at = peer->now = fabs(now) < 1e10 ? now : 0;
    /* Until the game's clock steps back the two are equal to the bit, which a virtual network relies on. */
    peer->now = peer->now == peer->last_given && elapsed == now - peer->last_given ? now : peer->now + elapsed;
    peer->rpcs.now = peer->now;
    peer->has_time = true;
    peer->last_given = now;
    if (peer->server) server_advance_clock(peer->server, elapsed);
    peer->frame_ticks = 0;

    ticker_commit_writes(&peer->ticker);
    if (peer->server)
        server_receive(peer->server, elapsed);
    else
        client_receive(peer->client, elapsed);
    return take_failure(peer);
}

bool rtk_poll_event(rtk_peer *peer, rtk_event *event) {
    return peer->server ? fair_share_poll(&peer->server->shares, event) : events_poll(&peer->events, event);
}

static double ticks_behind(const rtk_peer *self) { return self->position - peer_position_of(self, self->world->tick); }

bool rtk_tick_is_due(const rtk_peer *peer) {
    return ticks_behind(peer) >= 1 - TICK_EPSILON && peer->frame_ticks < peer->frame_tick_limit;
}

double rtk_seconds_to_next_tick(const rtk_peer *peer) { return fmax(1 - ticks_behind(peer), 0) / peer->def.tick_rate; }

rtk_result rtk_step(rtk_peer *peer) {
    if (check_outside_tick(peer) != RTK_OK) return RTK_NOT_ALLOWED;
    if (peer->server) server_before_tick(peer->server);
    if (peer->def.role != RTK_SERVER && peer->def.sample_input) peer->def.sample_input(peer, peer->def.user);
    world_forget_gone(peer->world);
    ticker_step(&peer->ticker);
    peer->frame_ticks++;
    if (peer->def.check_rollback) peer_check_tick(peer);
    if (peer->server)
        server_after_tick(peer->server);
    else
        client_take_set(peer->client);
    return take_failure(peer);
}

rtk_result rtk_simulate(rtk_peer *peer) {
    if (check_outside_tick(peer) != RTK_OK) return RTK_NOT_ALLOWED;
    rtk_error failure = {0};
    run_due_ticks(peer, &(rtk_frame_hooks){0}, &failure);
    return report_kept(peer, &failure);
}

void rtk_flush(rtk_peer *peer) {
    if (check_outside_tick(peer) != RTK_OK) return;
    ticker_commit_writes(&peer->ticker);
    if (peer->server)
        server_flush(peer->server);
    else
        client_send(peer->client);
    if (peer->endpoint) endpoint_flush(peer->endpoint, peer->now);
}

void rtk_draw(rtk_peer *peer) {
    if (check_outside_tick(peer) != RTK_OK) return;
    ticker_commit_writes(&peer->ticker);
    const moment present = {peer->world->tick, (float)fmin(fmax(ticks_behind(peer), 0), 1)};
    const moment past = peer->client ? client_interpolation_moment(peer->client) : present;
    timing_advance(&peer->display, present, past, peer->client ? peer->client->session.snapshots.newest : 0,
                   (float)(peer->now - peer->drawn_at));
    if (peer->client)
        display_note_players(&peer->display, client_is_rationed(peer->client), (float)(peer->now - peer->drawn_at));
    peer->drawn_at = peer->now;
}
