/* The flags that write a file replace only a file of their own kind. */
#include <stdlib.h>
#include <unistd.h>

#include "support/program.h"

static const char *const FLAGS[] = {"sim game --report", "game --server --report", "sim game --record",
                                    "game --host --screenshot", "replay none.rec --screenshot"};

static void nothing_else_is_overwritten(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    scratch_write("game/main.lua", "print 'mine'");
    scratch_write("game/.luarc.json", "{\"runtime.version\": \"Lua 5.4\"}");
    scratch_write("game/texture.png", "\x89PNG\r\n\x1a\n and the rest of a picture that is someone's own work");
    retick_run(0, "keygen server.key");
    assert_int_equal(symlink("game/main.lua", "link.json"), 0);
    static const char *const FILES[] = {"game/main.lua",    "game/project.toml", "game/.luarc.json",
                                        "game/texture.png", "server.key",        "link.json"};
    for (size_t file = 0; file < sizeof FILES / sizeof *FILES; file++) {
        char *before = scratch_read(FILES[file]);
        for (size_t flag = 0; flag < sizeof FLAGS / sizeof *FLAGS; flag++) {
            assert_contains(retick_run(2, "%s %s --seconds 0", FLAGS[flag], FILES[file])->err, "choose another name");
            char *after = scratch_read(FILES[file]);
            assert_string_equal(after, before);
            free(after);
        }
        free(before);
    }
    retick_run(2, "sim game --report game/scene.toml");
    assert_int_not_equal(access("game/scene.toml", F_OK), 0);
}

static void an_earlier_run_is_replaced_by_its_own_flag_alone(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    scratch_write("out.json", "");
    for (int seed = 1; seed <= 2; seed++)
        retick_run(0, "sim game --seconds 1 --seed %d --report out.json --record out.rec", seed);
    char *report = scratch_read("out.json");
    assert_contains(report, "\"seed\": 2");
    free(report);
    assert_contains(retick_run(2, "sim game --report out.rec")->err, "isn't a report");
    assert_contains(retick_run(2, "sim game --record out.json")->err, "isn't a recording");
    assert_contains(retick_run(2, "replay out.rec --screenshot out.rec")->err, "isn't a screenshot");
    assert_contains(retick_run(2, "sim game --report both --record game/../both")->err, "both name");
    retick_run(0, "sim game --seconds 1 --report /dev/null --record /dev/null");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(nothing_else_is_overwritten),
        scratch_test(an_earlier_run_is_replaced_by_its_own_flag_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
