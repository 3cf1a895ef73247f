/* A project's folder. Every file is read through it, so nothing outside it can be reached. */
#ifndef APP_PROJECT_FOLDER_H
#define APP_PROJECT_FOLDER_H

#include <retick/base.h>

enum { DEFAULT_MAX_FILE_BYTES = 64 << 20 };

/* A folder that holds this file is a site from `retick export`, and no part of a project that it lies in. */
#define EXPORT_RECORD ".retick-export"

typedef struct folder {
    char *root; /* Absolute, with links resolved. */
    size_t max_file_bytes;
    /* Optional: why the open file at that real path may not be read, or null if it may. */
    const char *(*refuses)(const void *context, const char *real_path, int descriptor);
    const void *context;
} folder;

typedef struct file_bytes {
    char *data; /* Ends with an extra zero. The caller frees it. */
    size_t size;
} file_bytes;

/* `path` is the folder, or the project.toml in it. */
bool folder_open(folder *self, const char *path, rtk_error *error);
void folder_close(folder *self);

/* RTK_NOT_FOUND when there is no such file. */
rtk_result folder_read(const folder *self, const char *name, file_bytes *file, rtk_error *error);
/* Gives each name from the root, as "ai/bots.lua", in the alphabet's order. It leaves out exports and what is
 * hidden, and doesn't enter a link to a folder, which could lead in a circle. */
void folder_list(const folder *self, void (*found)(void *context, const char *name), void *context);

#endif
