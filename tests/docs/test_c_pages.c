/* Runs the programs that extra.cmake builds from the blocks of the pages on C. */
#include "support/program.h"

#include <string.h>

static void assert_prints_what_its_page_says(const char *program_path, const char *page_path) {
    char *page = scratch_read(page_path);
    /* No block may escape being built or compared. */
    assert_int_equal(count_occurrences(page, "```"), 2 * (count_occurrences(page, "```c\n") + 2));
    assert_contains(page, "```cmake\n");
    char *expected = strstr(page, "```text\n");
    assert_non_null(expected);
    expected += strlen("```text\n");
    expected[strcspn(expected, "`")] = '\0';
    assert_string_equal(program_finish(program_start(program_path, "%s", ""), 0)->out, expected);
    free(page);
}

static void getting_started_prints_what_the_page_says(void **state) {
    (void)state;
    assert_prints_what_its_page_says(GAME_PROGRAM, RETICK_SOURCE_DIR "/docs/guide/first-game-c.md");
}

static void the_common_tasks_print_what_the_page_says(void **state) {
    (void)state;
    assert_prints_what_its_page_says(TASKS_PROGRAM, RETICK_SOURCE_DIR "/docs/reference/c-tasks.md");
}

static void easing_prints_what_the_page_says(void **state) {
    (void)state;
    assert_prints_what_its_page_says(SMOOTH_PROGRAM, RETICK_SOURCE_DIR "/docs/reference/easing.md");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(getting_started_prints_what_the_page_says),
                                       scratch_test(the_common_tasks_print_what_the_page_says),
                                       scratch_test(easing_prints_what_the_page_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
