/* A site's files, in memory, each with its hash and its compressed form. */
#include "site/site.h"

#include "text.h"

#include <sodium.h>
#include <zlib.h>

#include <stdlib.h>
#include <string.h>

enum { GZIP_WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8 };

static bool is_compressed(file_bytes content) {
    return content.size >= 12 && (memcmp(content.data, "\x89PNG", 4) == 0 || memcmp(content.data, "\xff\xd8", 2) == 0 ||
                                  memcmp(content.data, "OggS", 4) == 0 || memcmp(content.data + 8, "WEBP", 4) == 0);
}

/* Empty unless it saves a tenth. */
static file_bytes gzip(file_bytes content) {
    const size_t room = content.size - content.size / 10;
    if (room == 0 || content.size > UINT32_MAX || is_compressed(content)) return (file_bytes){0};
    char *packed = malloc(room);
    z_stream stream = {.next_in = (Bytef *)content.data,
                       .avail_in = (uInt)content.size,
                       .next_out = (Bytef *)packed,
                       .avail_out = (uInt)room};
    const bool fits = packed &&
                      deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                                   Z_DEFAULT_STRATEGY) == Z_OK &&
                      deflate(&stream, Z_FINISH) == Z_STREAM_END;
    const size_t size = stream.total_out;
    deflateEnd(&stream);
    char *trimmed = fits ? realloc(packed, size) : NULL;
    if (trimmed) return (file_bytes){trimmed, size};
    free(packed);
    return (file_bytes){0};
}

const site_file *site_add(site *self, const char *prefix, const char *name, file_bytes content, rtk_error *error) {
    site_file *grown = reallocarray(self->files, self->count + 1, sizeof *grown);
    if (grown) self->files = grown;
    char *path = NULL;
    if (!grown || asprintf(&path, "%s%s", prefix, name) < 0) {
        free(content.data);
        fail_for_memory(error);
        return NULL;
    }
    site_file *added = &self->files[self->count++];
    *added = (site_file){.path = path, .plain = content, .gzipped = gzip(content)};
    uint8_t hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const uint8_t *)content.data, content.size);
    sodium_bin2hex(added->sha256, sizeof added->sha256, hash, sizeof hash);
    return added;
}

const site_file *site_find(const site *self, const char *path) {
    for (size_t i = 0; i < self->count; i++)
        if (strcmp(self->files[i].path, path) == 0) return &self->files[i];
    return NULL;
}

void site_free(site *self) {
    for (size_t i = 0; i < self->count; i++) {
        free(self->files[i].path);
        free(self->files[i].plain.data);
        free(self->files[i].gzipped.data);
    }
    free(self->files);
    *self = (site){0};
}
