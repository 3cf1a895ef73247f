/* cmocka, with the headers that it needs first, and assertions on real numbers. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

/* A failed cmocka assertion never returns, but its header doesn't say so, and the analyser would walk on. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_false
#undef assert_non_null
#undef assert_null
#undef fail
#undef skip
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_null(pointer) assert_true((pointer) == NULL)
#define fail() abort()
#define skip() abort()
#endif

static inline void check_between(double value, double low, double high, const char *text, const char *file, int line) {
    if (value >= low && value <= high) return;
    print_error("%s is %.9g, outside %.9g to %.9g\n", text, value, low, high);
    _fail(file, line);
}

/* Unlike cmocka's assert_float_equal, these fail on NaN. */
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_at_most(value, most) assert_between(value, -INFINITY, most)
#define assert_at_least(value, least) assert_between(value, least, INFINITY)
#define assert_near(value, expected, error) assert_between(value, (expected) - (error), (expected) + (error))

/* A program that ends with this shows as skipped. cmocka's own skip() leaves its program passing. */
enum { EXIT_SKIPPED = 77 };

/* Whether ../shared is there, with the outside data that may not be copied into the project. Cases that read it have a
 * program of their own, whose `main` gives EXIT_SKIPPED without it. */
static inline bool has_shared_folder(void) {
    if (access(RETICK_SHARED_DIR, R_OK) == 0) return true;
    print_message("skipped: there is no folder %s\n", RETICK_SHARED_DIR);
    return false;
}

#endif
