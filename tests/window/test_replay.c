/* A recording made in the window, and played there. */
#include "screen.h"

static const char SCRIPT[] = "function on_input()\n"
                             "    if is_key_down('d') then print('held') else print('free') end\n"
                             "    return { push = is_key_down('d') and 1 or 0 }\n"
                             "end\n"
                             "function on_fixed_update()\n"
                             "    for _, ball in ipairs(players()) do\n"
                             "        ball:add_force({ x = ball:input().push * 100, y = 0, z = 0 })\n"
                             "    end\n"
                             "end\n";

static void keys_are_replayed_and_the_avatar_is_drawn_without_the_project(void **state) {
    (void)state;
    scratch_write("game/project.toml",
                  "[project]\nplayer = \"Ball\"\n[physics]\ngravity = [0, 0, 0]\n[input]\npush = \"float\"\n");
    scratch_write("game/scene.toml",
                  "[prefab.Ball]\nbody = \"dynamic\"\nshape = { box = [4, 4, 4] }\nmass = 10\ncolor = \"#ff0000\"\n");
    scratch_write("game/main.lua", SCRIPT);
    program *host = retick_start("game --host --port any --record match.rec " SMALL_WINDOW);
    program_wait_for(host, "free");
    xdotool("mousemove 160 120 keydown d");
    program_wait_for(host, "held");
    program_stop(host);
    xdotool("keyup d");

    const program *check = retick_run(0, "replay match.rec --headless --check --project game");
    assert_contains(check->out, "held");
    assert_contains(check->err, "every pose and explanation is the same");

    retick_run(0, "replay match.rec --screenshot last.png " SMALL_WINDOW);
    const picture last = read_picture("last.png");
    const stbi_uc *middle = last.pixels + (size_t)3 * (size_t)(last.height / 2 * last.width + last.width / 2);
    assert_true(middle[0] > 2 * middle[1] && middle[0] > 2 * middle[2]);
    stbi_image_free(last.pixels);
}

int main(void) {
    const struct CMUnitTest tests[] = {screen_test(keys_are_replayed_and_the_avatar_is_drawn_without_the_project)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
