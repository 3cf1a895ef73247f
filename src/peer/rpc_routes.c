/* Where an RPC goes. */
#include "peer/client.h"
#include "peer/server.h"
#include "peer/wire.h"

static link_channel channel_of(const rtk_event *rpc) { return rpc->unreliable ? LINK_UNRELIABLE : LINK_RELIABLE; }

static rtk_result hear_here(rtk_peer *self, const rtk_event *rpc) {
    if (events_push(&self->events, rpc)) return RTK_OK;
    return error_set(&self->world->error, RTK_LIMIT, "RPC %s: too many events are waiting to be polled", rpc->text);
}

/* A client that can't take it is dropped, which is no failure of the call. */
static rtk_result broadcast(rtk_peer *self, const rtk_event *rpc) {
    rpc_write(self->world, rpc, peer_begin_message(self, MESSAGE_RPC));
    if (self->message.failed) return error_no_memory(&self->world->error, "an RPC");
    for (uint32_t i = 0; i < self->server->players.count; i++) {
        const player *to = self->server->players.items[i];
        if (to->link && !to->leaving && to->id != rpc->client) (void)peer_send_message(self, to->link, channel_of(rpc));
    }
    return RTK_OK;
}

static rtk_result send_from_server(rtk_peer *self, rtk_event *rpc, rtk_client_id to) {
    rtk_error *error = &self->world->error;
    /* The rollback check runs a tick twice; the RPC went the first time. */
    if (self->world->replaying) return RTK_OK;
    if (to == RTK_TO_ALL) return broadcast(self, rpc);
    if (to == RTK_TO_SERVER) {
        if (self->def.role != RTK_HOST)
            return error_set(error, RTK_NOT_ALLOWED, "RPC %s: a dedicated server has no player to send from",
                             rpc->text);
        rpc->client = self->world->local_client;
        return hear_here(self, rpc);
    }
    const player *receiver = server_find_player(self->server, to);
    if (!receiver || receiver->leaving)
        return error_set(error, RTK_NOT_FOUND, "RPC %s: there is no client %u", rpc->text, to);
    if (!receiver->link) return hear_here(self, rpc);
    rpc_write(self->world, rpc, peer_begin_message(self, MESSAGE_RPC));
    return peer_send_message(self, receiver->link, channel_of(rpc));
}

rtk_result rtk_send_rpc(rtk_peer *peer, const rtk_rpc_def *def) {
    rtk_event rpc;
    rtk_client_id to = 0;
    rtk_error *error = &peer->world->error;
    const rtk_result result = rpc_from_def(peer->world, def, peer->def.max_message_bytes, &rpc, &to);
    if (result != RTK_OK) return result;
    if (peer->server) return send_from_server(peer, &rpc, to);

    if (peer->world->in_tick || peer->world->replaying)
        return error_set(
            error, RTK_NOT_ALLOWED,
            "RPC %s: a client's tick may run again, so it can't send; raise an effect, and send from its event",
            rpc.text);
    if (peer->client->phase != CLIENT_PLAYING)
        return error_set(error, RTK_NOT_CONNECTED, "RPC %s: the client is not connected", rpc.text);
    if (to != RTK_TO_ALL && to != RTK_TO_SERVER)
        return error_set(error, RTK_NOT_ALLOWED, "RPC %s: a client can send to the server or to all, not to one client",
                         rpc.text);
    rpc_write(peer->world, &rpc, peer_begin_message(peer, MESSAGE_RPC));
    return peer_send_message(peer, peer->client->link, channel_of(&rpc));
}

rtk_result rtk_relay_rpc(rtk_peer *peer, const rtk_event *event) {
    if (!peer->server || event->type != RTK_EVENT_RPC)
        return error_set(&peer->world->error, RTK_NOT_ALLOWED, "only a server can relay, and only an RPC");
    return broadcast(peer, event);
}
