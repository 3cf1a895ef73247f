/* Looks once at each file that a script names. */
#include "missing_files.h"

#include "base/hash.h"
#include "log.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 4096 };

static const char NAME[] = "missing_files";

static bool is_news(const session *owner, const char *file) {
    missing_files *self = session_find(owner, NAME);
    const uint64_t hash = hash_bytes(0, file, strlen(file));
    for (uint32_t i = 0; i < self->hashes.count; i++)
        if (self->hashes.items[i] == hash) return false;
    return self->hashes.count < MAX_FILES && array_push(&MEMORY_LIBC, &self->hashes, hash);
}

static void look_at(const session *owner, const char *use, const char *file) {
    if (!is_news(owner, file)) return;
    file_bytes bytes;
    rtk_error error;
    if (folder_read(&owner->game->files, file, &bytes, &error) == RTK_OK)
        free(bytes.data);
    else
        log_print("", RTK_LOG_WARNING, "%s: %s", use, error.message);
}

static void draw_image(void *user, const char *file, const rtk_script_rect *rect) {
    (void)rect;
    look_at(user, "draw_image", file);
}

static void play_sound(void *user, const rtk_script_sound *sound) { look_at(user, "play_sound", sound->file); }

static void note_model(void *user, const char *file) { look_at(user, "model", file); }

/* Only a warning, since the module may be for bots alone. */
static rtk_result read_file(void *user, const char *name, const char **bytes, size_t *size, rtk_error *error) {
    const session *owner = user;
    const missing_files *self = session_find(owner, NAME);
    const rtk_result result = self->read_file(user, name, bytes, size, error);
    if (result == RTK_OK && owner->role == RTK_CLIENT && owner->game->settings.browser.serves_game &&
        strncmp(name, "server/", strlen("server/")) == 0 && is_news(owner, name))
        log_print(owner->prefix, RTK_LOG_WARNING,
                  "require: browsers don't get %s; require it under `if net_is_server() then`", name);
    return result;
}

static void prepare_script(void *state, rtk_script_def *def) {
    missing_files *self = state;
    self->read_file = def->read_file;
    def->read_file = read_file;
    def->draw_image = draw_image;
    def->play_sound = play_sound;
    def->note_model = note_model;
}

bool missing_files_extend(missing_files *self, session *owner, rtk_error *error) {
    const session_extension extension = {.name = NAME, .self = self, .prepare_script = prepare_script};
    return session_extend(owner, &extension, error) != NULL;
}

void missing_files_free(missing_files *self) { array_free(&MEMORY_LIBC, &self->hashes); }
