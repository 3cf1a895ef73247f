/* Where an RPC goes. */
#include "peer/client/client.h"
#include "peer/server/server.h"

static rtk_result hear_here(rtk_peer *self, const rtk_event *rpc) {
    if (events_push(&self->events, rpc)) return RTK_OK;
    return error_set(&self->world->error, RTK_LIMIT, "RPC %s: too many events are waiting to be polled", rpc->text);
}

static rtk_result send_from_server(rtk_peer *self, rtk_event *rpc, rtk_client_id to) {
    rtk_error *error = &self->world->error;
    /* The rollback check runs a tick twice; the RPC went the first time. */
    if (self->world->replaying) return RTK_OK;
    if (to == RTK_TO_ALL) return server_send_rpc(self->server, rpc, NULL);
    if (to == RTK_TO_SERVER) {
        if (self->def.role != RTK_HOST)
            return error_set(error, RTK_NOT_ALLOWED, "RPC %s: a dedicated server has no player to send from",
                             rpc->text);
        rpc->client = self->world->local_client;
        return hear_here(self, rpc);
    }
    if (!server_game_may_name(self->server, to))
        return error_set(error, RTK_NOT_FOUND, "RPC %s: there is no client %u", rpc->text, to);
    player *receiver = server_find_player(self->server, to);
    if (!receiver || receiver->leaving) return RTK_OK;
    return receiver->link ? server_send_rpc(self->server, rpc, receiver) : hear_here(self, rpc);
}

rtk_result rtk_send_rpc(rtk_peer *peer, const rtk_rpc_def *def) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_send_rpc") != RTK_OK) return RTK_NOT_ALLOWED;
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
    rpc_write(peer->world, &rpc, NULL, message_begin(&peer->message, MESSAGE_RPC));
    return rpc_sender_send(&peer->client->rpcs, &(rpc_label){.stream = rpc_stream_of(&rpc)});
}

rtk_result rtk_relay_rpc(rtk_peer *peer, const rtk_event *event) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_relay_rpc") != RTK_OK) return RTK_NOT_ALLOWED;
    if (!peer->server || event->type != RTK_EVENT_RPC || event->stream >= RTK_RPC_STREAMS)
        return error_set(&peer->world->error, RTK_NOT_ALLOWED, "only a server can relay, and only an RPC");
    return server_send_rpc(peer->server, event, NULL);
}
