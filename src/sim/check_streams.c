/* Checks each direction of each connection: its reliable messages, and its nonces. */
#include "sim/check_streams.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/sort.h"
#include "link/link.h"

void streams_free(stream_checks *self) {
    for (uint32_t i = 0; i < self->streams.count; i++) array_free(self->allocator, &self->streams.items[i].hashes);
    array_free(self->allocator, &self->streams);
}

/* Adds the stream if it is new; null when memory runs out. */
static watched_stream *stream_of(stream_checks *self, const uint8_t *key) {
    const uint64_t key_hash = hash_bytes(0, key, LINK_KEY_BYTES);
    uint32_t at;
    LOWER_BOUND(at, self->streams.count, self->streams.items[at].key_hash < key_hash);
    if (at < self->streams.count && self->streams.items[at].key_hash == key_hash) return &self->streams.items[at];
    if (!array_reserve(self->allocator, &self->streams, (size_t)self->streams.count + 1)) return NULL;
    watched_stream *added = &self->streams.items[at];
    memmove(added + 1, added, (self->streams.count++ - at) * sizeof *added);
    *added = (watched_stream){.key_hash = key_hash};
    return added;
}

rtk_result streams_sealed(stream_checks *self, const uint8_t *key, uint64_t nonce, rtk_error *error) {
    watched_stream *stream = stream_of(self, key);
    if (!stream) return error_no_memory(error, "the checks");
    if (nonce < stream->next_nonce)
        return error_set(error, RTK_MISMATCH, "nonce %" PRIu64 " was used again, or out of turn, with one key", nonce);
    stream->next_nonce = nonce + 1;
    return RTK_OK;
}

rtk_result streams_queued(stream_checks *self, const uint8_t *key, const void *data, uint32_t size, rtk_error *error) {
    watched_stream *stream = stream_of(self, key);
    if (!stream) return error_no_memory(error, "the checks");
    if (stream->ended) return RTK_OK;
    const uint32_t waiting = (uint32_t)(stream->queued - stream->delivered);
    if (stream->hashes.count > 2 * waiting) {
        memmove(stream->hashes.items, stream->hashes.items + stream->hashes.count - waiting,
                waiting * sizeof(uint64_t));
        stream->hashes.count = waiting;
    }
    stream->queued++;
    stream->ended = !array_push(self->allocator, &stream->hashes, hash_bytes(0, data, size));
    return stream->ended ? error_no_memory(error, "the checks") : RTK_OK;
}

rtk_result streams_delivered(stream_checks *self, const uint8_t *key, const void *data, uint32_t size,
                             rtk_error *error) {
    watched_stream *stream = stream_of(self, key);
    if (!stream || stream->ended) return RTK_OK;
    const uint64_t waiting = stream->queued - stream->delivered;
    if (waiting == 0 || stream->hashes.items[stream->hashes.count - waiting] != hash_bytes(0, data, size))
        return error_set(error, RTK_MISMATCH,
                         "reliable message %" PRIu64
                         " isn't the one that was sent: it was lost, repeated, overtaken or altered",
                         stream->delivered + 1);
    stream->delivered++;
    return RTK_OK;
}

void streams_ended(stream_checks *self, const uint8_t *key) {
    watched_stream *stream = stream_of(self, key);
    if (!stream) return;
    stream->ended = true;
    array_free(self->allocator, &stream->hashes);
}

rtk_result streams_check_drained(const stream_checks *self, rtk_error *error) {
    for (uint32_t i = 0; i < self->streams.count; i++) {
        const watched_stream *stream = &self->streams.items[i];
        if (!stream->ended && stream->delivered < stream->queued)
            return error_set(error, RTK_MISMATCH, "reliable message %" PRIu64 " of %" PRIu64 " never arrived",
                             stream->delivered + 1, stream->queued);
    }
    return RTK_OK;
}
