/* The functions that the adapter imports from Jolt's module. Most are its JavaScript bindings, which take the object
 * first, and each vector by its address. prepare.py reads the names here, and exports those alone. */
#ifndef WEB_JOLT_BOUND_HPP
#define WEB_JOLT_BOUND_HPP

#include "prelude.hpp"

#define BOUND(result, name, ...) __attribute__((import_module("jolt"), import_name(#name))) result name(__VA_ARGS__)

namespace bound {

using namespace JPH;
using Vector = const Vec3 &;

/// The class JoltInterface: the only way to make a system, and to step one.
struct Interface {
    TempAllocator *scratch;
    JobSystem *jobs;
    const void *filters[3];
    PhysicsSystem *system;
};
struct Settings;

BOUND(void *, allocate, size_t size, size_t alignment);
BOUND(void, release, void *block);

BOUND(Settings *, JoltSettings_JoltSettings_0, void);
BOUND(void, JoltSettings_set_mMaxBodies_1, Settings *, uint32);
BOUND(void, JoltSettings_set_mMaxBodyPairs_1, Settings *, uint32);
BOUND(void, JoltSettings_set_mMaxContactConstraints_1, Settings *, uint32);
BOUND(void, JoltSettings_set_mBroadPhaseLayerInterface_1, Settings *, const BroadPhaseLayerInterface *);
BOUND(void, JoltSettings_set_mObjectVsBroadPhaseLayerFilter_1, Settings *, const ObjectVsBroadPhaseLayerFilter *);
BOUND(void, JoltSettings_set_mObjectLayerPairFilter_1, Settings *, const ObjectLayerPairFilter *);
BOUND(void, JoltSettings___destroy___0, Settings *);
BOUND(Interface *, JoltInterface_JoltInterface_1, const Settings *);
BOUND(void, JoltInterface_Step_2, Interface *, float dt, int parts);
BOUND(void, JoltInterface___destroy___0, Interface *);

BOUND(void, PhysicsSystem_AddConstraint_1, PhysicsSystem *, Constraint *);
BOUND(void, PhysicsSystem_RemoveConstraint_1, PhysicsSystem *, Constraint *);
BOUND(void, PhysicsSystem_OptimizeBroadPhase_0, PhysicsSystem *);
BOUND(void, PhysicsSystem_SaveState_3, const PhysicsSystem *, StateRecorder &, int parts, const StateRecorderFilter *);
BOUND(bool, PhysicsSystem_RestoreState_2, PhysicsSystem *, StateRecorder &, const StateRecorderFilter *);
BOUND(void, PhysicsSystem___destroy___0, PhysicsSystem *);

BOUND(Body *, BodyInterface_CreateBodyWithoutID_1, const BodyInterface *, const BodyCreationSettings &);
BOUND(void, BodyInterface_DestroyBodyWithoutID_1, const BodyInterface *, Body *);
BOUND(bool, BodyInterface_AssignBodyID_2, BodyInterface *, Body *, const BodyID &);
BOUND(Body *, BodyInterface_UnassignBodyID_1, BodyInterface *, const BodyID &);
BOUND(void, BodyInterface_ActivateBody_1, BodyInterface *, const BodyID &);
BOUND(void, BodyInterface_DeactivateBody_1, BodyInterface *, const BodyID &);
BOUND(void, BodyInterface_RemoveBody_1, BodyInterface *, const BodyID &);
BOUND(void, BodyInterface_SetObjectLayer_2, BodyInterface *, const BodyID &, ObjectLayer);
BOUND(bool, Body_ApplyBuoyancyImpulse_8, Body *, Vector surface, Vector normal, float buoyancy, float linear_drag,
      float angular_drag, Vector flow, Vector gravity, float dt);
BOUND(void, MassProperties_ScaleToMass_1, MassProperties *, float);
BOUND(void, MassProperties_SetMassAndInertiaOfSolidBox_2, MassProperties *, Vector size, float density);

#define QUERY_FILTERS const BroadPhaseLayerFilter &, const ObjectLayerFilter &, const BodyFilter &, const ShapeFilter &
BOUND(void, NarrowPhaseQuery_CastRay_7, const NarrowPhaseQuery *, const RRayCast &, const RayCastSettings &,
      CastRayCollector &, QUERY_FILTERS);
BOUND(void, NarrowPhaseQuery_CastShape_8, const NarrowPhaseQuery *, const RShapeCast &, const ShapeCastSettings &,
      Vector base, CastShapeCollector &, QUERY_FILTERS);
BOUND(void, NarrowPhaseQuery_CollidePoint_6, const NarrowPhaseQuery *, Vector, CollidePointCollector &, QUERY_FILTERS);
BOUND(void, NarrowPhaseQuery_CollideShape_10, const NarrowPhaseQuery *, const Shape *, Vector scale, const Mat44 &,
      const CollideShapeSettings &, Vector base, CollideShapeCollector &, QUERY_FILTERS);
BOUND(void, TransformedShape_CastRay_4, const TransformedShape *, const RRayCast &, const RayCastSettings &,
      CastRayCollector &, const ShapeFilter &);

BOUND(void, CompoundShapeSettings_AddShapeShape_4, CompoundShapeSettings *, Vector, const Quat &, const Shape *,
      uint32);
BOUND(void, MeshShapeSettings_Sanitize_0, ShapeSettings *);
BOUND(void, SwingTwistConstraint_SetSwingMotorState_1, Constraint *, int);
BOUND(void, SwingTwistConstraint_SetTwistMotorState_1, Constraint *, int);
BOUND(void, SwingTwistConstraint_SetTargetOrientationCS_1, Constraint *, const Quat &);

BOUND(Shape *, BoxShape_BoxShape_1, Vector half_size);
BOUND(Shape *, CapsuleShape_CapsuleShape_2, float half_height, float radius);
BOUND(Shape *, CylinderShape_CylinderShape_3, float half_height, float radius, float rounding);
BOUND(Shape *, OffsetCenterOfMassShape_OffsetCenterOfMassShape_2, const Shape *, Vector);
BOUND(Shape *, SphereShape_SphereShape_1, float radius);
BOUND(ShapeSettings *, BoxShapeSettings_BoxShapeSettings_1, Vector half_size);
BOUND(ShapeSettings *, CapsuleShapeSettings_CapsuleShapeSettings_2, float half_height, float radius);
BOUND(ShapeSettings *, ConvexHullShapeSettings_ConvexHullShapeSettings_0, void);
BOUND(ShapeSettings *, CylinderShapeSettings_CylinderShapeSettings_2, float half_height, float radius);
BOUND(ShapeSettings *, HeightFieldShapeSettings_HeightFieldShapeSettings_0, void);
BOUND(ShapeSettings *, MeshShapeSettings_MeshShapeSettings_0, void);
BOUND(ShapeSettings *, ScaledShapeSettings_ScaledShapeSettings_2, const ShapeSettings *, Vector);
BOUND(ShapeSettings *, SphereShapeSettings_SphereShapeSettings_1, float radius);
BOUND(ShapeSettings *, StaticCompoundShapeSettings_StaticCompoundShapeSettings_0, void);
BOUND(ConstraintSettings *, DistanceConstraintSettings_DistanceConstraintSettings_0, void);
BOUND(ConstraintSettings *, FixedConstraintSettings_FixedConstraintSettings_0, void);
BOUND(ConstraintSettings *, HingeConstraintSettings_HingeConstraintSettings_0, void);
BOUND(ConstraintSettings *, PointConstraintSettings_PointConstraintSettings_0, void);
BOUND(ConstraintSettings *, SixDOFConstraintSettings_SixDOFConstraintSettings_0, void);
BOUND(ConstraintSettings *, SliderConstraintSettings_SliderConstraintSettings_0, void);
BOUND(ConstraintSettings *, SwingTwistConstraintSettings_SwingTwistConstraintSettings_0, void);

} // namespace bound

/// Throws an error in JavaScript, and leaves the instance unusable.
[[noreturn]] __attribute__((import_module("jolt_host"), import_name("out_of_memory"))) void out_of_memory();

namespace retick::jolt {

/// Fills the vtables in classes.cpp.
void copy_vtables();

} // namespace retick::jolt

#endif
