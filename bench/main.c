/* retick-bench: picks a case, reads its options and prints its results. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"

typedef struct bench_case {
    const char *name;
    int (*run)(bench *self);
    const char *arguments, *summary;
} bench_case;

static const bench_case CASES[] = {
    {"ease", bench_ease, "[--count N] [--max-angle DEG]", "eases transforms, against a loop of cglm's lerp and slerp"},
    {"character", bench_character, "[--count N]",
     "steps characters on a triangle mesh, against Jolt's CharacterVirtual"},
    {"fanout", bench_fanout, "[--clients N] [--bodies N] [--moving PCT] [--visible N] [--predict 0|1] [--snapshots N]",
     "sends snapshots to many clients, against only encrypting and sending their bytes"},
    {"forecast", bench_forecast, "[--rtt MS] [--loss PCT] [--send-rate N] [--rate PER_S] [--pause S] [--ramp S]",
     "throws bodies in each forecast mode, and measures their error against interpolation's"},
    {"trace", bench_trace, "FILE [--position-step M] [--rotation-error DEG] [--ack-lag N]",
     "plays a motion trace through a server and a client, and counts the bytes"},
    {"rollback", bench_rollback, "[--samples N]",
     "rolls a player back 8 ticks among 1,000 bodies, against replaying the whole Jolt world"},
    {"jolt", bench_jolt, "[--sleepers N]", "ticks 8 balls beside sleeping cubes, against the balls alone"},
};

enum { CASE_COUNT = sizeof CASES / sizeof CASES[0], MAX_RESULTS = 32 };

struct bench {
    const bench_case *chosen;
    char **arguments; /* Those after the case's name, then null. */
    bool json;
    struct {
        const char *key;
        double value;
    } results[MAX_RESULTS];
    size_t result_count; /* May pass MAX_RESULTS, which fails the run. */
};

double bench_cpu_seconds(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int bench_error(const bench *self, int status, const char *format, ...) {
    (void)fprintf(stderr, "retick-bench %s: ", self->chosen->name);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    return status;
}

static int read_number(const bench *self, const bench_option *option, const char *text) {
    char *end = NULL;
    const double value = text ? strtod(text, &end) : 0;
    const bool is_number = text && end != text && *end == '\0' && (!option->whole || value == floor(value));
    if (is_number && value >= option->low && value <= option->high) {
        *option->value = value;
        return BENCH_OK;
    }
    return bench_error(self, BENCH_BAD_INPUT, "%s is %s; use a %snumber from %.10g to %.10g", option->name,
                       text ? text : "missing its value", option->whole ? "whole " : "", option->low, option->high);
}

static int usage_error(const bench *self, const char *cause, const char *argument) {
    return bench_error(self, BENCH_BAD_INPUT, "%s%s; use retick-bench %s %s [--json]", cause, argument,
                       self->chosen->name, self->chosen->arguments);
}

bool bench_parse(bench *self, const bench_option *options, size_t option_count, const char **file) {
    const char *plain = NULL;
    int status = BENCH_OK;
    for (char **at = self->arguments; status == BENCH_OK && *at; at++) {
        size_t i = 0;
        while (i < option_count && strcmp(options[i].name, *at) != 0) i++;
        if (i < option_count)
            status = read_number(self, &options[i], *++at);
        else if (strcmp(*at, "--json") == 0)
            self->json = true;
        else if (**at == '-')
            status = usage_error(self, "unknown option ", *at);
        else if (!file || plain)
            status = usage_error(self, "unexpected argument ", *at);
        else
            plain = *at;
    }
    if (status == BENCH_OK && file && !plain) status = usage_error(self, "the file is missing", "");
    if (file) *file = plain;
    return status == BENCH_OK;
}

void bench_result(bench *self, const char *key, double value) {
    const size_t index = self->result_count++;
    if (index >= MAX_RESULTS) return;
    self->results[index].key = key;
    self->results[index].value = value;
}

static int print_results(const bench *self) {
    if (self->result_count > MAX_RESULTS) return bench_error(self, BENCH_FAILED, "over %d results", MAX_RESULTS);
    for (size_t i = 0; i < self->result_count; i++)
        if (!isfinite(self->results[i].value))
            return bench_error(self, BENCH_FAILED, "%s is not finite; give the case more work", self->results[i].key);

    (void)printf(self->json ? "{\"name\": \"%s\"" : "%s", self->chosen->name);
    for (size_t i = 0; i < self->result_count; i++)
        (void)printf(self->json ? ", \"%s\": %.8g" : "\n  %-28s %.6g", self->results[i].key, self->results[i].value);
    (void)puts(self->json ? "}" : "");
    return fflush(stdout) == 0 ? BENCH_OK : bench_error(self, BENCH_FAILED, "can't write the results");
}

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
    for (size_t i = 0; i < CASE_COUNT; i++) {
        if (strcmp(name, CASES[i].name) != 0) continue;
        bench self = {.chosen = &CASES[i], .arguments = argv + 2};
        const int status = CASES[i].run(&self);
        return status == BENCH_OK ? print_results(&self) : status;
    }
    if (argc > 1) (void)fprintf(stderr, "retick-bench: there is no case named \"%s\"\n", name);
    print_usage(stderr);
    return BENCH_BAD_INPUT;
}
