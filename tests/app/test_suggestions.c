/* The program says "did you mean" only of a name that is near. */
#include "app/fixture.h"

static void a_project_is_offered_no_name_that_is_far(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"[project]\nplayer = 'Wizard'", "[prefab.Ball]", "add [prefab.Wizard] to scene.toml"},
        {"[input]\nmove = 'stick'", "", "move is \"stick\"; use "},
        {"[network]\nlag = 1", "", "unknown key \"lag\""},
        {"", "[[entity]]\nbouncy = true", "unknown key \"bouncy\""},
        {"", "[[entity]]\nprefab = 'Wizard'\n[prefab.Ball]", "Wizard"},
        {"", "[[entity]]\nname = 'Crate'\n[[entity]]\nparent = 'Table'", "Table"},
        {"[component.Score]\nn = 'int'", "[[entity]]\ncomponents = { Mana = {} }", "use \"Score\""},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        scratch_write("game/project.toml", CASES[i][0]);
        scratch_write("game/scene.toml", CASES[i][1]);
        const char *said = retick_run(2, "sim game --seconds 1")->err;
        assert_contains(said, CASES[i][2]);
        assert_lacks(said, "did you mean");
    }
}

static void a_command_line_is_offered_no_name_that_is_far(void **state) {
    (void)state;
    static const char *const LINES[] = {"game --fly", "game --lag 9", "game --name x", "run game", "test game"};
    scratch_write("game/project.toml", "");
    for (size_t i = 0; i < sizeof LINES / sizeof *LINES; i++)
        assert_lacks(retick_run(2, "%s", LINES[i])->err, "did you mean");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_project_is_offered_no_name_that_is_far),
        scratch_test(a_command_line_is_offered_no_name_that_is_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
