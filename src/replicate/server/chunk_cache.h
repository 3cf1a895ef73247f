/* Makes chunks from the capture log, and keeps them for the rest of the snapshot, since clients that hold the same
 * entities and have acknowledged the same snapshots need the same bytes. */
#ifndef REPLICATE_SERVER_CHUNK_CACHE_H
#define REPLICATE_SERVER_CHUNK_CACHE_H

#include "replicate/server/spawn_stream.h"

/* What a chunk is made from. Equal orders give equal bytes. */
typedef struct chunk_order {
    uint32_t first, end;
    baselines from;
    /* Of the client's recently changed entities in the range, and its newcomers; 0 for an order that isn't shared. */
    uint64_t members_hash;
    bool has_expected;
} chunk_order;

typedef struct coded_chunk {
    uint32_t end;              /* Lower than ordered when the rest didn't fit. */
    uint32_t count;            /* Of entries. With none there are no bytes. */
    snapshot_number last_move; /* The latest among the entities that it leaves out; 0 if none has moved lately. */
    uint32_t first_entry;      /* Its ordinal. */
    uint32_t size;             /* Above what was allowed only when `count` is 1. */
    const uint8_t *data;       /* Valid until the next call. */
    uint32_t motion_bytes;
    const uint8_t *tally; /* A replicate_bytes, unaligned, if the chunk has details. */
} coded_chunk;

typedef struct cached_chunk {
    snapshot_number number;
    chunk_order order;
    coded_chunk chunk;
    uint32_t offset;
    uint32_t consulted_offset, consulted_count; /* What its redaction depends on; see send scratch. */
    bool has_tally;
} cached_chunk;

enum { CHUNK_CACHE_BUCKETS = 2048 };

typedef struct chunk_cache {
    byte_writer store;
    replicate_bytes tally;
    cached_chunk shelves[CHUNK_CACHE_BUCKETS];
} chunk_cache;

/* Makes a chunk of at most `most_bytes`, for as much of the order as fits. `bench->since` is set for `members`. False
 * when memory runs out. */
bool chunk_cache_get(chunk_cache *self, send_scratch *scratch, const spawn_stream *members, const chunk_order *order,
                     uint32_t most_bytes, coded_chunk *made);
/* Makes a chunk with no entries, which says that nothing in the order's range has changed. */
bool chunk_cache_empty_chunk(send_scratch *scratch, const chunk_order *order, coded_chunk *made);
/* Counts a chunk that was sent. */
void chunk_cache_tally(send_scratch *scratch, const coded_chunk *sent);

#endif
