/* The kinds of file that a client needs of a project, and the form in which a site holds each. */
#ifndef APP_SITE_KINDS_H
#define APP_SITE_KINDS_H

#include "project/project.h"

typedef struct file_kind {
    const char *name; /* As in the manifest. */
    /* Reads through `files`. RTK_NOT_FOUND when the file turns out to be of no use to a client. */
    rtk_result (*prepare)(const project *game, const folder *files, const char *name, file_bytes *content,
                          rtk_error *error);
} file_kind;

/* By its name from the project's root. Null for a file that no client reads. */
const file_kind *file_kind_of(const char *name);
/* Whether a file of no kind is named like a sound, image or model, which a game may well mean to use. */
bool file_looks_like_media(const char *name);

#endif
