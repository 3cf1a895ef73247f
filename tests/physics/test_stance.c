/* Characters that crouch, and characters and tyres on slippery ground. */
#include "things.h"

static const float STANDING = 0.8f, CROUCHED = 0.52f; /* The origin's height, by the default options. */

static void add_hero(course *self, rtk_vec3 position) {
    const rtk_entity_def def = hero_def(position, 70);
    self->hero = course_spawn(self, &def);
    course_run(self, 1);
}

static rtk_character_state hero_state(const course *self) {
    rtk_character_state state;
    assert_ok(rtk_character_get_sync_state(self->world, self->hero, &state));
    return state;
}

static float head_height(const course *self) {
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.origin = vec3_add(course_motion(self).position, vec3(0, 3, 0));
    query.translation = vec3(0, -3, 0);
    rtk_hit hit;
    assert_ok(rtk_cast(self->world, &query, &hit));
    assert_int_equal(hit.entity, self->hero);
    return hit.point.y;
}

static void a_crouch_lowers_the_head_and_the_speed_and_leaves_the_feet(void **state) {
    course *self = *state;
    add_hero(self, vec3(0, STANDING, 0));
    assert_near(head_height(self), 1.4, 0.005);
    self->move = (rtk_character_input){{1, 0, 0}, .run = true, .crouch = true};
    for (int i = 0; i < 128; i++) {
        course_tick(self);
        assert_true(hero_state(self).on_ground && hero_state(self).crouched);
        assert_near(course_motion(self).position.y, CROUCHED, 0.005);
    }
    assert_near(head_height(self), 0.6 * 1.4, 0.005);
    assert_near(course_motion(self).velocity.x, 1, 0.01);
    self->move.crouch = false;
    course_tick(self);
    assert_near(head_height(self), 1.4, 0.005);
}

static void it_stays_down_under_a_ceiling_at_any_tick_rate(void **state) {
    course *self = *state;
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        course_start(self, RATES[i], true);
        course_block(self, "Ceiling", vec3(2, 2, 0), vec3(2, 2, 4));
        add_hero(self, vec3(0, STANDING, 0));
        self->move.direction = vec3(1, 0, 0);
        course_run(self, 1.5f);
        assert_at_most(course_motion(self).position.x, 0.75);
        self->move.crouch = true;
        course_run(self, 1);
        self->move.crouch = false;
        for (uint32_t tick = 0; tick < 3 * RATES[i]; tick++) {
            course_tick(self);
            const rtk_vec3 at = course_motion(self).position;
            if (at.x < 3.2f || at.x > 3.4f) assert_int_equal(hero_state(self).crouched, at.x < 3.2f);
            assert_near(at.y, hero_state(self).crouched ? CROUCHED : STANDING, 0.03);
        }
        assert_at_least(course_motion(self).position.x, 4);
        assert_replays_held(self);
    }
}

static void a_sleeper_gets_up_when_its_ceiling_goes_and_a_wall_is_no_ceiling(void **state) {
    course *self = *state;
    course_block(self, "Wall", vec3(1.3f, 2, 0), vec3(2, 4, 4));
    self->move = (rtk_character_input){{1, 0, 0}, .crouch = true};
    add_hero(self, vec3(0, STANDING, 0));
    const rtk_entity lid = course_block(self, "Lid", vec3(0, 1.45f, 0), vec3(2, 0.2f, 2));
    self->move = (rtk_character_input){0};
    course_run(self, 2);
    assert_true(hero_state(self).crouched && hero_state(self).asleep);
    assert_ok(rtk_despawn(self->world, lid));
    course_tick(self);
    assert_false(hero_state(self).crouched);
    assert_near(course_motion(self).position.y, STANDING, 0.005);
}

static void a_sync_state_carries_the_crouch(void **state) {
    course *self = *state;
    self->move.crouch = true;
    add_hero(self, vec3(0, STANDING, 0));
    const rtk_character_state low = hero_state(self);
    self->move.crouch = false;
    course_run(self, 1);
    assert_ok(rtk_character_apply_sync_state(self->world, self->hero, &low));
    assert_near(head_height(self), 0.6 * 1.4, 0.005);
}

static void lay_floor(course *self, float friction) {
    course_open(self, 64);
    assert_ok(rtk_set_friction(self->world, rtk_find(self->world, "Floor"), friction));
}

static rtk_motion walk_on(course *self, float friction, float seconds) {
    lay_floor(self, friction);
    add_hero(self, vec3(0, STANDING, 0));
    self->move.direction = vec3(1, 0, 0);
    course_run(self, seconds);
    return course_motion(self);
}

static void a_tenth_of_the_friction_takes_ten_times_as_long_to_start_and_stop(void **state) {
    course *self = *state;
    const rtk_motion usual = walk_on(self, 0.5f, 0.35f), rough = walk_on(self, 2, 0.35f);
    assert_near(usual.velocity.x, 1.8, 0.02);
    assert_same_motion(&usual, &rough);
    assert_near(walk_on(self, 0.05f, 3.5f).velocity.x, 1.8, 0.02);
    self->move.direction = vec3_zero();
    course_run(self, 3.5f);
    assert_near(course_motion(self).velocity.x, 0.18, 0.02);
}

static void a_sleeper_slides_once_its_slope_freezes(void **state) {
    course *self = *state;
    course_slope(self, 0, 20);
    add_hero(self, vec3(30, 12, 0));
    course_run(self, 2);
    assert_true(hero_state(self).asleep);
    const rtk_entity slope = rtk_find(self->world, "Slope");
    assert_ok(rtk_set_friction(self->world, slope, 0.3f));
    course_run(self, 1);
    assert_true(hero_state(self).asleep);
    assert_ok(rtk_set_friction(self->world, slope, 0));
    course_run(self, 1);
    assert_near(vec3_length(course_motion(self).velocity), 9.81 * sin(20 * PI / 180), 0.1);
}

static void an_icy_platform_leaves_its_rider_behind(void **state) {
    course *self = *state;
    rtk_entity_def def = block_def("Deck", vec3(0, 1, 0), vec3(40, 0.2f, 40));
    def.body = RTK_BODY_KINEMATIC;
    def.friction = 0;
    const rtk_entity deck = course_spawn(self, &def);
    add_hero(self, vec3(0, 1.1f + STANDING, 0));
    assert_ok(rtk_set_velocity(self->world, deck, vec3(3, 1, 0)));
    course_run(self, 1);
    assert_near(course_motion(self).position.x, 0, 0.01);
    assert_near(course_motion(self).position.y, 2.1f + STANDING, 0.02);
}

static float braking_on(course *self, float friction) {
    lay_floor(self, 0.5f);
    rtk_entity_def def = car_def(vec3(0, 1, 0), 1000);
    def.linear_damping = 0;
    self->car = course_spawn(self, &def);
    self->drive.throttle = 1;
    course_run(self, 4);
    assert_ok(rtk_set_friction(self->world, rtk_find(self->world, "Floor"), friction));
    self->drive = (rtk_vehicle_input){.brake = 1};
    course_run(self, 0.25f);
    const float before = course_motion(self).velocity.z;
    course_run(self, 0.5f);
    return 2 * (course_motion(self).velocity.z - before);
}

static void tyres_brake_with_their_share_of_grip(void **state) {
    course *self = *state;
    assert_near(braking_on(self, 0.05f), 0.1 * 1.3 * 9.81, 0.05);
    assert_near(braking_on(self, 0.25f), 0.5 * 1.3 * 9.81, 0.25);
    const float usual = braking_on(self, 0.5f);
    assert_at_least(usual, 10);
    assert_near(braking_on(self, 1), usual, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(a_crouch_lowers_the_head_and_the_speed_and_leaves_the_feet),
        COURSE_TEST(it_stays_down_under_a_ceiling_at_any_tick_rate),
        COURSE_TEST(a_sleeper_gets_up_when_its_ceiling_goes_and_a_wall_is_no_ceiling),
        COURSE_TEST(a_sync_state_carries_the_crouch),
        COURSE_TEST(a_tenth_of_the_friction_takes_ten_times_as_long_to_start_and_stop),
        COURSE_TEST(a_sleeper_slides_once_its_slope_freezes),
        COURSE_TEST(an_icy_platform_leaves_its_rider_behind),
        COURSE_TEST(tyres_brake_with_their_share_of_grip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
