/* Error messages and log lines. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "support/test.h"

enum { LONG = 4000 };

static void keep_line(void *user, rtk_log_level level, const char *line) { (void)snprintf(user, LONG, "%s", line); }

static void a_long_message_is_cut_and_the_error_is_optional(void **state) {
    rtk_error error;
    assert_int_equal(error_set(&error, RTK_LIMIT, "%4000d", 1), RTK_LIMIT);
    assert_int_equal(error.code, RTK_LIMIT);
    assert_int_equal(strlen(error.message), sizeof error.message - 1);
    assert_int_equal(error_no_memory(NULL, "a test"), RTK_NO_MEMORY);
}

static void control_characters_in_a_log_line_are_escaped(void **state) {
    char line[LONG];
    const rtk_logger logger = {keep_line, line};
    log_line(&logger, RTK_LOG_INFO, "%s", "x\n\x1b[2J\x7f\xc2\x9b %s \xc3\xa9");
    assert_string_equal(line, "x\\x0a\\x1b[2J\\x7f\\xc2\\x9b %s \xc3\xa9");

    char newlines[LONG] = {0};
    memset(newlines, '\n', LONG - 1);
    log_line(&logger, RTK_LOG_INFO, "%s", newlines);
    assert_true(strlen(line) > 1000 && strspn(line, "\\x0a") == strlen(line));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_message_is_cut_and_the_error_is_optional),
        cmocka_unit_test(control_characters_in_a_log_line_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
