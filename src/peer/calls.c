/* The public calls that run callbacks: which may be made when, what they put off until they return, and mending a peer
 * after an exception or a longjmp has left one. */
#include "peer/calls.h"

#include "peer/client/client.h"
#include "peer/parts.h"
#include "peer/server/server.h"

static rtk_result refuse(rtk_peer *self, const char *call) {
    rtk_world *world = self->world;
    if (world->broken_by)
        return error_set(&world->error, RTK_NOT_ALLOWED,
                         "%s: an exception or longjmp left %s, whose work can't be finished; destroy the peer", call,
                         world->broken_by);
    if (self->is_doomed) return error_set(&world->error, RTK_NOT_ALLOWED, "%s: the peer is being destroyed", call);
    return error_set(&world->error, RTK_NOT_ALLOWED, "%s can't be called from %s", call, callback_name(CALLBACK_NONE));
}

/* What was put off is done now, so the peer may be gone afterwards. */
rtk_result peer_leave(rtk_peer *self, const call_stack *outer, rtk_result result) {
    peer_settle(self);
    self->world->calls = *outer;
    if (!self->is_doomed || !call_stack_is_empty(outer)) return result;
    peer_free(self);
    return RTK_OK;
}

/* The stack was unwound out of the calls that the world has noted. Clients hear of the tick, or a step that always
 * throws would never let a packet out. */
static void mend(rtk_peer *self) {
    rtk_world *world = self->world;
    const bool was_in_frame = world->calls.frame_calls > 0;
    world_note_unwinding(world);
    world->calls = (call_stack){0};
    if (!was_in_frame) return;
    const call_stack outer = world_enter_frame_call(world);
    peer_settle(self);
    peer_draw(self);
    peer_flush(self);
    world->calls = outer;
}

rtk_result peer_enter(rtk_peer *self, uintptr_t here, callback_kind last, const char *call, call_stack *outer) {
    rtk_world *world = self->world;
    if (world_calls_were_unwound(world, here, false)) mend(self);
    if (world_allows(world, last, call) != RTK_OK) return RTK_NOT_ALLOWED;
    if (world->broken_by || self->is_doomed || (world->calls.frame_calls && !world->calls.callback))
        return refuse(self, call);
    *outer = world_enter_frame_call(world);
    peer_settle(self);
    return RTK_OK;
}

void peer_tell_of_refusal(rtk_peer *self) {
    if (self->told_of_refusal) return;
    self->told_of_refusal = true;
    const rtk_error refusal = self->world->error;
    log_line(&self->logger, RTK_LOG_WARNING, "%s", refusal.message);
    self->world->error = refusal;
}

rtk_result rtk_peer_recover(rtk_peer *peer) {
    rtk_world *world = peer->world;
    if (world_calls_were_unwound(world, STACK_HERE, true)) mend(peer);
    if (world_allows(world, MAY_RUN_FRAME, "rtk_peer_recover") != RTK_OK) return RTK_NOT_ALLOWED;
    if (peer->is_doomed && call_stack_is_empty(&world->calls)) {
        peer_free(peer);
        return RTK_OK;
    }
    return world->broken_by || world->calls.frame_calls ? refuse(peer, "rtk_peer_recover") : RTK_OK;
}

void rtk_peer_destroy(rtk_peer *peer) {
    if (!peer || peer->is_being_freed) return;
    rtk_world *world = peer->world;
    if (world_calls_were_unwound(world, STACK_HERE, false)) {
        peer->is_doomed = true;
        mend(peer);
    }
    if (call_stack_is_empty(&world->calls)) {
        peer_free(peer);
    } else if (world->calls.frame_calls) {
        peer->is_doomed = true;
    } else {
        /* Such a call as rtk_spawn can't free the peer under its caller. */
        (void)world_allows(world, MAY_RUN_FRAME, "outside a frame, rtk_peer_destroy");
        peer->told_of_refusal = false;
        peer_tell_of_refusal(peer);
    }
}

static rtk_result check_client(rtk_peer *peer) {
    return peer->client ? RTK_OK
                        : error_set(&peer->world->error, RTK_NOT_ALLOWED, "only a client can connect or disconnect");
}

void rtk_disconnect(rtk_peer *peer) {
    if (check_client(peer) != RTK_OK) return;
    peer->wants_to_leave = true;
    const rtk_error before = peer->world->error;
    call_stack outer;
    if (peer_enter(peer, STACK_HERE, MAY_CONNECT, "rtk_disconnect", &outer) == RTK_OK)
        (void)peer_leave(peer, &outer, RTK_OK);
    else
        peer->world->error = before;
}

rtk_result rtk_connect(rtk_peer *peer, const char *host, uint16_t port) {
    call_stack outer;
    if (check_client(peer) != RTK_OK || peer_enter(peer, STACK_HERE, MAY_CONNECT, "rtk_connect", &outer) != RTK_OK)
        return RTK_NOT_ALLOWED;
    return peer_leave(peer, &outer, client_dial(peer->client, host, port));
}
