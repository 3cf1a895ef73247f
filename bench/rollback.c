/* Times a client's rollbacks in the field of cubes. After each, plain Jolt replays the server's whole world. */
#include "baseline/whole_world.h"
#include "cube_field.h"
#include "retick/jolt.h"

typedef struct baseline {
    whole_world *world;
    bool failed;
    double seconds, awake, server_awake; /* Sums over the samples. */
} baseline;

static void add_body(void *user, const rtk_entity_def *def, float spin) {
    whole_world_add(((baseline *)user)->world, def, spin);
}

static void time_baseline(void *user, rtk_world *server) {
    baseline *self = user;
    uint32_t body = 0;
    for (rtk_iter it = rtk_entities(server); rtk_next(&it);) {
        if (!rtk_network_id(server, it.entity)) continue;
        const rtk_motion motion = rtk_get_motion(server, it.entity);
        const bool awake = !rtk_is_asleep(server, it.entity);
        whole_world_place(self->world, body++, &motion, awake);
        self->server_awake += awake;
    }
    whole_world_mark(self->world);
    const double start = bench_cpu_seconds();
    self->failed |= !whole_world_roll_back(self->world);
    self->seconds += bench_cpu_seconds() - start;
    self->awake += whole_world_awake(self->world);
}

int bench_rollback(bench *self) {
    double samples = 200;
    if (!bench_parse(self, &(bench_option){"--samples", &samples, 1, 10000, true}, 1, NULL)) return BENCH_BAD_INPUT;
    /* Making a backend registers Jolt's types, which the baseline needs. */
    rtk_physics *first = NULL;
    rtk_error error;
    if (rtk_jolt_create(NULL, &first, &error) != RTK_OK) return bench_error(self, BENCH_FAILED, "%s", error.message);
    rtk_physics_destroy(first);

    baseline plain = {.world = whole_world_create(FIELD_BODIES + 1, 4 * (FIELD_BODIES + 1), FIELD_REPLAYED_TICKS,
                                                  1.0f / FIELD_TICK_RATE)};
    const field_def def = {FIELD_BALL, (uint32_t)samples, &plain, add_body, time_baseline};
    field_times times;
    const int status = field_play(self, &def, &times);
    whole_world_destroy(plain.world);
    if (status != BENCH_OK) return status;
    if (plain.failed) return bench_error(self, BENCH_FAILED, "Jolt failed in the baseline");
    bench_result(self, "us", 1e6 * times.rollback_seconds);
    bench_result(self, "baseline_us", 1e6 * plain.seconds / samples);
    bench_result(self, "speedup", plain.seconds / samples / times.rollback_seconds);
    bench_result(self, "predicted", times.predicted);
    bench_result(self, "awake", plain.server_awake / samples);
    bench_result(self, "baseline_awake", plain.awake / samples);
    bench_result(self, "match_seconds", times.match_seconds);
    return BENCH_OK;
}
