/* One client's figures, gathered from its link and its snapshots. */
#ifndef SESSION_METER_H
#define SESSION_METER_H

#include "link/link.h"
#include "retick/stats.h"

enum { CORRECTION_BUCKETS = 384 };

typedef struct meter {
    rtk_client_stats stats;
    bool is_server, counting;
    double counts_from, recent_from;
    double heard_at;         /* When the link's count of packets was last seen to grow, */
    uint64_t heard_packets;  /* and to what. */
    double patience_seconds; /* How long a silence may last; 0 without rejoining. */
    link_stats at_start, at_recent;
} meter;

/* What only a client keeps. */
typedef struct snapshot_meter {
    double lead_sum_seconds, last_lead_seconds;
    uint64_t lead_count, correction_count;
    uint32_t corrections[CORRECTION_BUCKETS]; /* How many were in each of a range of sizes, 4.4% apart. */
} snapshot_meter;

void meter_start(meter *self, rtk_client_id id, bool is_server, double now);
/* Once a frame, or less. `link` is null for a host's own player. */
void meter_update(meter *self, const link_stats *link, double now);
/* Once for each snapshot that is counted, so that a server can work out the recent lead from two means. */
void meter_note_lead(meter *self, snapshot_meter *own, double seconds);
void meter_note_correction(meter *self, snapshot_meter *own, float metres);

#endif
