/* The parts of a frame, each handed to the peer's side. */
#include "peer/parts.h"

#include "peer/client/client.h"
#include "peer/guards.h"
#include "peer/server/server.h"
#include "retick/pace.h"
#include "world/life.h"

static bool has_ended(const rtk_peer *self) { return self->is_doomed || self->world->broken_by; }

/* The time scale at the present; 0 in a pause. */
static double present_rate(const rtk_peer *self) {
    return self->server ? time_plan_rate(&self->server->time.plan, self->server->time.steady)
                        : client_lead_rate(self->client);
}

static time_change newest_time_change(const rtk_peer *self) {
    if (self->server) return (time_change){.scale = self->server->time.scale, .paused = self->server->time.paused};
    return self->client->phase >= CLIENT_JOINING ? time_plan_last(&self->client->session.time)
                                                 : (time_change){.scale = 1};
}

bool rtk_is_paused(const rtk_peer *peer) { return newest_time_change(peer).paused; }
float rtk_time_scale(const rtk_peer *peer) { return newest_time_change(peer).scale; }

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

rtk_result peer_receive(rtk_peer *peer, double now) {
    if (!isfinite(now)) return error_set(&peer->world->error, RTK_INVALID, "the time is not finite");
    if (has_ended(peer)) return RTK_OK;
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
    if (present_rate(peer) == 0) input_sampler_drop_taps(&peer->sampler);

    ticker_commit_writes(&peer->ticker);
    if (peer->server)
        server_receive(peer->server, elapsed);
    else
        client_receive(peer->client, elapsed);
    return take_failure(peer);
}

static double ticks_behind(const rtk_peer *self) { return self->position - peer_position_of(self, self->world->tick); }

bool rtk_tick_is_due(const rtk_peer *peer) {
    return !has_ended(peer) && ticks_behind(peer) >= 1 - TICK_EPSILON && peer->frame_ticks < peer->frame_tick_limit;
}

/* In a pause or in slow motion the network must still be read as often. */
double rtk_seconds_to_next_tick(const rtk_peer *peer) {
    const double ticks = fmax(1 - ticks_behind(peer), 0), rate = present_rate(peer);
    return (rate >= 1 ? ticks / rate : ticks >= rate ? 1 : ticks / rate) / peer->def.tick_rate;
}

static void end_new_tick(rtk_peer *self) {
    if (!self->owes_end_of_tick) return;
    self->owes_end_of_tick = false;
    self->frame_ticks++;
    if (self->server) server_after_tick(self->server);
}

rtk_result peer_step(rtk_peer *peer) {
    if (has_ended(peer)) return RTK_OK;
    if (peer->server) server_before_tick(peer->server);
    if (peer->def.role != RTK_SERVER) guarded_hook(peer, CALLBACK_SAMPLE_INPUT, peer->def.sample_input, peer->def.user);
    if (has_ended(peer)) return RTK_OK;
    world_forget_gone(peer->world);
    peer->owes_end_of_tick = true;
    ticker_step(&peer->ticker);
    if (has_ended(peer)) return RTK_OK;
    if (peer->def.check_rollback) peer_check_tick(peer);
    end_new_tick(peer);
    if (peer->client) client_take_set(peer->client);
    return take_failure(peer);
}

void peer_flush(rtk_peer *peer) {
    if (has_ended(peer)) return;
    ticker_commit_writes(&peer->ticker);
    if (peer->server)
        server_flush(peer->server);
    else
        client_send(peer->client);
    if (peer->endpoint) endpoint_flush(peer->endpoint, peer->now);
}

void peer_draw(rtk_peer *peer) {
    if (has_ended(peer)) return;
    ticker_commit_writes(&peer->ticker);
    const moment present = {peer->world->tick, (float)fmin(fmax(ticks_behind(peer), 0), 1)};
    const moment past = peer->client ? client_interpolation_moment(peer->client) : present;
    peer->display.slowing = (float)(1 - (peer->client ? client_trail_rate(peer->client) : present_rate(peer)));
    timing_advance(&peer->display, present, past, peer->client ? peer->client->session.snapshots.newest : 0,
                   (float)(peer->now - peer->drawn_at));
    if (peer->client)
        display_note_players(&peer->display, client_is_rationed(peer->client), (float)(peer->now - peer->drawn_at));
    peer->drawn_at = peer->now;
}

void peer_settle(rtk_peer *peer) {
    if (peer->server) server_end_sharing(peer->server);
    rtk_world *world = peer->world;
    if (world->broken_by) return;
    if (world->in_tick || world->replaying) {
        peer->is_mending = true;
        ticker_resume(&peer->ticker);
        peer->is_mending = false;
        if (peer->client) client_abandon_comparison(peer->client);
        end_new_tick(peer);
    }
    if (!peer->wants_to_leave) return;
    peer->wants_to_leave = false;
    client_leave(peer->client, "the client disconnected");
}
