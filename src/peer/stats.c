/* The public calls on figures, and the rollback check. */
#include "peer/client/client.h"
#include "peer/server/server.h"
#include "tick/rollback_check.h"

enum { LONGEST_CHECKED_REPLAY = 10 };

static rtk_client_stats present_stats(const server *self, const player *one) {
    meter current = one->meter;
    meter_update(&current, one->link ? link_statistics(one->link) : NULL, self->peer->now);
    current.stats.join_progress = one->snapshot_sender ? sender_progress(one->snapshot_sender) : 1;
    rpc_sender_report(&one->rpcs, &current.stats);
    const account *share = fair_share_find(&self->shares, one->id);
    current.stats.held_bytes = share ? share->held_bytes : 0;
    return current.stats;
}

/* Both lists are by id, so they are merged up to `index`. */
static bool server_stats(const server *self, uint32_t index, rtk_client_stats *stats) {
    for (uint32_t here = 0, gone = 0; here < self->players.count || gone < self->departed.count;) {
        const bool is_gone =
            here == self->players.count ||
            (gone < self->departed.count && self->departed.items[gone].id < self->players.items[here]->id);
        if (here + gone == index) {
            *stats = is_gone ? self->departed.items[gone] : present_stats(self, self->players.items[here]);
            return true;
        }
        ++*(is_gone ? &gone : &here);
    }
    return false;
}

bool rtk_get_client_stats(const rtk_peer *peer, uint32_t index, rtk_client_stats *stats, size_t size) {
    rtk_client_stats found;
    if (peer->server ? !server_stats(peer->server, index, &found) : index > 0 || !peer->client->has_figures)
        return false;
    if (peer->client) {
        found = peer->client->meter.stats;
        rpc_sender_report(&peer->client->rpcs, &found);
    }
    sized_write(stats, size, &found, sizeof found);
    return true;
}

void rtk_get_peer_stats(const rtk_peer *peer, rtk_peer_stats *stats, size_t size) {
    const rtk_world *world = peer->world;
    rtk_peer_stats found = {.entities = world->live_count,
                            .networked = world->networked_count,
                            .clients = rtk_clients(peer, NULL, 0),
                            .ticks = peer->ticker.ticks,
                            .replayed_ticks = peer->ticker.replayed_ticks,
                            .dropped_datagrams = peer->endpoint ? endpoint_dropped(peer->endpoint) : 0,
                            .dropped_payloads =
                                peer->dropped_payloads + (peer->server ? peer->server->owner_states.void_count : 0),
                            .snapshot_bytes = peer->snapshot_bytes};
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_AWAKE])
        found.awake += entity_exists(subject) && !subject->state->asleep;
    sized_write(stats, size, &found, sizeof found);
}

bool rtk_get_bytes_by_kind(const rtk_peer *peer, uint32_t index, const char **name, uint64_t *bytes) {
    const replicate_bytes none = {0}, *split = &none;
    if (peer->server && peer->server->replicator) split = replicator_bytes(peer->server->replicator);
    if (peer->client && peer->client->session.snapshot_receiver)
        split = receiver_bytes(peer->client->session.snapshot_receiver);
    if (index < 2) {
        *name = index == 0 ? "motion" : "framing";
        *bytes = index == 0 ? split->motion : split->framing;
        return true;
    }
    const uint32_t nth = index - 2;
    const uint64_t slot = nth < BUILTIN_COUNT ? nth : (uint64_t)nth - BUILTIN_COUNT + SLOT_FIRST_GAME;
    const component *kind = slot < SLOT_COUNT ? peer->world->schema->slots[slot] : NULL;
    if (!kind) return false;
    *name = kind->name;
    *bytes = split->slots[kind->slot];
    return true;
}

rtk_result rtk_check_rollback(const rtk_peer_def *given, uint32_t ticks, rtk_error *error) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    if (!sized_read(&def, given))
        return error_set(error, RTK_INVALID, "the peer def was not filled by rtk_peer_def_init");
    def.role = RTK_HOST;
    def.transport = NULL;
    def.check_rollback = true;
    rtk_peer *peer = NULL;
    rtk_result result = rtk_peer_create(&def, &peer, error);
    if (result != RTK_OK) return result;
    /* Its history is kept for replays, which are run from here so as to reach back further than one tick. */
    peer->def.check_rollback = false;
    result = rtk_receive(peer, 0);
    for (uint32_t tick = 1; tick <= ticks && result == RTK_OK; tick++) {
        rtk_rollback found;
        rtk_event ignored;
        const uint32_t further = 2 + tick % (LONGEST_CHECKED_REPLAY - 1);
        result = rtk_step(peer);
        if (!check_replay(&peer->ticker, 1, &peer->check_scratch, &found, &peer->world->error) ||
            (further <= tick &&
             !check_replay(&peer->ticker, further, &peer->check_scratch, &found, &peer->world->error)))
            result = RTK_MISMATCH;
        rtk_flush(peer);
        while (rtk_poll_event(peer, &ignored)) continue;
    }
    if (result != RTK_OK) error_write(error, result, "%s", peer->world->error.message);
    rtk_peer_destroy(peer);
    return result;
}
