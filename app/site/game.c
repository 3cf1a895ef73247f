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

static const char HAS_NO_KIND[] = "a site takes sounds as .wav or .ogg, images as .png, .jpg or .webp, and models as "
                                  ".glb, .gltf or .obj; convert it";

typedef struct gathering {
    site *made;
    const project *game;
    const secrets *private;
    folder files; /* The project's, through which nothing private can be read, not even by a model that names it. */
    char path[PATH_MAX];
    const site *served; /* What the server has sent until a reload. Otherwise empty. */
    rtk_error *error;
} gathering;

/* The folders that the walk is in. */
typedef struct ancestor {
    const struct ancestor *outer;
    struct stat status;
} ancestor;

static const char *refuse_private(const void *context, const char *real_path, int descriptor) {
    const gathering *self = context;
    return secrets_refusal_in_project(self->private, real_path, descriptor);
}

/* The manifest is in UTF-8, and an export's record has a name on each line. */
static bool has_plain_name(const char *name) {
    json_t *text = strpbrk(name, "\n\\") ? NULL : json_string(name);
    const bool is_plain = text != NULL;
    json_decref(text);
    return is_plain;
}

static bool has_left_out(const site *made, uint64_t stamp) {
    for (size_t i = 0; i < made->left_out.count; i++)
        if (made->left_out.items[i] == stamp) return true;
    return false;
}

/* It warns once of each file. `why` starts with the name. */
static bool leave_out(gathering *self, const char *name, const char *why) {
    const uint64_t stamp = secrets_stamp_of(&self->files, name);
    if (has_left_out(self->made, stamp)) return true;
    if (!has_left_out(self->served, stamp)) log_print("", RTK_LOG_WARNING, "the site leaves out %s", why);
    return array_push(&MEMORY_LIBC, &self->made->left_out, stamp) || fail_for_memory(self->error);
}

static bool leave_out_for(gathering *self, const char *name, const char *reason) {
    rtk_error why;
    fail(&why, "%.200s: %s", name, reason);
    return leave_out(self, name, why.message);
}

/* The server goes on with the settings, scenes and meshes that it has read, so a reload leaves them as they were. */
static bool is_settled(const gathering *self, const char *name) {
    const site_file *served = site_find_game_file(self->served, name);
    return served ? !site_is_script(served) : self->served->count > 0 && strcmp(name, "scene.toml") == 0;
}

static bool add_file(gathering *self, const char *name) {
    const file_kind *kind = file_kind_of(name);
    if (!kind) return !file_looks_like_media(name) || leave_out_for(self, name, HAS_NO_KIND);
    if (is_settled(self, name)) return true;
    if (has_left_out(self->served, secrets_stamp_of(&self->files, name))) return leave_out(self, name, name);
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
    if (result != RTK_OK) return leave_out(self, name, cause.message);
    site_file *added = site_add(self->made, SITE_GAME_FILES, name, content, self->error);
    if (added) added->kind = kind->name;
    return added != NULL;
}

static bool check_named_file(gathering *self, const char *name) {
    char path[PATH_MAX];
    struct stat status;
    while (strncmp(name, "./", 2) == 0) name += 2;
    if (strstr(name, "..") || snprintf(path, sizeof path, "%s/%s", self->files.root, name) >= PATH_MAX ||
        stat(path, &status) != 0 || !S_ISREG(status.st_mode) || site_find_game_file(self->made, name) ||
        is_settled(self, name))
        return true;
    return leave_out_for(self, name,
                         file_kind_of(name) ? "a script names it, but it stays on the server; if players need it, "
                                              "move it to a plain folder of the project"
                                            : HAS_NO_KIND);
}

/* Whatever a file's ending or folder, a client may read it if a script has its name in quotes. */
static bool check_named_files(gathering *self, const site_file *script) {
    bool is_fine = true;
    for (const char *quote = script->plain.data; is_fine && (quote = strpbrk(quote, "\"'")); quote++) {
        char name[256];
        const size_t length = strcspn(quote + 1, *quote == '"' ? "\"\n" : "'\n");
        if (length >= sizeof name || quote[1 + length] != *quote || !memchr(quote + 1, '.', length)) continue;
        (void)snprintf(name, sizeof name, "%.*s", (int)length, quote + 1);
        const char *ending = strrchr(name, '.');
        /* A script reads a script only by `require`, which names no file. */
        is_fine = strcmp(ending, ".lua") == 0 || check_named_file(self, name);
    }
    return is_fine;
}

static int is_wanted(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "node_modules") != 0;
}

/* A link to a folder is followed if it stays in the project, and doesn't lead in a circle. */
static bool may_enter(gathering *self, const char *name, const ancestor *inner) {
    for (const ancestor *it = inner->outer; it; it = it->outer)
        if (it->status.st_dev == inner->status.st_dev && it->status.st_ino == inner->status.st_ino) return false;
    char *real_path = realpath(self->path, NULL), *record = NULL;
    const bool is_inside =
        real_path && path_is_within(real_path, self->files.root) && !path_is_hidden(&self->files, real_path);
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
    trial.placed_prefabs = (name_index){0};
    const rtk_scene *scene = NULL;
    rtk_error cause;
    const bool is_read = project_scene(&trial, "scene.toml", &scene, &cause) == RTK_OK;
    trial.files.root = NULL;
    trial.schema = NULL;
    trial.document = NULL;
    project_close(&trial);
    return is_read || fail(self->error, "%s, and clients need it; make it a plain file of the project", cause.message);
}

static bool list_files(json_t *listed, const site *from, bool with_scripts) {
    for (size_t i = 0; i < from->count; i++) {
        const site_file *file = &from->files[i];
        if (!file->kind || (!with_scripts && site_is_script(file))) continue;
        json_t *entry = json_pack("{sssssIss}", "path", file->path + strlen(SITE_GAME_FILES), "kind", file->kind,
                                  "size", (json_int_t)file->plain.size, "sha256", file->sha256);
        if (json_array_append_new(listed, entry) != 0) return false;
    }
    return true;
}

static bool add_manifest(gathering *self, const char *server_url) {
    json_t *listed = json_array();
    const bool is_listed = list_files(listed, self->served, false) && list_files(listed, self->made, true);
    const settings *chosen = &self->game->settings;
    json_t *root = json_pack("{sissss*ss*so}", "format", MANIFEST_FORMAT, "name", chosen->name, "server", server_url,
                             "server_key", chosen->server_key, "files", listed);
    char *text = root && is_listed ? json_dumps(root, JSON_INDENT(1)) : NULL;
    json_decref(root);
    if (!text) return fail_for_memory(self->error);
    return site_add(self->made, "game/", "manifest.json", (file_bytes){text, strlen(text)}, self->error) != NULL;
}

static bool gather(site *self, const site *served, const project *game, const secrets *private, const char *server_url,
                   rtk_error *error) {
    gathering state = {self, game, private, game->files, "", served, error};
    state.files.refuses = refuse_private;
    state.files.context = &state;
    (void)snprintf(state.path, sizeof state.path, "%s", game->files.root);
    ancestor root = {0};
    bool is_added = (stat(state.path, &root.status) == 0 || fail(error, "%s: %s", state.path, strerror(errno))) &&
                    (served->count > 0 || check_scene(&state)) && add_folder(&state, &root);
    for (size_t i = 0; is_added && i < self->count; i++)
        is_added = !site_is_script(&self->files[i]) || check_named_files(&state, &self->files[i]);
    return is_added && add_manifest(&state, server_url);
}

bool site_add_game(site *self, const project *game, const secrets *private, const char *server_url, rtk_error *error) {
    return gather(self, &(site){0}, game, private, server_url, error);
}

/* What server/ leads to is found anew, since each save may have made or moved a file. */
bool site_add_changes(site *self, const site *served, const project *game, rtk_error *error) {
    secrets *private = secrets_create(game);
    const bool is_added = private ? gather(self, served, game, private, NULL, error) : fail_for_memory(error);
    secrets_destroy(private);
    return is_added;
}
