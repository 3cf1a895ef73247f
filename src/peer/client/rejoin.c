/* A client whose server is silent: its ticket, and what the game is told. The link does the mending; see
 * link/rejoin.c. */
#include "peer/client/client.h"

/* The longest time-out, with the longest window after it. */
enum { MOST_PATIENCE_MS = 1001000000 };

rtk_result client_take_ticket(client *self, byte_reader *in, rtk_error *error) {
    const uint8_t *ticket = read_bytes(in, LINK_TICKET_BYTES);
    link_conceal(self->link, ticket, LINK_TICKET_BYTES);
    const uint32_t patience_ms = read_count(in, MOST_PATIENCE_MS);
    if (in->failed) return error_set(error, RTK_INVALID, "the server's ticket was malformed");
    memcpy(self->session.ticket, ticket, LINK_TICKET_BYTES);
    self->session.patience_seconds = patience_ms / 1000.0;
    return RTK_OK;
}

rtk_result client_take_tick(client *self, byte_reader *in, rtk_error *error) {
    const rtk_tick tick = read_varint(in);
    if (in->failed || !self->session.snapshot_receiver || tick - self->session.terms.tick > UINT64_MAX >> 20)
        return error_set(error, RTK_INVALID, "the server named its tick wrongly");
    receiver_skip_to(self->session.snapshot_receiver, tick);
    return RTK_OK;
}

void client_use_ticket(client *self) {
    const double offered = self->session.patience_seconds;
    self->meter.patience_seconds = offered > 0 ? fmax(offered, (double)self->peer->def.timeout_seconds) : 0;
    link_keep_ticket(self->link, self->meter.patience_seconds, self->session.ticket);
}

void client_set_away(client *self, bool is_away) {
    rtk_peer *peer = self->peer;
    if (self->phase != CLIENT_PLAYING || self->meter.stats.away == is_away) return;
    self->meter.stats.away = is_away;
    self->meter.stats.rejoins += !is_away;
    log_line(&peer->logger, RTK_LOG_INFO, "%s", is_away ? "the server is silent; trying to rejoin" : "rejoined");
    peer_announce(peer, &(rtk_event){.type = is_away ? RTK_EVENT_INTERRUPTED : RTK_EVENT_REJOINED,
                                     .client = peer->world->local_client,
                                     .tick = peer->world->tick,
                                     .entity = rtk_avatar(peer->world, peer->world->local_client)});
}
