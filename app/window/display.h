/* A window with an OpenGL 3.3 context. A process has one at a time. */
#ifndef APP_WINDOW_DISPLAY_H
#define APP_WINDOW_DISPLAY_H

#include <retick/base.h>

/* What a frame is drawn on. */
typedef struct canvas {
    uint32_t framebuffer;
    int width, height; /* In pixels. */
    bool draft;        /* The processor is doing a graphics card's work, so speed comes before looks. */
} canvas;

typedef struct display display;

/* Null on failure, with a message that offers --headless. */
display *display_open(const char *title, int width, int height, rtk_error *error);
/* Destroy what draws on it first. Null is ignored. */
void display_close(display *self);

/* False while it is minimised, when drawing can be skipped. */
bool display_is_visible(const display *self);
canvas display_begin(display *self);
void display_show(display *self);
/* Sleeps out what is left of the screen's period, where showing a frame doesn't wait for it. */
void display_pace(display *self);

/* The same pair for a picture, which is always of full quality, and is written as a PNG. */
canvas display_begin_picture(display *self);
bool display_write_picture(display *self, const char *path, rtk_error *error);

void display_toggle_fullscreen(display *self);

#endif
