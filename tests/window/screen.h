/* A virtual screen of the test's own, keys to press on it, and the pictures that the program writes. */
#ifndef TESTS_WINDOW_SCREEN_H
#define TESTS_WINDOW_SCREEN_H

#include "support/program.h"

#include <stb_image.h>

#include <stdio.h>
#include <string.h>

#define LEAK_OPTIONS "suppressions='" RETICK_SOURCE_DIR "/tests/window/leaks.supp':print_suppressions=0"
#define SMALL_WINDOW "--window-size 320x240"

/* xdotool's arguments. Without a window manager, keys go to the window under the pointer. */
#define xdotool(...) program_finish(program_start("/usr/bin/env", "xdotool " __VA_ARGS__), 0)

static inline int screen_setup(void **state) {
    if (scratch_setup(state) != 0) return -1;
    *state = program_start("/usr/bin/env", "Xvfb -displayfd 1 -screen 0 320x240x24 -nolisten tcp -noreset");
    program *server = *state;
    while (program_wait_for(server, "\n"), !strchr(server->out, '\n')) assert_int_not_equal(server->pid, 0);
    char name[32];
    (void)snprintf(name, sizeof name, ":%ld", strtol(server->out, NULL, 10));
    if (SANITIZED && (setenv("LSAN_OPTIONS", LEAK_OPTIONS, 1) || setenv("LD_PRELOAD", KEEP_LOADED_LIBRARY, 1) ||
                      setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1)))
        return -1;
    if (setenv("SDL_AUDIODRIVER", "dummy", 1) != 0) return -1;
    return setenv("DISPLAY", name, 1) || unsetenv("WAYLAND_DISPLAY") || unsetenv("SDL_VIDEODRIVER");
}

/* Xvfb removes its socket only when it is stopped gently. */
static inline int screen_teardown(void **state) {
    program_stop(*state);
    return scratch_teardown(state);
}

#define screen_test(test) cmocka_unit_test_setup_teardown(test, screen_setup, screen_teardown)

typedef struct picture {
    int width, height;
    stbi_uc *pixels; /* RGB. The caller frees them. */
} picture;

static inline picture read_picture(const char *name) {
    picture read = {0};
    read.pixels = stbi_load(name, &read.width, &read.height, NULL, 3);
    assert_non_null(read.pixels);
    return read;
}

static inline const stbi_uc *pixel_at(const picture *image, int x, int y) {
    return image->pixels + 3 * ((size_t)y * (size_t)image->width + (size_t)x);
}

typedef bool color_test(const stbi_uc *rgb);
static inline bool is_red(const stbi_uc *rgb) { return rgb[0] > 100 && rgb[1] < 60 && rgb[2] < 60; }
static inline bool is_green(const stbi_uc *rgb) { return rgb[1] > 100 && rgb[0] < 60 && rgb[2] < 60; }
static inline bool is_blue(const stbi_uc *rgb) { return rgb[2] > 100 && rgb[0] < 60 && rgb[1] < 60; }
static inline bool is_white(const stbi_uc *rgb) { return rgb[0] > 225 && rgb[1] > 225 && rgb[2] > 225; }

static inline unsigned count_pixels(const picture *image, int left, int top, int right, int bottom, color_test *test) {
    unsigned count = 0;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) count += test(pixel_at(image, x, y));
    return count;
}

#endif
