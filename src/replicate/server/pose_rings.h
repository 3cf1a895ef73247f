/* Room for the past poses of the entities that move. An entity's ring is a column of a page whose rows are snapshots,
 * so that what one snapshot writes, or reads as a baseline, lies together. */
#ifndef REPLICATE_SERVER_POSE_RINGS_H
#define REPLICATE_SERVER_POSE_RINGS_H

#include "base/memory.h"
#include "codec/pose.h"

enum { RING_ROWS = 64, RINGS_A_PAGE = 16 };

typedef struct pose_rings {
    ARRAY(void *) pages;
    ARRAY(coded_pose *) spare; /* It has room for every ring. */
} pose_rings;

/* A ring is the address of its first row's pose. It is uninitialised, or null when memory runs out. */
coded_pose *pose_rings_take(pose_rings *self, const rtk_allocator *allocator);
static inline void pose_rings_give(pose_rings *self, coded_pose *ring) {
    self->spare.items[self->spare.count++] = ring;
}
void pose_rings_free(pose_rings *self, const rtk_allocator *allocator);

/* Where a snapshot's pose is in any ring. */
static inline size_t ring_row(uint64_t snapshot) { return (size_t)(snapshot % RING_ROWS) * RINGS_A_PAGE; }

#endif
