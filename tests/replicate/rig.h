/* A server's world and its clients' worlds, joined by a lossy pipe, with no link and no physics. Every record that a
 * client receives is checked against what the server held at that tick, and against what that client might see. */
#ifndef REPLICATE_RIG_H
#define REPLICATE_RIG_H

#include "replicate/client.h"
#include "replicate/server.h"
#include "support/draw.h"
#include "support/test.h"
#include "world/state.h"

enum { RIG_CLIENTS = 4, RIG_PAYLOAD = 1100, RIG_OVERHEAD = 50, RIG_ORDINALS = 1024, RIG_LOG = 256, RIG_SET = 128 };
enum { RIG_MOST_CLIENTS = 16 };

typedef struct stats {
    int32_t points, secret;
    float charge;
} stats;

/* Larger than a packet. */
typedef struct tome {
    char pages[6][256];
} tome;

typedef enum flight_kind { FLIGHT_PACKET, FLIGHT_ACK, FLIGHT_MESSAGE, FLIGHT_RECEIPT } flight_kind;

typedef struct flight {
    flight_kind kind;
    uint64_t due, sequence;
    uint32_t size;
    uint8_t *data;
} flight;

typedef struct rig_client {
    struct rig *rig;
    rtk_client_id id;
    rtk_world *world;
    snapshot_receiver *snapshot_receiver;
    snapshot_sender *snapshot_sender;

    /* Conditions, in snapshots and bytes, each way. */
    uint32_t delay, jitter, budget;
    double loss, ack_loss;
    rtk_entity predicted[RIG_SET];
    uint32_t predicted_count;

    ARRAY(flight) flights;
    uint64_t sequence, messages_queued, messages_delivered, last_message_due;
    uint32_t backlog, saved;
    uint8_t packet[RIG_PAYLOAD];

    uint32_t packet_bytes, message_bytes, set_bytes; /* Of the last snapshot. */
    uint32_t records, sets, refused, last_set_count; /* So far. */
} rig_client;

typedef struct rig_def {
    uint64_t seed;
    rtk_tick first_tick;
    uint32_t spare_components;      /* Empty ones, whose slots come before the rig's own two. */
    const rtk_allocator *allocator; /* The server's. */
    float interest_radius;
    bool (*can_see)(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user);
    void *user;
} rig_def;

typedef struct rig {
    uint64_t seed, step;
    rtk_tick first_tick;
    rtk_schema *schema;
    rtk_component stats, tome;
    replicate_def def;
    rtk_world *world;
    replicator *replicator;
    send_worker *workers[2];
    bool swaps_workers; /* Each client's turns then go to the two in turn. Otherwise the first runs all. */
    rig_client clients[RIG_MOST_CLIENTS];
    uint32_t client_count;
    struct fact *log;
    /* Optional: sees each packet and message on its way, and may change it. */
    void (*tamper)(struct rig *self, rig_client *to, flight *item);
    bool unchecked, may_fail;
} rig;

/* Null only when the def's allocator refuses. */
rig *rig_create(rig_def def);
void rig_destroy(rig *self);
rig_client *rig_join(rig *self, uint32_t delay);
/* Two ticks, a snapshot, and whatever is due. */
void rig_step(rig *self);
void rig_run(rig *self, uint32_t steps);
/* Mends the pipes, and requires that each client comes to hold what it may see, and no more. */
void rig_converge(rig *self);

rtk_entity_def rig_body(rtk_vec3 position, rtk_view view);
rtk_entity rig_spawn(rig *self, rtk_vec3 position, rtk_view view);
void rig_move(rig *self, rtk_entity moved, rtk_vec3 position);
/* The newest version that the client has received; null when it doesn't hold the entity. */
const version *rig_held(const rig_client *client, rtk_entity on_server);

/* Entities that tumble, stop, sleep, change, leave and come, at random. */
typedef struct crowd {
    rig *rig;
    rtk_entity members[600];
    uint32_t count;
    float spread;
    double churn;
} crowd;

void crowd_fill(crowd *self, rig *owner, uint32_t count, float spread, double churn);
void crowd_stir(crowd *self);

#endif
