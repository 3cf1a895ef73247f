/* Players whose links are silent, and whose places are kept. The link does the mending; see link/rejoin.c. */
#include "peer/server/server.h"

bool server_give_ticket(server *self, player *to) {
    rtk_peer *peer = self->peer;
    if (!to->abilities.rejoins || peer->def.rejoin_seconds <= 0) return true;
    const double patience = (double)peer->def.timeout_seconds + (double)peer->def.rejoin_seconds;
    uint8_t ticket[LINK_TICKET_BYTES];
    link_issue_ticket(to->link, patience, ticket);
    to->meter.patience_seconds = patience;
    byte_writer *out = message_begin(&peer->message, MESSAGE_TICKET);
    write_bytes(out, ticket, sizeof ticket);
    write_varint(out, (uint64_t)(patience * 1000));
    return peer_send_message(peer, to->link, LINK_RELIABLE) == RTK_OK;
}

void server_set_away(server *self, player *one, bool is_away) {
    rtk_peer *peer = self->peer;
    if (one->meter.stats.away == is_away || one->leaving) return;
    one->meter.stats.away = is_away;
    one->meter.stats.rejoins += !is_away;
    log_line(&peer->logger, RTK_LOG_INFO, "client %u %s", one->id, is_away ? "is away; its place is kept" : "rejoined");
    peer_announce(peer, &(rtk_event){.type = is_away ? RTK_EVENT_PLAYER_AWAY : RTK_EVENT_PLAYER_REJOINED,
                                     .client = one->id,
                                     .tick = peer->world->tick,
                                     .entity = rtk_avatar(peer->world, one->id)});
}

/* A snapshot has only the low bits of its tick and of its scene's epoch, and both may have gone round. So snapshots
 * wait until the client has been told the tick, and with it every scene that came before. */
static void resume_snapshots(server *self, player *to) {
    rtk_peer *peer = self->peer;
    write_varint(message_begin(&peer->message, MESSAGE_TICK), peer->world->tick);
    (void)peer_send_message(peer, to->link, LINK_RELIABLE);
    to->awaited_messages = link_statistics(to->link)->reliable_queued;
    to->has_delay = false;
    to->skipped_at = peer->now;
}

void server_watch_absences(server *self) {
    for (uint32_t i = 0; i < self->players.count; i++) {
        player *each = self->players.items[i];
        if (!each->link || each->leaving) continue;
        const uint8_t presence = link_statistics(each->link)->outlook.presence;
        server_set_away(self, each, presence & LINK_AWAY);
        if (each->is_parked && !(presence & LINK_PARKED)) resume_snapshots(self, each);
        each->is_parked = presence & LINK_PARKED;
    }
}

bool server_may_send_snapshot(const player *to) {
    return to->snapshot_sender && !to->leaving && !to->is_parked &&
           link_statistics(to->link)->reliable_delivered >= to->awaited_messages;
}
