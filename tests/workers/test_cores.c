/* The cores that the program counts, under each kind of quota. */
#include <sched.h>

#include "cores.h"
#include "support/program.h"

static uint32_t allowed_cores(void) {
    cpu_set_t allowed;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    return (uint32_t)CPU_COUNT(&allowed);
}

static void without_a_quota_every_allowed_core_counts(void **state) {
    (void)state;
    assert_int_equal(cores_usable("."), allowed_cores());
    scratch_write("proc/self/cgroup", "1:cpu:/\n0::/\n");
    scratch_write("sys/fs/cgroup/cpu.max", "max 100000\n");
    scratch_write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    scratch_write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(cores_usable("."), allowed_cores());
}

static void a_containers_quota_is_rounded_down_but_not_to_zero(void **state) {
    (void)state;
    scratch_write("proc/self/cgroup", "0::/\n");
    scratch_write("sys/fs/cgroup/cpu.max", "190000 100000\n");
    assert_int_equal(cores_usable("."), 1);
    scratch_write("sys/fs/cgroup/cpu.max", "20000 100000\n");
    assert_int_equal(cores_usable("."), 1);
    scratch_write("sys/fs/cgroup/cpu.max", "100000 50000\n");
    assert_int_equal(cores_usable("."), 2);
}

static void the_quota_of_a_group_above_holds(void **state) {
    (void)state;
    scratch_write("proc/self/cgroup", "0::/games.slice/match.service\n");
    scratch_write("sys/fs/cgroup/games.slice/match.service/cpu.max", "800000 100000\n");
    scratch_write("sys/fs/cgroup/games.slice/cpu.max", "100000 100000\n");
    assert_int_equal(cores_usable("."), 1);
}

static void a_quota_of_version_1_holds(void **state) {
    (void)state;
    scratch_write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
    scratch_write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(cores_usable("."), 1);
}

int main(void) {
    if (allowed_cores() < 2) return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        scratch_test(without_a_quota_every_allowed_core_counts),
        scratch_test(a_containers_quota_is_rounded_down_but_not_to_zero),
        scratch_test(the_quota_of_a_group_above_holds),
        scratch_test(a_quota_of_version_1_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
