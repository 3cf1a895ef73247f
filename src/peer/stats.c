/* The public calls on figures. */
#include "peer/client/client.h"
#include "peer/server/server.h"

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
    if (peer->endpoint && peer->server) found.snapshot_bytes -= endpoint_refused_bytes(peer->endpoint);
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_AWAKE])
        found.awake += entity_exists(subject) && !subject->state->asleep;
    sized_write(stats, size, &found, sizeof found);
}

bool rtk_get_bytes_by_kind(const rtk_peer *peer, uint32_t index, const char **name, uint64_t *bytes) {
    replicate_bytes sent = {0};
    const replicate_bytes *split = &sent, *earlier = &peer->earlier_bytes;
    if (peer->server) server_add_bytes_sent(peer->server, &sent);
    if (peer->client && peer->client->session.snapshot_receiver)
        split = receiver_bytes(peer->client->session.snapshot_receiver);
    if (index < 2) {
        *name = index == 0 ? "motion" : "framing";
        *bytes = index == 0 ? earlier->motion + split->motion : earlier->framing + split->framing;
        return true;
    }
    const uint32_t nth = index - 2;
    const uint64_t slot = nth < BUILTIN_COUNT ? nth : (uint64_t)nth - BUILTIN_COUNT + SLOT_FIRST_GAME;
    const component *kind = slot < SLOT_COUNT ? peer->world->schema->slots[slot] : NULL;
    if (!kind) return false;
    *name = kind->name;
    *bytes = earlier->slots[kind->slot] + split->slots[kind->slot];
    return true;
}
