/* Sliders, cones, motors, springs and breaking joints, measured against physics. Every tick is also replayed. */
#include "joints.h"

static const float GRAVITY = 9.81f;
static const rtk_joint_kind DRIVEN[] = {RTK_JOINT_HINGE, RTK_JOINT_SLIDER, RTK_JOINT_CONE};

static rtk_entity hang_at_rate(course *self, const rtk_joint_def *joint, float gravity_scale, uint32_t rate) {
    assert_replays_held(self);
    course_start(self, rate, true);
    rtk_entity_def def = load_def("Load", vec3(0, 20, 0), joint);
    def.gravity_scale = gravity_scale;
    return course_spawn(self, &def);
}

static rtk_entity hang(course *self, const rtk_joint_def *joint, float gravity_scale) {
    return hang_at_rate(self, joint, gravity_scale, 64);
}

static void push_for(course *self, rtk_entity load, rtk_vec3 force, rtk_vec3 torque, float seconds) {
    for (int tick = 0; tick < (int)(seconds * (float)self->rate); tick++) {
        assert_ok(rtk_body_add_force(self->world, load, force));
        assert_ok(rtk_body_add_torque(self->world, load, torque));
        course_tick(self);
    }
}

static float rate_of(const course *self, rtk_entity load, rtk_joint_kind kind) {
    const rtk_motion motion = rtk_get_motion(self->world, load);
    return kind == RTK_JOINT_SLIDER ? motion.velocity.y : motion.angular_velocity.y;
}

static float tilt_of(const course *self, rtk_entity load) {
    return acosf(fminf(quat_rotate(rtk_get_motion(self->world, load).rotation, vec3(0, 1, 0)).y, 1));
}

static int check_replays_and_close(void **state) {
    assert_replays_held(*state);
    return course_teardown(state);
}

static void a_slider_moves_along_its_axis_alone_and_between_its_limits(void **state) {
    course *self = *state;
    rtk_joint_def joint = joint_def(RTK_JOINT_SLIDER);
    joint.low = -2, joint.high = 0.5f;
    const rtk_entity load = hang(self, &joint, 1);
    push_for(self, load, vec3(50, 0, 50), vec3(5, 5, 5), 2);
    assert_vec3_near(place_of(self, load), vec3(0, 18, 0), 0.01);
    assert_near(rtk_joint_position(self->world, load), -2, 0.01);
    assert_at_most(quat_angle_between(rtk_get_motion(self->world, load).rotation, quat_identity()), 0.01);
    push_for(self, load, vec3(0, 200, 0), vec3_zero(), 2);
    assert_near(rtk_joint_position(self->world, load), 0.5, 0.01);
}

static void a_cone_swings_and_twists_within_separate_limits(void **state) {
    course *self = *state;
    rtk_joint_def joint = joint_def(RTK_JOINT_CONE);
    joint.swing = 0.4f, joint.low = -0.2f, joint.high = 0.9f;
    for (int way = -1; way <= 1; way += 2) {
        rtk_entity load = hang(self, &joint, 0);
        push_for(self, load, vec3_zero(), vec3(0, (float)way, 0), 2);
        assert_near(rtk_joint_position(self->world, load), way > 0 ? 0.9 : -0.2, 0.02);
        load = hang(self, &joint, 0);
        push_for(self, load, vec3_zero(), way > 0 ? vec3(1, 0, 0) : vec3(-0.6f, 0, 0.8f), 2);
        assert_near(tilt_of(self, load), 0.4, 0.02);
    }
}

static void a_motor_keeps_its_speed_even_below_that_of_sleep(void **state) {
    course *self = *state;
    const float speeds[] = {1.5f, -1, 1 / 32.0f};
    for (size_t i = 0; i < COUNT_OF(DRIVEN) * COUNT_OF(speeds); i++) {
        rtk_joint_def joint = joint_def(DRIVEN[i % 3]);
        joint.motor = (rtk_joint_motor){.speed = speeds[i / 3], .max_force = 1e4f};
        const rtk_entity load = hang(self, &joint, 1);
        course_run(self, 2);
        assert_near(rate_of(self, load, joint.kind), joint.motor.speed, 0.002);
        assert_near(rtk_joint_position(self->world, load), 2 * joint.motor.speed, 0.02);
    }
}

static void a_motor_stalls_at_its_force(void **state) {
    course *self = *state;
    for (size_t i = 0; i < COUNT_OF(DRIVEN); i++) {
        for (int percent = 98; percent <= 102; percent += 4) {
            rtk_joint_def joint = joint_def(DRIVEN[i]);
            joint.motor = (rtk_joint_motor){.speed = 5, .max_force = 20};
            const rtk_entity load = hang(self, &joint, 0);
            const bool slides = joint.kind == RTK_JOINT_SLIDER;
            const rtk_vec3 against = vec3(0, -0.2f * (float)percent, 0);
            push_for(self, load, slides ? against : vec3_zero(), slides ? vec3_zero() : against, 1);
            const float inertia = slides ? 10 : 10 * 0.25f / 6;
            assert_near(rate_of(self, load, joint.kind), (20 + against.y) / inertia, 0.02);
        }
    }
}

static void a_motor_goes_to_its_target_at_its_speed_and_sleeps_there(void **state) {
    course *self = *state;
    for (size_t i = 0; i < 2 * COUNT_OF(DRIVEN); i++) {
        rtk_joint_def joint = joint_def(DRIVEN[i % 3]);
        const bool is_weak = i >= 3;
        joint.motor = (rtk_joint_motor){.speed = 1, .target = 1.5f, .max_force = 500};
        if (is_weak) joint.motor = (rtk_joint_motor){.target = 1.5f, .max_force = i == 4 ? 50.0f : 2.0f};
        const rtk_entity load = hang(self, &joint, is_weak ? 0.0f : 1.0f);
        for (int tick = 1; tick <= 3 * 64; tick++) {
            course_tick(self);
            assert_at_most(rtk_joint_position(self->world, load), 1.51);
            if (tick == 64 && !is_weak) assert_near(rtk_joint_position(self->world, load), 1, 0.02);
        }
        assert_near(rtk_joint_position(self->world, load), 1.5, 0.002);
        assert_true(rtk_is_asleep(self->world, load));
    }
}

static void a_hinge_reaches_a_target_past_half_a_turn(void **state) {
    course *self = *state;
    for (int sprung = 0; sprung < 2; sprung++) {
        rtk_joint_def joint = joint_def(RTK_JOINT_HINGE);
        joint.low = -0.5f, joint.high = 4.5f;
        joint.motor = (rtk_joint_motor){.target = 4, .max_force = 100};
        joint.spring = (rtk_joint_spring){2.0f * (float)sprung, 1};
        const rtk_entity load = hang(self, &joint, 1);
        course_run(self, 2);
        assert_near(rtk_joint_position(self->world, load), 4, 0.01);
    }
}

static void a_stalled_motor_sleeps_until_it_is_changed_or_freed(void **state) {
    course *self = *state;
    rtk_joint_def joint = joint_def(RTK_JOINT_SLIDER);
    joint.low = 0, joint.high = 2;
    joint.motor = (rtk_joint_motor){.speed = 2, .max_force = 300};
    const rtk_entity load = hang(self, &joint, 1), lid = course_block(self, "Lid", vec3(0, 21.75f, 0), vec3_one());
    course_run(self, 2);
    assert_near(rtk_joint_position(self->world, load), 1, 0.03);
    assert_true(rtk_is_asleep(self->world, load));
    assert_ok(rtk_despawn(self->world, lid));
    course_run(self, 2);
    assert_near(rtk_joint_position(self->world, load), 2, 0.002);
    assert_ok(rtk_set_joint_motor(self->world, load, &joint.motor));
    assert_ok(rtk_set_joint(self->world, load, &joint));
    assert_true(rtk_is_asleep(self->world, load));
    joint.motor.speed = -1;
    assert_ok(rtk_set_joint(self->world, load, &joint));
    course_run(self, 1);
    assert_near(rtk_joint_position(self->world, load), 1, 0.02);
    assert_ok(rtk_set_joint_motor(self->world, load, NULL));
    course_run(self, 0.25f);
    assert_near(rate_of(self, load, joint.kind), -1 - GRAVITY / 4, 0.02);
}

/* Over three swings about `rest`. */
static float period_of(course *self, rtk_entity load, float rest) {
    float first = 0, before = rtk_joint_position(self->world, load) - rest;
    for (int tick = 1, crossings = 0; tick < 10 * (int)self->rate; tick++) {
        course_tick(self);
        const float now = rtk_joint_position(self->world, load) - rest;
        if (before > 0 && now <= 0) {
            const float time = ((float)tick + now / (before - now)) / (float)self->rate;
            if (crossings++ == 0) first = time;
            if (crossings == 4) return (time - first) / 3;
        }
        before = now;
    }
    return 0;
}

static void a_spring_has_its_period_wherever_the_mass_is(void **state) {
    course *self = *state;
    for (size_t i = 0; i < 5; i++) {
        rtk_joint_def joint = joint_def(i < 3 ? DRIVEN[i] : i == 3 ? RTK_JOINT_HINGE : RTK_JOINT_DISTANCE);
        joint.spring.frequency = 1;
        if (i == 3) joint.anchor_a = vec3(0.5f, 0, 0);
        if (i == 4) joint.anchor_b = vec3(0, 17, 0);
        const rtk_entity load = hang(self, &joint, 0);
        const bool turns = joint.kind == RTK_JOINT_HINGE || joint.kind == RTK_JOINT_CONE;
        assert_ok((turns ? rtk_set_angular_velocity : rtk_set_velocity)(self->world, load, vec3(0, 3, 0)));
        assert_near(period_of(self, load, i == 4 ? 3.0f : 0.0f), 1, 0.02);
    }
}

static void a_damped_spring_sags_by_its_load_and_sleeps(void **state) {
    course *self = *state;
    rtk_joint_def joint = joint_def(RTK_JOINT_SLIDER);
    joint.spring = (rtk_joint_spring){1, 1};
    const rtk_entity load = hang(self, &joint, 1);
    const float sag = GRAVITY / (4 * (float)(PI * PI));
    for (int tick = 0; tick < 3 * 64; tick++) {
        course_tick(self);
        assert_at_most(-rtk_joint_position(self->world, load), sag + 0.001f);
    }
    assert_near(rtk_joint_position(self->world, load), -sag, 0.005);
    assert_true(rtk_is_asleep(self->world, load));
}

static void a_limp_cone_gets_up_by_a_spring_or_a_motor(void **state) {
    course *self = *state;
    for (int sprung = 0; sprung < 2; sprung++) {
        rtk_joint_def joint = joint_def(RTK_JOINT_CONE);
        joint.anchor_a = vec3(0, -0.5f, 0);
        const rtk_entity load = hang(self, &joint, 1);
        push_for(self, load, vec3(3, 0, 4), vec3(0, 0.1f, 0), 1.5f);
        assert_near(tilt_of(self, load), 1, 0.05);
        assert_ok(sprung ? rtk_set_joint_spring(self->world, load, &(rtk_joint_spring){3, 1})
                         : rtk_set_joint_motor(self->world, load,
                                               &(rtk_joint_motor){.speed = 3, .has_target = true, .max_force = 200}));
        course_run(self, 3);
        assert_at_most(quat_angle_between(rtk_get_motion(self->world, load).rotation, quat_identity()), 0.01);
        assert_true(rtk_is_asleep(self->world, load));
    }
}

static float pull;
static void pull_load(course *self) {
    assert_ok(rtk_body_add_force(self->world, rtk_find(self->world, "Load"), vec3(pull, 0, 0)));
}

static void every_kind_breaks_at_its_force_at_any_tick_rate(void **state) {
    course *self = *state;
    for (int i = 0; i < 2 * RTK_JOINT_CONE; i++) {
        rtk_joint_def joint = joint_def((rtk_joint_kind)(RTK_JOINT_FIXED + i / 2));
        joint.break_force = 300;
        if (joint.kind == RTK_JOINT_DISTANCE) joint.anchor_b = vec3(-2, 20, 0);
        const rtk_entity load = hang_at_rate(self, &joint, 0, i % 2 ? 64 : 20);
        const rtk_broken_joint *broken = NULL;
        self->step = pull_load;
        pull = 275;
        for (int tick = 0; tick < 50 && rtk_broken_joints(self->world, &broken) == 0; tick++) {
            pull += 2;
            course_tick(self);
        }
        self->step = NULL;
        assert_near(pull, 301, 0.01);
        assert_true(broken && broken->holder == load && broken->a == load && !broken->b);
        assert_near(broken ? broken->force : 0.0f, 301, 0.5);
        assert_int_equal(rtk_get_joint(self->world, load, &joint, sizeof joint), RTK_NOT_FOUND);
        push_for(self, load, vec3(10, 0, 0), vec3_zero(), 1);
        assert_near(rtk_get_motion(self->world, load).velocity.x, 1, 0.02);
        assert_int_equal(rtk_broken_joints(self->world, &broken), 0);
    }
}

static void walk_carriers(course *self) {
    const rtk_character_input walk = {.direction = vec3(0, 0, rtk_current_tick(self->world) < 192 ? -1.0f : 0.0f)};
    assert_ok(rtk_character_move(self->world, rtk_find(self->world, "Left"), &walk));
    assert_ok(rtk_character_move(self->world, rtk_find(self->world, "Right"), &walk));
}

static void two_characters_carry_a_load_on_springy_grips(void **state) {
    course *self = *state;
    course_start(self, 64, true);
    rtk_entity_def def = load_def("Sofa", vec3(0, 0.8f, 0), NULL);
    def.shape.size = vec3(2, 0.4f, 0.6f);
    def.mass = 30;
    const rtk_entity sofa = course_spawn(self, &def);
    rtk_entity carriers[2];
    self->step = walk_carriers;
    for (int i = 0; i < 2; i++) {
        const float side = i ? 1.0f : -1.0f;
        rtk_joint_def grip = joint_def(RTK_JOINT_DISTANCE);
        grip.b = sofa, grip.low = 0, grip.high = 0.1f;
        grip.anchor_a = vec3(0, 0, 0), grip.anchor_b = vec3(1.6f * side, 0.2f, 0);
        grip.spring = (rtk_joint_spring){3, 1};
        def = hero_def(vec3(1.6f * side, 1.1f, 0), 80);
        def.joint = &grip;
        def.name = i ? "Right" : "Left";
        carriers[i] = course_spawn(self, &def);
    }
    for (int tick = 0; tick < 5 * 64; tick++) {
        course_tick(self);
        assert_at_most(0.4f, place_of(self, sofa).y);
        for (int i = 0; i < 2; i++) assert_at_most(rtk_joint_position(self->world, carriers[i]), 0.4);
    }
    assert_at_most(place_of(self, sofa).z, -5);
}

static void what_does_not_apply_or_is_out_of_range_is_refused_by_name(void **state) {
    course *self = *state;
    const struct {
        rtk_joint_def def;
        const char *words;
    } cases[] = {
        {{.kind = RTK_JOINT_FIXED, .motor.max_force = 1}, "joint.motor doesn't apply to a fixed joint"},
        {{.kind = RTK_JOINT_DISTANCE, .motor.speed = 1}, "joint.motor doesn't apply to a distance joint"},
        {{.kind = RTK_JOINT_BALL, .spring.frequency = 1}, "joint.spring doesn't apply to a ball joint"},
        {{.kind = RTK_JOINT_HINGE, .swing = 1}, "joint.swing doesn't apply to a hinge joint"},
        {{.kind = RTK_JOINT_CONE}, "needs joint.swing"},
        {{.kind = RTK_JOINT_CONE, .swing = 45}, "joint.swing is 45"},
        {{.kind = RTK_JOINT_CONE, .swing = 1, .low = -30, .high = 30}, "joint.limits"},
        {{.kind = RTK_JOINT_SLIDER, .low = 1, .high = 2}, "joint.limits must enclose 0"},
        {{.kind = RTK_JOINT_HINGE, .motor.speed = 1}, "joint.motor.max_force is 0"},
        {{.kind = RTK_JOINT_HINGE, .motor.max_force = NAN}, "joint.motor.max_force is not finite"},
        {{.kind = RTK_JOINT_HINGE, .motor = {0, 90, 1}}, "joint.motor.target is 90"},
        {{.kind = RTK_JOINT_SLIDER, .motor = {-1, 1, 1}, .high = 2}, "joint.motor.speed is -1"},
        {{.kind = RTK_JOINT_HINGE, .motor = {1, 0, 1}, .spring.frequency = 1}, "joint.motor.speed doesn't apply"},
        {{.kind = RTK_JOINT_HINGE, .spring = {1, -1}}, "joint.spring.damping is -1"},
        {{.kind = RTK_JOINT_HINGE, .break_force = -1}, "joint.break_force is -1"}};
    const rtk_entity load = hang(self, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rtk_joint_def joint = cases[i].def;
        joint.size = sizeof joint;
        joint.axis = vec3(0, 1, 0);
        assert_int_equal(rtk_set_joint(self->world, load, &joint), RTK_INVALID);
        assert_mentions(rtk_last_error(self->world)->message, cases[i].words);
    }
    assert_int_equal(rtk_set_joint_spring(self->world, load, &(rtk_joint_spring){1, 1}), RTK_NOT_FOUND);
}

static void a_backend_from_before_them_names_what_it_lacks(void **state) {
    course *self = *state;
    const struct {
        rtk_joint_def def;
        const char *words;
    } cases[] = {{{.kind = RTK_JOINT_SLIDER}, "slider"},
                 {{.kind = RTK_JOINT_CONE, .swing = 1}, "cone"},
                 {{.kind = RTK_JOINT_HINGE, .motor.max_force = 1}, "joint.motor"},
                 {{.kind = RTK_JOINT_DISTANCE, .spring.frequency = 1}, "joint.spring"},
                 {{.kind = RTK_JOINT_HINGE, .break_force = 1}, "joint.break_force"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        course_close(self);
        assert_ok(rtk_jolt_create(NULL, &self->physics, NULL));
        rtk_physics older = *self->physics;
        older.size = offsetof(rtk_physics, destroy) + sizeof older.destroy;
        rtk_peer_def def;
        rtk_peer_def_init(&def, sizeof def);
        def.role = RTK_HOST;
        def.physics = &older;
        assert_ok(rtk_peer_create(&def, &self->peer, NULL));
        self->world = rtk_peer_world(self->peer);
        rtk_joint_def joint = cases[i].def;
        joint.size = sizeof joint;
        joint.axis = vec3(0, 1, 0);
        const rtk_entity_def load = load_def("Load", vec3_zero(), &joint);
        course_spawn(self, &load);
        assert_int_equal(rtk_step(self->peer), RTK_UNSUPPORTED);
        assert_mentions(rtk_last_error(self->world)->message, cases[i].words);
    }
}

#define JOINT_TEST(test) cmocka_unit_test_setup_teardown(test, course_setup, check_replays_and_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        JOINT_TEST(a_slider_moves_along_its_axis_alone_and_between_its_limits),
        JOINT_TEST(a_cone_swings_and_twists_within_separate_limits),
        JOINT_TEST(a_motor_keeps_its_speed_even_below_that_of_sleep),
        JOINT_TEST(a_motor_stalls_at_its_force),
        JOINT_TEST(a_motor_goes_to_its_target_at_its_speed_and_sleeps_there),
        JOINT_TEST(a_hinge_reaches_a_target_past_half_a_turn),
        JOINT_TEST(a_stalled_motor_sleeps_until_it_is_changed_or_freed),
        JOINT_TEST(a_spring_has_its_period_wherever_the_mass_is),
        JOINT_TEST(a_damped_spring_sags_by_its_load_and_sleeps),
        JOINT_TEST(a_limp_cone_gets_up_by_a_spring_or_a_motor),
        JOINT_TEST(every_kind_breaks_at_its_force_at_any_tick_rate),
        JOINT_TEST(two_characters_carry_a_load_on_springy_grips),
        JOINT_TEST(what_does_not_apply_or_is_out_of_range_is_refused_by_name),
        JOINT_TEST(a_backend_from_before_them_names_what_it_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
