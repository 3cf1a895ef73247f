/* The pool of threads, and the sharing of a job among workers. */
#include <fenv.h>
#include <retick/peer.h>
#include <retick/threads.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/tasks.h"
#include "support/test.h"

enum { ITEMS = 1000 };

static rtk_workers *make_pool(uint32_t count) {
    rtk_workers *pool = NULL;
    assert_int_equal(rtk_threads_create(count, NULL, &pool, NULL), RTK_OK);
    return pool;
}

static void count_visits(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t i = begin; i < end; i++) ((uint32_t *)context)[i]++;
}

static void each_item_is_done_once_in_every_job(void **state) {
    (void)state;
    static const uint32_t COUNTS[] = {1, 2, 7};
    for (size_t i = 0; i < sizeof COUNTS / sizeof *COUNTS; i++) {
        rtk_workers *pool = make_pool(COUNTS[i]);
        uint32_t visits[ITEMS] = {0};
        for (uint32_t count = 0; count <= ITEMS; count += 5)
            tasks_for_ranges(pool, count, 1 + count % 17, count_visits, visits);
        for (uint32_t item = 0; item < ITEMS; item++) assert_int_equal(visits[item], (ITEMS - item + 4) / 5);
        rtk_threads_destroy(pool);
    }
}

/* It ends only if all the workers are in it at once. */
static void meet(void *context, uint32_t worker) {
    _Atomic uint32_t *present = context;
    *present |= 1u << worker;
    while (*present != 0xf) sched_yield();
}

static void every_worker_has_a_thread_that_wakes_from_its_sleep(void **state) {
    (void)state;
    rtk_workers *pool = make_pool(4);
    for (int round = 0; round < 3; round++) {
        _Atomic uint32_t present = 0;
        tasks_run(pool, RTK_MAX_WORKERS, meet, &present);
        assert_int_equal(present, 0xf);
        usleep(20000);
    }
    rtk_threads_destroy(pool);
}

static void note_rounding(void *context, uint32_t worker) { ((int *)context)[worker] = fegetround(); }

/* A system whose threads round toward zero. */
static void *run_rounding_down(void *self, rtk_task *task, void *context, uint32_t worker) {
    assert_int_equal(fesetround(FE_TOWARDZERO), 0);
    task(context, worker);
    *(int *)self = fegetround();
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    return NULL;
}

static void a_task_rounds_as_the_peer_does_and_leaves_its_thread_as_it_was(void **state) {
    (void)state;
    int afterwards = -1, rounding[2] = {-1, -1};
    const rtk_workers workers = {sizeof workers, 2, &afterwards, run_rounding_down, NULL};
    tasks_run(&workers, 2, note_rounding, rounding);
    assert_int_equal(rounding[1], FE_TONEAREST);
    assert_int_equal(afterwards, FE_TOWARDZERO);
}

static void assert_refused(const rtk_workers *workers, const char *words) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_SERVER;
    def.workers = workers;
    rtk_peer *peer = NULL;
    rtk_error error;
    assert_int_equal(rtk_peer_create(&def, &peer, &error), RTK_INVALID);
    assert_non_null(strstr(error.message, words));
}

static void wrong_workers_are_refused_by_name(void **state) {
    (void)state;
    rtk_workers *pool = NULL;
    rtk_error error;
    assert_int_equal(rtk_threads_create(0, NULL, &pool, &error), RTK_INVALID);
    assert_int_equal(rtk_threads_create(RTK_MAX_WORKERS + 1, NULL, &pool, &error), RTK_INVALID);
    assert_string_equal(error.message, "the count of workers is 65; use 1 to 64");

    pool = make_pool(1);
    rtk_workers wrong = *pool;
    wrong.count = 0;
    assert_refused(&wrong, "the count of workers is 0");
    wrong = *pool;
    wrong.finish_task = NULL;
    assert_refused(&wrong, "finish_task");
    wrong = *pool;
    wrong.size = 0;
    assert_refused(&wrong, "size is not set");
    rtk_threads_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_is_done_once_in_every_job),
        cmocka_unit_test(every_worker_has_a_thread_that_wakes_from_its_sleep),
        cmocka_unit_test(a_task_rounds_as_the_peer_does_and_leaves_its_thread_as_it_was),
        cmocka_unit_test(wrong_workers_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
