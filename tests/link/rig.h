/* A listener and some diallers on a virtual network, with handlers that check and count what they are given. */
#ifndef TESTS_LINK_RIG_H
#define TESTS_LINK_RIG_H

#include "link/link.h"
#include "retick/network.h"
#include "support/test.h"

enum { RIG_CLIENTS = 6, MEBIBYTE = 1 << 20 };
#define RIG_FRAME_SECONDS (1.0 / 128)

/* One end of one link. */
typedef struct rig_end {
    peer_link *link;
    uint32_t opened, closed;
    char reason[512];
    uint32_t sent[2], received[2]; /* By channel. */
    uint64_t received_bytes;
    uint32_t payloads, acks;
    uint64_t payload_bytes;
    bool refuses_payloads;
} rig_end;

typedef struct rig_node {
    struct rig *rig;
    uint32_t number;
    endpoint *endpoint;
    bool stalled;
    uint32_t warnings;
    char warning[512];
} rig_node;

/* Client n is node n. `up[n]` is its end of its link, and `down[n]` the server's. */
typedef struct rig {
    rtk_network *network;
    endpoint_def def; /* What the next endpoint starts from. */
    double now;
    uint64_t random;
    bool withholds_admission;
    rig_node nodes[RIG_CLIENTS + 1];
    rig_end up[RIG_CLIENTS + 1], down[RIG_CLIENTS + 1];
    /* Runs between every frame's receive and flush. */
    void (*each_frame)(struct rig *rig);
    uint64_t frame;
} rig;

void rig_init(rig *self, uint64_t seed);
void rig_free(rig *self);
/* cmocka's fixture calls for the two above. */
int rig_set_up(void **state);
int rig_tear_down(void **state);
#define rig_test(name) cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)

/* Makes the node's endpoint from `def`, destroying any that it had. */
rtk_result rig_try_start(rig *self, uint32_t node);
void rig_start(rig *self, uint32_t node);
void rig_dial(rig *self, uint32_t node);
/* Starts whichever of the server and the client is missing, dials, and runs until both ends are open. */
void rig_connect(rig *self, uint32_t node);
void rig_run(rig *self, double seconds);

rtk_conditions rig_conditions(float rtt_ms, float jitter_ms, float loss_pct);
void rig_set(rig *self, uint32_t node, rtk_conditions conditions);

/* Sends the next numbered message. Its receiver checks every byte and, on the reliable channel, the order. */
rtk_result rig_send(rig_end *from, link_channel channel, uint32_t size);
uint64_t rig_send_payload(rig_end *from, uint32_t size);
/* Sends payloads until the budget, or `most_bytes`, is used up. */
void rig_fill_budget(rig_end *from, uint32_t most_bytes);
/* Runs until `to` has `count` reliable messages, and returns how long that took. Fails after `limit_seconds`. */
double rig_await(rig *self, const rig_end *to, uint32_t count, double limit_seconds);

#define assert_contains(text, part)                                                                                    \
    do {                                                                                                               \
        if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);                                          \
    } while (0)

#endif
