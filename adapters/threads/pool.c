/* A pool in which each worker has a thread and a place for one task. */
#include "retick/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

/* A tick's jobs come microseconds apart, and waking a thread takes tens of them. So a thread looks this many times, for
 * about 0.1 ms, before it sleeps. It yields between looks, in case the thread that it waits for needs its core. */
enum { LOOKS_BEFORE_SLEEP = 200 };
/* Some systems give a thread less than Jolt needs. */
enum { STACK_BYTES = 2 << 20 };

typedef enum phase { IDLE, OFFERED, RUNNING, QUITTING } phase;

typedef struct pool_thread {
    _Atomic phase phase;
    rtk_task *task;
    void *context;
    uint32_t worker;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} pool_thread;

typedef struct pool {
    rtk_workers table;
    rtk_allocator allocator;
    uint32_t started;
    pool_thread threads[]; /* Worker 1's is the first. */
} pool;

static void set_phase(pool_thread *self, phase next) {
    pthread_mutex_lock(&self->mutex);
    self->phase = next;
    pthread_mutex_unlock(&self->mutex);
    pthread_cond_broadcast(&self->changed);
}

static void wait_while(pool_thread *self, phase present) {
    for (int i = 0; i < LOOKS_BEFORE_SLEEP; i++) {
        if (self->phase != present) return;
        sched_yield();
    }
    pthread_mutex_lock(&self->mutex);
    while (self->phase == present) pthread_cond_wait(&self->changed, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
}

static bool take_offer(pool_thread *self, phase next) {
    phase offered = OFFERED;
    return atomic_compare_exchange_strong(&self->phase, &offered, next);
}

static void *serve(void *argument) {
    pool_thread *self = argument;
    for (;;) {
        wait_while(self, IDLE);
        if (self->phase == QUITTING) return NULL;
        if (!take_offer(self, RUNNING)) continue;
        self->task(self->context, self->worker);
        set_phase(self, IDLE);
    }
}

static void *enqueue_task(void *table_self, rtk_task *task, void *context, uint32_t worker) {
    pool *self = table_self;
    if (worker == 0 || worker > self->started) return NULL;
    pool_thread *chosen = &self->threads[worker - 1];
    chosen->task = task;
    chosen->context = context;
    set_phase(chosen, OFFERED);
    return chosen;
}

/* A task that hasn't started is taken back, so a busy machine never holds up a tick for a thread that has no work. */
static void finish_task(void *table_self, void *enqueued) {
    (void)table_self;
    if (!take_offer(enqueued, IDLE)) wait_while(enqueued, RUNNING);
}

/* Returns an errno value. */
static int start_thread(pool *self) {
    pool_thread *added = &self->threads[self->started];
    *added = (pool_thread){
        .worker = self->started + 1, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int failure = pthread_create(&added->thread, &attributes, serve, added);
    pthread_attr_destroy(&attributes);
    self->started += failure == 0;
    return failure;
}

/* The threads block signals, which then reach the program's own. */
static int start_threads(pool *self) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = 0;
    while (!failure && self->started + 1 < self->table.count) failure = start_thread(self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

rtk_result rtk_threads_create(uint32_t count, const rtk_allocator *allocator, rtk_workers **workers, rtk_error *error) {
    if (count < 1 || count > RTK_MAX_WORKERS)
        return error_set(error, RTK_INVALID, "the count of workers is %u; use 1 to %d", count, RTK_MAX_WORKERS);
    const rtk_allocator chosen = memory_allocator(allocator);
    pool *self = memory_new(&chosen, 1, sizeof *self + (count - 1) * sizeof(pool_thread));
    if (!self) return error_no_memory(error, "the workers");
    self->table = (rtk_workers){sizeof self->table, count, self, enqueue_task, finish_task};
    self->allocator = chosen;
    const int failure = start_threads(self);
    if (failure) {
        rtk_threads_destroy(&self->table);
        return error_set(error, RTK_LIMIT, "%u workers can't be started: %s; use fewer", count, strerror(failure));
    }
    *workers = &self->table;
    return RTK_OK;
}

void rtk_threads_destroy(rtk_workers *workers) {
    if (!workers) return;
    pool *self = workers->self;
    for (pool_thread *each = self->threads; each < self->threads + self->started; each++) {
        set_phase(each, QUITTING);
        pthread_join(each->thread, NULL);
        pthread_cond_destroy(&each->changed);
        pthread_mutex_destroy(&each->mutex);
    }
    const rtk_allocator allocator = self->allocator;
    memory_free(&allocator, self);
}
