/* A joint while the game runs: its motor, its spring, its position and its breaking. entity.h has its def, and body.h
 * makes and removes it. */
#ifndef RETICK_JOINT_H
#define RETICK_JOINT_H

#include "retick/body.h"

/// Replaces the motor of the joint that the entity holds, and keeps the joint. Null removes the motor. It may be
/// called in every tick: only a change wakes the ends, and only what changed is sent.
RTK_API rtk_result rtk_set_joint_motor(rtk_world *world, rtk_entity holder, const rtk_joint_motor *motor);
/// The same for its spring.
RTK_API rtk_result rtk_set_joint_spring(rtk_world *world, rtk_entity holder, const rtk_joint_spring *spring);
/// A hinge's angle, a cone's or limited ball joint's twist, a slider's travel, or a distance joint's length. The first
/// three are of `b` against `a`. It is 0 for any other joint, and for none.
RTK_API float rtk_joint_position(rtk_world *world, rtk_entity holder);

typedef struct rtk_broken_joint {
    rtk_entity holder;
    rtk_entity a, b; ///< Its ends. A null `b` is the world.
    float force;     ///< The newtons that broke it.
    uint32_t reserved[3];
} rtk_broken_joint;

/// The joints that passed their `break_force` in the latest physics step and are now gone, in a fixed order. Read them
/// in `after_physics`. Valid until the next step.
RTK_API uint32_t rtk_broken_joints(const rtk_world *world, const rtk_broken_joint **joints);

#endif
