/* Plays a recorded motion trace through a real server and client, and measures the bytes and the errors. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/vector.h"
#include "bench.h"
#include "retick/body.h"
#include "retick/network.h"
#include "retick/stats.h"
#include "world/world.h"

enum { HEADER_BYTES = 20, POSE_BYTES = 28, MAX_BODIES = 60000, MAX_FILE_BYTES = 1 << 30, JOIN_SECONDS = 20 };

typedef struct trace {
    uint32_t bodies, frames, rate;
    uint8_t *poses;
} trace;

typedef struct playback {
    trace motion;
    uint32_t frame, ack_lag;
    double now;
    rtk_network *network;
    rtk_peer *server, *client;
    rtk_entity *bodies;
    double position_error, rotation_error, rotation_squares;
} playback;

static rtk_transform pose_at(const trace *self, uint32_t frame, uint32_t body) {
    byte_reader in = reader_on(self->poses + ((size_t)frame * self->bodies + body) * POSE_BYTES, POSE_BYTES);
    float parts[7];
    for (size_t i = 0; i < COUNT_OF(parts); i++) parts[i] = read_f32(&in);
    return (rtk_transform){{parts[0], parts[1], parts[2]}, {parts[3], parts[4], parts[5], parts[6]}, vec3_one()};
}

/* Returns what is wrong with the file, or null. */
static const char *read_trace(FILE *file, trace *self) {
    uint8_t header[HEADER_BYTES];
    if (fread(header, 1, sizeof header, file) != sizeof header || memcmp(header, "RTRC", 4) != 0)
        return "it doesn't start with RTRC; if it is compressed, unpack it with xz -dc";
    byte_reader in = reader_on(header + 4, sizeof header - 4);
    if (read_u32(&in) != 1) return "its version isn't 1";
    self->bodies = read_u32(&in);
    self->frames = read_u32(&in);
    const float rate = read_f32(&in);
    if (!(rate >= 1 && rate <= 1000)) return "its frame rate isn't from 1 to 1,000";
    self->rate = (uint32_t)lroundf(rate);
    const uint64_t count = (uint64_t)self->bodies * self->frames;
    if (count == 0 || self->bodies > MAX_BODIES || count > MAX_FILE_BYTES / POSE_BYTES)
        return "it must have 1 to 60,000 bodies, a frame or more, and at most 1 GiB";
    self->poses = malloc(count * POSE_BYTES);
    if (!self->poses) return "it doesn't fit in memory";
    if (fread(self->poses, POSE_BYTES, count, file) != count) return "it is shorter than its header says";
    for (uint64_t i = 0; i < count; i++) {
        const rtk_transform pose = pose_at(self, (uint32_t)(i / self->bodies), (uint32_t)(i % self->bodies));
        if (!(vec3_length(pose.position) < 5e5f) || !quat_is_usable(pose.rotation))
            return "a pose isn't finite, has no rotation, or is over 500 km out";
    }
    return NULL;
}

static void play_frame(rtk_world *world, float dt, void *user) {
    (void)dt;
    const playback *self = user;
    for (uint32_t body = 0; body < self->motion.bodies; body++) {
        const rtk_transform pose = pose_at(&self->motion, self->frame, body);
        rtk_set_transform(world, self->bodies[body], &pose);
    }
}

/* Snapshots arrive at once, and their acks just in time for the snapshot `ack_lag` frames later. */
static double delay_acks(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)to, (void)data, (void)size;
    const playback *self = user;
    return from == 0 ? 0 : (self->ack_lag - 0.25) / self->motion.rate;
}

static rtk_result start(playback *self, double position_step, double rotation_error, rtk_error *error) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.tick_rate = def.send_rate = self->motion.rate;
    def.position_step = (float)position_step;
    def.rotation_error_deg = (float)rotation_error;
    def.max_kbps = 0;
    def.predicts = false;
    rtk_result result = rtk_network_create(1, NULL, &self->network, error);
    if (result == RTK_OK) result = rtk_network_node(self->network, 1, &def.transport, error);
    if (result == RTK_OK) result = rtk_peer_create(&def, &self->client, error);
    def.role = RTK_SERVER;
    def.step = play_frame;
    def.user = self;
    if (result == RTK_OK) result = rtk_network_node(self->network, 0, &def.transport, error);
    if (result == RTK_OK) result = rtk_peer_create(&def, &self->server, error);
    if (result != RTK_OK) return result;
    rtk_network_set_filter(self->network, delay_acks, self);

    rtk_entity_def body;
    rtk_entity_def_init(&body, sizeof body);
    body.networked = true;
    body.view = RTK_VIEW_INTERPOLATED;
    for (uint32_t i = 0; i < self->motion.bodies && result == RTK_OK; i++)
        result = rtk_spawn(rtk_peer_world(self->server), &body, &self->bodies[i]);
    if (result != RTK_OK) *error = *rtk_last_error(rtk_peer_world(self->server));
    return result == RTK_OK ? rtk_connect(self->client, "server", 1) : result;
}

static void run_frame(playback *self) {
    self->now += 1.0 / self->motion.rate;
    rtk_receive(self->server, self->now);
    rtk_step(self->server);
    rtk_flush(self->server);
    rtk_update(self->client, self->now);
    for (rtk_event event; rtk_poll_event(self->client, &event);) continue;
}

/* In doubles, since a float's cosine can't resolve a hundredth of a degree. */
static double degrees_between(rtk_quat a, rtk_quat b) {
    const double p[4] = {(double)a.x, (double)a.y, (double)a.z, (double)a.w};
    const double q[4] = {(double)b.x, (double)b.y, (double)b.z, (double)b.w};
    double dot = 0, wedge = 0;
    for (int i = 0; i < 4; i++) {
        dot += p[i] * q[i];
        for (int j = 0; j < i; j++) wedge += (p[i] * q[j] - p[j] * q[i]) * (p[i] * q[j] - p[j] * q[i]);
    }
    return 2 * atan2(sqrt(wedge), fabs(dot)) * 180 / PI;
}

/* Compares what the client holds for this tick with the trace. False when it lacks a body. */
static bool measure_frame(playback *self) {
    const rtk_world *server = rtk_peer_world(self->server);
    for (uint32_t body = 0; body < self->motion.bodies; body++) {
        const entity *replica =
            world_by_ref(rtk_peer_world(self->client), world_entity(server, self->bodies[body])->ref);
        const record *held = replica ? timeline_at(&replica->received, server->tick) : NULL;
        if (!held) return false;
        const rtk_transform truth = pose_at(&self->motion, self->frame, body);
        const rtk_vec3 off = vec3_sub(held->motion.position, truth.position);
        const double degrees = degrees_between(held->motion.rotation, truth.rotation);
        self->position_error =
            fmax(self->position_error, (double)fmaxf(fabsf(off.x), fmaxf(fabsf(off.y), fabsf(off.z))));
        self->rotation_error = fmax(self->rotation_error, degrees);
        self->rotation_squares += degrees * degrees;
    }
    return true;
}

static uint64_t bytes_sent(const playback *self) {
    rtk_peer_stats stats;
    rtk_get_peer_stats(self->server, &stats, sizeof stats);
    return stats.snapshot_bytes;
}

/* The client joins while the first frame stands still. Bytes count from the frame numbered as the ack lag. */
static int play(bench *self, playback *run) {
    rtk_client_stats joined = {0};
    for (uint32_t frames = 0, settled = 0; settled < 2 * run->ack_lag + 16; frames++) {
        if (frames > JOIN_SECONDS * run->motion.rate + 100 * run->ack_lag)
            return bench_error(self, BENCH_FAILED, "the client didn't join; try a smaller --ack-lag");
        run_frame(run);
        settled += rtk_get_client_stats(run->client, 0, &joined, sizeof joined) && joined.join_progress >= 1;
    }
    uint64_t uncounted = 0;
    for (run->frame = 0; run->frame < run->motion.frames; run->frame++) {
        if (run->frame == run->ack_lag) uncounted = bytes_sent(run);
        run_frame(run);
        if (!measure_frame(run))
            return bench_error(self, BENCH_FAILED, "the client lacks a body at frame %u", run->frame);
    }
    const double counted_frames = run->motion.frames - run->ack_lag;
    bench_result(self, "bytes_per_snapshot", (double)(bytes_sent(run) - uncounted) / counted_frames);
    bench_result(self, "position_error_max_m", run->position_error);
    bench_result(self, "rotation_error_max_deg", run->rotation_error);
    bench_result(self, "rotation_error_rms_deg", sqrt(run->rotation_squares / run->motion.bodies / run->motion.frames));
    return BENCH_OK;
}

static int load(bench *self, const char *path, playback *run) {
    FILE *file = fopen(path, "rb");
    if (!file) return bench_error(self, BENCH_BAD_INPUT, "can't open %s: %s", path, strerror(errno));
    const char *fault = read_trace(file, &run->motion);
    (void)fclose(file);
    if (fault) return bench_error(self, BENCH_BAD_INPUT, "%s is not a usable trace: %s", path, fault);
    if (run->ack_lag >= run->motion.frames)
        return bench_error(self, BENCH_BAD_INPUT, "--ack-lag is %u, but %s has only %u frames", run->ack_lag, path,
                           run->motion.frames);
    run->bodies = calloc(run->motion.bodies, sizeof *run->bodies);
    return run->bodies ? BENCH_OK : bench_error(self, BENCH_FAILED, "out of memory");
}

int bench_trace(bench *self) {
    double position_step = 1.0 / 512, rotation_error = 0.55, ack_lag = 6;
    const bench_option options[] = {{"--position-step", &position_step, 1e-5, 10, false},
                                    {"--rotation-error", &rotation_error, 0.01, 10, false},
                                    {"--ack-lag", &ack_lag, 1, 60, true}};
    const char *path;
    if (!bench_parse(self, options, COUNT_OF(options), &path)) return BENCH_BAD_INPUT;
    playback run = {.ack_lag = (uint32_t)ack_lag};
    rtk_error error = {0};
    int status = load(self, path, &run);
    if (status == BENCH_OK)
        status = start(&run, position_step, rotation_error, &error) == RTK_OK
                     ? play(self, &run)
                     : bench_error(self, BENCH_FAILED, "%s", error.message);
    rtk_peer_destroy(run.client);
    rtk_peer_destroy(run.server);
    rtk_network_destroy(run.network);
    free(run.bodies);
    free(run.motion.poses);
    return status;
}
