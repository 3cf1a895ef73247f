/* `--watch`: reloads the scripts once a change to the project's Lua files has settled.
 *
 * It looks at the files by name, and so sees a save by rename, a new folder, and a mounted folder that sends no
 * notices. */
#include "base/hash.h"
#include "browser.h"
#include "extensions.h"
#include "log.h"
#include "withheld.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* An editor may save in several steps, and several files at once. */
static const double LOOK_SECONDS = 0.1, SETTLE_SECONDS = 0.25;

static const char NAME[] = "watch";

typedef struct watcher {
    const folder *files;
    withheld withheld;
    uint64_t stamp; /* Of all the files' names, sizes and times. */
    double looked_at, changed_at, toml_changed_at;
    bool has_change;
    struct timespec toml_saved_at; /* The latest of any TOML file. */
    char saved_toml[PATH_MAX];     /* One that has been saved, until that is logged. */
} watcher;

static void note_toml(watcher *self, const char *name, struct timespec saved_at) {
    const struct timespec last = self->toml_saved_at;
    if (saved_at.tv_sec != last.tv_sec ? saved_at.tv_sec < last.tv_sec : saved_at.tv_nsec <= last.tv_nsec) return;
    self->toml_saved_at = saved_at;
    self->toml_changed_at = self->looked_at;
    (void)snprintf(self->saved_toml, sizeof self->saved_toml, "%s", name);
}

static void stamp_file(void *context, const char *name) {
    watcher *self = context;
    const char *ending = strrchr(name, '.');
    char path[PATH_MAX];
    struct stat status;
    const bool is_toml = ending && strcmp(ending, ".toml") == 0;
    if (!ending || (!is_toml && strcmp(ending, ".lua") != 0)) return;
    if (snprintf(path, sizeof path, "%s/%s", self->files->root, name) >= (int)sizeof path || stat(path, &status) != 0)
        return;
    if (is_toml) {
        note_toml(self, name, status.st_ctim);
        return;
    }
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    self->stamp = hash_bytes(hash_bytes(self->stamp, name, strlen(name)), facts, sizeof facts);
}

static bool have_files_changed(watcher *self) {
    const uint64_t last_stamp = self->stamp;
    self->stamp = 0;
    folder_list(self->files, stamp_file, self);
    return self->stamp != last_stamp;
}

static bool notice_change(void *state) {
    watcher *self = state;
    if (!have_files_changed(self)) return false;
    self->has_change = true;
    self->changed_at = self->looked_at;
    return true;
}

static void before_frame(void *state, session *owner, double now) {
    watcher *self = state;
    if (owner->role == RTK_CLIENT || now - self->looked_at < LOOK_SECONDS) return;
    self->looked_at = now;
    (void)notice_change(self);
    if (self->saved_toml[0] && now - self->toml_changed_at >= SETTLE_SECONDS) {
        log_print("", RTK_LOG_WARNING, "%s was saved, but --watch reloads only scripts; restart to use it",
                  self->saved_toml);
        self->saved_toml[0] = '\0';
    }
    if (!self->has_change || now - self->changed_at < SETTLE_SECONDS) return;
    self->has_change = false;
    withheld_review(&self->withheld, owner->game);
    rtk_error error;
    const rtk_result result = rtk_script_reload(owner->script, &error);
    if (result == RTK_OK) browser_follow_reload(&owner->network, owner->game, notice_change, self);
    /* The script has logged its own error. */
    if (result != RTK_OK && result != RTK_INVALID) log_print("", RTK_LOG_ERROR, "can't reload: %s", error.message);
}

static void peer_started(void *state, session *owner) {
    watcher *self = state;
    (void)have_files_changed(self);
    if (owner->role != RTK_CLIENT) withheld_review(&self->withheld, owner->game);
    self->saved_toml[0] = '\0';
    log_print("", RTK_LOG_INFO, "%s",
              owner->role == RTK_CLIENT
                  ? "--watch does nothing until this client hosts; give it to the server, which sends its scripts"
                  : "watching the scripts; every client is sent them, but for those in server/");
}

static bool may_send_file(void *user, const char *name) {
    watcher *self = session_find(user, NAME);
    return withheld_allows(&self->withheld, name);
}

static void prepare_script(void *state, rtk_script_def *def) {
    (void)state;
    def->sends_reloads = true;
    def->may_send_file = may_send_file;
}

static void destroy(void *state) { withheld_free(&((watcher *)state)->withheld); }

bool watch_extend(session *owner, rtk_error *error) {
    const session_extension extension = {.name = NAME,
                                         .size = sizeof(watcher),
                                         .prepare_script = prepare_script,
                                         .peer_started = peer_started,
                                         .before_frame = before_frame,
                                         .destroy = destroy};
    watcher *self = session_extend(owner, &extension, error);
    if (self) self->files = &owner->game->files;
    return self != NULL;
}
