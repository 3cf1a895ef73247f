/* Notices a client that is dropped although nobody meant it to be. */
#include "sim/state.h"

#include "peer/client/client.h"

void drops_note_kick(void *user, rtk_client_id id) {
    rtk_sim *sim = user;
    (void)array_push(&sim->allocator, &sim->kicked, id);
}

/* The next server gives out the same ids again. */
void drops_note_server_removed(rtk_sim *sim) {
    sim->kicked.count = 0;
    for (uint32_t node = 1; node < sim->nodes.count; node++) {
        sim_node *each = &sim->nodes.items[node];
        each->lost_server = each->peer && each->peer->client->phase != CLIENT_IDLE;
    }
}

static bool was_kicked(rtk_sim *sim, rtk_client_id id) {
    for (uint32_t i = 0; i < sim->kicked.count; i++) {
        if (sim->kicked.items[i] != id) continue;
        array_remove_swap(&sim->kicked, i);
        return true;
    }
    return false;
}

static bool had_lost_server(rtk_sim *sim, const rtk_peer *peer) {
    for (uint32_t node = 1; node < sim->nodes.count; node++) {
        sim_node *each = &sim->nodes.items[node];
        if (each->peer != peer || !each->lost_server) continue;
        each->lost_server = false;
        return true;
    }
    return false;
}

void drops_note_drop(void *user, const rtk_peer *peer, rtk_client_id id, const char *reason) {
    rtk_sim *sim = user;
    if (had_lost_server(sim, peer) || was_kicked(sim, id) || sim->first_drop.code != RTK_OK) return;
    error_write(&sim->first_drop, RTK_NOT_CONNECTED,
                "client %u was dropped at %.2f s, and the game didn't kick it: %.400s", id, sim->now, reason);
}

rtk_result drops_check(const rtk_sim *sim, rtk_error *error) {
    const rtk_error *drop = &sim->first_drop;
    return drop->code == RTK_OK ? RTK_OK : error_set(error, drop->code, "%s", drop->message);
}

void rtk_sim_excuse_drops(rtk_sim *sim) { sim->first_drop.code = RTK_OK; }
