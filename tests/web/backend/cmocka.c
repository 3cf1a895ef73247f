/* The part of cmocka's library that the backend's tests call, for WebAssembly. With no longjmp there, the first failure
 * ends the program. */
#include <stdio.h>
#include <string.h>

#include "support/test.h"

typedef LargestIntegralType number;

static void print_to(FILE *file, const char *format, va_list arguments) {
    (void)vfprintf(file, format, arguments);
    (void)fflush(file);
}

void print_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_to(stdout, format, arguments);
    va_end(arguments);
}

void print_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_to(stderr, format, arguments);
    va_end(arguments);
}

void _fail(const char *file, int line) {
    print_error("%s:%d: error: Failure!\n", file, line);
    _Exit(EXIT_FAILURE);
}

#define REQUIRE(condition, ...) ((condition) ? (void)0 : (print_error(__VA_ARGS__), _fail(file, line)))

void _assert_true(number result, const char *expression, const char *file, int line) {
    REQUIRE(result, "%s\n", expression);
}

void _assert_int_equal(number a, number b, const char *file, int line) {
    REQUIRE(a == b, "%llu != %llu\n", (unsigned long long)a, (unsigned long long)b);
}

void _assert_int_not_equal(number a, number b, const char *file, int line) {
    REQUIRE(a != b, "both are %llu\n", (unsigned long long)a);
}

void _assert_in_range(number value, number minimum, number maximum, const char *file, int line) {
    REQUIRE(value >= minimum && value <= maximum, "%llu is out of range\n", (unsigned long long)value);
}

void _assert_string_equal(const char *a, const char *b, const char *file, int line) {
    REQUIRE(strcmp(a, b) == 0, "\"%s\" != \"%s\"\n", a, b);
}

void _assert_memory_equal(const void *a, const void *b, size_t size, const char *file, int line) {
    REQUIRE(memcmp(a, b, size) == 0, "the %zu bytes differ\n", size);
}

static void run_fixture(CMFixtureFunction fixture, void **state) {
    if (fixture) assert_int_equal(fixture(state), 0);
}

int _cmocka_run_group_tests(const char *group, const struct CMUnitTest *tests, size_t num_tests,
                            CMFixtureFunction setup, CMFixtureFunction teardown) {
    void *shared = NULL;
    run_fixture(setup, &shared);
    for (const struct CMUnitTest *test = tests; test < tests + num_tests; test++) {
        void *state = shared ? shared : test->initial_state;
        print_message("[ RUN      ] %s\n", test->name);
        run_fixture(test->setup_func, &state);
        test->test_func(&state);
        run_fixture(test->teardown_func, &state);
    }
    run_fixture(teardown, &shared);
    print_message("[  PASSED  ] %zu of %s\n", num_tests, group);
    return 0;
}
