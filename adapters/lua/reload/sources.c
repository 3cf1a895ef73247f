/* The text of the version that is running, which the files on disk may no longer be. */
#include "reload/reload.h"

#include <string.h>

bool script_is_servers_own(const char *name) { return strncmp(name, "server/", strlen("server/")) == 0; }

bool sources_next(byte_reader *in, char name[SCRIPT_FILE_NAME_BYTES], byte_reader *text) {
    if (reader_left(in) == 0) return false;
    read_text(in, name, SCRIPT_FILE_NAME_BYTES);
    *text = read_blob(in);
    return !in->failed;
}

bool sources_find(const byte_writer *sources, const char *name, byte_reader *text) {
    char found[SCRIPT_FILE_NAME_BYTES];
    for (byte_reader in = reader_on(sources->data, sources->size); sources_next(&in, found, text);)
        if (strcmp(found, name) == 0) return true;
    return false;
}

rtk_result script_read_file(const rtk_script *script, const char *name, const char **bytes, size_t *size,
                            rtk_error *error) {
    byte_reader text;
    if (script->reload.reads_sources && sources_find(&script->reload.sources, name, &text)) {
        *bytes = (const char *)text.data;
        *size = text.size;
        return RTK_OK;
    }
    /* A server's code must not read a client's own files. */
    if (!script->def.read_file || (script->reload.reads_sources && !rtk_is_authority(script->world)))
        return RTK_NOT_FOUND;
    return script->def.read_file(script->def.user, name, bytes, size, error);
}
