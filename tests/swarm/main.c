/* retick-swarm FIRST [COUNT]: plays the matches of those seeds. A single one shows its settings and its log. */
#include <inttypes.h>
#include <retick/threads.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "swarm/swarm.h"

/* No match takes a hundredth of this. */
enum { HANG_SECONDS = 300 };

static char repeat[4200];

static void say_how_to_repeat(int signal_number) {
    if (write(STDOUT_FILENO, repeat, strlen(repeat)) < 0 || signal(signal_number, SIG_DFL) == SIG_ERR) _exit(1);
    (void)raise(signal_number);
}

/* The sanitizers then end the program by a signal too. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): they look for these names. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) { return "abort_on_error=1"; }
__attribute__((visibility("default"))) const char *__ubsan_default_options(void) { return "abort_on_error=1"; }
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool read_number(const char *text, uint64_t *number) {
    char *end;
    *number = strtoull(text, &end, 0);
    return end != text && *end == '\0';
}

/* 0 when it isn't set. */
static uint32_t number_in(const char *variable) {
    uint64_t number = 0;
    const char *text = getenv(variable);
    return text && read_number(text, &number) ? (uint32_t)number : 0;
}

int main(int argument_count, char **arguments) {
    uint64_t first = 0, count = 1, failed = 0;
    if (argument_count < 2 || argument_count > 3 || !read_number(arguments[1], &first) ||
        (argument_count == 3 && !read_number(arguments[2], &count))) {
        (void)fputs("usage: retick-swarm FIRST_SEED [COUNT]\n", stderr);
        return 2;
    }
    rtk_workers *workers = NULL;
    rtk_error error;
    if (getenv("SWARM_WORKERS") && rtk_threads_create(number_in("SWARM_WORKERS"), NULL, &workers, &error) != RTK_OK) {
        (void)fprintf(stderr, "SWARM_WORKERS: %s\n", error.message);
        return 2;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)signal(SIGABRT, say_how_to_repeat);
    (void)signal(SIGALRM, say_how_to_repeat);
#ifndef __SANITIZE_ADDRESS__
    (void)signal(SIGSEGV, say_how_to_repeat);
#endif
    for (uint64_t seed = first; seed - first < count; seed++) {
        swarm_plan plan = swarm_plan_of(seed);
        /* Leaving out features and faults, one at a time, narrows a failure down. */
        plan.features &= ~number_in("SWARM_WITHOUT_FEATURES");
        plan.faults &= ~number_in("SWARM_WITHOUT_FAULTS");
        plan.def.workers = workers;
        plan.verbose = argument_count == 2;
        if (plan.verbose)
            printf("features %#x, faults %#x, %u clients, %u crates, %u ticks and %u snapshots a second, max_kbps %u\n",
                   plan.features, plan.faults, plan.clients, plan.crates, plan.def.tick_rate, plan.def.send_rate,
                   plan.def.max_kbps);
        (void)snprintf(repeat, sizeof repeat, "    to repeat it: %s %" PRIu64 "\n", arguments[0], seed);
        alarm(HANG_SECONDS);
        char failure[1024];
        if (swarm_run(&plan, failure)) continue;
        printf("seed %" PRIu64 " failed: %s\n%s", seed, failure, repeat);
        failed++;
    }
    rtk_threads_destroy(workers);
    printf("%" PRIu64 " of %" PRIu64 " seeds passed\n", count - failed, count);
    return failed > 0;
}
