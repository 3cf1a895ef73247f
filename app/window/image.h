/* Decodes a PNG, JPEG or WebP file. */
#ifndef APP_WINDOW_IMAGE_H
#define APP_WINDOW_IMAGE_H

#include "project/folder.h"

typedef struct image {
    uint8_t *pixels; /* RGBA. The caller gives them to `release`. */
    int width, height;
    void (*release)(void *pixels);
} image;

/* The error doesn't name the file. */
bool image_decode(image *self, const file_bytes *file, rtk_error *error);

#endif
