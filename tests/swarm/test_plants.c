/* Plants faults in the core, by having the linker route its own calls here, and sees that the swarm catches each. */
#include <math.h>
#include <string.h>

#include "link/state.h"
#include "replicate/client.h"
#include "replicate/server/secrecy.h"
#include "replicate/server/send_scratch.h"
#include "support/test.h"
#include "swarm/swarm.h"
#include "world/grid.h"
#include "world/replica.h"

typedef enum plant {
    PLANT_NONE,
    PLANT_SKIPPED_ACKS,
    PLANT_ACK_WITHOUT_SNAPSHOT,
    PLANT_ALTERED_MESSAGE,
    PLANT_NONCE,
    PLANT_WRONG_VALUE,
    PLANT_NAN,
    PLANT_NO_PRUNING,
    PLANT_LATCH,
    PLANT_STALE_RULE,
    PLANT_WHOLE_CHUNKS,
    PLANT_OPEN_INPUT,
    PLANT_BLIND_SELECTION,
    PLANT_LOUD_EFFECTS,
    PLANT_OPEN_RPCS,
    PLANT_BLIND_HITS
} plant;

static plant planted;
static uint32_t calls;
/* One skipped ack is only a lost packet. The plant skips that of every packet with reliable data. */
static bool skips_next_ack;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
#define WRAP(function) __typeof__(function) __real_##function, __wrap_##function
WRAP(arrivals_accept);
WRAP(receiver_packet);
WRAP(stream_receiver_store);
WRAP(departures_add);
WRAP(replica_receive);
WRAP(grid_snap_all);
WRAP(timeline_drop_before);
WRAP(visibility_forget);
WRAP(send_scratch_redact);
WRAP(secrecy_redact_member);
WRAP(sender_can_see);
WRAP(secrecy_hears);
WRAP(secrecy_conceals);
WRAP(secrecy_showed);

void __wrap_arrivals_accept(arrivals *self, uint64_t counter) {
    if (!skips_next_ack) __real_arrivals_accept(self, counter);
    skips_next_ack = false;
}

bool __wrap_stream_receiver_store(stream_receiver *self, const rtk_allocator *allocator, byte_reader frame,
                                  uint32_t ahead_bytes) {
    uint8_t copy[RTK_MAX_DATAGRAM];
    skips_next_ack = planted == PLANT_SKIPPED_ACKS;
    if (planted == PLANT_ALTERED_MESSAGE && ++calls == 20) {
        frame.data = memcpy(copy, frame.data, frame.size);
        copy[frame.size - 1] ^= 1;
    }
    return __real_stream_receiver_store(self, allocator, frame, ahead_bytes);
}

bool __wrap_receiver_packet(snapshot_receiver *self, byte_reader *in, rtk_tick *tick) {
    if (planted == PLANT_ACK_WITHOUT_SNAPSHOT && ++calls % 5 == 0) in->size = in->at + 2;
    return __real_receiver_packet(self, in, tick);
}

uint64_t __wrap_departures_add(departures *self, const rtk_allocator *allocator, const departure *sent,
                               double keep_seconds) {
    const uint64_t counter = __real_departures_add(self, allocator, sent, keep_seconds);
    return counter - (planted == PLANT_NONCE && ++calls == 200);
}

bool __wrap_replica_receive(rtk_world *world, entity *subject, rtk_tick tick, rtk_tick held_until,
                            const record *state) {
    record_buffer copy;
    record_copy(&copy.record, state);
    if (planted == PLANT_WRONG_VALUE && ++calls == 50) copy.record.motion.position.x += 0.1f;
    return __real_replica_receive(world, subject, tick, held_until, &copy.record);
}

void __wrap_grid_snap_all(rtk_motion *const *motions, uint32_t count) {
    __real_grid_snap_all(motions, count);
    if (planted == PLANT_NAN && ++calls == 100) motions[0]->angular_velocity.x = NAN;
}

void __wrap_timeline_drop_before(timeline *self, pool *blocks, rtk_tick tick) {
    if (planted != PLANT_NO_PRUNING) __real_timeline_drop_before(self, blocks, tick);
}

void __wrap_visibility_forget(visibility *self, const entity *subject) {
    if (planted != PLANT_STALE_RULE) __real_visibility_forget(self, subject);
}

bool __wrap_send_scratch_redact(send_scratch *scratch) {
    return planted == PLANT_WHOLE_CHUNKS || __real_send_scratch_redact(scratch);
}

void __wrap_secrecy_redact_member(const visibility *interest, record *state) {
    const ref_filter filter = secrecy_filter(interest);
    if (planted == PLANT_OPEN_INPUT)
        record_redact(state, interest->interest_index->world->schema, &filter);
    else
        __real_secrecy_redact_member(interest, state);
}

bool __wrap_sender_can_see(const snapshot_sender *self, const entity *subject) {
    return planted == PLANT_BLIND_SELECTION || __real_sender_can_see(self, subject);
}

bool __wrap_secrecy_hears(const visibility *interest, const entity *source) {
    return planted == PLANT_LOUD_EFFECTS || __real_secrecy_hears(interest, source);
}

bool __wrap_secrecy_conceals(const visibility *interest, const entity *subject) {
    return planted != PLANT_OPEN_RPCS && __real_secrecy_conceals(interest, subject);
}

bool __wrap_secrecy_showed(const visibility *interest, const entity *subject, rtk_tick one, rtk_tick other) {
    return planted == PLANT_BLIND_HITS || __real_secrecy_showed(interest, subject, one, other);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* One of the seeds that CI runs must fail in that way, and pass without the plant. */
static void assert_caught(plant fault, const char *part) {
    for (uint64_t seed = 1; seed <= 200; seed++) {
        swarm_plan plan = swarm_plan_of(seed);
        if (fault != PLANT_BLIND_HITS) plan.features &= ~(uint32_t)FEATURE_JOLT;
        if (fault >= PLANT_STALE_RULE && !(plan.features & FEATURE_HIDDEN)) continue;
        plan.forgets_latch = fault == PLANT_LATCH;
        char failure[1024];
        planted = fault;
        calls = 0;
        const bool passed = swarm_run(&plan, failure);
        planted = PLANT_NONE;
        skips_next_ack = plan.forgets_latch = false;
        if (passed || !strstr(failure, part)) continue;
        print_message("seed %u: %s\n", (unsigned)seed, failure);
        assert_true(swarm_run(&plan, failure));
        return;
    }
    fail_msg("no seed failed with \"%s\"", part);
}

#define CAUGHT(name, fault, part)                                                                                      \
    static void name(void **state) {                                                                                   \
        (void)state;                                                                                                   \
        assert_caught(fault, part);                                                                                    \
    }

CAUGHT(skipped_acks_are_caught, PLANT_SKIPPED_ACKS, "never arrived")
CAUGHT(skipped_acks_stop_convergence, PLANT_SKIPPED_ACKS, "didn't converge")
CAUGHT(an_ack_of_a_snapshot_that_was_skipped_is_caught, PLANT_ACK_WITHOUT_SNAPSHOT, "but the server had")
CAUGHT(a_latch_left_out_of_the_saved_state_is_caught, PLANT_LATCH, "doesn't replay")
CAUGHT(an_altered_message_is_caught, PLANT_ALTERED_MESSAGE, "isn't the one that was sent")
CAUGHT(a_reused_nonce_is_caught, PLANT_NONCE, "nonce")
CAUGHT(a_wrongly_decoded_value_is_caught, PLANT_WRONG_VALUE, "position at tick")
CAUGHT(a_value_that_is_not_finite_is_caught, PLANT_NAN, "not finite")
CAUGHT(a_history_that_grows_for_ever_is_caught, PLANT_NO_PRUNING, "never pruned")
CAUGHT(a_hidden_entity_that_is_sent_is_caught, PLANT_STALE_RULE, "a hidden entity was sent")
CAUGHT(a_field_that_names_a_hidden_entity_is_caught, PLANT_WHOLE_CHUNKS, "a field named a hidden")
CAUGHT(a_joint_to_a_hidden_entity_is_caught, PLANT_WHOLE_CHUNKS, "a joint to a hidden")
CAUGHT(a_hidden_players_input_is_caught, PLANT_OPEN_INPUT, "hidden player's input")
CAUGHT(a_hidden_players_next_input_is_caught, PLANT_BLIND_SELECTION, "hidden player's next input")
CAUGHT(a_hidden_entitys_effect_is_caught, PLANT_LOUD_EFFECTS, "effect was sent")
CAUGHT(an_rpc_that_names_a_hidden_entity_is_caught, PLANT_OPEN_RPCS, "an RPC named a hidden")
CAUGHT(a_hit_on_a_hidden_entity_is_caught, PLANT_BLIND_HITS, "cast hit a hidden")

static void a_peer_over_its_memory_is_caught(void **state) {
    (void)state;
    swarm_plan plan = swarm_plan_of(1);
    plan.max_peer_bytes = 10000;
    char failure[1024];
    assert_false(swarm_run(&plan, failure));
    assert_non_null(strstr(failure, "max_peer_bytes is 10000"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipped_acks_are_caught),
        cmocka_unit_test(skipped_acks_stop_convergence),
        cmocka_unit_test(an_ack_of_a_snapshot_that_was_skipped_is_caught),
        cmocka_unit_test(a_latch_left_out_of_the_saved_state_is_caught),
        cmocka_unit_test(an_altered_message_is_caught),
        cmocka_unit_test(a_reused_nonce_is_caught),
        cmocka_unit_test(a_wrongly_decoded_value_is_caught),
        cmocka_unit_test(a_value_that_is_not_finite_is_caught),
        cmocka_unit_test(a_history_that_grows_for_ever_is_caught),
        cmocka_unit_test(a_hidden_entity_that_is_sent_is_caught),
        cmocka_unit_test(a_field_that_names_a_hidden_entity_is_caught),
        cmocka_unit_test(a_joint_to_a_hidden_entity_is_caught),
        cmocka_unit_test(a_hidden_players_input_is_caught),
        cmocka_unit_test(a_hidden_players_next_input_is_caught),
        cmocka_unit_test(a_hidden_entitys_effect_is_caught),
        cmocka_unit_test(an_rpc_that_names_a_hidden_entity_is_caught),
        cmocka_unit_test(a_hit_on_a_hidden_entity_is_caught),
        cmocka_unit_test(a_peer_over_its_memory_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
