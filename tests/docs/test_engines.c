/* Runs the program that extra.cmake builds from the blocks of docs/engines.md. */
#include "support/program.h"

#include <string.h>

static void the_program_prints_what_the_page_says(void **state) {
    (void)state;
    char *page = scratch_read(RETICK_SOURCE_DIR "/docs/engines.md");
    /* No block may escape being built or compared. */
    assert_int_equal(count_occurrences(page, "```"), 2 * (count_occurrences(page, "```c\n") + 2));
    assert_contains(page, "```cmake\n");
    char *expected = strstr(page, "```text\n");
    assert_non_null(expected);
    expected += strlen("```text\n");
    expected[strcspn(expected, "`")] = '\0';
    assert_string_equal(program_finish(program_start(SAMPLE_PROGRAM, "%s", ""), 0)->out, expected);
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(the_program_prints_what_the_page_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
