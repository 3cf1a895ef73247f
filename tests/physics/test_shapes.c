/* Cylinders, height fields and a set centre of mass, measured against physics. */
#include "terrain.h"

enum { TOP = 10 };

/* One far corner is high, so that the plain has the rounding of a real terrain's. */
static float plain(float x, float z) { return x < -30 && z < -18 ? 20 : 0; }
static float slope(float x, float z) { return 0.2f * x + 0 * z; }
static float holed_ramp(float x, float z) { return x == 5 && z == 5 ? NAN : 0.1f * x + 0.05f * z; }

static rtk_entity lay(course *self, float (*height)(float x, float z)) {
    const rtk_entity_def def = terrain_def(vec3(0, TOP, 0), height);
    return course_spawn(self, &def);
}

static rtk_query query_down(rtk_shape shape, float x, float z) {
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.shape = shape;
    query.origin = vec3(x, 40, z);
    query.translation = vec3(0, -50, 0);
    return query;
}

static rtk_hit cast_down(course *self, rtk_shape shape, float x, float z) {
    const rtk_query query = query_down(shape, x, z);
    rtk_hit hit;
    assert_ok(rtk_cast(self->world, &query, &hit));
    return hit;
}

static float ground_at(course *self, float x, float z) { return cast_down(self, (rtk_shape){0}, x, z).point.y; }

static void rays_meet_the_heights_and_miss_holes_and_what_is_beside(void **state) {
    course *self = *state;
    lay(self, holed_ramp);
    static const float PLACES[][2] = {{0, 0}, {-31.9f, -19.9f}, {31.9f, 19.9f}, {31.9f, -19.9f}, {7.3f, -2.6f}};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        assert_near(ground_at(self, PLACES[i][0], PLACES[i][1]), TOP + holed_ramp(PLACES[i][0], PLACES[i][1]), 0.002);
    assert_vec3_near(cast_down(self, (rtk_shape){0}, 1.3f, 1.6f).normal, vec3(-0.0994f, 0.9938f, -0.0497f), 0.003);
    assert_near(ground_at(self, 5.2f, 5.1f), 0, 0.001);
    assert_near(ground_at(self, 32.1f, 0), 0, 0.001);
    assert_near(ground_at(self, 0, 20.1f), 0, 0.001);
}

static void a_scaled_child_of_two_by_two_has_the_stated_diagonal(void **state) {
    course *self = *state;
    const rtk_height_field field = {(const float[]){1, 0, 0, 1}, 2, 2};
    rtk_entity_def def = block_def("Lift", vec3(0, TOP, 0), vec3(0.1f, 0.1f, 0.1f));
    def.body = RTK_BODY_KINEMATIC;
    def.parent = course_spawn(self, &def);
    def.position = vec3(20, 0, 0);
    def.scale = vec3(2, 3, 4);
    def.shape = (rtk_shape){.kind = RTK_SHAPE_HEIGHT_FIELD, .size = {2, 0.5f, 2}, .height_field = &field};
    const rtk_entity child = course_spawn(self, &def);
    assert_near(ground_at(self, 20, 0), TOP + 1.5, 0.005);
    assert_near(ground_at(self, 21, -2), TOP + 0.75, 0.005);
    assert_int_equal(cast_down(self, (rtk_shape){0}, 21, -2).collider, child);
}

/* The last two forms are a rolling cylinder and a standing one. */
static rtk_entity_def rider_def(uint32_t kind, float size, rtk_vec3 position) {
    if (kind < FORMS) return thing_def((form)kind, size, position);
    rtk_entity_def def = cylinder_def(position, size / 2, size / 2);
    if (kind == FORMS) def.rotation = lying();
    return def;
}

static void bodies_cross_flat_terrain_without_a_hop(void **state) {
    static const float SIZES[] = {0.06f, 0.2f, 1}, SPEEDS[] = {1, 6, 35};
    enum { KINDS = FORMS + 2, RIDERS = 2 * KINDS * 9 };
    course *self = *state;
    lay(self, plain);
    rtk_entity riders[RIDERS];
    float hops[RIDERS] = {0};
    for (uint32_t i = 0; i < RIDERS; i++) {
        const float size = SIZES[i / KINDS % 3], speed = SPEEDS[i / KINDS / 3 % 3];
        rtk_entity_def def = rider_def(i % KINDS, size, vec3(-22 + 0.007f * (float)i, TOP + size / 2, 0));
        def.friction = def.linear_damping = 0;
        def.layer = def.collides_with = 1;
        def.velocity = vec3(speed, 0, i % 5 < 2 ? 0 : 0.06f * speed);
        if (i >= RIDERS / 2 && i % KINDS != FORM_PAIR)
            def.center_of_mass = quat_rotate(quat_inverse(def.rotation), vec3(0, -0.6f * size / def.scale.y, 0));
        riders[i] = thing_spawn(self, &def);
    }
    for (int tick = 0; tick < 80; tick++) {
        course_tick(self);
        for (uint32_t i = 0; i < RIDERS; i++)
            hops[i] = fmaxf(hops[i], fabsf(place_of(self, riders[i]).y - TOP - SIZES[i / KINDS % 3] / 2));
    }
    int faults = 0;
    for (uint32_t i = 0; i < RIDERS; i++) {
        const float kept = rtk_get_motion(self->world, riders[i]).velocity.x / SPEEDS[i / KINDS / 3 % 3];
        expect(faults, hops[i] < 0.003f && kept > 0.97f,
               "rider %u, of form %u, hops %.4f m and keeps %.3f of its speed", i, i % KINDS, (double)hops[i],
               (double)kept);
    }
    assert_int_equal(faults, 0);
}

static void a_weighted_body_of_several_colliders_crosses_seams(void **state) {
    course *self = *state;
    for (int x = -12; x <= 6; x += 2) {
        rtk_entity_def tile;
        rtk_entity_def_init(&tile, sizeof tile);
        tile.body = RTK_BODY_STATIC;
        tile.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {2, 1, 20}};
        tile.position = vec3((float)x, TOP - 0.5f, 0);
        course_spawn(self, &tile);
    }
    rtk_entity_def def = rider_def(0, 0.5f, vec3(-10, TOP + 0.25f, 0.3f));
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {0.5f, 0.5f, 0.5f}};
    def.friction = 0;
    def.velocity = vec3(6, 0, 1);
    def.center_of_mass = vec3(0.3f, -0.2f, 0);
    const rtk_entity sled = thing_spawn(self, &def);
    rtk_entity_def wing;
    rtk_entity_def_init(&wing, sizeof wing);
    wing.shape = def.shape;
    wing.parent = sled;
    for (int side = -1; side <= 1; side += 2) {
        wing.position = vec3(0.6f * (float)side, 0, 0);
        course_spawn(self, &wing);
    }
    for (int tick = 0; tick < 120; tick++) {
        course_tick(self);
        assert_at_most(fabsf(place_of(self, sled).y - TOP - 0.25f), 0.003);
    }
    assert_at_least(place_of(self, sled).x, 0);
}

static void fast_bodies_stay_above_terrain(void **state) {
    enum { KINDS = FORMS + 2, BODIES = 8 * KINDS };
    course *self = *state;
    lay(self, plain);
    rtk_entity bodies[BODIES];
    for (uint32_t i = 0; i < BODIES; i++) {
        const float size = i / KINDS % 2 ? 0.05f : 0.5f;
        rtk_entity_def def = rider_def(i % KINDS, size, vec3(0.25f * (float)(i % 7), TOP + 3, 0.5f * (float)(i % 3)));
        def.layer = def.collides_with = 1;
        def.velocity = vec3(3, i / KINDS / 2 % 2 ? -40 : -300, 0);
        if (i >= BODIES / 2) def.center_of_mass = vec3(0, -0.4f * size / def.scale.y, 0);
        bodies[i] = thing_spawn(self, &def);
    }
    course_run(self, 0.5f);
    int faults = 0;
    for (uint32_t i = 0; i < BODIES; i++)
        expect(faults, place_of(self, bodies[i]).y > TOP, "body %u, of form %u, fell through", i, i % KINDS);
    assert_int_equal(faults, 0);
}

static void a_cylinder_rolls_down_terrain_at_two_thirds_of_a_slide(void **state) {
    course *self = *state;
    lay(self, slope);
    rtk_entity_def def = cylinder_def(vec3(10, TOP + 2 + 0.5f * sqrtf(1.04f), 0.3f), 0.5f, 0.7f);
    def.rotation = lying();
    def.linear_damping = def.angular_damping = 0;
    const rtk_entity barrel = course_spawn(self, &def);
    course_run(self, 3);
    const rtk_motion motion = rtk_get_motion(self->world, barrel);
    const double speed = 3 * 9.81 * 0.2 / sqrt(1.04) * 2 / 3;
    assert_near(vec3_length(motion.velocity), speed, 0.03 * speed);
    assert_near(0.5f * motion.angular_velocity.z, speed, 0.03 * speed);
}

static void a_scaled_cylinder_stands_and_is_round(void **state) {
    course *self = *state;
    rtk_entity_def def = cylinder_def(vec3(0, 1, 0), 0.5f, 0.25f);
    def.scale = vec3(2, 3, 2);
    const rtk_entity barrel = course_spawn(self, &def);
    course_run(self, 2);
    assert_true(rtk_is_asleep(self->world, barrel));
    assert_near(ground_at(self, 0.68f, 0.68f), 1.5, allowed_depth(1));
    assert_near(ground_at(self, 0.73f, 0.73f), 0, 0.001);
}

static void a_ball_crosses_level_cylinders_without_a_hop(void **state) {
    course *self = *state;
    for (int i = 0; i < 12; i++) {
        rtk_entity_def disc = cylinder_def(vec3(1.5f * (float)i, TOP - 0.5f, 0), 1, 0.5f);
        disc.body = RTK_BODY_STATIC;
        course_spawn(self, &disc);
    }
    rtk_entity_def def = thing_def(FORM_BALL, 0.2f, vec3(0, TOP + 0.1f, 0.2f));
    def.velocity.x = 12;
    const rtk_entity ball = course_spawn(self, &def);
    for (int tick = 0; tick < 64; tick++) {
        course_tick(self);
        assert_near(place_of(self, ball).y, TOP + 0.1, 0.003);
    }
}

static void a_cylinder_is_cast_and_overlaps(void **state) {
    course *self = *state;
    const rtk_entity terrain = lay(self, slope);
    const rtk_shape disc = {.kind = RTK_SHAPE_CYLINDER, .radius = 2, .half_height = 0.1f};
    assert_near(40 - 50 * cast_down(self, disc, 0, 0).fraction, TOP + 0.5, 0.01);
    rtk_query query = query_down(disc, 0, 0);
    for (uint32_t touches = 0; touches < 2; touches++) {
        const rtk_entity *found = NULL;
        uint32_t count = 0;
        query.origin.y = TOP + (touches ? 0.45f : 0.55f);
        assert_ok(rtk_overlap(self->world, &query, &found, &count));
        assert_int_equal(count, touches);
        if (touches) assert_int_equal(found[0], terrain);
    }
}

static void a_character_and_a_car_climb_terrain(void **state) {
    course *self = *state;
    lay(self, slope);
    rtk_entity_def def = hero_def(vec3(0, TOP + 1, 8), 70);
    self->hero = course_spawn(self, &def);
    def = car_def(vec3(-20, TOP - 3, 0), 1200);
    def.rotation = rtk_quat_from_vector(vec3(0, -(float)PI / 2, 0));
    self->car = course_spawn(self, &def);
    course_run(self, 1);
    self->move.direction.x = self->drive.throttle = 1;
    course_run(self, 3);
    const rtk_vec3 hero = place_of(self, self->hero), car = place_of(self, self->car);
    assert_at_least(hero.x, 5);
    assert_near(hero.y - TOP - slope(hero.x, 0), 0.8, 0.05);
    assert_at_least(car.x, -15);
    assert_between(car.y - TOP - slope(car.x, 0), 0.4, 1);
}

static void a_body_turns_about_its_scaled_centre_of_mass(void **state) {
    course *self = *state;
    rtk_entity_def def = crate_def("Hammer", vec3(0, TOP, 0));
    def.gravity_scale = def.angular_damping = 0;
    def.scale = vec3(2, 2, 2);
    def.center_of_mass.x = 0.2f;
    def.angular_velocity.y = 3;
    const rtk_entity hammer = course_spawn(self, &def);
    course_run(self, 1);
    const rtk_motion motion = rtk_get_motion(self->world, hammer);
    assert_at_least(motion.position.x, 0.7);
    assert_vec3_near(vec3_add(motion.position, quat_rotate(motion.rotation, vec3(0.4f, 0, 0))), vec3(0.4f, TOP, 0),
                     0.005);
}

static void a_plank_tips_when_its_centre_of_mass_is_past_the_edge(void **state) {
    course *self = *state;
    course_block(self, "Table", vec3(-5, TOP - 0.5f, 0), vec3(10, 1, 20));
    for (int tips = 0; tips < 2; tips++) {
        /* Its middle is on the other side of the edge. */
        rtk_entity_def def = crate_def("Plank", vec3(tips ? -0.5f : 0.5f, TOP + 0.1f, 3 * (float)tips));
        def.shape.size = vec3(4, 0.2f, 1);
        def.center_of_mass.x = tips ? 0.6f : -0.6f;
        const rtk_entity plank = course_spawn(self, &def);
        course_run(self, 4);
        assert_int_equal(place_of(self, plank).y < TOP - 1, tips);
    }
}

static void a_centre_of_zero_counts_when_given_and_children_keep_their_names(void **state) {
    course *self = *state;
    rtk_entity_def def = crate_def("Root", vec3(0, TOP, 0)), part = crate_def("Part", vec3(2, 0, 0));
    def.gravity_scale = 0;
    def.explicit_center_of_mass = true;
    part.parent = course_spawn(self, &def);
    const rtk_entity child = course_spawn(self, &part);
    assert_int_equal(cast_down(self, (rtk_shape){0}, 2, 0).collider, child);
    assert_ok(rtk_body_add_impulse_at(self->world, part.parent, vec3(0, 0, 1), def.position));
    assert_vec3_near(rtk_get_motion(self->world, part.parent).angular_velocity, vec3_zero(), 1e-4);
}

static void assert_refused(course *self, const rtk_entity_def *def, const char *words) {
    rtk_entity made;
    assert_int_equal(rtk_spawn(self->world, def, &made), RTK_INVALID);
    assert_mentions(rtk_last_error(self->world)->message, words);
}

static void bad_shapes_are_refused_by_name(void **state) {
    course *self = *state;
    rtk_entity_def def = cylinder_def(vec3_zero(), 1, 0);
    assert_refused(self, &def, "Barrel: the cylinder's half height is 0");
    def = terrain_def(vec3_zero(), plain);
    def.body = RTK_BODY_DYNAMIC;
    assert_refused(self, &def, "Terrain: a height field can't be dynamic");
    def.body = RTK_BODY_STATIC;
    def.shape.size.y = 400000;
    assert_refused(self, &def, "furthest height");
    def.shape.size.y = 1;
    def.shape.height_field = NULL;
    assert_refused(self, &def, "has no heights");
    def.shape.height_field = &(rtk_height_field){(const float[]){0, 0}, 1, 2};
    assert_refused(self, &def, "1 columns and 2 rows");
    def.shape.height_field = &(rtk_height_field){(const float[]){0, 0, INFINITY, 0}, 2, 2};
    assert_refused(self, &def, "heights[2] is inf");
    def.shape.height_field = &(rtk_height_field){(const float[]){NAN, NAN, NAN, NAN}, 2, 2};
    assert_refused(self, &def, "all holes");
    def = crate_def("Crate", vec3_zero());
    def.center_of_mass.y = NAN;
    assert_refused(self, &def, "center_of_mass");
}

static void a_backend_that_declares_no_features_refuses_each_by_name(void **state) {
    static const char *const NAMES[] = {"cylinders", "height fields", "center_of_mass",
                                        "layers",    "layers",        "one_way_mask"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        rtk_entity_def def = i == 0 ? cylinder_def(vec3_zero(), 1, 1) : crate_def("Crate", vec3_zero());
        if (i == 1) def = terrain_def(vec3_zero(), plain);
        def.explicit_center_of_mass = i == 2;
        def.layers = i == 3 ? 3 : 0;
        def.layer = i == 4 ? 16 : 0;
        def.one_way_mask = i == 5;
        rtk_peer_def host;
        rtk_peer_def_init(&host, sizeof host);
        host.role = RTK_HOST;
        assert_ok(rtk_jolt_create(NULL, &host.physics, NULL));
        host.physics->features = 0;
        rtk_peer *peer = NULL;
        rtk_entity made;
        assert_ok(rtk_peer_create(&host, &peer, NULL));
        const rtk_result result = rtk_spawn(rtk_peer_world(peer), &def, &made);
        assert_int_equal(result != RTK_OK ? result : rtk_step(peer), RTK_UNSUPPORTED);
        assert_mentions(rtk_last_error(rtk_peer_world(peer))->message, NAMES[i]);
        rtk_peer_destroy(peer);
        rtk_physics_destroy(host.physics);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(rays_meet_the_heights_and_miss_holes_and_what_is_beside),
        COURSE_TEST(a_scaled_child_of_two_by_two_has_the_stated_diagonal),
        COURSE_TEST(bodies_cross_flat_terrain_without_a_hop),
        COURSE_TEST(a_weighted_body_of_several_colliders_crosses_seams),
        COURSE_TEST(fast_bodies_stay_above_terrain),
        COURSE_TEST(a_cylinder_rolls_down_terrain_at_two_thirds_of_a_slide),
        COURSE_TEST(a_scaled_cylinder_stands_and_is_round),
        COURSE_TEST(a_ball_crosses_level_cylinders_without_a_hop),
        COURSE_TEST(a_cylinder_is_cast_and_overlaps),
        COURSE_TEST(a_character_and_a_car_climb_terrain),
        COURSE_TEST(a_body_turns_about_its_scaled_centre_of_mass),
        COURSE_TEST(a_plank_tips_when_its_centre_of_mass_is_past_the_edge),
        COURSE_TEST(a_centre_of_zero_counts_when_given_and_children_keep_their_names),
        COURSE_TEST(bad_shapes_are_refused_by_name),
        COURSE_TEST(a_backend_that_declares_no_features_refuses_each_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
