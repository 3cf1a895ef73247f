/* The members of Jolt's classes that the adapter calls and the headers only declare. Each goes to its binding, if it
 * has one. The rest set a few fields, as their declarations describe. */
#include "bound.hpp"

#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

#include <cstdlib>

using namespace bound;

namespace {

PhysicsSystem *system_of(ConstraintManager *manager) {
    return reinterpret_cast<PhysicsSystem *>(reinterpret_cast<char *>(manager) -
                                             offsetof(PhysicsSystem, mConstraintManager));
}

/// The inline code traces only just before it aborts.
void ignore_trace(const char * /*format*/, ...) {}

} // namespace

TraceFunction JPH::Trace = ignore_trace;
CollisionDispatch::CastShape CollisionDispatch::sCastShape[NumSubShapeTypes][NumSubShapeTypes];

void PhysicsSystem::OptimizeBroadPhase() { PhysicsSystem_OptimizeBroadPhase_0(this); }

void PhysicsSystem::SaveState(StateRecorder &stream, EStateRecorderState parts,
                              const StateRecorderFilter *filter) const {
    PhysicsSystem_SaveState_3(this, stream, static_cast<int>(parts), filter);
}

bool PhysicsSystem::RestoreState(StateRecorder &stream, const StateRecorderFilter *filter) {
    return PhysicsSystem_RestoreState_2(this, stream, filter);
}

void ConstraintManager::Add(Constraint **constraints, int count) {
    for (int i = 0; i < count; i++) PhysicsSystem_AddConstraint_1(system_of(this), constraints[i]);
}

void ConstraintManager::Remove(Constraint **constraints, int count) {
    for (int i = 0; i < count; i++) PhysicsSystem_RemoveConstraint_1(system_of(this), constraints[i]);
}

Constraints ConstraintManager::GetConstraints() const { return mConstraints; }

void BodyManager::SetBodyActivationListener(BodyActivationListener *listener) { mActivationListener = listener; }

Body *BodyInterface::CreateBodyWithoutID(const BodyCreationSettings &settings) const {
    return BodyInterface_CreateBodyWithoutID_1(this, settings);
}
void BodyInterface::DestroyBodyWithoutID(Body *body) const { BodyInterface_DestroyBodyWithoutID_1(this, body); }
bool BodyInterface::AssignBodyID(Body *body, const BodyID &id) { return BodyInterface_AssignBodyID_2(this, body, id); }
Body *BodyInterface::UnassignBodyID(const BodyID &id) { return BodyInterface_UnassignBodyID_1(this, id); }
void BodyInterface::ActivateBody(const BodyID &id) { BodyInterface_ActivateBody_1(this, id); }
void BodyInterface::DeactivateBody(const BodyID &id) { BodyInterface_DeactivateBody_1(this, id); }
void BodyInterface::RemoveBody(const BodyID &id) { BodyInterface_RemoveBody_1(this, id); }
void BodyInterface::SetObjectLayer(const BodyID &id, ObjectLayer layer) {
    BodyInterface_SetObjectLayer_2(this, id, layer);
}

/// The static end of a joint to the world. `register_library` gives it a shape.
Body Body::sFixedToWorld(false);

Body::Body(bool /*fixed_to_world*/)
    : mPosition(Vec3::sZero()), mRotation(Quat::sIdentity()), mFriction(0), mRestitution(0),
      mObjectLayer(cObjectLayerInvalid), mBodyType(EBodyType::RigidBody), mMotionType(EMotionType::Static) {}

void Body::CalculateWorldSpaceBoundsInternal() {
    mBounds = mShape->GetWorldSpaceBounds(GetCenterOfMassTransform(), Vec3::sOne());
}

void Body::SetPositionAndRotationInternal(RVec3Arg position, QuatArg rotation, bool reset_sleep_timer) {
    mRotation = rotation;
    mPosition = position + rotation * mShape->GetCenterOfMass();
    CalculateWorldSpaceBoundsInternal();
    if (reset_sleep_timer && mMotionProperties != nullptr) ResetSleepTimer();
}

/// The adapter never asks for new mass properties.
void Body::SetShapeInternal(const Shape *shape, bool /*update_mass*/) {
    mPosition += mRotation * (shape->GetCenterOfMass() - mShape->GetCenterOfMass());
    mShape = shape;
    CalculateWorldSpaceBoundsInternal();
}

/// The adapter changes a body only between dynamic and kinematic.
void Body::SetMotionType(EMotionType type) {
    if (std::exchange(mMotionType, type) == type || type == EMotionType::Dynamic) return;
    mMotionProperties->ResetForce();
    mMotionProperties->ResetTorque();
}

bool Body::ApplyBuoyancyImpulse(RVec3Arg surface, Vec3Arg normal, float buoyancy, float linear_drag, float angular_drag,
                                Vec3Arg flow, Vec3Arg gravity, float dt) {
    return Body_ApplyBuoyancyImpulse_8(this, surface, normal, buoyancy, linear_drag, angular_drag, flow, gravity, dt);
}

void MassProperties::ScaleToMass(float mass) { MassProperties_ScaleToMass_1(this, mass); }
void MassProperties::SetMassAndInertiaOfSolidBox(Vec3Arg size, float density) {
    MassProperties_SetMassAndInertiaOfSolidBox_2(this, size, density);
}

void NarrowPhaseQuery::CastRay(const RRayCast &ray, const RayCastSettings &settings, CastRayCollector &collector,
                               const BroadPhaseLayerFilter &trees, const ObjectLayerFilter &layers,
                               const BodyFilter &bodies, const ShapeFilter &shapes) const {
    NarrowPhaseQuery_CastRay_7(this, ray, settings, collector, trees, layers, bodies, shapes);
}

void NarrowPhaseQuery::CastShape(const RShapeCast &cast, const ShapeCastSettings &settings, RVec3Arg base,
                                 CastShapeCollector &collector, const BroadPhaseLayerFilter &trees,
                                 const ObjectLayerFilter &layers, const BodyFilter &bodies,
                                 const ShapeFilter &shapes) const {
    NarrowPhaseQuery_CastShape_8(this, cast, settings, base, collector, trees, layers, bodies, shapes);
}

void NarrowPhaseQuery::CollidePoint(RVec3Arg point, CollidePointCollector &collector,
                                    const BroadPhaseLayerFilter &trees, const ObjectLayerFilter &layers,
                                    const BodyFilter &bodies, const ShapeFilter &shapes) const {
    NarrowPhaseQuery_CollidePoint_6(this, point, collector, trees, layers, bodies, shapes);
}

void NarrowPhaseQuery::CollideShape(const Shape *shape, Vec3Arg scale, RMat44Arg pose,
                                    const CollideShapeSettings &settings, RVec3Arg base,
                                    CollideShapeCollector &collector, const BroadPhaseLayerFilter &trees,
                                    const ObjectLayerFilter &layers, const BodyFilter &bodies,
                                    const ShapeFilter &shapes) const {
    NarrowPhaseQuery_CollideShape_10(this, shape, scale, pose, settings, base, collector, trees, layers, bodies,
                                     shapes);
}

void TransformedShape::CastRay(const RRayCast &ray, const RayCastSettings &settings, CastRayCollector &collector,
                               const ShapeFilter &shapes) const {
    TransformedShape_CastRay_4(this, ray, settings, collector, shapes);
}

void TransformedShape::GetTrianglesStart(GetTrianglesContext &context, const AABox &box, RVec3Arg base) const {
    AABox near_base = box;
    near_base.Translate(-base);
    mShape->GetTrianglesStart(context, near_base, mShapePositionCOM - base, mShapeRotation, GetShapeScale());
}

int TransformedShape::GetTrianglesNext(GetTrianglesContext &context, int most, Float3 *corners,
                                       const PhysicsMaterial **materials) const {
    return mShape->GetTrianglesNext(context, most, corners, materials);
}

CylinderShape::CylinderShape(float half_height, float radius, float rounding, const PhysicsMaterial *material)
    : ConvexShape(EShapeSubType::Cylinder, material), mHalfHeight(half_height), mRadius(radius),
      mConvexRadius(std::min({rounding, half_height, radius})) {}

void CompoundShapeSettings::AddShape(Vec3Arg position, QuatArg rotation, const Shape *shape, uint32 user_data) {
    CompoundShapeSettings_AddShapeShape_4(this, position, rotation, shape, user_data);
}

void MeshShapeSettings::Sanitize() { MeshShapeSettings_Sanitize_0(this); }

void SwingTwistConstraint::SetSwingMotorState(EMotorState state) {
    SwingTwistConstraint_SetSwingMotorState_1(this, static_cast<int>(state));
}
void SwingTwistConstraint::SetTwistMotorState(EMotorState state) {
    SwingTwistConstraint_SetTwistMotorState_1(this, static_cast<int>(state));
}
void SwingTwistConstraint::SetTargetOrientationCS(QuatArg target) {
    SwingTwistConstraint_SetTargetOrientationCS_1(this, target);
}

/* The adapter's group filter inherits these, and nothing serialises it. */
const RTTI *GroupFilter::GetRTTI() const { std::abort(); }
const void *GroupFilter::CastTo(const RTTI * /*type*/) const { std::abort(); }
void GroupFilter::SaveBinaryState(StreamOut & /*stream*/) const { std::abort(); }
void GroupFilter::RestoreBinaryState(StreamIn & /*stream*/) { std::abort(); }
