/* A project's folder. Every file is read through it, so nothing outside it can be reached. */
#include "project/folder.h"

#include "text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool folder_open(folder *self, const char *path, rtk_error *error) {
    *self = (folder){.root = realpath(path, NULL), .max_file_bytes = DEFAULT_MAX_FILE_BYTES};
    struct stat status;
    if (!self->root || stat(self->root, &status) != 0)
        return fail(error, "%s: %s; give a project's folder, or start one with `retick new DIR`", path,
                    strerror(errno));
    if (S_ISDIR(status.st_mode)) return true;
    char *name = strrchr(self->root, '/');
    if (strcmp(name, "/project.toml") != 0)
        return fail(error, "%s is a file; give the folder that holds project.toml", path);
    name[name == self->root] = '\0';
    return true;
}

void folder_close(folder *self) { free(self->root); }

static bool contains(const folder *self, const char *real_path) {
    const size_t length = strlen(self->root);
    if (length == 1) return true;
    return strncmp(real_path, self->root, length) == 0 && (real_path[length] == '/' || real_path[length] == '\0');
}

/* A store, or its journal, is for the script's `store` alone, by whatever name or link it is reached. */
static bool is_database(int descriptor) {
    char start[16];
    if (pread(descriptor, start, sizeof start, 0) != (ssize_t)sizeof start) return false;
    return memcmp(start, "SQLite format 3", 16) == 0 || memcmp(start, "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", 8) == 0;
}

static rtk_result read_whole(const folder *self, int descriptor, const char *name, file_bytes *file, rtk_error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, RTK_INVALID, "%s: it is a folder or a device; use a plain file", name);
    if (is_database(descriptor))
        return error_set(error, RTK_NOT_ALLOWED, "%s: it is a database; a script reads its store with store.get", name);
    const size_t size = (size_t)status.st_size;
    if (size > self->max_file_bytes)
        return error_set(error, RTK_LIMIT,
                         "%s: it has %zu bytes, over the limit of %g MiB; shrink it, or raise [limits] max_file_bytes",
                         name, size, (double)self->max_file_bytes / (1 << 20));
    char *data = malloc(size + 1);
    if (!data) return error_set(error, RTK_NO_MEMORY, "%s: out of memory", name);
    for (size_t done = 0; done < size;) {
        const ssize_t count = read(descriptor, data + done, size - done);
        if (count <= 0) {
            error_write(error, RTK_IO, "%s: %s", name, count < 0 ? strerror(errno) : "it shrank while being read");
            free(data);
            return RTK_IO;
        }
        done += (size_t)count;
    }
    data[size] = '\0';
    *file = (file_bytes){data, size};
    return RTK_OK;
}

static rtk_result refuse_outside(const char *name, rtk_error *error) {
    return error_set(error, RTK_NOT_ALLOWED,
                     "%s: it leads outside the project; copy the file into the project, and name it from there", name);
}

/* Judged by the name alone, so that the answer says nothing about what exists out there. */
static bool climbs_out(const char *name) {
    int depth = 0;
    for (const char *part = name; *part && depth >= 0; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (length > 2 || strspn(part, ".") < length)
            depth++;
        else if (length == 2)
            depth--;
        part += length;
    }
    return name[0] == '/' || depth < 0;
}

rtk_result folder_read(const folder *self, const char *name, file_bytes *file, rtk_error *error) {
    if (climbs_out(name)) return refuse_outside(name, error);
    char path[PATH_MAX], real_path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", self->root, name) >= (int)sizeof path)
        return error_set(error, RTK_INVALID, "%.60s...: the file's name is too long", name);
    if (!realpath(path, real_path)) {
        if (errno != ENOENT && errno != ENOTDIR) return error_set(error, RTK_IO, "%s: %s", name, strerror(errno));
        return error_set(error, RTK_NOT_FOUND, "%s: there is no such file in %s%s", name, self->root,
                         strchr(name, '\\') ? "; write / between folders" : "");
    }
    if (!contains(self, real_path)) return refuse_outside(name, error);

    /* Without O_NONBLOCK, opening a named pipe would wait for ever. */
    const int descriptor = open(real_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return error_set(error, RTK_IO, "%s: %s", name, strerror(errno));
    const char *refusal = self->refuses ? self->refuses(self->context, real_path, descriptor) : NULL;
    const rtk_result result = refusal ? error_set(error, RTK_NOT_ALLOWED, "%s: %s", name, refusal)
                                      : read_whole(self, descriptor, name, file, error);
    close(descriptor);
    return result;
}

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
    (void)snprintf(self->path + length, room, "/%s", EXPORT_RECORD);
    if (length > self->root_length && access(self->path, F_OK) == 0) return;
    self->path[length] = '\0';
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
