/* What a client does with a snapshot: notes its timing, and holds its prediction to it. */
#include <inttypes.h>
#include <stdio.h>

#include "peer/client/client.h"
#include "world/life.h"
#include "world/replica.h"

/* A server hears of a client's rollbacks at most this often. */
static const double EXPLANATION_SECONDS = 0.2;

static double server_seconds(const client *self, rtk_tick tick) {
    return time_plan_steady(&self->session.time, peer_position_of(self->peer, tick)) / self->peer->def.tick_rate;
}

/* When it was sent, which in a pause is later than its tick. */
static double sent_seconds(const client *self, const snapshot_header *header, rtk_tick tick) {
    return server_seconds(self, tick) + header->waited_seconds;
}

static void take_clock(client *self, const snapshot_header *header, rtk_tick tick) {
    client_session *session = &self->session;
    server_time *server = &session->clocks.server;
    if (tick < session->clock_tick) return;
    if (!header->has_clock) {
        *server = (server_time){.skipped = server->skipped};
        return;
    }
    const clock_report *told = &header->clock;
    session->clock_tick = tick;
    *server = (server_time){.skipped = told->skipped_seconds,
                            .at = sent_seconds(self, header, tick) + told->skipped_seconds,
                            .slowdown = told->slowdown,
                            .is_unsteady = true,
                            .frame_seconds = (double)told->frame_ticks / self->peer->def.tick_rate};
    if (told->stalls != session->stalls) session->stall_tick = tick;
    session->stalls = told->stalls;
}

static void note_arrival(client *self, const snapshot_header *header, rtk_tick tick, double arrival_time) {
    client_session *session = &self->session;
    const double at_tick = sent_seconds(self, header, tick);
    const double delay = arrival_time - session->started_at - at_tick - session->clocks.server.skipped;
    /* Only a first packet says how much time the server had skipped by its tick. */
    if (tick >= session->clock_tick && (header->is_first || !clocks_find_late(&session->clocks, delay)))
        clocks_hear_snapshot(&session->clocks, delay);
    if (!self->meter.counting || self->phase != CLIENT_PLAYING) return;
    self->meter.stats.snapshots++;
    /* One that was overtaken says nothing of the lead, which stands as it was. */
    const bool is_overtaken = tick != session->snapshots.newest && self->snapshot_meter.lead_count > 0;
    meter_note_lead(&self->meter, &self->snapshot_meter,
                    is_overtaken ? self->snapshot_meter.last_lead_seconds
                                 : session->clocks.lead + (arrival_time - session->clocked_at) - at_tick);
}

/* Takes what a snapshot's first packet says of this client's input, and of the messages that were sent before it. */
static void take_report(client *self, const snapshot_header *header, rtk_tick tick, double arrival_time) {
    client_session *session = &self->session;
    const rtk_tick acknowledged = header->has_acknowledged ? counter_unwrap(header->acknowledged, 16, tick) : tick;
    if (acknowledged > session->acknowledged) session->acknowledged = acknowledged;
    if (header->has_delay && tick >= session->clock_tick) {
        /* The stamp wraps, but the delay is within a round trip of what this snapshot's own timing implies. */
        const double near =
            sent_seconds(self, header, tick) + session->clocks.server.skipped - (arrival_time - session->started_at);
        clocks_hear_uplink(&session->clocks,
                           near + (double)(int16_t)(header->delay - stamp_of(near)) / STAMPS_PER_SECOND);
    }
    if (header->has_late && (int16_t)(header->late_count - session->late_count) > 0) {
        if (self->meter.counting && self->phase == CLIENT_PLAYING)
            self->meter.stats.late_inputs += (uint16_t)(header->late_count - session->late_count);
        session->late_count = header->late_count;
        session->last_late = counter_unwrap(header->last_late, 16, tick);
    }
    snapshot_log_await(&session->snapshots, tick,
                       header->has_messages ? counter_unwrap(header->messages, 16, session->snapshots.messages) : 0,
                       self->peer->def.tick_rate);
}

bool client_take_payload(client *self, const uint8_t *data, uint32_t size, double arrival_time) {
    client_session *session = &self->session;
    byte_reader in = reader_on(data, size);
    const snapshot_header header = snapshot_header_read(&in);
    rtk_tick tick = 0;
    if (in.failed || header.epoch != session->scene_epoch) return false;
    session->pending = NULL;
    if (!receiver_packet(session->snapshot_receiver, &in, &tick)) return false;
    self->peer->snapshot_bytes += size;
    if (header.is_first) take_clock(self, &header, tick);
    if (snapshot_log_add(&session->snapshots, tick)) note_arrival(self, &header, tick, arrival_time);
    if (header.is_first) take_report(self, &header, tick, arrival_time);
    return true;
}

/* Hands the set's members to the reconciler, leaving out any that is unknown here, gone, named twice or invalid. */
static void gather_members(client *self, const predicted_set *set) {
    rtk_world *world = self->peer->world;
    const uint64_t stamp = fresh_stamp(world);
    for (uint32_t i = 0; i < set->count; i++) {
        const record *state = set->members[i].state;
        entity *subject =
            ref_range_of(set->members[i].ref) == RANGE_NETWORK ? world_by_ref(world, set->members[i].ref) : NULL;
        if (!subject || subject->life == LIFE_RELEASED || subject->server_died <= set->tick ||
            subject->stamp == stamp || !record_is_valid(state, world->schema))
            continue;
        subject->stamp = stamp;
        if (self->peer->def.predicts && (self->follower.holds_sleepers || record_body_type(state) == RTK_BODY_NONE)) {
            timing_plan(subject, set->tick, set->members[i].delay, state->asleep);
            replica_receive_member(world, subject, set->tick, state);
            reconciler_add(&self->reconciler, subject, state);
        } else {
            replica_take_owner_fields(world, subject, state);
        }
    }
    self->meter.stats.predicted = self->reconciler.members.count;
}

/* A late input matters only where the server's stand-in wasn't the same thing. */
static bool was_input_late(client *self, rtk_tick tick) {
    client_session *session = &self->session;
    const bool went_on = session->stand_in_differed && session->last_late > session->compared;
    session->stand_in_differed = false;
    const rtk_schema *schema = self->peer->world->schema;
    const input_frame *own = input_buffer_at(&self->inputs, tick);
    for (uint32_t i = 0; own && i < self->reconciler.members.count; i++) {
        const record *state = self->reconciler.members.items[i].state;
        const int32_t *used = record_words(state, schema, SLOT_INPUT);
        if (used && record_owner(state) == session->terms.id)
            session->stand_in_differed |= input_words_differ(own->words, used, schema);
    }
    if (went_on || session->stand_in_differed) return true;
    for (rtk_tick at = session->compared + 1; at <= session->last_late && at <= tick; at++) {
        const input_frame *before = input_buffer_at(&self->inputs, at - 1), *frame = input_buffer_at(&self->inputs, at);
        if (!before || !frame || input_words_differ(before->words, frame->words, schema)) return true;
    }
    return false;
}

static void fit_set_to_work(client *self, const outcome *result, uint32_t awake) {
    rtk_peer *peer = self->peer;
    client_session *session = &self->session;
    const uint32_t most = peer->def.max_replay_work;
    const uint64_t replay_ticks = peer->world->tick - session->compared + 1;
    if (!set_limit_fit(&session->set_limit, awake, result->work, most, replay_ticks, peer->now)) return;
    char text[160];
    (void)snprintf(text, sizeof text,
                   "a replay took %u body steps, but max_replay_work is %u; predicting at most %u awake bodies",
                   result->work, most, session->set_limit.most_awake);
    log_line(&peer->logger, RTK_LOG_INFO, "%s", text);
    peer_announce(
        peer, &(rtk_event){
                  .type = RTK_EVENT_SET_SHRUNK, .client = session->terms.id, .tick = peer->world->tick, .text = text});
}

/* Counts a comparison's outcome, and explains a rollback to the game and the server. */
static void report(client *self, const outcome *result) {
    rtk_peer *peer = self->peer;
    rtk_client_stats *stats = &self->meter.stats;
    if (self->phase != CLIENT_PLAYING) return;
    meter_note_correction(&self->meter, &self->snapshot_meter, result->explanation.correction);
    if (self->meter.counting) {
        stats->replays += result->replayed;
        stats->rollbacks += result->rolled_back;
        stats->rollback_causes[result->explanation.cause] += result->rolled_back;
    }
    if (!result->rolled_back) return;
    peer_explain(peer, self->session.terms.id, &result->explanation);
    if (peer->now - self->session.explained_at < EXPLANATION_SECONDS) return;
    self->session.explained_at = peer->now;
    rollback_write(peer->world, &result->explanation, message_begin(&peer->message, MESSAGE_ROLLBACK));
    (void)peer_send_message(peer, self->link, LINK_UNRELIABLE);
}

static void compare(client *self, const predicted_set *set) {
    client_session *session = &self->session;
    uint32_t awake = 0;
    gather_members(self, set);
    for (uint32_t i = 0; i < self->reconciler.members.count; i++)
        awake += !self->reconciler.members.items[i].state->asleep;
    const snapshot_facts facts = {set->tick, session->snapshots.complete_tick, was_input_late(self, set->tick)};
    /* A halted world won't grow a small error until it shows, so none is let pass. */
    if (self->peer->ticker.halted) self->reconciler.within = (tolerances){.exact_fields = true};
    const outcome result = reconciler_compare(&self->reconciler, &facts);
    session->compared = set->tick;
    if (self->peer->ticker.halted) return;
    fit_set_to_work(self, &result, awake);
    report(self, &result);
}

void client_abandon_comparison(client *self) {
    display_release(&self->peer->display);
    self->reconciler.members.count = 0;
}

static void announce_resync(client *self, rtk_tick tick) {
    rtk_peer *peer = self->peer;
    char text[160];
    const double gap = server_seconds(self, tick) - server_seconds(self, peer->world->tick);
    (void)snprintf(text, sizeof text, "%sthe client was %.2f s %s the server, so it restarted from tick %" PRIu64,
                   self->session.stall_tick ? "the server stalled, and " : "", fabs(gap),
                   gap > 0 ? "behind" : "ahead of", tick);
    log_line(&peer->logger, RTK_LOG_WARNING, "resync: %s", text);
    peer_announce(peer,
                  &(rtk_event){.type = RTK_EVENT_RESYNC, .client = self->session.terms.id, .tick = tick, .text = text});
    self->meter.stats.resyncs++;
}

/* Puts the world at the set's tick with no comparison: on joining, and when the set is beyond the history's reach.
 *
 * A game that receives and doesn't simulate, as behind a loading screen, comes here again and again. That is one
 * resync, and the ticks that it skips must still free what was despawned. */
static void start_over(client *self, const predicted_set *set) {
    rtk_peer *peer = self->peer;
    client_session *session = &self->session;
    if (!session->synced) {
        session->synced_at = peer->now;
        session->first_synced = set->tick;
    } else if (peer->world->run != session->restarted_run) {
        announce_resync(self, set->tick);
    }
    if (session->synced && set->tick > peer->world->tick) peer->world->age += set->tick - peer->world->tick;
    session->restarted_run = peer->world->run;
    /* The server steps with what this connection has sent already, whatever the client has had to forget; but not with
     * what was sent during a stall. */
    if (session->stall_tick) {
        session->clocks.running = false;
        session->stall_tick = session->sent_tick = 0;
    }
    (session->clocks.running ? input_buffer_rewind : input_buffer_restart)(&self->inputs, set->tick);
    client_update_clocks(self, 0, true);
    session->synced = session->clocks.running = true;
    session->compared = set->tick;
    peer->world->predicts = peer->def.predicts;
    peer->position = client_lead_position(self);
    peer->display.past = client_interpolation_moment(self);
    gather_members(self, set);
    reconciler_restart(&self->reconciler, set->tick);
    peer->display.present = (moment){set->tick, 0};
    follow_advance(&self->follower, peer->display.past);
    bodies_sync(peer->bodies);
    life_collect(peer->world);
}

void client_take_set(client *self) {
    client_session *session = &self->session;
    const rtk_world *world = self->peer->world;
    const predicted_set *set = session->pending;
    if (!set) return;
    const bool is_ahead = set->tick > world->tick;
    if (session->synced && is_ahead && set->tick - world->tick <= self->peer->def.max_ticks_per_frame) return;
    session->pending = NULL;
    if (set->tick < session->stall_tick) return;
    if (!session->synced || session->stall_tick || is_ahead || world->tick - set->tick >= world->history_ticks) {
        if (clocks_are_informed(&session->clocks)) start_over(self, set);
    } else if (set->tick > session->compared) {
        compare(self, set);
    }
}
