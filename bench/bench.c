/* Running one case: its options, and its results. */
#include "bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_RESULTS = 32 };

struct bench {
    const bench_case *chosen;
    char **arguments; /* Those after the case's name, then null. */
    bool json;
    struct {
        const char *key;
        double value;
        char text[17]; /* Printed in place of the value, unless empty. */
    } results[MAX_RESULTS];
    size_t result_count; /* May pass MAX_RESULTS, which fails the run. */
};

static double seconds_on(clockid_t clock) {
    struct timespec now = {0};
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double bench_cpu_seconds(void) { return seconds_on(CLOCK_PROCESS_CPUTIME_ID); }

double bench_wall_seconds(void) { return seconds_on(CLOCK_MONOTONIC); }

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

bool bench_choose(bench *self, const char *name, const char *const *words, size_t *index) {
    char **kept = self->arguments;
    for (char **at = self->arguments; *at; at++) {
        if (strcmp(*at, name) != 0) {
            *kept++ = *at;
            continue;
        }
        const char *word = *++at;
        size_t i = 0;
        while (word && words[i] && strcmp(words[i], word) != 0) i++;
        if (!word || !words[i]) {
            (void)bench_error(self, BENCH_BAD_INPUT, "%s is %s; use retick-bench %s %s [--json]", name,
                              word ? word : "missing its value", self->chosen->name, self->chosen->arguments);
            return false;
        }
        *index = i;
    }
    *kept = NULL;
    return true;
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

void bench_result_hash(bench *self, const char *key, uint64_t hash) {
    const size_t index = self->result_count;
    bench_result(self, key, 0);
    if (index < MAX_RESULTS)
        (void)snprintf(self->results[index].text, sizeof self->results[index].text, "%016" PRIx64, hash);
}

static int print_results(const bench *self) {
    if (self->result_count > MAX_RESULTS) return bench_error(self, BENCH_FAILED, "over %d results", MAX_RESULTS);
    for (size_t i = 0; i < self->result_count; i++)
        if (!isfinite(self->results[i].value))
            return bench_error(self, BENCH_FAILED, "%s is not finite; give the case more work", self->results[i].key);

    (void)printf(self->json ? "{\"name\": \"%s\"" : "%s", self->chosen->name);
    for (size_t i = 0; i < self->result_count; i++) {
        (void)printf(self->json ? ", \"%s\": " : "\n  %-28s ", self->results[i].key);
        if (self->results[i].text[0])
            (void)printf(self->json ? "\"%s\"" : "%s", self->results[i].text);
        else
            (void)printf(self->json ? "%.8g" : "%.6g", self->results[i].value);
    }
    (void)puts(self->json ? "}" : "");
    return fflush(stdout) == 0 ? BENCH_OK : bench_error(self, BENCH_FAILED, "can't write the results");
}

int bench_run(const bench_case *chosen, char **arguments) {
    bench self = {.chosen = chosen, .arguments = arguments};
    const int status = chosen->run(&self);
    return status == BENCH_OK ? print_results(&self) : status;
}
