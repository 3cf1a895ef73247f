/* The scripts that `--watch` must not send, though their names are outside server/. */
#ifndef APP_WITHHELD_H
#define APP_WITHHELD_H

#include "base/memory.h"
#include "site/secrets.h"

typedef struct withheld_file {
    uint64_t stamp;
    bool was_logged;
    const char *reason;
} withheld_file;

/* All zero is one that withholds everything, until its first review. */
typedef struct withheld {
    const project *game;
    secrets *private;
    ARRAY(withheld_file) files;
} withheld;

void withheld_free(withheld *self);
/* Before the scripts are read. Each save may have made or moved a link. */
void withheld_review(withheld *self, const project *game);
/* It warns once of each file that it refuses. */
bool withheld_allows(withheld *self, const char *name);

#endif
