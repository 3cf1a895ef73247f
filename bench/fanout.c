/* The server's cost of one snapshot for many clients, against the cost of only encrypting and sending its bytes. The
 * peers and their loopback sockets are real; time, delay and loss are virtual. */
#include <stddef.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/vector.h"
#include "bench.h"
#include "fanout_parts.h"
#include "retick/network.h"
#include "retick/stats.h"
#include "retick/threads.h"
#include "retick/udp.h"
#include "world/state.h"

enum { TICK_RATE = 64, SEND_RATE = 32, JOIN_SNAPSHOTS = 60 * SEND_RATE, SETTLE_SNAPSHOTS = 32 };

/* Bodies are this dense whatever their number: one to 4 square metres. */
#define SQUARE_METRES_A_BODY 4.0

typedef struct settings {
    double clients, bodies, moving_pct, visible, predicting, snapshots, crowd, capped, workers;
} settings;

typedef struct mover {
    rtk_entity body;
    path path;
} mover;

typedef struct client {
    tap socket;
    rtk_transport *conditioner;
    rtk_peer *peer;
    mover avatar;
} client;

typedef struct match {
    settings wanted;
    uint64_t seed;
    double now;
    float side_metres;
    size_t server_bytes, peak_server_bytes;
    tap socket;
    rtk_workers *workers;
    rtk_peer *server;
    client *clients;
    mover *movers;
    uint32_t client_count, mover_count;
    bool moving;
} match;

/* Each block starts with its size, so that the server's memory can be summed. */
static void *resize_counted(void *user, void *block, size_t size) {
    match *self = user;
    max_align_t *head = block ? (max_align_t *)block - 1 : NULL;
    size_t old_size = 0;
    if (head) memcpy(&old_size, head, sizeof old_size);
    if (size == 0) free(head);
    head = size ? realloc(head, size + sizeof *head) : NULL;
    if (size && !head) return NULL;
    self->server_bytes += size - old_size;
    if (self->server_bytes > self->peak_server_bytes) self->peak_server_bytes = self->server_bytes;
    if (head) memcpy(head, &size, sizeof size);
    return head ? head + 1 : NULL;
}

static void follow_path(rtk_world *world, const mover *each) {
    entity *subject = world_entity(world, each->body);
    const rtk_motion motion = path_at(&each->path, (float)world->tick / TICK_RATE);
    if (subject) world_set_motion(world, subject, &motion, false, 0);
}

/* This stands in for physics, and so isn't timed. */
static void move_bodies(rtk_world *world, float dt, void *user) {
    (void)dt;
    const match *self = user;
    for (uint32_t i = 0; self->moving && i < self->mover_count; i++) follow_path(world, &self->movers[i]);
    for (uint32_t i = 0; self->moving && i < self->client_count; i++) follow_path(world, &self->clients[i].avatar);
}

static rtk_result spawn_body(match *self, mover *spawned, rtk_client_id owner) {
    spawned->path = path_draw(&self->seed, self->side_metres);
    if (owner && self->wanted.crowd > 1)
        path_join_crowd(&spawned->path, owner - 1, (uint32_t)self->wanted.crowd, self->side_metres);
    const rtk_motion motion = path_at(&spawned->path, 0);
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.networked = true;
    def.view = self->wanted.predicting > 0 ? RTK_VIEW_AUTO : RTK_VIEW_INTERPOLATED;
    def.body = RTK_BODY_DYNAMIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {0.5f, 0.5f, 0.5f}};
    def.position = motion.position;
    def.rotation = motion.rotation;
    def.owner = owner;
    rtk_world *world = rtk_peer_world(self->server);
    const rtk_result result = rtk_spawn(world, &def, &spawned->body);
    entity *subject = world_entity(world, spawned->body);
    if (subject) world_set_motion(world, subject, &subject->state->motion, true, 0);
    return result == RTK_OK && owner ? rtk_set_avatar(world, spawned->body) : result;
}

static rtk_peer_def common_def(const match *self) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.tick_rate = TICK_RATE;
    def.send_rate = SEND_RATE;
    if (self->wanted.capped == 0) def.max_kbps = 0;
    return def;
}

static rtk_result start_server(match *self, rtk_error *error) {
    const rtk_allocator counted = {resize_counted, self};
    rtk_peer_def def = common_def(self);
    def.role = RTK_SERVER;
    def.max_clients = self->client_count;
    def.interest_radius = (float)sqrt(self->wanted.visible * SQUARE_METRES_A_BODY / PI);
    def.allocator = &counted;
    def.transport = &self->socket.transport;
    def.after_physics = move_bodies;
    def.user = self;
    rtk_result result = tap_open(&self->socket, true, error);
    if (result == RTK_OK) result = rtk_threads_create((uint32_t)self->wanted.workers, NULL, &self->workers, error);
    def.workers = self->workers;
    if (result == RTK_OK) result = rtk_peer_create(&def, &self->server, error);
    if (result != RTK_OK) return result;

    /* The movers are scattered among the ids. */
    const uint32_t bodies = (uint32_t)self->wanted.bodies;
    const uint32_t movers = (uint32_t)ceil(bodies * self->wanted.moving_pct / 100 - 1e-6);
    for (uint32_t i = 0; i < bodies && result == RTK_OK; i++) {
        result = spawn_body(self, &self->movers[self->mover_count], 0);
        self->mover_count += random_next(&self->seed) % (bodies - i) < movers - self->mover_count;
    }
    if (result != RTK_OK) *error = *rtk_last_error(rtk_peer_world(self->server));
    return result;
}

static rtk_result start_client(match *self, uint32_t index, rtk_error *error) {
    client *each = &self->clients[index];
    rtk_conditions conditions;
    rtk_conditions_init(&conditions, sizeof conditions);
    conditions.rtt_ms = 20 + 180 * ((float)index + 0.5f) / (float)self->client_count;
    conditions.loss_pct = 1;
    rtk_result result = tap_open(&each->socket, false, error);
    if (result == RTK_OK)
        result = rtk_conditioner_create(&each->socket.transport, &conditions, index, NULL, &each->conditioner, error);
    rtk_peer_def def = common_def(self);
    def.transport = each->conditioner;
    def.predicts = self->wanted.predicting > 0;
    if (result == RTK_OK) result = rtk_peer_create(&def, &each->peer, error);
    return result == RTK_OK ? rtk_connect(each->peer, "127.0.0.1", rtk_udp_port(self->socket.udp)) : result;
}

static void greet_players(match *self) {
    for (rtk_event event; rtk_poll_event(self->server, &event);) {
        const bool needs_avatar = self->wanted.visible > 0 || self->wanted.predicting > 0 || self->wanted.crowd > 1;
        if (event.type == RTK_EVENT_PLAYER_JOINED && needs_avatar && event.client <= self->client_count)
            (void)spawn_body(self, &self->clients[event.client - 1].avatar, event.client);
    }
}

typedef struct timing {
    double receive_seconds, send_seconds, floor_seconds, datagrams, floor_datagrams;
    double cpu_seconds; /* Of receiving and sending together, on all threads. */
} timing;

/* A snapshot goes on one tick of the two. The floor runs on the other, at the same point of the loop, so that it finds
 * the caches in the same state. */
static void run_snapshot(match *self, timing *sum) {
    for (int tick = 0; tick < TICK_RATE / SEND_RATE; tick++) {
        self->now += 1.0 / TICK_RATE;
        sum->cpu_seconds -= bench_cpu_seconds();
        const double start = bench_wall_seconds();
        rtk_receive(self->server, self->now);
        sum->receive_seconds += bench_wall_seconds() - start;
        sum->cpu_seconds += bench_cpu_seconds();
        greet_players(self);
        rtk_step(self->server);
        if (rtk_peer_world(self->server)->tick % 2 == 1 && self->socket.sent.count > 0) {
            sum->datagrams += self->socket.sent.count;
            sum->floor_seconds += tap_repeat(&self->socket);
            sum->floor_datagrams += self->socket.repeated.count;
            self->socket.sent.count = 0;
            for (uint32_t i = 0; i < self->client_count; i++) tap_drain(&self->clients[i].socket);
        }
        sum->cpu_seconds -= bench_cpu_seconds();
        const double stepped = bench_wall_seconds();
        rtk_flush(self->server);
        sum->send_seconds += bench_wall_seconds() - stepped;
        sum->cpu_seconds += bench_cpu_seconds();
        for (client *each = self->clients; each < self->clients + self->client_count; each++) {
            rtk_update(each->peer, self->now);
            for (rtk_event event; rtk_poll_event(each->peer, &event);) continue;
        }
    }
}

static bool all_have_joined(const match *self) {
    rtk_client_stats stats;
    for (uint32_t i = 0; i < self->client_count; i++)
        if (!rtk_get_client_stats(self->clients[i].peer, 0, &stats, sizeof stats) || !stats.connected ||
            stats.join_progress < 0.95f)
            return false;
    return true;
}

typedef struct census {
    double visible, moving, stale, predicted;
} census;

/* What the clients hold, on average. A moving body is stale when its newest record is over half a second old. */
static census take_census(const match *self) {
    const rtk_world *server = rtk_peer_world(self->server);
    census sum = {0};
    for (uint32_t i = 0; i < self->client_count; i++) {
        const rtk_world *world = rtk_peer_world(self->clients[i].peer);
        for (uint32_t ordinal = 0; ordinal < world->refs[RANGE_NETWORK].count; ordinal++) {
            const entity *replica = world_networked(world, ordinal), *original = world_networked(server, ordinal);
            if (!replica || !original || replica->server_died != TICK_NEVER || !replica->received.newest) continue;
            sum.visible++;
            sum.moving += !original->state->asleep;
            sum.stale += !original->state->asleep && replica->received.newest->tick + TICK_RATE / 2 < server->tick;
        }
        rtk_client_stats stats;
        if (rtk_get_client_stats(self->clients[i].peer, 0, &stats, sizeof stats)) sum.predicted += stats.predicted;
    }
    const double clients = self->client_count;
    return (census){sum.visible / clients, sum.moving / clients, sum.stale / clients, sum.predicted / clients};
}

static uint64_t bytes_sent(const match *self) {
    rtk_peer_stats stats;
    rtk_get_peer_stats(self->server, &stats, sizeof stats);
    return stats.snapshot_bytes;
}

static int measure(bench *self, match *game) {
    timing sum = {0};
    for (uint32_t i = 0; !all_have_joined(game); i++) {
        if (i == JOIN_SNAPSHOTS) return bench_error(self, BENCH_FAILED, "not every client joined within a minute");
        run_snapshot(game, &sum);
    }
    game->moving = true;
    for (uint32_t i = 0; i < SETTLE_SNAPSHOTS; i++) run_snapshot(game, &sum);
    sum = (timing){0};
    const uint64_t uncounted = bytes_sent(game), uncounted_wire = game->socket.sent_bytes;
    const double snapshots = game->wanted.snapshots;
    for (uint32_t i = 0; i < (uint32_t)snapshots; i++) run_snapshot(game, &sum);

    const census held = take_census(game);
    /* Under the cap bodies wait by design, so there the stale share is a result. */
    if (!all_have_joined(game) || (game->wanted.capped == 0 && held.stale > held.moving / 100))
        return bench_error(self, BENCH_FAILED, "the clients didn't keep up, so the figures would mean nothing");
    const double bytes = (double)(bytes_sent(game) - uncounted) / snapshots / game->client_count;
    bench_result(self, "us_per_snapshot", sum.send_seconds * 1e6 / snapshots);
    bench_result(self, "floor_us", sum.floor_seconds * 1e6 / snapshots);
    bench_result(self, "ratio_to_floor", sum.send_seconds / sum.floor_seconds);
    bench_result(self, "bits_per_moving_body", held.moving > 0 ? 8 * bytes / held.moving : 0);
    bench_result(self, "bytes_per_client", bytes);
    bench_result(self, "wire_bytes_per_client",
                 (double)(game->socket.sent_bytes - uncounted_wire) / snapshots / game->client_count);
    bench_result(self, "stale_pct", held.moving > 0 ? 100 * held.stale / held.moving : 0);
    bench_result(self, "receive_us", sum.receive_seconds * 1e6 / snapshots);
    bench_result(self, "cpu_us", sum.cpu_seconds * 1e6 / snapshots);
    bench_result(self, "datagrams", sum.datagrams / snapshots);
    bench_result(self, "floor_datagrams", sum.floor_datagrams / snapshots);
    bench_result(self, "visible_bodies", held.visible);
    bench_result(self, "predicted_bodies", held.predicted);
    bench_result(self, "server_mib", (double)game->peak_server_bytes / (1 << 20));
    return BENCH_OK;
}

static void stop(match *self) {
    for (uint32_t i = 0; self->clients && i < self->client_count; i++) {
        rtk_peer_destroy(self->clients[i].peer);
        rtk_transport_destroy(self->clients[i].conditioner);
        tap_close(&self->clients[i].socket);
    }
    rtk_peer_destroy(self->server);
    rtk_threads_destroy(self->workers);
    tap_close(&self->socket);
    free(self->clients);
    free(self->movers);
}

int bench_fanout(bench *self) {
    match game = {.wanted = {128, 1000, 10, 0, 0, 64, 1, 0, 1}, .seed = 1};
    settings *wanted = &game.wanted;
    const bench_option options[] = {{"--clients", &wanted->clients, 1, 1024, true},
                                    {"--bodies", &wanted->bodies, 1, 60000, true},
                                    {"--moving", &wanted->moving_pct, 0, 100, false},
                                    {"--visible", &wanted->visible, 0, 60000, true},
                                    {"--predict", &wanted->predicting, 0, 1, true},
                                    {"--snapshots", &wanted->snapshots, 1, 100000, true},
                                    {"--crowd", &wanted->crowd, 1, 1024, true},
                                    {"--cap", &wanted->capped, 0, 1, true},
                                    {"--workers", &wanted->workers, 1, RTK_MAX_WORKERS, true}};
    if (!bench_parse(self, options, COUNT_OF(options), NULL)) return BENCH_BAD_INPUT;
    taps_allow_many();
    game.client_count = (uint32_t)wanted->clients;
    game.side_metres = (float)sqrt(wanted->bodies * SQUARE_METRES_A_BODY);
    game.clients = calloc(game.client_count, sizeof *game.clients);
    game.movers = calloc((size_t)wanted->bodies + 1, sizeof *game.movers);
    rtk_error error = {RTK_NO_MEMORY, "out of memory"};
    rtk_result result = game.clients && game.movers ? start_server(&game, &error) : RTK_NO_MEMORY;
    for (uint32_t i = 0; i < game.client_count && result == RTK_OK; i++) result = start_client(&game, i, &error);
    const int status = result == RTK_OK ? measure(self, &game) : bench_error(self, BENCH_FAILED, "%s", error.message);
    stop(&game);
    return status;
}
