/* A character stands still on a dynamic body that carries it, for as long as its grip holds. */
#include "course.h"
#include "peer/peer.h"

static const uint32_t RATES[] = {20, 30, 64, 128};

static rtk_character_state hero_state(const course *self) {
    rtk_character_state state;
    assert_ok(rtk_character_get_sync_state(self->world, self->hero, &state));
    return state;
}

/* Where its feet are, in the carrier's space and seen from above. */
static rtk_vec3 place_on(const course *self, rtk_entity carrier) {
    const rtk_motion deck = rtk_get_motion(self->world, carrier);
    const rtk_vec3 feet = vec3_sub(course_motion(self).position, vec3(0, 0.8f, 0));
    const rtk_vec3 place = quat_rotate(quat_inverse(deck.rotation), vec3_sub(feet, deck.position));
    return vec3(place.x, 0, place.z);
}

static float furthest_from(course *self, rtk_entity carrier, rtk_vec3 start, float seconds) {
    float furthest = 0;
    for (int ticks = (int)(seconds * (float)self->rate); ticks > 0; ticks--) {
        course_tick(self);
        furthest = float_max(furthest, vec3_distance(place_on(self, carrier), start));
    }
    return furthest;
}

static void board_truck(course *self, rtk_vec3 size, float mass, rtk_vec3 seat) {
    course_block(self, "Field", vec3(0, -0.5f, 0), vec3(2000, 1, 400));
    rtk_entity_def def = car_def(vec3(0, 1, 0), mass);
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = size};
    self->car = course_spawn(self, &def);
    def = hero_def(vec3(seat.x, 2.3f, seat.z), 70);
    self->hero = course_spawn(self, &def);
    course_run(self, 3);
}

static void a_passenger_keeps_its_place_through_full_throttle_turns_and_braking(void **state) {
    static const struct {
        rtk_vec3 size;
        float mass;
        rtk_vec3 seat;
    } TRUCKS[] = {{{2.5f, 0.6f, 6}, 3000, {0, 0, 0}},
                  {{1.8f, 0.6f, 4}, 600, {0.4f, 0, 1.2f}},
                  {{3, 0.8f, 12}, 20000, {-1, 0, -4}}};
    static const rtk_vehicle_input LEGS[] = {{.throttle = 1}, {.throttle = 1},  {.throttle = 0.3f, .steer = 0.5f},
                                             {.brake = 1},    {.throttle = -1}, {.throttle = 1, .steer = -1},
                                             {.brake = 1}};
    course *self = *state;
    for (size_t i = 0; i < COUNT_OF(RATES); i++)
        for (size_t j = 0; j < COUNT_OF(TRUCKS); j++) {
            course_open(self, RATES[i]);
            board_truck(self, TRUCKS[j].size, TRUCKS[j].mass, TRUCKS[j].seat);
            assert_true(hero_state(self).asleep && rtk_is_asleep(self->world, self->car));
            const rtk_vec3 start = place_on(self, self->car);
            float slid = 0, fastest = 0;
            for (size_t leg = 0; leg < COUNT_OF(LEGS); leg++) {
                self->drive = LEGS[leg];
                slid = float_max(slid, furthest_from(self, self->car, start, 2.5f));
                fastest = float_max(fastest, vec3_length(course_motion(self).velocity));
            }
            print_message("%3u Hz, %5g kg, up to %.0f m/s: slid %.1f mm\n", self->rate, (double)TRUCKS[j].mass,
                          (double)fastest, (double)slid * 1000);
            assert_at_least(fastest, 20);
            assert_at_most(slid, 0.03);
            course_run(self, 3);
            assert_true(hero_state(self).asleep && rtk_is_asleep(self->world, self->car));
        }
}

static void a_passenger_walks_and_jumps_as_on_firm_ground(void **state) {
    course *self = *state;
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        course_open(self, RATES[i]);
        board_truck(self, vec3(3, 0.6f, 12), 10000, vec3(0, 0, 3));
        const rtk_vec3 start = place_on(self, self->car);
        self->drive.throttle = 1;
        self->move.direction.z = -1;
        course_run(self, 2);
        self->move.direction.z = 0;
        course_run(self, 1);
        assert_near(place_on(self, self->car).z - start.z, -4, 0.05);

        course_run(self, 20); /* To its top speed. */
        const rtk_vec3 take_off = place_on(self, self->car);
        self->move.jump = true;
        course_run(self, 0.5f);
        assert_false(hero_state(self).on_ground);
        assert_at_most(furthest_from(self, self->car, take_off, 1.5f), 0.15);
        assert_true(hero_state(self).on_ground);
    }
}

static const float RAFT_MASS = 500;
static rtk_vec3 raft_acceleration;

static void push_raft(course *self) {
    const rtk_vec3 force = vec3_scale(raft_acceleration, RAFT_MASS);
    assert_ok(rtk_body_add_force(self->world, rtk_find(self->world, "Raft"), force));
}

static rtk_entity board_raft(course *self, uint32_t rate, float grip) {
    course_open(self, rate);
    rtk_entity_def def = crate_def("Raft", vec3(0, 2, 0));
    def.shape.size = vec3(40, 0.5f, 40);
    def.mass = RAFT_MASS;
    def.locks = RTK_LOCK_Y | RTK_LOCK_TURN_X | RTK_LOCK_TURN_Z;
    def.linear_damping = def.angular_damping = 0;
    const rtk_entity raft = course_spawn(self, &def);
    def = hero_def(vec3(2, 3.1f, 0), 70);
    rtk_character_def options = *def.character;
    if (grip >= 0) options.grip = grip;
    def.character = &options;
    self->hero = course_spawn(self, &def);
    course_run(self, 1.5f);
    return raft;
}

static float slide_on_raft(course *self, uint32_t rate, float grip, float gravities) {
    const rtk_entity raft = board_raft(self, rate, grip);
    raft_acceleration = vec3_scale(vec3(0.6f, 0, 0.8f), gravities * 9.81f);
    self->step = push_raft;
    return furthest_from(self, raft, place_on(self, raft), 2);
}

static void it_slips_only_past_its_grip(void **state) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        assert_at_most(slide_on_raft(*state, RATES[i], -1, 0.002f), 0.005);
        assert_at_most(slide_on_raft(*state, RATES[i], -1, 1.4f), 0.005);
        assert_at_least(slide_on_raft(*state, RATES[i], -1, 2), 1);
        assert_at_most(slide_on_raft(*state, RATES[i], 3, 2.8f), 0.005);
        assert_at_least(slide_on_raft(*state, RATES[i], 0.2f, 0.7f), 1);
    }
}

static void it_stays_put_for_a_minute_on_a_raft_that_drifts_and_spins(void **state) {
    course *self = *state;
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        const rtk_entity raft = board_raft(self, RATES[i], -1);
        const rtk_vec3 start = place_on(self, raft);
        assert_ok(rtk_set_velocity(self->world, raft, vec3(0.05f, 0, 0.02f)));
        assert_ok(rtk_set_angular_velocity(self->world, raft, vec3(0, 0.01f, 0)));
        course_tick(self);
        for (int push = 1; push <= 20; push++) {
            assert_ok(rtk_set_angular_velocity(self->world, raft, vec3(0, 0.025f * (float)push, 0)));
            assert_at_most(furthest_from(self, raft, start, 3), 0.01);
        }
    }
}

static void a_crash_throws_the_passenger_forward(void **state) {
    course *self = *state;
    course_block(self, "Barrier", vec3(0, 0.5f, -62), vec3(20, 1, 4));
    board_truck(self, vec3(2.5f, 0.6f, 6), 3000, vec3_zero());
    self->drive.throttle = 1;
    assert_at_most(furthest_from(self, self->car, place_on(self, self->car), 3), 0.03);
    course_run(self, 3);
    assert_at_most(place_on(self, self->car).z, -2);
}

static void weave(course *self) {
    const double tick = (double)rtk_current_tick(self->world);
    self->drive = (rtk_vehicle_input){.throttle = 1, .steer = 0.3f * (float)rtk_sin(tick / 30)};
    self->move.direction.z = 0.3f * (float)rtk_sin(tick / 20);
}

static void a_ride_replays_ten_ticks_at_every_tick(void **state) {
    course *self = *state;
    course_start(self, 64, true);
    board_truck(self, vec3(2.5f, 0.6f, 6), 3000, vec3_zero());
    self->step = weave;
    course_run(self, 0.25f);
    rtk_rollback found;
    rtk_error error;
    for (int tick = 0; tick < 300; tick++) {
        course_tick(self);
        if (!check_replay(&self->peer->ticker, 10, &self->peer->check_scratch, &found, &error))
            fail_msg("%s", error.message);
    }
    assert_at_least(vec3_length(hero_state(self).ground_velocity), 15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(a_passenger_keeps_its_place_through_full_throttle_turns_and_braking),
        COURSE_TEST(a_passenger_walks_and_jumps_as_on_firm_ground),
        COURSE_TEST(it_slips_only_past_its_grip),
        COURSE_TEST(it_stays_put_for_a_minute_on_a_raft_that_drifts_and_spins),
        COURSE_TEST(a_crash_throws_the_passenger_forward),
        COURSE_TEST(a_ride_replays_ten_ticks_at_every_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
