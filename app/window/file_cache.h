/* What the window has made of a project's sound or image files. Each is read once, and a bad one is logged once. */
#ifndef APP_WINDOW_FILE_CACHE_H
#define APP_WINDOW_FILE_CACHE_H

#include "project/folder.h"

typedef struct file_kind {
    const char *function; /* The script's, for the log. */
    /* Null on failure, with an error that doesn't name the file. */
    void *(*create)(const file_bytes *file, rtk_error *error);
    void (*destroy)(void *made);
} file_kind;

enum { MAX_CACHED_FILES = 1024 };

/* With `kind` and `files` set and the rest zeroed, it is ready. */
typedef struct file_cache {
    const file_kind *kind;
    const folder *files;
    struct {
        char *name;
        void *made;
    } entries[MAX_CACHED_FILES];
    size_t count;
    bool warned_of_limit;
} file_cache;

/* Null when the file can't be used. The result lasts until file_cache_free. */
const void *file_cache_get(file_cache *self, const char *name);
void file_cache_free(file_cache *self);

#endif
