/* Shares a job among the caller's workers. Which worker takes which part is left to chance, so a job must give the same
 * result however it falls out: each item writes only what is its own, and anything that has an order is put together
 * afterwards. */
#ifndef BASE_TASKS_H
#define BASE_TASKS_H

#include <fenv.h>

#include "retick/workers.h"

typedef struct task_call {
    rtk_task *task;
    void *context;
    fenv_t arithmetic; /* Worker 0's. An engine's threads may round otherwise, or flush tiny numbers to zero. */
} task_call;

static inline void tasks_call_as_worker_0_would(void *context, uint32_t worker) {
    const task_call *call = (const task_call *)context;
    fenv_t own;
    (void)fegetenv(&own);
    (void)fesetenv(&call->arithmetic);
    call->task(call->context, worker);
    (void)fesetenv(&own);
}

/* Calls `task` on this thread as worker 0, and offers it to up to `most` - 1 others. Any of those may start late or
 * never, so worker 0 must be able to do the whole job, and may wait only for parts that another has begun. */
static inline void tasks_run(const rtk_workers *workers, uint32_t most, rtk_task *task, void *context) {
    const uint32_t count = most < workers->count ? most : workers->count;
    void *enqueued[RTK_MAX_WORKERS];
    task_call call;
    call.task = task;
    call.context = context;
    if (count > 1) (void)fegetenv(&call.arithmetic);
    for (uint32_t i = 1; i < count; i++)
        enqueued[i] = workers->enqueue_task(workers->self, tasks_call_as_worker_0_would, &call, i);
    task(context, 0);
    for (uint32_t i = 1; i < count; i++)
        if (enqueued[i]) workers->finish_task(workers->self, enqueued[i]);
}

/* Takes how many items are worth waking a thread for. With assertions and several workers it gives 1, so that the small
 * matches of tests take the shared paths. */
static inline uint32_t tasks_grain(const rtk_workers *workers, uint32_t items) {
#ifdef RETICK_ASSERTS
    if (workers->count > 1) return 1;
#endif
    (void)workers;
    return items;
}

/* Does the items from `begin` up to `end`. */
typedef void task_range(void *context, uint32_t begin, uint32_t end, uint32_t worker);

typedef struct task_ranges {
    task_range *work;
    void *context;
    uint32_t count, grain, next;
} task_ranges;

static inline void tasks_take_ranges(void *context, uint32_t worker) {
    task_ranges *self = (task_ranges *)context;
    for (;;) {
        const uint32_t begin = __atomic_fetch_add(&self->next, self->grain, __ATOMIC_RELAXED);
        if (begin >= self->count) return;
        self->work(self->context, begin, self->count - begin < self->grain ? self->count : begin + self->grain, worker);
    }
}

/* Covers `count` items in ranges of `grain`, which should be enough work to be worth waking a thread for. */
static inline void tasks_for_ranges(const rtk_workers *workers, uint32_t count, uint32_t grain, task_range *work,
                                    void *context) {
    task_ranges ranges = {work, context, count, tasks_grain(workers, grain), 0};
    tasks_run(workers, count / ranges.grain, tasks_take_ranges, &ranges);
}

#endif
