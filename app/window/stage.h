/* Lists what a peer shows as shapes for the renderer, and chooses the colours that the game didn't. */
#ifndef APP_WINDOW_STAGE_H
#define APP_WINDOW_STAGE_H

#include "window/renderer.h"

#include <retick/peer.h>

/* Zeroed, it is ready. Others may read it. */
typedef struct stage {
    drawn_shape *shapes;
    uint32_t count, capacity;
    uint32_t in_view[RTK_VIEW_SNAP + 1], asleep; /* Networked entities, counted while inspecting. */
} stage;

extern const uint32_t VIEW_COLORS[RTK_VIEW_SNAP + 1];
extern const uint32_t ASLEEP_COLOR;
uint32_t player_color(rtk_client_id id);

/* It points into `def`. */
drawn_shape stage_shape(const rtk_entity_def *def, rtk_transform pose);
/* Inspecting, networked entities take the colour of their view, and ghosts stand at the server's newest poses.
 * The list is valid until the peer's next frame. */
void stage_collect(stage *self, rtk_peer *peer, bool inspecting);
void stage_destroy(stage *self);

#endif
