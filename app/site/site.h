/* A site's files, in memory. An export writes them, and a server serves them. */
#ifndef APP_SITE_SITE_H
#define APP_SITE_SITE_H

#include "base/memory.h"
#include "project/folder.h"

#define SITE_GAME_FILES "game/files/"

enum { SITE_HASH_DIGITS = 64 };

typedef struct site_file {
    char *path; /* From the site's root, as "game/files/main.lua". */
    file_bytes plain;
    file_bytes gzipped; /* Empty where that would save little. */
    char sha256[SITE_HASH_DIGITS + 1];
    const char *kind; /* As in the manifest. Null for a file that it doesn't list. */
    bool is_retired;  /* A reload has replaced or removed it, but a download may still be reading it. */
} site_file;

/* All zero is an empty one. */
typedef struct site {
    site_file *files;
    size_t count;
    ARRAY(uint64_t) left_out; /* A stamp of each file that has been warned of, as it then was. */
} site;

/* Adds `prefix` and `name` as one path. It takes `content`, even if it fails. The result lasts until the next is added.
 */
site_file *site_add(site *self, const char *prefix, const char *name, file_bytes content, rtk_error *error);
/* Null when there is none. */
const site_file *site_find(const site *self, const char *path);
/* By its name in the project. */
const site_file *site_find_game_file(const site *self, const char *name);
bool site_is_script(const site_file *file);
/* Takes the files of `fresh`, in place of all its scripts and of any other file of the same path. The bytes that it
 * had stay where they are. If it fails, nothing has changed. */
bool site_update(site *self, site *fresh, rtk_error *error);
void site_free(site *self);

#endif
