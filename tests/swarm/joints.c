/* The swarm's joints: every kind, with motors, springs and breaking forces. */
#include "swarm/parts.h"

static rtk_joint_motor any_motor(uint64_t *random) {
    rtk_joint_motor motor = {.max_force = between(random, 0, 200), .has_target = chance(random, 0.5)};
    motor.target = motor.has_target ? between(random, -0.5f, 0.5f) : 0.0f;
    motor.speed = chance(random, 0.6) ? between(random, motor.has_target ? 0.0f : -2.0f, 2) : 0.0f;
    return motor;
}

static rtk_joint_spring any_spring(uint64_t *random) {
    const float frequency = between(random, 0.5f, 8);
    return (rtk_joint_spring){frequency, between(random, 0.2f, 2)};
}

void joints_meddle(rtk_world *world, rtk_entity subject, rtk_entity other, uint64_t *random) {
    rtk_joint_def joint;
    const rtk_joint_motor motor = any_motor(random);
    const rtk_joint_spring spring = any_spring(random);
    if (rtk_get_joint(world, subject, &joint, sizeof joint) == RTK_OK && chance(random, 0.5)) {
        (void)rtk_set_joint_spring(world, subject, chance(random, 0.4) ? &spring : NULL);
        (void)rtk_set_joint_motor(world, subject, chance(random, 0.7) ? &motor : NULL);
        return;
    }
    rtk_joint_def_init(&joint, sizeof joint);
    joint.kind = (rtk_joint_kind)pick(random, RTK_JOINT_CONE + 1);
    joint.b = chance(random, 0.8) ? other : 0;
    if (joint.kind == RTK_JOINT_CONE) joint.swing = between(random, 0.1f, 2);
    if (joint.kind == RTK_JOINT_SLIDER) joint.low = -1, joint.high = 1;
    if (chance(random, 0.3)) joint.break_force = between(random, 5, 500);
    if (rtk_set_joint(world, subject, chance(random, 0.6) ? &joint : NULL) != RTK_OK) return;
    if (chance(random, 0.4))
        (void)rtk_set_joint_motor(world, subject, &motor);
    else if (chance(random, 0.5))
        (void)rtk_set_joint_spring(world, subject, &spring);
}
