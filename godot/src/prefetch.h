/* Asks the cache for the nodes that are about to move. After a physics step they are cold, and waiting for them one
 * by one is most of the cost of placing them. A prefetch reads nothing, so a pointer here may be stale. */
#ifndef GODOT_PREFETCH_H
#define GODOT_PREFETCH_H

#include "state.h"

/* Notes the children that Godot visits when the body moves. */
void prefetch_note_children(node *self);
/* Call it with each index in turn, before that event is handled. */
void prefetch_ahead(const session *game, const rtk_screen_event *events, uint32_t count, uint32_t index);

#endif
