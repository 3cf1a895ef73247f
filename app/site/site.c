/* A site's files, in memory, each with its hash and its compressed form. */
#include "site/site.h"

#include "text.h"

#include <sodium.h>
#include <zlib.h>

#include <limits.h>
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

site_file *site_add(site *self, const char *prefix, const char *name, file_bytes content, rtk_error *error) {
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
        if (!self->files[i].is_retired && strcmp(self->files[i].path, path) == 0) return &self->files[i];
    return NULL;
}

const site_file *site_find_game_file(const site *self, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s%s", SITE_GAME_FILES, name) < PATH_MAX ? site_find(self, path) : NULL;
}

bool site_is_script(const site_file *file) { return file->kind && strcmp(file->kind, "script") == 0; }

bool site_update(site *self, site *fresh, rtk_error *error) {
    site_file *grown = reallocarray(self->files, self->count + fresh->count, sizeof *grown);
    if (!grown) return fail_for_memory(error);
    self->files = grown;
    for (site_file *old = grown; old < grown + self->count; old++) {
        const site_file *successor = site_find(fresh, old->path);
        old->is_retired |= successor ? strcmp(successor->sha256, old->sha256) != 0 : site_is_script(old);
    }
    for (site_file *file = fresh->files; file < fresh->files + fresh->count; file++) {
        if (site_find(self, file->path)) continue;
        self->files[self->count++] = *file;
        *file = (site_file){0};
    }
    array_free(&MEMORY_LIBC, &self->left_out);
    self->left_out = fresh->left_out;
    memset(&fresh->left_out, 0, sizeof fresh->left_out);
    return true;
}

void site_free(site *self) {
    for (size_t i = 0; i < self->count; i++) {
        free(self->files[i].path);
        free(self->files[i].plain.data);
        free(self->files[i].gzipped.data);
    }
    free(self->files);
    array_free(&MEMORY_LIBC, &self->left_out);
    *self = (site){0};
}
