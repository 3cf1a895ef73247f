/* The joints, built from frames on the bodies and never from where the bodies stand. */
#include "world.hpp"

#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SixDOFConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

namespace retick::jolt {
namespace {

auto first_joint_from(World &world, uint32_t id) {
    return std::lower_bound(world.joints.begin(), world.joints.end(), id,
                            [](const Joint &joint, uint32_t wanted) { return joint.id < wanted; });
}

bool parts_bodies(const Joint &joint) { return !joint.collide && joint.a != RTK_NO_BODY && joint.b != RTK_NO_BODY; }

bool is_limited_ball(const rtk_body_joint &def) { return def.kind == RTK_JOINT_BALL && def.low < def.high; }

const char *joint_fault(World &world, const rtk_body_joint &def) {
    const bool turns = def.kind == RTK_JOINT_FIXED || def.kind == RTK_JOINT_HINGE || def.kind == RTK_JOINT_SLIDER ||
                       def.kind == RTK_JOINT_CONE || is_limited_ball(def);
    if (!turns && def.kind != RTK_JOINT_BALL && def.kind != RTK_JOINT_DISTANCE)
        return "its kind must be fixed, hinge, ball, distance, slider or cone";
    if (find_joint(world, def.id) != nullptr) return "its id is in use";
    if (def.a == def.b) return "it needs two different bodies";
    if (!is_finite(def.anchor_a) || !is_finite(def.anchor_b)) return "its anchors must be finite";
    if (turns && !(is_rotation(def.frame_a) && is_rotation(def.frame_b))) return "its frames must be unit quaternions";
    const bool ordered = def.low <= def.high;
    if (def.kind == RTK_JOINT_HINGE && !ordered) return "its low angle must not be above its high one";
    if (def.kind == RTK_JOINT_SLIDER && ordered && (def.low > 0 || def.high < 0)) return "its limits must enclose 0";
    if (def.kind == RTK_JOINT_CONE && !(ordered && is_non_negative(def.swing)))
        return "its swing must be 0 or more, and its low angle not above its high one";
    if (def.kind == RTK_JOINT_DISTANCE && !(ordered && is_non_negative(def.low)))
        return "its lengths must be 0 or more, with low not above high";
    return nullptr;
}

JPH::Body &body_at(World &world, rtk_body_id end) {
    return end != RTK_NO_BODY ? *world.slots[end].body : JPH::Body::sFixedToWorld;
}

JPH::RVec3 from_centre(const JPH::Body &body, rtk_vec3 anchor) {
    return to_position(anchor) - body.GetShape()->GetCenterOfMass();
}

template <typename Settings>
JPH::TwoBodyConstraint *attach(World &world, const rtk_body_joint &def, Settings &settings) {
    JPH::Body &a = body_at(world, def.a);
    JPH::Body &b = body_at(world, def.b);
    settings.mSpace = JPH::EConstraintSpace::LocalToBodyCOM;
    settings.mPoint1 = from_centre(a, def.anchor_a);
    settings.mPoint2 = from_centre(b, def.anchor_b);
    // Among equal priorities Jolt solves in the order of creation.
    settings.mConstraintPriority = def.id;
    return settings.Create(a, b);
}

JPH::TwoBodyConstraint *make_fixed(World &world, const rtk_body_joint &def) {
    const JPH::Quat frame_a = to_jolt(def.frame_a).Normalized();
    const JPH::Quat frame_b = to_jolt(def.frame_b).Normalized();
    JPH::FixedConstraintSettings settings;
    settings.mAxisX1 = frame_a.RotateAxisX();
    settings.mAxisY1 = frame_a.RotateAxisY();
    settings.mAxisX2 = frame_b.RotateAxisX();
    settings.mAxisY2 = frame_b.RotateAxisY();
    return attach(world, def, settings);
}

template <typename Settings>
JPH::TwoBodyConstraint *attach_at_positions(World &world, const rtk_body_joint &def, Settings &settings) {
    JPH::Body &a = body_at(world, def.a);
    JPH::Body &b = body_at(world, def.b);
    settings.mSpace = JPH::EConstraintSpace::LocalToBodyCOM;
    settings.mPosition1 = from_centre(a, def.anchor_a);
    settings.mPosition2 = from_centre(b, def.anchor_b);
    settings.mConstraintPriority = def.id;
    return settings.Create(a, b);
}

/// Jolt's JavaScript build can't read a FixedConstraint's impulse, and every build must give the same bits.
JPH::TwoBodyConstraint *make_breakable_fixed(World &world, const rtk_body_joint &def) {
    const JPH::Quat frame_a = to_jolt(def.frame_a).Normalized();
    const JPH::Quat frame_b = to_jolt(def.frame_b).Normalized();
    JPH::SixDOFConstraintSettings settings;
    settings.mAxisX1 = frame_a.RotateAxisX();
    settings.mAxisY1 = frame_a.RotateAxisY();
    settings.mAxisX2 = frame_b.RotateAxisX();
    settings.mAxisY2 = frame_b.RotateAxisY();
    using Axis = JPH::SixDOFConstraintSettings::EAxis;
    for (int axis = 0; axis < Axis::Num; axis++) settings.MakeFixedAxis(static_cast<Axis>(axis));
    return attach_at_positions(world, def, settings);
}

JPH::TwoBodyConstraint *make_slider(World &world, const rtk_body_joint &def) {
    const JPH::Quat frame_a = to_jolt(def.frame_a).Normalized();
    const JPH::Quat frame_b = to_jolt(def.frame_b).Normalized();
    JPH::SliderConstraintSettings settings;
    settings.mSliderAxis1 = frame_a.RotateAxisX();
    settings.mNormalAxis1 = frame_a.RotateAxisY();
    settings.mSliderAxis2 = frame_b.RotateAxisX();
    settings.mNormalAxis2 = frame_b.RotateAxisY();
    if (def.low <= def.high) {
        settings.mLimitsMin = def.low;
        settings.mLimitsMax = def.high;
    }
    return attach(world, def, settings);
}

/// Jolt's limits must lie either side of 0, so a hinge's zero is turned to the middle of its range.
float hinge_zero(const rtk_body_joint &def) {
    const float reach = 0.5F * (def.high - def.low);
    return reach < JPH::JPH_PI ? def.low + reach : 0;
}

JPH::TwoBodyConstraint *make_hinge(World &world, const rtk_body_joint &def) {
    JPH::Quat frame_a = to_jolt(def.frame_a).Normalized();
    const JPH::Quat frame_b = to_jolt(def.frame_b).Normalized();
    JPH::HingeConstraintSettings settings;
    if (const float reach = 0.5F * (def.high - def.low); reach < JPH::JPH_PI) {
        frame_a = frame_a * JPH::Quat::sRotation(JPH::Vec3::sAxisX(), hinge_zero(def));
        settings.mLimitsMin = -reach;
        settings.mLimitsMax = reach;
    }
    settings.mHingeAxis1 = frame_a.RotateAxisX();
    settings.mNormalAxis1 = frame_a.RotateAxisY();
    settings.mHingeAxis2 = frame_b.RotateAxisX();
    settings.mNormalAxis2 = frame_b.RotateAxisY();
    return attach(world, def, settings);
}

JPH::TwoBodyConstraint *make_limited_ball(World &world, const rtk_body_joint &def) {
    const JPH::Quat frame_a = to_jolt(def.frame_a).Normalized();
    const JPH::Quat frame_b = to_jolt(def.frame_b).Normalized();
    JPH::SwingTwistConstraintSettings settings;
    settings.mTwistAxis1 = frame_a.RotateAxisX();
    settings.mPlaneAxis1 = frame_a.RotateAxisY();
    settings.mTwistAxis2 = frame_b.RotateAxisX();
    settings.mPlaneAxis2 = frame_b.RotateAxisY();
    settings.mTwistMinAngle = std::clamp(def.low, -JPH::JPH_PI, JPH::JPH_PI);
    settings.mTwistMaxAngle = std::clamp(def.high, -JPH::JPH_PI, JPH::JPH_PI);
    settings.mNormalHalfConeAngle = std::max(-settings.mTwistMinAngle, settings.mTwistMaxAngle);
    settings.mPlaneHalfConeAngle = settings.mNormalHalfConeAngle;
    return attach_at_positions(world, def, settings);
}

JPH::TwoBodyConstraint *make_cone(World &world, const rtk_body_joint &def) {
    const JPH::Quat frame_a = to_jolt(def.frame_a).Normalized();
    const JPH::Quat frame_b = to_jolt(def.frame_b).Normalized();
    JPH::SwingTwistConstraintSettings settings;
    // With Z as the plane axis, the axes of Jolt's motors are those of the frames.
    settings.mTwistAxis1 = frame_a.RotateAxisX();
    settings.mPlaneAxis1 = frame_a.RotateAxisZ();
    settings.mTwistAxis2 = frame_b.RotateAxisX();
    settings.mPlaneAxis2 = frame_b.RotateAxisZ();
    settings.mTwistMinAngle = std::clamp(def.low, -JPH::JPH_PI, JPH::JPH_PI);
    settings.mTwistMaxAngle = std::clamp(def.high, -JPH::JPH_PI, JPH::JPH_PI);
    settings.mNormalHalfConeAngle = settings.mPlaneHalfConeAngle = std::min(def.swing, JPH::JPH_PI);
    return attach_at_positions(world, def, settings);
}

JPH::TwoBodyConstraint *make_constraint(World &world, const rtk_body_joint &def) {
    if (def.kind == RTK_JOINT_FIXED) return def.breaks ? make_breakable_fixed(world, def) : make_fixed(world, def);
    if (def.kind == RTK_JOINT_SLIDER) return make_slider(world, def);
    if (def.kind == RTK_JOINT_CONE) return make_cone(world, def);
    if (def.kind == RTK_JOINT_HINGE) return make_hinge(world, def);
    if (is_limited_ball(def)) return make_limited_ball(world, def);
    if (def.kind == RTK_JOINT_BALL) {
        JPH::PointConstraintSettings settings;
        return attach(world, def, settings);
    }
    JPH::DistanceConstraintSettings settings;
    settings.mMinDistance = def.low;
    settings.mMaxDistance = def.high;
    return attach(world, def, settings);
}

template <typename Item> void make_room_for_one(std::vector<Item> &items) {
    if (items.size() == items.capacity()) items.reserve(2 * items.size() + 8);
}

} // namespace

Joint *find_joint(World &world, uint32_t id) {
    const auto joint = first_joint_from(world, id);
    return joint != world.joints.end() && joint->id == id ? &*joint : nullptr;
}

rtk_result create_joint(World &world, const rtk_body_joint *def, rtk_error *error) {
    rtk_body_joint whole{}; // An older caller's is shorter.
    std::memcpy(&whole, def, std::clamp(size_t{def->size}, offsetof(rtk_body_joint, swing), sizeof whole));
    def = &whole;
    for (const rtk_body_id id : {def->a, def->b})
        if (id != RTK_NO_BODY && world.info(id) == nullptr)
            return error_set(error, RTK_NOT_FOUND, "joint %u: body %u doesn't exist", def->id, id);
    if (const char *fault = joint_fault(world, *def))
        return error_set(error, RTK_INVALID, "joint %u: %s", def->id, fault);
    try {
        make_room_for_one(world.joints);
        make_room_for_one(world.parted_pairs);
    } catch (const std::bad_alloc &) {
        return error_set(error, RTK_NO_MEMORY, "joint %u: out of memory", def->id);
    }

    const Joint joint = {def->id,     def->a,          def->b, def->collide, make_constraint(world, *def),
                         def->breaks, hinge_zero(*def)};
    world.joints.insert(first_joint_from(world, joint.id), joint);
    world.system().AddConstraint(joint.constraint);
    if (!parts_bodies(joint)) return RTK_OK;
    std::vector<uint64_t> &pairs = world.parted_pairs;
    const uint64_t key = pair_key(joint.a, joint.b);
    pairs.insert(std::lower_bound(pairs.begin(), pairs.end(), key), key);
    for (const rtk_body_id id : {joint.a, joint.b}) world.info(id)->parting_joints++;
    return RTK_OK;
}

void destroy_joint(World &world, uint32_t id) {
    const Joint *joint = find_joint(world, id);
    if (joint == nullptr) return;
    if (parts_bodies(*joint)) {
        std::vector<uint64_t> &pairs = world.parted_pairs;
        pairs.erase(std::lower_bound(pairs.begin(), pairs.end(), pair_key(joint->a, joint->b)));
        for (const rtk_body_id body : {joint->a, joint->b}) world.info(body)->parting_joints--;
    }
    world.system().RemoveConstraint(joint->constraint);
    world.joints.erase(first_joint_from(world, id));
}

} // namespace retick::jolt
