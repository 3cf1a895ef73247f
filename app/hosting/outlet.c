/* Queues for standard output and standard error. A thread does the writing, because O_NONBLOCK would also change the
 * stream for every other process that shares it. */
#include "hosting/outlet.h"

#include "log.h"
#include "process.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { QUEUE_BYTES = 4 << 20 };
static const double TELLING_SECONDS = 5, PATIENCE_SECONDS = 2;

/* The positions count bytes from the start of the run, and wrap round `bytes`. */
typedef struct outlet {
    const char *name; /* Null while it isn't in use. */
    int descriptor;
    pthread_mutex_t lock;
    pthread_cond_t has_lines;
    uint64_t written, lines_end; /* Under the lock. What lies between is the thread's to write. */

    uint64_t end;    /* Past `lines_end` lies a line that isn't whole yet. */
    bool drops_line; /* The rest of the present line is dropped too. */
    uint64_t lost_lines, told_lines;
    double told_at;
    char bytes[QUEUE_BYTES];
} outlet;

static outlet outlets[2];
static outlet *log_outlet; /* Null when the log goes straight to its file. */

static uint64_t written_by(outlet *self) {
    pthread_mutex_lock(&self->lock);
    const uint64_t written = self->written;
    pthread_mutex_unlock(&self->lock);
    return written;
}

/* Once the reader has gone, nobody misses what follows. */
static void write_all(int descriptor, const char *bytes, size_t size) {
    while (size > 0) {
        const ssize_t taken = write(descriptor, bytes, size);
        if (taken >= 0) {
            bytes += taken;
            size -= (size_t)taken;
        } else if (errno == EAGAIN) {
            (void)poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return;
        }
    }
}

/* A pipe takes up to PIPE_BUF bytes in one piece, so the lines of peers that share one don't mix. */
static void *write_lines(void *user) {
    outlet *self = user;
    for (uint64_t at = 0;;) {
        pthread_mutex_lock(&self->lock);
        self->written = at;
        while (self->lines_end == at) pthread_cond_wait(&self->has_lines, &self->lock);
        const uint64_t waiting = self->lines_end - at;
        pthread_mutex_unlock(&self->lock);

        char piece[PIPE_BUF];
        size_t size = waiting < sizeof piece ? (size_t)waiting : sizeof piece;
        for (size_t i = 0; i < size; i++) piece[i] = self->bytes[(at + i) % QUEUE_BYTES];
        const char *last_break = memrchr(piece, '\n', size);
        if (last_break) size = (size_t)(last_break - piece) + 1;
        write_all(self->descriptor, piece, size);
        at += size;
    }
    return NULL;
}

/* stdio hands over a long line in several pieces. */
static ssize_t take_bytes(void *user, const char *bytes, size_t size) {
    outlet *self = user;
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < size; i++) {
        self->drops_line |= self->end - self->written == QUEUE_BYTES;
        if (!self->drops_line) self->bytes[self->end++ % QUEUE_BYTES] = bytes[i];
        if (bytes[i] != '\n') continue;
        if (self->drops_line) self->end = self->lines_end;
        self->lines_end = self->end;
        self->lost_lines += self->drops_line;
        self->drops_line = false;
    }
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->has_lines);
    return (ssize_t)size;
}

/* Signals are for the frame loop, whose sleep they cut short. */
static bool start_thread(outlet *self) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(&thread, NULL, write_lines, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started) pthread_detach(thread);
    return has_started;
}

static bool open_outlet(outlet *self, int descriptor, const char *name, FILE **stream) {
    self->descriptor = descriptor;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->has_lines, NULL);
    FILE *queued = start_thread(self) ? fopencookie(self, "w", (cookie_io_functions_t){.write = take_bytes}) : NULL;
    if (!queued) return false;
    (void)setvbuf(queued, NULL, _IOLBF, 0);
    (void)fflush(*stream);
    *stream = queued;
    self->name = name;
    self->told_at = -TELLING_SECONDS;
    return true;
}

static bool may_block(int descriptor, struct stat *status) {
    return fstat(descriptor, status) == 0 && !S_ISREG(status->st_mode);
}

void outlets_open(void) {
    struct stat output, log;
    const bool queues_output = may_block(STDOUT_FILENO, &output), queues_log = may_block(STDERR_FILENO, &log);
    /* On one terminal or pipe they share a queue, which keeps their order. */
    const bool is_shared = queues_output && queues_log && output.st_dev == log.st_dev && output.st_ino == log.st_ino;
    if (queues_log && open_outlet(&outlets[1], STDERR_FILENO, is_shared ? "output" : "standard error", &stderr))
        log_outlet = &outlets[1];
    if (is_shared && log_outlet)
        stdout = stderr;
    else if (queues_output)
        (void)open_outlet(&outlets[0], STDOUT_FILENO, "standard output", &stdout);
}

static void tell_losses(outlet *self) {
    const uint64_t count = self->lost_lines - self->told_lines;
    if (count == 0) return;
    self->told_lines = self->lost_lines;
    self->told_at = process_seconds();
    log_print("", RTK_LOG_WARNING, "%" PRIu64 " line%s of %s lost, since its reader didn't keep up", count,
              count == 1 ? "" : "s", self->name);
}

void outlets_tell_losses(void) {
    for (outlet *each = outlets; each < outlets + COUNT_OF(outlets); each++) {
        if (each->lost_lines == each->told_lines || process_seconds() < each->told_at + TELLING_SECONDS) continue;
        if (!log_outlet || log_outlet->end - written_by(log_outlet) < QUEUE_BYTES / 2) tell_losses(each);
    }
}

/* Returns how far the writing got. */
static uint64_t wait_for_reader(outlet *self) {
    uint64_t written = written_by(self);
    for (double moved_at = process_seconds();
         written < self->lines_end && process_seconds() < moved_at + PATIENCE_SECONDS;) {
        process_sleep(0.001);
        const uint64_t before = written;
        written = written_by(self);
        if (written > before) moved_at = process_seconds();
    }
    return written;
}

void outlets_wait(void) {
    for (outlet *each = outlets; each < outlets + COUNT_OF(outlets); each++)
        if (each->name) (void)wait_for_reader(each);
}

void outlets_finish(void) {
    outlet *output = &outlets[0];
    if (output->name)
        for (uint64_t at = wait_for_reader(output); at < output->lines_end; at++)
            output->lost_lines += output->bytes[at % QUEUE_BYTES] == '\n';
    /* A log that nobody reads can't be told anything. */
    if (log_outlet && wait_for_reader(log_outlet) < log_outlet->lines_end) return;
    for (outlet *each = outlets; each < outlets + COUNT_OF(outlets); each++) tell_losses(each);
    if (log_outlet) (void)wait_for_reader(log_outlet);
}

uint64_t outlets_lost_lines(void) { return outlets[0].lost_lines + outlets[1].lost_lines; }
