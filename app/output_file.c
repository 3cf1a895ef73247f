/* The files that flags name for the program to write. */
#include "output_file.h"

#include "recording/format.h"
#include "text.h"

#include <jansson.h>

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct output_file {
    const char *flag, *path, *kind, *example;
    bool (*is_of_kind)(FILE *file);
    /* What tells two paths apart: the file or, while there is none, its folder and its name there. */
    struct stat place;
    const char *new_name;
} output_file;

static bool has_bytes(FILE *file, long offset, const char *bytes, size_t size) {
    if (fseek(file, offset, SEEK_SET) != 0) return false;
    for (size_t i = 0; i < size; i++)
        if (fgetc(file) != (unsigned char)bytes[i]) return false;
    return true;
}

static bool is_recording(FILE *file) { return has_bytes(file, 0, RECORDING_MAGIC, MAGIC_BYTES); }

static bool is_screenshot(FILE *file) {
    return has_bytes(file, SCREENSHOT_MARK_AT, SCREENSHOT_MARK, SCREENSHOT_MARK_BYTES);
}

static bool is_report(FILE *file) {
    json_t *report = json_loadf(file, 0, NULL);
    const bool has_clients = json_is_array(json_object_get(report, "clients"));
    json_decref(report);
    return has_clients;
}

bool output_file_refuse(const char *flag, const char *path, int cause, rtk_error *error) {
    return fail(error, "%s %s: %s; name a file in a folder that you can write to", flag, path, strerror(cause));
}

static bool refuse(const output_file *self, int cause, rtk_error *error) {
    return output_file_refuse(self->flag, self->path, cause, error);
}

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The shell may have pointed /dev/stdout at a file with earlier output. */
static bool is_own_stream(const struct stat *file) {
    struct stat stream;
    return (fstat(STDOUT_FILENO, &stream) == 0 && is_same(file, &stream)) ||
           (fstat(STDERR_FILENO, &stream) == 0 && is_same(file, &stream));
}

static bool check_existing(const output_file *self, rtk_error *error) {
    if (S_ISDIR(self->place.st_mode)) return refuse(self, EISDIR, error);
    if (access(self->path, W_OK) != 0) return refuse(self, errno, error);
    if (!S_ISREG(self->place.st_mode) || self->place.st_size == 0 || is_own_stream(&self->place)) return true;
    FILE *file = fopen(self->path, "rbe");
    if (!file) return refuse(self, errno, error);
    const bool is_replaceable = self->is_of_kind(file);
    (void)fclose(file);
    return is_replaceable ||
           fail(error, "%s %s would overwrite a file that isn't a %s; choose another name, such as %s, or delete it",
                self->flag, self->path, self->kind, self->example);
}

static bool check_new(output_file *self, rtk_error *error) {
    const char *slash = strrchr(self->path, '/');
    self->new_name = slash ? slash + 1 : self->path;
    if (!self->new_name[0]) return refuse(self, ENOENT, error);
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", self->path);
    const char *folder = dirname(copy);
    return (access(folder, W_OK) == 0 && stat(folder, &self->place) == 0) || refuse(self, errno, error);
}

static bool check(output_file *self, rtk_error *error) {
    /* Even an empty or missing main.lua is the project's: the next run would load what was written there. */
    const char *ending = strrchr(self->path, '.');
    if (ending && (strcasecmp(ending, ".lua") == 0 || strcasecmp(ending, ".toml") == 0))
        return fail(error, "%s %s: a %s can't take the place of a project's %s file; choose another name, such as %s",
                    self->flag, self->path, self->kind, ending, self->example);
    if (stat(self->path, &self->place) == 0) return check_existing(self, error);
    return errno == ENOENT ? check_new(self, error) : refuse(self, errno, error);
}

static bool share_a_file(const output_file *a, const output_file *b) {
    if (!a->path || !is_same(&a->place, &b->place)) return false;
    return a->new_name && b->new_name ? strcmp(a->new_name, b->new_name) == 0 : S_ISREG(a->place.st_mode);
}

bool output_files_check(const options *flags, rtk_error *error) {
    output_file files[] = {
        {"--report", flags->report, "report", "report.json", .is_of_kind = is_report},
        {"--record", flags->record, "recording", "match.rec", .is_of_kind = is_recording},
        {"--screenshot", flags->screenshot, "screenshot by retick", "shot.png", .is_of_kind = is_screenshot},
    };
    for (output_file *each = files; each < files + COUNT_OF(files); each++) {
        if (!each->path) continue;
        if (!check(each, error)) return false;
        for (const output_file *earlier = files; earlier < each; earlier++)
            if (share_a_file(earlier, each))
                return fail(error, "%s and %s both name %s; give each its own file", earlier->flag, each->flag,
                            each->path);
    }
    return true;
}
