/* Notices a client that is dropped although nobody meant it to be. */
#ifndef SIM_DROPS_H
#define SIM_DROPS_H

#include "sim/state.h"

/* These two are for peer_overrides, with the sim as `user`. */
void drops_note_kick(void *user, rtk_client_id id);
void drops_note_drop(void *user, const rtk_peer *peer, rtk_client_id id, const char *reason);
void drops_note_server_removed(rtk_sim *sim);
rtk_result drops_check(const rtk_sim *sim, rtk_error *error);

#endif
