/* Finds the file that answers a request: in the game's memory, or in the page folder. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "state.h"

static const char GAME_FILES[] = "/game/files/", ANY_BYTES[] = "application/octet-stream";

typedef struct file_type {
    const char *ending, *type;
} file_type;

/* Files of other kinds, such as keys, are never served from the folder. */
static const file_type PAGE_TYPES[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript"},
    {".mjs", "text/javascript"},
    {".css", "text/css"},
    {".wasm", "application/wasm"},
    {".json", "application/json"},
    {".map", "application/json"},
    {".png", "image/png"},
    {".jpg", "image/jpeg"},
    {".jpeg", "image/jpeg"},
    {".webp", "image/webp"},
    {".svg", "image/svg+xml"},
    {".glb", "model/gltf-binary"},
    {".woff2", "font/woff2"},
    {".ogg", "audio/ogg"},
    {".wav", "audio/wav"},
    {".txt", "text/plain; charset=utf-8"},
    {0},
};

/* Only as an exported game's files. Its scenes and models are cooked, and no longer what their names say. */
static const file_type GAME_TYPES[] = {
    {".lua", "text/plain; charset=utf-8"},
    {".toml", ANY_BYTES},
    {".glb", ANY_BYTES},
    {".gltf", ANY_BYTES},
    {".obj", ANY_BYTES},
    {0},
};

static const char *find_type(const file_type *types, const char *path) {
    const char *ending = strrchr(path, '.');
    for (; ending && types->ending; types++)
        if (strcasecmp(ending, types->ending) == 0) return types->type;
    return NULL;
}

static const char *type_of(const char *path, bool has_game) {
    const bool is_games = has_game && strncmp(path, GAME_FILES, strlen(GAME_FILES)) == 0;
    const char *type = is_games ? find_type(GAME_TYPES, path) : NULL;
    return type ? type : find_type(PAGE_TYPES, path);
}

static bool find_in_memory(const websocket *self, const char *path, bool takes_gzip, websocket_file *found) {
    rtk_web_file file = {0};
    if (!self->find_file || !self->find_file(self->user, path, &file)) return false;
    const char *type = type_of(path, true);
    const bool is_gzipped = takes_gzip && file.gzipped;
    *found = (websocket_file){.type = type ? type : ANY_BYTES,
                              .is_gzipped = is_gzipped,
                              .body = {.descriptor = -1,
                                       .data = is_gzipped ? file.gzipped : file.data,
                                       .size = is_gzipped ? file.gzipped_size : file.size}};
    (void)snprintf(found->version, sizeof found->version, "%s", file.version ? file.version : "");
    return true;
}

/* Opens the plain file that `path` and `ending` lead to, if that is in the folder, isn't hidden, and is allowed. Gives
 * its name from the folder, with a leading slash and without the ending. */
static int open_in_folder(const websocket *self, const char *root, const char *path, const char *ending,
                          char name[PATH_MAX], struct stat *status) {
    char real_path[PATH_MAX];
    const size_t length = strlen(root) > 1 ? strlen(root) : 0;
    if (snprintf(name, PATH_MAX, "%s%s%s", root, path, ending) >= PATH_MAX || !realpath(name, real_path) ||
        strncmp(real_path, root, length) != 0 || real_path[length] != '/' || strstr(real_path + length, "/."))
        return -1;
    const size_t size = strlen(real_path + length);
    if (size < strlen(ending) || strcmp(real_path + length + size - strlen(ending), ending) != 0) return -1;
    (void)snprintf(name, PATH_MAX, "%.*s", (int)(size - strlen(ending)), real_path + length);
    /* Without O_NONBLOCK, opening a named pipe would wait for ever. */
    const int descriptor = open(real_path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) return -1;
    if (fstat(descriptor, status) == 0 && S_ISREG(status->st_mode) &&
        (!self->allows_file || self->allows_file(self->user, real_path)))
        return descriptor;
    close(descriptor);
    return -1;
}

/* A gzip file ends with the size of what it holds. */
static bool is_fresh(int descriptor, const struct stat *packed, const struct stat *plain) {
    uint8_t tail[4];
    if (pread(descriptor, tail, sizeof tail, packed->st_size - (off_t)sizeof tail) != sizeof tail) return false;
    uint32_t size = 0;
    for (unsigned i = 0; i < sizeof tail; i++) size |= (uint32_t)tail[i] << 8 * i;
    const struct timespec made = packed->st_mtim, changed = plain->st_mtim;
    return size == plain->st_size &&
           (made.tv_sec != changed.tv_sec ? made.tv_sec > changed.tv_sec : made.tv_nsec >= changed.tv_nsec);
}

/* Compressing here would hold up a tick, so only a FILE.gz that lies ready is used. */
static void prefer_gzipped(const websocket *self, const char *root, const char *name, const struct stat *plain,
                           websocket_file *found) {
    char packed_name[PATH_MAX];
    struct stat packed;
    const int descriptor = open_in_folder(self, root, name, ".gz", packed_name, &packed);
    if (descriptor < 0) return;
    found->is_gzipped = strcmp(packed_name, name) == 0 && is_fresh(descriptor, &packed, plain);
    close(found->is_gzipped ? found->body.descriptor : descriptor);
    if (found->is_gzipped) found->body = (websocket_body){.descriptor = descriptor, .size = (size_t)packed.st_size};
}

static bool find_in_folder(const websocket *self, const char *path, bool takes_gzip, websocket_file *found) {
    char root[PATH_MAX], name[PATH_MAX];
    if (!self->page_folder || !realpath(self->page_folder, root)) return false;
    const bool has_game = snprintf(name, sizeof name, "%s/game/manifest.json", root) < PATH_MAX && !access(name, F_OK);
    const char *type = type_of(path, has_game);
    struct stat status;
    const int descriptor = type ? open_in_folder(self, root, path, "", name, &status) : -1;
    if (descriptor < 0) return false;
    /* A link mustn't give a file a name under which it would be served. */
    if (!type_of(name, has_game)) {
        close(descriptor);
        return false;
    }
    *found = (websocket_file){.type = type, .body = {.descriptor = descriptor, .size = (size_t)status.st_size}};
    (void)snprintf(found->version, sizeof found->version, "%llx-%llx.%lx", (unsigned long long)status.st_size,
                   (unsigned long long)status.st_ctim.tv_sec, (unsigned long)status.st_ctim.tv_nsec);
    if (takes_gzip) prefer_gzipped(self, root, name, &status, found);
    return true;
}

bool websocket_find_file(const websocket *self, const char *asked, bool takes_gzip, websocket_file *found) {
    char path[PATH_MAX];
    /* Refusing every name that starts with a dot keeps out both hidden files and the folder above. */
    if (asked[0] != '/' || strstr(asked, "/.") ||
        snprintf(path, sizeof path, "%s%s", asked, asked[strlen(asked) - 1] == '/' ? "index.html" : "") >= PATH_MAX)
        return false;
    return find_in_memory(self, path, takes_gzip, found) || find_in_folder(self, path, takes_gzip, found);
}
