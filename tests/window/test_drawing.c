/* A script's rectangles, lines and images, as read from screenshots; and `quit`. */
#include "window/screen.h"

#include <stb_image_write.h>

static const program *last_run;

/* The run ends only by `quit`. The camera looks down, with 20 pixels to a metre and the origin at (160, 120). */
static picture shoot(const char *drawing) {
    char script[2048];
    (void)snprintf(script, sizeof script,
                   "set_camera({ position = { 0, 30, 0 }, target = { 0, 0, 0 }, fov_deg = 22.62 })\n"
                   "local frames = 0\n"
                   "function on_update()\n"
                   "  draw_rect { width = 1, height = 1, color = '#000000' }\n%s"
                   "  frames = frames + 1 if frames == 3 then quit() end\n"
                   "end\n",
                   drawing);
    scratch_write("game/project.toml", "");
    scratch_write("game/main.lua", script);
    last_run = retick_run(0, "game --host --port any --screenshot shot.png " SMALL_WINDOW);
    assert_lacks(last_run->err, "error");
    return read_picture("shot.png");
}

/* 40 by 20 pixels: red above, and below it green on the left and clear on the right. */
static void write_flag(void) {
    uint8_t pixels[20][40][4] = {0};
    for (int y = 0; y < 20; y++)
        for (int x = 0; x < 40; x++) {
            pixels[y][x][y < 10 ? 0 : 1] = 255;
            pixels[y][x][3] = y < 10 || x < 20 ? 255 : 0;
        }
    scratch_write("game/flag.png", "");
    assert_true(stbi_write_png("game/flag.png", 40, 20, 4, pixels, 0));
}

static void rectangles_and_lines_are_in_the_window_or_the_world(void **state) {
    (void)state;
    const picture shot = shoot("draw_rect { x = 0.1, y = 0.1, width = 0.2, height = 0.1, color = '#ff0000' }\n"
                               "draw_rect { position = { 4, 0, -3 }, width = 0.1, height = 0.1, color = '#0000ff' }\n"
                               "draw_rect { x = 1, width = 0.1, height = 0.1, align = 'right', color = '#ffffff80' }\n"
                               "draw_line { from = { 0, 0.7 }, to = { 0.5, 0.7 }, thickness = 0.025 }\n"
                               "draw_line { from = { 1, 0, 0 }, to = { 1, 60, 0 }, thickness = 1 / 60,\n"
                               "            color = '#00ff00' }\n");
    assert_int_equal(count_pixels(&shot, 0, 0, 320, 240, is_red), 64 * 24);
    assert_int_equal(count_pixels(&shot, 32, 24, 96, 48, is_red), 64 * 24);
    assert_int_equal(count_pixels(&shot, 224, 36, 256, 60, is_blue), 32 * 24);
    assert_near(pixel_at(&shot, 300, 10)[0], 128, 2);
    assert_int_equal(count_pixels(&shot, 0, 150, 320, 190, is_white), 160 * 6);
    /* It rises past the camera, and so runs off the right edge. */
    assert_between(count_pixels(&shot, 0, 0, 320, 240, is_green), 139 * 4, 141 * 4);
    assert_true(is_green(pixel_at(&shot, 319, 120)));
    free(shot.pixels);
}

static void an_image_is_upright_and_keeps_its_proportions_and_clear_parts(void **state) {
    (void)state;
    write_flag();
    const picture shot = shoot("draw_image 'flag.png'\n"
                               "draw_image('flag.png', { x = 0.5, height = 0.25 })\n"
                               "draw_image('flag.png', { y = 0.5, width = 0.5, color = '#00ffff' })\n");
    assert_int_equal(count_pixels(&shot, 0, 0, 160, 120, is_red), 40 * 10);
    assert_int_equal(count_pixels(&shot, 0, 10, 160, 120, is_green), 20 * 10);
    assert_between(count_pixels(&shot, 160, 0, 320, 120, is_red), 120 * 29, 120 * 31);
    assert_int_equal(count_pixels(&shot, 0, 120, 320, 240, is_red), 0);
    assert_between(count_pixels(&shot, 0, 120, 320, 240, is_green), 79 * 39, 81 * 41);
    free(shot.pixels);
}

static void each_call_draws_over_those_before_it(void **state) {
    (void)state;
    write_flag();
    const picture shot = shoot("draw_text('\\u{2588}', { x = 0, y = 0, size = 0.8, color = '#0000ff' })\n"
                               "draw_image('flag.png', { y = 0.1, width = 1, height = 1.8 })\n"
                               "draw_rect { y = 0.2, width = 1, height = 0.8, color = '#00ff00' }\n"
                               "draw_line { from = { 0, 0.65 }, to = { 1, 0.65 }, thickness = 0.7 }\n"
                               "draw_text('\\u{2588}', { x = 0, y = 0.4, size = 0.8, color = '#0000ff' })\n");
    color_test *const bands[] = {is_blue, is_red, is_green, is_white, is_blue};
    for (int i = 0; i < 5; i++) assert_true(bands[i](pixel_at(&shot, 50, 24 * i + 14)));
    free(shot.pixels);
}

static void bad_images_and_too_many_shapes_are_named_once(void **state) {
    (void)state;
    scratch_write("game/text.png", "this is no image");
    const picture shot = shoot("draw_image 'none.png' draw_image 'text.png' draw_image '../shot.png'\n"
                               "for _ = 1, 9000 do draw_rect { width = 0, height = 0 } end\n");
    assert_int_equal(count_occurrences(last_run->err, "none.png: there is no such file"), 1);
    assert_int_equal(count_occurrences(last_run->err, "text.png: it isn't a PNG"), 1);
    assert_int_equal(count_occurrences(last_run->err, "../shot.png: it leads outside"), 1);
    assert_int_equal(count_occurrences(last_run->err, "the rest is left out"), 1);
    free(shot.pixels);
}

static void a_server_that_runs_the_same_script_does_not_quit(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    scratch_write("game/main.lua", "quit() function on_update() if tick() >= 3 then print 'still here' end end");
    program *server = retick_start("game --server --port any");
    program_wait_for(server, "still here");
    program_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        screen_test(rectangles_and_lines_are_in_the_window_or_the_world),
        screen_test(an_image_is_upright_and_keeps_its_proportions_and_clear_parts),
        screen_test(each_call_draws_over_those_before_it),
        screen_test(bad_images_and_too_many_shapes_are_named_once),
        scratch_test(a_server_that_runs_the_same_script_does_not_quit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
