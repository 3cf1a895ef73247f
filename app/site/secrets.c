/* Tells the files that only a server may have: by where they lie, by what they are on the disk, and by how they start.
 * The second catches every kind of link, and the third catches copies and the keys that no setting names. */
#include "site/secrets.h"

#include "base/hash.h"
#include "recording/format.h"

#include <dirent.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A PEM file may have some pages of text before its first block. */
enum { INSPECTED_BYTES = 16 << 10 };

static const char IS_KEY[] = "it is a key or a certificate";
static const char IS_STORE[] = "it is a store, or one of its side files";
static const char IS_SERVERS[] = "it is under server/, or linked with a file that is";

struct secrets {
    const project *game;
    void *servers_files; /* A tree of file_id: all that server/ leads to. */
    bool lacks_memory;
};

typedef struct file_id {
    dev_t device;
    ino_t inode;
} file_id;

static int compare_ids(const void *first, const void *second) {
    const file_id *a = first, *b = second;
    if (a->device != b->device) return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

bool path_is_within(const char *path, const char *outer) {
    const size_t length = strlen(outer);
    return length == 1 || (strncmp(path, outer, length) == 0 && (path[length] == '/' || path[length] == '\0'));
}

bool path_is_hidden(const folder *files, const char *real_path) {
    const size_t length = strlen(files->root);
    return strstr(real_path + (length > 1 ? length : 0), "/.") != NULL;
}

/* False when it was known already. */
static bool remember(secrets *self, const struct stat *status) {
    file_id *id = malloc(sizeof *id);
    if (id) *id = (file_id){status->st_dev, status->st_ino};
    file_id **kept = id ? tsearch(id, &self->servers_files, compare_ids) : NULL;
    self->lacks_memory |= !kept;
    if (kept && *kept == id) return true;
    free(id);
    return false;
}

/* It follows links, but not to a folder that holds the whole project.
 * NOLINTNEXTLINE(misc-no-recursion): it enters each folder once */
static void remember_all(secrets *self, const char *parent, const char *name) {
    char *path = NULL;
    if (asprintf(&path, "%s/%s", parent, name) < 0) {
        self->lacks_memory = true;
        return;
    }
    char *real_path = realpath(path, NULL);
    struct stat status;
    const bool is_new = real_path && stat(real_path, &status) == 0 &&
                        !path_is_within(self->game->files.root, real_path) && remember(self, &status);
    DIR *entries = is_new && S_ISDIR(status.st_mode) ? opendir(real_path) : NULL;
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remember_all(self, real_path, entry->d_name);
    if (entries) closedir(entries);
    free(real_path);
    free(path);
}

secrets *secrets_create(const project *game) {
    secrets *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->game = game;
    remember_all(self, game->files.root, "server");
    if (!self->lacks_memory) return self;
    secrets_destroy(self);
    return NULL;
}

void secrets_destroy(secrets *self) {
    if (self) tdestroy(self->servers_files, free);
    free(self);
}

/* `name` is a setting's: absolute, or from the project's folder. It is looked up each time, as files get replaced. */
static bool is_named(const secrets *self, const char *name, const char *ending, const file_id *id) {
    if (!name) return false;
    char path[PATH_MAX];
    struct stat status;
    return snprintf(path, sizeof path, "%s/%s%s", name[0] == '/' ? "" : self->game->files.root, name, ending) <
               PATH_MAX &&
           stat(path, &status) == 0 && compare_ids(id, &(file_id){status.st_dev, status.st_ino}) == 0;
}

static const char *refusal_by_settings(const secrets *self, const file_id *id) {
    const settings *chosen = &self->game->settings;
    const char *const keys[] = {chosen->key_file, chosen->browser.certificate, chosen->browser.private_key};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (is_named(self, keys[i], "", id)) return IS_KEY;
    static const char *const ENDINGS[] = {"", "-journal", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (is_named(self, chosen->store, ENDINGS[i], id)) return IS_STORE;
    return NULL;
}

static bool starts_with(const char *bytes, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

/* A page's script may hold these words too, but not as a line of their own. */
static bool has_pem_block(const char *text) {
    for (const char *line = text; *line; line += strspn(line, "\r\n \t")) {
        const size_t length = strcspn(line, "\r\n");
        if (starts_with(line, length, "-----BEGIN ") &&
            (memmem(line, length, "PRIVATE KEY", 11) || memmem(line, length, "CERTIFICATE", 11)))
            return true;
        line += length;
    }
    return false;
}

static const char *refusal_by_content(int descriptor) {
    char start[INSPECTED_BYTES + 1];
    const ssize_t count = pread(descriptor, start, INSPECTED_BYTES, 0);
    if (count < 0) return "it can't be read";
    const size_t size = (size_t)count;
    start[size] = '\0';
    /* SQLite's database, journal, and log in either byte order. */
    static const char *const STORES[] = {"SQLite format 3", "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", "\x37\x7f\x06\x82",
                                         "\x37\x7f\x06\x83"};
    for (size_t i = 0; i < COUNT_OF(STORES); i++)
        if (starts_with(start, size, STORES[i])) return IS_STORE;
    if (starts_with(start, size, RECORDING_MAGIC)) return "it is a recording";
    const char *text = start + (starts_with(start, size, "\xef\xbb\xbf") ? 3 : 0);
    text += strspn(text, "\r\n \t");
    const bool is_web_key = text[0] == '{' && strstr(text, "\"crv\"") && strstr(text, "\"d\"");
    return is_web_key || has_pem_block(text) ? IS_KEY : NULL;
}

/* For what has come there since the start. */
static bool lies_under_server(const secrets *self, const char *real_path) {
    char path[PATH_MAX], real_folder[PATH_MAX];
    return snprintf(path, sizeof path, "%s/server", self->game->files.root) < PATH_MAX && realpath(path, real_folder) &&
           path_is_within(real_path, real_folder);
}

const char *secrets_refusal(const secrets *self, const char *real_path, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return "it isn't a plain file";
    const file_id id = {status.st_dev, status.st_ino};
    if (tfind(&id, &self->servers_files, compare_ids) || lies_under_server(self, real_path)) return IS_SERVERS;
    const char *refusal = refusal_by_settings(self, &id);
    return refusal ? refusal : refusal_by_content(descriptor);
}

const char *secrets_refusal_in_project(const secrets *self, const char *real_path, int descriptor) {
    return path_is_hidden(&self->game->files, real_path) ? "it leads to a hidden file"
                                                         : secrets_refusal(self, real_path, descriptor);
}

uint64_t secrets_stamp_of(const folder *files, const char *name) {
    char path[PATH_MAX];
    struct stat status = {0};
    if (snprintf(path, sizeof path, "%s/%s", files->root, name) < PATH_MAX) (void)lstat(path, &status);
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return hash_bytes(hash_bytes(0, name, strlen(name)), facts, sizeof facts);
}
