/* Names the models, sounds and images that a script asks for and that can't be read, where no window would. */
#ifndef APP_MISSING_FILES_H
#define APP_MISSING_FILES_H

#include "session.h"

#include "base/memory.h"

/* The files that have been looked at. All the sessions of a run share one. Zeroed, it is ready. */
typedef struct missing_files {
    ARRAY(uint64_t) hashes;
    /* The session's own. */
    rtk_result (*read_file)(void *user, const char *name, const char **bytes, size_t *size, rtk_error *error);
} missing_files;

bool missing_files_extend(missing_files *self, session *owner, rtk_error *error);
void missing_files_free(missing_files *self);

#endif
