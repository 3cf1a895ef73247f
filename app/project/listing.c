/* The names of a project's files. */
#include "project/listing.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct listing {
    char path[PATH_MAX];
    size_t root_length;
    void (*found)(void *context, const char *name);
    void *context;
} listing;

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static void list(listing *self) { // NOLINT(misc-no-recursion): as deep as a path is long
    struct dirent **entries = NULL;
    const size_t length = strlen(self->path), room = sizeof self->path - length;
    const int count = scandir(self->path, &entries, is_visible, alphasort);
    for (int i = 0; i < count; i++) {
        struct stat status;
        if ((size_t)snprintf(self->path + length, room, "/%s", entries[i]->d_name) < room &&
            lstat(self->path, &status) == 0) {
            if (S_ISDIR(status.st_mode))
                list(self);
            else
                self->found(self->context, self->path + self->root_length + 1);
        }
        free(entries[i]);
    }
    free((void *)entries);
}

void folder_list(const folder *self, void (*found)(void *context, const char *name), void *context) {
    listing state = {.root_length = strlen(self->root), .found = found, .context = context};
    (void)snprintf(state.path, sizeof state.path, "%s", self->root);
    list(&state);
}
