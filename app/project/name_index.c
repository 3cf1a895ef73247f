/* Finds a scene's entities by name, in a sorted list. */
#include "project/name_index.h"

#include <stdlib.h>
#include <string.h>

bool name_index_add(name_index *self, const char *name, uint32_t number, bool is_shared) {
    const indexed_name added = {strdup(name), number, is_shared};
    if (added.name && array_push(&MEMORY_LIBC, &self->names, added)) return true;
    free(added.name);
    return false;
}

static int compare_to_name(const void *name, const void *item) {
    return strcmp(name, ((const indexed_name *)item)->name);
}

static int compare_items(const void *a, const void *b) { return compare_to_name(((const indexed_name *)a)->name, b); }

void name_index_sort(name_index *self) {
    indexed_name *items = self->names.items;
    if (items) qsort(items, self->names.count, sizeof *items, compare_items);
    for (uint32_t i = 1; items && i < self->names.count; i++)
        if (compare_items(&items[i - 1], &items[i]) == 0) items[i - 1].is_shared = items[i].is_shared = true;
}

const indexed_name *name_index_find(const name_index *self, const char *name) {
    if (self->names.count == 0) return NULL;
    return bsearch(name, self->names.items, self->names.count, sizeof(indexed_name), compare_to_name);
}

void name_index_free(name_index *self) {
    for (uint32_t i = 0; i < self->names.count; i++) free(self->names.items[i].name);
    array_free(&MEMORY_LIBC, &self->names);
}
