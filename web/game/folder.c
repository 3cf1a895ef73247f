/* A project's folder in a browser: the files that the page has fetched. */
#include "project/folder.h"

#include "page.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

bool folder_open(folder *self, const char *path, rtk_error *error) {
    *self = (folder){.root = strdup(path), .max_file_bytes = DEFAULT_MAX_FILE_BYTES};
    return self->root || fail_for_memory(error);
}

void folder_close(folder *self) { free(self->root); }

/* The export has held each file against the limit on its size. */
rtk_result folder_read(const folder *self, const char *name, file_bytes *file, rtk_error *error) {
    const int32_t size = host_file_size(name);
    if (size < 0) return error_set(error, RTK_NOT_FOUND, "%s: there is no such file in %s", name, self->root);
    char *data = malloc((size_t)size + 1);
    if (!data) return error_set(error, RTK_NO_MEMORY, "%s: out of memory", name);
    host_read_file(name, data);
    data[size] = '\0';
    *file = (file_bytes){data, (size_t)size};
    return RTK_OK;
}

void folder_list(const folder *self, void (*found)(void *context, const char *name), void *context) {
    (void)self;
    char name[4096];
    for (uint32_t i = 0; host_file_name(i, name, sizeof name); i++) found(context, name);
}
