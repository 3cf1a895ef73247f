/* `retick export PROJECT DIR`: writes a site into a folder that is empty, or holds only an earlier export.
 *
 * A hidden record in the folder names each file of the export. It is written before them, so whatever an export that
 * was cut short leaves behind, the next one knows it for its own. */
#include "commands.h"
#include "log.h"
#include "site/game.h"
#include "site/page.h"
#include "site/trial.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char RECORD_START[] = "retick export replaces these files, and no others:\n";

typedef struct destination {
    const char *root;
    file_bytes record; /* The earlier export's. Empty when there is none. */
    char path[PATH_MAX];
    rtk_error *error;
} destination;

static bool is_recorded(const destination *self, const char *name) {
    const size_t length = strlen(name);
    if (!self->record.data || strchr(name, '\n')) return false;
    if (strcmp(name, EXPORT_RECORD) == 0) return true;
    for (const char *line = self->record.data; (line = strchr(line, '\n'));)
        if (strncmp(++line, name, length) == 0 && line[length] == '\n') return true;
    return false;
}

static int is_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool refuse_path(const destination *self, const char *action) {
    return fail(self->error, "can't %s %.300s: %s; choose another folder", action, self->path, strerror(errno));
}

/* Checks that all in `path` is the earlier export's, and if it `removes`, removes all but the record. It follows no
 * link. NOLINTNEXTLINE(misc-no-recursion): as deep as a path is long */
static bool sweep(destination *self, bool removes) {
    struct dirent **entries = NULL;
    const size_t length = strlen(self->path), room = sizeof self->path - length;
    const int count = scandir(self->path, &entries, is_entry, alphasort);
    const char *name = self->path + strlen(self->root) + 1;
    bool is_fine = count >= 0 || refuse_path(self, "read");
    for (int i = 0; i < count && is_fine; i++) {
        struct stat status;
        errno = ENAMETOOLONG;
        if ((size_t)snprintf(self->path + length, room, "/%s", entries[i]->d_name) >= room ||
            lstat(self->path, &status) != 0)
            is_fine = refuse_path(self, "read");
        else if (S_ISDIR(status.st_mode))
            is_fine = sweep(self, removes);
        else if (!S_ISREG(status.st_mode) || !is_recorded(self, name))
            is_fine = fail(self->error,
                           "%.200s holds %.200s, which is no part of an earlier export, so nothing was written; choose "
                           "a new or empty folder",
                           self->root, name);
        if (is_fine && removes && strcmp(name, EXPORT_RECORD) != 0 && remove(self->path) != 0)
            is_fine = refuse_path(self, "remove");
    }
    for (int i = 0; i < count; i++) free(entries[i]);
    free((void *)entries);
    self->path[length] = '\0';
    return is_fine;
}

static bool set_path(destination *self, const char *name, const char *ending) {
    return snprintf(self->path, sizeof self->path, "%s%s%s%s", self->root, name[0] ? "/" : "", name, ending) <
               PATH_MAX ||
           fail(self->error, "%.60s...: the path is too long; choose a shorter one", self->root);
}

static bool sweep_all(destination *self, bool removes) {
    if (!set_path(self, "", "")) return false;
    struct stat status;
    if (stat(self->path, &status) != 0) return errno == ENOENT || refuse_path(self, "use");
    if (S_ISDIR(status.st_mode)) return sweep(self, removes);
    return fail(self->error, "%.300s already exists, and isn't a folder; choose another name", self->root);
}

static void read_record(destination *self) {
    folder files = {0};
    rtk_error ignored;
    if (folder_open(&files, self->root, &ignored) &&
        folder_read(&files, EXPORT_RECORD, &self->record, &ignored) == RTK_OK &&
        strncmp(self->record.data, RECORD_START, strlen(RECORD_START)) != 0) {
        free(self->record.data);
        self->record = (file_bytes){0};
    }
    folder_close(&files);
}

static FILE *create_file(destination *self, const char *name, const char *ending) {
    if (!set_path(self, name, ending)) return NULL;
    for (char *slash = self->path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(self->path, 0777) == 0 || errno == EEXIST) continue;
        refuse_path(self, "make the folder");
        return NULL;
    }
    FILE *stream = fopen(self->path, "w");
    if (!stream) refuse_path(self, "write");
    return stream;
}

static bool close_file(const destination *self, FILE *stream) {
    const bool is_written = !ferror(stream);
    return (fclose(stream) == 0 && is_written) || refuse_path(self, "write");
}

static bool write_record(destination *self, const site *made) {
    FILE *stream = create_file(self, EXPORT_RECORD, "");
    if (!stream) return false;
    (void)fputs(RECORD_START, stream);
    for (const site_file *file = made->files; file < made->files + made->count; file++) {
        (void)fprintf(stream, "%s\n", file->path);
        if (file->gzipped.data) (void)fprintf(stream, "%s.gz\n", file->path);
    }
    return close_file(self, stream);
}

static bool write_file(destination *self, const char *name, const char *ending, file_bytes content) {
    FILE *stream = create_file(self, name, ending);
    if (!stream) return false;
    (void)fwrite(content.data, 1, content.size, stream);
    return close_file(self, stream);
}

/* A compressed file comes second, since a server takes an older one for stale. */
static bool write_site(destination *self, const site *made) {
    if (!sweep_all(self, true) || !write_record(self, made)) return false;
    for (const site_file *file = made->files; file < made->files + made->count; file++)
        if (!write_file(self, file->path, "", file->plain) ||
            (file->gzipped.data && !write_file(self, file->path, ".gz", file->gzipped)))
            return false;
    return true;
}

static void list_site(const site *made, const options *flags) {
    size_t sent_bytes = 0;
    for (const site_file *file = made->files; file < made->files + made->count; file++) {
        log_print("", RTK_LOG_INFO, "%10zu  %s", file->plain.size, file->path);
        sent_bytes += file->gzipped.data ? file->gzipped.size : file->plain.size;
    }
    log_print("", RTK_LOG_INFO,
              "Wrote these %zu files to %s: %.2f MB, compressed. Whoever gets the page can read them.", made->count,
              flags->destination, (double)sent_bytes / 1e6);
    if (flags->server_url)
        log_print("", RTK_LOG_INFO, "The page joins %s. Add the site's origin to that server's allowed_origins.",
                  flags->server_url);
    else
        log_print("", RTK_LOG_INFO,
                  "Serve them with page_folder under [network]. For another web host, name the game's server with "
                  "--server-url.");
}

/* It goes to every player, so it may hold no password. */
static bool check_url(const char *url, rtk_error *error) {
    if (!url) return true;
    const size_t scheme = strncmp(url, "https://", 8) == 0 ? 8 : strncmp(url, "http://", 7) == 0 ? 7 : 0;
    bool is_plain = scheme > 0 && strcspn(url + scheme, ":/") > 0 && !strpbrk(url, "@?#\\");
    for (const char *at = url; *at; at++) is_plain &= *at > ' ' && *at < 0x7f;
    return is_plain || fail(error, "--server-url is \"%.200s\"; use one such as https://play.example.com:7636", url);
}

int command_export(project *game, const options *flags) {
    rtk_error error;
    destination target = {.root = flags->destination, .error = &error};
    read_record(&target);
    site made = {0};
    secrets *private = secrets_create(game);
    const bool is_ready = (private || fail_for_memory(&error)) && check_url(flags->server_url, &error) &&
                          sweep_all(&target, false) && site_add_game(&made, game, private, flags->server_url, &error) &&
                          site_try_game(&made, game, &error) && site_add_page(&made, &error);
    const int status = !is_ready ? log_bad_input(&error) : !write_site(&target, &made) ? log_failed_run(&error) : 0;
    if (status == 0) list_site(&made, flags);
    secrets_destroy(private);
    site_free(&made);
    free(target.record.data);
    return status;
}
