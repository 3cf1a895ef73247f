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

/* A picture is never a draft. */
typedef enum display_use { DISPLAY_LIVE, DISPLAY_PICTURE } display_use;

typedef struct display display;

/* Null on failure, with a message that offers --headless. */
display *display_open(const char *title, int width, int height, rtk_error *error);
/* Destroy what draws on it first. Null is ignored. */
void display_close(display *self);

/* False while it is minimised, when drawing can be skipped. */
bool display_is_visible(const display *self);
/* A frame is drawn in two layers, since a draft's scene may be smaller than the window while its text stays sharp.
 * A live frame ends with display_show, and a picture with display_write_picture. */
canvas display_begin(display *self, display_use use);
canvas display_begin_overlay(display *self);
void display_show(display *self);
bool display_write_picture(display *self, const char *path, rtk_error *error);
/* Sleeps out what is left of the screen's period, where showing a frame doesn't wait for it. */
void display_pace(display *self);

void display_toggle_fullscreen(display *self);

#endif
