/* What the window has made of a project's sound or image files. */
#include "window/file_cache.h"

#include "log.h"

#include <stdlib.h>
#include <string.h>

static void *load(const file_cache *self, const char *name) {
    file_bytes file;
    rtk_error error;
    if (folder_read(self->files, name, &file, &error) != RTK_OK) {
        log_print("", RTK_LOG_WARNING, "%s: %s", self->kind->function, error.message);
        return NULL;
    }
    void *made = self->kind->create(&file, &error);
    free(file.data);
    if (!made) log_print("", RTK_LOG_WARNING, "%s: %s: %s", self->kind->function, name, error.message);
    return made;
}

const void *file_cache_get(file_cache *self, const char *name) {
    for (size_t i = 0; i < self->count; i++)
        if (strcmp(self->entries[i].name, name) == 0) return self->entries[i].made;
    if (self->count == MAX_CACHED_FILES) {
        if (!self->warned_of_limit)
            log_print("", RTK_LOG_WARNING, "%s: a game can use %d files; %s and any further ones are left out",
                      self->kind->function, MAX_CACHED_FILES, name);
        self->warned_of_limit = true;
        return NULL;
    }
    char *kept = strdup(name);
    if (!kept) return NULL;
    void *made = load(self, name);
    self->entries[self->count].name = kept;
    self->entries[self->count++].made = made;
    return made;
}

void file_cache_free(file_cache *self) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->entries[i].made) self->kind->destroy(self->entries[i].made);
        free(self->entries[i].name);
    }
    self->count = 0;
}
