/* A value that the game gives does what it says. Where it can't, the call is refused, or the log says so. */
#include "course.h"

static void a_body_stays_awake_for_all_of_a_long_sleep_seconds(void **state) {
    match *game = *state;
    game->def.sleep_seconds = 30;
    game->def.tick_rate = 20;
    rtk_entity_def crate = crate_def("Crate", vec3(5, 0.25f, 0));
    crate.view = RTK_VIEW_PREDICTED;
    match_add(game, &crate);
    const node *server = match_serve(game, RTK_SERVER), *client = match_join(game);
    match_run_to(game, game->def.first_tick + 29 * (rtk_tick)game->def.tick_rate);
    assert_false(rtk_is_asleep(server->world, node_find(server, "Crate")));
    assert_false(rtk_is_asleep(client->world, node_find(client, "Crate")));
    match_run(game, 2);
    assert_true(rtk_is_asleep(server->world, node_find(server, "Crate")));
    assert_true(rtk_is_asleep(client->world, node_find(client, "Crate")));
    assert_int_equal(node_stats(client).rollbacks, 0);
}

static rtk_joint_def joint_with_limits(rtk_joint_kind kind, float low, float high) {
    rtk_joint_def joint;
    rtk_joint_def_init(&joint, sizeof joint);
    joint.kind = kind;
    joint.low = low;
    joint.high = high;
    return joint;
}

static rtk_entity hang(course *self, const rtk_joint_def *joint) {
    course_open(self, 64);
    rtk_entity_def lamp = crate_def("Lamp", vec3(0, 5, 0));
    lamp.joint = joint;
    lamp.angular_damping = 10;
    return course_spawn(self, &lamp);
}

/* The lamp is `a` and the world is `b`, so the joint's own angle is the negative of this. */
static float angle_under_torque(course *self, rtk_entity lamp, rtk_vec3 axis) {
    for (int tick = 0; tick < 3 * 64; tick++) {
        assert_ok(rtk_body_add_torque(self->world, lamp, axis));
        course_tick(self);
    }
    const rtk_quat turn = rtk_get_motion(self->world, lamp).rotation;
    return 2 * atan2f(vec3_dot(vec3(turn.x, turn.y, turn.z), axis), turn.w);
}

static void a_ball_joint_swings_and_twists_within_its_limits(void **state) {
    const rtk_joint_def joint = joint_with_limits(RTK_JOINT_BALL, -0.6f, 0.2f);
    const struct {
        rtk_vec3 axis;
        float radians;
    } cases[] = {{{0, 1, 0}, 0.6f}, {{0, -1, 0}, 0.2f}, {{1, 0, 0}, 0.6f}, {{-0.6f, 0, 0.8f}, 0.6f}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_near(angle_under_torque(*state, hang(*state, &joint), cases[i].axis), cases[i].radians, 0.05);
    const rtk_joint_def locked = joint_with_limits(RTK_JOINT_BALL, 0, 0);
    assert_near(angle_under_torque(*state, hang(*state, &locked), vec3(1, 0, 0)), 0, 0.05);
}

static void a_hinge_opens_past_half_a_turn(void **state) {
    const rtk_joint_def joint = joint_with_limits(RTK_JOINT_HINGE, -4, 0.5f);
    assert_near(angle_under_torque(*state, hang(*state, &joint), vec3(0, 1, 0)), 4, 0.05);
}

static void a_joint_that_was_read_can_be_set_again_as_it_was(void **state) {
    course *self = *state;
    for (rtk_joint_kind kind = RTK_JOINT_FIXED; kind <= RTK_JOINT_DISTANCE; kind++) {
        rtk_joint_def joint = joint_with_limits(kind, 1, -1);
        const rtk_entity lamp = hang(self, &joint);
        assert_ok(rtk_get_joint(self->world, lamp, &joint, sizeof joint));
        assert_ok(rtk_set_joint(self->world, lamp, &joint));
        if (kind == RTK_JOINT_BALL) assert_true(fabsf(angle_under_torque(self, lamp, vec3(0.3f, 0, 0))) > 0.2f);
    }
}

static void assert_refused(const course *self, rtk_result result, const char *words) {
    assert_int_equal(result, RTK_INVALID);
    assert_mentions(rtk_last_error(self->world)->message, words);
}

static void a_joint_that_would_ignore_a_value_is_refused(void **state) {
    course *self = *state;
    const rtk_entity lamp = hang(self, NULL);
    rtk_joint_def joint = joint_with_limits(RTK_JOINT_FIXED, -1, 1);
    assert_refused(self, rtk_set_joint(self->world, lamp, &joint), "Lamp: a fixed joint has no limits");
    joint = joint_with_limits(RTK_JOINT_HINGE, -45, 45);
    assert_refused(self, rtk_set_joint(self->world, lamp, &joint), "in radians");
    joint = joint_with_limits(RTK_JOINT_BALL, 0, 4);
    assert_refused(self, rtk_set_joint(self->world, lamp, &joint), "in radians");
}

/* Where a ray from `origin` toward the hero's middle meets it. */
static rtk_vec3 surface_from(const course *self, rtk_vec3 offset) {
    rtk_query ray;
    rtk_query_init(&ray, sizeof ray);
    ray.origin = vec3_add(course_motion(self).position, offset);
    ray.translation = vec3_scale(offset, -1);
    rtk_hit hit;
    assert_ok(rtk_cast(self->world, &ray, &hit));
    assert_int_equal(hit.entity, self->hero);
    return hit.point;
}

static void a_character_takes_its_height_and_its_width_from_their_own_axes(void **state) {
    course *self = *state;
    const rtk_entity_def hero = hero_def(vec3(0, 1, 0), 80);
    self->hero = course_spawn(self, &hero);
    course_run(self, 1);
    const float height = surface_from(self, vec3(0, 5, 0)).y, radius = surface_from(self, vec3(5, 0, 0)).x;
    const rtk_vec3 scales[] = {{1, 0.6f, 1}, {1, 1, 1}, {1, 1.5f, 1}, {0.5f, 1, 0.5f}, {1.5f, 1, 1.5f}};
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        assert_ok(rtk_set_scale(self->world, self->hero, scales[i]));
        course_run(self, 2);
        assert_near(surface_from(self, vec3(0, 5, 0)).y, height * scales[i].y, 0.02);
        assert_near(surface_from(self, vec3(5, 0, 0)).x - course_motion(self).position.x, radius * scales[i].x, 0.01);
    }
    assert_ok(rtk_set_scale(self->world, self->hero, vec3(1, 0.25f, 1)));
    course_run(self, 2);
    assert_near(surface_from(self, vec3(0, 5, 0)).y, height / 4, 0.02);
}

static void an_oval_character_is_refused(void **state) {
    course *self = *state;
    const rtk_entity_def def = hero_def(vec3(0, 1, 0), 80);
    assert_refused(self, rtk_set_scale(self->world, course_spawn(self, &def), vec3(0.5f, 1, 1)), "equal on x and z");
}

static void a_squashed_sphere_rests_lower(void **state) {
    course *self = *state;
    rtk_entity_def def = crate_def("Ball", vec3(0, 1, 0));
    def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 1};
    const rtk_entity ball = course_spawn(self, &def);
    assert_ok(rtk_set_scale(self->world, ball, vec3(1, 0.5f, 1)));
    course_run(self, 2);
    assert_near(rtk_get_motion(self->world, ball).position.y, 0.5, 0.03);
}

static void a_field_option_that_its_type_cannot_use_is_refused(void **state) {
    match *game = *state;
    rtk_component extra;
    rtk_error error;
    assert_ok(rtk_schema_add_component(game->schema, "Extra", sizeof(rtk_quat), &extra, NULL));
    rtk_field_def field;
    rtk_field_def_init(&field, sizeof field, "count", RTK_FIELD_INT, 0);
    field.precision = 5;
    assert_int_equal(rtk_schema_add_field(game->schema, extra, &field, &error), RTK_INVALID);
    assert_mentions(error.message, "Extra.count has a precision");
    rtk_field_def_init(&field, sizeof field, "wait", RTK_FIELD_TIMER, 0);
    field.max = 5;
    assert_int_equal(rtk_schema_add_field(game->schema, extra, &field, &error), RTK_INVALID);
    assert_mentions(error.message, "Extra.wait has a min or max");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_body_stays_awake_for_all_of_a_long_sleep_seconds),
        COURSE_TEST(a_ball_joint_swings_and_twists_within_its_limits),
        COURSE_TEST(a_hinge_opens_past_half_a_turn),
        COURSE_TEST(a_joint_that_was_read_can_be_set_again_as_it_was),
        COURSE_TEST(a_joint_that_would_ignore_a_value_is_refused),
        COURSE_TEST(a_character_takes_its_height_and_its_width_from_their_own_axes),
        COURSE_TEST(a_squashed_sphere_rests_lower),
        COURSE_TEST(an_oval_character_is_refused),
        MATCH_TEST(a_field_option_that_its_type_cannot_use_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
