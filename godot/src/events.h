/* Turns a peer's events into the match's signals, and sends its RPCs. */
#ifndef GODOT_EVENTS_H
#define GODOT_EVENTS_H

#include "state.h"

/* Returns whether there were any. */
bool events_emit(session *game);
variant events_send_rpc(node *self, const variant *in);

extern const method MATCH_SIGNALS[];

#endif
