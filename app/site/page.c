/* Finds Retick's page, and reads it into a site. */
#include "site/page.h"

#include "text.h"

#include <string.h>
#include <unistd.h>

#ifndef INSTALLED_PAGE
#define INSTALLED_PAGE "../share/retick/page"
#endif

/* It is installed with the program, or lies where `./build.sh web` leaves it beside the program's build folder. */
const char *page_find(char path[PATH_MAX]) {
    static const char *const PLACES[] = {INSTALLED_PAGE, "../web/page"};
    char program[PATH_MAX];
    const ssize_t size = readlink("/proc/self/exe", program, sizeof program);
    const char *slash = size > 0 ? memrchr(program, '/', (size_t)size) : NULL;
    for (size_t i = 0; slash && i < COUNT_OF(PLACES); i++) {
        const int length = snprintf(path, PATH_MAX, "%.*s/%s", (int)(slash - program), program, PLACES[i]);
        if (length > 0 && length < PATH_MAX && access(path, R_OK) == 0) return path;
    }
    return NULL;
}

typedef struct copying {
    site *made;
    folder files;
    bool is_fine;
    rtk_error *error;
} copying;

static void add_file(void *context, const char *name) {
    copying *self = context;
    const char *ending = strrchr(name, '.');
    if (!self->is_fine || (ending && strcmp(ending, ".gz") == 0)) return;
    file_bytes content;
    self->is_fine = folder_read(&self->files, name, &content, self->error) == RTK_OK &&
                    site_add(self->made, "", name, content, self->error);
}

bool site_add_page(site *self, rtk_error *error) {
    char path[PATH_MAX];
    if (!page_find(path)) return fail(error, "this build has no page to export; run ./build.sh web");
    copying state = {.made = self, .error = error};
    state.is_fine = folder_open(&state.files, path, error);
    if (state.is_fine) folder_list(&state.files, add_file, &state);
    folder_close(&state.files);
    return state.is_fine;
}
