/* Holds the scripts that `--watch` sends to the rules of a site. */
#include "withheld.h"

#include "log.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void withheld_free(withheld *self) {
    secrets_destroy(self->private);
    array_free(&MEMORY_LIBC, &self->files);
}

static const char *refusal_of(const withheld *self, const char *name) {
    const char *root = self->game->files.root;
    char path[PATH_MAX], real_path[PATH_MAX];
    const bool is_found = snprintf(path, sizeof path, "%s/%s", root, name) < PATH_MAX && realpath(path, real_path) &&
                          path_is_within(real_path, root);
    const int descriptor = is_found ? open(real_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (descriptor < 0) return "it can't be read";
    const char *refusal = secrets_refusal_in_project(self->private, real_path, descriptor);
    close(descriptor);
    return refusal;
}

/* False when it is refused. `noted` is then its entry, or null when memory has run out. */
static bool judge(withheld *self, const char *name, withheld_file **noted) {
    const uint64_t stamp = secrets_stamp_of(&self->game->files, name);
    for (size_t i = 0; i < self->files.count; i++) {
        *noted = &self->files.items[i];
        if ((*noted)->stamp == stamp) return false;
    }
    const withheld_file refused = {.stamp = stamp, .reason = refusal_of(self, name)};
    const bool is_noted = refused.reason && array_push(&MEMORY_LIBC, &self->files, refused);
    *noted = is_noted ? &self->files.items[self->files.count - 1] : NULL;
    return !refused.reason;
}

/* Also a link that nothing requires yet must be known before an editor parts it from its secret. */
static void judge_listed(void *context, const char *name) {
    const char *ending = strrchr(name, '.');
    withheld_file *noted;
    if (ending && strcmp(ending, ".lua") == 0 && strncmp(name, "server/", strlen("server/")) != 0)
        (void)judge(context, name, &noted);
}

void withheld_review(withheld *self, const project *game) {
    secrets_destroy(self->private);
    self->game = game;
    self->private = secrets_create(game);
    if (self->private)
        folder_list(&game->files, judge_listed, self);
    else
        log_print("", RTK_LOG_ERROR, "out of memory, so --watch sends no script");
}

bool withheld_allows(withheld *self, const char *name) {
    withheld_file *noted = NULL;
    if (self->private && judge(self, name, &noted)) return true;
    if (!noted || noted->was_logged) return false;
    noted->was_logged = true;
    log_print("", RTK_LOG_WARNING, "--watch doesn't send %s: %s; if clients need it, make it a plain file", name,
              noted->reason);
    return false;
}
