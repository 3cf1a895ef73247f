/* Checks that a game's step can be rolled back, on a host made for the purpose. */
#include "peer/peer.h"

enum { LONGEST_CHECKED_REPLAY = 10 };

rtk_result rtk_check_rollback(const rtk_peer_def *given, uint32_t ticks, rtk_error *error) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    if (!sized_read(&def, given))
        return error_set(error, RTK_INVALID, "the peer def was not filled by rtk_peer_def_init");
    def.role = RTK_HOST;
    def.transport = NULL;
    def.check_rollback = true;
    rtk_peer *peer = NULL;
    rtk_result result = rtk_peer_create(&def, &peer, error);
    if (result != RTK_OK) return result;
    /* Its history is kept for replays, which are run from here so as to reach back further than one tick. */
    peer->def.check_rollback = false;
    result = rtk_receive(peer, 0);
    for (uint32_t tick = 1; tick <= ticks && result == RTK_OK; tick++) {
        rtk_rollback found;
        rtk_event ignored;
        const uint32_t further = 2 + tick % (LONGEST_CHECKED_REPLAY - 1);
        result = rtk_step(peer);
        if (!check_replay(&peer->ticker, 1, &peer->check_scratch, &found, &peer->world->error) ||
            (further <= tick &&
             !check_replay(&peer->ticker, further, &peer->check_scratch, &found, &peer->world->error)))
            result = RTK_MISMATCH;
        rtk_flush(peer);
        while (rtk_poll_event(peer, &ignored)) continue;
    }
    if (result != RTK_OK) error_write(error, result, "%s", peer->world->error.message);
    rtk_peer_destroy(peer);
    return result;
}
