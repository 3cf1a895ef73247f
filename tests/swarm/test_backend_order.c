/* A backend gives its bodies, contacts and overlaps in any order, and nothing that a peer does may depend on that. */
#include <retick/threads.h>

#include "base/hash.h"
#include "support/test.h"
#include "swarm/swarm.h"
#include "world/world.h"

enum { MOST = 8192, MATCHES = 8 };

static rtk_physics jolt;
static uint64_t dealer;
static uint32_t longest_lists[3];

static void shuffle(void *items, uint32_t count, size_t size, uint32_t *longest) {
    uint8_t *bytes = items, held[sizeof(rtk_body_state)];
    assert_true(size <= sizeof held);
    if (count > *longest) *longest = count;
    for (uint32_t left = count; left > 1; left--) {
        uint8_t *last = bytes + (left - 1) * size, *other = bytes + random_next(&dealer) % left * size;
        memcpy(held, last, size);
        memmove(last, other, size);
        memcpy(other, held, size);
    }
}

static uint32_t read_bodies(void *self, const rtk_body_state **states) {
    static rtk_body_state copies[MOST];
    const uint32_t count = jolt.read_bodies(self, states);
    assert_true(count <= MOST);
    for (uint32_t i = 0; i < count; i++) copies[i] = (*states)[i];
    shuffle(copies, count, sizeof *copies, &longest_lists[0]);
    *states = copies;
    return count;
}

/* Each also comes a second time with only its normal changed, as where a corner meets two faces. */
static uint32_t read_contacts(void *self, const rtk_body_contact **contacts) {
    static rtk_body_contact copies[MOST];
    const uint32_t count = jolt.read_contacts(self, contacts);
    assert_true(2 * count <= MOST);
    for (uint32_t i = 0; i < count; i++) {
        copies[i] = copies[count + i] = (*contacts)[i];
        copies[i].normal.y -= 0.001f;
    }
    shuffle(copies, 2 * count, sizeof *copies, &longest_lists[1]);
    *contacts = copies;
    return 2 * count;
}

static uint32_t overlap(void *self, const rtk_body_query *query, rtk_body_id *ids, uint32_t capacity) {
    const uint32_t count = jolt.overlap(self, query, ids, capacity);
    shuffle(ids, count < capacity ? count : capacity, sizeof *ids, &longest_lists[2]);
    return count;
}

static void wrap(rtk_physics *backend) {
    jolt = *backend;
    backend->read_bodies = read_bodies;
    backend->read_contacts = read_contacts;
    backend->overlap = overlap;
}

static uint64_t hash_list(uint64_t hash, const entity_list *list) {
    FOR_EACH_ENTITY (listed, *list) hash = hash_mix(hash, listed->handle);
    return hash_mix(hash, list->count);
}

static uint64_t hash_lists(uint64_t hash, const rtk_world *world) {
    for (int i = 0; i < CHANGE_LISTS; i++) hash = hash_list(hash, &world->changed[i]);
    for (int i = 0; i < ROSTERS; i++) hash = hash_list(hash, &world->rosters[i]);
    const rtk_contact *contacts;
    for (uint32_t i = 0, count = rtk_contacts(world, &contacts); i < count; i++)
        hash = hash_bytes(hash_mix(hash, contacts[i].a), &contacts[i].normal, sizeof(rtk_vec3));
    return hash;
}

/* Gives a hash of every datagram and event, and of every peer's lists from time to time. */
static uint64_t play(swarm_plan plan, uint64_t order) {
    dealer = order;
    plan.wrap_backend = wrap;
    plan.takes_digest = true;
    swarm *match = swarm_start(&plan);
    uint64_t hash = 0;
    for (int i = 0; i < 50; i++) {
        swarm_play(match, 0.1);
        for (int node = 0; node < SWARM_NODES; node++)
            if (match->nodes[node].seat.peer) hash = hash_lists(hash, rtk_peer_world(match->nodes[node].seat.peer));
    }
    assert_string_equal(match->failure, "");
    hash = hash_mix(hash, match->digest);
    swarm_destroy(match);
    return hash;
}

static void a_match_is_the_same_in_any_order(void **state) {
    (void)state;
    for (uint64_t seed = 1, played = 0; played < MATCHES; seed++) {
        swarm_plan plan = swarm_plan_of(seed);
        if (!(plan.features & FEATURE_JOLT)) continue;
        /* A long list is sorted in another way than a short one. */
        if (played++ == 0) plan.crates = 120;
        if (play(plan, 1) != play(plan, 2)) fail_msg("seed %u depends on the backend's order", (unsigned)seed);
    }
    assert_true(longest_lists[0] >= 100 && longest_lists[1] >= 100 && longest_lists[2] >= 2);
}

static void every_list_has_one_order_for_any_number_of_workers(void **state) {
    (void)state;
    uint64_t seed = 1;
    while (!(swarm_plan_of(seed).features & FEATURE_JOLT)) seed++;
    swarm_plan plan = swarm_plan_of(seed);
    plan.crates = 120;
    const uint64_t alone = play(plan, 1);
    rtk_workers *workers;
    assert_int_equal(rtk_threads_create(3, NULL, &workers, NULL), RTK_OK);
    plan.def.workers = workers;
    const uint64_t shared = play(plan, 2);
    rtk_threads_destroy(workers);
    assert_int_equal(shared, alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_match_is_the_same_in_any_order),
                                       cmocka_unit_test(every_list_has_one_order_for_any_number_of_workers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
