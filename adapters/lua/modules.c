/* Finds the files that a script may load.
 *
 * A hook may require a module long after the client has joined, or on one side only. So this reads the source, and
 * follows each `require` of a name in quotes. If a script works a name out, any Lua file of the project may be meant.
 */
#include "reload/reload.h"
#include "sandbox/sandbox.h"

#include <ctype.h>
#include <string.h>

typedef struct module_path {
    char text[SANDBOX_MAX_MODULE_NAME + 1]; /* "ai/bots" */
} module_path;

typedef struct survey {
    const rtk_script *script;
    script_survey *found;
    rtk_allocator allocator;
    ARRAY(module_path) paths;
    bool computes_names;
    bool is_past_shared; /* What is found now stays on the server. */
    rtk_result result;
} survey;

static void add_path(survey *self, const char *name, size_t size) {
    module_path path = {""};
    if (size > SANDBOX_MAX_MODULE_NAME) return;
    for (size_t i = 0; i < size; i++) path.text[i] = (char)(name[i] == '.' ? '/' : name[i]);
    if (!sandbox_is_project_file(path.text)) return;
    for (size_t i = 0; i < self->paths.count; i++)
        if (strcmp(self->paths.items[i].text, path.text) == 0) return;
    if (self->paths.count == RTK_MAX_SHARED_FILES) self->result = RTK_LIMIT;
    if (self->result != RTK_OK) return;
    if (!array_push(&self->allocator, &self->paths, path)) self->result = RTK_NO_MEMORY;
}

/* Reading Lua's source, only as far as telling names and strings from the rest. */

typedef struct token {
    const char *start, *end; /* Empty at the end of the source. Of a string, only what is between its quotes. */
    const char *past;
    bool is_string;
} token;

/* The long string that opens at `at`, if one does. */
static bool read_long_string(const char *at, const char *end, token *found) {
    if (at == end || *at != '[') return false;
    const char *body = at + 1;
    while (body < end && *body == '=') body++;
    if (body == end || *body++ != '[') return false;
    *found = (token){body, end, end, true};
    for (const char *close = body; (close = memchr(close, ']', (size_t)(end - close))) != NULL; close++) {
        const char *last = close + 1;
        while (last < end && *last == '=') last++;
        if (last == end || *last != ']' || last + 1 - close != body - at) continue;
        *found = (token){body, close, last + 1, true};
        break;
    }
    return true;
}

static const char *skip_blanks(const char *at, const char *end) {
    for (token comment; at < end;) {
        if (isspace((unsigned char)*at))
            at++;
        else if (end - at < 2 || at[0] != '-' || at[1] != '-')
            break;
        else if (read_long_string(at + 2, end, &comment))
            at = comment.past;
        else
            while (at < end && *at != '\n' && *at != '\r') at++;
    }
    return at;
}

static bool is_name_letter(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

static token read_token(const char *at, const char *end) {
    at = skip_blanks(at, end);
    token found = {at, at, at, false};
    if (at == end || read_long_string(at, end, &found)) return found;
    const char *past = at + 1;
    if (*at == '"' || *at == '\'') {
        while (past < end && *past != *at) past += *past == '\\' && end - past >= 2 ? 2 : 1;
        return (token){at + 1, past, past + (past < end), true};
    }
    while (past < end && (is_name_letter(*at) ? is_name_letter(*past) : *at == '.' && *past == '.')) past++;
    return (token){at, past, past, false};
}

static bool is(token found, const char *text) {
    return !found.is_string && (size_t)(found.end - found.start) == strlen(text) &&
           memcmp(found.start, text, strlen(text)) == 0;
}

/* Takes `require "a"`, `require("a")` and `pcall(require, "a")`. */
static void follow_require(survey *self, const char *at, const char *end) {
    token name = read_token(at, end);
    const bool in_brackets = is(name, "(") || is(name, ",");
    if (in_brackets) name = read_token(name.past, end);
    const size_t size = (size_t)(name.end - name.start);
    if (name.is_string && !memchr(name.start, '\\', size) && (!in_brackets || is(read_token(name.past, end), ")")))
        add_path(self, name.start, size);
    else
        self->computes_names = true;
}

/* Retick's `store` would spoil a script's own `store = store or {}`. */
static void note_store(survey *self, token previous, const char *at, const char *end) {
    const token next = read_token(at, end), second = read_token(next.past, end);
    if (is(previous, "function") || is(previous, "local")) return;
    self->found->assigns_store |= is(next, "=") && !is(second, "=") && !is(previous, "{") && !is(previous, ",");
    self->found->calls_store |= is(next, ".") && (is(second, "get") || is(second, "set"));
}

static void scan(survey *self, const char *at, const char *end) {
    if (end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0) at += 3;
    if (at < end && *at == '#')
        while (at < end && *at != '\n') at++;
    for (token previous = {at, at, at, false}; at < end;) {
        const bool is_field = is(previous, ".") || is(previous, ":");
        const token found = read_token(at, end);
        at = found.past;
        if (is(found, "require")) follow_require(self, at, end);
        /* What it compiles may require anything. */
        self->computes_names |= is(found, "load") && !is_field;
        if (is(found, "store") && !is_field) note_store(self, previous, at, end);
        previous = found;
    }
}

/* Sharing the files. */

static void keep_source(survey *self, const char *name, const char *source, size_t size) {
    byte_writer *sources = &self->found->sources;
    byte_reader known;
    if (!reload_is_possible(self->script) || sources_find(sources, name, &known)) return;
    write_text(sources, name);
    write_blob(sources, source, size);
    if (sources->failed) self->result = RTK_NO_MEMORY;
}

static bool is_withheld(const survey *self, const char *name) {
    const rtk_script_def *def = &self->script->def;
    return !self->is_past_shared && reload_is_source(self->script) && def->may_send_file &&
           !def->may_send_file(def->user, name);
}

/* False when the project has no such file. One that can't be read is left to fail when it is required. */
static bool share(survey *self, const char *path, const char *ending, bool follows) {
    char name[sizeof(module_path) + sizeof "/init.lua"] = "";
    text_append(name, sizeof name, "%s%s", path, ending);
    if (self->result != RTK_OK || (script_is_servers_own(name) && !self->is_past_shared)) return true;
    const char *source = NULL;
    size_t size = 0;
    rtk_error ignored;
    const rtk_result read = script_read_file(self->script, name, &source, &size, &ignored);
    if (read != RTK_OK && read != RTK_NOT_FOUND) return true;
    if (read == RTK_OK && is_withheld(self, name)) return true;
    source = read != RTK_OK ? NULL : size ? source : "";
    if (!reload_is_source(self->script)) self->result = rtk_share_file(self->script->peer, name, source, size);
    if (source) keep_source(self, name, source, size);
    if (source && follows) scan(self, source, source + size);
    return source != NULL;
}

static void share_listed(void *context, const char *name) {
    const char *dot = strchr(name, '.');
    /* `require` can't name a file with another dot in its path, such as retick.d.lua. */
    if (dot && strcmp(dot, ".lua") == 0 && dot - name <= SANDBOX_MAX_MODULE_NAME && sandbox_is_project_file(name))
        share(context, name, "", false);
}

rtk_result script_survey_modules(const rtk_script *script, script_survey *found, rtk_error *error) {
    const rtk_script_def *def = &script->def;
    if (!def->read_file) return RTK_OK;
    survey self = {.script = script, .found = found, .allocator = script->allocator};
    share(&self, "main", ".lua", true);
    for (size_t i = 0; i < self.paths.count; i++) {
        const module_path path = self.paths.items[i];
        if (!share(&self, path.text, ".lua", true)) share(&self, path.text, "/init.lua", true);
    }
    if (self.computes_names && def->list_files) def->list_files(def->user, share_listed, &self);
    found->shared_size = found->sources.size;
    self.is_past_shared = true;
    if (reload_is_source(script) && def->list_files) def->list_files(def->user, share_listed, &self);
    array_free(&self.allocator, &self.paths);
    if (self.result == RTK_LIMIT)
        return error_set(error, RTK_LIMIT, "only %d Lua files are compared with the other side's",
                         RTK_MAX_SHARED_FILES);
    return self.result == RTK_OK ? RTK_OK : error_set(error, self.result, "out of memory for the script's modules");
}
