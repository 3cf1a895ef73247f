/* Refused allocations. SWARM_THOROUGH=1 refuses every one in turn. */
#include <stdlib.h>
#include <string.h>

#include "sim/state.h"
#include "support/test.h"
#include "swarm/swarm.h"

typedef struct refusals {
    size_t requests, live;
    size_t first, count; /* These requests are refused, counting from 1. */
} refusals;

static void *refusing_resize(void *user, void *block, size_t size) {
    refusals *self = user;
    if (size == 0) {
        self->live -= block != NULL;
        free(block);
        return NULL;
    }
    if (++self->requests >= self->first && self->requests - self->first < self->count) return NULL;
    self->live += block == NULL;
    return realloc(block, size);
}

static bool is_thorough(void) { return getenv("SWARM_THOROUGH") != NULL; }

/* Once memory is back, the match must converge like any other. Returns how many requests it made; 0 if it failed. */
static size_t play_with_refusals(swarm_plan plan, size_t first, size_t count) {
    refusals memory = {.first = first, .count = count};
    plan.allocator = &(rtk_allocator){refusing_resize, &memory};
    plan.allocator_refuses = count > 0;
    swarm *match = swarm_start(&plan);
    swarm_play(match, plan.seconds);
    const size_t requests = memory.requests;
    memory.count = 0;
    swarm_finish(match);
    if (match->failure[0])
        print_error("seed %u, refusing %zu from request %zu: %s\n", (unsigned)plan.seed, count, first, match->failure);
    const bool passed = !match->failure[0];
    swarm_destroy(match);
    assert_int_equal(memory.live, 0);
    return passed ? requests : 0;
}

static void sweep(uint64_t seed, uint32_t features, size_t count) {
    swarm_plan plan = swarm_plan_of(seed);
    plan.features = features;
    plan.faults = RTK_FAULT_RECONNECT;
    plan.clients = features & FEATURE_VIEWERS ? 2 : 1;
    plan.crates = 4;
    plan.seconds = 4;
    plan.def.tick_rate = plan.def.send_rate = 10;
    const size_t requests = play_with_refusals(plan, 0, 0), stride = is_thorough() ? 1 : 7;
    assert_at_least(requests, 100);
    size_t runs = 0, failures = 0;
    for (size_t first = 1 + seed % stride; first <= requests; first += stride, runs++)
        failures += play_with_refusals(plan, first, count) == 0;
    print_message("refused at %zu of %zu requests\n", runs, requests);
    assert_int_equal(failures, 0);
}

enum { PLAIN = FEATURE_VIEWERS - 1 - FEATURE_JOLT };

static void any_one_allocation_may_fail(void **state) {
    (void)state;
    sweep(1, PLAIN, 1);
    sweep(2, PLAIN | FEATURE_JOLT | FEATURE_HOST, 1);
    sweep(3, PLAIN | FEATURE_VIEWERS | FEATURE_REPLAY_CHECK, 1);
}

static void memory_may_run_out_at_any_point_and_come_back(void **state) {
    (void)state;
    sweep(4, PLAIN | FEATURE_JOLT | FEATURE_CHARACTERS | FEATURE_VEHICLES | FEATURE_OWNER_STATES, 20);
    sweep(5, PLAIN | FEATURE_VIEWERS, SIZE_MAX);
}

int main(int count, char **arguments) {
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_allocation_may_fail),
        cmocka_unit_test(memory_may_run_out_at_any_point_and_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
