/* What sleeping bodies add to a tick of the Jolt backend. */
#include "bench.h"

#include "retick/jolt.h"

enum { BALLS = 8, CUBES_A_ROW = 250, WARM_TICKS = 50, TICKS = 1000, SOLVER_BYTES = 1 << 16 };

typedef struct costs {
    double load_seconds, tick_seconds, save_seconds;
} costs;

static bool add(rtk_physics *physics, rtk_body_id id, rtk_body_type type, rtk_shape shape, rtk_vec3 position) {
    const rtk_collider collider = {shape, {.rotation.w = 1, .scale = {1, 1, 1}}};
    const rtk_body_def def = {.size = sizeof def,
                              .id = id,
                              .type = type,
                              .colliders = &collider,
                              .collider_count = 1,
                              .position = position,
                              .rotation.w = 1,
                              .mass = 1,
                              .friction = 0.5F,
                              .gravity_scale = 1,
                              .collides_with = RTK_ALL_LAYERS};
    return physics->create_body(physics->self, &def, NULL) == RTK_OK;
}

/* The balls roll beside the cubes, and never reach them. */
static bool load(rtk_physics *physics, uint32_t sleepers) {
    const rtk_shape floor = {.kind = RTK_SHAPE_BOX, .size = {800, 1, 800}};
    const rtk_shape cube = {.kind = RTK_SHAPE_BOX, .size = {0.5F, 0.5F, 0.5F}};
    const rtk_shape ball = {.kind = RTK_SHAPE_SPHERE, .radius = 0.25F};
    if (!add(physics, 1, RTK_BODY_STATIC, floor, (rtk_vec3){0, -0.5F, 0})) return false;
    for (uint32_t i = 0; i < BALLS; i++) {
        const rtk_body_state state = {
            .id = 3 * i + 2, .awake = true, .motion = {{0, 0.25F, -2 - (float)i}, {0, 0, 0, 1}, {3, 0, 0}, {0, 0, 0}}};
        if (!add(physics, state.id, RTK_BODY_DYNAMIC, ball, state.motion.position)) return false;
        physics->write_bodies(physics->self, &state, 1);
    }
    for (uint32_t i = 0; i < sleepers; i++) {
        const uint32_t column = i % CUBES_A_ROW, row = i / CUBES_A_ROW;
        if (!add(physics, 3 * i + 4, RTK_BODY_DYNAMIC, cube,
                 (rtk_vec3){1.2F * (float)column, 0.25F, 1.2F * (float)row}))
            return false;
    }
    return true;
}

static bool run(rtk_physics *physics, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        const rtk_body_state *awake = NULL;
        if (physics->step(physics->self, 1 / 64.0F, (rtk_vec3){0, -9.81F, 0}, NULL) != RTK_OK) return false;
        if (physics->read_bodies(physics->self, &awake) != BALLS) return false;
        rtk_body_state states[BALLS];
        for (int i = 0; i < BALLS; i++) states[i] = awake[i];
        physics->write_bodies(physics->self, states, BALLS);
    }
    return true;
}

static bool measure(uint32_t sleepers, costs *result) {
    rtk_physics *physics = NULL;
    double start = bench_cpu_seconds();
    if (rtk_jolt_create(NULL, &physics, NULL) != RTK_OK) return false;
    bool sound = load(physics, sleepers) && run(physics, 1);
    result->load_seconds = bench_cpu_seconds() - start;

    sound = sound && run(physics, WARM_TICKS);
    start = bench_cpu_seconds();
    sound = sound && run(physics, TICKS);
    result->tick_seconds = (bench_cpu_seconds() - start) / TICKS;

    uint8_t solver[SOLVER_BYTES];
    start = bench_cpu_seconds();
    for (int i = 0; i < TICKS; i++) physics->save_solver(physics->self, solver, sizeof solver);
    result->save_seconds = (bench_cpu_seconds() - start) / TICKS;
    physics->destroy(physics->self);
    return sound;
}

int bench_jolt(bench *self) {
    double sleepers = 10000;
    const bench_option options[] = {{"--sleepers", &sleepers, 0, 65000, true}};
    if (!bench_parse(self, options, 1, NULL)) return BENCH_BAD_INPUT;
    costs alone, crowded;
    if (!measure(0, &alone) || !measure((uint32_t)sleepers, &crowded))
        return bench_error(self, BENCH_FAILED, "the backend failed, or a sleeper woke");
    bench_result(self, "load_ms", 1e3 * crowded.load_seconds);
    bench_result(self, "tick_us", 1e6 * crowded.tick_seconds);
    bench_result(self, "tick_without_sleepers_us", 1e6 * alone.tick_seconds);
    bench_result(self, "tick_ratio", crowded.tick_seconds / alone.tick_seconds);
    bench_result(self, "save_solver_us", 1e6 * crowded.save_seconds);
    return BENCH_OK;
}
