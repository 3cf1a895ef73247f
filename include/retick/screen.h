/* What has come, gone and moved in the picture, for an engine that keeps a node for each entity. */
#ifndef RETICK_SCREEN_H
#define RETICK_SCREEN_H

#include "retick/peer.h"

/// An entity's events are ADDED, any number of pairs of SHOWN and HIDDEN with MOVED between them, and REMOVED. Pass
/// over types that you don't know.
typedef enum rtk_screen_event_type {
    RTK_SCREEN_ADDED,  ///< It exists: make its node, hidden. Also for one that is invisible or has no place.
    RTK_SCREEN_SHOWN,  ///< It is among rtk_drawn, at `transform`.
    RTK_SCREEN_MOVED,  ///< Its drawn transform has changed.
    RTK_SCREEN_HIDDEN, ///< It is no longer drawn, or no longer exists. A rollback may show it again.
    RTK_SCREEN_REMOVED ///< It is gone, and no rollback can bring it back: free its node.
} rtk_screen_event_type;

typedef struct rtk_screen_event {
    rtk_screen_event_type type;
    rtk_transform transform; ///< In world space: where it is drawn, or last was.
    uint32_t reserved;
    rtk_entity entity;
    uint64_t user_data; ///< The last that rtk_set_user_data gave it, even while this list was being read.
} rtk_screen_event;

/// Gives what has changed since the last call; the first gives every entity. Call it once a frame, after rtk_draw.
/// Replays, and the matching of a predicted spawn, make no events. None is ever lost. What goes comes before what is
/// added, and a parent is added before its children. `events` lasts until the next call, whatever else is called.
RTK_API rtk_result rtk_poll_screen(rtk_peer *peer, const rtk_screen_event **events, uint32_t *count);

#endif
