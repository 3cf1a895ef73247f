/* `retick new DIR`: writes the template that is built into the program. It never overwrites a file. */
#include "commands.h"
#include "log.h"
#include "new_sound.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct template_file {
    const char *name;
    const void *bytes;
    size_t size;
} template_file;

/* Made from template/ by CMakeLists.txt. */
#include "template.inc"

static bool path_in(char path[PATH_MAX], const char *directory, const char *name, rtk_error *error) {
    return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX ||
           fail(error, "%.60s...: the path is too long; choose a shorter one", directory);
}

static bool check_room(const char *directory, const template_file *files, size_t count, rtk_error *error) {
    struct stat status;
    if (!directory[0]) return fail(error, "the folder's name is empty; say where the project goes: retick new DIR");
    if (stat(directory, &status) == 0 && !S_ISDIR(status.st_mode))
        return fail(error, "%s already exists, and isn't a folder; choose another name", directory);
    for (size_t i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (!path_in(path, directory, files[i].name, error)) return false;
        if (lstat(path, &status) == 0)
            return fail(error, "%s already exists, so nothing was written; choose another folder", path);
    }
    return true;
}

static bool write_file(const char *directory, const template_file *file, rtk_error *error) {
    char path[PATH_MAX];
    if (!path_in(path, directory, file->name, error)) return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return fail(error, "can't make the folder %s: %s; choose another", path, strerror(errno));
    }
    FILE *stream = fopen(path, "wx");
    if (!stream) return fail(error, "can't write %s: %s; choose another folder", path, strerror(errno));
    const bool written = fwrite(file->bytes, 1, file->size, stream) == file->size;
    if (fclose(stream) == 0 && written) return true;
    fail(error, "can't write %s: %s", path, strerror(errno));
    unlink(path);
    return false;
}

/* Takes back what a failed attempt wrote, so that the next isn't refused. */
static void remove_files(const char *directory, const template_file *files, size_t count) {
    char path[PATH_MAX];
    rtk_error ignored;
    for (size_t i = 0; i < count; i++)
        if (path_in(path, directory, files[i].name, &ignored)) unlink(path);
}

int command_new(const options *flags) {
    const char *directory = flags->path;
    const struct { const char *name, *text; } texts[] = {TEMPLATE_FILES{"retick.d.lua", rtk_script_definitions()}};
    uint8_t sound[NEW_SOUND_BYTES];
    new_sound_write(sound);
    template_file files[1 + COUNT_OF(texts)] = {{"jump.wav", sound, sizeof sound}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        files[1 + i] = (template_file){texts[i].name, texts[i].text, strlen(texts[i].text)};
    rtk_error error;
    if (!check_room(directory, files, COUNT_OF(files), &error)) return log_bad_input(&error);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (write_file(directory, &files[i], &error)) continue;
        remove_files(directory, files, i);
        return log_failed_run(&error);
    }
    log_print("", RTK_LOG_INFO,
              "Made a project in %s. From that folder:\n"
              "  retick --host       play, and let others join, also by the link that it prints\n"
              "  retick --connect    join, from a second terminal\n"
              "  retick --bot        add a bot\n"
              "  retick sim --clients 4 --rtt 150 --loss 5    test it on a bad network",
              directory);
    return 0;
}
