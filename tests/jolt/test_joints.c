/* The four joints. */
#include "rig.h"

static double distance(rtk_vec3 a, rtk_vec3 b) { return hypotf(hypotf(a.x - b.x, a.y - b.y), a.z - b.z); }

static void a_fixed_joint_pulls_a_body_to_its_frame(void **state) {
    rig *world = *state;
    rig_body body = cube(2, 0.3F, 4.8F, 0);
    body.collider.offset.position.x = 0.25F;
    rig_add_awake(world, body);
    rtk_body_joint joint = joint_of(1, RTK_JOINT_FIXED, RTK_NO_BODY, 2);
    joint.anchor_a.y = 5;
    joint.frame_a = (rtk_quat){0, sinf(0.25F), 0, cosf(0.25F)};
    rig_join(world, joint);
    rig_run(world, 100);
    assert_at_most(distance(world->bodies[2].motion.position, joint.anchor_a), 0.002);
    assert_near(world->bodies[2].motion.rotation.y, sin(0.25), 0.002);

    world->physics->destroy_joint(world->self, 1);
    rig_run(world, 64);
    assert_at_most(world->bodies[2].motion.position.y, 1);
}

static double angle_after_twisting(rig *world, float torque) {
    for (int tick = 0; tick < 128; tick++) {
        world->bodies[2].torque = (rtk_vec3){torque, 0.1F, 0};
        rig_write(world, 2);
        rig_run(world, 1);
    }
    const rtk_quat rotation = world->bodies[2].motion.rotation;
    assert_near(rotation.y, 0, 0.005);
    return 2 * atan2f(rotation.x, rotation.w);
}

static void a_hinge_keeps_to_limits_that_need_not_include_zero(void **state) {
    rig *world = *state;
    rig_add_awake(world, cube(2, 0, 0, 0));
    rtk_body_joint joint = joint_of(1, RTK_JOINT_HINGE, RTK_NO_BODY, 2);
    joint.low = 0.5F;
    joint.high = 2;
    rig_join(world, joint);
    assert_near(angle_after_twisting(world, 0.1F), 2, 0.02);
    assert_near(angle_after_twisting(world, -0.1F), 0.5, 0.02);

    world->physics->destroy_joint(world->self, 1);
    joint.low = -INFINITY;
    joint.high = INFINITY;
    rig_join(world, joint);
    angle_after_twisting(world, 0.2F);
    assert_near(world->bodies[2].motion.angular_velocity.x, 0.2 * 24 * 2, 0.1);
}

static void ball_and_distance_joints_hold_their_lengths(void **state) {
    rig *world = *state;
    const rtk_vec3 origin = {0};
    rig_add_awake(world, ball(2, 1, 0, 0));
    rig_add_awake(world, ball(3, 0, -2, 0));
    rtk_body_joint arm = joint_of(1, RTK_JOINT_BALL, 2, RTK_NO_BODY), rope = joint_of(2, RTK_JOINT_DISTANCE, 0, 3);
    arm.anchor_a.x = -1;
    rope.high = 3;
    rig_join(world, arm);
    rig_join(world, rope);
    rig_run(world, 16);
    assert_between(distance(world->bodies[3].motion.position, origin), 2.2, 2.4);
    rig_run(world, 24);
    assert_near(distance(world->bodies[2].motion.position, origin), 1, 0.01);
    assert_at_most(world->bodies[2].motion.position.y, -0.9);
    rig_run(world, 24);
    assert_near(distance(world->bodies[3].motion.position, origin), 3, 0.01);
}

static void a_joint_wakes_its_partner_and_may_turn_off_collision(void **state) {
    rig *world = *state;
    world->gravity.y = 0;
    rig_add_awake(world, ball(2, 0, 0, 0));
    rig_add(world, ball(3, 0.49F, 0, 0));
    for (uint32_t id = 1; id <= 3; id++) {
        rtk_body_joint rope = joint_of(id, RTK_JOINT_DISTANCE, 2, 3);
        rope.high = 2;
        rope.collide = id == 3;
        rig_join(world, rope);
    }
    for (uint32_t id = 1; id <= 3; id++) {
        rig_run(world, 1);
        assert_true(world->bodies[3].awake);
        assert_int_equal(rig_touching(world, 2, 3, NULL), id == 3);
        world->physics->destroy_joint(world->self, id);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(a_fixed_joint_pulls_a_body_to_its_frame),
        rig_test(a_hinge_keeps_to_limits_that_need_not_include_zero),
        rig_test(ball_and_distance_joints_hold_their_lengths),
        rig_test(a_joint_wakes_its_partner_and_may_turn_off_collision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
