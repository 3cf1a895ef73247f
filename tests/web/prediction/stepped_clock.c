/* Preloaded into the retick program, it puts that on a test's clock. Time passes only in a sleep: the program writes to
 * descriptor 3 when it wants to wake, as a double, and wakes when it reads a byte from there. */
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum { TEST_DESCRIPTOR = 3 };
static const int64_t SECOND = 1000000000;

static int64_t pass(int64_t nanoseconds) {
    static _Atomic int64_t now = 1000000000;
    return atomic_fetch_add(&now, nanoseconds) + nanoseconds;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

/* A reading takes a moment, so that a loop with a deadline ends. */
EXPORTED int clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_MONOTONIC) return (int)syscall(SYS_clock_gettime, clock, time);
    const int64_t now = pass(100);
    *time = (struct timespec){now / SECOND, now % SECOND};
    return 0;
}

EXPORTED int nanosleep(const struct timespec *duration, struct timespec *left) {
    (void)left;
    const double wake = (double)pass(duration->tv_sec * SECOND + duration->tv_nsec) / (double)SECOND;
    char word;
    if (write(TEST_DESCRIPTOR, &wake, sizeof wake) != sizeof wake || read(TEST_DESCRIPTOR, &word, 1) != 1) _exit(1);
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
