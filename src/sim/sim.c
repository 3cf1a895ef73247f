/* A whole match in one process, on virtual time. */
#include "retick/pace.h"
#include "sim/state.h"

#include "base/hash.h"
#include "sim/check_world.h"
#include "sim/network.h"

static const double CONVERGENCE_SECONDS = 2, RECOVERY_SECONDS = 20, CONVERGENCE_CHECK_SECONDS = 0.125;
enum { MAX_NODES = 4096 };

void rtk_sim_def_init(rtk_sim_def *def, size_t size) {
    const rtk_sim_def defaults = {.seed = 1, .max_peer_bytes = 1 << 30};
    sized_write(def, size, &defaults, sizeof defaults);
}

rtk_result rtk_sim_create(const rtk_sim_def *given, rtk_sim **sim, rtk_error *error) {
    rtk_sim_def def;
    rtk_sim_def_init(&def, sizeof def);
    if (!sized_read(&def, given))
        return error_set(error, RTK_INVALID, "the sim def was not filled by rtk_sim_def_init");
    const rtk_allocator allocator = memory_allocator(def.allocator);
    rtk_sim *self = memory_new(&allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the sim");
    *self = (rtk_sim){.def = def, .allocator = allocator, .key_state = hash_mix(def.seed, 1)};
    const rtk_result result = rtk_network_create(def.seed, &allocator, &self->network, error);
    if (result != RTK_OK) {
        memory_free(&allocator, self);
        return result;
    }
    checks_init(&self->checks, &self->def, &self->allocator, &self->now);
    pictures_init(&self->pictures, &self->allocator);
    *sim = self;
    return RTK_OK;
}

void rtk_sim_destroy(rtk_sim *sim) {
    if (!sim) return;
    const rtk_allocator allocator = sim->allocator;
    for (uint32_t node = 0; node < sim->nodes.count; node++) rtk_sim_remove(sim, node);
    rtk_network_destroy(sim->network);
    checks_free(&sim->checks);
    pictures_free(&sim->pictures);
    array_free(&allocator, &sim->kicked);
    array_free(&allocator, &sim->nodes);
    memory_free(&allocator, sim);
}

/* The keys are predictable, which is safe only because this network is inside the process. */
static void seeded_bytes(void *user, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_next(&((rtk_sim *)user)->key_state);
}

static rtk_client_id take_reserved_id(void *user, const rtk_address *address) {
    rtk_sim *sim = user;
    const uint32_t node = address ? network_node_at(address) : 0;
    const rtk_client_id id = node < sim->nodes.count ? sim->nodes.items[node].reserved_id : 0;
    if (!id) return ++sim->last_id;
    sim->nodes.items[node].reserved_id = 0;
    return id;
}

void rtk_sim_remove(rtk_sim *sim, uint32_t node) {
    if (node >= sim->nodes.count) return;
    pictures_remove_node(&sim->pictures, node);
    if (node == 0 && sim->nodes.items[0].peer) drops_note_server_removed(sim);
    rtk_peer_destroy(sim->nodes.items[node].peer);
    checks_remove_node(sim->nodes.items[node].checks);
    sim->nodes.items[node] = (sim_node){0};
    network_set_trouble(sim->network, node, &(rtk_conditions){0});
}

rtk_result rtk_sim_add(rtk_sim *sim, uint32_t node, const rtk_peer_def *given, float fps, rtk_peer **peer,
                       rtk_error *error) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    if (!sized_read(&def, given))
        return error_set(error, RTK_INVALID, "the peer def was not filled by rtk_peer_def_init");
    if (node >= MAX_NODES || (node == 0) == (def.role == RTK_CLIENT))
        return error_set(error, RTK_INVALID, "node %u: the server or host is node 0, and clients are 1 to %d", node,
                         MAX_NODES - 1);
    if (!(fps == 0 || (fps >= 0.1f && fps <= 1e5f)))
        return error_set(error, RTK_INVALID, "fps is %g; use 0.1 to 100000, or 0", (double)fps);
    if (!array_extend(&sim->allocator, &sim->nodes, (size_t)node + 1)) return error_no_memory(error, "a node");
    rtk_sim_remove(sim, node);

    if (def.seed == 0) def.seed = sim->def.seed;
    if (node == 0 && sim->faults & RTK_FAULT_WRAP) def.first_tick = faults_first_tick(sim->def.seed);
    rtk_peer *made = NULL;
    node_checks *watch = NULL;
    rtk_result result = rtk_network_node(sim->network, node, &def.transport, error);
    if (result == RTK_OK && sim->def.violation) result = checks_add_node(&sim->checks, node, &def, &watch, error);
    const peer_overrides overrides = {.random_bytes = seeded_bytes,
                                      .choose_id = sim->def.ids_in_order ? take_reserved_id : NULL,
                                      .kicked = drops_note_kick,
                                      .dropped = drops_note_drop,
                                      .user = sim,
                                      .tap = watch ? &watch->tap : NULL};
    if (result == RTK_OK) result = peer_create(&def, &overrides, &made, error);
    if (result != RTK_OK) {
        checks_remove_node(watch);
        return result;
    }
    sim->nodes.items[node] = (sim_node){
        .peer = made, .fps = fps > 0 ? (double)fps : def.tick_rate, .first_frame_at = sim->now, .checks = watch};
    sim->nodes.items[node].faults.random = hash_mix(hash_mix(sim->def.seed, node), (uint64_t)(sim->now * 1000));
    sim->nodes.items[node].faults.outage_random = hash_mix(sim->nodes.items[node].faults.random, RTK_FAULT_OUTAGE);
    if (def.role != RTK_SERVER) sim->nodes.items[node].reserved_id = ++sim->last_id;
    if (peer) *peer = made;
    return RTK_OK;
}

rtk_network *rtk_sim_network(rtk_sim *sim) { return sim->network; }
double rtk_sim_now(const rtk_sim *sim) { return sim->now; }

void rtk_sim_stall(rtk_sim *sim, uint32_t node, double seconds) {
    if (node < sim->nodes.count && seconds > 0) node_stall(&sim->nodes.items[node], sim->now, seconds);
}

void rtk_sim_set_faults(rtk_sim *sim, uint32_t faults) {
    sim->faults = faults & RTK_ALL_FAULTS;
    sim->had_faults |= sim->faults != 0;
    /* Once the nodes' clocks differ, only the sim's can say when a datagram arrives. */
    if (sim->faults & RTK_FAULT_DRIFT) network_set_clock(sim->network, &sim->now);
    for (uint32_t node = 0; node < sim->nodes.count; node++)
        if (sim->nodes.items[node].peer) faults_update(sim, node);
}

/* The frame may add and remove nodes, this one too. */
static void run_frame(rtk_sim *self, uint32_t node) {
    rtk_peer *peer = self->nodes.items[node].peer;
    self->nodes.items[node].frames++;
    if (self->had_faults) faults_update(self, node);
    const double now = self->now + self->nodes.items[node].faults.clock_error_seconds;
    if (self->def.frame && !self->halted)
        self->def.frame(self->def.user, node, peer, now);
    else
        (void)rtk_update(peer, now);
    if (self->nodes.items[node].checks) checks_frame(self->nodes.items[node].checks, self->nodes.items[node].peer);
    if (self->def.measure_picture && !self->halted && self->nodes.items[node].peer)
        pictures_after_frame(&self->pictures, node, self->nodes.items[node].peer);
}

void rtk_sim_run(rtk_sim *sim, double seconds) {
    const double end = sim->now + (seconds > 0 ? seconds : 0);
    /* A frame that falls on the end belongs to the next run, whatever rounding says. */
    for (double due = sim->now; due < end - 1e-9;) {
        sim->now = due;
        for (uint32_t node = 0; node < sim->nodes.count; node++)
            if (sim->nodes.items[node].peer && next_frame_at(&sim->nodes.items[node]) <= due + 1e-9)
                run_frame(sim, node);
        due = end;
        for (uint32_t node = 0; node < sim->nodes.count; node++)
            if (sim->nodes.items[node].peer) due = fmin(due, next_frame_at(&sim->nodes.items[node]));
    }
    sim->now = end;
}

rtk_result rtk_sim_picture(const rtk_sim *sim, rtk_client_id id, rtk_picture *picture, size_t size, rtk_error *error) {
    if (!sim->def.measure_picture)
        return error_set(error, RTK_NOT_ALLOWED,
                         "this sim doesn't measure the picture; set measure_picture in its def");
    if (sim->pictures.out_of_memory) return error_no_memory(error, "the picture's figures");
    const flaw_tally *tally = pictures_tally(&sim->pictures, id);
    if (!tally) return error_set(error, RTK_NOT_FOUND, "no client has drawn a frame under the id %u", id);
    const rtk_picture figures = flaw_tally_figures(tally);
    sized_write(picture, size, &figures, sizeof figures);
    return RTK_OK;
}

bool rtk_sim_worst_moment(const rtk_sim *sim, rtk_client_id id, uint32_t index, rtk_flaw_moment *worst, size_t size) {
    const flaw_tally *tally = pictures_tally(&sim->pictures, id);
    const rtk_flaw_moment *found = tally ? flaw_tally_moment(tally, index) : NULL;
    if (found) sized_write(worst, size, found, sizeof *found);
    return found != NULL;
}

/* The last state waits for a snapshot, and interpolation reaches it one and a half snapshots later. Only at the very
 * lowest send rate does that take longer than the usual time. */
static double seconds_to_converge(const rtk_peer_def *server) {
    return fmax(CONVERGENCE_SECONDS, 3.0 * settings_snapshot_ticks(server) / server->tick_rate);
}

/* A match that turned every client away must not pass as one in which all agree. */
static rtk_result check_that_a_client_played(const rtk_sim *sim, rtk_error *error) {
    bool has_clients = false;
    for (uint32_t node = 1; node < sim->nodes.count; node++) {
        rtk_client_stats stats;
        if (!sim->nodes.items[node].peer) continue;
        if (rtk_get_client_stats(sim->nodes.items[node].peer, 0, &stats, sizeof stats)) return RTK_OK;
        has_clients = true;
    }
    return has_clients ? error_set(error, RTK_MISMATCH, "no client ever connected") : RTK_OK;
}

rtk_result rtk_sim_converge(rtk_sim *sim, rtk_error *error) {
    if (sim->nodes.count == 0 || !sim->nodes.items[0].peer)
        return error_set(error, RTK_NOT_FOUND, "the sim has no server");
    const double most_seconds =
        sim->had_faults ? RECOVERY_SECONDS : seconds_to_converge(&sim->nodes.items[0].peer->def);
    rtk_conditions perfect;
    rtk_conditions_init(&perfect, sizeof perfect);
    rtk_network_set_filter(sim->network, NULL, NULL);
    rtk_sim_set_faults(sim, 0);
    sim->halted = true;
    /* Clients catch up only as ticks pass. */
    (void)rtk_set_paused(sim->nodes.items[0].peer, false);
    for (uint32_t node = 0; node < sim->nodes.count; node++) {
        sim_node *each = &sim->nodes.items[node];
        if (!each->peer) continue;
        peer_halt(each->peer);
        if (next_frame_at(each) > sim->now + 1 / each->fps) {
            each->first_frame_at = sim->now;
            each->frames = 0;
        }
        if (node > 0) (void)rtk_network_set_conditions(sim->network, node, &perfect, NULL);
    }
    rtk_result result = RTK_MISMATCH;
    for (int check = 0; result != RTK_OK && check * CONVERGENCE_CHECK_SECONDS < most_seconds; check++) {
        rtk_sim_run(sim, CONVERGENCE_CHECK_SECONDS);
        result = RTK_OK;
        for (uint32_t node = 1; node < sim->nodes.count && result == RTK_OK; node++)
            if (sim->nodes.items[node].peer)
                result = converge_check(sim->nodes.items[0].peer, sim->nodes.items[node].peer, error);
        if (result == RTK_OK) result = streams_check_drained(&sim->checks.streams, error);
    }
    if (result == RTK_OK) result = check_that_a_client_played(sim, error);
    return result == RTK_OK ? drops_check(sim, error) : result;
}
