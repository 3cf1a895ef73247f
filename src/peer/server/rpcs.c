/* A server's RPCs to its clients: who pays for each, and who is dropped when there are too many. */
#include "peer/server/server.h"
#include "replicate/server/secrecy.h"

/* A link that has gone quiet says nothing of what the server sends. */
static void survey_links(server *self) {
    load_survey survey = {0};
    for (uint32_t i = 0; i < self->players.count; i++) {
        player *each = self->players.items[i];
        if (!each->link || each->leaving) continue;
        const link_load load = rpc_sender_load(&each->rpcs);
        if (!each->rpcs.outlook.is_quiet)
            back_pressure_survey(&self->shares.pressure, &self->peer->def, &each->surveyed_load, &load, &survey);
        each->surveyed_load = load;
    }
    fair_share_adjust_pressure(&self->shares, &survey);
}

void server_begin_rpcs(server *self, double elapsed) {
    self->shares.is_crowded = false;
    for (uint32_t i = 0; i < self->players.count; i++) {
        player *each = self->players.items[i];
        if (!each->link || each->leaving) continue;
        rpc_sender_begin_frame(&each->rpcs, &self->peer->rpcs, each->link, each->id);
        self->shares.is_crowded |= rpc_sender_is_crowded(&each->rpcs);
    }
    if (back_pressure_advance(&self->shares.pressure, elapsed)) survey_links(self);
    fair_share_advance(&self->shares, elapsed);
}

static void drop_flooder(server *self, rtk_client_id id) {
    rtk_peer *peer = self->peer;
    account *flooder = fair_share_find(&self->shares, id);
    if (flooder) fair_share_close(&self->shares, flooder);
    if (flooder) flooder->has_flooded = false;
    player *found = server_find_player(self, id);
    if (!found || found->leaving) return;
    static const char REASON[] = "flooding: the client kept making the server send more to the others than their "
                                 "links carry";
    log_line(&peer->logger, RTK_LOG_WARNING, "dropping client %u for %s", id, REASON);
    if (peer->overrides.kicked) peer->overrides.kicked(peer->overrides.user, id);
    /* The peer's message may be in use, and a flooder is owed no last RPCs. */
    rpc_sender_free(&found->rpcs);
    server_drop(found, REASON);
    for (uint32_t i = 0; i < self->players.count; i++)
        rpc_queue_set_aside(&self->players.items[i]->rpcs.queue, &peer->allocator, id,
                            fair_share_allowance_bytes(&peer->def));
}

/* Who is to blame for a full backlog, or 0. It is other clients' doing if most of it is theirs, and it grew faster than
 * their credit does. The one that caused the most answers for it, unless even that one is a light sender.
 * Nobody answers for what has piled up only because the receiver went quiet. */
static rtk_client_id flooder_of(const rtk_peer *peer, const rpc_sender *rpcs) {
    const double seconds = peer->now - rpc_queue_oldest_time(&rpcs->queue, peer->now);
    if (rpcs->outlook.is_quiet && !rpc_sender_was_overrun(rpcs)) return 0;
    if (rpcs->queue.paid_bytes + peer->message.size <= peer->def.max_backlog_bytes / 2 ||
        rpcs->queue.paid_bytes <= seconds * fair_share_credit_rate_bytes(&peer->def))
        return 0;
    const rtk_client_id payer = rpc_queue_largest_payer(&rpcs->queue);
    return rpc_queue_bytes_paid_by(&rpcs->queue, payer) > back_pressure_light_bytes(seconds) ? payer : 0;
}

static void make_room(server *self, player *to) {
    while (!rpc_sender_has_room(&to->rpcs)) {
        const rtk_client_id payer = flooder_of(self->peer, &to->rpcs);
        if (!payer) return;
        log_line(&self->peer->logger, RTK_LOG_WARNING,
                 "the backlog of client %u is full, so the RPCs in it that client %u caused are discarded", to->id,
                 payer);
        rpc_sender_discard(&to->rpcs, payer);
        drop_flooder(self, payer);
    }
}

static rtk_result send_to(server *self, player *to, rpc_label label) {
    /* What a client makes the server send back to it costs nobody else anything. */
    label.is_reply = label.payer == to->id;
    if (label.is_reply) label.payer = label.charge = 0;
    if (label.stream != RPC_UNRELIABLE_STREAM) make_room(self, to);
    const rtk_result result = rpc_sender_send(&to->rpcs, &label);
    self->shares.is_crowded |= rpc_sender_is_crowded(&to->rpcs);
    return result;
}

typedef struct addressee {
    const rtk_world *world;
    const snapshot_sender *sender;
} addressee;

/* An entity that is merely far is named, since it may be near by the next snapshot. */
static entity_ref name_unless_concealed(void *context, entity_ref ref) {
    const addressee *to = context;
    return to->sender && !secrecy_conceals(sender_visibility(to->sender), world_by_ref(to->world, ref)) ? ref : 0;
}

/* Writes the RPC as one player gets it: an entity that a room or the game's rule hides from them is null. */
static void write_for(rtk_peer *peer, const player *to, const rtk_event *rpc) {
    const ref_filter filter = {name_unless_concealed, &(addressee){peer->world, to->snapshot_sender}};
    rpc_write(peer->world, rpc, &filter, message_begin(&peer->message, MESSAGE_RPC));
}

static bool is_receiver(const player *to, const player *only, const rtk_event *rpc) {
    return to->link && !to->leaving && (only ? to == only : to->id != rpc->client);
}

rtk_result server_send_rpc(server *self, const rtk_event *rpc, player *only) {
    rtk_peer *peer = self->peer;
    rpc_write(peer->world, rpc, NULL, message_begin(&peer->message, MESSAGE_RPC));
    if (peer->message.failed) return error_no_memory(&peer->world->error, "an RPC");

    fair_share *shares = &self->shares;
    const bool is_relay = rpc->client != 0 && rpc->client != peer->world->local_client;
    account *payer = is_relay ? fair_share_find(shares, rpc->client) : shares->payer;
    rpc_label label = {.sender = rpc->client,
                       .payer = is_relay ? rpc->client
                                : payer  ? payer->id
                                         : 0,
                       .stream = rpc_stream_of(rpc)};
    if (label.payer && !(only && only->id == label.payer))
        label.charge = fair_share_charge(shares, payer, is_relay ? label.stream : shares->payer_stream,
                                         is_relay || rpc->unreliable ? RPC_STREAMS : label.stream);
    rtk_result result = RTK_OK;
    uint32_t others = 0;
    for (uint32_t i = 0; i < (only ? 1 : self->players.count); i++) {
        player *to = only ? only : self->players.items[i];
        if (!is_receiver(to, only, rpc)) continue;
        if (rpc->entity_count) write_for(peer, to, rpc);
        result = send_to(self, to, label);
        others += to->id != label.payer;
    }
    charges_confirm(&peer->rpcs.charges, label.charge, others);
    /* A client that can't take a broadcast is dropped, which is no failure of the call. */
    return only ? result : RTK_OK;
}

void server_drop_flooders(server *self) {
    for (uint32_t i = 0; i < self->shares.accounts.count; i++)
        if (self->shares.accounts.items[i]->has_flooded) drop_flooder(self, self->shares.accounts.items[i]->id);
}

void server_finish_rpcs(server *self) {
    for (uint32_t i = 0; i < self->players.count; i++) rpc_sender_finish(&self->players.items[i]->rpcs);
}
