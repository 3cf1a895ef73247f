/* Throws the same balls and boxes in every forecast mode, and interpolated, and measures how far from the server's
 * pose for its present tick a client draws them. It runs on virtual time, so the figures are the same anywhere. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/vector.h"
#include "bench.h"
#include "retick/jolt.h"
#include "retick/retick.h"

enum { TICK_RATE = 64, THROWS = 24, FIRST_THROW_TICK = 4 * TICK_RATE, MEASURED_TICKS = 3 * TICK_RATE };
enum { LAST_TICK = FIRST_THROW_TICK + THROWS + MEASURED_TICKS, MODES = 9, LANES = MODES + 1, BODIES = LANES * THROWS };
/* A body has settled once it stays this near. Drawing trails the present by up to a tick, which is allowed for. */
static const float SETTLED_METRES = 0.1f;

#define KEYS(mode)                                                                                                     \
    { mode "_rms_cm", mode "_settling_ms", mode "_peak_speed" }
static const char *const RESULT_KEYS[LANES][3] = {
    KEYS("velocity_apply"), KEYS("velocity_none"), KEYS("velocity_auto"), KEYS("spring_apply"), KEYS("spring_none"),
    KEYS("spring_auto"),    KEYS("pose_apply"),    KEYS("pose_none"),     KEYS("pose_auto"),    KEYS("interpolated")};

typedef struct side {
    rtk_physics *physics;
    rtk_peer *peer;
    rtk_entity bodies[BODIES];
    rtk_vec3 places[LAST_TICK + 1][BODIES];
} side;

typedef struct trial {
    rtk_schema *schema;
    rtk_scene *scene;
    rtk_sim *sim;
    side sides[2];
    rtk_error error;
} trial;

static rtk_result add_bodies(trial *self) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.body = RTK_BODY_STATIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {400, 1, 1600}};
    def.position.y = -0.5f;
    rtk_result result = rtk_scene_add(self->scene, &def, &self->error);
    for (int i = 0; i < BODIES && result == RTK_OK; i++) {
        const int lane = i / THROWS, row = i % THROWS;
        rtk_forecast_def knobs;
        rtk_forecast_def_init(&knobs, sizeof knobs);
        knobs.correction = (rtk_forecast_correction)(RTK_CORRECTION_VELOCITY + lane / 3);
        knobs.gravity = (rtk_forecast_gravity)(RTK_GRAVITY_APPLY + lane % 3);
        def.forecast = lane < MODES ? &knobs : NULL;
        def.view = lane < MODES ? RTK_VIEW_FORECAST : RTK_VIEW_INTERPOLATED;
        def.networked = true;
        def.body = RTK_BODY_DYNAMIC;
        def.shape = (rtk_shape){row % 2 ? RTK_SHAPE_BOX : RTK_SHAPE_SPHERE, {0.5f, 0.5f, 0.5f}, .radius = 0.25f};
        def.restitution = 0.6f;
        def.position = vec3((float)lane * 36 - 190, 0.25f, (float)row * 24 - 288);
        result = rtk_scene_add(self->scene, &def, &self->error);
    }
    return result;
}

static void throw_bodies(rtk_world *world, float dt, void *user) {
    (void)dt;
    const side *server = user;
    const rtk_tick row = rtk_current_tick(world) - FIRST_THROW_TICK;
    for (int lane = 0; row < THROWS && lane < LANES; lane++) {
        const rtk_entity body = server->bodies[lane * THROWS + (int)row];
        (void)rtk_set_velocity(world, body, vec3(3 + 5 * (float)row / (THROWS - 1), 3 + (float)(row % 5), 0));
        (void)rtk_set_angular_velocity(world, body, vec3((float)(row % 3), 1, (float)(row % 7) - 3));
    }
}

static void run_frame(void *user, uint32_t node, rtk_peer *peer, double now) {
    side *self = &((trial *)user)->sides[node];
    rtk_world *world = rtk_peer_world(peer);
    const rtk_tick before = rtk_current_tick(world);
    (void)rtk_update(peer, now);
    for (rtk_event event; rtk_poll_event(peer, &event);) continue;
    for (rtk_tick tick = before + 1; tick <= rtk_current_tick(world) && tick <= LAST_TICK; tick++)
        for (int i = 0; i < BODIES; i++)
            self->places[tick][i] = node ? rtk_drawn_transform(peer, self->bodies[i]).position
                                         : rtk_get_motion(world, self->bodies[i]).position;
}

static rtk_result add_side(trial *self, uint32_t node, rtk_peer_def def) {
    side *added = &self->sides[node];
    rtk_result result = rtk_jolt_create(NULL, &added->physics, &self->error);
    def.role = node ? RTK_CLIENT : RTK_SERVER;
    def.step = node ? NULL : throw_bodies;
    def.scene = self->scene;
    def.physics = added->physics;
    def.user = added;
    if (result == RTK_OK)
        result = rtk_sim_add(self->sim, node, &def, node ? 2 * TICK_RATE : 0, &added->peer, &self->error);
    if (result != RTK_OK) return result;
    int count = 0;
    for (rtk_iter it = rtk_entities(rtk_peer_world(added->peer)); rtk_next(&it) && count < BODIES;)
        if (rtk_network_id(rtk_peer_world(added->peer), it.entity)) added->bodies[count++] = it.entity;
    return RTK_OK;
}

static rtk_result play(trial *self, const rtk_peer_def *def, const rtk_conditions *link) {
    rtk_sim_def sim;
    rtk_sim_def_init(&sim, sizeof sim);
    sim.user = self;
    sim.frame = run_frame;
    if (rtk_schema_create(NULL, &self->schema, &self->error) ||
        rtk_scene_create(self->schema, &self->scene, &self->error) || add_bodies(self) ||
        rtk_sim_create(&sim, &self->sim, &self->error) || add_side(self, 0, *def) || add_side(self, 1, *def) ||
        rtk_network_set_conditions(rtk_sim_network(self->sim), 1, link, &self->error))
        return self->error.code;
    (void)rtk_connect(self->sides[1].peer, "server", 1);
    rtk_sim_run(self->sim, (double)LAST_TICK / TICK_RATE + 0.1);
    return rtk_sim_converge(self->sim, &self->error);
}

static void report_lane(bench *self, const trial *played, int lane) {
    double squares = 0, settling_ticks = 0, peak_speeds = 0;
    for (int row = 0; row < THROWS; row++) {
        const int body = lane * THROWS + row, first = FIRST_THROW_TICK + row;
        int unsettled = 0;
        float longest_step = 0;
        for (int tick = first; tick < first + MEASURED_TICKS; tick++) {
            const rtk_vec3 drawn = played->sides[1].places[tick][body], truth = played->sides[0].places[tick][body];
            const float error = vec3_distance(drawn, truth);
            squares += (double)(error * error);
            if (float_min(error, vec3_distance(drawn, played->sides[0].places[tick - 1][body])) > SETTLED_METRES)
                unsettled = tick - first + 1;
            longest_step = float_max(longest_step, vec3_distance(drawn, played->sides[1].places[tick - 1][body]));
        }
        settling_ticks += unsettled;
        peak_speeds += (double)longest_step * TICK_RATE;
    }
    bench_result(self, RESULT_KEYS[lane][0], 100 * sqrt(squares / (THROWS * MEASURED_TICKS)));
    bench_result(self, RESULT_KEYS[lane][1], 1000 * settling_ticks / (THROWS * TICK_RATE));
    bench_result(self, RESULT_KEYS[lane][2], peak_speeds / THROWS);
}

int bench_forecast(bench *self) {
    double rtt = 150, loss = 0, send_rate = 10, rate = -1, pause = -1, ramp = -1;
    const bench_option options[] = {{"--rtt", &rtt, 0, 400, false},           {"--loss", &loss, 0, 30, false},
                                    {"--send-rate", &send_rate, 4, 64, true}, {"--rate", &rate, 0, 64, false},
                                    {"--pause", &pause, 0, 10, false},        {"--ramp", &ramp, 0, 10, false}};
    if (!bench_parse(self, options, COUNT_OF(options), NULL)) return BENCH_BAD_INPUT;
    rtk_forecast_def knobs;
    rtk_forecast_def_init(&knobs, sizeof knobs);
    knobs.impact_start_correction_time = (float)pause;
    knobs.impact_correction_time_complete = (float)ramp;
    knobs.gain = knobs.pose_rate = (float)rate;
    if (rate >= 0) {
        knobs.spring = (float)(3 * rate * rate);
        knobs.damping = (float)(2.5 * rate);
    }
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.send_rate = (uint32_t)send_rate;
    def.max_kbps = 0;
    def.forecast = &knobs;
    rtk_conditions link;
    rtk_conditions_init(&link, sizeof link);
    link.rtt_ms = (float)rtt;
    link.loss_pct = (float)loss;

    trial *played = calloc(1, sizeof *played);
    if (!played) return bench_error(self, BENCH_FAILED, "out of memory");
    const int status =
        play(played, &def, &link) == RTK_OK ? BENCH_OK : bench_error(self, BENCH_FAILED, "%s", played->error.message);
    for (int lane = 0; status == BENCH_OK && lane < LANES; lane++) report_lane(self, played, lane);
    rtk_sim_destroy(played->sim);
    for (int i = 0; i < 2; i++) rtk_physics_destroy(played->sides[i].physics);
    rtk_scene_destroy(played->scene);
    rtk_schema_destroy(played->schema);
    free(played);
    return status;
}
