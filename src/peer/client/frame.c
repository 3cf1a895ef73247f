/* A client's frame: its part in each tick, and what it sends. */
#include "ownership/owner_states.h"
#include "peer/client/client.h"
#include "rewind/lag_compensation.h"
#include "world/life.h"

/* The game is told that it is connected once the world has arrived, or after this long if it is large. */
static const double LONGEST_JOIN_SECONDS = 1;
static const double FIGURES_SECONDS = 1;

/* A change costs bytes in every packet that repeats it, so it is kept exact only while a button could be firing. */
static seen_clocks seen_clocks_for(client *self, const input_frame *frame, rtk_tick tick) {
    const seen_clocks exact = seen_clocks_of_last_frame(&self->peer->display, &self->session.snapshots, tick);
    const double drift = fabs((double)exact.past_delay - self->session.clocks_seen.past_delay);
    if (input_has_buttons_down(frame, self->peer->world->schema) || drift > 2 * PAST_STEPS_PER_TICK)
        self->session.clocks_seen = exact;
    return self->session.clocks_seen;
}

/* While catching up, a tick's input can't reach the server in time. The client then predicts the server's stand-in,
 * and keeps its presses for a tick that will count. After a restart, some ticks have their input already. */
static void sample_input(client *self) {
    rtk_peer *peer = self->peer;
    const rtk_tick tick = peer->world->tick + peer->def.input_delay_ticks;
    const double arrival = clocks_earliest_arrival(&self->session.clocks, peer->now - self->session.started_at);
    const double reached = time_plan_position(&self->session.time, arrival * peer->def.tick_rate);
    if (self->session.synced && peer_position_of(peer, tick) < reached) return;
    if (input_buffer_at(&self->inputs, tick)) return;
    input_frame frame = input_sampler_take(&peer->sampler, peer->world->schema);
    /* The server has only a stand-in for an absent player, and a press mustn't wait for their return. */
    if (self->meter.stats.away) return;
    frame.clocks_seen = seen_clocks_for(self, &frame, tick);
    input_buffer_put(&self->inputs, tick, &frame);
}

static void begin_tick(void *context) {
    client *self = context;
    rtk_peer *peer = self->peer;
    rtk_world *world = peer->world;
    if (world->replaying) {
        follow_replay(&self->follower);
    } else {
        sample_input(self);
        const double behind = peer->position - peer_position_of(peer, world->tick);
        if (self->session.synced)
            follow_advance(&self->follower, peer_moment(peer, client_trail_position(self) - behind));
        forecast_steer(world, peer->ticker.halted);
    }
    reconciler_drive_others(&self->reconciler);
    const input_frame *own =
        input_buffer_take(&self->inputs, world->schema, world->tick, settings_hold_ticks(&peer->def));
    if (self->session.synced) input_apply(world, world->local_client, own);
}

static void end_physics(void *context) {
    rtk_world *world = ((client *)context)->peer->world;
    if (!world->replaying && world->rosters[ROSTER_LOCAL].count) forecast_note_contacts(world);
}

static void begin_replay(void *context) {
    client *self = context;
    follow_replay(&self->follower);
    effects_begin_replay(&self->peer->effects);
}

static void end_replay(void *context) { follow_end_replay(&((client *)context)->follower); }

void client_attach_ticker(client *self) {
    ticker *runner = &self->peer->ticker;
    runner->peer = self;
    runner->begin_tick = begin_tick;
    runner->end_physics = end_physics;
    runner->begin_replay = begin_replay;
    runner->end_replay = end_replay;
}

/* The scene's copies that the server hasn't spoken of by now are destroyed, out of sight, or still to come. */
static void announce_scene(client *self) {
    rtk_peer *peer = self->peer;
    rtk_world *world = peer->world;
    self->session.scene_announced = true;
    FOR_EACH_ENTITY (copy, world->networked_from_scene)
        if (entity_is_unconfirmed(copy)) life_set_exists(world, copy, false);
    follow_show_all(&self->follower);
    if (self->phase == CLIENT_PLAYING) {
        peer_announce(peer, &(rtk_event){.type = RTK_EVENT_SCENE_LOADED, .tick = world->tick});
        return;
    }
    self->phase = CLIENT_PLAYING;
    self->has_figures = true;
    meter_start(&self->meter, world->local_client, false, peer->now);
    client_use_ticket(self);
    self->meter.at_recent = *link_statistics(self->link);
    self->snapshot_meter = (snapshot_meter){0};
    log_line(&peer->logger, RTK_LOG_INFO, "connected as client %u", world->local_client);
    peer_announce(peer, &(rtk_event){.type = RTK_EVENT_CONNECTED,
                                     .client = world->local_client,
                                     .tick = world->tick,
                                     .entity = rtk_avatar(world, world->local_client)});
}

/* Queues the events that have become due: the join or the new scene, and then effects and RPCs. */
static void tell_game(client *self) {
    rtk_peer *peer = self->peer;
    client_session *session = &self->session;
    const float progress = receiver_progress(session->snapshot_receiver);
    /* Waiting a frame lets the ticks from the first snapshot up to the present be stepped first. */
    const bool has_arrived =
        progress >= 1 && session->snapshots.complete_tick >= session->first_synced && peer->now > session->synced_at;
    if (!session->scene_announced && (has_arrived || peer->now - session->synced_at > LONGEST_JOIN_SECONDS))
        announce_scene(self);
    if (!session->scene_announced) return;

    rtk_client_stats *stats = &self->meter.stats;
    const double trails = peer_position_of(peer, session->snapshots.newest) - client_trail_position(self);
    stats->join_progress = progress;
    stats->interpolation_ms = (float)(1000 * trails / peer->def.tick_rate);
    stats->starved_frames += self->meter.counting && trails < 0;

    rtk_error why;
    effects_update(&peer->effects, client_interpolation_moment(self).tick, session->snapshots.complete_tick);
    if (rpc_deliver(&peer->mail, peer->world, progress >= 1 ? session->snapshots.complete_tick : 0, &peer->events,
                    &why) != RTK_OK)
        client_hang_up(self, why.message);
}

/* The past runs on for a while after the present has stopped, with no tick to bring its entities in and out. */
static void follow_in_pause(client *self) {
    follow *follower = &self->follower;
    moment *stepped = &follower->moments[self->peer->world->tick % follower->moment_count];
    const moment kept = *stepped;
    follow_advance(follower, client_interpolation_moment(self));
    *stepped = kept;
}

void client_receive(client *self, double elapsed) {
    rtk_peer *peer = self->peer;
    client_session *session = &self->session;
    endpoint_receive(peer->endpoint, peer->now);
    if (self->phase < CLIENT_JOINING) {
        /* On its own, a client steps its local entities, and lets a stall go. */
        const double stepped = peer_position_of(peer, peer->world->tick);
        peer->position = fmin(peer->position + elapsed * peer->def.tick_rate, stepped + peer->def.max_ticks_per_frame);
        effects_update(&peer->effects, peer->world->tick, peer->world->tick);
        return;
    }
    client_set_away(self, link_statistics(self->link)->outlook.presence & LINK_AWAY);
    rpc_sender_begin_frame(&self->rpcs, &peer->rpcs, self->link, session->terms.id);
    rpc_parts_trim(&self->rpc_parts);
    client_update_clocks(self, elapsed, false);
    if (session->synced) peer->position = client_lead_position(self);
    if (!session->snapshot_receiver) return;
    const predicted_set *arrived = receiver_take_set(session->snapshot_receiver);
    if (peer->overrides.tap) peer->overrides.tap->decoded(peer->overrides.tap->link.user, peer, arrived);
    follow_receive(&self->follower);
    if (arrived) session->pending = arrived;
    client_take_set(self);
    if (client_lead_rate(self) == 0) follow_in_pause(self);
    if (session->synced) tell_game(self);
    if (self->phase == CLIENT_PLAYING) meter_update(&self->meter, link_statistics(self->link), peer->now);
}

void client_send(client *self) {
    rtk_peer *peer = self->peer;
    if (self->phase < CLIENT_JOINING) return;
    if (self->phase == CLIENT_PLAYING && !self->meter.stats.away &&
        peer->now - self->session.figures_sent_at >= FIGURES_SECONDS) {
        self->session.figures_sent_at = peer->now;
        figures_write(&self->meter.stats, message_begin(&peer->message, MESSAGE_FIGURES));
        (void)peer_send_message(peer, self->link, LINK_UNRELIABLE);
    }
    if (self->session.synced && !self->session.stall_tick && !peer->ticker.halted && !self->meter.stats.away)
        owner_states_send(peer->world, &peer->message, self->link, &self->session.reported_tick);
    rpc_sender_flush(&self->rpcs);
    client_send_input(self);
}
