/* What the program takes from the operating system: time, chance, and the request to stop. */
#include "process.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted, terminated;

/* The kernel never lets a signal's default action end process 1, as a server is in a container. There it exits with
 * the status that a shell would report. */
static void request_stop(int signal_number) {
    enum { KILLED_STATUS = 128 };
    volatile sig_atomic_t *has_come = signal_number == SIGINT ? &interrupted : &terminated;
    if (*has_come) {
        (void)signal(signal_number, SIG_DFL);
        (void)raise(signal_number);
        _exit(KILLED_STATUS + signal_number);
    }
    *has_come = 1;
}

void process_catch_signals(void) {
    const struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_NODEFER | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A match goes on when whatever reads its output doesn't. */
    (void)signal(SIGPIPE, SIG_IGN);
}

bool process_should_stop(void) { return interrupted || terminated; }

static double seconds_of(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double process_seconds(void) { return seconds_of(CLOCK_MONOTONIC); }
double process_unix_seconds(void) { return seconds_of(CLOCK_REALTIME); }

void process_sleep(double seconds) {
    if (!(seconds > 0)) return;
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

uint64_t process_fresh_seed(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t mixed = ((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) ^ (uint64_t)getpid() << 32;
    /* The monitor shows it, and project.toml takes one of at most 53 bits. */
    return mixed % (1ULL << 53);
}
