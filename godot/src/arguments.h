/* Codes an RPC's arguments, with the nodes among them at any depth. */
#ifndef GODOT_ARGUMENTS_H
#define GODOT_ARGUMENTS_H

#include "state.h"

/* Fills the def's data and entities, which are temporary. Null, or why an argument can't be sent. */
const char *arguments_write(const session *game, variant arguments, rtk_rpc_def *def);
/* Null unless the event's data is as arguments_write makes it. */
variant arguments_read(const session *game, const rtk_event *event);

#endif
