/* Reads height fields from PNG files, and keeps them. */
#include "project/heights.h"

#include "text.h"

#include <stb_image.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct height_cache {
    height_cache *next;
    char *name; /* Null for plain room. */
    rtk_height_field room[];
};

void *height_cache_room(height_cache **cache, size_t bytes) {
    height_cache *entry = calloc(1, sizeof *entry + bytes);
    if (!entry) return NULL;
    entry->next = *cache;
    *cache = entry;
    return entry->room;
}

void height_cache_destroy(height_cache *cache) {
    while (cache) {
        height_cache *next = cache->next;
        free(cache->name);
        free(cache);
        cache = next;
    }
}

/* Only a PNG decodes to the same numbers on every peer. The caller frees the pixels with stbi_image_free. */
static rtk_result decode(const file_bytes *file, uint16_t **pixels, int *width, int *height, rtk_error *error) {
    static const char SIGNATURE[] = "\x89PNG\r\n\x1a\n";
    const stbi_uc *bytes = (const stbi_uc *)file->data;
    if (file->size < strlen(SIGNATURE) || file->size > INT_MAX || memcmp(bytes, SIGNATURE, strlen(SIGNATURE)) != 0)
        return error_set(error, RTK_INVALID, "it isn't a PNG; export it as one, best in 16-bit grey");
    int channels = 0;
    if (stbi_info_from_memory(bytes, (int)file->size, width, height, &channels)) {
        if (*width < 2 || *height < 2 || *width > RTK_MAX_HEIGHT_FIELD_SIDE || *height > RTK_MAX_HEIGHT_FIELD_SIDE)
            return error_set(error, RTK_INVALID, "it is %d by %d pixels; use 2 to %d a side", *width, *height,
                             RTK_MAX_HEIGHT_FIELD_SIDE);
        *pixels = stbi_load_16_from_memory(bytes, (int)file->size, width, height, &channels, 1);
    }
    return *pixels ? RTK_OK : error_set(error, RTK_INVALID, "the PNG is damaged or cut short; export it again");
}

static rtk_result keep(height_cache **cache, const char *name, const uint16_t *pixels, int width, int height,
                       rtk_error *error) {
    const size_t count = (size_t)width * (size_t)height;
    rtk_height_field *field = height_cache_room(cache, sizeof *field + count * sizeof(float));
    if (field) (*cache)->name = strdup(name);
    if (!field || !(*cache)->name) return error_set(error, RTK_NO_MEMORY, "out of memory");
    float *heights = (float *)(field + 1);
    for (size_t i = 0; i < count; i++) heights[i] = (float)pixels[i] / UINT16_MAX;
    *field = (rtk_height_field){heights, (uint32_t)width, (uint32_t)height};
    return RTK_OK;
}

rtk_result height_cache_load(height_cache **cache, const folder *files, const char *name,
                             const rtk_height_field **field, rtk_error *error) {
    for (const height_cache *entry = *cache; entry; entry = entry->next)
        if (entry->name && strcmp(entry->name, name) == 0) return *field = entry->room, RTK_OK;
    file_bytes file = {0};
    uint16_t *pixels = NULL;
    int width = 0, height = 0;
    rtk_result result = folder_read(files, name, &file, error);
    if (result == RTK_OK) result = decode(&file, &pixels, &width, &height, error);
    if (pixels) result = keep(cache, name, pixels, width, height, error);
    if (result == RTK_OK && *cache) *field = (*cache)->room;
    stbi_image_free(pixels);
    free(file.data);
    return result;
}
