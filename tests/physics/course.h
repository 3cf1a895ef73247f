/* A single-player host with no transport, on real Jolt, for measuring one character or vehicle. */
#ifndef TESTS_PHYSICS_COURSE_H
#define TESTS_PHYSICS_COURSE_H

#include "retick/jolt.h"
#include "support/counting_allocator.h"
#include "support/match.h"

typedef struct course {
    rtk_physics *physics;
    rtk_peer *peer;
    rtk_world *world;
    allocation_counts counts;
    rtk_allocator allocator;
    uint32_t rate;
    rtk_entity hero, car; /* The step gives each its input, when there is one. */
    rtk_character_input move;
    rtk_vehicle_input drive;
    void (*step)(struct course *self);
} course;

static inline void course_step(rtk_world *world, float dt, void *user) {
    (void)dt;
    course *self = user;
    if (self->step) self->step(self);
    if (self->hero) assert_ok(rtk_character_move(world, self->hero, &self->move));
    if (self->car) assert_ok(rtk_vehicle_drive(world, self->car, &self->drive));
}

static inline rtk_entity course_spawn(course *self, const rtk_entity_def *def) {
    rtk_entity spawned = 0;
    if (rtk_spawn(self->world, def, &spawned) != RTK_OK) fail_msg("%s", rtk_last_error(self->world)->message);
    return spawned;
}

static inline rtk_entity_def block_def(const char *name, rtk_vec3 position, rtk_vec3 size) {
    rtk_entity_def def = crate_def(name, position);
    def.body = RTK_BODY_STATIC;
    def.shape.size = size;
    def.networked = false;
    return def;
}

static inline rtk_entity course_block(course *self, const char *name, rtk_vec3 position, rtk_vec3 size) {
    const rtk_entity_def def = block_def(name, position, size);
    return course_spawn(self, &def);
}

/* It rises from the line x = `from`, y = 0 toward +X. */
static inline void course_slope(course *self, float from, float degrees) {
    const rtk_quat tilt = rtk_quat_from_vector(vec3(0, 0, degrees * (float)PI / 180));
    rtk_entity_def def =
        block_def("Slope", vec3_add(vec3(from, 0, 0), quat_rotate(tilt, vec3(20, -0.5f, 0))), vec3(40, 1, 40));
    def.rotation = tilt;
    course_spawn(self, &def);
}

static inline void course_close(course *self) {
    rtk_peer_destroy(self->peer);
    rtk_physics_destroy(self->physics);
    *self = (course){0};
}

/* Starts afresh, with a floor whose top is at y = 0. A host keeps what a replay needs only when it checks them. */
static inline void course_start(course *self, uint32_t rate, bool checks_rollback) {
    course_close(self);
    self->rate = rate;
    self->allocator = counting_allocator(&self->counts);
    assert_ok(rtk_jolt_create(NULL, &self->physics, NULL));
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_HOST;
    def.tick_rate = rate;
    def.physics = self->physics;
    def.allocator = &self->allocator;
    def.step = course_step;
    def.check_rollback = checks_rollback;
    def.user = self;
    rtk_error error;
    if (rtk_peer_create(&def, &self->peer, &error) != RTK_OK) fail_msg("%s", error.message);
    self->world = rtk_peer_world(self->peer);
    course_block(self, "Floor", vec3(0, -0.5f, 0), vec3(400, 1, 2000));
}

static inline void course_open(course *self, uint32_t rate) { course_start(self, rate, false); }

static inline int course_setup(void **state) {
    *state = calloc(1, sizeof(course));
    course_open(*state, 64);
    return 0;
}

static inline int course_teardown(void **state) {
    course_close(*state);
    free(*state);
    return 0;
}

#define COURSE_TEST(test) cmocka_unit_test_setup_teardown(test, course_setup, course_teardown)

static inline rtk_entity_def bare_def(const char *name, rtk_vec3 position, float mass) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = name;
    def.position = position;
    def.mass = mass;
    def.networked = true;
    return def;
}

/* Both have the default options. */
static inline rtk_entity_def hero_def(rtk_vec3 position, float mass) {
    static rtk_character_def options;
    rtk_character_def_init(&options, sizeof options);
    rtk_entity_def def = bare_def("Hero", position, mass);
    def.character = &options;
    return def;
}

static inline rtk_entity_def car_def(rtk_vec3 position, float mass) {
    static rtk_vehicle_def options;
    rtk_vehicle_def_init(&options, sizeof options);
    rtk_entity_def def = bare_def("Car", position, mass);
    def.vehicle = &options;
    return def;
}

static inline void course_tick(course *self) {
    if (rtk_step(self->peer) != RTK_OK) fail_msg("%s", rtk_last_error(self->world)->message);
}

static inline void course_run(course *self, float seconds) {
    for (int ticks = (int)(seconds * (float)self->rate + 0.5f); ticks > 0; ticks--) course_tick(self);
}

static inline rtk_motion course_motion(const course *self) {
    return rtk_get_motion(self->world, self->hero ? self->hero : self->car);
}

static inline void assert_same_motion(const rtk_motion *a, const rtk_motion *b) { assert_true(motion_equal(a, b)); }

#endif
