/* Text and shapes over the picture, placed in pixels from its top left. Text is UTF-8, and has no markup. */
#ifndef APP_WINDOW_OVERLAY_H
#define APP_WINDOW_OVERLAY_H

#include "window/display.h"

typedef struct overlay overlay;

typedef struct lettering {
    float size;     /* The height of a line. */
    uint32_t color; /* 0xRRGGBBAA */
    float align;    /* 0 starts each line at its place, 0.5 centres it there and 1 ends it there. */
    bool outlined;  /* So that it reads against any background. */
} lettering;

/* Null on failure. The environment's RETICK_FONT names a TrueType file to use in place of the build's. */
overlay *overlay_create(rtk_error *error);
void overlay_destroy(overlay *self);

void overlay_begin(overlay *self, const canvas *target);
void overlay_panel(overlay *self, rtk_vec2 corner, rtk_vec2 size, uint32_t color);
/* The texture's colours are multiplied by their alpha. */
void overlay_image(overlay *self, rtk_vec2 corner, rtk_vec2 size, uint32_t color, uint32_t texture);
void overlay_line(overlay *self, rtk_vec2 from, rtk_vec2 to, float thickness, uint32_t color);
/* A line feed starts a new line. */
void overlay_text(overlay *self, rtk_vec2 at, const lettering *style, const char *text);
/* The same, broken into lines of at most `width` as overlay_fit breaks them. */
void overlay_paragraph(overlay *self, rtk_vec2 at, const lettering *style, const char *text, float width);
void overlay_end(overlay *self);

/* Of the first `length` bytes, as one line. */
float overlay_width(const overlay *self, float size, const char *text, size_t length);
/* How many bytes make the first line of at most `width`, broken after a space if there is one. Never 0 for a text
 * that isn't empty. */
size_t overlay_fit(const overlay *self, float size, const char *text, float width);

#endif
