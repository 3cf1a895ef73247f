/* How a character moves, with no networking. */
#include "course.h"
#include "peer/peer.h"

static const float STANDING = 0.8f; /* The height of the capsule's centre. */

static void add_hero(course *self, rtk_vec3 position, float mass) {
    const rtk_entity_def def = hero_def(position, mass);
    self->hero = course_spawn(self, &def);
}

static rtk_character_state hero_state(const course *self) {
    rtk_character_state state;
    assert_ok(rtk_character_get_sync_state(self->world, self->hero, &state));
    return state;
}

static void begin(course *self, uint32_t rate, float mass) {
    course_open(self, rate);
    add_hero(self, vec3(0, STANDING, 0), mass);
    course_run(self, 0.25f);
}

/* Ten steps up toward +X from x = 1, then a landing. */
static void add_stairs(course *self, float rise, float tread) {
    for (int i = 0; i < 10; i++)
        course_block(self, "Step", vec3(1 + tread * (float)i + 20, rise * ((float)i + 0.5f), 0), vec3(40, rise, 4));
}

enum { WALK, RUN, SECONDS_TO_SPEED, JUMP, SLOPE_LIMIT, STAIRS_WALKING, STAIRS_RUNNING, MEASURES };

static float steady_speed(course *self) {
    course_run(self, 2);
    const float from = course_motion(self).position.x;
    course_run(self, 1);
    return course_motion(self).position.x - from;
}

/* When `value` reaches `goal`, between two ticks. */
static float seconds_until(course *self, float (*value)(const course *), float goal) {
    for (uint32_t tick = 0; tick < 10 * self->rate; tick++) {
        const float before = value(self);
        course_tick(self);
        if (value(self) >= goal) return ((float)tick + (goal - before) / (value(self) - before)) / (float)self->rate;
    }
    return INFINITY;
}

static float speed_of(const course *self) { return course_motion(self).velocity.x; }
static float distance_of(const course *self) { return course_motion(self).position.x; }

static float highest(course *self, float seconds) {
    float top = 0;
    for (int i = 0; i < (int)(seconds * (float)self->rate); i++) {
        course_tick(self);
        top = float_max(top, course_motion(self).position.y - STANDING);
    }
    return top;
}

static float steepest_climb(course *self, uint32_t rate, float mass) {
    float low = 20, high = 80;
    for (int i = 0; i < 8; i++) {
        const float degrees = (low + high) / 2;
        begin(self, rate, mass);
        course_slope(self, 1, degrees);
        self->move = (rtk_character_input){.direction = {1, 0, 0}, .run = true};
        course_run(self, 2);
        *(course_motion(self).position.y > 3 ? &low : &high) = degrees;
    }
    return low;
}

static float seconds_up_stairs(course *self, uint32_t rate, float mass, bool run) {
    begin(self, rate, mass);
    add_stairs(self, 0.18f, 0.28f);
    self->move = (rtk_character_input){.direction = {1, 0, 0}, .run = run};
    const float seconds = seconds_until(self, distance_of, 5);
    assert_near(course_motion(self).position.y, 1.8f + STANDING, 0.02);
    return seconds;
}

static void measure(course *self, uint32_t rate, float mass, float found[MEASURES]) {
    begin(self, rate, mass);
    self->move.direction.x = 1;
    found[SECONDS_TO_SPEED] = seconds_until(self, speed_of, 1.8f);
    found[WALK] = steady_speed(self);
    self->move.run = true;
    found[RUN] = steady_speed(self);
    begin(self, rate, mass);
    self->move.jump = true;
    found[JUMP] = highest(self, 1.5f);
    found[SLOPE_LIMIT] = steepest_climb(self, rate, mass);
    found[STAIRS_WALKING] = seconds_up_stairs(self, rate, mass, false);
    found[STAIRS_RUNNING] = seconds_up_stairs(self, rate, mass, true);
    print_message(
        "%3u Hz, %3g kg: walk %.3f, run %.3f m/s; 90%% in %.3f s; jump %.3f m; slope %.1f deg; stairs %.3f, %.3f s\n",
        rate, (double)mass, (double)found[WALK], (double)found[RUN], (double)found[SECONDS_TO_SPEED],
        (double)found[JUMP], (double)found[SLOPE_LIMIT], (double)found[STAIRS_WALKING], (double)found[STAIRS_RUNNING]);
}

static void speeds_jump_slope_and_stairs_hold_at_any_mass_and_tick_rate(void **state) {
    float usual[MEASURES], heavy[MEASURES], slow[MEASURES], fast[MEASURES];
    measure(*state, 64, 1, usual);
    measure(*state, 64, 100, heavy);
    measure(*state, 30, 1, slow);
    measure(*state, 128, 1, fast);
    assert_near(usual[WALK], 2, 0.02);
    assert_near(usual[RUN], 5, 0.05);
    assert_near(usual[SECONDS_TO_SPEED], 0.35, 0.01);
    assert_near(usual[JUMP], 5 * 0.1 + 5 * 5 / (2 * 9.81), 0.02);
    assert_near(usual[SLOPE_LIMIT], 50, 0.5);
    assert_at_most(usual[STAIRS_WALKING], 3);
    assert_at_most(usual[STAIRS_RUNNING], 1.5);
    for (int i = 0; i < MEASURES; i++) {
        assert_near(heavy[i] / usual[i], 1, 0.001);
        assert_near(slow[i] / usual[i], 1, 0.05);
        assert_near(fast[i] / usual[i], 1, 0.05);
        assert_near(slow[i] / fast[i], 1, 0.05);
    }
}

static void input_is_analogue_and_cut_to_length_one(void **state) {
    course *self = *state;
    begin(self, 64, 1);
    self->move.direction.x = 0.25f;
    assert_near(steady_speed(self), 0.5, 0.01);
    self->move.direction.x = 1000;
    assert_near(steady_speed(self), 2, 0.02);
    assert_vec3_near(quat_rotate(course_motion(self).rotation, vec3(0, 0, -1)), vec3(1, 0, 0), 0.005);
    self->move.forward = vec3(-3, 1, 0);
    assert_near(steady_speed(self), 2, 0.02);
    assert_vec3_near(quat_rotate(course_motion(self).rotation, vec3(0, 0, -1)), vec3(-1, 0, 0), 0.005);
}

static void a_jump_needs_a_release_and_a_long_fall_lands_softly(void **state) {
    course *self = *state;
    begin(self, 64, 1);
    self->move.jump = true;
    assert_at_least(highest(self, 1.5f), 1.7);
    assert_at_most(highest(self, 1), 0.01);
    self->move.jump = false;
    course_tick(self);
    self->move.jump = true;
    assert_at_least(highest(self, 1.5f), 1.7);

    assert_ok(rtk_teleport(self->world, self->hero, vec3(0, 40, 0)));
    float fastest = 0, lowest = 40;
    for (int i = 0; i < 256; i++) {
        course_tick(self);
        fastest = float_max(fastest, -course_motion(self).velocity.y);
        lowest = float_min(lowest, course_motion(self).position.y);
    }
    assert_near(fastest, 20, 0.01);
    assert_at_least(lowest, STANDING - 0.11);
    assert_true(hero_state(self).on_ground);
}

static void it_stands_on_a_gentle_slope_and_slides_off_a_steep_one(void **state) {
    course *self = *state;
    for (int steep = 0; steep < 2; steep++) {
        course_open(self, 64);
        course_slope(self, 0, steep ? 55 : 45);
        add_hero(self, vec3(4, steep ? 6.9f : 5, 0), 1);
        course_run(self, 4);
        assert_true(steep ? course_motion(self).position.x < 0.1f : fabsf(course_motion(self).position.x - 4) < 0.01f);
        assert_true(hero_state(self).on_ground && hero_state(self).asleep);
    }
}

static void a_high_step_stops_it_and_it_keeps_its_feet_going_down_stairs(void **state) {
    course *self = *state;
    for (int centimetres = 25; centimetres <= 65; centimetres += 20) {
        begin(self, 64, 1);
        course_block(self, "Step", vec3(21, 0, 0), vec3(40, (float)centimetres / 50, 4));
        self->move = (rtk_character_input){.direction = {1, 0, 0}, .run = true};
        course_run(self, 2);
        assert_int_equal(course_motion(self).position.x > 1, centimetres <= 30);
    }
    course_open(self, 64);
    add_stairs(self, 0.18f, 0.28f);
    add_hero(self, vec3(5, 1.8f + STANDING, 0), 1);
    self->move.direction.x = -1;
    for (int i = 0; i < 200; i++) {
        course_tick(self);
        assert_true(hero_state(self).on_ground);
    }
    assert_near(course_motion(self).position.y, STANDING, 0.01);
}

static void an_idle_one_sleeps_and_wakes_for_input_and_for_its_ground(void **state) {
    course *self = *state;
    rtk_entity_def def = block_def("Lift", vec3(0, 2, 0), vec3(8, 1, 8));
    def.body = RTK_BODY_KINEMATIC;
    const rtk_entity lift = course_spawn(self, &def);
    add_hero(self, vec3(0, 3.5f, 0), 1);
    self->move.forward = vec3(1, 0, 1);
    course_run(self, 2);
    assert_true(hero_state(self).asleep);
    self->move.direction.x = 1;
    course_tick(self);
    assert_at_least(course_motion(self).velocity.x, 0.1);
    self->move.direction.x = 0;
    course_run(self, 2);
    assert_true(hero_state(self).asleep);

    const rtk_vec3 before = course_motion(self).position;
    assert_ok(rtk_set_velocity(self->world, lift, vec3(0.01f, 1, 2)));
    course_run(self, 2);
    assert_ok(rtk_set_velocity(self->world, lift, vec3_zero()));
    course_run(self, 2);
    assert_vec3_near(course_motion(self).position, vec3_add(before, vec3(0.02f, 2, 4)), 0.005);
    assert_true(hero_state(self).asleep);
    assert_ok(rtk_despawn(self->world, lift));
    course_run(self, 2);
    assert_near(course_motion(self).position.y, STANDING, 0.01);
}

static void it_pushes_is_thrown_and_weighs_on_loose_ground(void **state) {
    course *self = *state;
    begin(self, 64, 70);
    rtk_entity_def def = crate_def("Crate", vec3(1.5f, 0.5f, 0));
    def.shape.size = vec3_one();
    def.mass = 20;
    const rtk_entity crate = course_spawn(self, &def);
    self->move.direction.x = 1;
    course_run(self, 2);
    assert_at_least(rtk_get_motion(self->world, crate).position.x, 3);
    self->move.direction.x = 0;
    assert_ok(rtk_despawn(self->world, crate));
    assert_ok(rtk_body_add_impulse(self->world, self->hero, vec3(0, 70 * 4, 0)));
    assert_near(highest(self, 1), 4 * 4 / (2 * 9.81), 0.05);

    rtk_joint_def hinge;
    rtk_joint_def_init(&hinge, sizeof hinge);
    hinge.kind = RTK_JOINT_HINGE;
    hinge.axis = vec3(0, 0, 1);
    def = crate_def("Seesaw", vec3(0, 0.6f, 9));
    def.shape.size = vec3(6, 0.2f, 2);
    def.mass = 40;
    def.joint = &hinge;
    const rtk_entity seesaw = course_spawn(self, &def);
    course_run(self, 1);
    assert_true(rtk_is_asleep(self->world, seesaw));
    assert_ok(rtk_teleport(self->world, self->hero, vec3(2, 1.6f, 9)));
    course_run(self, 5);
    assert_at_most(rtk_quat_to_vector(rtk_get_motion(self->world, seesaw).rotation).z, -0.15);
    assert_true(hero_state(self).asleep && rtk_is_asleep(self->world, seesaw));
}

/* How far it walks in 5 s, with a crate 3 m ahead. */
static float walk_into_crate(course *self, uint32_t rate, float mass, float crate_mass, float size) {
    begin(self, rate, mass);
    rtk_entity_def def = crate_def("Crate", vec3(3, size / 2, 0));
    def.shape.size = vec3(size, size, size);
    def.mass = crate_mass;
    const rtk_entity crate = course_spawn(self, &def);
    self->move.direction.x = 1;
    course_run(self, 5);
    print_message("%3u Hz, %2g kg, a crate of %.1f m and %2g kg: at %.2f m, the crate at %.2f m\n", rate, (double)mass,
                  (double)size, (double)crate_mass, (double)distance_of(self),
                  (double)rtk_get_motion(self->world, crate).position.x);
    return distance_of(self);
}

static void a_loose_crate_never_jams_it(void **state) {
    static const float SIZES[] = {0.3f, 0.4f, 0.5f, 0.6f, 0.7f, 1};
    static const uint32_t RATES[] = {30, 64, 128};
    float least = INFINITY;
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++)
        for (size_t j = 0; j < sizeof RATES / sizeof *RATES; j++) {
            least = float_min(least, walk_into_crate(*state, RATES[j], 1, 1, SIZES[i]));
            least = float_min(least, walk_into_crate(*state, RATES[j], 70, 10, SIZES[i]));
        }
    assert_at_least(least, 6);
}

enum { CROWD = 4 };

static void spawn_crowd(course *self, float seconds_apart, rtk_vec3 ends[CROWD]) {
    course_open(self, 64);
    const rtk_entity_def def = hero_def(vec3(0, 1, 0), 1);
    rtk_entity crowd[CROWD];
    for (int i = 0; i < CROWD; i++) {
        course_run(self, seconds_apart);
        crowd[i] = course_spawn(self, &def);
    }
    course_run(self, 2);
    for (int i = 0; i < CROWD; i++) ends[i] = rtk_get_motion(self->world, crowd[i]).position;
}

static void those_spawned_at_one_place_part_the_same_way_each_time(void **state) {
    static const float SECONDS_APART[] = {0, 0.05f, 0.3f, 2};
    for (size_t each = 0; each < sizeof SECONDS_APART / sizeof *SECONDS_APART; each++) {
        rtk_vec3 ends[CROWD], again[CROWD];
        spawn_crowd(*state, SECONDS_APART[each], ends);
        spawn_crowd(*state, SECONDS_APART[each], again);
        assert_memory_equal(ends, again, sizeof ends);
        for (int i = 0; i < CROWD; i++) {
            assert_near(ends[i].y, STANDING, 0.02);
            for (int j = 0; j < i; j++) assert_between(vec3_length(vec3_sub(ends[i], ends[j])), 0.55, 5);
        }
    }
}

static void a_giant_comes_to_rest_on_a_light_crate(void **state) {
    course *self = *state;
    const rtk_entity_def def = crate_def("Crate", vec3(0, 0.25f, 0));
    const rtk_entity crate = course_spawn(self, &def);
    add_hero(self, vec3(0.1f, 2.5f, 0), 100);
    course_run(self, 4);
    assert_near(course_motion(self).position.y, 0.5 + STANDING, 0.03);
    assert_true(hero_state(self).asleep && rtk_is_asleep(self->world, crate));
}

static void it_turns_upright_to_any_gravity(void **state) {
    course *self = *state;
    begin(self, 64, 1);
    course_block(self, "Wall", vec3(3.5f, 20, 0), vec3(1, 40, 40));
    assert_ok(rtk_teleport(self->world, self->hero, vec3(0, 10, 0)));
    assert_ok(rtk_character_set_gravity(self->world, self->hero, vec3(9.81f, 0, 0)));
    course_tick(self);
    assert_between(quat_rotate(course_motion(self).rotation, vec3(0, 1, 0)).y, 0.9, 0.999);
    self->move.direction.y = 1;
    course_run(self, 3);
    assert_vec3_near(quat_rotate(course_motion(self).rotation, vec3(0, 1, 0)), vec3(-1, 0, 0), 0.005);
    assert_near(course_motion(self).position.x, 3 - STANDING, 0.01);
    assert_vec3_near(course_motion(self).velocity, vec3(0, 2, 0), 0.02);
}

static void with_a_ray_and_in_two_dimensions_it_still_climbs_stairs(void **state) {
    course *self = *state;
    add_stairs(self, 0.18f, 0.28f);
    rtk_entity_def def = hero_def(vec3(0, STANDING, 0), 1);
    rtk_character_def options = *def.character;
    options.probe_width = 0;
    def.character = &options;
    def.locks = RTK_PLANE_XY;
    self->hero = course_spawn(self, &def);
    self->move.direction = vec3(1, 0, 0.2f);
    assert_at_most(seconds_until(self, distance_of, 5), 4);
    assert_vec3_near(course_motion(self).position, vec3(5, 1.8f + STANDING, 0), 0.05);
}

static void it_falls_through_what_ignores_its_layer(void **state) {
    course *self = *state;
    rtk_entity_def def = block_def("Mist", vec3(0, 1, 0), vec3(4, 2, 4));
    def.layer = 3;
    def.collides_with = 2;
    course_spawn(self, &def);
    add_hero(self, vec3(0, 4, 0), 1);
    course_run(self, 2);
    assert_near(course_motion(self).position.y, STANDING, 0.01);
}

/* It runs, jumps, turns and then rests. */
static rtk_character_input input_at(int tick) {
    if (tick > 300) return (rtk_character_input){0};
    return (rtk_character_input){.direction = {(float)rtk_cos(tick / 40.0), 0, (float)rtk_sin(tick / 25.0)},
                                 .jump = tick % 110 > 70,
                                 .run = tick % 128 < 64};
}

static void it_replays_bit_for_bit_from_the_sync_state_of_any_tick(void **state) {
    enum { TICKS = 440, REPLAYED = 40 };
    static rtk_character_state taken[TICKS];
    course *self = *state;
    add_stairs(self, 0.18f, 0.28f);
    add_hero(self, vec3(0, 1, 0), 1);
    for (int tick = 0; tick < TICKS; tick++) {
        taken[tick] = hero_state(self);
        self->move = input_at(tick);
        course_tick(self);
    }
    assert_true(taken[TICKS - 1].asleep);
    for (int from = 0; from < TICKS; from++) {
        assert_ok(rtk_character_apply_sync_state(self->world, self->hero, &taken[from]));
        for (int tick = from; tick < from + REPLAYED && tick < TICKS; tick++) {
            const rtk_character_state now = hero_state(self), *then = &taken[tick];
            assert_same_motion(&now.motion, &then->motion);
            assert_true(now.on_ground == then->on_ground && now.can_jump == then->can_jump &&
                        now.jump_elapsed == then->jump_elapsed && now.asleep == then->asleep);
            self->move = input_at(tick);
            course_tick(self);
        }
    }
}

static void wander(course *self) {
    const double tick = (double)rtk_current_tick(self->world);
    self->move = (rtk_character_input){.direction = {1, 0, 0.4f * (float)rtk_sin(tick / 20)},
                                       .jump = rtk_current_tick(self->world) % 150 > 140};
}

static void walking_through_loose_boxes_replays_ten_ticks_at_every_tick(void **state) {
    course *self = *state;
    course_start(self, 64, true);
    rtk_entity boxes[24];
    for (int i = 0; i < 24; i++) {
        const int row = i / 3;
        const rtk_entity_def def = crate_def("Box", vec3(1.5f + (float)row, 0.25f, 0.6f * (float)(i % 3 - 1)));
        boxes[i] = course_spawn(self, &def);
    }
    add_hero(self, vec3(0, STANDING, 0), 20);
    self->step = wander;
    course_run(self, 0.25f);
    rtk_rollback found;
    rtk_error error;
    for (int tick = 0; tick < 400; tick++) {
        course_tick(self);
        if (!check_replay(&self->peer->ticker, 10, &self->peer->check_scratch, &found, &error))
            fail_msg("%s", error.message);
    }
    int moved = 0;
    for (int i = 0; i < 24; i++)
        moved += fabsf(rtk_get_motion(self->world, boxes[i]).position.z - 0.6f * (float)(i % 3 - 1)) > 0.1f;
    assert_at_least(moved, 5);
    assert_at_least(course_motion(self).position.x, 8);
    assert_at_least(self->peer->ticker.replayed_ticks, 4000);
}

static void steady_ticks_allocate_nothing(void **state) {
    course *self = *state;
    const rtk_entity_def def = car_def(vec3(-9, 1, 0), 900);
    self->car = course_spawn(self, &def);
    self->drive = (rtk_vehicle_input){.throttle = 1};
    add_hero(self, vec3(0, STANDING, 0), 1);
    self->step = wander;
    course_run(self, 6);
    const allocation_counts before = self->counts;
    course_run(self, 6);
    assert_memory_equal(&before, &self->counts, sizeof before);
}

static void bad_options_and_calls_are_refused_by_name(void **state) {
    course *self = *state;
    const rtk_error *error = rtk_last_error(self->world);
    rtk_entity_def def = hero_def(vec3_zero(), 1);
    rtk_character_def options = *def.character;
    def.character = &options;
    options.max_slope_deg = 120;
    assert_int_equal(rtk_spawn(self->world, &def, NULL), RTK_INVALID);
    assert_mentions(error->message, "Hero: character.max_slope_deg is 120; use 1 to 85");
    options.max_slope_deg = 50;
    options.step_height = 0.6f;
    assert_int_equal(rtk_spawn(self->world, &def, NULL), RTK_INVALID);
    assert_mentions(error->message, "Hero: character.step_height is 0.6; use at most 0.35");
    options.step_height = 0.35f;
    def.body = RTK_BODY_STATIC;
    assert_int_equal(rtk_spawn(self->world, &def, NULL), RTK_INVALID);
    assert_mentions(error->message, "Hero: body is static");
    def.body = RTK_BODY_KINEMATIC;
    assert_int_equal(rtk_spawn(self->world, &def, NULL), RTK_INVALID);
    assert_mentions(error->message, "Hero: body is kinematic");
    options.size = 0;
    assert_int_equal(rtk_spawn(self->world, &def, NULL), RTK_INVALID);
    assert_mentions(error->message, "rtk_character_def_init");
    def.vehicle = car_def(vec3_zero(), 1).vehicle;
    assert_int_equal(rtk_spawn(self->world, &def, NULL), RTK_INVALID);
    assert_mentions(error->message, "both character and vehicle");

    add_hero(self, vec3(0, 1, 0), 1);
    assert_int_equal(rtk_character_move(self->world, self->hero, &self->move), RTK_NOT_ALLOWED);
    assert_int_equal(rtk_character_move(self->world, rtk_find(self->world, "Floor"), &self->move), RTK_NOT_FOUND);
    assert_mentions(error->message, "Floor: it is no character");
    assert_int_equal(rtk_character_move(self->world, self->hero, &(rtk_character_input){.direction.x = NAN}),
                     RTK_INVALID);
    assert_mentions(error->message, "Hero: direction is not finite");
    rtk_character_state broken = hero_state(self);
    broken.motion.velocity.y = INFINITY;
    assert_int_equal(rtk_character_apply_sync_state(self->world, self->hero, &broken), RTK_INVALID);
    assert_mentions(error->message, "velocity");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(speeds_jump_slope_and_stairs_hold_at_any_mass_and_tick_rate),
        COURSE_TEST(input_is_analogue_and_cut_to_length_one),
        COURSE_TEST(a_jump_needs_a_release_and_a_long_fall_lands_softly),
        COURSE_TEST(it_stands_on_a_gentle_slope_and_slides_off_a_steep_one),
        COURSE_TEST(a_high_step_stops_it_and_it_keeps_its_feet_going_down_stairs),
        COURSE_TEST(an_idle_one_sleeps_and_wakes_for_input_and_for_its_ground),
        COURSE_TEST(it_pushes_is_thrown_and_weighs_on_loose_ground),
        COURSE_TEST(a_loose_crate_never_jams_it),
        COURSE_TEST(those_spawned_at_one_place_part_the_same_way_each_time),
        COURSE_TEST(a_giant_comes_to_rest_on_a_light_crate),
        COURSE_TEST(it_turns_upright_to_any_gravity),
        COURSE_TEST(with_a_ray_and_in_two_dimensions_it_still_climbs_stairs),
        COURSE_TEST(it_falls_through_what_ignores_its_layer),
        COURSE_TEST(it_replays_bit_for_bit_from_the_sync_state_of_any_tick),
        COURSE_TEST(walking_through_loose_boxes_replays_ten_ticks_at_every_tick),
        COURSE_TEST(steady_ticks_allocate_nothing),
        COURSE_TEST(bad_options_and_calls_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
