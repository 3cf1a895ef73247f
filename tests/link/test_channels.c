/* The reliable and unreliable channels, and the acks of payloads. */
#include "base/hash.h"
#include "rig.h"

static double drop_large_datagrams(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)from, (void)to, (void)data;
    const bool is_large = size + 48 > 1200;
    *(uint32_t *)user += is_large;
    return is_large ? -1 : 0;
}

static void joining_and_a_mebibyte_fit_a_1200_byte_path(void **state) {
    rig *r = *state;
    uint32_t dropped = 0;
    rtk_network_set_filter(r->network, drop_large_datagrams, &dropped);
    rig_set(r, 1, rig_conditions(150, 20, 5));
    rig_connect(r, 1);
    assert_int_equal(rig_send(&r->up[1], LINK_RELIABLE, MEBIBYTE), RTK_OK);
    assert_int_equal(rig_send(&r->down[1], LINK_RELIABLE, MEBIBYTE), RTK_OK);
    const double seconds = rig_await(r, &r->down[1], 1, 3) + rig_await(r, &r->up[1], 1, 1);
    const double cost = (double)link_statistics(r->up[1].link)->bytes_out / MEBIBYTE;
    print_message("1 MiB each way: %.2f s, %.3f bytes sent for each\n", seconds, cost);
    assert_at_most(cost, 1.25);
    assert_int_equal(dropped, 0);
}

static void only_the_message_over_the_limit_fails(void **state) {
    rig *r = *state;
    rig_set(r, 1, rig_conditions(40, 5, 2));
    rig_connect(r, 1);
    assert_int_equal(rig_send(&r->up[1], LINK_RELIABLE, MEBIBYTE - 1), RTK_OK);
    assert_int_equal(rig_send(&r->up[1], LINK_RELIABLE, MEBIBYTE), RTK_OK);
    assert_int_equal(rig_send(&r->up[1], LINK_RELIABLE, MEBIBYTE + 1), RTK_LIMIT);
    assert_int_equal(rig_send(&r->up[1], LINK_RELIABLE, 5), RTK_OK);
    rig_await(r, &r->down[1], 3, 3);
    assert_int_equal(r->down[1].received_bytes, 2 * MEBIBYTE + 4);
}

static void send_to_four_clients(rig *r) {
    for (uint32_t node = 1; node <= 4; node++)
        if (r->down[node].link) rig_send(&r->down[node], LINK_RELIABLE, 2000);
}

static void only_the_client_that_stops_acknowledging_is_dropped(void **state) {
    rig *r = *state;
    r->def.max_backlog_bytes = 256 * 1024;
    for (uint32_t node = 1; node <= 4; node++) rig_connect(r, node);
    rtk_conditions mute = rig_conditions(0, 0, 0);
    mute.up_blocked = true;
    rig_set(r, 3, mute);
    r->each_frame = send_to_four_clients;
    while (r->down[3].link) {
        assert_at_most(link_statistics(r->down[3].link)->backlog_bytes, 256 * 1024 + 5);
        rig_run(r, RIG_FRAME_SECONDS);
    }
    rig_run(r, 1);
    r->each_frame = NULL;
    assert_contains(r->down[3].reason, "backlog");
    assert_contains(r->up[3].reason, "262144 bytes");
    for (uint32_t node = 1; node <= 4; node++) {
        assert_int_equal(r->down[node].closed, node == 3);
        if (node != 3) rig_await(r, &r->up[node], r->down[node].sent[LINK_RELIABLE], 1);
    }
}

static void thousands_of_small_messages_pack_densely(void **state) {
    rig *r = *state;
    rig_set(r, 1, rig_conditions(100, 0, 5));
    rig_connect(r, 1);
    for (int i = 0; i < 5000; i++) assert_int_equal(rig_send(&r->down[1], LINK_RELIABLE, 10), RTK_OK);
    rig_await(r, &r->up[1], 5000, 0.6);
    assert_at_most((double)link_statistics(r->down[1].link)->bytes_out / 5000, 13.5);
}

static double drop_the_first_from_the_server(void *user, uint32_t from, uint32_t to, const uint8_t *data,
                                             uint32_t size) {
    (void)to, (void)data;
    return from == 0 && size > 100 && (*(uint32_t *)user)++ == 0 ? -1 : 0;
}

static void a_lost_message_is_resent_promptly(void **state) {
    rig *r = *state;
    rig_set(r, 1, rig_conditions(100, 0, 0));
    rig_connect(r, 1);
    rig_run(r, 1);
    uint32_t copies = 0;
    rtk_network_set_filter(r->network, drop_the_first_from_the_server, &copies);
    rig_send(&r->down[1], LINK_RELIABLE, 200);
    assert_between(rig_await(r, &r->up[1], 1, 1), 0.15, 0.3);
    rig_run(r, 1);
    assert_int_equal(copies, 2);
}

static void unreliable_messages_of_every_size_arrive_on_a_clean_link(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    const uint32_t sizes[] = {0, 1, 1099, 1100, 1101, 2200, 2201, 70000, MEBIBYTE};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_int_equal(rig_send(&r->up[1], LINK_UNRELIABLE, sizes[i]), RTK_OK);
    assert_int_equal(rig_send(&r->up[1], LINK_UNRELIABLE, MEBIBYTE), RTK_LIMIT);
    rig_run(r, 0.5);
    assert_int_equal(r->down[1].received[LINK_UNRELIABLE], COUNT_OF(sizes));
}

static void send_bursts(rig *r) {
    if (r->frame % 2 == 0) rig_send_payload(&r->up[1], 20);
    for (int i = 0; i < 100 && r->frame % 4 == 0; i++) rig_send_payload(&r->down[1], 50);
}

static void acks_cover_bursts_of_a_hundred_packets(void **state) {
    rig *r = *state;
    rig_set(r, 1, rig_conditions(150, 20, 5));
    rig_connect(r, 1);
    r->each_frame = send_bursts;
    rig_run(r, 5);
    r->each_frame = NULL;
    rig_run(r, 1);
    assert_at_least(r->up[1].payloads, 15000);
    assert_int_equal(r->down[1].acks, r->up[1].payloads);
    assert_int_equal(r->up[1].acks, r->down[1].payloads);
}

static void a_refused_payload_is_neither_acked_nor_lost(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    r->up[1].refuses_payloads = true;
    rig_send(&r->down[1], LINK_RELIABLE, 8);
    rig_send_payload(&r->down[1], 30);
    rig_run(r, 2);
    assert_int_equal(r->up[1].payloads, 1);
    assert_int_equal(r->up[1].received[LINK_RELIABLE], 1);
    assert_int_equal(r->down[1].acks, 0);
    assert_int_equal(link_statistics(r->down[1].link)->packets_lost_out, 0);
    assert_int_equal(link_statistics(r->down[1].link)->backlog_bytes, 0);
}

static void a_long_blackout_pauses_the_sender_and_confuses_no_counter(void **state) {
    rig *r = *state;
    r->def.first_counter = UINT32_MAX - 10000;
    rig_connect(r, 1);
    rig_set(r, 1, rig_conditions(0, 0, 100));
    for (uint32_t sent = 1; link_payload_budget(r->down[1].link) > 0; sent++) {
        assert_at_most(sent, 16384);
        rig_send_payload(&r->down[1], 1);
    }
    rig_send(&r->down[1], LINK_RELIABLE, 10);
    rig_run(r, 1);
    rig_set(r, 1, rig_conditions(0, 0, 0));
    rig_await(r, &r->up[1], 1, 1);
    rig_run(r, 0.1);
    assert_int_equal(r->down[1].acks, 0);
    assert_true(link_payload_budget(r->down[1].link) > 0);
}

static double note_size(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)to, (void)data;
    if (from == 0) write_u16(user, size);
    return 0;
}

static void nearly_equal_packets_in_a_burst_are_padded_to_match(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    rig_run(r, 1);
    uint8_t bytes[64];
    byte_writer sizes = writer_on(bytes, sizeof bytes);
    rtk_network_set_filter(r->network, note_size, &sizes);
    const uint32_t payloads[] = {1090, 1100, 1099, 1098, 1076, 1075};
    for (size_t i = 0; i < COUNT_OF(payloads); i++) rig_send_payload(&r->down[1], payloads[i]);
    rig_run(r, 0.1);
    byte_reader reader = reader_on(bytes + 2, sizes.size - 2);
    for (int i = 0; i < 4; i++) assert_int_equal(read_u16(&reader), 1121);
    assert_int_equal(read_u16(&reader), 1096);
    assert_int_equal(r->up[1].payloads, COUNT_OF(payloads));
}

static void the_lowest_cap_still_carries_both_channels(void **state) {
    rig *r = *state;
    r->def.max_kbps = 16;
    rig_set(r, 1, rig_conditions(100, 10, 0));
    rig_connect(r, 1);
    rig_run(r, 1.5);
    rig_send(&r->down[1], LINK_UNRELIABLE, 3000);
    rig_send(&r->down[1], LINK_RELIABLE, 10000);
    rig_await(r, &r->up[1], 1, 15);
    rig_run(r, 5);
    assert_int_equal(r->up[1].received[LINK_UNRELIABLE], 1);
}

static uint32_t below(rig *r, uint32_t limit) { return (uint32_t)(random_next(&r->random) % limit); }

static void send_at_random(rig *r) {
    rig_end *from = below(r, 2) ? &r->up[1] : &r->down[1];
    const uint32_t size = below(r, 30) == 0 ? below(r, r->def.max_kbps ? 3000 : 60000) : below(r, 40);
    const rig_end *to = from == &r->up[1] ? &r->down[1] : &r->up[1];
    assert_at_most((double)link_statistics(from->link)->reliable_delivered, to->received[LINK_RELIABLE]);
    if (below(r, 3) == 0) assert_int_equal(rig_send(from, LINK_RELIABLE, size), RTK_OK);
    if (below(r, 5) == 0) rig_send(from, LINK_UNRELIABLE, size);
    if (below(r, 2) == 0) rig_fill_budget(from, below(r, 4000));
}

static void nothing_is_lost_repeated_or_reordered_under_any_faults(void **state) {
    (void)state;
    const unsigned wraps[] = {0, 16, 24, 32, 48, 64};
    for (uint64_t seed = 0; seed < 60; seed++) {
        rig r;
        rig_init(&r, seed);
        const unsigned wrap = wraps[seed % COUNT_OF(wraps)];
        if (wrap > 0) r.def.first_counter = (UINT64_MAX >> (64 - wrap)) - below(&r, 200);
        r.def.max_kbps = below(&r, 3) == 0 ? 64 + below(&r, 500) : 0;
        r.def.timeout_seconds = 10;
        rtk_conditions faults = rig_conditions(0, 0, 0);
        float *fields[] = {&faults.jitter_ms, &faults.loss_pct, &faults.duplicate_pct, &faults.burst_loss_pct};
        for (size_t i = 0; i < COUNT_OF(fields); i++) *fields[i] = (float)below(&r, i == 0 ? 80 : 20);
        faults.rtt_ms = (float)below(&r, 300);
        faults.corrupt_pct = (float)below(&r, 5);
        faults.down_kbps = below(&r, 4) == 0 ? 1000 : 0;
        rig_set(&r, 1, faults);
        rig_connect(&r, 1);
        r.each_frame = send_at_random;
        rig_run(&r, 5);
        r.each_frame = NULL;
        rig_await(&r, &r.up[1], r.down[1].sent[LINK_RELIABLE], 30);
        rig_await(&r, &r.down[1], r.up[1].sent[LINK_RELIABLE], 30);
        rig_run(&r, 3);
        assert_int_equal(link_statistics(r.down[1].link)->reliable_delivered, r.down[1].sent[LINK_RELIABLE]);
        assert_int_equal(link_statistics(r.down[1].link)->reliable_queued, r.down[1].sent[LINK_RELIABLE]);
        assert_int_equal(r.up[1].received[LINK_RELIABLE], r.down[1].sent[LINK_RELIABLE]);
        assert_between(r.up[1].received[LINK_UNRELIABLE], 1, r.down[1].sent[LINK_UNRELIABLE]);
        assert_between(r.down[1].acks, 1, r.up[1].payloads);
        assert_int_equal(r.up[1].closed + r.down[1].closed, 0);
        rig_free(&r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(joining_and_a_mebibyte_fit_a_1200_byte_path),
        rig_test(only_the_message_over_the_limit_fails),
        rig_test(only_the_client_that_stops_acknowledging_is_dropped),
        rig_test(thousands_of_small_messages_pack_densely),
        rig_test(a_lost_message_is_resent_promptly),
        rig_test(unreliable_messages_of_every_size_arrive_on_a_clean_link),
        rig_test(acks_cover_bursts_of_a_hundred_packets),
        rig_test(a_refused_payload_is_neither_acked_nor_lost),
        rig_test(a_long_blackout_pauses_the_sender_and_confuses_no_counter),
        rig_test(nearly_equal_packets_in_a_burst_are_padded_to_match),
        rig_test(the_lowest_cap_still_carries_both_channels),
        cmocka_unit_test(nothing_is_lost_repeated_or_reordered_under_any_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
