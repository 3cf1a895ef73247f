/* A server's reload, and the scripts' way to its clients: in pieces, as reliable RPCs on the game's default stream, so
 * that the new code is there before the RPCs that it sends. */
#include "api/api.h"
#include "reload/reload.h"

/* A piece is a byte of these flags, and then the next bytes of the sources. */
enum { PIECE_FIRST = 1, PIECE_LAST = 2, MAX_PIECE_BYTES = 1 << 15, MAX_SOURCE_BYTES = 16 << 20 };

static bool are_same(const byte_writer *first, const byte_writer *second) {
    return first->size == second->size && (first->size == 0 || memcmp(first->data, second->data, first->size) == 0);
}

static rtk_result check_size(const rtk_script *script, uint32_t size, rtk_error *error) {
    const rtk_peer_def *settings = rtk_peer_settings(script->peer);
    const uint32_t half_backlog = settings->max_backlog_bytes / 2;
    const uint32_t most = half_backlog < MAX_SOURCE_BYTES ? half_backlog : MAX_SOURCE_BYTES;
    if (settings->max_message_bytes < 2)
        return error_set(error, RTK_LIMIT, "no script fits in a message; raise max_message_bytes");
    if (size <= most) return RTK_OK;
    return error_set(error, RTK_LIMIT,
                     "the scripts have %u bytes, and %u can be sent: half of max_backlog_bytes, and at most 16 MiB",
                     size, most);
}

static rtk_result send_sources(rtk_script *script, rtk_client_id to, rtk_error *error) {
    const script_reload *reload = &script->reload;
    const uint32_t most = rtk_peer_settings(script->peer)->max_message_bytes;
    const uint32_t room = (most < MAX_PIECE_BYTES ? most : MAX_PIECE_BYTES) - 1;
    byte_writer *piece = &script->packet.bytes;
    rtk_result result = check_size(script, reload->shared_size, error);
    for (uint32_t at = 0; result == RTK_OK && at < reload->shared_size; at += room) {
        const uint32_t left = reload->shared_size - at;
        writer_clear(piece);
        write_u8(piece, (at == 0 ? PIECE_FIRST : 0U) | (left <= room ? PIECE_LAST : 0U));
        write_bytes(piece, reload->sources.data + at, left < room ? left : room);
        if (piece->failed) return error_no_memory(error, "the scripts");
        rtk_rpc_def rpc;
        rtk_rpc_def_init(&rpc, sizeof rpc);
        rpc.name = RELOAD_RPC;
        rpc.to = to;
        rpc.data = piece->data;
        rpc.data_size = piece->size;
        result = rtk_send_rpc(script->peer, &rpc);
        if (result != RTK_OK) error_write(error, result, "%s", rtk_last_error(script->world)->message);
    }
    return result;
}

void reload_greet(rtk_script *script, rtk_client_id client) {
    rtk_error error;
    if (!reload_is_source(script) || client == rtk_local_client(script->peer, 0)) return;
    if (send_sources(script, client, &error) == RTK_OK) return;
    /* Its own scripts weren't compared, so it can't stay. */
    script_log(script, RTK_LOG_WARNING, "can't send the scripts to client %u: %s", client, error.message);
    (void)rtk_kick(script->peer, client, "the server can't send its scripts");
}

static rtk_result adopt(rtk_script *script, byte_writer *sources, uint32_t shared_size, rtk_error *error) {
    const rtk_result result = check_size(script, shared_size, error);
    if (result != RTK_OK) return result;
    if (!reload_swap(script, sources)) return error_set(error, RTK_INVALID, "%s", script->errors.message);
    script_reload *reload = &script->reload;
    const bool concerns_clients = shared_size != reload->shared_size ||
                                  (shared_size > 0 && memcmp(sources->data, reload->sources.data, shared_size) != 0);
    reload->shared_size = shared_size;
    return concerns_clients ? send_sources(script, RTK_TO_ALL, error) : RTK_OK;
}

rtk_result rtk_script_reload(rtk_script *script, rtk_error *error) {
    if (!script->lua || script->call_depth > 0 || !reload_is_source(script))
        return error_set(error, RTK_NOT_ALLOWED,
                         "only the running script of a server or host can reload, between frames, with sends_reloads");
    script_survey found = {.sources = writer_growing(&script->allocator)};
    script->reload.reads_sources = false;
    rtk_result result = script_survey_modules(script, &found, error);
    script->reload.reads_sources = true;
    const script_reload *running = &script->reload;
    if (result == RTK_OK && (found.shared_size != running->shared_size || !are_same(&found.sources, &running->sources)))
        result = adopt(script, &found.sources, found.shared_size, error);
    writer_free(&found.sources);
    return result;
}

static bool is_well_formed(const byte_writer *sources) {
    char name[SCRIPT_FILE_NAME_BYTES];
    byte_reader in = reader_on(sources->data, sources->size), text;
    for (uint32_t count = 1; sources_next(&in, name, &text); count++)
        if (count > RTK_MAX_SHARED_FILES) return false;
    return !in.failed;
}

static void take(rtk_script *script, byte_writer *sources) {
    /* Going back to the running version mends one that failed here, and the log should say so. */
    if (script->reload.has_failed || !are_same(sources, &script->reload.sources)) {
        if (script->def.trusts_server && !script->def.trusts_server(script->def.user)) return;
        script->reload.has_failed = !reload_swap(script, sources);
        if (script->reload.has_failed) return;
    }
    script->reload.reads_sources = true;
    /* The next server compares what this client now runs. */
    script_survey found = {.sources = writer_growing(&script->allocator)};
    (void)script_survey_modules(script, &found, NULL);
    writer_free(&found.sources);
}

void reload_receive(rtk_script *script, const rtk_event *event) {
    if (event->client != 0 || rtk_is_authority(script->world) || event->data_size == 0) {
        api_note_malformed(script, event);
        return;
    }
    const uint8_t *data = event->data;
    if (!script->def.takes_reloads) {
        if (data[0] & PIECE_LAST)
            script_log(script, RTK_LOG_WARNING, "the server sent its scripts, but this client takes no reloads");
        return;
    }
    byte_writer *incoming = &script->reload.incoming;
    if (data[0] & PIECE_FIRST) writer_clear(incoming);
    incoming->failed |= event->data_size - 1 > MAX_SOURCE_BYTES - incoming->size;
    write_bytes(incoming, data + 1, event->data_size - 1);
    if (!(data[0] & PIECE_LAST)) return;
    if (incoming->failed || !is_well_formed(incoming))
        api_note_malformed(script, event);
    else
        take(script, incoming);
    writer_free(incoming);
}
