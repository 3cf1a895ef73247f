/* An engine with its own loop, entities and Jolt world. It checks that it can roll back, and then plays a match on a
 * bad virtual network. */
#include "engine.hpp"
#include "require.hpp"

#include <retick/sim.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <deque>

namespace {

constexpr uint32_t CHECKED_TICKS = 512, CLIENTS = 3, MATCH_SECONDS = 15;

void check_rollback(const Content &content) {
    Engine engine(content);
    const rtk_peer_def def = engine.peer_def(RTK_HOST);
    rtk_error error;
    require(rtk_check_rollback(&def, CHECKED_TICKS, &error), error);
    std::printf("rollback check: passed, %u ticks\n", CHECKED_TICKS);
}

void describe(const Engine &engine, rtk_peer *peer) {
    rtk_client_stats stats;
    if (!rtk_get_client_stats(peer, 0, &stats, sizeof stats)) throw std::runtime_error("a client never connected");
    std::printf("client %u: flares %u, landings %u, RTT %.0f ms, snapshots %" PRIu64 ", rollbacks %" PRIu64
                ", largest correction %.3f m\n",
                stats.id, engine.flares_fired(), engine.landscape().landings(), static_cast<double>(stats.rtt_ms),
                stats.snapshots, stats.rollbacks, static_cast<double>(stats.correction_max_m));
}

void play_match(const Content &content) {
    std::deque<Engine> engines; /* The server's, then the clients'. */
    rtk_sim_def sim_def;
    rtk_sim_def_init(&sim_def, sizeof sim_def);
    sim_def.ids_in_order = true;
    sim_def.user = &engines;
    sim_def.frame = [](void *user, uint32_t node, rtk_peer *peer, double now) {
        (*static_cast<std::deque<Engine> *>(user))[node].frame(peer, now);
    };
    rtk_error error;
    rtk_sim *sim = nullptr;
    require(rtk_sim_create(&sim_def, &sim, &error), error);
    const std::unique_ptr<rtk_sim, decltype(&rtk_sim_destroy)> owner(sim, rtk_sim_destroy);
    rtk_conditions link;
    rtk_conditions_init(&link, sizeof link);
    link.rtt_ms = 150;
    link.jitter_ms = 20;
    link.loss_pct = 5;

    std::array<rtk_peer *, 1 + CLIENTS> peers{};
    for (uint32_t node = 0; node <= CLIENTS; node++) {
        const rtk_peer_def def = engines.emplace_back(content).peer_def(node == 0 ? RTK_SERVER : RTK_CLIENT);
        require(rtk_sim_add(sim, node, &def, node == 0 ? 0 : 60, &peers[node], &error), error);
        if (node == 0) continue;
        require(rtk_network_set_conditions(rtk_sim_network(sim), node, &link, &error), error);
        rtk_connect(peers[node], "server", 7636);
    }
    rtk_sim_run(sim, MATCH_SECONDS);
    for (uint32_t node = 1; node <= CLIENTS; node++) describe(engines[node], peers[node]);
    require(rtk_sim_converge(sim, &error), error);
    std::puts("match: converged");
}

} // namespace

int main() try {
    const Content content;
    check_rollback(content);
    play_match(content);
} catch (const std::exception &failure) {
    (void)std::fprintf(stderr, "own_engine: %s\n", failure.what());
    return 1;
}
