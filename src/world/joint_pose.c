/* A joint's position, from the records of its ends alone, so that it is the same with any backend. */
#include "world/joint_pose.h"

#include "base/vector.h"
#include "retick/joint.h"

static void place_frame(const rtk_world *world, const entity *end, rtk_vec3 *point, rtk_quat *frame) {
    if (!end) return;
    const rtk_transform placed = world_transform(world, end);
    *point = vec3_add(placed.position, quat_rotate(placed.rotation, *point));
    *frame = quat_mul(placed.rotation, *frame);
}

joint_pose joint_pose_of(const rtk_world *world, const joint_state *joint, const entity *a, const entity *b) {
    joint_pose pose = {joint->anchor_a, joint->anchor_b, joint->frame_a, joint->frame_b};
    place_frame(world, a, &pose.point_a, &pose.frame_a);
    place_frame(world, b, &pose.point_b, &pose.frame_b);
    return pose;
}

/* Within half a turn of the middle of the limits, which may reach past half a turn themselves. */
static float twist_of(const joint_state *joint, const joint_pose *pose) {
    rtk_quat turn = quat_mul(quat_inverse(pose->frame_a), pose->frame_b);
    if (turn.w < 0) turn = quat_scale(turn, -1);
    const float angle = 2 * (float)rtk_atan2((double)turn.x, (double)turn.w);
    const float past_middle = angle - 0.5f * (joint->low + joint->high), half_turn = (float)PI;
    if (past_middle > half_turn) return angle - 2 * half_turn;
    return past_middle < -half_turn ? angle + 2 * half_turn : angle;
}

float joint_position(const joint_state *joint, const joint_pose *pose) {
    const rtk_vec3 apart = vec3_sub(pose->point_b, pose->point_a);
    if (joint->kind == RTK_JOINT_DISTANCE) return vec3_length(apart);
    if (joint->kind == RTK_JOINT_SLIDER) return vec3_dot(apart, quat_rotate(pose->frame_a, vec3(1, 0, 0)));
    return joint->low <= joint->high ? twist_of(joint, pose) : 0;
}

float rtk_joint_position(rtk_world *world, rtk_entity holder) {
    const entity *subject = world_entity(world, holder);
    joint_state joint;
    entity *a, *b;
    if (!subject || !joint_ends(world, subject, &joint, &a, &b)) return 0;
    const joint_pose pose = joint_pose_of(world, &joint, a, b);
    return joint_position(&joint, &pose);
}
