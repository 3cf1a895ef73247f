/* Where a joint's two frames are in the world, and the position that follows from them. */
#ifndef WORLD_JOINT_POSE_H
#define WORLD_JOINT_POSE_H

#include "world/state.h"

typedef struct joint_pose {
    rtk_vec3 point_a, point_b;
    rtk_quat frame_a, frame_b;
} joint_pose;

/* `b` is null for the world. */
joint_pose joint_pose_of(const rtk_world *world, const joint_state *joint, const entity *a, const entity *b);
/* As rtk_joint_position gives it. */
float joint_position(const joint_state *joint, const joint_pose *pose);

#endif
