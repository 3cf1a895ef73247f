/* The codec's bytes on recorded motion, against a share of the reference coder's; see bench/traces. With an argument it
 * checks the trace in ../shared instead, as the test replicate/shared_trace. */
#include "bench.h"

static void assert_within_budget(const char *packed, const char *options, double most_bytes, double most_rms_deg) {
    assert_int_equal(symlink(packed, "link.xz"), 0);
    program_finish(program_start("/usr/bin/env", "cp link.xz motion.xz"), 0);
    program_finish(program_start("/usr/bin/env", "xz -d motion.xz"), 0);
    const program *run = bench_run(0, "trace motion --json %s", options);
    assert_at_most(result_of(run, "bytes_per_snapshot"), most_bytes);
    assert_at_most(result_of(run, "rotation_error_rms_deg"), most_rms_deg);
}

static void cubes_stay_within_their_byte_budget(void **state) {
    (void)state;
    assert_within_budget(RETICK_SOURCE_DIR "/bench/traces/cubes.trace.xz", "", 0.85 * 459.3, 0.19);
}

static void asteroids_stay_within_their_byte_budget(void **state) {
    (void)state;
    assert_within_budget(RETICK_SOURCE_DIR "/bench/traces/asteroids.trace.xz",
                         "--position-step 0.01 --rotation-error 0.2 --ack-lag 3", 0.5 * 735.9, 0.07);
}

static void motion_capture_stays_within_its_byte_budget(void **state) {
    (void)state;
    assert_within_budget(RETICK_SHARED_DIR "/traces/mocap.trace.xz", "", 0.9 * 666.2, 0.19);
}

int main(int argument_count, char **arguments) {
    (void)arguments;
    const struct CMUnitTest own[] = {scratch_test(cubes_stay_within_their_byte_budget),
                                     scratch_test(asteroids_stay_within_their_byte_budget)};
    const struct CMUnitTest shared[] = {scratch_test(motion_capture_stays_within_its_byte_budget)};
    /* The sanitizers change no byte, and would only make it slow. */
    if (SANITIZED) return EXIT_SKIPPED;
    if (argument_count == 1) return cmocka_run_group_tests(own, NULL, NULL);
    return has_shared_folder() ? cmocka_run_group_tests(shared, NULL, NULL) : EXIT_SKIPPED;
}
