/* What becomes of a player's entities when they leave. */
#ifndef OWNERSHIP_LEAVER_H
#define OWNERSHIP_LEAVER_H

#include "world/world.h"

/* The avatar goes, with the children that were spawned on it and never left it. The rest drop, in the room that they
 * were in, and whatever else the player owned returns to the server. Nothing that the scene made is lost. */
void leaver_clear_up(rtk_world *world, rtk_client_id leaver);

#endif
