/* Faults that come and go on each node, as the seed decides. */
#include "sim/state.h"

#include "base/hash.h"
#include "peer/client/client.h"
#include "sim/network.h"

/* In the order of the faults' bits. A calm lasts up to `calm_seconds`, and a spell up to `seconds`. */
static const struct {
    const char *name;
    double calm_seconds, seconds;
} KINDS[] = {{"loss", 3, 4},       {"reorder", 3, 4}, {"duplicate", 3, 4}, {"corrupt", 3, 4},
             {"partition", 8, 3},  {"narrow", 6, 4},  {"drift", 1, 20},    {"stall", 8, 3},
             {"reconnect", 12, 2}, {"rebind", 8, 0},  {"wrap", 0, 0},      {"outage", 0, 0}};

enum { SERVER_FAULTS = RTK_FAULT_DRIFT | RTK_FAULT_STALL };

const char *rtk_fault_name(uint32_t fault) {
    for (uint32_t kind = 0; kind < COUNT_OF(KINDS); kind++)
        if (fault == 1U << kind) return KINDS[kind].name;
    return NULL;
}

rtk_tick faults_first_tick(uint64_t seed) {
    static const unsigned BITS[] = {15, 16, 24, 31, 32, 32, 48, 53};
    const uint64_t pick = hash_mix(seed, RTK_FAULT_WRAP);
    return ((rtk_tick)1 << BITS[pick % COUNT_OF(BITS)]) - 1 - (pick >> 32) % 256;
}

static void add_trouble(rtk_conditions *trouble, uint32_t fault, const spell *now) {
    switch (fault) {
    case RTK_FAULT_LOSS:
        trouble->loss_pct = 30 * now->strength * now->choice;
        trouble->burst_loss_pct = 30 * now->strength * (1 - now->choice);
        trouble->burst_ms = 30 + 300 * now->strength;
        break;
    case RTK_FAULT_REORDER:
        trouble->jitter_ms = 150 * now->strength * now->strength;
        trouble->rtt_ms = 2 * trouble->jitter_ms + 200 * now->choice * now->choice;
        break;
    case RTK_FAULT_DUPLICATE: trouble->duplicate_pct = 50 * now->strength; break;
    case RTK_FAULT_CORRUPT: trouble->corrupt_pct = 20 * now->strength; break;
    case RTK_FAULT_PARTITION:
        trouble->up_blocked |= now->choice < 0.6f;
        trouble->down_blocked |= now->choice > 0.4f;
        break;
    case RTK_FAULT_NARROW:
        trouble->up_kbps = trouble->down_kbps = 24 + 476 * now->strength * now->strength;
        trouble->queue_ms = 750 * now->choice;
        break;
    case RTK_FAULT_RECONNECT: trouble->up_blocked |= now->choice < 0.5f; break;
    default: break;
    }
}

static void begin(rtk_sim *sim, uint32_t node, uint32_t fault, const spell *now) {
    sim_node *struck = &sim->nodes.items[node];
    if (fault == RTK_FAULT_DRIFT) struck->faults.drift = 0.02 * (double)(now->strength * (2 * now->choice - 1));
    if (fault == RTK_FAULT_STALL) node_stall(struck, sim->now, now->ends_at - sim->now);
    if (fault == RTK_FAULT_REBIND) rtk_network_rebind(sim->network, node);
    if (fault != RTK_FAULT_RECONNECT || struck->peer->client->phase == CLIENT_IDLE) return;
    rtk_disconnect(struck->peer);
    struck->faults.sent_away = true;
}

static void end(sim_node *struck, uint32_t fault) {
    if (fault == RTK_FAULT_DRIFT) struck->faults.drift = 0;
    if (fault != RTK_FAULT_RECONNECT || !struck->faults.sent_away) return;
    struck->faults.sent_away = false;
    /* The game may have come back by itself. */
    if (struck->peer->client->phase == CLIENT_IDLE) (void)rtk_connect(struck->peer, "server", 1);
}

/* Most spells are short, and a few are long. */
static spell next_spell(node_faults *self, uint32_t kind, bool active, double now) {
    const double length = random_unit(&self->random);
    spell next = {.scheduled = true, .active = active};
    next.ends_at = now + length * (active ? length * KINDS[kind].seconds : KINDS[kind].calm_seconds);
    next.strength = (float)random_unit(&self->random);
    next.choice = (float)random_unit(&self->random);
    return next;
}

/* 0 unless it can rejoin. The margin is for the other faults, which may make the silence longer. */
static double longest_outage_seconds(const rtk_peer *peer) {
    const client *self = peer->client;
    if (self->phase != CLIENT_PLAYING) return 0;
    const double margin_seconds = 15, past_time_out_seconds = 5;
    return fmax(
        fmin((double)peer->def.timeout_seconds + past_time_out_seconds, self->meter.patience_seconds - margin_seconds),
        0);
}

/* Its length follows the node's settings, and a calm is long enough to rejoin in. */
static void update_outage(rtk_sim *sim, uint32_t node, bool is_allowed) {
    sim_node *struck = &sim->nodes.items[node];
    spell *now = &struck->faults.outage;
    uint64_t *random = &struck->faults.outage_random;
    if (!is_allowed) *now = (spell){0};
    if (!is_allowed || (now->scheduled && sim->now < now->ends_at)) return;
    const double longest = now->scheduled && !now->active && !struck->peer->client->meter.stats.away
                               ? longest_outage_seconds(struck->peer)
                               : 0;
    const double length = random_unit(random), calm = now->active ? 5 + 25 * length : 20 * length;
    *now = (spell){
        .scheduled = true, .active = longest > 0, .ends_at = sim->now + (longest > 0 ? length * longest : calm)};
    if (!now->active) return;
    if (random_unit(random) < 0.5) node_stall(struck, sim->now, now->ends_at - sim->now);
    if (random_unit(random) < 0.5) rtk_network_rebind(sim->network, node);
}

void faults_update(rtk_sim *sim, uint32_t node) {
    node_faults *self = &sim->nodes.items[node].faults;
    self->clock_error_seconds += self->drift * (sim->now - self->updated_at);
    self->updated_at = sim->now;
    const uint32_t allowed = node == 0 ? sim->faults & SERVER_FAULTS : sim->faults;
    rtk_conditions trouble = {0};
    for (uint32_t kind = 0; kind < PASSING_FAULTS; kind++) {
        const uint32_t fault = 1U << kind;
        spell *now = &self->spells[kind];
        if (!(allowed & fault) || !now->scheduled || sim->now >= now->ends_at) {
            if (now->active) end(&sim->nodes.items[node], fault);
            *now = allowed & fault ? next_spell(self, kind, now->scheduled && !now->active, sim->now) : (spell){0};
            if (now->active) begin(sim, node, fault, now);
        }
        if (now->active) add_trouble(&trouble, fault, now);
    }
    update_outage(sim, node, allowed & RTK_FAULT_OUTAGE);
    if (self->outage.active) trouble.up_blocked = trouble.down_blocked = true;
    network_set_trouble(sim->network, node, &trouble);
}
