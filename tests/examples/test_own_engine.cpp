/* examples/own_engine, and the hooks that keep an engine's own entities in step. */
#include "engine.hpp"

#include <algorithm>
#include <array>

#include "support/test.h"
extern "C" {
#include "examples/output.h"
}

namespace {

void the_example_passes_the_check_and_plays_a_lagged_match(void ** /*state*/) {
    const program *run = program_finish(program_start(EXAMPLE_PROGRAM, "%s", ""), 0);
    assert_played_well(run, 3);
    for (unsigned client = 1; client <= 3; client++) {
        assert_at_least(client_figure(run, client, "flares "), 8);
        assert_at_least(client_figure(run, client, "landings "), 8);
    }
}

void the_check_catches_an_engine_that_does_not_restore(void ** /*state*/) {
    const Content content;
    Engine engine(content);
    rtk_peer_def def = engine.peer_def(RTK_HOST);
    rtk_entity_hooks forgetful = *def.hooks;
    forgetful.restore = nullptr;
    def.hooks = &forgetful;
    rtk_error error;
    assert_int_equal(rtk_check_rollback(&def, 256, &error), RTK_MISMATCH);
    /* The replay finds the battery already spent, and fires no flare. */
    assert_contains(error.message, "Flare.exists was true, then false");
}

void assert_store_mirrors_world(const Content &content, const Engine &engine, rtk_peer *peer) {
    rtk_world *world = rtk_peer_world(peer);
    const auto &slots = engine.actors().slots();
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it);) {
        const Actor &actor = slots.at(rtk_user_data(world, it.entity));
        assert_true(actor.visible);
        assert_near(actor.drawn.position.x, rtk_drawn_transform(peer, it.entity).position.x, 0);
    }
    ptrdiff_t entities = 0;
    for (rtk_iter it = rtk_entities(world); rtk_next(&it); entities++) {
        const Actor &actor = slots.at(rtk_user_data(world, it.entity));
        assert_int_equal(actor.entity, it.entity);
        const rtk_vec3 at = rtk_get_motion(world, it.entity).position;
        assert_at_least(at.y, Landscape::height_at(at.x, at.z) - 1);
        Battery battery{};
        if (rtk_get(world, it.entity, content.battery, &battery) == RTK_OK)
            assert_near(actor.battery.charge, battery.charge, 0);
    }
    assert_int_equal(std::count_if(slots.begin(), slots.end(), [](const Actor &actor) { return actor.entity != 0; }),
                     entities);
}

struct Match {
    Content content;
    std::array<Engine, 3> engines{Engine(content), Engine(content), Engine(content)};
};

/* Now and then the server empties a battery, so that flares which a client predicted never come. */
void run_frame(void *user, uint32_t node, rtk_peer *peer, double now) {
    Match &match = *static_cast<Match *>(user);
    rtk_world *world = rtk_peer_world(peer);
    const rtk_entity rover = rtk_avatar(world, 1);
    if (node == 0 && rover != 0 && rtk_current_tick(world) % 192 == 190) {
        const Battery empty{};
        assert_int_equal(rtk_set(world, rover, match.content.battery, &empty), RTK_OK);
        rtk_peer_settings(peer)->hooks->restore(world, rover, &match.engines[0]);
    }
    match.engines[node].frame(peer, now);
    assert_store_mirrors_world(match.content, match.engines[node], peer);
}

void the_store_mirrors_the_world_in_every_frame_through_rollbacks(void ** /*state*/) {
    Match match;
    rtk_sim_def sim_def;
    rtk_sim_def_init(&sim_def, sizeof sim_def);
    sim_def.user = &match;
    sim_def.frame = run_frame;
    sim_def.ids_in_order = true;
    rtk_sim *sim = nullptr;
    assert_int_equal(rtk_sim_create(&sim_def, &sim, nullptr), RTK_OK);
    rtk_conditions link;
    rtk_conditions_init(&link, sizeof link);
    link.rtt_ms = 200;
    link.jitter_ms = 30;
    link.loss_pct = 10;
    std::array<rtk_peer *, 3> peers{};
    for (uint32_t node = 0; node < peers.size(); node++) {
        const rtk_peer_def def = match.engines[node].peer_def(node == 0 ? RTK_SERVER : RTK_CLIENT);
        assert_int_equal(rtk_sim_add(sim, node, &def, node == 0 ? 0 : 60, &peers[node], nullptr), RTK_OK);
        if (node == 0) continue;
        assert_int_equal(rtk_network_set_conditions(rtk_sim_network(sim), node, &link, nullptr), RTK_OK);
        assert_int_equal(rtk_connect(peers[node], "server", 1), RTK_OK);
    }
    rtk_sim_run(sim, 10);
    rtk_client_stats stats;
    assert_true(rtk_get_client_stats(peers[1], 0, &stats, sizeof stats));
    assert_at_least(stats.rollback_causes[RTK_CAUSE_SERVER_CHANGE], 2);
    rtk_disconnect(peers[2]);
    rtk_sim_run(sim, 1);
    assert_int_equal(rtk_connect(peers[2], "server", 1), RTK_OK);
    rtk_sim_run(sim, 3);
    assert_true(rtk_is_connected(peers[2]));
    assert_int_equal(rtk_sim_converge(sim, nullptr), RTK_OK);
    rtk_sim_destroy(sim);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        scratch_test(the_example_passes_the_check_and_plays_a_lagged_match),
        cmocka_unit_test(the_check_catches_an_engine_that_does_not_restore),
        cmocka_unit_test(the_store_mirrors_the_world_in_every_frame_through_rollbacks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
