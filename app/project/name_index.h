/* Finds a scene's entities by name. */
#ifndef APP_PROJECT_NAME_INDEX_H
#define APP_PROJECT_NAME_INDEX_H

#include "base/memory.h"

typedef struct indexed_name {
    char *name;
    uint32_t number;
    bool is_shared; /* Several entities have it. */
} indexed_name;

/* Zeroed, it is ready. */
typedef struct name_index {
    ARRAY(indexed_name) names;
} name_index;

/* Copies the name. False when memory is short. */
bool name_index_add(name_index *self, const char *name, uint32_t number, bool is_shared);
/* After the last is added, and before any is looked for. */
void name_index_sort(name_index *self);
/* Null when nothing has that name. */
const indexed_name *name_index_find(const name_index *self, const char *name);
void name_index_free(name_index *self);

#endif
