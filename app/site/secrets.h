/* Tells the files that only a server may have, by whatever name or link they are reached. */
#ifndef APP_SITE_SECRETS_H
#define APP_SITE_SECRETS_H

#include "project/project.h"

typedef struct secrets secrets;

/* Null when memory runs out. It must not outlive `game`. */
secrets *secrets_create(const project *game);
void secrets_destroy(secrets *self);

/* Why no client may have the open file at that real path. Null if nothing speaks against it. */
const char *secrets_refusal(const secrets *self, const char *real_path, int descriptor);
/* The same for a file of the project, which mustn't be hidden either. */
const char *secrets_refusal_in_project(const secrets *self, const char *real_path, int descriptor);

/* A hard link to a secret still has its text once an editor has put a new file in the secret's place. So a refusal
 * stands for as long as this does. It changes when the file is saved or replaced, but not when another link to it is.
 */
uint64_t secrets_stamp_of(const folder *files, const char *name);

/* Whether that real path, which is in the folder, has a part there that starts with a dot. */
bool path_is_hidden(const folder *files, const char *real_path);
/* Whether `path` is `outer` or lies in it. Both are real paths. */
bool path_is_within(const char *path, const char *outer);

#endif
