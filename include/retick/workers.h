/* Lends a peer the game's threads. Retick starts none of its own; retick/threads.h has a pool for a game that lacks
 * one. */
#ifndef RETICK_WORKERS_H
#define RETICK_WORKERS_H

#include "retick/base.h"

enum { RTK_MAX_WORKERS = 64 };

/// One worker's share of a job. It takes what work is left, so it may start late, and then returns at once.
typedef void rtk_task(void *context, uint32_t worker);

/// The peer's own thread is worker 0. For each job it enqueues up to `count` - 1 tasks, works too, and finishes them
/// all. No task outlasts the call into Retick that made it. Results are the same bits for any `count`.
typedef struct rtk_workers {
    uint32_t size;  ///< sizeof(rtk_workers)
    uint32_t count; ///< 1 to RTK_MAX_WORKERS, the peer's own thread included.
    void *self;
    /// Has any thread call `task(context, worker)` once. `worker` is from 1, and no two unfinished tasks share one.
    /// It needs 256 KiB of stack. Returns what to give `finish_task`. A system that is full may return null and never
    /// call the task.
    void *(*enqueue_task)(void *self, rtk_task *task, void *context, uint32_t worker);
    /// Returns once that task has returned, or is sure never to start. It may run the task itself.
    void (*finish_task)(void *self, void *enqueued);
} rtk_workers;

#endif
