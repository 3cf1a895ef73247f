/* retick-bench: picks a case. */
#include <stdio.h>
#include <string.h>

#include "bench.h"

static const bench_case CASES[] = {
    {"ease", bench_ease, "[--count N] [--max-angle DEG]", "eases transforms, against a loop of cglm's lerp and slerp"},
    {"character", bench_character, "[--count N]",
     "steps characters on a triangle mesh, against Jolt's CharacterVirtual"},
    {"fanout", bench_fanout,
     "[--clients N] [--bodies N] [--moving PCT] [--visible N] [--predict 0|1] [--crowd N] [--cap 0|1] [--snapshots N] "
     "[--workers N]",
     "sends snapshots to many clients, against only encrypting and sending their bytes"},
    {"tick", bench_tick, "[--scene flying|floor|heap] [--bodies N] [--ticks N] [--workers N]",
     "runs whole server ticks with one client, against plain Jolt stepping the same bodies"},
    {"capacity", bench_capacity, "[--game cubes|arena|soccer|movers|ring|course] [--matches N] [--workers N]",
     "times the frames of one server that holds many matches of an example's kind"},
    {"forecast", bench_forecast, "[--rtt MS] [--loss PCT] [--send-rate N] [--rate PER_S] [--pause S] [--ramp S]",
     "throws bodies in each forecast mode, and measures their error against interpolation's"},
    {"trace", bench_trace, "FILE [--position-step M] [--rotation-error DEG] [--ack-lag N]",
     "plays a motion trace through a server and a client, and counts the bytes"},
    {"rollback", bench_rollback, "[--samples N]",
     "rolls a player back 8 ticks among 1,000 bodies, against replaying the whole Jolt world"},
    {"prediction", bench_prediction, "[--player 0|1|2] [--samples N]",
     "ticks and rolls back a ball, a character or a car among those bodies, for comparing with the browser"},
    {"jolt", bench_jolt, "[--sleepers N]", "ticks 8 balls beside sleeping cubes, against the balls alone"},
};

enum { CASE_COUNT = sizeof CASES / sizeof CASES[0] };

static void print_usage(FILE *stream) {
    (void)fputs("usage: retick-bench NAME [options] [--json]\n       retick-bench --list\n\n", stream);
    for (size_t i = 0; i < CASE_COUNT; i++)
        (void)fprintf(stream, "  %s %s\n      %s\n", CASES[i].name, CASES[i].arguments, CASES[i].summary);
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--help") == 0) {
        print_usage(stdout);
        return BENCH_OK;
    }
    if (strcmp(name, "--list") == 0) {
        for (size_t i = 0; i < CASE_COUNT; i++) (void)puts(CASES[i].name);
        return BENCH_OK;
    }
    for (size_t i = 0; i < CASE_COUNT; i++)
        if (strcmp(name, CASES[i].name) == 0) return bench_run(&CASES[i], argv + 2);
    if (argc > 1) (void)fprintf(stderr, "retick-bench: there is no case named \"%s\"\n", name);
    print_usage(stderr);
    return BENCH_BAD_INPUT;
}
