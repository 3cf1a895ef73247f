/* The settings and the byte counts that both sides of replication have. server.h and client.h are the two sides. */
#ifndef REPLICATE_DEF_H
#define REPLICATE_DEF_H

#include "world/world.h"

typedef struct replicate_def {
    float position_step, rotation_error_deg;
    rtk_vec3 gravity;
    uint32_t send_rate;
    /* The server's alone; see rtk_peer_def. */
    float interest_radius, interest_margin;
    bool (*can_see)(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user);
    void *user;
} replicate_def;

/* Snapshot bytes so far, by what they carried. Entropy coding makes the split an estimate. */
typedef struct replicate_bytes {
    uint64_t framing, motion, slots[SLOT_COUNT];
} replicate_bytes;

#endif
