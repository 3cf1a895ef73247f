/* What the server has captured of each networked entity, quantised once for all clients. It keeps an entity's latest
 * changes, however old they are, so a sleeper's baseline outlives the history and costs no time. */
#ifndef REPLICATE_SERVER_CAPTURE_LOG_H
#define REPLICATE_SERVER_CAPTURE_LOG_H

#include "replicate/bitset.h"
#include "replicate/details.h"
#include "replicate/server.h"
#include "replicate/server/pose_rings.h"

/* Counts captures. It starts above CAPTURE_LOG_DEPTH, so that looking back never passes zero. */
typedef uint64_t snapshot_number;

enum { CAPTURE_LOG_DEPTH = RING_ROWS, HOT_SNAPSHOTS = 4 };

/* Its details follow it. */
typedef struct details_version {
    struct details_version *older;
    snapshot_number since;
} details_version;

/* One ordinal's entity, through the latest snapshots. */
typedef struct track {
    snapshot_number changed;  /* In any way. */
    snapshot_number moved;    /* When the pose last changed. */
    uint64_t moves;           /* Bit i is whether it changed in snapshot `moved - i`. */
    snapshot_number detailed; /* When the details last changed. */
    /* Null until it first moves. A move leaves the old pose in the row of the snapshot before. */
    coded_pose *ring;
    details_version *versions; /* The newest first. */
    coded_pose pose;
    snapshot_number since; /* The first snapshot that had it. */
    entity *subject;       /* Null while the ordinal is free. */
    rtk_tick died;
    entity_ref ref;
    uint8_t version_count;
    bool is_plain, asleep; /* While its sleep stays as it is, a change of motion changes only the pose. */
} track;

/* The entities that changed lately: at least in the last period, and at most in the last two. */
typedef struct recency {
    bitset members, next;
} recency;

typedef struct capture_log {
    const rtk_allocator *allocator;
    const codec *codec;
    pool blocks;
    pose_rings rings;
    snapshot_number current;           /* The snapshot being sent. */
    rtk_tick ticks[CAPTURE_LOG_DEPTH]; /* Of the latest snapshots, by number. */
    ARRAY(track) tracks;               /* By ordinal; a multiple of 64. */
    recency warm, hot;                 /* Over CAPTURE_LOG_DEPTH and HOT_SNAPSHOTS snapshots. */
    bitset changed_now, fresh;         /* Those that changed in this snapshot; and in this or the one before. */
    bitset prominent;                  /* Avatars, and entities of raised priority. */
    ARRAY(uint32_t) outcomes;          /* Of each of the world's changes; see capture_log_take_moves. */
    bitset remeshed; /* Those that have had another mesh than they were spawned with. Empty until one has. */
} capture_log;

void capture_log_init(capture_log *self, const rtk_allocator *allocator, const codec *shared);
void capture_log_free(capture_log *self);
/* Starts the next snapshot, with room for every ordinal of the world. */
bool capture_log_begin(capture_log *self, const rtk_world *world);

enum { OUTCOME_NOT_TAKEN = 0, OUTCOME_UNMOVED = 1, OUTCOME_MOVED = 2, OUTCOME_KINDS = 4 };

/* Takes the changes that are only a new pose, which are most, in batches and on the world's workers. Each change's
 * outcome is its kind, plus OUTCOME_KINDS times the ordinal if it was taken. False when memory runs out. */
bool capture_log_take_moves(capture_log *self, const rtk_world *world);
/* Takes any other entity that changed. When memory runs out its track stays as it was. */
bool capture_log_take(capture_log *self, const rtk_world *world, entity *subject, unsigned changes);
/* Brings `warm`, `hot` and `fresh` up to date. */
void capture_log_end(capture_log *self);

static inline uint32_t capture_log_words(const capture_log *self) { return self->tracks.count / 64; }
static inline rtk_tick capture_log_tick(const capture_log *self, snapshot_number at) {
    return self->ticks[at % CAPTURE_LOG_DEPTH];
}
static inline const details *version_details(const details_version *self) { return (const details *)(self + 1); }

/* These two give null for a snapshot from before the entity's birth, or older than what is kept. */
const details *track_details_at(const track *self, snapshot_number at);

static inline const coded_pose *track_pose_at(const track *self, snapshot_number at) {
    if (at >= self->moved) return &self->pose;
    if (at < self->since || self->moved - at >= CAPTURE_LOG_DEPTH) return NULL;
    /* It held until the first of the moves since. */
    const uint64_t later_moves = self->moves << (64 - (self->moved - at));
    return &self->ring[ring_row(at + (unsigned)__builtin_clzll(later_moves))];
}

#endif
