/* The joints' warm starts, from a server to a client that begins to predict them.
 *
 * A solver carries each joint's impulses from step to step, and a loaded joint takes dozens of steps to build them up.
 * With the bodies' states alone, the client's crane would sag while the server's holds. */
#ifndef PHYSICS_WARM_STARTS_H
#define PHYSICS_WARM_STARTS_H

#include "base/bytes.h"
#include "physics/state.h"

/* Adds the holder's to a message that begins with the tick. Nothing is written when it has none, or when `out` would
 * pass WARM_STARTS_BYTES. */
void warm_starts_write(const bodies *self, const entity *holder, byte_writer *out);
/* Keeps a message in place of the last. False when it is malformed. */
bool warm_starts_read(bodies *self, byte_reader *in);
/* Gives the backend those that were sent for the world's tick, if any were. */
void warm_starts_apply(bodies *self);

#endif
