/* How a vehicle drives, with no networking. */
#include "course.h"

static void add_car(course *self, const rtk_entity_def *def) {
    self->car = course_spawn(self, def);
    course_run(self, 2);
}

static void begin(course *self, uint32_t rate, float mass) {
    course_open(self, rate);
    const rtk_entity_def def = car_def(vec3(0, 1, 900), mass);
    add_car(self, &def);
}

static rtk_vehicle_state car_state(const course *self) {
    rtk_vehicle_state state;
    assert_ok(rtk_vehicle_get_sync_state(self->world, self->car, &state));
    return state;
}

static float speed_of(const course *self) { return vec3_length(course_motion(self).velocity); }

static float reach_speed(course *self, float speed) {
    self->drive = (rtk_vehicle_input){.throttle = 1};
    uint32_t ticks = 0;
    for (; speed_of(self) < speed && ticks < 30 * self->rate; ticks++) course_tick(self);
    return (float)ticks / (float)self->rate;
}

enum { SECONDS_TO_25, TOP_SPEED, STOPPING_METRES, CORNERING, MEASURES };

static void measure(course *self, uint32_t rate, float mass, float found[MEASURES]) {
    begin(self, rate, mass);
    found[SECONDS_TO_25] = reach_speed(self, 25);
    const rtk_vec3 from = course_motion(self).position;
    self->drive = (rtk_vehicle_input){.brake = 1};
    course_run(self, 4);
    found[STOPPING_METRES] = vec3_distance(from, course_motion(self).position);
    reach_speed(self, 100);
    found[TOP_SPEED] = speed_of(self);
    assert_int_equal(car_state(self).gear, 5);
    assert_near(course_motion(self).position.x, 0, 2);

    begin(self, rate, mass);
    reach_speed(self, 15);
    self->drive = (rtk_vehicle_input){.throttle = 0.3f, .steer = 1};
    course_run(self, 3);
    found[CORNERING] = -course_motion(self).angular_velocity.y * speed_of(self);
    assert_at_least(quat_rotate(course_motion(self).rotation, vec3(0, 1, 0)).y, 0.98);
    print_message("%3u Hz, %4g kg: 25 m/s in %.2f s; top %.2f m/s; stops in %.2f m; corners at %.2f m/s2\n", rate,
                  (double)mass, (double)found[SECONDS_TO_25], (double)found[TOP_SPEED], (double)found[STOPPING_METRES],
                  (double)found[CORNERING]);
}

static void handling_holds_at_any_mass_and_tick_rate(void **state) {
    float usual[MEASURES], light[MEASURES], slow[MEASURES], fast[MEASURES];
    measure(*state, 64, 1000, usual);
    measure(*state, 64, 1, light);
    measure(*state, 30, 1000, slow);
    measure(*state, 128, 1000, fast);
    assert_between(usual[SECONDS_TO_25], 3, 7);
    assert_between(usual[TOP_SPEED], 38, 40.1);
    assert_between(usual[STOPPING_METRES], 25 * 25 / (2 * 1.3 * 9.81) * 0.9, 30);
    assert_between(usual[CORNERING], 8, 1.3 * 9.81);
    for (int i = 0; i < MEASURES; i++) {
        assert_near(light[i] / usual[i], 1, 0.005);
        assert_near(slow[i] / usual[i], 1, 0.05);
        assert_near(fast[i] / usual[i], 1, 0.05);
    }
}

static void on_ice_the_wheels_spin_and_grip_limits_it(void **state) {
    course *self = *state;
    rtk_entity_def def = car_def(vec3(0, 1, 0), 1000);
    rtk_vehicle_def options = *def.vehicle;
    options.grip = 0.1f;
    def.vehicle = &options;
    add_car(self, &def);
    self->drive.throttle = 1;
    course_run(self, 2);
    assert_between(speed_of(self), 1.7, 2 * 0.1 * 9.81);
    assert_at_least(car_state(self).wheel_speeds[0], 10);
}

static void backward_throttle_brakes_then_reverses_and_the_handbrake_locks_the_rear(void **state) {
    course *self = *state;
    begin(self, 64, 1000);
    reach_speed(self, 15);
    self->drive = (rtk_vehicle_input){.handbrake = true};
    course_run(self, 0.5f);
    assert_near(car_state(self).wheel_speeds[2], 0, 0.01);
    assert_at_least(car_state(self).wheel_speeds[0], 8);
    self->drive = (rtk_vehicle_input){.throttle = -1};
    course_run(self, 0.25f);
    assert_at_least(car_state(self).gear, 1);
    course_run(self, 2);
    assert_int_equal(car_state(self).gear, -1);
    assert_at_least(course_motion(self).velocity.z, 5);
}

static void park_on_slope(course *self, uint32_t rate) {
    course_open(self, rate);
    course_slope(self, 0, 15);
    rtk_entity_def def = car_def(vec3(20, 6.3f, 0), 1000);
    def.rotation = quat_mul(rtk_quat_from_vector(vec3(0, 0, 0.26f)), rtk_quat_from_vector(vec3(0, 0.8f, 0)));
    add_car(self, &def);
    course_run(self, 2);
    assert_true(car_state(self).asleep);
    assert_near(course_motion(self).position.x, 20, 0.2);
    assert_ok(rtk_despawn(self->world, rtk_find(self->world, "Slope")));
    course_run(self, 8);
    assert_at_most(course_motion(self).position.y, 1);
    assert_true(car_state(self).asleep);
    self->drive.throttle = 1;
    course_run(self, 0.5f);
    assert_at_least(speed_of(self), 2);
}

static void it_parks_on_a_slope_sleeps_and_notices_its_ground(void **state) {
    static const uint32_t RATES[] = {20, 30, 64, 128};
    for (size_t i = 0; i < sizeof RATES / sizeof *RATES; i++) park_on_slope(*state, RATES[i]);
}

static void it_rides_a_moving_deck(void **state) {
    course *self = *state;
    rtk_entity_def deck = block_def("Deck", vec3(0, 2, 0), vec3(10, 1, 10));
    deck.body = RTK_BODY_KINEMATIC;
    const rtk_entity ferry = course_spawn(self, &deck);
    const rtk_entity_def def = car_def(vec3(0, 3.4f, 0), 1000);
    add_car(self, &def);
    assert_ok(rtk_set_velocity(self->world, ferry, vec3(1, 0, 0.4f)));
    course_run(self, 5);
    assert_vec3_near(course_motion(self).position, vec3(5, 3.15f, 2), 0.25);
}

static void its_wheels_touch_the_ground_steer_and_spin(void **state) {
    course *self = *state;
    begin(self, 64, 1000);
    self->drive = (rtk_vehicle_input){.throttle = 0.2f, .steer = 1};
    course_run(self, 2);
    rtk_wheel wheels[RTK_MAX_WHEELS];
    assert_int_equal(rtk_vehicle_wheels(self->world, self->car, wheels), 4);
    const rtk_motion chassis = course_motion(self);
    for (int i = 0; i < 4; i++) {
        assert_near(chassis.position.y + quat_rotate(chassis.rotation, wheels[i].position).y, 0.35, 0.005);
        assert_near(rtk_quat_to_vector(wheels[i].rotation).y, i < 2 ? -32 * PI / 180 : 0, 0.001);
        assert_near(wheels[i].spin * 0.35f / speed_of(self), 1, 0.4);
    }
}

static rtk_vehicle_input input_at(int tick) {
    if (tick > 380) return (rtk_vehicle_input){.brake = 1};
    return (rtk_vehicle_input){.throttle = tick < 230 ? 1 : -1,
                               .steer = 0.4f * (float)rtk_sin(tick / 15.0),
                               .handbrake = tick > 200 && tick < 220};
}

static void it_replays_bit_for_bit_from_the_sync_state_of_any_tick(void **state) {
    enum { TICKS = 560, REPLAYED = 30 };
    static rtk_vehicle_state taken[TICKS];
    course *self = *state;
    course_block(self, "Bump", vec3(0, 0, 890), vec3(30, 0.2f, 1));
    const rtk_entity_def def = car_def(vec3(0, 1, 900), 1000);
    self->car = course_spawn(self, &def);
    for (int tick = 0; tick < TICKS; tick++) {
        taken[tick] = car_state(self);
        self->drive = input_at(tick);
        course_tick(self);
    }
    assert_true(taken[200].gear > 1 && taken[380].gear == -1 && taken[TICKS - 1].asleep);
    for (int from = 0; from < TICKS; from++) {
        assert_ok(rtk_vehicle_apply_sync_state(self->world, self->car, &taken[from]));
        for (int tick = from; tick < from + REPLAYED && tick < TICKS; tick++) {
            const rtk_vehicle_state now = car_state(self), *then = &taken[tick];
            assert_same_motion(&now.motion, &then->motion);
            assert_memory_equal(now.wheel_speeds, then->wheel_speeds, sizeof now.wheel_speeds);
            assert_true(now.gear == then->gear && now.steering == then->steering && now.asleep == then->asleep);
            self->drive = input_at(tick);
            course_tick(self);
        }
    }
}

static void bad_options_and_states_are_refused_by_name(void **state) {
    course *self = *state;
    const rtk_error *error = rtk_last_error(self->world);
    rtk_entity_def def = car_def(vec3(0, 1, 0), 1);
    rtk_vehicle_def options = *def.vehicle;
    def.vehicle = &options;
    options.gears[3] = 9;
    assert_int_equal(rtk_spawn(self->world, &def, NULL), RTK_INVALID);
    assert_mentions(error->message, "Car: vehicle.gears must fall");
    options.wheel_count = 9;
    assert_int_equal(rtk_spawn(self->world, &def, NULL), RTK_INVALID);
    assert_mentions(error->message, "vehicle.wheels is 9; use 1 to 8");
    begin(self, 64, 1);
    rtk_vehicle_state broken = car_state(self);
    broken.gear = 6;
    assert_int_equal(rtk_vehicle_apply_sync_state(self->world, self->car, &broken), RTK_INVALID);
    assert_mentions(rtk_last_error(self->world)->message, "gear is 6; use 1 to 5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(handling_holds_at_any_mass_and_tick_rate),
        COURSE_TEST(on_ice_the_wheels_spin_and_grip_limits_it),
        COURSE_TEST(backward_throttle_brakes_then_reverses_and_the_handbrake_locks_the_rear),
        COURSE_TEST(it_parks_on_a_slope_sleeps_and_notices_its_ground),
        COURSE_TEST(it_rides_a_moving_deck),
        COURSE_TEST(its_wheels_touch_the_ground_steer_and_spin),
        COURSE_TEST(it_replays_bit_for_bit_from_the_sync_state_of_any_tick),
        COURSE_TEST(bad_options_and_states_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
