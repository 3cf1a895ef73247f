/* The link's statistics, its cap, and its answer to congestion. */
#include "rig.h"

static uint32_t snapshot_bytes;

/* A client's input 64 times a second, and a snapshot 32 times. */
static void play(rig *r) {
    if (r->frame % 2 == 0) rig_send_payload(&r->up[1], 20);
    if (r->frame % 4 == 0) rig_fill_budget(&r->down[1], snapshot_bytes);
}

static void start_playing(rig *r, rtk_conditions conditions, uint32_t bytes) {
    rig_set(r, 1, conditions);
    rig_connect(r, 1);
    snapshot_bytes = bytes;
    r->each_frame = play;
}

static double mean_rtt_ms(const link_stats *stats) {
    return 1000 * stats->rtt_sum_seconds / (double)stats->rtt_samples;
}

static void the_round_trip_leaves_out_frames_and_held_acks(void **state) {
    rig *r = *state;
    start_playing(r, rig_conditions(150, 0, 0), 300);
    rig_run(r, 3);
    for (int side = 0; side < 2; side++) {
        const link_stats *stats = link_statistics(side ? r->up[1].link : r->down[1].link);
        assert_near(stats->rtt_seconds, 0.15, 0.0003);
        assert_at_most(stats->jitter_seconds, 0.0003);
        assert_int_equal(stats->packets_missed_in + stats->packets_lost_out, 0);
    }
}

static void jitter_and_loss_are_measured_both_ways(void **state) {
    rig *r = *state;
    start_playing(r, rig_conditions(150, 20, 5), 3000);
    rig_run(r, 60);
    for (int side = 0; side < 2; side++) {
        const link_stats *stats = link_statistics(side ? r->up[1].link : r->down[1].link);
        const double jitter_ms = 1000 * stats->jitter_sum_seconds / (double)stats->rtt_samples;
        print_message("rtt %.1f ms, jitter %.1f ms\n", mean_rtt_ms(stats), jitter_ms);
        assert_near(mean_rtt_ms(stats), 150, 4);
        assert_between(jitter_ms, 12, 22);
        assert_near((double)stats->packets_lost_out / (double)stats->packets_out, 0.05, 0.01);
        assert_near((double)stats->packets_missed_in / (double)(stats->packets_in + stats->packets_missed_in), 0.05,
                    0.01);
        assert_near(stats->loss_in, 0.05, 0.035);
        assert_near(stats->loss_out, 0.05, 0.035);
    }
}

static void reordering_and_duplicates_are_not_loss(void **state) {
    rig *r = *state;
    rtk_conditions conditions = rig_conditions(200, 80, 0);
    conditions.duplicate_pct = 20;
    start_playing(r, conditions, 5000);
    rig_run(r, 10);
    assert_near(link_statistics(r->up[1].link)->loss_in, 0, 0);
    assert_near(link_statistics(r->down[1].link)->loss_out, 0, 0);
    r->each_frame = NULL;
    rig_run(r, 1);
    assert_int_equal(link_statistics(r->up[1].link)->packets_missed_in, 0);
    assert_int_equal(r->up[1].payloads, r->down[1].acks);
}

static void a_snapshot_costs_few_bytes_more_than_its_payload(void **state) {
    rig *r = *state;
    start_playing(r, rig_conditions(100, 0, 0), 300);
    rig_run(r, 20);
    const link_stats *stats = link_statistics(r->up[1].link);
    const double overhead = (double)(stats->bytes_in - r->up[1].payload_bytes) / r->up[1].payloads;
    print_message("%.1f bytes a packet besides IP and UDP\n", overhead - LINK_IP_UDP_HEADER_BYTES);
    assert_at_most(overhead, LINK_IP_UDP_HEADER_BYTES + 26);
}

/* The server's bytes in each frame, to find the worst second. */
static struct {
    const rig *rig;
    uint32_t frames[4096];
} meter;

static double count_bytes(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)user, (void)to, (void)data;
    if (from == 0) meter.frames[meter.rig->frame] += size + LINK_IP_UDP_HEADER_BYTES;
    return 0;
}

static double metered_kbps(uint64_t first_frame, uint64_t frames, double seconds) {
    double bytes = 0;
    for (uint64_t i = 0; i < frames; i++) bytes += meter.frames[first_frame + i];
    return bytes / 125 / seconds;
}

static void assert_cap_holds_and_is_used(uint32_t kbps, uint32_t payload_bytes, bool with_messages) {
    rig r;
    rig_init(&r, kbps);
    memset(&meter, 0, sizeof meter);
    meter.rig = &r;
    rtk_network_set_filter(r.network, count_bytes, NULL);
    r.def.max_kbps = kbps;
    rig_start(&r, 0);
    r.def.max_kbps = 0;
    start_playing(&r, rig_conditions(100, 10, 3), payload_bytes);
    for (uint32_t i = 0; i < kbps * 3 && with_messages; i++) rig_send(&r.down[1], LINK_RELIABLE, 1000);
    rig_run(&r, 20);
    for (uint64_t frame = 0; frame < r.frame; frame++) assert_at_most(metered_kbps(frame, 129, 1), kbps);
    const double used = metered_kbps(r.frame - 2048, 2048, 16) / kbps;
    print_message("%u kbit/s: %.1f%% used\n", kbps, 100 * used);
    assert_at_least(used, 0.9);
    if (with_messages && payload_bytes > 1000) {
        assert_at_least((double)r.up[1].received_bytes, 0.25 * 20 * 125 * kbps);
        assert_at_least((double)r.up[1].payload_bytes, 0.15 * 20 * 125 * kbps);
    }
    rig_free(&r);
}

static void the_cap_is_never_passed_and_nearly_all_used(void **state) {
    (void)state;
    const uint32_t caps[] = {64, 100, 512, 2000};
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        assert_cap_holds_and_is_used(caps[i], UINT32_MAX, false);
        assert_cap_holds_and_is_used(caps[i], UINT32_MAX, true);
        assert_cap_holds_and_is_used(caps[i], 20, true);
        assert_cap_holds_and_is_used(caps[i], 0, true);
    }
}

static void send_only_full_packets(rig *r) {
    if (r->frame % 2 == 0) rig_send_payload(&r->up[1], 20);
    if (r->frame % 4 == 0 && link_payload_budget(r->down[1].link) >= LINK_MAX_PAYLOAD)
        rig_fill_budget(&r->down[1], LINK_MAX_PAYLOAD);
}

static void a_full_packet_becomes_possible_under_64_kbps(void **state) {
    rig *r = *state;
    r->def.max_kbps = 64;
    rig_connect(r, 1);
    r->each_frame = send_only_full_packets;
    rig_run(r, 10);
    const uint32_t alone = r->up[1].payloads;
    assert_at_least(alone, 45);
    rig_send(&r->down[1], LINK_RELIABLE, 200000);
    rig_run(r, 10);
    assert_at_least(r->up[1].payloads - alone, 20);
}

static void a_payload_past_the_cap_is_not_sent(void **state) {
    rig *r = *state;
    r->def.max_kbps = 64;
    rig_connect(r, 1);
    uint32_t sent = 0;
    for (int i = 0; i < 20; i++) sent += rig_send_payload(&r->down[1], 1000) != LINK_NOT_SENT;
    rig_run(r, 0.5);
    assert_int_equal(sent, 7);
    assert_int_equal(r->up[1].payloads, sent);
}

typedef struct stretch {
    double kbps, rtt_ms, loss;
} stretch;

static stretch measure(rig *r, double seconds) {
    const link_stats before = *link_statistics(r->up[1].link);
    rig_run(r, seconds);
    const link_stats *after = link_statistics(r->up[1].link);
    const stretch measured = {(double)(after->bytes_in - before.bytes_in) / 125 / seconds,
                              1000 * (after->rtt_sum_seconds - before.rtt_sum_seconds) /
                                  (double)(after->rtt_samples - before.rtt_samples),
                              (double)(after->packets_missed_in - before.packets_missed_in) /
                                  (double)(after->packets_in - before.packets_in)};
    print_message("%.0f kbit/s, %.0f ms, %.1f%% lost\n", measured.kbps, measured.rtt_ms, 100 * measured.loss);
    return measured;
}

static void the_rate_backs_off_on_a_narrow_link_and_recovers(void **state) {
    (void)state;
    const float widths_kbps[] = {128, 256, 600, 256};
    for (size_t i = 0; i < COUNT_OF(widths_kbps); i++) {
        rig r;
        rig_init(&r, i);
        rtk_conditions path = rig_conditions(80, 5, 0);
        start_playing(&r, path, 4000);
        const double wide_kbps = measure(&r, 3).kbps;
        path.down_kbps = widths_kbps[i];
        path.queue_ms = i == 3 ? 150 : 1000;
        rig_set(&r, 1, path);
        rig_run(&r, 10);
        const stretch narrow = measure(&r, 40);
        assert_at_least(narrow.kbps, 0.75 * widths_kbps[i]);
        assert_at_most(narrow.rtt_ms, 80 + 100);
        assert_at_most(narrow.loss, 0.02);
        path.down_kbps = 0;
        rig_set(&r, 1, path);
        rig_run(&r, 6);
        assert_at_least(measure(&r, 2).kbps, 0.95 * wide_kbps);
        rig_free(&r);
    }
}

static void play_without_backing_off(rig *r) {
    assert_near(link_statistics(r->down[1].link)->path_kbps, 0, 0);
    play(r);
}

static void random_loss_and_jitter_are_not_congestion(void **state) {
    (void)state;
    const float jitters_ms[] = {5, 20, 50, 75};
    for (size_t i = 0; i < 2 * COUNT_OF(jitters_ms); i++) {
        rig r;
        rig_init(&r, i);
        start_playing(&r, rig_conditions(150, jitters_ms[i / 2], 15), i % 2 ? 100 : 4000);
        r.each_frame = play_without_backing_off;
        rig_run(&r, 60);
        rig_free(&r);
    }
}

static void a_longer_route_is_not_congestion_for_long(void **state) {
    rig *r = *state;
    start_playing(r, rig_conditions(40, 2, 0), 2000);
    const double before_kbps = measure(r, 3).kbps;
    rig_set(r, 1, rig_conditions(240, 2, 0));
    rig_run(r, 3);
    assert_at_least(measure(r, 5).kbps, 0.95 * before_kbps);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(the_round_trip_leaves_out_frames_and_held_acks),
        rig_test(jitter_and_loss_are_measured_both_ways),
        rig_test(reordering_and_duplicates_are_not_loss),
        rig_test(a_snapshot_costs_few_bytes_more_than_its_payload),
        cmocka_unit_test(the_cap_is_never_passed_and_nearly_all_used),
        rig_test(a_full_packet_becomes_possible_under_64_kbps),
        rig_test(a_payload_past_the_cap_is_not_sent),
        cmocka_unit_test(the_rate_backs_off_on_a_narrow_link_and_recovers),
        cmocka_unit_test(random_loss_and_jitter_are_not_congestion),
        rig_test(a_longer_route_is_not_congestion_for_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
