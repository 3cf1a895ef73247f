/* Bindings that give a member's address or value. Only tests/web/backend/test_layout.cpp calls them. */
#ifndef WEB_JOLT_GETTERS_HPP
#define WEB_JOLT_GETTERS_HPP

#include "bound.hpp"

namespace bound {

BOUND(const void *, PhysicsSystem_GetBodyInterfaceNoLock_0, const PhysicsSystem *);
BOUND(const void *, PhysicsSystem_GetBodyLockInterfaceNoLock_0, const PhysicsSystem *);
BOUND(const void *, PhysicsSystem_GetBroadPhaseQuery_0, const PhysicsSystem *);
BOUND(const void *, PhysicsSystem_GetContactListener_0, const PhysicsSystem *);
BOUND(const void *, PhysicsSystem_GetNarrowPhaseQueryNoLock_0, const PhysicsSystem *);
BOUND(const void *, PhysicsSystem_GetPhysicsSettings_0, const PhysicsSystem *);
BOUND(Vector, PhysicsSystem_GetGravity_0, const PhysicsSystem *);
BOUND(uint32, PhysicsSystem_GetMaxBodies_0, const PhysicsSystem *);
BOUND(float, PhysicsSettings_get_mMinVelocityForRestitution_0, const PhysicsSettings *);
BOUND(const void *, Body_GetCollisionGroup_0, const Body *);
BOUND(const void *, Body_GetID_0, const Body *);
BOUND(const void *, Body_GetMotionProperties_0, const Body *);
BOUND(uint32, Body_GetObjectLayer_0, const Body *);
BOUND(int, Body_GetMotionType_0, const Body *);
BOUND(float, MotionProperties_GetGravityFactor_0, const MotionProperties *);
BOUND(const void *, BodyCreationSettings_get_mMassPropertiesOverride_0, const BodyCreationSettings *);
BOUND(const void *, ContactManifold_get_mRelativeContactPointsOn2_0, const ContactManifold *);
BOUND(const void *, CollideShapeResult_get_mShape2Face_0, const CollideShapeResult *);
BOUND(const void *, ConvexHullShapeSettings_get_mPoints_0, const ShapeSettings *);
BOUND(const void *, HeightFieldShapeSettings_get_mHeightSamples_0, const ShapeSettings *);
BOUND(const void *, MeshShapeSettings_get_mIndexedTriangles_0, const ShapeSettings *);
BOUND(const void *, HingeConstraintSettings_get_mMotorSettings_0, const ConstraintSettings *);
BOUND(const void *, HingeConstraint_GetMotorSettings_0, const Constraint *);
BOUND(const void *, SliderConstraint_GetMotorSettings_0, const Constraint *);
BOUND(const void *, SwingTwistConstraint_GetTwistMotorSettings_0, const Constraint *);

} // namespace bound

#endif
