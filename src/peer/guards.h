/* The game's callbacks as a peer calls them: each is noted while it runs, and none runs once the peer is silenced. */
#ifndef PEER_GUARDS_H
#define PEER_GUARDS_H

#include "peer/peer.h"

void guarded_step(rtk_world *world, float dt, void *user);
void guarded_after_physics(rtk_world *world, float dt, void *user);
bool guarded_can_see(rtk_world *world, rtk_client_id client, rtk_entity handle, void *user);
bool guarded_validate_state(rtk_world *world, rtk_client_id owner, rtk_entity handle, const rtk_motion *sent,
                            void *user);
bool guarded_authorize(rtk_peer *peer, rtk_admission *admission, rtk_error *refusal);
/* A frame hook, or sample_input. `hook` may be null. */
void guarded_hook(rtk_peer *peer, callback_kind kind, void (*hook)(rtk_peer *peer, void *user), void *user);
/* Each has a guard for every function that the game gave. */
rtk_entity_hooks guarded_entity_hooks(const rtk_peer *peer);
rtk_logger guarded_logger(rtk_peer *peer);

#endif
