/* Times whole ticks of a server with one client. After each, plain Jolt steps the same bodies. */
#include <malloc.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/vector.h"
#include "baseline/whole_world.h"
#include "bench.h"
#include "fanout_parts.h"
#include "retick/jolt.h"
#include "retick/retick.h"
#include "retick/threads.h"
#include "retick/udp.h"

enum { TICK_RATE = 64, WARM_TICKS = 96, MAX_TICKS = 2000, MAX_STATICS = 5 };
enum { SERVER, CLIENT };
enum { FLYING, FLOOR, HEAP };
static const char *const SCENES[] = {"flying", "floor", "heap", NULL};
static const float CUBE_METRES = 0.5f, SPIN = 2;
/* Longer than any run. A body that slept on one side alone would skew the ratio. */
static const float SLEEP_SECONDS = 60;

typedef struct match {
    size_t scene;
    uint32_t body_count;
    double now;
    rtk_error error;
    rtk_workers *workers; /* The server's. */
    rtk_schema *schema;
    rtk_scene *entities;
    rtk_physics *physics[2];
    tap sockets[2];
    rtk_peer *peers[2];
    rtk_entity *bodies; /* The server's. */
    whole_world *plain;
    double server_bytes, peak_server_bytes;
} match;

typedef struct timing {
    double seconds, baseline_seconds;
} timing;

/* The backend takes no allocator, so the server's memory is what the heap gains during the server's calls. */
static double heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void charge_server(match *self, double heap_bytes_before) {
    self->server_bytes += heap_bytes() - heap_bytes_before;
    self->peak_server_bytes = fmax(self->peak_server_bytes, self->server_bytes);
}

static rtk_vec3 draw_within(uint64_t *seed, float most) {
    float parts[3];
    for (size_t i = 0; i < COUNT_OF(parts); i++) parts[i] = most * (float)(2 * random_unit(seed) - 1);
    return vec3(parts[0], parts[1], parts[2]);
}

/* Cubes start on a lattice with this many along each level edge. */
static uint32_t lattice_width(const match *self) {
    return (uint32_t)ceil((self->scene == FLOOR ? sqrt(self->body_count) : cbrt(self->body_count)) - 1e-9);
}

static float lattice_metres(const match *self) {
    static const float SPACINGS[] = {[FLYING] = 4, [FLOOR] = 1.2f, [HEAP] = 0.7f};
    return SPACINGS[self->scene];
}

static rtk_motion starting_motion(const match *self, uint32_t index, uint64_t *seed) {
    const uint32_t width = lattice_width(self);
    const uint32_t column = index % width, row = index / width % width, layer = index / width / width;
    const float middle = (float)(width - 1) / 2;
    const rtk_vec3 cell = vec3((float)column - middle, (float)layer, (float)row - middle);
    rtk_motion motion = {.position = vec3_scale(cell, lattice_metres(self)), .rotation = quat_identity()};
    motion.position.y += self->scene == FLOOR ? CUBE_METRES / 2 : CUBE_METRES;
    if (self->scene == FLOOR) return motion;
    motion.velocity = draw_within(seed, 1);
    motion.angular_velocity = draw_within(seed, self->scene == HEAP ? 4 : 2);
    return motion;
}

static bool add_box(match *self, rtk_body_type type, rtk_vec3 size, rtk_vec3 position) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.body = type;
    def.networked = type == RTK_BODY_DYNAMIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = size};
    def.position = position;
    if (self->scene == FLYING) def.gravity_scale = 0;
    whole_world_add(self->plain, &def, def.networked && self->scene == FLOOR ? SPIN : 0);
    return rtk_scene_add(self->entities, &def, &self->error) == RTK_OK;
}

/* The ground, and the four walls of the heap's pit. */
static bool add_statics(match *self) {
    if (self->scene == FLYING) return true;
    const float side = (float)lattice_width(self) * lattice_metres(self) + 2, out = side / 2 - 0.25f;
    bool added = add_box(self, RTK_BODY_STATIC, vec3(side, 1, side), vec3(0, -0.5f, 0));
    for (int sign = -1; self->scene == HEAP && sign <= 1; sign += 2)
        added = added && add_box(self, RTK_BODY_STATIC, vec3(1, side, side), vec3((float)sign * out, side / 2, 0)) &&
                add_box(self, RTK_BODY_STATIC, vec3(side, side, 1), vec3(0, side / 2, (float)sign * out));
    return added;
}

static bool make_scene(match *self) {
    if (rtk_schema_create(NULL, &self->schema, &self->error) != RTK_OK ||
        rtk_scene_create(self->schema, &self->entities, &self->error) != RTK_OK)
        return false;
    const uint32_t most = self->body_count + MAX_STATICS, contacts_a_body = self->scene == HEAP ? 12 : 2;
    self->plain = whole_world_create(most, contacts_a_body * most, 0, 1.0f / TICK_RATE);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < self->body_count; i++) {
        const rtk_motion motion = starting_motion(self, i, &seed);
        if (!add_box(self, RTK_BODY_DYNAMIC, vec3(CUBE_METRES, CUBE_METRES, CUBE_METRES), motion.position))
            return false;
        whole_world_place(self->plain, i, &motion, true);
    }
    if (!add_statics(self)) return false;
    whole_world_keep_awake(self->plain);
    return true;
}

/* Spinning keeps the cubes on the floor moving. */
static void step(rtk_world *world, float dt, void *user) {
    (void)dt;
    const match *self = user;
    for (uint32_t i = 0; self->scene == FLOOR && i < self->body_count; i++)
        rtk_set_angular_velocity(world, self->bodies[i], vec3(0, SPIN, 0));
}

static void throw_bodies(match *self) {
    rtk_world *world = rtk_peer_world(self->peers[SERVER]);
    uint64_t seed = 1;
    uint32_t count = 0;
    for (rtk_iter it = rtk_entities(world); rtk_next(&it) && count < self->body_count;) {
        if (!rtk_network_id(world, it.entity)) continue;
        const rtk_motion motion = starting_motion(self, count, &seed);
        rtk_set_velocity(world, it.entity, motion.velocity);
        rtk_set_angular_velocity(world, it.entity, motion.angular_velocity);
        self->bodies[count++] = it.entity;
    }
}

static bool start_peer(match *self, int node) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = node == SERVER ? RTK_SERVER : RTK_CLIENT;
    def.tick_rate = TICK_RATE;
    def.sleep_seconds = SLEEP_SECONDS;
    def.scene = self->entities;
    def.physics = self->physics[node];
    def.transport = &self->sockets[node].transport;
    def.user = self;
    if (node == SERVER) def.step = step;
    if (node == SERVER) def.workers = self->workers;
    return rtk_peer_create(&def, &self->peers[node], &self->error) == RTK_OK;
}

static bool start(match *self) {
    /* Making a backend registers Jolt's types, which the baseline needs. */
    if (rtk_jolt_create(NULL, &self->physics[CLIENT], &self->error) != RTK_OK || !make_scene(self)) return false;
    for (int node = SERVER; node <= CLIENT; node++)
        if (tap_open(&self->sockets[node], node == SERVER, &self->error) != RTK_OK) return false;
    const double before = heap_bytes();
    if (rtk_jolt_create(NULL, &self->physics[SERVER], &self->error) != RTK_OK || !start_peer(self, SERVER))
        return false;
    throw_bodies(self);
    charge_server(self, before);
    return start_peer(self, CLIENT) &&
           rtk_connect(self->peers[CLIENT], "127.0.0.1", rtk_udp_port(self->sockets[SERVER].udp)) == RTK_OK;
}

/* The two take turns, so that they meet the same load on the machine, and each finds its data out of the caches. */
static bool run_ticks(match *self, uint32_t ticks, timing *sum) {
    rtk_peer *server = self->peers[SERVER], *client = self->peers[CLIENT];
    for (uint32_t i = 0; i < ticks; i++) {
        self->now += 1.0 / TICK_RATE;
        const double before = heap_bytes();
        double began = bench_wall_seconds();
        rtk_receive(server, self->now);
        rtk_step(server);
        rtk_flush(server);
        for (rtk_event event; rtk_poll_event(server, &event);) continue;
        sum->seconds += bench_wall_seconds() - began;
        charge_server(self, before);

        rtk_update(client, self->now);
        for (rtk_event event; rtk_poll_event(client, &event);) continue;

        began = bench_wall_seconds();
        if (!whole_world_step(self->plain)) return false;
        sum->baseline_seconds += bench_wall_seconds() - began;
    }
    return true;
}

/* The two simulations drift apart, but these show that they are of one scene. */
static void report_heights(bench *run, const match *self) {
    double height = 0, baseline_height = 0;
    for (uint32_t i = 0; i < self->body_count; i++) {
        height += (double)rtk_get_motion(rtk_peer_world(self->peers[SERVER]), self->bodies[i]).position.y;
        baseline_height += (double)whole_world_position(self->plain, i).y;
    }
    bench_result(run, "mean_height_m", height / self->body_count);
    bench_result(run, "baseline_height_m", baseline_height / self->body_count);
}

static int measure(bench *run, match *self, uint32_t ticks) {
    timing warming = {0}, sum = {0};
    rtk_peer_stats before, after;
    const bool warmed = run_ticks(self, WARM_TICKS, &warming);
    rtk_get_peer_stats(self->peers[SERVER], &before, sizeof before);
    if (!warmed || !run_ticks(self, ticks, &sum)) return bench_error(run, BENCH_FAILED, "Jolt failed in the baseline");
    rtk_get_peer_stats(self->peers[SERVER], &after, sizeof after);
    if (before.clients != 1 || after.clients != 1)
        return bench_error(run, BENCH_FAILED, "the client wasn't connected throughout");
    if (after.awake != self->body_count || whole_world_awake(self->plain) != self->body_count)
        return bench_error(run, BENCH_FAILED, "of %u bodies, %u are awake, and %u in the baseline", self->body_count,
                           after.awake, whole_world_awake(self->plain));
    bench_result(run, "us", 1e6 * sum.seconds / ticks);
    bench_result(run, "baseline_us", 1e6 * sum.baseline_seconds / ticks);
    bench_result(run, "ratio", sum.seconds / sum.baseline_seconds);
    bench_result(run, "peak_mib", self->peak_server_bytes / (1 << 20));
    bench_result(run, "bytes_per_tick", (double)(after.snapshot_bytes - before.snapshot_bytes) / ticks);
    report_heights(run, self);
    bench_result_hash(run, "state_hash", rtk_state_hash(rtk_peer_world(self->peers[SERVER])));
    return BENCH_OK;
}

static void stop(match *self) {
    for (int node = CLIENT; node >= SERVER; node--) {
        rtk_peer_destroy(self->peers[node]);
        rtk_physics_destroy(self->physics[node]);
        tap_close(&self->sockets[node]);
    }
    rtk_threads_destroy(self->workers);
    whole_world_destroy(self->plain);
    rtk_scene_destroy(self->entities);
    rtk_schema_destroy(self->schema);
    free(self->bodies);
}

int bench_tick(bench *self) {
    match game = {.scene = FLYING, .error = {RTK_NO_MEMORY, "out of memory"}};
    double bodies = 1000, ticks = 128, workers = 1;
    const bench_option options[] = {{"--bodies", &bodies, 1, 60000, true},
                                    {"--ticks", &ticks, 1, MAX_TICKS, true},
                                    {"--workers", &workers, 1, RTK_MAX_WORKERS, true}};
    if (!bench_choose(self, "--scene", SCENES, &game.scene) || !bench_parse(self, options, COUNT_OF(options), NULL))
        return BENCH_BAD_INPUT;
    game.body_count = (uint32_t)bodies;
    game.bodies = calloc(game.body_count, sizeof *game.bodies);
    const bool has_workers = rtk_threads_create((uint32_t)workers, NULL, &game.workers, &game.error) == RTK_OK;
    const int status = game.bodies && has_workers && start(&game)
                           ? measure(self, &game, (uint32_t)ticks)
                           : bench_error(self, BENCH_FAILED, "%s", game.error.message);
    stop(&game);
    return status;
}
