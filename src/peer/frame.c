/* The order of a frame: receive, step the ticks that are due, draw, and send. */
#include "peer/calls.h"
#include "peer/guards.h"
#include "peer/parts.h"
#include "peer/server/server.h"

/* Keeps a step's failure until the frame ends, since the game's calls meanwhile may overwrite the world's error. */
static void end_part(rtk_peer *self, rtk_result result, rtk_error *failure) {
    if (result != RTK_OK) *failure = self->world->error;
    peer_settle(self);
}

static void run_hook(rtk_peer *self, void (*hook)(rtk_peer *peer, void *user), void *user) {
    guarded_hook(self, CALLBACK_FRAME_HOOK, hook, user);
    peer_settle(self);
}

static void run_due_ticks(rtk_peer *self, const rtk_frame_hooks *hooks, rtk_error *failure) {
    while (rtk_tick_is_due(self)) {
        end_part(self, peer_step(self), failure);
        run_hook(self, hooks->after_tick, hooks->user);
    }
}

static rtk_result report_kept(rtk_peer *self, const rtk_error *failure) {
    if (failure->code != RTK_OK) self->world->error = *failure;
    return failure->code;
}

/* A failure loses some work, but the rest of the frame still runs, so that the peer keeps time and its links stay up.
 */
static rtk_result run_frame(rtk_peer *self, double now, const rtk_frame_hooks *hooks) {
    const rtk_result received = peer_receive(self, now);
    if (received == RTK_INVALID) return received;
    rtk_error failure = {0};
    end_part(self, received, &failure);
    run_hook(self, hooks->after_receive, hooks->user);
    run_due_ticks(self, hooks, &failure);
    if (hooks->draw)
        run_hook(self, hooks->draw, hooks->user);
    else
        peer_draw(self);
    peer_flush(self);
    return report_kept(self, &failure);
}

rtk_result rtk_update_with(rtk_peer *peer, double now, const rtk_frame_hooks *given) {
    rtk_frame_hooks hooks = {.size = sizeof hooks};
    if (given && !sized_read(&hooks, given))
        return error_set(&peer->world->error, RTK_INVALID, "the hooks' size is not set; use sizeof(rtk_frame_hooks)");
    call_stack outer;
    if (peer_enter(peer, STACK_HERE, MAY_RUN_FRAME, "rtk_update", &outer) != RTK_OK) return RTK_NOT_ALLOWED;
    return peer_leave(peer, &outer, run_frame(peer, now, &hooks));
}

rtk_result rtk_update(rtk_peer *peer, double now) { return rtk_update_with(peer, now, NULL); }

rtk_result rtk_receive(rtk_peer *peer, double now) {
    call_stack outer;
    if (peer_enter(peer, STACK_HERE, MAY_STEP, "rtk_receive", &outer) != RTK_OK) return RTK_NOT_ALLOWED;
    return peer_leave(peer, &outer, peer_receive(peer, now));
}

rtk_result rtk_step(rtk_peer *peer) {
    call_stack outer;
    if (peer_enter(peer, STACK_HERE, MAY_STEP, "rtk_step", &outer) != RTK_OK) return RTK_NOT_ALLOWED;
    return peer_leave(peer, &outer, peer_step(peer));
}

rtk_result rtk_simulate(rtk_peer *peer) {
    call_stack outer;
    if (peer_enter(peer, STACK_HERE, MAY_STEP, "rtk_simulate", &outer) != RTK_OK) return RTK_NOT_ALLOWED;
    rtk_error failure = {0};
    run_due_ticks(peer, &(rtk_frame_hooks){0}, &failure);
    return peer_leave(peer, &outer, report_kept(peer, &failure));
}

static void run_without_result(rtk_peer *self, const char *call, void (*part)(rtk_peer *peer)) {
    call_stack outer;
    if (peer_enter(self, STACK_HERE, MAY_CONNECT, call, &outer) != RTK_OK) {
        peer_tell_of_refusal(self);
        return;
    }
    part(self);
    (void)peer_leave(self, &outer, RTK_OK);
}

void rtk_draw(rtk_peer *peer) { run_without_result(peer, "rtk_draw", peer_draw); }
void rtk_flush(rtk_peer *peer) { run_without_result(peer, "rtk_flush", peer_flush); }

bool rtk_poll_event(rtk_peer *peer, rtk_event *event) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_poll_event") != RTK_OK) return false;
    return peer->server ? fair_share_poll(&peer->server->shares, event) : events_poll(&peer->events, event);
}
