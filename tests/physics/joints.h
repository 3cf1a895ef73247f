/* Joints, and the bodies that hang from them, for the tests of motors, springs and breaking. */
#ifndef TESTS_PHYSICS_JOINTS_H
#define TESTS_PHYSICS_JOINTS_H

#include "things.h"

/* To the world. Its axis points down, so the holder rises, or turns left, as the position grows. */
static inline rtk_joint_def joint_def(rtk_joint_kind kind) {
    rtk_joint_def joint;
    rtk_joint_def_init(&joint, sizeof joint);
    joint.kind = kind;
    joint.axis = vec3(0, -1, 0);
    if (kind == RTK_JOINT_CONE) joint.swing = 1;
    return joint;
}

/* A cube of 0.5 m and 10 kg, with no drag. */
static inline rtk_entity_def load_def(const char *name, rtk_vec3 position, const rtk_joint_def *joint) {
    rtk_entity_def def = crate_def(name, position);
    def.mass = 10;
    def.linear_damping = def.angular_damping = 0;
    def.joint = joint;
    return def;
}

#endif
