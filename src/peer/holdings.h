/* What a peer uses but the game owns. The peer holds each, so that the game may destroy them in any order. */
#ifndef PEER_HOLDINGS_H
#define PEER_HOLDINGS_H

#include "base/memory.h"
#include "retick/peer.h"

/* The scene of its def; and on a server that of its world, the first and the next. */
enum { HELD_SCENES = 4 };

typedef struct holdings {
    const rtk_schema *schema;
    const rtk_scene *scenes[HELD_SCENES];
    rtk_physics *physics;
    rtk_transport *transport;
    ARRAY(rtk_schema *) adopted; /* The peer's own. The game may have kept a pointer to any of them. */
} holdings;

void holdings_take(holdings *self, const rtk_peer_def *def);
/* Holds these in place of the scenes before. Any may be null. */
void holdings_set_scenes(holdings *self, const rtk_scene *const scenes[HELD_SCENES]);
/* Takes over a server's schema. Returns it, or an equal one from before; null when memory runs out. */
rtk_schema *holdings_adopt(holdings *self, const rtk_allocator *allocator, rtk_schema *schema);
void holdings_release(holdings *self, const rtk_allocator *allocator);

#endif
