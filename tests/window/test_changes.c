/* Shapes, models and visibility that change at run time, in the window and in a recording of it. */
#include "screen.h"

/* Each of the three starts out unseen, or seen, by the opposite of what the script then gives it. */
static const char SCENE[] = "[[entity]]\nname = \"Grown\"\nshape = { sphere = 0.001 }\nposition = [-3, 0, 0]\n"
                            "color = \"#ff0000\"\n"
                            "[[entity]]\nname = \"Dressed\"\ncolor = \"#00ff00\"\n"
                            "[[entity]]\nname = \"Gone\"\nshape = { box = [2, 2, 2] }\nposition = [3, 0, 0]\n"
                            "color = \"#0000ff\"\n";

/* The change waits for frames, since the first may be slow enough to span many ticks. */
static const char SCRIPT[] = "local frames, due = 0, math.huge\n"
                             "function on_fixed_update()\n"
                             "    if tick() ~= due then return end\n"
                             "    find('Grown'):set_shape({ box = { 2, 2, 2 } })\n"
                             "    find('Dressed'):set_model('sign.obj')\n"
                             "    find('Gone'):set_visible(false)\n"
                             "end\n"
                             "function on_update()\n"
                             "    frames = frames + 1\n"
                             "    if frames == 5 then due = tick() + 8 end\n"
                             "    if tick() >= due + 64 then quit() end\n"
                             "end\n";

static void assert_shows(const char *name, bool is_changed) {
    const picture image = read_picture(name);
    color_test *const tests[] = {is_red, is_green, is_blue};
    for (int i = 0; i < 3; i++)
        assert_int_equal(count_pixels(&image, 0, 0, image.width, image.height, tests[i]) > 50, (i < 2) == is_changed);
    stbi_image_free(image.pixels);
}

static void the_window_and_its_recording_show_the_changes(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    scratch_write("game/scene.toml", SCENE);
    scratch_write("game/main.lua", SCRIPT);
    scratch_write("game/sign.obj", "v -1 -1 1\nv 1 -1 1\nv 0 1 -1\nf 1 2 3\n");
    retick_run(0, "game --host --port any --record match.rec --screenshot live.png " SMALL_WINDOW);
    assert_shows("live.png", true);
    retick_run(0, "replay match.rec --project game --screenshot last.png " SMALL_WINDOW);
    assert_shows("last.png", true);
    retick_run(0, "replay match.rec --project game --seconds 0.001 --screenshot first.png " SMALL_WINDOW);
    assert_shows("first.png", false);
}

int main(void) {
    const struct CMUnitTest tests[] = {screen_test(the_window_and_its_recording_show_the_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
