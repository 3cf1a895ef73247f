/* Water, measured against Archimedes: bodies, characters and vehicles in it, on one peer. */
#include "things.h"

static const float SURFACE = 5;

/* It stands on the floor, and is 40 m wide. */
static rtk_entity_def pool_def(rtk_water_def *options) {
    rtk_water_def_init(options, sizeof *options);
    rtk_entity_def def = bare_def("Pool", vec3(0, SURFACE / 2, 0), 1);
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {40, SURFACE, 40}};
    def.water = options;
    return def;
}

static rtk_entity add_pool(course *self, rtk_vec3 flow) {
    rtk_water_def options;
    const rtk_entity_def def = pool_def(&options);
    options.flow = flow;
    return course_spawn(self, &def);
}

static rtk_entity_def raft_def(rtk_vec3 position, float density) {
    rtk_entity_def def = crate_def("Raft", position);
    def.shape.size = vec3(2, 0.5f, 2);
    def.mass = 2 * density;
    return def;
}

static rtk_entity add_raft(course *self, rtk_vec3 position, float density) {
    const rtk_entity_def def = raft_def(position, density);
    return course_spawn(self, &def);
}

static float share_of(const course *self, rtk_entity body) {
    float share;
    rtk_in_water(self->world, body, &share);
    return share;
}

static float draught_of(const course *self, rtk_entity raft) { return SURFACE + 0.25f - place_of(self, raft).y; }

static void a_box_rests_at_the_depth_that_its_density_gives(void **state) {
    course *self = *state;
    static const float DENSITIES[] = {150, 400, 800};
    for (size_t rate = 0; rate < COUNT_OF(RATES); rate++) {
        course_open(self, RATES[rate]);
        const rtk_entity pool = add_pool(self, vec3_zero());
        rtk_entity rafts[COUNT_OF(DENSITIES)];
        for (size_t i = 0; i < COUNT_OF(rafts); i++) rafts[i] = add_raft(self, vec3(5 * (float)i, 6, 0), DENSITIES[i]);
        const rtk_entity stone = add_raft(self, vec3(-5, 6, 0), 2500);
        course_run(self, 10);
        for (size_t i = 0; i < COUNT_OF(rafts); i++) {
            assert_near(draught_of(self, rafts[i]), 0.5f * DENSITIES[i] / 1000, 0.01);
            assert_true(rtk_is_asleep(self->world, rafts[i]));
            assert_int_equal(rtk_in_water(self->world, rafts[i], NULL), pool);
        }
        assert_near(place_of(self, stone).y, 0.25, 0.025);
        assert_near(share_of(self, stone), 1, 1e-5);
    }
}

static float share_when_held(course *self, rtk_shape shape, rtk_vec3 scale, float tilt, float height) {
    rtk_entity_def def = crate_def("Held", vec3(0, SURFACE + height, 0));
    def.shape = shape;
    def.scale = scale;
    def.rotation = rtk_quat_from_vector(vec3(tilt, 0, 0));
    const rtk_entity held = course_spawn(self, &def);
    const float share = share_of(self, held);
    assert_ok(rtk_despawn(self->world, held));
    return share;
}

static void every_shape_displaces_its_own_volume(void **state) {
    course *self = *state;
    add_pool(self, vec3_zero());
    const rtk_shape ball = {.kind = RTK_SHAPE_SPHERE, .radius = 1};
    const rtk_shape capsule = {.kind = RTK_SHAPE_CAPSULE, .radius = 1, .half_height = 1};
    const rtk_shape cylinder = {.kind = RTK_SHAPE_CYLINDER, .radius = 1, .half_height = 2};
    const rtk_shape hull = {.kind = RTK_SHAPE_HULL, .mesh = unit_cube()};
    const float lying = (float)PI / 2, cap = 5.0f / 32,
                segment = 0.1955f; /* Of a ball and a disc, half a radius deep. */
    assert_near(share_when_held(self, ball, vec3_one(), 1, 0.5f), cap, 1e-3);
    assert_near(share_when_held(self, ball, vec3(1, 3, 2), 0, 1.5f), cap, 1e-3);
    assert_near(share_when_held(self, cylinder, vec3_one(), 0, 1), 0.25, 1e-3);
    assert_near(share_when_held(self, cylinder, vec3_one(), lying, 0.5f), segment, 0.005);
    assert_near(share_when_held(self, capsule, vec3_one(), 0, 1), 0.2, 1e-3);
    assert_near(share_when_held(self, capsule, vec3_one(), lying, 0.5f), 0.6f * segment + 0.4f * cap, 0.005);
    assert_near(share_when_held(self, hull, vec3(2, 2, 2), lying / 2, sqrtf(0.5f)), 0.125, 1e-3);
    assert_near(share_when_held(self, ball, vec3_one(), 0, 1.01f), 0, 0);
}

static void every_shape_floats_by_its_volume_and_falls_asleep(void **state) {
    course *self = *state;
    const float volumes[FORMS] = {(float)PI / 6, 1, (float)PI * 5 / 12, 1, 12, 2};
    add_pool(self, vec3_zero());
    rtk_entity things[FORMS];
    for (int kind = 0; kind < FORMS; kind++) {
        rtk_entity_def def = thing_def((form)kind, 1, vec3(0, 6, 5 * (float)kind - 15));
        def.mass = 150 * volumes[kind];
        def.angular_velocity = vec3(0.3f, 0.2f, 0.1f);
        things[kind] = thing_spawn(self, &def);
    }
    course_run(self, 12);
    for (int kind = 0; kind < FORMS; kind++) {
        assert_near(share_of(self, things[kind]), 0.15, 0.01);
        assert_true(rtk_is_asleep(self->world, things[kind]));
    }
}

static void a_tilted_raft_rights_itself_and_sinks_under_cargo(void **state) {
    course *self = *state;
    add_pool(self, vec3_zero());
    rtk_entity_def def = raft_def(vec3(0, SURFACE, 0), 300);
    def.rotation = rtk_quat_from_vector(vec3(0.6f, 0, 0.5f));
    const rtk_entity raft = course_spawn(self, &def);
    course_run(self, 8);
    assert_at_least(quat_rotate(rtk_get_motion(self->world, raft).rotation, vec3(0, 1, 0)).y, 0.9995);
    def = crate_def("Cargo", vec3_add(place_of(self, raft), vec3(0, 0.55f, 0)));
    def.mass = 400;
    course_spawn(self, &def);
    course_run(self, 10);
    assert_near(draught_of(self, raft), 0.25, 0.01);
}

static void a_body_of_the_default_mass_floats_calmly_at_any_size_and_rate(void **state) {
    course *self = *state;
    static const float SIZES[] = {0.3f, 1, 4};
    int faults = 0;
    for (size_t rate = 0; rate < COUNT_OF(RATES); rate += 2)
        for (size_t size = 0; size < COUNT_OF(SIZES); size++)
            for (int kind = 0; kind < FORMS; kind++) {
                course_open(self, RATES[rate]);
                add_pool(self, vec3_zero());
                rtk_entity_def def = thing_def((form)kind, SIZES[size], vec3(0, 2.5f, 0));
                def.angular_velocity.x = 1;
                const rtk_entity thing = thing_spawn(self, &def);
                float highest = 0;
                for (uint32_t tick = 0; tick < 15 * self->rate && !rtk_is_asleep(self->world, thing); tick++) {
                    course_tick(self);
                    highest = fmaxf(highest, place_of(self, thing).y - SURFACE - SIZES[size] / 2);
                }
                const float share = share_of(self, thing);
                expect(faults, rtk_is_asleep(self->world, thing) && fabsf(share - 0.1f) < 0.025f && highest < 1,
                       "a %g m %s at %u Hz leapt %g m, and is %g under", (double)SIZES[size], def.name, self->rate,
                       (double)highest, (double)share);
            }
    assert_int_equal(faults, 0);
}

static void a_thin_sheet_comes_to_rest_on_the_surface(void **state) {
    course *self = *state;
    for (size_t rate = 0; rate < COUNT_OF(RATES); rate++) {
        course_open(self, RATES[rate]);
        add_pool(self, vec3_zero());
        rtk_entity_def def = crate_def("Sheet", vec3(0, 6, 0));
        def.shape.size = vec3(2, 0.04f, 1);
        def.angular_velocity = vec3(1, 0, 0.5f);
        const rtk_entity sheet = course_spawn(self, &def);
        course_run(self, 10);
        assert_near(place_of(self, sheet).y, SURFACE, 0.02);
        assert_true(rtk_is_asleep(self->world, sheet));
    }
}

static void drag_takes_speed_and_spin_at_its_rates(void **state) {
    course *self = *state;
    rtk_water_def options;
    const rtk_entity_def pool = pool_def(&options);
    options.drag = 1;
    options.angular_drag = 0.5f;
    course_spawn(self, &pool);
    rtk_entity_def def = raft_def(vec3(0, 2.5f, 0), 1000);
    def.linear_damping = def.angular_damping = 0;
    def.velocity.x = def.angular_velocity.y = 4;
    const rtk_entity raft = course_spawn(self, &def);
    course_run(self, 1);
    assert_near(rtk_get_motion(self->world, raft).velocity.x, 4 * exp(-1), 0.03);
    assert_near(rtk_get_motion(self->world, raft).angular_velocity.y, 4 * exp(-0.5), 0.03);
    assert_near(place_of(self, raft).y, 2.5, 0.001);
}

static void a_flow_carries_what_floats_and_keeps_it_awake(void **state) {
    course *self = *state;
    static const float SPEEDS[] = {0.02f, 1};
    for (size_t i = 0; i < COUNT_OF(SPEEDS); i++) {
        course_open(self, 64);
        add_pool(self, vec3(SPEEDS[i], 0, 0));
        const rtk_entity raft = add_raft(self, vec3(0, SURFACE, 0), 500), stone = add_raft(self, vec3(0, 1, 5), 8000);
        self->hero = course_spawn(self, (rtk_entity_def[]){hero_def(vec3(0, SURFACE, -5), 70)});
        course_run(self, 8);
        assert_near(rtk_get_motion(self->world, raft).velocity.x, SPEEDS[i], 0.01f + 0.04f * SPEEDS[i]);
        assert_near(course_motion(self).velocity.x, SPEEDS[i], 0.001);
        assert_false(rtk_is_asleep(self->world, raft) || rtk_is_asleep(self->world, self->hero));
        assert_true(rtk_is_asleep(self->world, stone));
    }
}

static void boxes_that_overlap_or_adjoin_lift_once(void **state) {
    course *self = *state;
    rtk_water_def options;
    rtk_entity_def def = pool_def(&options);
    options.flow.x = 2;
    static const float PLACES[] = {-20, 20, 25};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        def.position.x = PLACES[i];
        course_spawn(self, &def);
    }
    const rtk_entity raft = add_raft(self, vec3(-12, SURFACE, 0), 500);
    course_run(self, 4);
    while (place_of(self, raft).x < 10) {
        course_tick(self);
        assert_near(draught_of(self, raft), 0.25, 0.01);
    }
}

static void water_that_comes_moves_or_goes_wakes_what_it_concerns(void **state) {
    course *self = *state;
    for (rtk_body_type type = RTK_BODY_STATIC; type <= RTK_BODY_KINEMATIC; type++) {
        course_start(self, 32, true);
        const rtk_entity raft = add_raft(self, vec3(0, 0.25f, 0), 500), far = add_raft(self, vec3(50, 0.25f, 0), 500);
        const rtk_entity swimmer = course_spawn(self, (rtk_entity_def[]){hero_def(vec3(5, 0.8f, 0), 70)});
        course_run(self, 2);
        assert_true(rtk_is_asleep(self->world, raft) && rtk_is_asleep(self->world, swimmer));
        rtk_water_def options;
        rtk_entity_def def = pool_def(&options);
        def.body = type;
        const rtk_entity pool = course_spawn(self, &def);
        for (int change = 0; change < 7; change++) {
            static const float LEVELS[] = {5, 4, 3, 0, 3, 0, 0};
            if (change == 1) assert_ok(rtk_set_position(self->world, pool, vec3(0, 1.5f, 0)));
            if (change == 2) assert_ok(rtk_set_scale(self->world, pool, vec3(1, 0.6f, 1)));
            if (change == 3 || change == 4) assert_ok(rtk_set_enabled(self->world, pool, change == 4));
            if (change == 5) assert_ok(rtk_set_position(self->world, pool, vec3(50, 1.5f, 0)));
            if (change == 6) assert_ok(rtk_despawn(self->world, pool));
            course_tick(self);
            if (change < 5) assert_true(rtk_is_asleep(self->world, far));
            course_run(self, 9);
            assert_near(place_of(self, raft).y, fmaxf(LEVELS[change], 0.25f), 0.025);
            assert_near(place_of(self, swimmer).y, fmaxf(LEVELS[change] - 0.24f, 0.8f), 0.025);
            assert_near(place_of(self, far).y, change == 5 ? 3 : 0.25, 0.025);
            assert_true(rtk_is_asleep(self->world, raft) && rtk_is_asleep(self->world, swimmer));
        }
        assert_replays_held(self);
    }
}

static void layers_and_rooms_keep_a_body_dry(void **state) {
    course *self = *state;
    rtk_water_def options;
    rtk_entity_def def = pool_def(&options);
    def.layer = def.room = 1;
    course_spawn(self, &def);
    for (uint32_t i = 0; i < 6; i++) {
        def = i < 3 ? raft_def(vec3(5 * (float)i, SURFACE, 0), 500) : hero_def(vec3(5 * (float)i - 15, SURFACE, 5), 1);
        def.room = i % 3 == 1 ? 2 : 1;
        if (i % 3 == 2) def.collides_with = 1;
        const rtk_entity body = course_spawn(self, &def);
        course_run(self, 2);
        assert_int_equal(rtk_in_water(self->world, body, NULL) != 0, i % 3 == 0);
        assert_int_equal(place_of(self, body).y > 4, i % 3 == 0);
    }
}

static void a_character_of_any_mass_floats_swims_and_jumps_out(void **state) {
    course *self = *state;
    for (size_t rate = 0; rate < COUNT_OF(RATES); rate++) {
        course_start(self, RATES[rate], rate == 0);
        add_pool(self, vec3_zero());
        course_block(self, "Bank", vec3(10, 0, 0), vec3(10, 2 * (SURFACE + 0.7f), 10));
        self->hero = course_spawn(self, (rtk_entity_def[]){hero_def(vec3(0, 9, 0), rate % 2 ? 1 : 5000)});
        course_run(self, 6);
        assert_near(share_of(self, self->hero), 0.74, 0.02);
        assert_near(course_motion(self).position.y, SURFACE - 0.24f, 0.015);
        assert_true(rtk_is_asleep(self->world, self->hero));
        self->move.direction.x = 1;
        course_run(self, 2);
        assert_near(course_motion(self).velocity.x, 1.5, 0.01);
        course_run(self, 2);
        assert_near(course_motion(self).position.x, 4.7, 0.03);
        self->move.jump = true;
        course_run(self, 2);
        assert_near(course_motion(self).position.y, SURFACE + 1.5f, 0.02);
        assert_int_equal(rtk_in_water(self->world, self->hero, NULL), 0);
        assert_replays_held(self);
    }
}

static void a_character_walks_out_up_a_beach_and_in_again(void **state) {
    course *self = *state;
    add_pool(self, vec3_zero());
    course_slope(self, 0, 20);
    self->hero = course_spawn(self, (rtk_entity_def[]){hero_def(vec3(8, SURFACE, 0), 1)});
    for (int way = 1; way >= -1; way -= 2) {
        self->move.direction.x = (float)way;
        course_run(self, 6);
        rtk_character_state hero;
        assert_ok(rtk_character_get_sync_state(self->world, self->hero, &hero));
        assert_int_equal(hero.on_ground, way > 0);
        assert_int_equal(rtk_in_water(self->world, self->hero, NULL) != 0, way < 0);
        assert_at_least(hero.motion.position.y, SURFACE - 0.3f);
    }
}

static void a_default_character_stands_on_a_default_raft(void **state) {
    course *self = *state;
    add_pool(self, vec3_zero());
    const rtk_entity raft = add_raft(self, vec3(0, SURFACE + 0.2f, 0), 0.5f);
    self->hero = course_spawn(self, (rtk_entity_def[]){hero_def(vec3(0.3f, 7, 0), 1)});
    course_run(self, 8);
    assert_near(draught_of(self, raft), 0.1, 0.01);
    assert_near(course_motion(self).position.y - place_of(self, raft).y, 1.05, 0.05);
    assert_true(rtk_is_asleep(self->world, raft) && rtk_is_asleep(self->world, self->hero));
}

static void a_light_car_floats_and_a_heavy_one_is_slow_on_the_bed(void **state) {
    course *self = *state;
    add_pool(self, vec3_zero());
    const rtk_entity light = course_spawn(self, (rtk_entity_def[]){car_def(vec3(10, 6, 0), 1000)});
    const rtk_entity dry = course_spawn(self, (rtk_entity_def[]){car_def(vec3(50, 1, 15), 9000)});
    const rtk_entity wet = course_spawn(self, (rtk_entity_def[]){car_def(vec3(0, 1, 15), 9000)});
    float speeds[2];
    for (int i = 0; i < 2; i++) {
        self->car = i ? wet : dry;
        self->drive.throttle = 1;
        course_run(self, 4);
        speeds[i] = -course_motion(self).velocity.z;
    }
    assert_true(speeds[1] > 2 && speeds[1] < speeds[0] / 2);
    assert_near(share_of(self, light), 1 / (1.8 * 0.6 * 4), 0.01);
    assert_true(rtk_is_asleep(self->world, light));
}

static void assert_refused(const course *self, rtk_result result, const char *part) {
    assert_int_equal(result, RTK_INVALID);
    assert_mentions(rtk_last_error(self->world)->message, part);
}

static void bad_water_is_refused_by_name(void **state) {
    course *self = *state;
    const rtk_entity pool = add_pool(self, vec3_zero()), floor = rtk_find(self->world, "Floor");
    const rtk_shape ball = {.kind = RTK_SHAPE_SPHERE, .radius = 1};
    static const char *const FAULTS[] = {"Pool: water.density is 0", "water.flow",          "must be a box",
                                         "can't be dynamic",         "can't have a parent", "both water and character"};
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        rtk_water_def options;
        rtk_entity_def def = pool_def(&options);
        if (i == 0) options.density = 0;
        if (i == 1) options.flow.z = NAN;
        if (i == 2) def.shape = ball;
        if (i == 3) def.body = RTK_BODY_DYNAMIC;
        if (i == 4) def.parent = pool;
        if (i == 5) def.character = hero_def(vec3_zero(), 1).character;
        assert_refused(self, rtk_spawn(self->world, &def, NULL), FAULTS[i]);
    }
    assert_refused(self, rtk_set_shape(self->world, pool, &ball), FAULTS[2]);
    assert_refused(self, rtk_set_body_type(self->world, pool, RTK_BODY_DYNAMIC), FAULTS[3]);
    assert_refused(self, rtk_set_parent(self->world, pool, floor), FAULTS[4]);
}

static void a_backend_from_before_water_says_that_it_lacks_it(void **state) {
    course *self = *state;
    rtk_peer_destroy(self->peer);
    rtk_physics older = *self->physics;
    older.size = offsetof(rtk_physics, destroy) + sizeof older.destroy;
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_HOST;
    def.physics = &older;
    assert_ok(rtk_peer_create(&def, &self->peer, NULL));
    self->world = rtk_peer_world(self->peer);
    add_pool(self, vec3_zero());
    assert_int_equal(rtk_step(self->peer), RTK_UNSUPPORTED);
    assert_mentions(rtk_last_error(self->world)->message, "Pool: the physics backend can't make its water");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(a_box_rests_at_the_depth_that_its_density_gives),
        COURSE_TEST(every_shape_displaces_its_own_volume),
        COURSE_TEST(every_shape_floats_by_its_volume_and_falls_asleep),
        COURSE_TEST(a_tilted_raft_rights_itself_and_sinks_under_cargo),
        COURSE_TEST(a_body_of_the_default_mass_floats_calmly_at_any_size_and_rate),
        COURSE_TEST(a_thin_sheet_comes_to_rest_on_the_surface),
        COURSE_TEST(drag_takes_speed_and_spin_at_its_rates),
        COURSE_TEST(a_flow_carries_what_floats_and_keeps_it_awake),
        COURSE_TEST(boxes_that_overlap_or_adjoin_lift_once),
        COURSE_TEST(water_that_comes_moves_or_goes_wakes_what_it_concerns),
        COURSE_TEST(layers_and_rooms_keep_a_body_dry),
        COURSE_TEST(a_character_of_any_mass_floats_swims_and_jumps_out),
        COURSE_TEST(a_character_walks_out_up_a_beach_and_in_again),
        COURSE_TEST(a_default_character_stands_on_a_default_raft),
        COURSE_TEST(a_light_car_floats_and_a_heavy_one_is_slow_on_the_bed),
        COURSE_TEST(bad_water_is_refused_by_name),
        COURSE_TEST(a_backend_from_before_water_says_that_it_lacks_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
