/* Running retick-bench, and reading its JSON. */
#ifndef REPLICATE_BENCH_H
#define REPLICATE_BENCH_H

#include <string.h>

#include "support/program.h"

#define bench_run(status, ...) program_finish(program_start(RETICK_BENCH_PROGRAM, __VA_ARGS__), status)

static inline double result_of(const program *run, const char *key) {
    const char *found = strstr(run->out, key);
    assert_non_null(found);
    return strtod(found + strlen(key) + strlen("\":"), NULL);
}

#endif
