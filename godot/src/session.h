/* Starts and stops a match, and runs its frame. */
#ifndef GODOT_SESSION_H
#define GODOT_SESSION_H

#include "state.h"

/* Stops any that it has first. `address` is a client's server. On a failure it has said why, unless that is a port in
 * use and `may_fail` is set. */
rtk_result session_start(node *match, rtk_role role, const char *address, uint16_t port, bool may_fail);
void session_stop(session *game);
void session_frame(session *game, double seconds);

#endif
