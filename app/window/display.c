/* A window with an OpenGL 3.3 context, through SDL. */
#include "window/display.h"

#include "output_file.h"
#include "process.h"
#include "text.h"

#include <epoxy/gl.h>

#include <SDL.h>
#include <stb_image_write.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 4, MAX_DRAFT_PIXELS = 1024 * 576 };

typedef struct offscreen {
    GLuint framebuffer, color, depth;
    int width, height;
    GLsizei samples;
} offscreen;

struct display {
    SDL_Window *window;
    SDL_GLContext context;
    bool in_software;
    display_use use;
    offscreen scene;
    double frame_ended_seconds;
};

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

/* Left to itself, SDL falls back on drivers that show nothing. */
static bool start_video(rtk_error *error) {
    const bool chosen = is_set("SDL_VIDEODRIVER");
    const char *cause = "neither DISPLAY nor WAYLAND_DISPLAY is set";
    if (chosen || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) {
        if (!chosen) SDL_SetHint(SDL_HINT_VIDEODRIVER, is_set("WAYLAND_DISPLAY") ? "x11,wayland" : "x11");
        SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
        if (SDL_Init(SDL_INIT_VIDEO) == 0) return true;
        cause = SDL_GetError();
    }
    error_write(error, RTK_IO, "there is no display to open a window on (%s); use --headless to run without one",
                cause);
    return false;
}

static bool create_window(display *self, const char *title, int width, int height) {
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
    self->window = SDL_CreateWindow(title, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width, height,
                                    SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    self->context = self->window ? SDL_GL_CreateContext(self->window) : NULL;
    if (!self->context) return false;
    const char *device = (const char *)glGetString(GL_RENDERER);
    self->in_software = device && (strstr(device, "llvmpipe") || strstr(device, "softpipe"));
    SDL_GL_SetSwapInterval(1);
    return true;
}

display *display_open(const char *title, int width, int height, rtk_error *error) {
    display *self = calloc(1, sizeof *self);
    if (!self) {
        fail_for_memory(error);
    } else if (start_video(error)) {
        if (create_window(self, title, width, height)) return self;
        error_write(error, RTK_IO,
                    "can't open a window with OpenGL 3.3 (%s); install a driver for it, or use --headless",
                    SDL_GetError());
    }
    display_close(self);
    return NULL;
}

static void offscreen_destroy(offscreen *self) {
    glDeleteFramebuffers(1, &self->framebuffer);
    glDeleteRenderbuffers(1, &self->color);
    glDeleteRenderbuffers(1, &self->depth);
}

static GLuint attach_storage(const offscreen *to, GLenum attachment, GLenum format) {
    GLuint storage = 0;
    glGenRenderbuffers(1, &storage);
    glBindRenderbuffer(GL_RENDERBUFFER, storage);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, to->samples, format, to->width, to->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, storage);
    return storage;
}

static offscreen offscreen_create(int width, int height, GLsizei samples) {
    offscreen made = {.width = width, .height = height, .samples = samples};
    glGenFramebuffers(1, &made.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, made.framebuffer);
    made.color = attach_storage(&made, GL_COLOR_ATTACHMENT0, GL_RGBA8);
    made.depth = attach_storage(&made, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
    return made;
}

static void copy(const offscreen *from, GLuint to, int width, int height) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, from->width, from->height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glBindFramebuffer(GL_FRAMEBUFFER, to);
}

void display_close(display *self) {
    if (!self) return;
    if (self->context) {
        offscreen_destroy(&self->scene);
        SDL_GL_DeleteContext(self->context);
    }
    if (self->window) SDL_DestroyWindow(self->window);
    SDL_Quit();
    free(self);
}

bool display_is_visible(const display *self) {
    return !(SDL_GetWindowFlags(self->window) & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN));
}

static canvas window_canvas(const display *self) {
    int width = 0, height = 0;
    SDL_GL_GetDrawableSize(self->window, &width, &height);
    return (canvas){.width = SDL_max(width, 1), .height = SDL_max(height, 1)};
}

canvas display_begin(display *self, display_use use) {
    canvas made = window_canvas(self);
    made.draft = self->in_software && use == DISPLAY_LIVE;
    while (made.draft && made.width * made.height > MAX_DRAFT_PIXELS) {
        made.width = (made.width + 1) / 2;
        made.height = (made.height + 1) / 2;
    }
    const GLsizei samples = made.draft ? 0 : SAMPLES;
    if (self->scene.width != made.width || self->scene.height != made.height || self->scene.samples != samples) {
        offscreen_destroy(&self->scene);
        self->scene = offscreen_create(made.width, made.height, samples);
    }
    self->use = use;
    made.framebuffer = self->scene.framebuffer;
    return made;
}

canvas display_begin_overlay(display *self) {
    if (self->use == DISPLAY_PICTURE)
        return (canvas){self->scene.framebuffer, self->scene.width, self->scene.height, false};
    const canvas whole = window_canvas(self);
    copy(&self->scene, 0, whole.width, whole.height);
    return whole;
}

void display_show(display *self) { SDL_GL_SwapWindow(self->window); }

/* The sleep falls short of the period, so it never makes a frame miss the screen's own beat. */
void display_pace(display *self) {
    SDL_DisplayMode mode;
    const int index = SDL_GetWindowDisplayIndex(self->window);
    const int hertz = SDL_GetCurrentDisplayMode(index, &mode) == 0 && mode.refresh_rate > 0 ? mode.refresh_rate : 60;
    process_sleep(self->frame_ended_seconds + 0.9 / hertz - process_seconds());
    self->frame_ended_seconds = process_seconds();
}

/* stb gives the whole file at once. */
static void write_bytes(void *file, void *bytes, int size) {
    (void)fwrite(bytes, 1, SCREENSHOT_MARK_AT, file);
    (void)fwrite(SCREENSHOT_MARK, 1, SCREENSHOT_MARK_BYTES, file);
    (void)fwrite((const char *)bytes + SCREENSHOT_MARK_AT, 1, (size_t)size - SCREENSHOT_MARK_AT, file);
}

static bool write_png(const char *path, const uint8_t *pixels, int width, int height) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    stbi_flip_vertically_on_write(1);
    const bool written = stbi_write_png_to_func(write_bytes, file, width, height, 3, pixels, 0) && !ferror(file);
    return fclose(file) == 0 && written;
}

bool display_write_picture(display *self, const char *path, rtk_error *error) {
    const int width = self->scene.width, height = self->scene.height;
    uint8_t *pixels = calloc((size_t)width * (size_t)height, 3);
    if (!pixels) return fail_for_memory(error);
    offscreen flat = offscreen_create(width, height, 0);
    copy(&self->scene, flat.framebuffer, width, height);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    const bool drawn = glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    offscreen_destroy(&flat);
    const bool written = drawn && write_png(path, pixels, width, height);
    if (!written)
        error_write(error, RTK_IO, "can't write the screenshot %s: %s", path,
                    drawn ? strerror(errno) : "the graphics driver can't draw it; try a smaller --window-size");
    free(pixels);
    return written;
}

void display_toggle_fullscreen(display *self) {
    const bool is_full = SDL_GetWindowFlags(self->window) & SDL_WINDOW_FULLSCREEN;
    SDL_SetWindowFullscreen(self->window, is_full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}
