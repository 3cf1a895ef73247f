/* Shares a pass over a list among the workers, where the pass makes another list. That has the same order for any
 * number of workers. */
#ifndef BASE_TASK_FILTER_H
#define BASE_TASK_FILTER_H

#include <string.h>

#include "base/tasks.h"

enum { FILTER_MOST_RANGES = 64 };

/* Does the items from `begin` up to `end`, and writes at most as many results, from place `begin` on. Returns how many.
 */
typedef uint32_t task_filter(void *context, uint32_t begin, uint32_t end);

typedef struct filter_job {
    task_filter *work;
    void *context;
    uint32_t grain, counts[FILTER_MOST_RANGES];
} filter_job;

static inline void tasks_filter_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    filter_job *self = context;
    self->counts[begin / self->grain] = self->work(self->context, begin, end);
}

/* Covers `count` items in ranges of at least `grain`, then closes the gaps in `results`. Returns how many there are. */
static inline uint32_t tasks_filter(const rtk_workers *workers, uint32_t count, uint32_t grain, task_filter *work,
                                    void *context, void *results, size_t result_size) {
    grain = tasks_grain(workers, grain);
    if (workers->count == 1 || count < 2 * grain) return work(context, 0, count);
    filter_job job = {work, context, count / FILTER_MOST_RANGES < grain ? grain : count / FILTER_MOST_RANGES + 1, {0}};
    task_ranges ranges = {tasks_filter_range, &job, count, job.grain, 0};
    tasks_run(workers, count / job.grain, tasks_take_ranges, &ranges);
    uint32_t total = 0;
    for (uint32_t range = 0, begin = 0; begin < count; range++, begin += job.grain) {
        if (total != begin)
            memmove((char *)results + total * result_size, (char *)results + begin * result_size,
                    job.counts[range] * result_size);
        total += job.counts[range];
    }
    return total;
}

#endif
