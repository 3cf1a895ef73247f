/* Decodes a PNG, JPEG or WebP file. */
#include "window/image.h"

#include "text.h"

#include <stb_image.h>
#include <webp/decode.h>

#include <limits.h>

enum { MAX_SIDE = 8192 };

static bool fits(const image *self) { return self->width <= MAX_SIDE && self->height <= MAX_SIDE; }

bool image_decode(image *self, const file_bytes *file, rtk_error *error) {
    const uint8_t *bytes = (const uint8_t *)file->data;
    *self = (image){.release = stbi_image_free};
    int channels = 0;
    if (WebPGetInfo(bytes, file->size, &self->width, &self->height)) {
        self->release = WebPFree;
        if (fits(self)) self->pixels = WebPDecodeRGBA(bytes, file->size, &self->width, &self->height);
    } else if (file->size <= INT_MAX &&
               stbi_info_from_memory(bytes, (int)file->size, &self->width, &self->height, &channels) && fits(self)) {
        self->pixels = stbi_load_from_memory(bytes, (int)file->size, &self->width, &self->height, &channels, 4);
    }
    if (self->pixels) return true;
    fail(error, "it isn't a PNG, JPEG or WebP of at most %d pixels a side; export it as one", MAX_SIDE);
    return false;
}
