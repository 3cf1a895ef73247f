/* Lists what a peer shows as shapes for the renderer, and chooses the colours that the game didn't. */
#ifndef APP_WINDOW_DRAW_LIST_H
#define APP_WINDOW_DRAW_LIST_H

#include "base/memory.h"
#include "window/renderer.h"

#include <retick/peer.h>

/* Zeroed, it is ready. Others may read it. */
typedef struct draw_list {
    ARRAY(drawn_shape) shapes;                   /* Of MEMORY_LIBC. The list's owner frees it. */
    uint32_t in_view[RTK_VIEW_SNAP + 1], asleep; /* Networked entities, counted while inspecting. */
} draw_list;

extern const uint32_t VIEW_COLORS[RTK_VIEW_SNAP + 1];
extern const uint32_t ASLEEP_COLOR;
uint32_t player_color(rtk_client_id id);

/* It points into `def`. */
drawn_shape draw_list_shape(const rtk_entity_def *def, rtk_transform pose);
/* Inspecting, networked entities take the colour of their view, and ghosts stand at the server's newest poses.
 * The list is valid until the peer's next frame. */
void draw_list_collect(draw_list *self, rtk_peer *peer, bool inspecting);

#endif
