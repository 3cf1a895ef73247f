/* A server's snapshots: for each client its effects, its predicted set, and what else fits. */
#include "base/vector.h"
#include "input/upcoming.h"
#include "peer/server/server.h"
#include "physics/warm_starts.h"
#include "replicate/server/secrecy.h"

static const double FULL_LOG_SECONDS = 30;

/* One player's snapshot, while its packets are written. */
typedef struct outgoing {
    server *self;
    player *to;
    bool sent_first;
} outgoing;

/* Fills in what a snapshot tells a player of the time that the server skipped. False when there is no need to: a
 * client that hears nothing for the whole time-out is gone, so there is no need to repeat it for longer. */
static bool report_clock(const server *self, const player *to, clock_report *report) {
    const rtk_peer *peer = self->peer;
    *report = (clock_report){.skipped_seconds = to->skipped_seconds,
                             .slowdown = self->clock.slowdown,
                             .frame_ticks = self->clock.is_overloaded ? peer->frame_tick_limit : 0,
                             .stalls = to->stalls};
    return self->clock.is_overloaded || to->stalls != to->stalls_heard ||
           (to->skipped_seconds > 0 && peer->now - to->skipped_at < (double)peer->def.timeout_seconds);
}

static snapshot_header first_header(const outgoing *sending) {
    const player *to = sending->to;
    const rtk_world *world = sending->self->peer->world;
    const link_stats *link = link_statistics(to->link);
    const input_buffer *inputs = &to->inputs;
    clock_report clock;
    const bool has_clock = report_clock(sending->self, to, &clock);
    return (snapshot_header){.epoch = sending->self->scene_epoch,
                             .has_clock = has_clock,
                             .clock = clock,
                             .is_first = true,
                             .has_acknowledged = inputs->newest > world->tick,
                             .has_delay = to->has_delay,
                             .has_late = inputs->late_count && world->tick - inputs->last_late < world->tick_rate,
                             .has_messages = link->reliable_delivered < link->reliable_queued,
                             .acknowledged = (uint16_t)input_buffer_acknowledged(inputs),
                             .delay = to->delay,
                             .late_count = (uint16_t)inputs->late_count,
                             .last_late = (uint16_t)inputs->last_late,
                             .messages = (uint16_t)link->reliable_queued};
}

static byte_writer begin_packet(void *user) {
    const outgoing *sending = user;
    const snapshot_header header =
        sending->sent_first ? (snapshot_header){.epoch = sending->self->scene_epoch} : first_header(sending);
    byte_writer packet = link_begin_packet(sending->to->link);
    snapshot_header_write(&header, &packet);
    return packet;
}

static uint64_t end_packet(void *user, const byte_writer *packet) {
    outgoing *sending = user;
    const uint64_t sequence = link_end_packet(sending->to->link, packet);
    if (sequence == LINK_NOT_SENT) return sequence;
    sending->self->peer->snapshot_bytes += packet->size;
    sending->sent_first = true;
    sending->to->has_delay = false;
    return sequence;
}

static bool send_message(void *user, const uint8_t *data, uint32_t size) {
    const outgoing *sending = user;
    rtk_peer *peer = sending->self->peer;
    write_bytes(message_begin(&peer->message, MESSAGE_REPLICATION), data, size);
    peer->snapshot_bytes += size + 1;
    return peer_send_message(peer, sending->to->link, LINK_RELIABLE) == RTK_OK;
}

static bool hears(const server *self, const player *listener, const effect *raised) {
    const entity *source = world_by_ref(self->peer->world, raised->source);
    return !source || secrecy_hears(sender_visibility(listener->snapshot_sender), source);
}

static void send_effects(server *self, const player *to) {
    rtk_peer *peer = self->peer;
    byte_writer *out = message_begin(&peer->message, MESSAGE_EFFECTS);
    for (uint32_t i = 0; i < peer->effects.list.count; i++)
        if (hears(self, to, &peer->effects.list.items[i])) effect_write(&peer->effects.list.items[i], out);
    if (out->size > 1) (void)peer_send_message(peer, to->link, LINK_RELIABLE);
}

/* Passes on the input that other players in this one's set have sent ahead, so that it predicts them better. */
static void send_upcoming_inputs(server *self, const player *to, const entity_list *set) {
    rtk_peer *peer = self->peer;
    byte_writer *out = message_begin(&peer->message, MESSAGE_UPCOMING);
    const ref_filter filter = secrecy_filter(sender_visibility(to->snapshot_sender));
    uint32_t players = 0;
    FOR_EACH_ENTITY (member, *set) {
        const bool is_avatar = record_core_bits(member->state) & CORE_AVATAR;
        const player *other = is_avatar ? server_find_player(self, record_owner(member->state)) : NULL;
        if (other && other != to && players++ < UPCOMING_PLAYERS)
            upcoming_write(&other->inputs, peer->world->schema, member->ref, &filter, out);
    }
    if (out->size > 1) (void)peer_send_message(peer, to->link, LINK_UNRELIABLE);
}

static bool can_see(const void *one, const entity *subject) { return sender_can_see(one, subject); }

/* An impulse tells of both ends, so the client must know them and the holder. Null is the world. */
static bool knows(const player *to, const entity *subject) {
    return !subject || (subject->networked ? sender_can_see(to->snapshot_sender, subject) : subject->from_scene);
}

static void send_warm_starts(server *self, const player *to, const selection_scratch *scratch) {
    rtk_peer *peer = self->peer;
    byte_writer *out = message_begin(&peer->message, MESSAGE_WARM_STARTS);
    write_varint(out, peer->world->tick);
    const uint32_t head_bytes = out->size;
    FOR_EACH_ENTITY (holder, peer->world->rosters[ROSTER_JOINTS]) {
        const body_slot *slot = entity_body(holder);
        if (!slot->joint_id) continue;
        const entity *a = world_by_body(peer->world, slot->joint_a), *b = world_by_body(peer->world, slot->joint_b);
        if ((selection_is_newcomer(scratch, a) || selection_is_newcomer(scratch, b)) && knows(to, holder) &&
            knows(to, a) && knows(to, b))
            warm_starts_write(peer->bodies, holder, out);
    }
    if (out->size > head_bytes) (void)peer_send_message(peer, to->link, LINK_UNRELIABLE);
}

static void note_full(const server *self, player *to, selection_result chosen, uint32_t most) {
    const rtk_peer *peer = self->peer;
    to->meter.stats.full_sets += to->meter.counting;
    if (!to->meter.counting || (to->meter.stats.full_sets > 1 && peer->now - to->full_logged_at < FULL_LOG_SECONDS))
        return;
    to->full_logged_at = peer->now;
    log_line(&peer->logger, RTK_LOG_INFO,
             "client %u: the predicted set is full at %u awake bodies, and %u more are interpolated; %s is the limit",
             to->id, chosen.awake, chosen.left_out,
             most == peer->def.max_predicted    ? "max_predicted"
             : most == to->budget.fitting_limit ? "the link, or max_kbps,"
                                                : "the client's max_replay_work");
}

/* The client's own figures have the count too. It goes once a second while it grows. */
static void tell_full_sets(rtk_peer *peer, player *to) {
    if (to->full_sets_told == to->meter.stats.full_sets || peer->now - to->full_told_at < 1) return;
    to->full_sets_told = to->meter.stats.full_sets;
    to->full_told_at = peer->now;
    write_varint(message_begin(&peer->message, MESSAGE_FULL_SETS), to->full_sets_told);
    (void)peer_send_message(peer, to->link, LINK_UNRELIABLE);
}

/* Leaves the player's predicted set in `scratch`, and says so when it is full. */
static selection_result choose_set(server *self, player *to, selection_scratch *scratch) {
    const rtk_peer_def *def = &self->peer->def;
    const rtk_tick tick = self->peer->world->tick;
    /* Input says how far apart the client's clocks are. Until it does, and against a wild claim, the link bounds it. */
    const double ahead = to->inputs.newest > tick ? (double)(to->inputs.newest - tick) : 0;
    const double scale = time_plan_rate(&self->time.plan, self->time.steady);
    const double lead_ticks = link_statistics(to->link)->rtt_seconds * def->tick_rate * scale + ahead + 1;
    const double least_ticks = lead_ticks + 1.5 * settings_snapshot_ticks(def);
    const double said_ticks = (double)to->inputs.last_taken.clocks_seen.past_delay / PAST_STEPS_PER_TICK - 1;
    const double span_ticks = double_clamp(said_ticks, least_ticks, 2 * least_ticks + def->tick_rate / 2.0);
    const selection_request request = {.client = to->id,
                                       .owned_only = !to->abilities.predicts,
                                       .bodies = to->abilities.has_physics || !def->physics,
                                       .max_awake = set_budget_most_awake(&to->budget),
                                       .span_seconds = (float)(span_ticks / def->tick_rate),
                                       .newest_delay = (float)(lead_ticks / span_ticks),
                                       .can_see = can_see,
                                       .snapshot_sender = to->snapshot_sender};
    const selection_result chosen = selector_choose(&self->selector, scratch, &to->selection, &request);
    if (chosen.left_out) note_full(self, to, chosen, request.max_awake);
    tell_full_sets(self->peer, to);
    return chosen;
}

static downlink downlink_of(const player *to) {
    return (downlink){link_statistics(to->link)->path_kbps, sender_is_rationed(to->snapshot_sender)};
}

/* One client's turn. It works in `worker` and `scratch`, and changes its own player. Before turns could run side by
 * side, these would have to stop being shared as well:
 * - the peer's `message` and `snapshot_bytes`, the endpoint's outgoing datagrams, the log and the allocator;
 * - the world's `failure`, and the physics groups, which group_next fills in as it reads them;
 * - the game's `can_see`, and `acting` and the life of an entity that is gone, which secrecy.c changes around it. */
static void send_snapshot(server *self, player *to, send_worker *worker, selection_scratch *scratch) {
    if (self->peer->effects.list.count) send_effects(self, to);
    const rtk_peer_def *def = &self->peer->def;
    const downlink before = downlink_of(to);
    const uint32_t budget_bytes = set_budget_snapshot_bytes(&to->budget, def, &before, link_payload_budget(to->link));
    if (set_budget_saves_up(&to->budget, def, &before, budget_bytes)) return;
    const link_stats *link = link_statistics(to->link);
    snapshot_request request = {.budget_bytes = budget_bytes,
                                .packet_overhead_bytes = SNAPSHOT_HEADER_BYTES,
                                .backlog_bytes = rpc_sender_other_backlog(&to->rpcs),
                                .messages_queued = link->reliable_queued,
                                .messages_delivered = link->reliable_delivered,
                                .skips_set = to->budget.skips_set};
    outgoing sending = {self, to, false};
    const snapshot_sink sink = {&sending, begin_packet, end_packet, send_message};
    to->budget.skips_set = false;
    if (request.skips_set) {
        (void)sender_write(to->snapshot_sender, worker, &request, &sink);
        return;
    }
    const selection_result chosen = choose_set(self, to, scratch);
    if (budget_bytes >= LINK_MAX_PAYLOAD || chosen.is_contested) send_upcoming_inputs(self, to, &scratch->chosen);
    if (budget_bytes >= LINK_MAX_PAYLOAD && chosen.has_newcomers && to->abilities.has_physics)
        send_warm_starts(self, to, scratch);
    request.predicted = scratch->chosen.items;
    request.delays = scratch->delays.items;
    request.predicted_count = to->meter.stats.predicted = scratch->chosen.count;
    to->budget.set_bytes = sender_write(to->snapshot_sender, worker, &request, &sink);
    const downlink after = downlink_of(to);
    set_budget_fit(&to->budget, def, &after, chosen);
}

static const snapshot_sender *sender_at(const server *self, uint32_t index) {
    return index < self->players.count ? self->players.items[index]->snapshot_sender : NULL;
}

void server_send(server *self) {
    rtk_peer *peer = self->peer;
    if (!self->snapshot_due) return;
    self->snapshot_due = false;
    if (self->replicator) carriers_update(peer->world);
    if (!self->replicator) {
        world_clear_changes(peer->world, CHANGES_WIRE);
    } else if (replicator_capture(self->replicator, &peer->world->failure) == RTK_OK) {
        if (peer->overrides.tap) peer->overrides.tap->captured(peer->overrides.tap->link.user, peer);
        if (self->players.count > (self->local != NULL)) selector_prepare(&self->selector);
        for (uint32_t i = 0; i < self->players.count; i++) {
            player *to = self->players.items[i];
            sender_fetch_ahead(sender_at(self, i + 1), sender_at(self, i + 2));
            if (to->snapshot_sender) sender_update_interest(to->snapshot_sender);
            if (server_may_send_snapshot(to)) send_snapshot(self, to, self->send_worker, &self->selection_scratch);
        }
    }
    peer->effects.list.count = 0;
}
