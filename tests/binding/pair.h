/* A host and a client that the test owns, on a virtual network, with every callback that a peer can have. Each of those
 * calls `on_callback`. The host keeps contradicting its client, which so replays. */
#ifndef BINDING_PAIR_H
#define BINDING_PAIR_H

#include "retick/retick.h"
#include "support/test.h"

#ifdef __cplusplus
extern "C" {
#endif
#include "support/counting_allocator.h"

typedef enum site {
    SITE_STEP,
    SITE_REPLAYED_STEP,
    SITE_AFTER_PHYSICS,
    SITE_SAVE,
    SITE_SAMPLE_INPUT,
    SITE_FRAME_HOOK,
    SITE_VALIDATE_STATE,
    SITE_CREATED,
    SITE_DESTROYED,
    SITE_RESTORE,
    SITE_CAN_SEE,
    SITE_AUTHORIZE,
    SITE_BLEND,
    SITE_LOGGER,
    SITES
} site;

typedef struct side {
    struct pair *owner;
    rtk_peer *peer; /* Null once the test has destroyed it. */
    rtk_world *world;
    rtk_physics *physics;
    rtk_transport *transport; /* A conditioner on the network's node. */
    rtk_logger logger;
} side;

typedef struct pair {
    allocation_counts counts;
    rtk_allocator allocator;
    rtk_schema *schema;
    rtk_component score;
    rtk_scene *scene;
    rtk_network *network;
    side host, client;
    side *running;
    uint32_t frame;
    bool client_adopts;
    void (*on_callback)(side *self, site where);
    void *notes;
} pair;

/* `self` is all zero but for `client_adopts`, `on_callback` and `notes`. The client starts to connect. */
void pair_start(pair *self);
void pair_start_side(pair *self, side *made, rtk_role role);
/* One frame of one side, at the time of `frame`. */
rtk_result pair_update(side *self);
/* Frames of both, which must succeed. */
void pair_run(pair *self, uint32_t frames);
/* Destroys what is left, and checks that all memory came back. */
void pair_finish(pair *self);

#ifdef __cplusplus
}
#endif

#endif
