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

/* Whether `path` is `outer` or lies in it. Both are real paths. */
bool path_is_within(const char *path, const char *outer);

#endif
