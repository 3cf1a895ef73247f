/* One client's turn at a snapshot: its effects, its predicted set, and what else fits. Turns run side by side, so each
 * writes only to its player, that one's link, and its worker. */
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
    turn_worker *worker;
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

static double waited_seconds(const server *self) {
    const rtk_peer *peer = self->peer;
    if (!self->turns.is_paused) return 0;
    const double stepped = time_plan_steady(&self->time.plan, peer_position_of(peer, peer->world->tick));
    return (self->time.steady - stepped) / peer->def.tick_rate;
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
                             .waited_seconds = waited_seconds(sending->self),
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
    sending->worker->snapshot_bytes += packet->size;
    sending->sent_first = true;
    sending->to->has_delay = false;
    return sequence;
}

static bool send_written(turn_worker *worker, const player *to, link_channel channel) {
    return message_send(&worker->message, to->link, channel, &worker->error) == RTK_OK;
}

static bool send_message(void *user, const uint8_t *data, uint32_t size) {
    const outgoing *sending = user;
    turn_worker *worker = sending->worker;
    write_bytes(message_begin(&worker->message, MESSAGE_REPLICATION), data, size);
    worker->snapshot_bytes += size + 1;
    return send_written(worker, sending->to, LINK_RELIABLE);
}

static bool hears(const server *self, const player *listener, const effect *raised) {
    const entity *source = world_by_ref(self->peer->world, raised->source);
    return !source || secrecy_hears(sender_visibility(listener->snapshot_sender), source);
}

static void send_effects(server *self, const player *to, turn_worker *worker) {
    rtk_peer *peer = self->peer;
    byte_writer *out = message_begin(&worker->message, MESSAGE_EFFECTS);
    for (uint32_t i = 0; i < peer->effects.list.count; i++)
        if (hears(self, to, &peer->effects.list.items[i])) effect_write(&peer->effects.list.items[i], out);
    if (out->size > 1) (void)send_written(worker, to, LINK_RELIABLE);
}

/* Passes on the input that other players in this one's set have sent ahead, so that it predicts them better. */
static void send_upcoming_inputs(server *self, const player *to, turn_worker *worker) {
    rtk_peer *peer = self->peer;
    byte_writer *out = message_begin(&worker->message, MESSAGE_UPCOMING);
    const ref_filter filter = secrecy_filter(sender_visibility(to->snapshot_sender));
    uint32_t players = 0;
    FOR_EACH_ENTITY (member, worker->selection.chosen) {
        const bool is_avatar = record_core_bits(member->state) & CORE_AVATAR;
        const player *other = is_avatar ? server_find_player(self, record_owner(member->state)) : NULL;
        if (other && other != to && players++ < UPCOMING_PLAYERS)
            upcoming_write(&other->inputs, peer->world->schema, member->ref, &filter, out);
    }
    if (out->size > 1) (void)send_written(worker, to, LINK_UNRELIABLE);
}

static bool can_see(const void *one, const entity *subject) { return sender_can_see(one, subject); }

/* An impulse tells of both ends, so the client must know them and the holder. Null is the world. */
static bool knows(const player *to, const entity *subject) {
    return !subject || (subject->networked ? sender_can_see(to->snapshot_sender, subject) : subject->from_scene);
}

static bool is_awake(const entity *subject) { return subject && !subject->state->asleep; }

bool server_read_warm_starts(server *self) {
    const rtk_world *world = self->peer->world;
    turn_sharing *sharing = &self->turns.sharing;
    const entity_list *joints = &world->rosters[ROSTER_JOINTS];
    if (!array_reserve(&world->allocator, &sharing->warm_start_ends, joints->count)) return false;
    writer_clear(&sharing->warm_starts);
    for (uint32_t i = 0; i < joints->count; i++) {
        const body_slot *slot = entity_body(joints->items[i]);
        uint8_t bytes[WARM_STARTS_BYTES];
        byte_writer one = writer_on(bytes, sizeof bytes);
        if (slot->joint_id &&
            (is_awake(world_by_body(world, slot->joint_a)) || is_awake(world_by_body(world, slot->joint_b))))
            warm_starts_write(self->peer->bodies, joints->items[i], &one);
        write_bytes(&sharing->warm_starts, bytes, one.size);
        sharing->warm_start_ends.items[i] = sharing->warm_starts.size;
    }
    return !sharing->warm_starts.failed;
}

/* As warm_starts_write, from what was read beforehand. */
static void copy_warm_start(const turn_sharing *from, uint32_t index, byte_writer *out) {
    const uint32_t start = index > 0 ? from->warm_start_ends.items[index - 1] : 0;
    const uint32_t size = from->warm_start_ends.items[index] - start;
    if (size > 0 && out->size + size <= WARM_STARTS_BYTES) write_bytes(out, from->warm_starts.data + start, size);
}

static void send_warm_starts(server *self, const player *to, turn_worker *worker) {
    const rtk_peer *peer = self->peer;
    const selection_scratch *set = &worker->selection;
    byte_writer *out = message_begin(&worker->message, MESSAGE_WARM_STARTS);
    write_varint(out, peer->world->tick);
    const uint32_t head_bytes = out->size;
    const entity_list *joints = &peer->world->rosters[ROSTER_JOINTS];
    for (uint32_t i = 0; i < joints->count; i++) {
        const entity *holder = joints->items[i];
        const body_slot *slot = entity_body(holder);
        if (!slot->joint_id) continue;
        const entity *a = world_by_body(peer->world, slot->joint_a), *b = world_by_body(peer->world, slot->joint_b);
        if (!(selection_is_newcomer(set, a) || selection_is_newcomer(set, b)) || !knows(to, holder) || !knows(to, a) ||
            !knows(to, b))
            continue;
        if (self->turns.sharing.is_on)
            copy_warm_start(&self->turns.sharing, i, out);
        else
            warm_starts_write(peer->bodies, holder, out);
    }
    if (out->size > head_bytes) (void)send_written(worker, to, LINK_UNRELIABLE);
}

static void note_full(const rtk_peer *peer, player *to, turn_worker *worker, uint32_t most) {
    to->meter.stats.full_sets += to->meter.counting;
    if (!to->meter.counting || (to->meter.stats.full_sets > 1 && peer->now - to->full_logged_at < FULL_LOG_SECONDS))
        return;
    to->full_logged_at = peer->now;
    to->leftovers.full_limit = most == peer->def.max_predicted    ? "max_predicted"
                               : most == to->budget.fitting_limit ? "the link, or max_kbps,"
                                                                  : "the client's max_replay_work";
    worker->left_work = true;
}

/* The client's own figures have the count too. It goes once a second while it grows. */
static void tell_full_sets(const rtk_peer *peer, player *to, turn_worker *worker) {
    if (to->full_sets_told == to->meter.stats.full_sets || peer->now - to->full_told_at < 1) return;
    to->full_sets_told = to->meter.stats.full_sets;
    to->full_told_at = peer->now;
    write_varint(message_begin(&worker->message, MESSAGE_FULL_SETS), to->full_sets_told);
    (void)send_written(worker, to, LINK_UNRELIABLE);
}

/* Leaves the player's predicted set in the worker, and says so when it is full. */
static selection_result choose_set(server *self, player *to, turn_worker *worker) {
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
    const selection_result chosen = selector_choose(&self->selector, &worker->selection, &to->selection, &request);
    to->leftovers.chosen = chosen;
    worker->lacked_memory |= chosen.lacked_memory;
    if (chosen.left_out) note_full(self->peer, to, worker, request.max_awake);
    tell_full_sets(self->peer, to, worker);
    return chosen;
}

static downlink downlink_of(const player *to) {
    return (downlink){link_statistics(to->link)->path_kbps, sender_is_rationed(to->snapshot_sender)};
}

static uint32_t write_snapshot(server *self, player *to, turn_worker *worker, const snapshot_request *request) {
    outgoing sending = {self, to, worker, false};
    const snapshot_sink sink = {&sending, begin_packet, end_packet, send_message};
    return sender_write(to->snapshot_sender, worker->replication, request, &sink);
}

static void write_with_set(server *self, player *to, turn_worker *worker, const snapshot_request *request) {
    to->budget.set_bytes = write_snapshot(self, to, worker, request);
    const downlink after = downlink_of(to);
    set_budget_fit(&to->budget, &self->peer->def, &after, to->leftovers.chosen);
}

static bool needs_rule(const server *self, const player *to, const entity_list *set) {
    if (!self->peer->def.can_see) return false;
    FOR_EACH_ENTITY (member, *set)
        if (secrecy_member_needs_rule(sender_visibility(to->snapshot_sender), member)) return true;
    return false;
}

/* False when memory runs out. */
static bool postpone(turn_leftovers *self, const rtk_allocator *allocator, const snapshot_request *request) {
    const uint32_t count = request->predicted_count;
    if (!array_reserve(allocator, &self->members, count) || !array_reserve(allocator, &self->delays, count))
        return false;
    self->request = *request;
    self->request.predicted =
        (entity **)memcpy((void *)self->members.items, (const void *)request->predicted, count * sizeof(entity *));
    self->request.delays = memcpy(self->delays.items, request->delays, count * sizeof(float));
    self->is_postponed = true;
    return true;
}

void server_begin_turn(server *self, player *to, turn_worker *worker) {
    if (to->snapshot_sender) sender_update_interest(to->snapshot_sender);
    if (self->peer->effects.list.count && !self->turns.is_paused && server_may_send_snapshot(to))
        send_effects(self, to, worker);
}

void server_take_turn(server *self, player *to, turn_worker *worker) {
    const bool is_paused = self->turns.is_paused;
    if (!server_may_send_snapshot(to) || (is_paused && to->is_playing)) return;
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
                                .skips_set = to->budget.skips_set && !is_paused,
                                .repeats_tick = is_paused};
    to->budget.skips_set = false;
    if (request.skips_set) {
        (void)write_snapshot(self, to, worker, &request);
        return;
    }
    const selection_result chosen = choose_set(self, to, worker);
    if (budget_bytes >= LINK_MAX_PAYLOAD || chosen.is_contested) send_upcoming_inputs(self, to, worker);
    if (budget_bytes >= LINK_MAX_PAYLOAD && chosen.has_newcomers && to->abilities.has_physics)
        send_warm_starts(self, to, worker);
    request.predicted = worker->selection.chosen.items;
    request.delays = worker->selection.delays.items;
    request.predicted_count = to->meter.stats.predicted = worker->selection.chosen.count;
    if (!needs_rule(self, to, &worker->selection.chosen))
        write_with_set(self, to, worker, &request);
    else if (postpone(&to->leftovers, &self->peer->world->allocator, &request))
        worker->left_work = true;
    else
        worker->lacked_memory = true;
}

void server_finish_turn(server *self, player *to, turn_worker *worker) {
    turn_leftovers *left = &to->leftovers;
    if (left->full_limit)
        log_line(
            &self->peer->logger, RTK_LOG_INFO,
            "client %u: the predicted set is full at %u awake bodies, and %u more are interpolated; %s is the limit",
            to->id, left->chosen.awake, left->chosen.left_out, left->full_limit);
    if (left->is_postponed) write_with_set(self, to, worker, &left->request);
    left->full_limit = NULL;
    left->is_postponed = false;
}
