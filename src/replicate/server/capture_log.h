/* What the server has captured of each networked entity, quantised once for all clients. It keeps an entity's latest
 * changes, however old they are, so a sleeper's baseline outlives the history and costs no time. */
#ifndef REPLICATE_SERVER_CAPTURE_LOG_H
#define REPLICATE_SERVER_CAPTURE_LOG_H

#include "replicate/bitset.h"
#include "replicate/details.h"
#include "replicate/server.h"

/* Counts captures. It starts above CAPTURE_LOG_DEPTH, so that looking back never passes zero. */
typedef uint64_t snapshot_number;

enum { CAPTURE_LOG_DEPTH = 64, HOT_SNAPSHOTS = 4 };

/* An entity's latest poses, each with the snapshot from which it held. */
typedef struct pose_ring {
    coded_pose poses[CAPTURE_LOG_DEPTH];
    snapshot_number since[CAPTURE_LOG_DEPTH];
} pose_ring;

/* Its details follow it. */
typedef struct details_version {
    struct details_version *older;
    snapshot_number since;
} details_version;

/* One ordinal's entity, through the latest snapshots. */
typedef struct track {
    snapshot_number changed;   /* In any way. */
    snapshot_number moved;     /* When the pose last changed. */
    snapshot_number run_start; /* From then until `moved`, it changed in every snapshot. */
    snapshot_number detailed;  /* When the details last changed. */
    snapshot_number since;     /* The first snapshot that had it. */
    pose_ring *ring;           /* Null until it first moves. */
    details_version *versions; /* The newest first. */
    uint32_t moves;            /* Counts the poses, and so places the newest in the ring. */
    uint32_t version_count;
    coded_pose pose;
    entity *subject; /* Null while the ordinal is free. */
    entity_ref ref;
    rtk_tick died;
} track;

/* The entities that changed lately: at least in the last period, and at most in the last two. */
typedef struct recency {
    bitset members, next;
} recency;

typedef struct capture_log {
    const rtk_allocator *allocator;
    const pose_grid *grid;
    pool blocks;
    snapshot_number current;           /* The snapshot being sent. */
    rtk_tick ticks[CAPTURE_LOG_DEPTH]; /* Of the latest snapshots, by number. */
    ARRAY(track) tracks;               /* By ordinal; a multiple of 64. */
    recency warm, hot;                 /* Over CAPTURE_LOG_DEPTH and HOT_SNAPSHOTS snapshots. */
    bitset remeshed; /* Those that have had another mesh than they were spawned with. Empty until one has. */
} capture_log;

void capture_log_init(capture_log *self, const rtk_allocator *allocator, const pose_grid *grid);
void capture_log_free(capture_log *self);
/* Starts the next snapshot, with room for every ordinal of the world. */
bool capture_log_begin(capture_log *self, const rtk_world *world);
/* Takes an entity that changed. When memory runs out its track stays as it was. */
bool capture_log_take(capture_log *self, const rtk_world *world, entity *subject, unsigned changes);

static inline uint32_t capture_log_words(const capture_log *self) { return self->tracks.count / 64; }
static inline rtk_tick capture_log_tick(const capture_log *self, snapshot_number at) {
    return self->ticks[at % CAPTURE_LOG_DEPTH];
}
static inline const details *version_details(const details_version *self) { return (const details *)(self + 1); }

/* These two give null for a snapshot from before the entity's birth, or older than what is kept. */
const details *track_details_at(const track *self, snapshot_number at);
const coded_pose *track_search(const track *self, snapshot_number at);

static inline const coded_pose *track_pose_at(const track *self, snapshot_number at) {
    if (at >= self->moved) return &self->pose;
    if (at < self->run_start || self->moved - at >= CAPTURE_LOG_DEPTH) return track_search(self, at);
    return &self->ring->poses[(self->moves - (self->moved - at)) % CAPTURE_LOG_DEPTH];
}

#endif
