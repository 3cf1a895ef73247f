/* The order of a frame. */
#include "base/hash.h"
#include "draw/timing.h"
#include "peer/client/client.h"
#include "peer/server/server.h"
#include "retick/draw.h"
#include "tick/rollback_check.h"
#include "world/forget.h"

rtk_result rtk_update(rtk_peer *peer, double now) {
    const rtk_result received = rtk_receive(peer, now);
    if (received == RTK_INVALID || received == RTK_NOT_ALLOWED) return received;
    const rtk_result simulated = rtk_simulate(peer);
    rtk_flush(peer);
    rtk_draw(peer);
    return simulated != RTK_OK ? simulated : received;
}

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

    ticker_settle(&peer->ticker);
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

static void check_tick(rtk_peer *self) {
    rtk_rollback found;
    rtk_error error;
    if (check_replay(&self->ticker, 1, &self->check_scratch, &found, &error)) return;
    const uint64_t identity = hash_bytes(found.entity, found.field, strlen(found.field));
    if (identity == self->last_violation) return;
    self->last_violation = identity;
    log_line(&self->logger, RTK_LOG_ERROR, "%s", error.message);
    peer_announce(self, &(rtk_event){.type = RTK_EVENT_VIOLATION,
                                     .client = self->world->local_client,
                                     .tick = found.tick,
                                     .entity = found.entity,
                                     .text = error.message,
                                     .rollback = &found});
}

rtk_result rtk_step(rtk_peer *peer) {
    if (check_outside_tick(peer) != RTK_OK) return RTK_NOT_ALLOWED;
    if (peer->server) server_before_tick(peer->server);
    if (peer->def.role != RTK_SERVER && peer->def.sample_input) peer->def.sample_input(peer, peer->def.user);
    world_forget_gone(peer->world);
    ticker_step(&peer->ticker);
    peer->frame_ticks++;
    if (peer->def.check_rollback) check_tick(peer);
    if (peer->server)
        server_after_tick(peer->server);
    else
        client_take_set(peer->client);
    return take_failure(peer);
}

rtk_result rtk_simulate(rtk_peer *peer) {
    rtk_result result = check_outside_tick(peer);
    while (result != RTK_NOT_ALLOWED && rtk_tick_is_due(peer)) {
        const rtk_result stepped = rtk_step(peer);
        if (stepped != RTK_OK) result = stepped;
    }
    return result;
}

void rtk_flush(rtk_peer *peer) {
    if (check_outside_tick(peer) != RTK_OK) return;
    ticker_settle(&peer->ticker);
    if (peer->server)
        server_flush(peer->server);
    else
        client_send(peer->client);
    if (peer->endpoint) endpoint_flush(peer->endpoint, peer->now);
}

void rtk_draw(rtk_peer *peer) {
    if (check_outside_tick(peer) != RTK_OK) return;
    ticker_settle(&peer->ticker);
    const moment present = {peer->world->tick, (float)fmin(fmax(ticks_behind(peer), 0), 1)};
    const moment past = peer->client ? client_interpolation_moment(peer->client) : present;
    timing_advance(&peer->display, present, past, peer->client ? peer->client->now.snapshots.newest : 0,
                   (float)(peer->now - peer->drawn_at));
    if (peer->client)
        display_note_players(&peer->display, client_is_rationed(peer->client), (float)(peer->now - peer->drawn_at));
    peer->drawn_at = peer->now;
}
