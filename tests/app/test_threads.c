/* --workers. */
#include "app/fixture.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>

static unsigned threads_of(const program *running) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task", (int)running->pid);
    DIR *tasks = opendir(path);
    assert_non_null(tasks);
    unsigned count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static unsigned threads_of_server(const char *flags) {
    program *server = retick_start("game --server --port any %s", flags);
    (void)retick_port(server);
    const unsigned count = threads_of(server);
    program_stop(server);
    return count;
}

static void a_server_starts_the_threads_that_it_is_told_to_or_that_it_has_cores_for(void **state) {
    (void)state;
    write_ball_game("");
    const unsigned alone = threads_of_server("--workers 1");
    assert_int_equal(threads_of_server("--workers 6"), alone + 5);
    assert_between(threads_of_server(""), alone, alone + 3);

    cpu_set_t before, one;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const unsigned on_one_core = threads_of_server("");
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    assert_int_equal(on_one_core, alone);
}

static void a_count_out_of_range_is_refused(void **state) {
    (void)state;
    write_ball_game("");
    assert_contains(retick_run(2, "game --server --workers 0")->err, "use a whole number from 1 to 64");
}

static void a_sim_reports_the_same_with_any_workers(void **state) {
    (void)state;
    scratch_link("examples/cubes", "cubes");
    static const char RUN[] = "sim cubes --clients 2 --seconds 1 --rtt 50 --loss 5";
    retick_run(0, "%s --report one.json", RUN);
    retick_run(0, "%s --report three.json --workers 3", RUN);
    char *one = scratch_read("one.json"), *three = scratch_read("three.json");
    assert_contains(one, "state_hash");
    assert_string_equal(one, three);
    free(one);
    free(three);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_server_starts_the_threads_that_it_is_told_to_or_that_it_has_cores_for),
        scratch_test(a_count_out_of_range_is_refused),
        scratch_test(a_sim_reports_the_same_with_any_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
