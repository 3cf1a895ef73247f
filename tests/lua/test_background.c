/* The Lua examples in the background material run as they are written. They are read from ../shared. */
#include "lua/game.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

/* The text from `first` up to `next`, valid until the next call. */
static const char *example(const char *first, const char *next) {
    static char page[32768];
    glob_t found;
    assert_int_equal(glob(RETICK_SHARED_DIR "/seeds/002_*.txt", 0, NULL, &found), 0);
    FILE *file = fopen(found.gl_pathv[0], "rb");
    globfree(&found);
    assert_non_null(file);
    page[fread(page, 1, sizeof page - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
    char *start = strstr(page, first);
    assert_non_null(start);
    char *end = strstr(start, next);
    assert_non_null(end);
    *end = '\0';
    return start;
}

static void a_key_asks_the_server_which_tells_everybody(void **state) {
    game *match = *state;
    char source[2048];
    (void)snprintf(
        source, sizeof source,
        "%s\nlocal written = on_rpc\n"
        "function on_rpc(name, args, from) print(name, args.amount, from) return written(name, args, from) end",
        example("-- client: ask the server", "Under the hood"));
    game_play(match, source, 2, 1);
    match->nodes[1].space = (rtk_script_key){.down = true, .just_pressed = true};
    game_run(match, 1);
    game_expect_no_errors(match);
    assert_printed(match, 0, "damage\t25\t1\n");
    assert_printed(match, 1, "damage_applied\t25\t0\n");
    assert_contains(match->nodes[2].output, "damage\t25\t1\n");
    assert_contains(match->nodes[2].output, "damage_applied\t25\t0\n");
}

static void the_actions_connect_and_later_disconnect(void **state) {
    game *match = *state;
    char source[1024];
    const int length = snprintf(source, sizeof source,
                                "function on_player_joined(id) print('joined', id) end\n"
                                "function on_player_left(id) print('left', id) end\n"
                                "if net_is_server() then return end\n%s\n",
                                example("action(\"net_connect\", {", "-- ...later"));
    (void)snprintf(source + length, sizeof source - (size_t)length, "function on_connected()\n%s\nend",
                   example("-- ...later", "The handshake"));
    match->clients_wait = true;
    game_play(match, source, 1, 2);
    assert_printed(match, 0, "joined\t1\nleft\t1\n");
}

int main(void) {
    if (!has_shared_folder()) return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        game_test(a_key_asks_the_server_which_tells_everybody),
        game_test(the_actions_connect_and_later_disconnect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
