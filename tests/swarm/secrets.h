/* Checks that hidden means hidden. It works out for itself what rooms and the game's rule let each client know at each
 * snapshot, and holds against that everything that a client decodes. */
#ifndef SWARM_SECRETS_H
#define SWARM_SECRETS_H

#include "swarm/parts.h"

typedef struct secrets secrets;

secrets *secrets_create(void);
void secrets_destroy(secrets *self);
/* Looks inside the frames of the seat's peer, beside the simulator's own checks. */
void secrets_watch(const seat *player);
/* The first leak, or null. */
const char *secrets_leak(const secrets *self);

/* The game's `can_see`. */
bool secrets_rule(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user);
/* On a server: whether the client may know of the entity now. */
bool secrets_permit(const seat *host, rtk_client_id client, rtk_entity entity);
/* On a server: checks what a lag-compensated cast of the client's hit. */
void secrets_check_hit(const seat *host, rtk_client_id client, rtk_entity collider);

#endif
