/* Slips in a script or scene that would else do the wrong thing, or nothing, without a word. */
#include "app/fixture.h"

/* Runs the script with a character `hero`, on a server and as many clients. */
static const program *run_script(int status, int clients, const char *script) {
    char whole[2048];
    (void)snprintf(whole, sizeof whole, "local hero = spawn { character = {}, components = { Bag = {} } }\n%s", script);
    write_ball_game(whole);
    scratch_write("game/project.toml", BALL_PROJECT "[component.Bag]\naim = 'vec2'\nturn = 'quat'\n");
    return retick_run(status, "sim game --clients %d --seconds 2", clients);
}

static void a_vector_of_the_wrong_type_is_refused(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"hero:move(vec2(0, 1))", "direction needs a vec3, but got a vec2; v:to_ground() makes one"},
        {"hero:move(vec3(), false, { forward = vec2(0, 1) })", "forward needs a vec3, but got a vec2"},
        {"hero:move(vec3(), { crouch = true })", "jump is a table; the options come after it"},
        {"hero:set_rotation(vec3(0, 1.57, 0))", "rotation needs a quat, but got a vec3"},
        {"hero:set_velocity(quat())", "velocity needs a vec3, but got a quat"},
        {"spawn { position = vec2(1, 2) }", "position needs a vec3, but got a vec2"},
        {"hero:set('Bag', { aim = vec3(1, 0, 0) })", "aim needs a vec2, but got a vec3; v:to_stick()"},
        {"hero:set('Bag', { turn = hero:position() })", "turn needs a quat, but got a vec3"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char script[256];
        (void)snprintf(script, sizeof script, "function on_fixed_update() %s end", CASES[i][0]);
        assert_contains(run_script(1, 0, script)->err, CASES[i][1]);
    }
}

static void a_keyed_table_or_a_getters_vec2_may_leave_an_axis_out(void **state) {
    (void)state;
    const program *run = run_script(0, 0,
                                    "hero:set('Bag', { aim = vec2(1, 2) })\n"
                                    "function on_fixed_update()\n"
                                    "    local aim = hero:get('Bag').aim\n"
                                    "    assert((aim + aim):equals(vec2(2, 4)) and getmetatable(aim) == nil)\n"
                                    "    assert(hero:set_velocity(aim) and hero:velocity():equals(vec3(1, 2, 0)))\n"
                                    "    assert(hero:set_velocity { y = 5 } and hero:set_rotation { w = 1 })\n"
                                    "end\n");
    assert_int_equal(count_occurrences(run->err, "warning"), 1);
    assert_contains(run->err, "main.lua:6: a vec2 is taken as a vec3 whose z is 0");
}

static void sim_names_each_missing_file_once(void **state) {
    (void)state;
    scratch_write("game/there.png", "");
    const program *run = run_script(0, 2,
                                    "spawn { model = 'gone.obj' }\n"
                                    "function on_update()\n"
                                    "    hero:set_model('gone.glb')\n"
                                    "    play_sound('gone.wav')\n"
                                    "    draw_image('gone.png', {})\n"
                                    "    draw_image('there.png', {})\n"
                                    "end\n");
    static const char *const FILES[] = {"model: gone.obj", "model: gone.glb", "play_sound: gone.wav",
                                        "draw_image: gone.png"};
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++)
        assert_int_equal(count_occurrences(run->err, FILES[i]), 1);
    assert_lacks(run->err, "there.png");
}

static void drawing_in_pixels_is_named_once_a_line(void **state) {
    (void)state;
    const program *run = run_script(0, 0,
                                    "function on_update()\n"
                                    "    draw_rect { x = 10, y = 10, width = 200, height = 20 }\n"
                                    "    draw_text('hi', { x = 100 })\n"
                                    "    draw_line { from = { 0, 0 }, to = { 640, 480 } }\n"
                                    "    draw_rect { x = -1, y = 1.5, width = 2, height = 1 }\n"
                                    "    draw_line { from = { 0, 0, 0 }, to = { 640, 480, 0 } }\n"
                                    "end\n");
    assert_int_equal(count_occurrences(run->err, "not pixels"), 3);
    assert_contains(run->err, "main.lua:3: this is drawn far outside the window");
}

static void the_default_step_height_fits_a_character_of_any_size(void **state) {
    (void)state;
    (void)run_script(0, 0,
                     "local function step(e) return e:character().step_height end\n"
                     "local usual = step(hero)\n"
                     "assert(hero:set_character { radius = 0.15 } and step(hero) < usual)\n"
                     "local small = step(hero)\n"
                     "assert(hero:set_character { radius = 0.1 } and step(hero) < small)\n"
                     "assert(hero:set_character { radius = 0.4 } and step(hero) == usual)\n"
                     "assert(step(spawn { character = { radius = 0.15 } }) == small)\n"
                     "assert(hero:set_character { step_height = 0.35 })\n"
                     "assert(not pcall(hero.set_character, hero, { radius = 0.15 }))\n");
}

static void a_misspelt_method_or_scene_key_gets_a_suggestion(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"function on_update() print(vec3(1, 2, 3):normalize()) end", "did you mean \"normalized\"?"},
        {"function on_update() quat():invers() end", "did you mean \"inverse\"?"},
        {"function on_update() local own = { reload = print } own:relaod(nil, {}) end", "did you mean \"reload\"?"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_contains(run_script(1, 0, CASES[i][0])->err, CASES[i][1]);
    scratch_write("game/scene.toml", BALL_SCENE "[[prefab.Ball.parts]]\nname = 'X'\n");
    assert_contains(retick_run(2, "sim game")->err, "unknown key \"parts\"; did you mean \"part\"?");
    scratch_write("game/scene.toml", BALL_SCENE "[[entity]]\ngird = { count = [1, 1, 1], spacing = 1 }\n");
    assert_contains(retick_run(2, "sim game")->err, "unknown key \"gird\"; did you mean \"grid\"?");
}

static void watch_says_that_a_saved_toml_file_needs_a_restart(void **state) {
    (void)state;
    write_ball_game("");
    program *server = retick_start("game --server --addr 127.0.0.1 --port any --watch");
    (void)program_wait_for(server, "watching the scripts");
    scratch_write("game/scene.toml", BALL_SCENE);
    (void)program_wait_for(server, "scene.toml was saved, but --watch reloads only scripts; restart");
    scratch_write("game/project.toml", BALL_PROJECT);
    (void)program_wait_for(server, "project.toml was saved");
    assert_int_equal(count_occurrences(program_stop(server)->err, "was saved"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_vector_of_the_wrong_type_is_refused),
        scratch_test(a_keyed_table_or_a_getters_vec2_may_leave_an_axis_out),
        scratch_test(sim_names_each_missing_file_once),
        scratch_test(drawing_in_pixels_is_named_once_a_line),
        scratch_test(the_default_step_height_fits_a_character_of_any_size),
        scratch_test(a_misspelt_method_or_scene_key_gets_a_suggestion),
        scratch_test(watch_says_that_a_saved_toml_file_needs_a_restart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
