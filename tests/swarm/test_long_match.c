/* Memory over a long match. SWARM_QUARTERS sets its length, in quarters of an hour.
 *
 * A peer keeps the room that its busiest moment needed. So each match opens with a rush that is busier than any later
 * moment, and is measured in one state: the same scene, at rest, with one client. */
#include <stdlib.h>

#include "peer/server/server.h"
#include "replicate/server/state.h"
#include "sim/state.h"
#include "support/test.h"
#include "swarm/swarm.h"

#ifdef __SANITIZE_ADDRESS__
enum { QUARTERS = 1 };
#else
enum { QUARTERS = 4 };
#endif
enum { QUARTER_SECONDS = 900, RUSH_CRATES = 60, PLAIN = FEATURE_VIEWERS - 1 - FEATURE_JOLT };

static uint32_t length_of(const timeline *line) {
    uint32_t count = 0;
    for (const version *each = line->oldest; each; each = each->newer) count++;
    return count;
}

/* Spare blocks and vacant slots could hide a leak for hours, so an emptied world must have given every one back. */
static void assert_empty(const rtk_peer *peer) {
    const rtk_world *world = peer->world;
    assert_int_equal(world->vacant.count + world->from_scene.count, world->entities.count);
    size_t blocks = world->entities.count;
    FOR_EACH_ENTITY (kept, world->from_scene) {
        const uint32_t records = length_of(&kept->history) + length_of(&kept->received);
        assert_at_most(records, 1);
        blocks += 1 + records;
    }
    assert_int_equal(world->blocks.taken + world->live_records.taken, blocks);
    if (peer->server) assert_int_equal(peer->server->replicator->capture_log.blocks.taken, 0);
}

static void despawn_all(rtk_world *world) {
    for (rtk_iter it = rtk_entities(world); rtk_next(&it);) (void)rtk_despawn(world, it.entity);
}

static void rush(swarm *match) {
    for (int round = 0; round < 4; round++) {
        for (uint32_t number = 0; number < 2; number++) {
            seat *player = &match->nodes[number].seat;
            rtk_world *world = rtk_peer_world(player->peer);
            for (int i = 0; i < RUSH_CRATES; i++) {
                rtk_entity_def def = game_crate(&match->game, &player->random);
                def.networked = number == 0;
                def.room = 0;
                /* What a player owns is predicted, so the rush has the largest predicted set too. */
                if (def.networked && round == 0) def.owner = rtk_local_client(match->nodes[1].seat.peer, 0);
                def.velocity.x = 0.1f;
                assert_int_equal(rtk_spawn(world, &def, NULL), RTK_OK);
                for (int letter = 0; letter < 4; letter++) witness_send(&match->nodes[number].witness, player);
            }
        }
        swarm_play(match, 2);
        for (uint32_t number = 0; number < 2; number++) despawn_all(rtk_peer_world(match->nodes[number].seat.peer));
    }
}

/* A client whose goodbye was lost is away, and keeps its place for `rejoin_seconds`. */
static void outlast_absences(swarm *match) {
    const rtk_peer *server = match->nodes[0].seat.peer;
    uint32_t away = 0;
    rtk_client_stats stats;
    for (uint32_t i = 0; rtk_get_client_stats(server, i, &stats, sizeof stats); i++) away += stats.away;
    assert_int_equal(rtk_clients(server, NULL, 0) - away, 1);
    if (away > 0) rtk_sim_run(match->sim, (double)match->plan.def.rejoin_seconds);
}

static void measure_at_rest(swarm *match, uint64_t held[2], bool restarts) {
    const uint32_t features = match->game.features;
    match->calm = true;
    match->game.features = 0;
    rtk_sim_set_faults(match->sim, 0);
    for (uint32_t number = 2; number < SWARM_NODES; number++) swarm_remove_node(match, number);
    rtk_sim_run(match->sim, 15);
    outlast_absences(match);
    if (restarts) {
        assert_int_equal(rtk_load_scene(match->nodes[0].seat.peer, match->game.scenes[0]), RTK_OK);
        rtk_disconnect(match->nodes[1].seat.peer);
        rtk_sim_run(match->sim, 5);
    }
    for (uint32_t number = 0; number < 2; number++) despawn_all(rtk_peer_world(match->nodes[number].seat.peer));
    rtk_sim_run(match->sim, 15);
    assert_string_equal(match->failure, "");
    assert_int_equal(rtk_clients(match->nodes[0].seat.peer, NULL, 0), 1);
    for (int i = 0; i < 2; i++) {
        assert_empty(match->nodes[i].seat.peer);
        held[i] = match->sim->nodes.items[i].checks->bytes;
    }
    match->calm = false;
    match->game.features = features;
    rtk_sim_set_faults(match->sim, match->plan.faults);
}

/* With `restarts` the first client is kicked at times, and is measured in a new scene, on a new connection. */
static void play(uint32_t features, uint32_t faults, bool restarts) {
    swarm_plan plan = swarm_plan_of(1);
    plan.features = features | FEATURE_CHURN;
    plan.faults = faults | RTK_FAULT_LOSS | RTK_FAULT_REBIND | RTK_FAULT_DRIFT;
    plan.def.tick_rate = 20;
    plan.def.send_rate = 10;
    plan.fps = 20;
    swarm *match = swarm_start(&plan);
    if (!restarts) match->game.features = features;
    swarm_play(match, 5);
    rush(match);
    const char *length = getenv("SWARM_QUARTERS");
    uint64_t first[2], now[2];
    for (long quarter = 0; quarter < (length ? strtol(length, NULL, 10) : QUARTERS); quarter++) {
        swarm_play(match, QUARTER_SECONDS);
        measure_at_rest(match, now, restarts);
        print_message("after %5.0f s and %5u joins", rtk_sim_now(match->sim),
                      (unsigned)match->nodes[0].witness.counts[RTK_EVENT_PLAYER_JOINED]);
        for (int i = 0; i < 2; i++) {
            print_message("; the %s holds %u bytes", i ? "client" : "server", (unsigned)now[i]);
            if (quarter == 0) first[i] = now[i];
        }
        print_message("\n");
        for (int i = 0; i < 2; i++) assert_at_most(now[i], 1.02 * (double)first[i]);
    }
    swarm_finish(match);
    assert_string_equal(match->failure, "");
    assert_at_least(match->nodes[0].witness.counts[RTK_EVENT_PLAYER_JOINED], rtk_sim_now(match->sim) / 5);
    swarm_destroy(match);
}

static void memory_stays_flat_while_players_and_scenes_come_and_go(void **state) {
    (void)state;
    play(PLAIN, RTK_FAULT_RECONNECT, true);
}

/* A new scene or connection starts replication afresh, which would hide what piles up there. */
static void memory_stays_flat_in_one_scene_and_on_one_connection(void **state) {
    (void)state;
    play((PLAIN - FEATURE_SCENES) | FEATURE_PAUSES, 0, false);
}

int main(int count, char **arguments) {
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_stays_flat_while_players_and_scenes_come_and_go),
        cmocka_unit_test(memory_stays_flat_in_one_scene_and_on_one_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
