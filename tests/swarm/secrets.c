/* What each client may know, and whether it is told more. */
#include "swarm/secrets.h"

#include <stdlib.h>

#include "peer/client/client.h"
#include "peer/server/server.h"
#include "world/parts.h"
#include "world/state.h"

enum { KEPT_SNAPSHOTS = 512, MOST_CLIENTS = 16, MOST_ORDINALS = 512, MOST_DEPTH = 64 };

/* The last holder of an ordinal, and a bit for each client that may know of it, or that might when it ended. */
typedef struct permit {
    entity_ref ref;
    uint16_t clients;
    bool exists;
} permit;

typedef struct snapshot {
    rtk_tick tick;
    bool is_in_pause; /* It is for joiners alone, and others may have its tick. */
    uint32_t scene_generation, ordinals;
    rtk_client_id clients[MOST_CLIENTS];
    entity_ref avatars[MOST_CLIENTS];
    rtk_tick input_ends[MOST_CLIENTS]; /* The last tick for which the server had each one's input. */
    permit permits[MOST_ORDINALS];
} snapshot;

struct secrets {
    const char *leak;
    peer_tap inner, taps[MOST_CLIENTS];
    const seat *tapped[MOST_CLIENTS];
    uint64_t count;
    snapshot kept[KEPT_SNAPSHOTS];
};

secrets *secrets_create(void) {
    secrets *self = calloc(1, sizeof *self);
    if (!self) abort();
    return self;
}

void secrets_destroy(secrets *self) { free(self); }

const char *secrets_leak(const secrets *self) { return self ? self->leak : NULL; }

static void note_leak(secrets *self, const char *text) {
    if (!self->leak) self->leak = text;
}

bool secrets_rule(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user) {
    return hash_mix(hash_mix(((const seat *)user)->rule_salt, client), rtk_network_id(world, entity)) % 3 != 0;
}

static const entity *above(const rtk_world *world, const entity *subject) {
    return subject->parent ? subject->parent : subject->is_with_whole ? entity_whole(world, subject) : NULL;
}

/* Whether the client owns the entity, or one below it by way of parents and wholes. */
static bool holds_owned(const rtk_world *world, const player *to, const entity *subject) {
    entity *const *owned;
    for (uint32_t i = 0, count = world_owned_by(world, to->id, &owned); i < count; i++) {
        const entity *at = owned[i];
        for (int depth = 0; at && depth < MOST_DEPTH; depth++, at = above(world, at))
            if (at == subject || entity_whole(world, at) == subject) return true;
    }
    return false;
}

static bool is_open(const seat *host, const player *to, const entity *subject) {
    const rtk_world *world = host->peer->world;
    for (int depth = 0; subject && depth < MOST_DEPTH; depth++, subject = above(world, subject)) {
        if (record_owner(subject->state) == to->id ||
            (entity_is_grouped(subject) && holds_owned(world, to, entity_whole(world, subject))))
            return true;
        if (record_room(subject->state) && record_room(subject->state) != to->room) return false;
        if (host->game->features & FEATURE_HIDDEN && subject->networked && !subject->is_with_whole &&
            !secrets_rule(host->peer->world, to->id, subject->handle, (void *)host))
            return false;
    }
    return true;
}

static bool is_permitted(const seat *host, const player *to, const entity *subject) {
    return holds_owned(host->peer->world, to, subject) || is_open(host, to, subject);
}

bool secrets_permit(const seat *host, rtk_client_id client, rtk_entity handle) {
    const player *to = host->peer->server ? server_find_player(host->peer->server, client) : NULL;
    const entity *subject = world_entity(host->peer->world, handle);
    return !to || !subject || is_permitted(host, to, subject);
}

static snapshot *kept_back(secrets *self, uint64_t back) {
    return back < self->count && back < KEPT_SNAPSHOTS ? &self->kept[(self->count - 1 - back) % KEPT_SNAPSHOTS] : NULL;
}

static uint16_t bit_of(const snapshot *taken, rtk_client_id client) {
    for (unsigned i = 0; client && i < MOST_CLIENTS; i++)
        if (taken->clients[i] == client) return (uint16_t)(1U << i);
    return 0;
}

static permit inherited(const snapshot *before, const snapshot *taken, uint32_t ordinal) {
    if (!before || before->scene_generation != taken->scene_generation || ordinal >= before->ordinals)
        return (permit){0};
    permit gone = {.ref = before->permits[ordinal].ref};
    for (unsigned i = 0; i < MOST_CLIENTS; i++)
        if (before->permits[ordinal].clients & bit_of(before, taken->clients[i])) gone.clients |= (uint16_t)(1U << i);
    return gone;
}

static void on_captured(void *user, const rtk_peer *peer) {
    const seat *host = peer->def.user;
    secrets *self = host->secrets;
    self->inner.captured(user, peer);
    const rtk_world *world = peer->world;
    const snapshot *before = kept_back(self, 0);
    snapshot *taken = &self->kept[self->count++ % KEPT_SNAPSHOTS];
    player *const *players = peer->server->players.items;
    const uint32_t count = peer->server->players.count, ordinals = world->refs[RANGE_NETWORK].count;
    taken->tick = world->tick;
    taken->is_in_pause = peer->server->turns.is_paused;
    taken->scene_generation = world->scene_generation;
    taken->ordinals = ordinals < MOST_ORDINALS ? ordinals : MOST_ORDINALS;
    for (uint32_t i = 0; i < MOST_CLIENTS; i++) {
        const entity *avatar = i < count ? world_avatar(world, players[i]->id) : NULL;
        taken->clients[i] = i < count ? players[i]->id : 0;
        taken->avatars[i] = avatar ? avatar->ref : 0;
        taken->input_ends[i] = i < count ? input_buffer_acknowledged(&players[i]->inputs) : 0;
    }
    for (uint32_t ordinal = 0; ordinal < taken->ordinals; ordinal++) {
        const entity *subject = world_networked(world, ordinal);
        permit *made = &taken->permits[ordinal];
        *made = subject && entity_exists(subject) ? (permit){subject->ref, 0, true} : inherited(before, taken, ordinal);
        for (uint32_t i = 0; made->exists && i < count && i < MOST_CLIENTS; i++)
            if (is_permitted(host, players[i], subject)) made->clients |= (uint16_t)(1U << i);
    }
}

static bool is_for(const snapshot *taken, const rtk_world *guest) {
    return taken && taken->scene_generation == guest->scene_generation && bit_of(taken, guest->local_client);
}

/* The first at or after the tick and outside a pause, if that is kept and is for this client. */
static const snapshot *snapshot_from(secrets *self, const rtk_world *guest, rtk_tick tick) {
    uint64_t back = 0;
    while (kept_back(self, back) && kept_back(self, back)->tick >= tick) back++;
    if (!kept_back(self, back)) return NULL;
    while (back > 0 && kept_back(self, back - 1)->is_in_pause) back--;
    return back > 0 && is_for(kept_back(self, back - 1), guest) ? kept_back(self, back - 1) : NULL;
}

static const permit *permit_for(const snapshot *taken, entity_ref ref) {
    const bool is_listed = ref && ref_range_of(ref) == RANGE_NETWORK && ref_ordinal(ref) < taken->ordinals;
    return is_listed && taken->permits[ref_ordinal(ref)].ref == ref ? &taken->permits[ref_ordinal(ref)] : NULL;
}

static bool is_secret(const snapshot *taken, rtk_client_id client, entity_ref ref) {
    return permit_for(taken, ref) && !(permit_for(taken, ref)->clients & bit_of(taken, client));
}

static const char *find_leak(const snapshot *taken, const rtk_world *guest, entity_ref ref, const record *state) {
    const rtk_client_id client = guest->local_client;
    if (is_secret(taken, client, ref)) return "a hidden entity was sent";
    if (is_secret(taken, client, state->carrier)) return "a hidden entity was named as a carrier";
    for (slot_set slots = record_slots(state); slots_any(slots);) {
        const component *kind = guest->schema->slots[slots_take_first(&slots)];
        const int32_t *words = record_words(state, guest->schema, kind->slot);
        for (const field *each = kind->fields.items; each < kind->fields.items + kind->fields.count; each++)
            if (each->def.type == RTK_FIELD_ENTITY && is_secret(taken, client, (entity_ref)words[each->first_word]))
                return kind->slot == SLOT_JOINT ? "a joint to a hidden entity was sent"
                                                : "a field named a hidden entity";
    }
    const bool has_input = input_words_differ(record_words(state, guest->schema, SLOT_INPUT), NULL, guest->schema);
    for (unsigned i = 0; has_input && record_owner(state) && i < MOST_CLIENTS; i++)
        if (taken->clients[i] == record_owner(state) && is_secret(taken, client, taken->avatars[i]))
            return "a hidden player's input was sent";
    return NULL;
}

/* One of the snapshots of its tick must permit it. */
static void check_record(secrets *self, const rtk_world *guest, entity_ref ref, rtk_tick tick, const record *state) {
    const char *leak = NULL;
    uint64_t back = 0;
    for (const snapshot *taken; (taken = kept_back(self, back)) && taken->tick >= tick; back++) {
        if (taken->tick > tick || !is_for(taken, guest)) continue;
        leak = find_leak(taken, guest, ref, state);
        if (!leak) return;
    }
    if (kept_back(self, back)) note_leak(self, leak);
}

/* A server's effect goes with the next snapshot. One whose source is gone by then has no permit to be held to. */
static void check_effects(secrets *self, const rtk_peer *guest) {
    for (uint32_t i = 0; i < guest->effects.list.count; i++) {
        const effect *heard = &guest->effects.list.items[i];
        const snapshot *taken = heard->confirmed && !heard->claimed && !heard->replayed && !heard->started
                                    ? snapshot_from(self, guest->world, heard->tick)
                                    : NULL;
        if (taken && is_secret(taken, guest->world->local_client, heard->source) &&
            permit_for(taken, heard->source)->exists)
            note_leak(self, "a hidden entity's effect was sent");
    }
}

static bool could_forward(const snapshot *taken, const upcoming_input *heard) {
    for (unsigned i = 0; i < MOST_CLIENTS; i++)
        if (taken->avatars[i] == heard->avatar) return taken->tick < heard->tick && heard->tick <= taken->input_ends[i];
    return false;
}

/* Input that is forwarded early names no snapshot, so it is held to every one that it could have come with. */
static void check_upcoming_input(secrets *self, const rtk_world *guest, const upcoming_input *heard) {
    bool was_secret = false;
    for (uint64_t back = 0; heard->avatar && kept_back(self, back); back++) {
        const snapshot *taken = kept_back(self, back);
        if (!bit_of(taken, guest->local_client) || !could_forward(taken, heard)) continue;
        if (!is_secret(taken, guest->local_client, heard->avatar)) return;
        was_secret = true;
    }
    if (was_secret) note_leak(self, "a hidden player's next input was sent");
}

static void on_decoded(void *user, const rtk_peer *peer, const predicted_set *set) {
    secrets *self = ((const seat *)peer->def.user)->secrets;
    const rtk_world *world = peer->world;
    self->inner.decoded(user, peer, set);
    for (uint32_t i = 0; set && i < set->count; i++)
        check_record(self, world, set->members[i].ref, set->tick, set->members[i].state);
    FOR_EACH_ENTITY (copy, world->changed[CHANGES_WIRE]) {
        const version *each = copy->received.newest;
        for (int i = 0; each && i < 3; i++, each = each->older)
            check_record(self, world, copy->ref, each->tick, version_record(each));
    }
    check_effects(self, peer);
    for (int i = 0; i < UPCOMING_PLAYERS; i++) {
        const upcoming_input *heard = &peer->client->reconciler.upcoming.entries[i];
        if (heard->tick >= peer->client->session.snapshots.newest) check_upcoming_input(self, world, heard);
    }
}

void secrets_check_hit(const seat *host, rtk_client_id client, rtk_entity collider) {
    secrets *self = host->secrets;
    const rtk_world *world = host->peer->world;
    const entity *hit = world_entity(world, collider);
    if (!self || !hit || client == world->local_client) return;
    const rtk_tick reach = (rtk_tick)(host->peer->def.max_rewind_seconds * (float)world->tick_rate) + 1;
    for (uint64_t back = 0; kept_back(self, back); back++) {
        const snapshot *taken = kept_back(self, back);
        if (!bit_of(taken, client) || !is_secret(taken, client, hit->ref)) return;
        if (taken->tick + reach > world->tick) continue;
        note_leak(self, "a lag-compensated cast hit a hidden entity");
        return;
    }
}

void secrets_watch(const seat *player) {
    secrets *self = player->secrets;
    unsigned at = 0;
    while (self->tapped[at] && self->tapped[at] != player) at++;
    self->tapped[at] = player;
    self->inner = self->taps[at] = *player->peer->overrides.tap;
    self->taps[at].captured = on_captured;
    self->taps[at].decoded = on_decoded;
    player->peer->overrides.tap = &self->taps[at];
}
