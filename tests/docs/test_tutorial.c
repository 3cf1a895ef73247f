/* Follows docs/guide/first-game-lua.md as a reader does: each block goes where its first line says, and the game is
 * run. */
#include "support/program.h"

#include <stdio.h>
#include <string.h>

/* Cuts `*text` at `separator`, and returns what came before. `*text` is null once there is no more. */
static char *cut(char **text, const char *separator) {
    char *before = *text, *at = strstr(before, separator);
    *text = at ? at + strlen(separator) : NULL;
    if (at) *at = '\0';
    return before;
}

static void write_joined(const char *path, const char *before, const char *code, const char *after) {
    char *text;
    assert_true(asprintf(&text, "%s%s%s", before, code, after) > 0);
    scratch_write(path, text);
    free(text);
}

static void replace_function(const char *path, char *old, const char *name, const char *code) {
    char opening[128];
    (void)snprintf(opening, sizeof opening, "function %s(", name);
    assert_int_equal(count_occurrences(old, opening), 1);
    const char *before = cut(&old, opening);
    assert_non_null(old);
    cut(&old, "\nend\n");
    assert_non_null(old);
    write_joined(path, before, code, old);
}

/* The first line is a comment: "FILE", "FILE, at the end" or "FILE, in place of FUNCTION". */
static void place_block(char *code) {
    static const char IN_PLACE[] = "in place of ";
    char *where = cut(&code, "\n"), path[128];
    cut(&where, " ");
    assert_non_null(code);
    assert_non_null(where);
    (void)snprintf(path, sizeof path, "bumpers/%s", cut(&where, ", "));
    if (!where) {
        scratch_write(path, code);
        return;
    }
    char *old = scratch_read(path);
    if (strncmp(where, IN_PLACE, strlen(IN_PLACE)) == 0) {
        replace_function(path, old, where + strlen(IN_PLACE), code);
    } else {
        assert_string_equal(where, "at the end");
        write_joined(path, old, code, "");
    }
    free(old);
}

/* Returns how many matches it played. Commands that wait for a person are left out. */
static unsigned run_commands(char *lines) {
    unsigned matches = 0;
    while (lines) {
        const char *line = cut(&lines, "\n");
        const bool is_match = strstr(line, "retick sim ") == line;
        if (!is_match && strstr(line, "retick new ") != line) continue;
        const program *run = retick_run(0, "%s", line + strlen("retick "));
        if (!is_match) continue;
        assert_contains(run->out, "[server] Player ");
        assert_contains(run->out, "[client 2] Player ");
        matches++;
    }
    return matches;
}

static void the_game_runs_after_every_step_and_a_bot_wins_it(void **state) {
    (void)state;
    char *page = scratch_read(RETICK_SOURCE_DIR "/docs/guide/first-game-lua.md"), *steps = page;
    unsigned blocks = 0, matches = 0;
    const unsigned blocks_on_page = count_occurrences(page, "```lua") + count_occurrences(page, "```toml");
    cut(&steps, "\n## ");
    while (steps) {
        char *step = cut(&steps, "\n## ");
        for (cut(&step, "```"); step; cut(&step, "```")) {
            char *block = cut(&step, "```");
            const char *language = cut(&block, "\n");
            assert_non_null(step);
            assert_non_null(block);
            if (strcmp(language, "sh") == 0) {
                matches += run_commands(block);
            } else {
                place_block(block);
                blocks++;
            }
        }
        retick_run(0, "sim bumpers --clients 2 --seconds 2 --rtt 60");
    }
    free(page);
    assert_int_equal(blocks, blocks_on_page);
    assert_at_least(matches, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(the_game_runs_after_every_step_and_a_bot_wins_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
