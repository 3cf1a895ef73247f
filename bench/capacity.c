/* Times the frames of one server whose world holds many matches of a game. The peers and their loopback sockets are
 * real; time, delay and loss are virtual. */
#include <stdlib.h>

#include "base/error.h"
#include "bench.h"
#include "capacity_games.h"
#include "fanout_parts.h"
#include "peer/server/server.h"
#include "retick/jolt.h"
#include "retick/threads.h"
#include "retick/udp.h"

enum { TICK_RATE = 64, JOIN_TICKS = 30 * TICK_RATE, WARM_TICKS = 3 * TICK_RATE, TIMED_TICKS = 2 * TICK_RATE };
enum { MAX_PLAYERS = 1024 };

typedef struct seat {
    tap socket;
    rtk_transport *conditioner;
    rtk_peer *peer;
} seat;

typedef struct contest {
    size_t game;
    uint32_t yard_count, seat_count, joined;
    uint64_t seed;
    double now;
    rtk_error error;
    rtk_schema *schema;
    rtk_physics *physics;
    rtk_workers *workers;
    tap socket;
    rtk_peer *server;
    yard *yards;
    seat *seats;
    yard_bot *bots; /* By client id, from 1. */
} contest;

static void step(rtk_world *world, float dt, void *user) {
    (void)world;
    (void)dt;
    const contest *self = user;
    for (uint32_t i = 0; i < self->yard_count; i++) yard_step(&self->yards[i]);
    for (const yard_bot *bot = self->bots; bot < self->bots + self->seat_count; bot++)
        if (bot->home) yard_step_player(bot->home, bot->avatar);
}

static rtk_result start_server(contest *self, uint32_t workers) {
    rtk_result result = rtk_schema_create(NULL, &self->schema, &self->error);
    if (result == RTK_OK) result = yard_declare_input(self->schema, &self->error);
    if (result == RTK_OK) result = rtk_jolt_create(NULL, &self->physics, &self->error);
    if (result == RTK_OK) result = rtk_threads_create(workers, NULL, &self->workers, &self->error);
    if (result == RTK_OK) result = tap_open(&self->socket, true, &self->error);
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_SERVER;
    def.schema = self->schema;
    def.physics = self->physics;
    def.workers = self->workers;
    def.transport = &self->socket.transport;
    def.max_clients = self->seat_count;
    def.interest_radius = YARD_INTEREST_METRES;
    def.step = step;
    def.user = self;
    if (result == RTK_OK) result = rtk_peer_create(&def, &self->server, &self->error);
    for (uint32_t i = 0; i < self->yard_count && result == RTK_OK; i++) {
        yard_build(&self->yards[i], self->game, rtk_peer_world(self->server), i);
        result = self->yards[i].result;
        if (result != RTK_OK) self->error = *rtk_last_error(rtk_peer_world(self->server));
    }
    return result;
}

/* A client has no physics, or hundreds of them would take minutes. So it overlooks its wrong poses too. */
static rtk_result start_client(contest *self, uint32_t index) {
    seat *each = &self->seats[index];
    rtk_conditions conditions;
    rtk_conditions_init(&conditions, sizeof conditions);
    conditions.rtt_ms = 20 + 180 * ((float)(index * 7 % 16) + 0.5f) / 16;
    conditions.loss_pct = 1;
    rtk_result result = tap_open(&each->socket, false, &self->error);
    if (result == RTK_OK)
        result =
            rtk_conditioner_create(&each->socket.transport, &conditions, index, NULL, &each->conditioner, &self->error);
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.schema = self->schema;
    def.transport = each->conditioner;
    def.position_tolerance = def.rotation_tolerance = 1000;
    if (result == RTK_OK) result = rtk_peer_create(&def, &each->peer, &self->error);
    return result == RTK_OK ? rtk_connect(each->peer, "127.0.0.1", rtk_udp_port(self->socket.udp)) : result;
}

/* The server is made to treat each client as one with physics, and so chooses and sends it a whole predicted set. */
static void admit(contest *self, rtk_client_id client) {
    if (client > self->seat_count) return;
    const uint32_t players = yard_players(self->game);
    server_find_player(self->server->server, client)->abilities.has_physics = true;
    self->bots[client - 1] = yard_admit(&self->yards[(client - 1) / players], client, (client - 1) % players);
    self->joined += self->bots[client - 1].home->result == RTK_OK;
}

static void run_client(contest *self, const seat *each) {
    const rtk_client_id id = rtk_local_client(each->peer, 0);
    if (id && id <= self->seat_count && self->bots[id - 1].home) {
        yard_bot_think(&self->bots[id - 1], &self->seed);
        rtk_set_input(each->peer, 0, &self->bots[id - 1].input);
    }
    rtk_update(each->peer, self->now);
    for (rtk_event event; rtk_poll_event(each->peer, &event);) continue;
}

/* Returns the seconds of the server's frame. */
static double run_tick(contest *self) {
    self->now += 1.0 / TICK_RATE;
    const double began = bench_wall_seconds();
    rtk_result result = rtk_receive(self->server, self->now);
    if (result == RTK_OK) result = rtk_step(self->server);
    rtk_flush(self->server);
    for (rtk_event event; rtk_poll_event(self->server, &event);)
        if (event.type == RTK_EVENT_PLAYER_JOINED) admit(self, event.client);
    const double seconds = bench_wall_seconds() - began;
    if (result != RTK_OK) self->error = *rtk_last_error(rtk_peer_world(self->server));
    self->socket.sent.count = 0;
    for (uint32_t i = 0; i < self->seat_count; i++) run_client(self, &self->seats[i]);
    return seconds;
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double mean_predicted(const contest *self) {
    double sum = 0;
    rtk_client_stats stats;
    for (uint32_t i = 0; rtk_get_client_stats(self->server, i, &stats, sizeof stats); i++) sum += stats.predicted;
    return sum / self->seat_count;
}

static int measure(bench *run, contest *self) {
    for (uint32_t i = 0; i < JOIN_TICKS && self->joined < self->seat_count; i++) (void)run_tick(self);
    for (uint32_t i = 0; i < WARM_TICKS; i++) (void)run_tick(self);
    const uint64_t uncounted = self->socket.sent_bytes;
    double frames[TIMED_TICKS], seconds = 0, awake = 0;
    rtk_peer_stats stats = {0};
    for (uint32_t i = 0; i < TIMED_TICKS; i++) {
        seconds += frames[i] = run_tick(self);
        rtk_get_peer_stats(self->server, &stats, sizeof stats);
        awake += stats.awake;
    }
    if (self->error.code != RTK_OK) return bench_error(run, BENCH_FAILED, "%s", self->error.message);
    if (self->joined != self->seat_count || stats.clients != self->seat_count)
        return bench_error(run, BENCH_FAILED, "of %u players, %u joined, and %u stayed", self->seat_count, self->joined,
                           stats.clients);
    qsort(frames, TIMED_TICKS, sizeof *frames, by_size);
    const double bytes = (double)(self->socket.sent_bytes - uncounted) / self->seat_count;
    bench_result(run, "players", self->seat_count);
    bench_result(run, "awake_bodies", awake / TIMED_TICKS);
    bench_result(run, "mean_ms", 1e3 * seconds / TIMED_TICKS);
    bench_result(run, "p95_ms", 1e3 * frames[TIMED_TICKS * 95 / 100]);
    bench_result(run, "predicted_bodies", mean_predicted(self));
    bench_result(run, "payload_kbps", 8e-3 * bytes * TICK_RATE / TIMED_TICKS);
    bench_result_hash(run, "state_hash", rtk_state_hash(rtk_peer_world(self->server)));
    return BENCH_OK;
}

static bool start(contest *self, uint32_t workers) {
    self->yards = calloc(self->yard_count, sizeof *self->yards);
    self->seats = calloc(self->seat_count, sizeof *self->seats);
    self->bots = calloc(self->seat_count, sizeof *self->bots);
    if (!self->yards || !self->seats || !self->bots) return error_no_memory(&self->error, "the players") == RTK_OK;
    taps_allow_many();
    rtk_result result = start_server(self, workers);
    for (uint32_t i = 0; i < self->seat_count && result == RTK_OK; i++) result = start_client(self, i);
    return result == RTK_OK;
}

static void stop(contest *self) {
    for (uint32_t i = 0; self->seats && i < self->seat_count; i++) {
        rtk_peer_destroy(self->seats[i].peer);
        rtk_transport_destroy(self->seats[i].conditioner);
        tap_close(&self->seats[i].socket);
    }
    rtk_peer_destroy(self->server);
    tap_close(&self->socket);
    rtk_threads_destroy(self->workers);
    rtk_physics_destroy(self->physics);
    rtk_schema_destroy(self->schema);
    free(self->yards);
    free(self->seats);
    free(self->bots);
}

int bench_capacity(bench *self) {
    contest all = {.game = GAME_CUBES, .seed = 1};
    if (!bench_choose(self, "--game", GAME_NAMES, &all.game)) return BENCH_BAD_INPUT;
    const uint32_t most_matches = MAX_PLAYERS / yard_players(all.game);
    double matches = 1, workers = 1;
    const bench_option options[] = {{"--matches", &matches, 1, most_matches, true},
                                    {"--workers", &workers, 1, RTK_MAX_WORKERS, true}};
    if (!bench_parse(self, options, COUNT_OF(options), NULL)) return BENCH_BAD_INPUT;
    all.yard_count = (uint32_t)matches;
    all.seat_count = all.yard_count * yard_players(all.game);
    const int status =
        start(&all, (uint32_t)workers) ? measure(self, &all) : bench_error(self, BENCH_FAILED, "%s", all.error.message);
    stop(&all);
    return status;
}
