/* Measures every client's picture. A client runs ahead of the server, so each frame that it draws waits in a queue
 * until the server has lived through that time, and is judged then. */
#ifndef SIM_PICTURE_H
#define SIM_PICTURE_H

#include "sim/flaw_tally.h"
#include "sim/screen.h"

typedef struct node_picture {
    flaw_tally *tally; /* Of its present connection. */
    screen screen;
    drawn_frame *oldest, *newest;
    double drawn_at, judged_from, full_until; /* By the peer's clock. */
    uint64_t resyncs;
    uint32_t server_index; /* Where the server last had its figures. */
} node_picture;

typedef struct pictures {
    const rtk_allocator *allocator;
    truth server;
    mesh_grids meshes;
    ARRAY(node_picture) nodes;
    ARRAY(flaw_tally *) tallies;
    drawn_frame *spare;
    bool out_of_memory;
} pictures;

void pictures_init(pictures *self, const rtk_allocator *allocator);
void pictures_free(pictures *self);
/* Before its peer is destroyed. */
void pictures_remove_node(pictures *self, uint32_t node);
void pictures_after_frame(pictures *self, uint32_t node, rtk_peer *peer);
/* The latest connection under that id, or null. */
const flaw_tally *pictures_tally(const pictures *self, rtk_client_id client);

#endif
