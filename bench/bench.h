/* What a benchmark case gets from retick-bench: its options, a clock, and a place for results. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Exit statuses, which a case returns. */
enum { BENCH_OK = 0, BENCH_FAILED = 1, BENCH_BAD_INPUT = 2 };

typedef struct bench bench;

typedef struct bench_case {
    const char *name;
    int (*run)(bench *self);
    const char *arguments, *summary;
} bench_case;

/* `arguments` are those after the case's name, then null. Returns the exit status. */
int bench_run(const bench_case *chosen, char **arguments);

/* An option that takes a number. `value` holds the default beforehand. */
typedef struct bench_option {
    const char *name; /* Such as "--clients". */
    double *value;
    double low, high;
    bool whole;
} bench_option;

/* Takes an option whose value is one of `words`, which end in null, off the command line. Call it before bench_parse.
 * `index` holds the default beforehand. On false the error has been printed. */
bool bench_choose(bench *self, const char *name, const char *const *words, size_t *index);

/* Reads the command line; every case calls it. `file` takes the one plain argument, and is null for a case
 * that has none. On false the error has been printed, and the case returns BENCH_BAD_INPUT. */
bool bench_parse(bench *self, const bench_option *options, size_t option_count, const char **file);

/* CPU time of this process, user and system. */
double bench_cpu_seconds(void);
/* A steady clock, for work that several threads share. */
double bench_wall_seconds(void);

/* Results are printed in this order once the case returns BENCH_OK. `key` must outlive the case. */
void bench_result(bench *self, const char *key, double value);
/* A result that is printed as 16 hexadecimal digits. */
void bench_result_hash(bench *self, const char *key, uint64_t hash);

/* Prints a line to standard error, and returns `status`. */
int bench_error(const bench *self, int status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* The cases. Each has a file of its name, and a line in the table in main.c. */
int bench_ease(bench *self);
int bench_capacity(bench *self);
int bench_character(bench *self);
int bench_fanout(bench *self);
int bench_forecast(bench *self);
int bench_tick(bench *self);
int bench_trace(bench *self);
int bench_jolt(bench *self);
int bench_rollback(bench *self);
int bench_prediction(bench *self);

#ifdef __cplusplus
}
#endif

#endif
