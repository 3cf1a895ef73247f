/* Runs real programs from a test, in a scratch folder that is the working directory meanwhile. */
#ifndef SUPPORT_PROGRAM_H
#define SUPPORT_PROGRAM_H

#include "support/test.h"

#include <stdbool.h>
#include <sys/types.h>

/* Tests are shorter under the sanitizers, where the program runs several times slower. */
#if defined(__SANITIZE_ADDRESS__)
enum { SANITIZED = 1 };
#else
enum { SANITIZED = 0 };
#endif

typedef struct program {
    pid_t pid; /* 0 once it has ended. */
    unsigned number;
    int status;
    char *out, *err; /* What it had written at the last wait. */
} program;

/* Teardown ends what is still running, and removes the folder. */
int scratch_setup(void **state);
int scratch_teardown(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

/* Both make the file's folder if need be. */
void scratch_write(const char *name, const char *text);
void scratch_write_bytes(const char *name, const void *bytes, size_t size);
/* The caller frees it. */
char *scratch_read(const char *name);
/* Links a folder of the source tree into the scratch folder, whose names have no spaces. */
void scratch_link(const char *source_path, const char *name);

/* Starts `path` with arguments that are separated by spaces. The result lasts until teardown. */
program *program_start(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Waits until either stream holds `text`, and returns what follows it. Fails if the program ends without it. */
const char *program_wait_for(program *self, const char *text);
/* Waits for the end. Fails on a crash, a sanitizer's report or a status other than `status`. */
program *program_finish(program *self, int status);
/* Sends SIGTERM, and expects a clean end. */
program *program_stop(program *self);

#define retick_start(...) program_start(RETICK_PROGRAM, __VA_ARGS__)
#define retick_run(status, ...) program_finish(retick_start(__VA_ARGS__), status)
/* Waits until a retick server or host listens. */
unsigned retick_port(program *server);
/* A UDP port of loopback that nothing used a moment ago. */
unsigned free_udp_port(void);

unsigned count_occurrences(const char *text, const char *part);
void check_contains(const char *text, const char *part, bool expected, const char *file, int line);
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)

#endif
