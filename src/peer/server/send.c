/* A server's snapshots: for each client its effects, its predicted set, and what else fits. */
#include "input/upcoming.h"
#include "peer/server/server.h"
#include "replicate/server/secrecy.h"
#include "select/carriers.h"
#include "session/wire.h"

/* What a snapshot should have left for shared chunks, after the predicted set. */
enum { LEAST_SHARED_BYTES = 80 };

typedef struct outgoing {
    server *self;
    player *to;
    bool sent_first;
} outgoing;

static snapshot_header first_header(const outgoing *sending) {
    const player *to = sending->to;
    const rtk_world *world = sending->self->peer->world;
    const link_stats *link = link_statistics(to->link);
    const input_buffer *inputs = &to->inputs;
    clock_report clock;
    const bool has_clock = server_report_clock(sending->self, to, &clock);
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
    write_bytes(peer_begin_message(peer, MESSAGE_REPLICATION), data, size);
    peer->snapshot_bytes += size + 1;
    return peer_send_message(peer, sending->to->link, LINK_RELIABLE) == RTK_OK;
}

static bool hears(const server *self, const player *listener, const effect *raised) {
    const entity *source = world_by_ref(self->peer->world, raised->source);
    return !source || secrecy_hears(sender_visibility(listener->snapshot_sender), source);
}

static void send_effects(server *self, const player *to) {
    rtk_peer *peer = self->peer;
    byte_writer *out = peer_begin_message(peer, MESSAGE_EFFECTS);
    for (uint32_t i = 0; i < peer->effects.list.count; i++)
        if (hears(self, to, &peer->effects.list.items[i])) effect_write(&peer->effects.list.items[i], out);
    if (out->size > 1) (void)peer_send_message(peer, to->link, LINK_RELIABLE);
}

/* When the link can't carry every snapshot, a few whole ones serve better than many that hold only headers. */
static bool saves_up(const rtk_peer_def *def, player *to, uint32_t budget_bytes) {
    const uint32_t wanted = to->set_bytes + LEAST_SHARED_BYTES;
    const bool is_early =
        sender_is_rationed(to->snapshot_sender) && to->snapshots_skipped + 1 < set_budget_stride(def, to);
    if ((is_early || budget_bytes < wanted) && to->snapshots_skipped++ < def->send_rate / 2) return true;
    to->snapshots_skipped = 0;
    return false;
}

/* One large snapshot would use up the cap's second and leave a gap, and then do so again a second later. */
static uint32_t snapshot_budget(const rtk_peer_def *def, const player *to) {
    const uint32_t offered = link_payload_budget(to->link);
    if (!sender_is_rationed(to->snapshot_sender) || set_budget_stride(def, to) == 1) return offered;
    const uint32_t even = set_budget_even_bytes(def, to), wanted = to->set_bytes + 2 * LEAST_SHARED_BYTES;
    const uint32_t most = even > wanted ? even : wanted;
    return offered < most ? offered : most;
}

static void send_upcoming_inputs(server *self, const player *to) {
    rtk_peer *peer = self->peer;
    byte_writer *out = peer_begin_message(peer, MESSAGE_UPCOMING);
    const ref_filter filter = secrecy_filter(sender_visibility(to->snapshot_sender));
    uint32_t players = 0;
    FOR_EACH_ENTITY (member, self->selector.chosen) {
        const bool is_avatar = record_core_bits(member->state) & CORE_AVATAR;
        const player *other = is_avatar ? server_find_player(self, record_owner(member->state)) : NULL;
        if (other && other != to && players++ < UPCOMING_PLAYERS)
            upcoming_write(&other->inputs, peer->world->schema, member->ref, &filter, out);
    }
    if (out->size > 1) (void)peer_send_message(peer, to->link, LINK_UNRELIABLE);
}

static void send_snapshot(server *self, player *to) {
    if (self->peer->effects.list.count) send_effects(self, to);
    const uint32_t budget_bytes = snapshot_budget(&self->peer->def, to);
    if (saves_up(&self->peer->def, to, budget_bytes)) return;
    const link_stats *link = link_statistics(to->link);
    snapshot_request request = {.budget_bytes = budget_bytes,
                                .packet_overhead_bytes = SNAPSHOT_HEADER_BYTES,
                                .backlog_bytes = rpc_sender_other_backlog(&to->rpcs),
                                .messages_queued = link->reliable_queued,
                                .messages_delivered = link->reliable_delivered,
                                .skips_set = to->skips_set};
    outgoing sending = {self, to, false};
    const snapshot_sink sink = {&sending, begin_packet, end_packet, send_message};
    to->skips_set = false;
    if (request.skips_set) {
        (void)sender_write(to->snapshot_sender, &request, &sink);
        return;
    }
    const selection_result chosen = set_budget_choose(self, to);
    if (budget_bytes >= LINK_MAX_PAYLOAD || chosen.is_contested) send_upcoming_inputs(self, to);
    request.predicted = self->selector.chosen.items;
    request.delays = self->selector.delays.items;
    request.predicted_count = to->meter.stats.predicted = self->selector.chosen.count;
    to->set_bytes = sender_write(to->snapshot_sender, &request, &sink);
    set_budget_fit(self, to, chosen);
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
        if (peer->tap) peer->tap->captured(peer->tap->link.user, peer);
        if (self->players.count > (self->local != NULL)) selector_prepare(&self->selector);
        for (uint32_t i = 0; i < self->players.count; i++) {
            player *to = self->players.items[i];
            sender_fetch_ahead(sender_at(self, i + 1), sender_at(self, i + 2));
            if (to->snapshot_sender) sender_update_interest(to->snapshot_sender);
            if (to->snapshot_sender && !to->leaving) send_snapshot(self, to);
        }
    }
    peer->effects.list.count = 0;
}
