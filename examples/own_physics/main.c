/* A game with physics of its own. It checks that the physics can roll back, plays alone and prints a hash that is the
 * same on every machine, and then plays a match on a bad virtual network. */
#include "game.h"
#include "physics.h"

#include <retick/sim.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TICKS = 1280, CLIENTS = 3, MATCH_SECONDS = 20 };

static rtk_error error;

static void require(bool succeeded) {
    if (succeeded) return;
    (void)fprintf(stderr, "own_physics: %s\n", error.code == RTK_OK ? "out of memory" : error.message);
    exit(1);
}

static rtk_peer_def def_with_new_physics(game *pucks, rtk_role role) {
    rtk_physics *physics = ball_physics_create();
    require(physics != NULL);
    return game_peer_def(pucks, role, physics);
}

static void check_rollback(game *pucks) {
    const rtk_peer_def def = def_with_new_physics(pucks, RTK_HOST);
    require(rtk_check_rollback(&def, TICKS, &error) == RTK_OK);
    rtk_physics_destroy(def.physics);
    printf("rollback check: passed, %d ticks\n", TICKS);
}

static void play_alone(game *pucks) {
    const rtk_peer_def def = def_with_new_physics(pucks, RTK_HOST);
    rtk_peer *host;
    require(rtk_peer_create(&def, &host, &error) == RTK_OK);
    rtk_world *world = rtk_peer_world(host);
    for (int frame = 0; frame <= TICKS; frame++) {
        const bool ran = rtk_update(host, (double)frame / def.tick_rate) == RTK_OK;
        if (!ran) error = *rtk_last_error(world);
        require(ran);
    }
    printf("alone: hits %d, state hash %016" PRIx64 "\n", game_hits(pucks, world, 1), rtk_state_hash(world));
    rtk_peer_destroy(host);
    rtk_physics_destroy(def.physics);
}

static void run_frame(void *user, uint32_t node, rtk_peer *peer, double now) {
    (void)user, (void)node;
    rtk_update(peer, now);
    for (rtk_event event; rtk_poll_event(peer, &event);)
        if (event.type == RTK_EVENT_PLAYER_JOINED)
            rtk_teleport(rtk_peer_world(peer), event.entity, (rtk_vec3){2 * (float)event.client - 4, 0.5f, 0});
}

static void play_match(game *pucks) {
    rtk_sim_def sim_def;
    rtk_sim_def_init(&sim_def, sizeof sim_def);
    sim_def.frame = run_frame;
    sim_def.ids_in_order = true;
    rtk_sim *sim;
    require(rtk_sim_create(&sim_def, &sim, &error) == RTK_OK);
    rtk_conditions link;
    rtk_conditions_init(&link, sizeof link);
    link.rtt_ms = 150, link.jitter_ms = 20, link.loss_pct = 5;

    rtk_physics *backends[1 + CLIENTS];
    rtk_peer *peers[1 + CLIENTS];
    for (uint32_t node = 0; node <= CLIENTS; node++) {
        const rtk_peer_def def = def_with_new_physics(pucks, node == 0 ? RTK_SERVER : RTK_CLIENT);
        backends[node] = def.physics;
        require(rtk_sim_add(sim, node, &def, node == 0 ? 0 : 60, &peers[node], &error) == RTK_OK);
        if (node == 0) continue;
        require(rtk_network_set_conditions(rtk_sim_network(sim), node, &link, &error) == RTK_OK);
        rtk_connect(peers[node], "server", 7636);
    }
    rtk_sim_run(sim, MATCH_SECONDS);

    rtk_client_stats stats;
    for (uint32_t node = 1; node <= CLIENTS; node++)
        if (rtk_get_client_stats(peers[node], 0, &stats, sizeof stats))
            printf("client %u: hits %d, RTT %.0f ms, snapshots %" PRIu64 ", rollbacks %" PRIu64
                   ", largest correction %.3f m\n",
                   stats.id, game_hits(pucks, rtk_peer_world(peers[0]), stats.id), (double)stats.rtt_ms,
                   stats.snapshots, stats.rollbacks, (double)stats.correction_max_m);
    require(rtk_sim_converge(sim, &error) == RTK_OK);
    puts("match: converged");
    rtk_sim_destroy(sim);
    for (uint32_t node = 0; node <= CLIENTS; node++) rtk_physics_destroy(backends[node]);
}

int main(void) {
    game pucks;
    require(game_create(&pucks, &error));
    check_rollback(&pucks);
    play_alone(&pucks);
    play_match(&pucks);
    game_destroy(&pucks);
}
