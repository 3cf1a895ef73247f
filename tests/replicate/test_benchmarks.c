/* The trace, fanout and tick benchmarks: what they report, and their refusals. No time is checked. */
#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "bench.h"
#include "support/draw.h"

/* Bodies on circles, which no predictor follows exactly. */
static void write_trace(const char *name, uint32_t bodies, uint32_t frames, uint32_t missing_bytes) {
    const rtk_allocator allocator = memory_allocator(NULL);
    byte_writer out = writer_growing(&allocator);
    write_bytes(&out, "RTRC", 4);
    write_u32(&out, 1);
    write_u32(&out, bodies);
    write_u32(&out, frames);
    write_f32(&out, 60);
    for (uint32_t frame = 0; frame < frames; frame++)
        for (uint32_t body = 0; body < bodies; body++) {
            const double angle = frame / 20.0 + body;
            const rtk_quat turned = true_turn(quat_identity(), vec3(0.6f, 0, 0.8f), 3 * sin(angle));
            const float parts[] = {(float)cos(angle), (float)body, (float)sin(angle), turned.x,
                                   turned.y,          turned.z,    turned.w};
            for (size_t i = 0; i < COUNT_OF(parts); i++) write_f32(&out, parts[i]);
        }
    scratch_write_bytes(name, out.data, out.size - missing_bytes);
    writer_free(&out);
}

static void the_traces_options_set_its_errors_and_bytes(void **state) {
    (void)state;
    write_trace("circles", 40, 120, 0);
    const program *fine = bench_run(0, "trace circles --position-step 0.001 --rotation-error 0.1 --ack-lag 2 --json");
    const program *coarse = bench_run(0, "trace circles --position-step 0.02 --rotation-error 1 --ack-lag 2 --json");
    const program *late = bench_run(0, "trace circles --position-step 0.001 --rotation-error 0.1 --ack-lag 9 --json");
    assert_between(result_of(fine, "position_error_max_m"), 0.00045, 0.000501);
    assert_between(result_of(coarse, "position_error_max_m"), 0.009, 0.010001);
    assert_between(result_of(fine, "rotation_error_max_deg"), 0.03, 0.1);
    assert_between(result_of(coarse, "rotation_error_rms_deg"), 0.2, 0.35);
    assert_at_most(result_of(coarse, "bytes_per_snapshot"), 0.9 * result_of(fine, "bytes_per_snapshot"));
    assert_at_least(result_of(late, "bytes_per_snapshot"), 1.2 * result_of(fine, "bytes_per_snapshot"));
}

static void a_bad_trace_is_named_with_its_fault(void **state) {
    (void)state;
    scratch_write("packed", "not a trace, but long enough to be one");
    write_trace("cut", 3, 20, 5);
    write_trace("brief", 3, 4, 0);
    assert_contains(bench_run(2, "trace absent")->err, "can't open absent");
    assert_contains(bench_run(2, "trace packed")->err, "xz -dc");
    assert_contains(bench_run(2, "trace cut")->err, "shorter than its header says");
    assert_contains(bench_run(2, "trace brief")->err, "only 4 frames");
}

static void fanout_reaches_every_client_within_24_bits_a_moving_body(void **state) {
    (void)state;
    const program *run = bench_run(0, "fanout --clients 8 --bodies 300 --moving 50 --snapshots 16 --json");
    assert_between(result_of(run, "bits_per_moving_body"), 10, 24);
    assert_near(result_of(run, "visible_bodies"), 300, 0);
    assert_near(result_of(run, "floor_datagrams"), 8, 0);
}

static void the_cap_holds_fanout_to_the_default_rate(void **state) {
    (void)state;
    const double cap_bytes = 512000.0 / 8 / 32;
    const char *const match = "fanout --clients 1 --bodies 1000 --moving 100 --snapshots 16 --json";
    assert_at_least(result_of(bench_run(0, "%s", match), "wire_bytes_per_client"), 1.1 * cap_bytes);
    assert_between(result_of(bench_run(0, "%s --cap 1", match), "wire_bytes_per_client"), cap_bytes / 2, cap_bytes);
}

static void clients_in_a_crowd_predict_one_another(void **state) {
    (void)state;
    const char *const match = "fanout --clients 9 --bodies 300 --predict 1 --snapshots 2 --json";
    assert_at_most(result_of(bench_run(0, "%s", match), "predicted_bodies"), 3);
    assert_at_least(result_of(bench_run(0, "%s --crowd 9", match), "predicted_bodies"), 5);
}

static const char *hash_in(const program *run) {
    const char *found = strstr(run->out, "state_hash");
    assert_non_null(found);
    return found;
}

static void tick_repeats_its_state_and_its_baseline_has_the_same_bodies(void **state) {
    (void)state;
    const char *const scenes[] = {"flying", "floor", "heap"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const program *run = bench_run(0, "tick --scene %s --bodies 40 --ticks 8 --json", scenes[i]);
        assert_near(result_of(run, "ratio"), result_of(run, "\"us") / result_of(run, "baseline_us"), 1e-3);
        assert_near(result_of(run, "mean_height_m"), result_of(run, "baseline_height_m"), 0.1);
        assert_at_least(result_of(run, "bytes_per_tick"), 1);
    }
    const char *first = hash_in(bench_run(0, "tick --bodies 40 --ticks 8 --json"));
    assert_string_equal(first, hash_in(bench_run(0, "tick --bodies 40 --ticks 8 --json")));
    assert_string_not_equal(first, hash_in(bench_run(0, "tick --bodies 40 --ticks 9 --json")));
}

static void an_unknown_scene_is_refused_with_the_choices(void **state) {
    (void)state;
    assert_contains(bench_run(2, "tick --scene lake")->err, "flying|floor|heap");
    assert_contains(bench_run(2, "tick --bodies 5 --scene")->err, "--scene is missing its value");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_traces_options_set_its_errors_and_bytes),
        scratch_test(a_bad_trace_is_named_with_its_fault),
        scratch_test(fanout_reaches_every_client_within_24_bits_a_moving_body),
        scratch_test(the_cap_holds_fanout_to_the_default_rate),
        scratch_test(clients_in_a_crowd_predict_one_another),
        scratch_test(tick_repeats_its_state_and_its_baseline_has_the_same_bodies),
        scratch_test(an_unknown_scene_is_refused_with_the_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
