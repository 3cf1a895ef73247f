/* A site's files, in memory. An export writes them, and a server serves them. */
#ifndef APP_SITE_SITE_H
#define APP_SITE_SITE_H

#include "project/folder.h"

enum { SITE_HASH_DIGITS = 64 };

typedef struct site_file {
    char *path; /* From the site's root, as "game/files/main.lua". */
    file_bytes plain;
    file_bytes gzipped; /* Empty where that would save little. */
    char sha256[SITE_HASH_DIGITS + 1];
} site_file;

/* All zero is an empty one. */
typedef struct site {
    site_file *files;
    size_t count;
} site;

/* Adds `prefix` and `name` as one path. It takes `content`, even if it fails. The result lasts until the next is added.
 */
const site_file *site_add(site *self, const char *prefix, const char *name, file_bytes content, rtk_error *error);
/* Null when there is none. */
const site_file *site_find(const site *self, const char *path);
void site_free(site *self);

#endif
