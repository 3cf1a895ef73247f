/* The virtual network and the conditioner do to datagrams what their conditions say. */
#include <string.h>

#include "retick/network.h"
#include "support/counting_allocator.h"
#include "support/test.h"

enum { DATAGRAMS = 20000, DATAGRAM_BYTES = 97 };
#define STEP_SECONDS 0.001

typedef struct tally {
    uint32_t received, corrupt, overtaken, longest_gap;
    double least_seconds, most_seconds, sum_seconds;
} tally;

static rtk_conditions perfect(void) {
    rtk_conditions conditions;
    rtk_conditions_init(&conditions, sizeof conditions);
    return conditions;
}

static void count_datagram(tally *self, const rtk_datagram *datagram, double now, uint32_t *last) {
    uint32_t numbers[2];
    memcpy(numbers, datagram->data, sizeof numbers);
    static const uint8_t zeros[DATAGRAM_BYTES - sizeof numbers];
    self->received++;
    if (numbers[0] != numbers[1] || memcmp(datagram->data + sizeof numbers, zeros, sizeof zeros) != 0) {
        self->corrupt++;
        return;
    }
    const double seconds = now - datagram->age_seconds - numbers[0] * STEP_SECONDS;
    self->least_seconds = fmin(self->least_seconds, seconds);
    self->most_seconds = fmax(self->most_seconds, seconds);
    self->sum_seconds += seconds;
    self->overtaken += numbers[0] < *last;
    if (numbers[0] > *last + self->longest_gap) self->longest_gap = numbers[0] - *last;
    *last = numbers[0];
}

/* A datagram every millisecond, which with its headers makes 1,000 kbit/s. */
static tally stream(rtk_transport *from, rtk_transport *to, uint8_t to_node) {
    tally self = {.least_seconds = INFINITY};
    uint32_t last = 0;
    for (uint32_t step = 0; step < DATAGRAMS + 1000; step++) {
        const double now = step * STEP_SECONDS;
        const uint32_t data[DATAGRAM_BYTES / 4 + 1] = {step, step};
        rtk_datagram datagram = {.address = {{to_node}}, .data = (const uint8_t *)data, .size = DATAGRAM_BYTES};
        from->send(from->self, now, &datagram, step < DATAGRAMS);
        while (to->receive(to->self, now, &datagram, 1) > 0) count_datagram(&self, &datagram, now, &last);
    }
    return self;
}

typedef enum route { UP, DOWN, CONDITIONED_UP, CONDITIONED_DOWN } route;

static tally measure(rtk_conditions conditions, route way, uint64_t seed) {
    rtk_network *network = NULL;
    rtk_transport *server = NULL;
    rtk_transport *client = NULL;
    assert_int_equal(rtk_network_create(seed, NULL, &network, NULL), RTK_OK);
    assert_int_equal(rtk_network_node(network, 0, &server, NULL), RTK_OK);
    assert_int_equal(rtk_network_node(network, 1, &client, NULL), RTK_OK);
    assert_int_equal(way >= CONDITIONED_UP ? rtk_conditioner_create(client, &conditions, seed, NULL, &client, NULL)
                                           : rtk_network_set_conditions(network, 1, &conditions, NULL),
                     RTK_OK);
    assert_true(server && client);
    const tally counted = way % 2 == 0 ? stream(client, server, 0) : stream(server, client, 1);
    rtk_transport_destroy(client);
    rtk_network_destroy(network);
    return counted;
}

static void each_direction_gets_half_the_round_trip_with_jitter_and_loss(void **state) {
    (void)state;
    rtk_conditions conditions = perfect();
    conditions.rtt_ms = 150, conditions.jitter_ms = 20, conditions.loss_pct = 5;
    for (route way = UP; way <= CONDITIONED_DOWN; way++) {
        const tally counted = measure(conditions, way, 1);
        assert_near(counted.received, 0.95 * DATAGRAMS, 120);
        assert_near(counted.sum_seconds / counted.received, 0.075, 0.001);
        assert_near(counted.least_seconds, 0.055, 0.0011);
        assert_near(counted.most_seconds, 0.095, 0.0011);
        assert_at_least(counted.overtaken, 1000);
    }
    assert_near(measure(conditions, UP, 1).sum_seconds, measure(conditions, UP, 1).sum_seconds, 0);
    assert_true(measure(conditions, UP, 1).sum_seconds != measure(conditions, UP, 2).sum_seconds);
}

static void a_perfect_link_keeps_order_and_adds_no_delay(void **state) {
    (void)state;
    for (route way = UP; way <= CONDITIONED_DOWN; way++) {
        const tally counted = measure(perfect(), way, 1);
        assert_int_equal(counted.received, DATAGRAMS);
        assert_int_equal(counted.overtaken + counted.corrupt, 0);
        assert_near(counted.most_seconds, 0, 1e-9);
    }
}

static void outages_duplicates_and_corruption_come_at_their_rates(void **state) {
    (void)state;
    rtk_conditions conditions = perfect();
    conditions.burst_loss_pct = 20, conditions.burst_ms = 20;
    tally counted = measure(conditions, DOWN, 1);
    assert_near(counted.received, 0.8 * DATAGRAMS, 0.03 * DATAGRAMS);
    assert_between(counted.longest_gap, 30, 80);
    conditions = perfect();
    conditions.duplicate_pct = 10, conditions.corrupt_pct = 3;
    counted = measure(conditions, UP, 1);
    assert_near(counted.received, 1.1 * DATAGRAMS, 200);
    assert_near(counted.corrupt, 0.03 * counted.received, 100);
}

static void a_partition_and_a_narrow_link_act_one_way(void **state) {
    (void)state;
    rtk_conditions conditions = perfect();
    conditions.up_blocked = true;
    assert_int_equal(measure(conditions, UP, 1).received, 0);
    assert_int_equal(measure(conditions, DOWN, 1).received, DATAGRAMS);
    conditions = perfect();
    conditions.down_kbps = 400, conditions.queue_ms = 100;
    const tally counted = measure(conditions, DOWN, 1);
    assert_near(counted.received, 0.4 * DATAGRAMS, 50);
    assert_near(counted.most_seconds, 0.1025, 0.001);
    assert_int_equal(measure(conditions, UP, 1).received, DATAGRAMS);
}

static void a_rebound_node_loses_what_is_sent_to_its_old_address(void **state) {
    (void)state;
    rtk_network *network = NULL;
    rtk_transport *server = NULL;
    rtk_transport *client = NULL;
    rtk_network_create(1, NULL, &network, NULL);
    rtk_network_node(network, 0, &server, NULL);
    rtk_network_node(network, 1, &client, NULL);
    assert_true(server && client);
    rtk_network_rebind(network, 1);
    assert_int_equal(stream(server, client, 1).received, 0);
    assert_int_equal(stream(client, server, 0).received, DATAGRAMS);
    rtk_network_destroy(network);
}

static void bad_conditions_are_named(void **state) {
    (void)state;
    rtk_network *network = NULL;
    rtk_network_create(1, NULL, &network, NULL);
    rtk_conditions conditions = perfect();
    rtk_error error;
    conditions.loss_pct = 101;
    assert_int_equal(rtk_network_set_conditions(network, 1, &conditions, &error), RTK_INVALID);
    assert_string_equal(error.message, "the link's loss_pct is 101; use 0 to 100");
    conditions.rtt_ms = NAN;
    assert_int_equal(rtk_network_set_conditions(network, 1, &conditions, &error), RTK_INVALID);
    assert_non_null(strstr(error.message, "rtt_ms"));
    assert_int_equal(rtk_network_set_conditions(network, 1, NULL, &error), RTK_INVALID);
    assert_int_equal(rtk_network_set_conditions(network, UINT32_MAX, &conditions, &error), RTK_LIMIT);
    assert_int_equal(rtk_conditioner_set(NULL, &conditions, &error), RTK_INVALID);
    rtk_network_destroy(network);
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    rtk_conditions conditions = perfect();
    conditions.rtt_ms = 100;
    for (size_t failing = 1;; failing++) {
        allocation_counts counts = {.refuse_from = failing};
        const rtk_allocator allocator = counting_allocator(&counts);
        rtk_network *network = NULL;
        rtk_transport *server = NULL;
        rtk_transport *client = NULL;
        rtk_transport *worse = NULL;
        if (rtk_network_create(1, &allocator, &network, NULL) == RTK_OK &&
            rtk_network_node(network, 0, &server, NULL) == RTK_OK &&
            rtk_network_node(network, 1, &client, NULL) == RTK_OK &&
            rtk_conditioner_create(client, &conditions, 1, &allocator, &worse, NULL) == RTK_OK) {
            const uint32_t received = stream(worse, server, 0).received;
            assert_int_equal(received == DATAGRAMS, counts.requests < failing);
        }
        rtk_transport_destroy(worse);
        rtk_network_destroy(network);
        assert_int_equal(counts.live, 0);
        if (counts.requests < failing) break;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_direction_gets_half_the_round_trip_with_jitter_and_loss),
        cmocka_unit_test(a_perfect_link_keeps_order_and_adds_no_delay),
        cmocka_unit_test(outages_duplicates_and_corruption_come_at_their_rates),
        cmocka_unit_test(a_partition_and_a_narrow_link_act_one_way),
        cmocka_unit_test(a_rebound_node_loses_what_is_sent_to_its_old_address),
        cmocka_unit_test(bad_conditions_are_named),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
