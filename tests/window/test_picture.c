/* What the window draws, as read from its screenshots, and what the program says when it can't have one. */
#include "window/screen.h"

#include <stb_image_write.h>

#include <unistd.h>

/* Straight down from far off, so that a metre is 20 pixels and the origin is at (160, 120). */
#define FROM_ABOVE "set_camera({ position = { 0, 30, 0 }, target = { 0, 0, 0 }, fov_deg = 22.62 })\n"
#define FLOOR "[[entity]]\nshape = { box = [14, 1, 14] }\nposition = [0, -0.5, 0]\ncolor = '#808080'\n"

static const program *last_run;

static picture shoot(const char *scene, const char *script) {
    scratch_write("game/project.toml", "");
    scratch_write("game/scene.toml", scene);
    scratch_write("game/main.lua", script);
    last_run = retick_run(0, "game --host --port any --seconds 0.1 --screenshot shot.png " SMALL_WINDOW);
    assert_lacks(last_run->err, "error");
    const picture shot = read_picture("shot.png");
    assert_int_equal(shot.width, 320);
    assert_int_equal(shot.height, 240);
    return shot;
}

static void shapes_have_their_place_size_colour_and_shadow(void **state) {
    (void)state;
    const picture shot =
        shoot(FLOOR "[[entity]]\nshape = { box = [2, 2, 2] }\nposition = [0, 1, 0]\ncolor = '#ff0000'\n"
                    "[[entity]]\nshape = { sphere = 1 }\nposition = [-4, 0, -3]\ncolor = '#0000ff'\n"
                    "[[entity]]\nshape = { capsule = [0.5, 1.5] }\nposition = [4, 0, 3]\n"
                    "angles_deg = [0, 0, 90]\ncolor = '#00ff00'\n",
              FROM_ABOVE);
    assert_between(count_pixels(&shot, 0, 0, 320, 240, is_red), 1700, 1950);
    assert_true(is_red(pixel_at(&shot, 160, 120)));
    /* Half of a ball is pale: two opposite quarters, from any side. */
    assert_between(count_pixels(&shot, 58, 38, 102, 82, is_blue), 450, 700);
    assert_true(is_blue(pixel_at(&shot, 72, 52)) != is_blue(pixel_at(&shot, 88, 52)));
    assert_at_least(count_pixels(&shot, 200, 170, 210, 190, is_green), 30);
    assert_at_least(count_pixels(&shot, 270, 170, 280, 190, is_green), 30);
    assert_int_equal(count_pixels(&shot, 198, 168, 283, 193, is_green), count_pixels(&shot, 0, 0, 320, 240, is_green));
    /* The sun is on the left, and beyond the floor is the sky. */
    assert_at_most(pixel_at(&shot, 195, 110)[0], pixel_at(&shot, 125, 130)[0] - 35);
    assert_at_least(pixel_at(&shot, 5, 60)[2], pixel_at(&shot, 5, 60)[0] + 40);
    free(shot.pixels);
}

static void a_model_has_its_materials_and_a_broken_one_falls_back_on_its_shape(void **state) {
    (void)state;
    scratch_write("game/art/sign.obj", "mtllib sign.mtl\nv -2 1 -1\nv -2 1 1\nv 0 1 1\nv 0 1 -1\nv 2 1 1\nv 2 1 -1\n"
                                       "vt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\n"
                                       "usemtl painted\nf 1/1 2/2 3/3 4/4\nusemtl red\nf 4 3 5 6\n");
    scratch_write("game/art/sign.mtl", "newmtl painted\nKd 1 1 1\nmap_Kd paint.png\nnewmtl red\nKd 1 0 0\n");
    const uint8_t green_over_blue[] = {0, 255, 0, 0, 255, 0, 0, 0, 255, 0, 0, 255};
    assert_true(stbi_write_png("game/art/paint.png", 1, 4, 3, green_over_blue, 0));
    const picture shot = shoot(FLOOR "[[entity]]\nmodel = 'art/sign.obj'\n", FROM_ABOVE
                               "spawn({ model = 'gone.glb', shape = { box = { 1, 1, 1 } }, position = { 5, 0, 0 },\n"
                               "        color = '#00ff00' })\n");
    assert_true(is_green(pixel_at(&shot, 140, 110)));
    assert_true(is_blue(pixel_at(&shot, 140, 130)));
    assert_true(is_red(pixel_at(&shot, 180, 120)));
    assert_true(is_green(pixel_at(&shot, 260, 120)));
    assert_int_equal(count_occurrences(last_run->err, "is drawn as its shape"), 1);
    free(shot.pixels);
}

static void append(void *file, void *bytes, int size) { assert_int_equal(fwrite(bytes, 1, (size_t)size, file), size); }

static void a_gltf_model_shows_the_image_inside_it_the_right_way_up(void **state) {
    (void)state;
    const float corners_then_uvs[] = {-3, 1, -2, -3, 1, 2, 5, 1, 0, 0, 0, 0, 1, 1, 0.5F};
    const uint8_t green_over_blue[] = {0, 255, 0, 0, 255, 0, 0, 0, 255, 0, 0, 255};
    scratch_write_bytes("game/sign.bin", corners_then_uvs, sizeof corners_then_uvs);
    FILE *buffer = fopen("game/sign.bin", "ab");
    assert_non_null(buffer);
    assert_true(stbi_write_png_to_func(append, buffer, 1, 4, 3, green_over_blue, 0));
    char model[1024];
    (void)snprintf(model, sizeof model,
                   "{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
                   "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0}]}],"
                   "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}],"
                   "'textures':[{'source':0}],'images':[{'bufferView':2,'mimeType':'image/png'}],"
                   "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
                   "{'bufferView':1,'componentType':5126,'count':3,'type':'VEC2'}],"
                   "'bufferViews':[{'buffer':0,'byteLength':36},{'buffer':0,'byteOffset':36,'byteLength':24},"
                   "{'buffer':0,'byteOffset':60,'byteLength':%ld}],'buffers':[{'uri':'sign.bin','byteLength':%ld}]}",
                   ftell(buffer) - 60, ftell(buffer));
    assert_int_equal(fclose(buffer), 0);
    for (char *quote = model; (quote = strchr(quote, '\''));) *quote = '"';
    scratch_write("game/sign.gltf", model);
    const picture shot = shoot(FLOOR "[[entity]]\nmodel = 'sign.gltf'\n", FROM_ABOVE);
    assert_true(is_green(pixel_at(&shot, 110, 100)));
    assert_true(is_blue(pixel_at(&shot, 110, 140)));
    free(shot.pixels);
}

static void a_textured_model_looks_the_same_however_it_was_saved(void **state) {
    (void)state;
    scratch_link("tests/models", "models");
    program_finish(program_start("/usr/bin/env", "python3 -B models/signs.py game/art"), 0);
    const picture shot = shoot("", FROM_ABOVE "for i = 0, 11 do\n"
                                              "  local kind = i < 2 and '.gltf' or i < 10 and '.glb' or '.obj'\n"
                                              "  spawn({ model = 'art/' .. i .. kind, color = '#ffffff',\n"
                                              "          position = { i % 4 * 3 - 4.5, 0, i // 4 * 3 - 3 } })\n"
                                              "end\n");
    assert_lacks(last_run->err, "is drawn");
    assert_true(is_red(pixel_at(&shot, 60, 50)) && is_green(pixel_at(&shot, 80, 50)));
    assert_true(is_blue(pixel_at(&shot, 60, 70)) && is_white(pixel_at(&shot, 80, 70)));
    for (int i = 1; i < 12; i++)
        for (int sample = 0; sample < 16; sample++) {
            const int x = 55 + sample % 4 * 10, y = 45 + sample / 4 * 10;
            const stbi_uc *first = pixel_at(&shot, x, y), *other = pixel_at(&shot, x + i % 4 * 60, y + i / 4 * 60);
            if (abs(first[0] - other[0]) + abs(first[1] - other[1]) + abs(first[2] - other[2]) > 24)
                fail_msg("sign %d is (%d, %d, %d) where the first is (%d, %d, %d)", i, other[0], other[1], other[2],
                         first[0], first[1], first[2]);
        }
    free(shot.pixels);
}

static void a_hull_fills_the_notch_that_a_mesh_leaves(void **state) {
    (void)state;
    scratch_write("game/notch.obj",
                  "v -2 1 -2\nv -2 1 2\nv 0 1 2\nv 2 1 2\nv 2 1 -2\nv 0 0 2\nf 1 2 3\nf 3 4 5\nf 2 6 4\n");
    const picture shot =
        shoot(FLOOR "[[entity]]\nshape = { mesh = 'notch.obj' }\nposition = [-3, 0, 0]\ncolor = '#ff0000'\n"
                    "[[entity]]\nshape = { hull = 'notch.obj' }\nposition = [3, 0, 0]\ncolor = '#0000ff'\n",
              FROM_ABOVE);
    assert_true(is_red(pixel_at(&shot, 70, 140)));
    assert_false(is_red(pixel_at(&shot, 98, 100)));
    assert_true(is_blue(pixel_at(&shot, 222, 100)));
    free(shot.pixels);
}

static void text_is_drawn_by_characters_where_the_script_puts_it(void **state) {
    (void)state;
    const picture shot =
        shoot(FLOOR, FROM_ABOVE
              "function on_update()\n"
              "  draw_text('\\u{2588}', { x = 0.1, y = 0.1, size = 0.2, color = '#ff0000' })\n"
              "  draw_text('\\u{2588}', { position = { 4, 0, 2 }, size = 0.1, color = '#0000ff' })\n"
              "  draw_text('%s%n\\xff', { x = 1, y = 0.1, align = 'right', size = 0.1, color = '#00ff00' })\n"
              "  for size = 1, 40 do draw_text('WM@%#', { y = 0.99, size = size / 40 }) end\n"
              "end\n");
    /* The full block is one solid glyph, not three of its bytes. */
    const unsigned red = count_pixels(&shot, 0, 0, 320, 240, is_red);
    assert_between(red, 1200, 1900);
    assert_int_equal(count_pixels(&shot, 30, 22, 68, 76, is_red), red);
    assert_true(is_blue(pixel_at(&shot, 240, 148)));
    assert_at_least(count_pixels(&shot, 160, 22, 320, 50, is_green), 100);
    free(shot.pixels);
}

static void with_no_display_it_says_so_and_suggests_headless(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    assert_int_equal(unsetenv("DISPLAY") || unsetenv("WAYLAND_DISPLAY") || unsetenv("SDL_VIDEODRIVER"), 0);
    const program *run = retick_run(1, "game --host --port any --screenshot shot.png");
    assert_contains(run->err, "there is no display");
    assert_contains(run->err, "use --headless");
    assert_int_not_equal(access("shot.png", F_OK), 0);
    retick_run(0, "game --host --port any --headless --seconds 0");

    assert_int_equal(setenv("DISPLAY", "not a display", 1), 0);
    assert_contains(retick_run(1, "game --host --port any")->err, "use --headless");
}

static void bad_window_options_are_refused_before_the_run(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    assert_contains(retick_run(2, "game --server --screenshot shot.png")->err, "--screenshot needs a window");
    assert_contains(retick_run(2, "game --screenshot nowhere/shot.png")->err, "--screenshot nowhere/shot.png: ");
    const char *const sizes[] = {"800", "800x", "x600", "800x600x2", "0x0", "99999x600"};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        assert_contains(retick_run(2, "game --window-size %s", sizes[i])->err, "write it as 1280x720");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        screen_test(shapes_have_their_place_size_colour_and_shadow),
        screen_test(a_model_has_its_materials_and_a_broken_one_falls_back_on_its_shape),
        screen_test(a_gltf_model_shows_the_image_inside_it_the_right_way_up),
        screen_test(a_textured_model_looks_the_same_however_it_was_saved),
        screen_test(a_hull_fills_the_notch_that_a_mesh_leaves),
        screen_test(text_is_drawn_by_characters_where_the_script_puts_it),
        scratch_test(with_no_display_it_says_so_and_suggests_headless),
        scratch_test(bad_window_options_are_refused_before_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
