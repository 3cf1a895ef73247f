/* Plans and plays one match of the swarm. */
#include "swarm/swarm.h"

#include <retick/jolt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "swarm/changes.h"
#include "swarm/secrets.h"
#include "swarm/shapes.h"
#include "swarm/trains.h"
#include "swarm/water.h"

#define ONE_OF(random, ...) ((const float[]){__VA_ARGS__})[pick(random, COUNT_OF(((const float[]){__VA_ARGS__})))]

static const double SLICE_SECONDS = 0.25, LONGEST_HEALING_SECONDS = 30, LONGEST_DRAINING_SECONDS = 60;

/* Leaving features out lets the others reach states that a full mix would always disturb first. */
static uint32_t some_of(uint64_t *random, uint32_t all) {
    const uint64_t half = random_next(random), other = random_next(random);
    const uint64_t mixes[] = {half, half, half & other, half | other};
    return (uint32_t)mixes[pick(random, COUNT_OF(mixes))] & all;
}

swarm_plan swarm_plan_of(uint64_t seed) {
    uint64_t state = hash_scramble(seed), *random = &state;
    swarm_plan plan = {.seed = seed, .seconds = 5, .max_peer_bytes = 64 << 20};
    plan.features = some_of(random, ALL_FEATURES) | greed_feature_of(seed) | changes_feature_of(seed);
    if (hash_mix(seed, FEATURE_TRAINS) % 3 == 0) plan.features |= FEATURE_TRAINS;
    if (hash_mix(seed, FEATURE_SERVER_PAUSES) % 6 == 0) plan.features |= FEATURE_SERVER_PAUSES;
    plan.features |= water_feature_of(seed) | shapes_feature_of(seed);
    plan.faults = some_of(random, RTK_ALL_FAULTS);
    plan.crates = (uint32_t)ONE_OF(random, 1, 4, 4, 8, 8, 20);
    plan.clients = 1 + pick(random, SWARM_NODES - 2);
    rtk_peer_def *def = &plan.def;
    rtk_peer_def_init(def, sizeof *def);
    def->tick_rate = (uint32_t)ONE_OF(random, 5, 10, 20, 20, 30, 30, 30, 50, 64, 64, 128);
    def->send_rate = 1 + (def->tick_rate - 1) / (uint32_t)ONE_OF(random, 1, 2, 2, 3, 6);
    def->max_kbps = (uint32_t)ONE_OF(random, 0, 64, 128, 512, 512);
    def->max_predicted = (uint32_t)ONE_OF(random, 1, 4, 32, 32);
    def->max_replay_work = (uint32_t)ONE_OF(random, 32, 2048, 2048);
    def->history_seconds = ONE_OF(random, 0.5f, 2, 2);
    def->input_delay_ticks = (uint32_t)ONE_OF(random, 0, 0, 0, 2, 8);
    def->position_step = ONE_OF(random, 1.0f / 512, 1.0f / 512, 0.05f, 1.0f / 8192);
    if (plan.features & FEATURE_RADIUS) def->interest_radius = ONE_OF(random, 2, 4);
    /* So that an outage can outlast the time-out, and leave time to play on. */
    if (plan.faults & RTK_FAULT_OUTAGE && hash_mix(seed, RTK_FAULT_OUTAGE) % 3 == 0) {
        def->timeout_seconds = 4;
        plan.seconds = 15;
    }
    return plan;
}

static void note_failure(swarm *self, uint32_t node, const char *text) {
    if (!text || self->failure[0]) return;
    (void)snprintf(self->failure, sizeof self->failure, "node %u, by %.2f s: %s", node,
                   self->sim ? rtk_sim_now(self->sim) : 0, text);
    if (self->plan.verbose) printf("%s\n", self->failure);
}

/* For what a refused allocation excuses. */
static void note_mishap(swarm *self, uint32_t node, const char *text) {
    if (!self->plan.allocator_refuses) note_failure(self, node, text);
}

static void note_violation(void *user, uint32_t node, const char *text) {
    if (strstr(text, "refused a message"))
        note_mishap(user, node, text);
    else
        note_failure(user, node, text);
}

static void print_line(void *user, rtk_log_level level, const char *line) {
    (void)level;
    const swarm_node *node = user;
    printf("%7.3f node %d: %s\n", rtk_sim_now(node->owner->sim), (int)(node - node->owner->nodes), line);
}

static double note_datagram(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    swarm *self = user;
    self->digest = hash_bytes(hash_mix(self->digest, (uint64_t)from << 32 | to), data, size);
    return 0;
}

static void hear_events(swarm *self, uint32_t number) {
    swarm_node *node = &self->nodes[number];
    for (rtk_event event; rtk_poll_event(node->seat.peer, &event);) {
        self->digest = hash_mix(hash_mix(self->digest, event.type), event.entity);
        const char *wrong = NULL;
        if (!greed_hear(&node->greed, node->seat.peer, &event, &wrong))
            wrong = witness_hear(&node->witness, &node->seat, &event);
        note_mishap(self, number, wrong);
        /* The fault that makes clients leave brings them back itself, sooner than this. */
        if (event.type == RTK_EVENT_DISCONNECTED)
            node->retry_at = rtk_sim_now(self->sim) + 0.5 * random_unit(&self->random);
    }
}

static rtk_result update(swarm *self, uint32_t number, double now) {
    swarm_node *node = &self->nodes[number];
    rtk_peer *peer = node->seat.peer;
    if (number == 0 || !(self->plan.features & FEATURE_PAUSES)) return rtk_update(peer, now);
    if (!self->calm && chance(&node->seat.random, 0.2 * node->frame_seconds))
        node->paused_until = now + 2 * random_unit(&node->seat.random);
    const rtk_result received = rtk_receive(peer, now);
    const rtk_result simulated = self->calm || now >= node->paused_until ? rtk_simulate(peer) : RTK_OK;
    rtk_flush(peer);
    return simulated != RTK_OK ? simulated : received;
}

static void run_frame(void *user, uint32_t number, rtk_peer *peer, double now) {
    swarm *self = user;
    swarm_node *node = &self->nodes[number];
    game_steer(&node->seat);
    if (update(self, number, now) != RTK_OK) note_mishap(self, number, rtk_last_error(rtk_peer_world(peer))->message);
    hear_events(self, number);
    rtk_peer_stats stats;
    rtk_get_peer_stats(peer, &stats, sizeof stats);
    if (stats.entities != node->seat.entity_balance) note_failure(self, number, "the hooks lost count of the entities");
    note_failure(self, number, secrets_leak(self->secrets));
    note_failure(self, number, riders_check_wheels(&node->seat));

    if (node->retry_at > 0 && rtk_sim_now(self->sim) > node->retry_at && !node->witness.connected) {
        const bool dialling = rtk_connect(peer, "server", 1) == RTK_OK;
        hear_events(self, number);
        if (dialling) node->retry_at = 0;
    }
    if (node->witness.connected) node->retry_at = 0;
    if (number == 0 && self->plan.features & FEATURE_SERVER_PAUSES &&
        (self->calm || chance(&node->seat.random, 0.6 * node->frame_seconds)))
        (void)rtk_set_paused(peer, !self->calm && !rtk_is_paused(peer));
    if (self->calm) return;
    greed_send(&node->greed, &self->nodes[0].greed, peer, node->frame_seconds);
    meddle_between_frames(&node->seat, node->frame_seconds);
    if (self->plan.features & FEATURE_RPCS && chance(&node->seat.random, 8 * node->frame_seconds))
        witness_send(&node->witness, &node->seat);
}

void swarm_remove_node(swarm *self, uint32_t number) {
    if (self->sim) rtk_sim_remove(self->sim, number);
    rtk_physics_destroy(self->nodes[number].physics);
    self->nodes[number].physics = NULL;
    self->nodes[number].seat.peer = NULL;
}

static void add_node(swarm *self, uint32_t number) {
    const swarm_plan *plan = &self->plan;
    uint64_t *random = &self->random;
    swarm_node *node = &self->nodes[number];
    *node = (swarm_node){.seat = {.game = &self->game, .random = random_next(random), .secrets = self->secrets},
                         .owner = self,
                         .logger = {print_line, node}};
    rtk_peer_def def = plan->def;
    def.role = number > 0 ? RTK_CLIENT : plan->features & FEATURE_HOST ? RTK_HOST : RTK_SERVER;
    const bool is_viewer = number > 0 && plan->features & FEATURE_VIEWERS;
    def.predicts = !is_viewer || chance(random, 0.4);
    def.adopts = is_viewer && chance(random, 0.4);
    def.check_rollback = number == 0 && plan->features & FEATURE_REPLAY_CHECK;
    def.allocator = plan->allocator;
    def.logger = plan->verbose ? &node->logger : NULL;
    def.log_rollbacks = plan->verbose && number > 0;
    game_bind(&node->seat, &def);
    if (plan->features & FEATURE_GREED) greed_init(&node->greed, plan->seed, number, &def);

    rtk_error error;
    const rtk_jolt_def small = {.size = sizeof small, .max_bodies = 4096, .max_contacts = 4096};
    if (plan->features & FEATURE_JOLT && (!is_viewer || chance(random, 0.7)) &&
        rtk_jolt_create(&small, &node->physics, &error) != RTK_OK)
        note_failure(self, number, error.message);
    if (node->physics && plan->wrap_backend) plan->wrap_backend(node->physics);
    def.physics = node->physics;
    const float fps = def.role == RTK_SERVER ? (float)def.tick_rate
                      : plan->fps > 0        ? plan->fps
                                             : ONE_OF(random, 12, 30, 30, 60, 60, 144);
    node->frame_seconds = 1 / (double)fps;
    if (rtk_sim_add(self->sim, number, &def, fps, &node->seat.peer, &error) != RTK_OK) {
        note_mishap(self, number, error.message);
        swarm_remove_node(self, number);
    }
    if (node->seat.peer && self->secrets) secrets_watch(&node->seat);
    if (number == 0) return;
    rtk_conditions link;
    rtk_conditions_init(&link, sizeof link);
    link.rtt_ms = ONE_OF(random, 0, 20, 80, 150, 300);
    (void)rtk_network_set_conditions(rtk_sim_network(self->sim), number, &link, NULL);
    node->retry_at = rtk_sim_now(self->sim) + (double)ONE_OF(random, 0.001f, 0.001f, 0.3f, 2);
}

swarm *swarm_start(const swarm_plan *plan) {
    swarm *self = calloc(1, sizeof *self);
    if (!self) abort();
    self->plan = *plan;
    self->random = hash_mix(plan->seed, 1);
    rtk_sim_def def;
    rtk_sim_def_init(&def, sizeof def);
    def.seed = plan->seed;
    def.user = self;
    def.frame = run_frame;
    def.violation = note_violation;
    def.max_peer_bytes = plan->max_peer_bytes;
    if (rtk_sim_create(&def, &self->sim, NULL) != RTK_OK) abort();
    rtk_sim_set_faults(self->sim, plan->faults);
    if (plan->takes_digest) rtk_network_set_filter(rtk_sim_network(self->sim), note_datagram, self);
    if (game_create(&self->game, plan->features, plan->crates, plan->allocator) != RTK_OK) {
        note_mishap(self, 0, "the game couldn't be made");
        return self;
    }
    if (plan->features & (FEATURE_ROOMS | FEATURE_HIDDEN)) self->secrets = secrets_create();
    self->game.forgets_latch = plan->forgets_latch;
    for (uint32_t number = 0; number <= plan->clients; number++) add_node(self, number);
    return self;
}

void swarm_play(swarm *self, double seconds) {
    for (uint64_t slice = 0; (double)slice * SLICE_SECONDS < seconds && !self->failure[0]; slice++) {
        rtk_sim_run(self->sim, SLICE_SECONDS);
        if (!(self->plan.features & FEATURE_CHURN) || !self->nodes[0].seat.peer || !chance(&self->random, 0.15))
            continue;
        /* The first client stays, so that one lives as long as the server. */
        const uint32_t number = 2 + pick(&self->random, SWARM_NODES - 2);
        if (self->nodes[number].seat.peer)
            swarm_remove_node(self, number);
        else
            add_node(self, number);
    }
}

static bool all_are_connected(const swarm *self) {
    rtk_client_id ids[64];
    const uint32_t count = rtk_clients(self->nodes[0].seat.peer, ids, COUNT_OF(ids));
    for (uint32_t number = 1; number < SWARM_NODES; number++) {
        const rtk_peer *peer = self->nodes[number].seat.peer;
        bool is_known = !peer;
        for (uint32_t i = 0; peer && i < count && i < COUNT_OF(ids); i++)
            is_known |= ids[i] == rtk_local_client(peer, 0);
        if (!is_known) return false;
    }
    return true;
}

/* Converging leaves events unpolled, and the last RPCs may wait for the interpolation clock. */
static void check_ending(swarm *self, uint32_t number) {
    const swarm_node *host = &self->nodes[0], *guest = &self->nodes[number];
    const uint32_t at = rtk_local_client(guest->seat.peer, 0) % WITNESS_CLIENTS;
    for (int waits = 0;; waits++) {
        hear_events(self, 0);
        hear_events(self, number);
        const char *wrong = witness_compare_hidden_fields(&host->seat, &guest->seat);
        if (guest->witness.open_effect_count) wrong = "an effect was neither confirmed nor cancelled";
        if (guest->witness.heard[0] != host->witness.sent[at] || guest->witness.sent[0] != host->witness.heard[at])
            wrong = "a reliable RPC never arrived";
        if (!rtk_is_connected(guest->seat.peer)) wrong = "the client was dropped while the match converged";
        if (waits * SLICE_SECONDS > 8) note_mishap(self, number, wrong);
        if (!wrong || waits * SLICE_SECONDS > 8) return;
        rtk_sim_run(self->sim, SLICE_SECONDS);
    }
}

static bool has_settled(const swarm *self) {
    bool settled = true;
    for (uint32_t number = 0; number < SWARM_NODES && self->plan.features & FEATURE_GREED; number++)
        if (self->nodes[number].seat.peer) settled &= greed_settle(self->nodes[number].seat.peer);
    return settled;
}

void swarm_finish(swarm *self) {
    if (self->failure[0] || !self->nodes[0].seat.peer) return;
    self->calm = true;
    rtk_sim_set_faults(self->sim, 0);
    const double deadline = rtk_sim_now(self->sim) + LONGEST_HEALING_SECONDS +
                            (self->plan.features & FEATURE_GREED ? LONGEST_DRAINING_SECONDS : 0);
    do rtk_sim_run(self->sim, 2 * SLICE_SECONDS);
    while (!(has_settled(self) && all_are_connected(self)) && rtk_sim_now(self->sim) < deadline);
    if (!all_are_connected(self)) note_failure(self, 0, "a client couldn't join after the faults ended");
    /* The witnesses have judged the reason of each drop. */
    rtk_sim_excuse_drops(self->sim);
    rtk_error error;
    if (rtk_sim_converge(self->sim, &error) != RTK_OK) note_failure(self, 0, error.message);
    for (uint32_t number = 1; number < SWARM_NODES && !self->failure[0]; number++)
        if (self->nodes[number].seat.peer) check_ending(self, number);
}

void swarm_destroy(swarm *self) {
    for (uint32_t number = 0; number < SWARM_NODES; number++) swarm_remove_node(self, number);
    rtk_sim_destroy(self->sim);
    game_destroy(&self->game);
    secrets_destroy(self->secrets);
    free(self);
}

static bool play_whole(const swarm_plan *plan, uint64_t *digest, char failure[1024]) {
    swarm *self = swarm_start(plan);
    swarm_play(self, plan->seconds);
    swarm_finish(self);
    rtk_peer *server = self->nodes[0].seat.peer;
    *digest = hash_mix(self->digest, server ? rtk_state_hash(rtk_peer_world(server)) : 0);
    for (uint32_t number = 0; number < SWARM_NODES; number++) swarm_remove_node(self, number);
    memcpy(failure, self->failure, sizeof self->failure);
    swarm_destroy(self);
    return !failure[0];
}

bool swarm_run(const swarm_plan *given, char failure[1024]) {
    swarm_plan plan = *given;
    plan.takes_digest = plan.def.workers != NULL;
    uint64_t shared = 0, alone = 0;
    if (!play_whole(&plan, &shared, failure)) return false;
    if (!plan.def.workers) return true;
    plan.def.workers = NULL;
    plan.verbose = false;
    if (!play_whole(&plan, &alone, failure)) return false;
    if (shared != alone) (void)snprintf(failure, 1024, "the match with workers differs from the one without");
    return shared == alone;
}
