/* The script's `store`, in one SQLite file. docs/reference/store.md has the format.
 *
 * Each call opens the file and is one transaction. So nothing is held between calls: servers can share the file, and
 * it can be copied or replaced while they run. */
#include "extensions.h"
#include "text.h"

#include <sqlite3.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char NAME[] = "store";

enum { APPLICATION_ID = 0x52544b53, FORMAT_VERSION = 1, WAIT_MS = 2000 };
/* Of SQLite's header. */
enum { HEADER_BYTES = 100, VERSION_AT = 60, APPLICATION_AT = 68 };

typedef struct store {
    char path[PATH_MAX];
    bool in_memory;
    sqlite3 *database; /* A file's is open only during a call. */
    void *value;       /* The last that was read. */
} store;

static rtk_result refuse_stranger(const store *self, rtk_error *error) {
    return error_set(error, RTK_INVALID, "%s is not a Retick store; move it, or name another file in [project] store",
                     self->path);
}

static rtk_result check_format(const store *self, int64_t application, int64_t version, rtk_error *error) {
    if (application != APPLICATION_ID || version < 1) return refuse_stranger(self, error);
    if (version == FORMAT_VERSION) return RTK_OK;
    return error_set(error, RTK_UNSUPPORTED,
                     "%s is a store of format %lld, from a later release, and this one reads %d; upgrade Retick",
                     self->path, (long long)version, FORMAT_VERSION);
}

static rtk_result refuse_place(const store *self, const char *cause, rtk_error *error) {
    return error_set(error, RTK_IO, "%s: %s; set [project] store to a file in a folder that this user can write to",
                     self->path, cause);
}

static rtk_result explain(const store *self, int code, rtk_error *error) {
    const char *advice = "check the disk, and that it has room";
    switch (code) {
    case SQLITE_NOTADB: return refuse_stranger(self, error);
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN: return refuse_place(self, sqlite3_errstr(code), error);
    case SQLITE_FULL: advice = "make room on the disk"; break;
    case SQLITE_BUSY: advice = "another program has held it for 2 s; try again"; break;
    case SQLITE_ERROR:
    case SQLITE_CORRUPT: advice = "it is damaged; put a backup in its place"; break;
    default: break;
    }
    return error_set(error, RTK_IO, "%s: %s; %s", self->path, sqlite3_errstr(code), advice);
}

static int64_t big_endian(const uint8_t *bytes) {
    return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* SQLite may write to a file as it opens it, to recover a journal, so the header is judged first. */
static rtk_result check_file(const store *self, bool creates, rtk_error *error) {
    const int descriptor = open(self->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | (creates ? O_CREAT : 0), 0600);
    if (descriptor < 0) return errno == ENOENT && !creates ? RTK_NOT_FOUND : refuse_place(self, strerror(errno), error);
    struct stat status;
    uint8_t header[HEADER_BYTES];
    const bool is_plain = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    const ssize_t size = is_plain ? read(descriptor, header, sizeof header) : -1;
    close(descriptor);
    if (size == 0) return RTK_OK;
    if (size != HEADER_BYTES || memcmp(header, "SQLite format 3", 16) != 0) return refuse_stranger(self, error);
    return check_format(self, big_endian(header + APPLICATION_AT), big_endian(header + VERSION_AT), error);
}

static int run(const store *self, const char *sql) { return sqlite3_exec(self->database, sql, NULL, NULL, NULL); }

static int ask(const store *self, const char *sql, int64_t *answer) {
    sqlite3_stmt *query = NULL;
    int code = sqlite3_prepare_v2(self->database, sql, -1, &query, NULL);
    if (code == SQLITE_OK) code = sqlite3_step(query);
    if (code == SQLITE_ROW) *answer = sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    return code == SQLITE_ROW ? SQLITE_OK : code;
}

static int create_table(const store *self) {
    char sql[256];
    (void)snprintf(sql, sizeof sql,
                   "PRAGMA application_id = %d; PRAGMA user_version = %d;"
                   "CREATE TABLE entries (key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL)",
                   APPLICATION_ID, FORMAT_VERSION);
    return run(self, sql);
}

/* Starts a transaction. RTK_NOT_FOUND when there is no store yet, and it isn't to be made. */
static rtk_result begin(store *self, bool writes, bool creates, rtk_error *error) {
    const rtk_result checked = self->in_memory ? RTK_OK : check_file(self, creates, error);
    if (checked != RTK_OK) return checked;
    int code = self->database ? SQLITE_OK : sqlite3_open_v2(self->path, &self->database, SQLITE_OPEN_READWRITE, NULL);
    if (code == SQLITE_OK) code = sqlite3_busy_timeout(self->database, WAIT_MS);
    if (code == SQLITE_OK) code = run(self, writes ? "PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE" : "BEGIN");
    int64_t application = 0, version = 0, tables = 0;
    if (code == SQLITE_OK) code = ask(self, "SELECT count(*) FROM sqlite_master", &tables);
    if (code == SQLITE_OK) code = ask(self, "PRAGMA application_id", &application);
    if (code == SQLITE_OK) code = ask(self, "PRAGMA user_version", &version);
    if (code != SQLITE_OK) return explain(self, code, error);
    if (tables != 0 || application != 0 || version != 0) return check_format(self, application, version, error);
    if (!creates) return RTK_NOT_FOUND;
    code = create_table(self);
    return code == SQLITE_OK ? RTK_OK : explain(self, code, error);
}

/* Undoes whatever wasn't committed. */
static void end(store *self) {
    if (self->database && !sqlite3_get_autocommit(self->database)) (void)run(self, "ROLLBACK");
    if (self->in_memory) return;
    sqlite3_close(self->database);
    self->database = NULL;
}

static int prepare(const store *self, const char *sql, const char *key, sqlite3_stmt **query) {
    const int code = sqlite3_prepare_v2(self->database, sql, -1, query, NULL);
    return code == SQLITE_OK ? sqlite3_bind_text(*query, 1, key, -1, SQLITE_STATIC) : code;
}

static rtk_result select_value(store *self, const char *key, size_t *size, rtk_error *error) {
    sqlite3_stmt *query = NULL;
    int code = prepare(self, "SELECT value FROM entries WHERE key = ?1", key, &query);
    if (code == SQLITE_OK) code = sqlite3_step(query);
    if (code == SQLITE_ROW) {
        const void *bytes = sqlite3_column_blob(query, 0);
        *size = bytes ? (size_t)sqlite3_column_bytes(query, 0) : 0;
        free(self->value);
        self->value = malloc(*size + 1);
        if (self->value && bytes) memcpy(self->value, bytes, *size);
    }
    sqlite3_finalize(query);
    if (code == SQLITE_ROW) return self->value ? RTK_OK : error_no_memory(error, "the value");
    return code == SQLITE_DONE ? RTK_NOT_FOUND : explain(self, code, error);
}

static rtk_result read_stored(void *user, const char *key, const void **bytes, size_t *size, rtk_error *error) {
    store *self = session_find(user, NAME);
    rtk_result result = begin(self, false, false, error);
    if (result == RTK_OK) result = select_value(self, key, size, error);
    end(self);
    *bytes = self->value;
    return result;
}

static rtk_result commit_value(const store *self, const char *key, const void *bytes, size_t size, rtk_error *error) {
    sqlite3_stmt *query = NULL;
    const char *sql =
        bytes ? "REPLACE INTO entries (key, value) VALUES (?1, ?2)" : "DELETE FROM entries WHERE key = ?1";
    int code = prepare(self, sql, key, &query);
    if (code == SQLITE_OK && bytes) code = sqlite3_bind_blob64(query, 2, bytes, size, SQLITE_STATIC);
    if (code == SQLITE_OK) code = sqlite3_step(query);
    sqlite3_finalize(query);
    if (code == SQLITE_DONE) code = run(self, "COMMIT");
    return code == SQLITE_OK ? RTK_OK : explain(self, code, error);
}

static rtk_result write_stored(void *user, const char *key, const void *bytes, size_t size, rtk_error *error) {
    store *self = session_find(user, NAME);
    rtk_result result = begin(self, true, bytes != NULL, error);
    if (result == RTK_OK) result = commit_value(self, key, bytes, size, error);
    end(self);
    return result == RTK_NOT_FOUND ? RTK_OK : result;
}

static void prepare_script(void *state, rtk_script_def *def) {
    (void)state;
    def->read_stored = read_stored;
    def->write_stored = write_stored;
}

static void destroy(void *state) {
    store *self = state;
    sqlite3_close(self->database);
    free(self->value);
}

bool store_extend(session *owner, rtk_error *error) {
    const char *name = owner->game->settings.store, *ending = strrchr(name, '.');
    /* No script, page or model has such a name, so the file can't be taken for one, and be sent or served. */
    if (!ending || (strcmp(ending, ".db") != 0 && strcmp(ending, ".sqlite") != 0))
        return fail(error, "project.toml: [project] store is \"%.200s\"; end its name with .db or .sqlite", name);
    const session_extension extension = {
        .name = NAME, .size = sizeof(store), .prepare_script = prepare_script, .destroy = destroy};
    store *self = session_extend(owner, &extension, error);
    if (!self) return false;
    self->in_memory = owner->flags->command != COMMAND_PLAY;
    const int length = self->in_memory ? snprintf(self->path, sizeof self->path, ":memory:")
                       : name[0] == '/'
                           ? snprintf(self->path, sizeof self->path, "%s", name)
                           : snprintf(self->path, sizeof self->path, "%s/%s", owner->game->files.root, name);
    return length < (int)sizeof self->path || fail(error, "project.toml: [project] store is too long; shorten it");
}
