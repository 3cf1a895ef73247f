/* Makes chunks from the capture log, and keeps them for the rest of the snapshot, since clients that hold the same
 * entities and have acknowledged the same snapshots need the same bytes. All workers share one cache, and chance
 * decides who finds what in it. So a cached chunk must be exactly what the client's own turn would have made. */
#ifndef REPLICATE_SERVER_CHUNK_CACHE_H
#define REPLICATE_SERVER_CHUNK_CACHE_H

#include "replicate/server/spawn_stream.h"

/* All that a chunk's bytes depend on, and so its key in the cache. */
typedef struct chunk_spec {
    uint32_t first, end;
    baselines from;
    /* Of the client's recently changed, spawned or despawned entities in the range; 0 for a chunk not to cache. */
    uint64_t entities_hash;
    bool has_expected;
} chunk_spec;

typedef struct coded_chunk {
    uint32_t end;              /* Lower than the spec's when the rest didn't fit. */
    uint32_t count;            /* Of entries. With none there are no bytes. */
    snapshot_number last_move; /* The latest among the entities that it leaves out; 0 if none has moved lately. */
    uint32_t first_entry;      /* Its ordinal. */
    uint32_t size;             /* Above what was allowed only when `count` is 1. */
    const uint8_t *data;       /* Valid until the next call. */
    uint32_t motion_bytes;
    const uint8_t *tally; /* A replicate_bytes, unaligned, if the chunk has details. */
} coded_chunk;

typedef struct cached_chunk {
    uint64_t stamp; /* Twice the snapshot's number, plus 1 once it is filled in. It is free in any other snapshot. */
    chunk_spec spec;
    coded_chunk chunk;                     /* Its bytes are in the store. */
    uint32_t answers_offset, answer_count; /* What its redaction depends on; see send_scratch_redacts_alike. */
} cached_chunk;

enum { CHUNK_CACHE_ENTRIES = 2048 };

/* A hash table that empties itself with each snapshot. Entries are only added, so it needs no lock. */
typedef struct chunk_cache {
    uint8_t *store; /* It grows only between snapshots. */
    uint32_t capacity;
    uint64_t wanted_bytes; /* By this snapshot's chunks, also those that didn't fit. */
    cached_chunk entries[CHUNK_CACHE_ENTRIES];
} chunk_cache;

/* Before each snapshot. False when memory runs out. */
bool chunk_cache_begin(chunk_cache *self, const rtk_allocator *allocator);
void chunk_cache_free(chunk_cache *self, const rtk_allocator *allocator);
/* Makes a chunk of at most `most_bytes`, for as much of the spec as fits. `scratch->since` is set for this client.
 * False when memory runs out. */
bool chunk_cache_get(chunk_cache *self, send_scratch *scratch, const spawn_stream *spawns, const chunk_spec *spec,
                     uint32_t most_bytes, coded_chunk *made);
/* Makes a chunk with no entries, which says that nothing in the spec's range has changed. */
bool chunk_cache_empty_chunk(send_scratch *scratch, const chunk_spec *spec, coded_chunk *made);
/* Counts a chunk that was sent. */
void chunk_cache_tally(send_scratch *scratch, const coded_chunk *sent);

#endif
