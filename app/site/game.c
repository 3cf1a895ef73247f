/* Walks a project for the files that a client needs, and lists them in the manifest. */
#include "site/game.h"

#include "log.h"
#include "site/kinds.h"

#include <jansson.h>

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MANIFEST_FORMAT = 1 };

static const char FILES[] = "game/files/";

typedef struct gathering {
    site *made;
    const project *game;
    const secrets *private;
    folder files; /* The project's, through which nothing private can be read, not even by a model that names it. */
    char path[PATH_MAX];
    json_t *listed;
    rtk_error *error;
} gathering;

/* The folders that the walk is in. */
typedef struct ancestor {
    const struct ancestor *outer;
    struct stat status;
} ancestor;

static bool is_hidden(const gathering *self, const char *real_path) {
    const size_t length = strlen(self->files.root);
    return strstr(real_path + (length > 1 ? length : 0), "/.") != NULL;
}

static const char *refuse_private(const void *context, const char *real_path, int descriptor) {
    const gathering *self = context;
    return is_hidden(self, real_path) ? "it leads to a hidden file"
                                      : secrets_refusal(self->private, real_path, descriptor);
}

/* The manifest is in UTF-8, and an export's record has a name on each line. */
static bool has_plain_name(const char *name) {
    json_t *text = strpbrk(name, "\n\\") ? NULL : json_string(name);
    const bool is_plain = text != NULL;
    json_decref(text);
    return is_plain;
}

static bool add_file(gathering *self, const char *name) {
    const file_kind *kind = file_kind_of(name);
    if (!kind) return true;
    file_bytes content = {0};
    rtk_error cause = {0};
    const rtk_result result =
        has_plain_name(name)
            ? kind->prepare(self->game, &self->files, name, &content, &cause)
            : error_set(&cause, RTK_INVALID, "%s: its name can't be part of an address; rename it", name);
    if (result == RTK_NOT_FOUND) return true;
    if (result == RTK_NO_MEMORY) return fail_for_memory(self->error);
    if (result != RTK_OK && (strcmp(name, "main.lua") == 0 || strcmp(name, "scene.toml") == 0))
        return fail(self->error, "clients need %s; make it a plain file of the project", cause.message);
    if (result != RTK_OK) {
        log_print("", RTK_LOG_WARNING, "the site leaves out %s", cause.message);
        return true;
    }
    const site_file *added = site_add(self->made, FILES, name, content, self->error);
    if (!added) return false;
    json_t *entry = json_pack("{sssssIss}", "path", name, "kind", kind->name, "size", (json_int_t)added->plain.size,
                              "sha256", added->sha256);
    return json_array_append_new(self->listed, entry) == 0 || fail_for_memory(self->error);
}

static int is_wanted(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "node_modules") != 0;
}

/* A link to a folder is followed if it stays in the project, and doesn't lead in a circle. */
static bool may_enter(gathering *self, const char *name, const ancestor *inner) {
    for (const ancestor *it = inner->outer; it; it = it->outer)
        if (it->status.st_dev == inner->status.st_dev && it->status.st_ino == inner->status.st_ino) return false;
    char *real_path = realpath(self->path, NULL), *record = NULL;
    const bool is_inside = real_path && path_is_within(real_path, self->files.root) && !is_hidden(self, real_path);
    if (is_inside && asprintf(&record, "%s/%s", real_path, EXPORT_RECORD) < 0) record = NULL;
    const bool enters = record && access(record, F_OK) != 0 && strcmp(name, "server") != 0;
    free(record);
    free(real_path);
    return enters;
}

static bool add_folder(gathering *self, const ancestor *outer) { // NOLINT(misc-no-recursion): as deep as a path is long
    struct dirent **entries = NULL;
    const size_t length = strlen(self->path), room = sizeof self->path - length;
    const int count = scandir(self->path, &entries, is_wanted, alphasort);
    if (count < 0) log_print("", RTK_LOG_WARNING, "the site leaves out %s: %s", self->path, strerror(errno));
    const char *name = self->path + strlen(self->files.root) + 1;
    bool is_fine = true;
    for (int i = 0; i < count; i++) {
        ancestor inner = {.outer = outer};
        if (is_fine && (size_t)snprintf(self->path + length, room, "/%s", entries[i]->d_name) < room &&
            stat(self->path, &inner.status) == 0)
            is_fine = S_ISDIR(inner.status.st_mode) ? !may_enter(self, name, &inner) || add_folder(self, &inner)
                                                    : add_file(self, name);
        free(entries[i]);
    }
    free((void *)entries);
    return is_fine;
}

/* A client builds the first scene as the server did, so it must be able to read all that the scene names. */
static bool check_scene(const gathering *self) {
    if (!self->game->scene) return true;
    project trial = *self->game;
    trial.files = self->files;
    trial.scenes = NULL;
    trial.meshes = NULL;
    trial.heights = NULL;
    const rtk_scene *scene = NULL;
    rtk_error cause;
    const bool is_read = project_scene(&trial, "scene.toml", &scene, &cause) == RTK_OK;
    trial.files.root = NULL;
    trial.schema = NULL;
    trial.document = NULL;
    project_close(&trial);
    return is_read || fail(self->error, "%s, and clients need it; make it a plain file of the project", cause.message);
}

static bool add_manifest(gathering *self, const char *server_url) {
    const settings *chosen = &self->game->settings;
    json_t *root = json_pack("{sissss*ss*sO}", "format", MANIFEST_FORMAT, "name", chosen->name, "server", server_url,
                             "server_key", chosen->server_key, "files", self->listed);
    char *text = root ? json_dumps(root, JSON_INDENT(1)) : NULL;
    json_decref(root);
    if (!text) return fail_for_memory(self->error);
    return site_add(self->made, "game/", "manifest.json", (file_bytes){text, strlen(text)}, self->error) != NULL;
}

bool site_add_game(site *self, const project *game, const secrets *private, const char *server_url, rtk_error *error) {
    gathering state = {self, game, private, game->files, "", json_array(), error};
    state.files.refuses = refuse_private;
    state.files.context = &state;
    (void)snprintf(state.path, sizeof state.path, "%s", game->files.root);
    ancestor root = {0};
    const bool is_added = (stat(state.path, &root.status) == 0 || fail(error, "%s: %s", state.path, strerror(errno))) &&
                          check_scene(&state) && add_folder(&state, &root) && add_manifest(&state, server_url);
    json_decref(state.listed);
    return is_added;
}
