/* Applies the joints' motors and springs, and measures the forces that the joints carry. */
#include "world.hpp"

#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SixDOFConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

namespace retick::jolt {
namespace {

using Kind = JPH::EConstraintSubType;

/// Jolt is built without RTTI, so the caller goes by the sub-type.
template <typename Constraint> Constraint &as(const Joint &joint) {
    return static_cast<Constraint &>(*joint.constraint);
}

JPH::EMotorState motor_state(const rtk_joint_drive &drive) {
    if (drive.size == 0) return JPH::EMotorState::Off;
    return drive.is_spring ? JPH::EMotorState::Position : JPH::EMotorState::Velocity;
}

void set_motor(JPH::MotorSettings &motor, float max_force, float stiffness, float damping) {
    motor.mSpringSettings = {JPH::ESpringMode::StiffnessAndDamping, stiffness, damping};
    motor.SetForceLimit(max_force);
    motor.SetTorqueLimit(max_force);
}

void drive_hinge(JPH::HingeConstraint &hinge, const rtk_joint_drive &drive, float zero) {
    set_motor(hinge.GetMotorSettings(), drive.max_force, drive.stiffness, drive.damping);
    hinge.SetMotorState(motor_state(drive));
    hinge.SetTargetAngularVelocity(drive.velocity.x);
    hinge.SetTargetAngle(drive.target - zero);
}

void drive_slider(JPH::SliderConstraint &slider, const rtk_joint_drive &drive) {
    set_motor(slider.GetMotorSettings(), drive.max_force, drive.stiffness, drive.damping);
    slider.SetMotorState(motor_state(drive));
    slider.SetTargetVelocity(drive.velocity.x);
    slider.SetTargetPosition(drive.target);
}

void drive_cone(JPH::SwingTwistConstraint &cone, const rtk_joint_drive &drive) {
    set_motor(cone.GetTwistMotorSettings(), drive.max_force, drive.stiffness, drive.damping);
    set_motor(cone.GetSwingMotorSettings(), drive.max_force, drive.swing_stiffness, drive.swing_damping);
    cone.SetTwistMotorState(motor_state(drive));
    cone.SetSwingMotorState(motor_state(drive));
    cone.SetTargetAngularVelocityCS(to_jolt(drive.velocity));
    if (drive.is_spring) cone.SetTargetOrientationCS(JPH::Quat::sRotation(JPH::Vec3::sAxisX(), drive.target));
}

/// What the joint passed from one anchor to the other in the last part of a step.
float impulse_of(const Joint &joint) {
    switch (joint.constraint->GetSubType()) {
    case Kind::Hinge: return as<JPH::HingeConstraint>(joint).GetTotalLambdaPosition().Length();
    case Kind::Point: return as<JPH::PointConstraint>(joint).GetTotalLambdaPosition().Length();
    case Kind::SwingTwist: return as<JPH::SwingTwistConstraint>(joint).GetTotalLambdaPosition().Length();
    case Kind::SixDOF: return as<JPH::SixDOFConstraint>(joint).GetTotalLambdaPosition().Length();
    case Kind::Distance: return std::abs(as<JPH::DistanceConstraint>(joint).GetTotalLambdaPosition());
    case Kind::Slider: {
        const auto &slider = as<JPH::SliderConstraint>(joint);
        const JPH::Vector<2> across = slider.GetTotalLambdaPosition();
        return JPH::Vec3(slider.GetTotalLambdaMotor() + slider.GetTotalLambdaPositionLimits(), across[0], across[1])
            .Length();
    }
    default: return 0;
    }
}

} // namespace

void drive_joint(World &world, const rtk_joint_drive *drive) {
    if (Joint *joint = find_joint(world, drive->id)) joint->drive = *drive;
}

/* Jolt saves a motor's state with its impulses, so a joint with no drive is told so too: a restore may have turned its
 * motor on. */
void apply_drive(Joint &joint) {
    const rtk_joint_drive drive = std::exchange(joint.drive, {});
    joint.force = 0;
    switch (joint.constraint->GetSubType()) {
    case Kind::Hinge: drive_hinge(as<JPH::HingeConstraint>(joint), drive, joint.zero); break;
    case Kind::Slider: drive_slider(as<JPH::SliderConstraint>(joint), drive); break;
    case Kind::SwingTwist: drive_cone(as<JPH::SwingTwistConstraint>(joint), drive); break;
    case Kind::Distance:
        as<JPH::DistanceConstraint>(joint).SetLimitsSpringSettings(
            {JPH::ESpringMode::StiffnessAndDamping, drive.stiffness, drive.damping});
        break;
    default: break;
    }
}

void measure_joints(World &world, float dt) {
    for (Joint &joint : world.joints)
        if (joint.breaks && joint.constraint->IsActive()) joint.force = std::max(joint.force, impulse_of(joint) / dt);
}

float read_joint_force(World &world, uint32_t id) {
    const Joint *joint = find_joint(world, id);
    return joint != nullptr ? joint->force : 0;
}

} // namespace retick::jolt
