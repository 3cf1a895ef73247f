/* Checks what one peer tells its game. */
#include "swarm/witness.h"

#include <string.h>

#include "base/memory.h"
#include "swarm/secrets.h"

typedef struct letter {
    uint32_t number;
    int32_t mark;       /* Of the entity that it names. */
    uint32_t is_hidden; /* Whether that one is, from the receiver. */
    uint8_t filling[6000];
} letter;

static uint8_t filling_at(const letter *sent, size_t at) { return (uint8_t)(at * 7 + sent->number); }

static bool read_badge(const seat *player, rtk_entity entity, badge *worn) {
    return !rtk_peer_settings(player->peer)->adopts &&
           rtk_get(rtk_peer_world(player->peer), entity, player->game->badge, worn) == RTK_OK;
}

void witness_send(witness *self, seat *player) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    rtk_client_id ids[16];
    const uint32_t count = rtk_clients(player->peer, ids, COUNT_OF(ids));
    def.to = count && count <= COUNT_OF(ids) ? ids[pick(&player->random, count)] : RTK_TO_SERVER;
    if (def.to == rtk_local_client(player->peer, 0)) return;

    const rtk_entity named = any_entity(rtk_peer_world(player->peer), &player->random);
    badge worn = {0};
    def.entity_count = read_badge(player, named, &worn);
    def.entities = &named;
    def.unreliable = chance(&player->random, 0.3);
    letter sent = {.number = self->sent[def.to % WITNESS_CLIENTS], .mark = worn.mark};
    sent.is_hidden = !secrets_permit(player, def.to, named);
    const uint32_t filled = pick(&player->random, chance(&player->random, 0.05) ? sizeof sent.filling : 40);
    for (size_t at = 0; at < filled; at++) sent.filling[at] = filling_at(&sent, at);
    def.name = "letter";
    def.data = &sent;
    def.data_size = (uint32_t)offsetof(letter, filling) + filled;
    if (rtk_send_rpc(player->peer, &def) == RTK_OK && !def.unreliable) self->sent[def.to % WITNESS_CLIENTS]++;
}

static const char *hear_rpc(witness *self, const seat *player, const rtk_event *event) {
    letter heard;
    if (!self->connected && !rtk_is_authority(rtk_peer_world(player->peer))) return "an RPC came outside a connection";
    if (event->data_size < offsetof(letter, filling) || event->data_size > sizeof heard)
        return "an RPC changed its size";
    memcpy(&heard, event->data, event->data_size);
    for (size_t at = 0; at + offsetof(letter, filling) < event->data_size; at++)
        if (heard.filling[at] != filling_at(&heard, at)) return "an RPC was altered";
    if (!event->unreliable && heard.number != self->heard[event->client % WITNESS_CLIENTS]++)
        return "a reliable RPC was lost, repeated or overtaken";
    if (heard.is_hidden && event->entity_count && event->entities[0]) return "an RPC named a hidden entity";
    /* A scene's entities keep their handles when it is loaded again, and their marks too. */
    badge worn;
    const bool is_named = event->entity_count && read_badge(player, event->entities[0], &worn);
    return is_named && worn.mark != heard.mark ? "an RPC names another entity than its sender did" : NULL;
}

static const char *hear_effect(witness *self, const rtk_event *event) {
    uint32_t at = 0;
    while (at < self->open_effect_count && self->open_effects[at] != event->effect) at++;
    if (event->type != RTK_EVENT_EFFECT_START) {
        if (at == self->open_effect_count) return "an effect ended twice, or without a start";
        self->open_effects[at] = self->open_effects[--self->open_effect_count];
        return NULL;
    }
    if (at < self->open_effect_count) return "an effect started twice";
    if (at == WITNESS_EFFECTS) return "effects never end";
    self->open_effects[self->open_effect_count++] = event->effect;
    return NULL;
}

/* Faults may delay a link, but none lasts long enough to excuse any other end than these. */
static const char *hear_parting(const rtk_event *event) {
    static const char *const REASONS[] = {
        "kicked",    "the client disconnected", "the client quit",     "connecting again",
        "timed out", "is unreachable",          "not admitted within", "replaced by a new connection"};
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        if (strstr(event->text, REASONS[i])) return NULL;
    return event->text;
}

static const char *hear_absence(bool *away, bool is_away) {
    const bool was_away = *away;
    *away = is_away;
    return was_away == is_away ? "going away and rejoining didn't take turns" : NULL;
}

const char *witness_hear(witness *self, const seat *player, const rtk_event *event) {
    self->counts[event->type]++;
    switch (event->type) {
    case RTK_EVENT_CONNECTED:
        if (self->connected) return "it connected twice";
        self->connected = true;
        self->sent[0] = self->heard[0] = 0;
        return NULL;
    case RTK_EVENT_DISCONNECTED:
        self->connected = self->away[0] = false;
        return self->open_effect_count ? "an effect outlasted its connection" : hear_parting(event);
    case RTK_EVENT_INTERRUPTED:
    case RTK_EVENT_REJOINED: return hear_absence(&self->away[0], event->type == RTK_EVENT_INTERRUPTED);
    case RTK_EVENT_PLAYER_AWAY:
    case RTK_EVENT_PLAYER_REJOINED:
        return hear_absence(&self->away[event->client % WITNESS_CLIENTS], event->type == RTK_EVENT_PLAYER_AWAY);
    case RTK_EVENT_PLAYER_LEFT:
        self->away[event->client % WITNESS_CLIENTS] = false;
        self->sent[event->client % WITNESS_CLIENTS] = self->heard[event->client % WITNESS_CLIENTS] = 0;
        return hear_parting(event);
    case RTK_EVENT_RPC: return hear_rpc(self, player, event);
    case RTK_EVENT_EFFECT_START:
    case RTK_EVENT_EFFECT_CONFIRM:
    case RTK_EVENT_EFFECT_CANCEL: return hear_effect(self, event);
    case RTK_EVENT_VIOLATION: return event->text;
    default: return NULL;
    }
}

const char *witness_compare_hidden_fields(const seat *host, const seat *guest) {
    rtk_world *truth = rtk_peer_world(host->peer), *copy = rtk_peer_world(guest->peer);
    for (rtk_iter held = rtk_entities(copy); rtk_next(&held);) {
        for (rtk_iter it = rtk_entities(truth); rtk_next(&it);) {
            badge ours, theirs;
            if (rtk_network_id(truth, it.entity) != rtk_network_id(copy, held.entity) ||
                !read_badge(host, it.entity, &ours) || !read_badge(guest, held.entity, &theirs))
                continue;
            if (ours.mark != theirs.mark) return "a field that is sent once differs";
            if (theirs.secret && rtk_owner(truth, it.entity) != rtk_local_client(guest->peer, 0))
                return "a client holds a field that is for another owner only";
        }
    }
    return NULL;
}
