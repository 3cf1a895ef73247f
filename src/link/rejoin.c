/* Keeps a silent link, and mends it.
 *
 * A link with a ticket outlasts its time-out, with its keys, counters and reliable streams, so nothing on it is lost or
 * repeated. Its dialler meanwhile sends a scout: a second link, with a handshake of its own, that no handler hears of.
 * If that reaches the same server key, it shows the ticket. The listener then points the kept link at the scout's
 * address, or says why there is no such link. */
#include <stdio.h>

#include "link/state.h"

#define SCOUT_SECONDS 5.0
#define SCOUT_PAUSE_SECONDS 1.0

enum { ANSWER_KEPT, ANSWER_GONE };

void link_issue_ticket(peer_link *self, double patience_seconds, uint8_t ticket[LINK_TICKET_BYTES]) {
    endpoint_random(self->owner, ticket, LINK_TICKET_BYTES);
    link_keep_ticket(self, patience_seconds, ticket);
}

void link_keep_ticket(peer_link *self, double patience_seconds, const uint8_t ticket[LINK_TICKET_BYTES]) {
    memcpy(self->ticket, ticket, LINK_TICKET_BYTES);
    self->patience_seconds = patience_seconds;
}

static peer_link *find_kept(const endpoint *self) {
    for (uint32_t i = 0; i < self->link_count; i++)
        if (self->links[i]->phase == LINK_OPEN && link_has_ticket(self->links[i])) return self->links[i];
    return NULL;
}

static peer_link *find_scout(const endpoint *self) {
    for (uint32_t i = 0; i < self->link_count; i++)
        if (self->links[i]->is_scout && self->links[i]->phase < LINK_CLOSING) return self->links[i];
    return NULL;
}

void rejoin_recall_scout(endpoint *self) {
    peer_link *scout = find_scout(self);
    if (scout) link_close(scout, "");
}

bool rejoin_wants_scout(endpoint *self) {
    const peer_link *kept = find_kept(self), *scout = find_scout(self);
    const bool is_wanted = kept && link_presence(kept) & LINK_AWAY;
    if (scout && (!is_wanted || self->awake - scout->born_awake > SCOUT_SECONDS)) rejoin_recall_scout(self);
    if (scout || !is_wanted || self->awake < self->dial.scout_awake) return false;
    self->dial.scout_awake = self->awake + SCOUT_PAUSE_SECONDS;
    return true;
}

static void send_or_close(peer_link *scout, const uint8_t *data, size_t size) {
    rtk_error error;
    if (link_send(scout, LINK_RELIABLE, data, size, &error) != RTK_OK) link_close(scout, "");
}

/* Anyone on the path could have answered, so a stranger ends the link no sooner than silence alone would have. */
void rejoin_meet_stranger(peer_link *scout) {
    const endpoint *owner = scout->owner;
    peer_link *kept = find_kept(owner);
    link_abandon(scout, "");
    if (kept && owner->awake - kept->heard_awake > owner->def.timeout_seconds)
        link_abandon(kept, "couldn't rejoin: the server has restarted, or another has its address");
}

void rejoin_show_ticket(peer_link *scout, const uint8_t *server_key) {
    const peer_link *kept = find_kept(scout->owner);
    if (kept && cipher_equal(server_key, scout->owner->dial.server_key, LINK_KEY_BYTES))
        send_or_close(scout, kept->ticket, LINK_TICKET_BYTES);
    else
        rejoin_meet_stranger(scout);
}

static const char *why_gone(const listen_state *listen, const uint8_t *ticket) {
    for (uint32_t i = 0; i < ENDED_LINKS_KEPT && i < listen->ended_count; i++)
        if (cipher_equal(listen->ended[i].ticket, ticket, LINK_TICKET_BYTES)) return listen->ended[i].reason;
    return "couldn't rejoin: the server has restarted, or has given up this player's place";
}

static void answer(peer_link *scout, const uint8_t *ticket) {
    const endpoint *owner = scout->owner;
    for (uint32_t i = 0; i < owner->link_count; i++) {
        peer_link *link = owner->links[i];
        if (link->phase != LINK_OPEN || !link_has_ticket(link) ||
            !cipher_equal(link->ticket, ticket, LINK_TICKET_BYTES))
            continue;
        link->address = scout->address;
        link->has_candidate = false;
        link->heard_awake = owner->awake;
        congestion_init(&link->path, owner->time);
        send_or_close(scout, &(uint8_t){ANSWER_KEPT}, 1);
        return;
    }
    char text[1 + REASON_BYTES] = {ANSWER_GONE};
    const int length = snprintf(text + 1, REASON_BYTES, "%s", why_gone(&owner->listen, ticket));
    send_or_close(scout, (const uint8_t *)text, 1 + (size_t)length);
}

static void take_answer(peer_link *scout, byte_reader message) {
    peer_link *kept = find_kept(scout->owner);
    const uint8_t verdict = read_u8(&message);
    link_close(scout, "");
    if (!kept || message.failed) return;
    if (verdict == ANSWER_KEPT) {
        kept->address = scout->address;
        return;
    }
    char reason[REASON_BYTES];
    read_reason(message, reason);
    link_abandon(kept, reason);
}

void rejoin_take_message(peer_link *scout, byte_reader message) {
    if (!scout->owner->def.listens)
        take_answer(scout, message);
    else if (message.size != LINK_TICKET_BYTES || scout->has_asked)
        link_close(scout, "a rejoining client shows one ticket, and nothing else");
    else
        answer(scout, message.data);
    scout->has_asked = true;
}
