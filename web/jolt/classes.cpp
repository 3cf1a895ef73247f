/* The vtables of Jolt's classes that the adapter constructs. Their constructors are inline, and name a vtable that the
 * module doesn't export. So each is defined here under its mangled name, and copied from an object that a binding made.
 */
#include "bound.hpp"

namespace retick::jolt {

/// More than any of these classes has. Two come before the address that an object holds.
constexpr size_t vtable_words = 48, words_before = 2;

/// A base class's is in place only between one constructor or destructor and the next, so it stays empty.
#define VTABLE(length, name) const void *name##_vtable[vtable_words] asm("_ZTVN3JPH" #length #name "E")

VTABLE(10, BroadPhase);

VTABLE(8, BoxShape);
VTABLE(12, CapsuleShape);
VTABLE(11, ConvexShape);
VTABLE(13, CylinderShape);
VTABLE(14, DecoratedShape);
VTABLE(23, OffsetCenterOfMassShape);
VTABLE(5, Shape);
VTABLE(11, SphereShape);

VTABLE(16, BoxShapeSettings);
VTABLE(20, CapsuleShapeSettings);
VTABLE(21, CompoundShapeSettings);
VTABLE(23, ConvexHullShapeSettings);
VTABLE(19, ConvexShapeSettings);
VTABLE(21, CylinderShapeSettings);
VTABLE(22, DecoratedShapeSettings);
VTABLE(24, HeightFieldShapeSettings);
VTABLE(17, MeshShapeSettings);
VTABLE(19, ScaledShapeSettings);
VTABLE(13, ShapeSettings);
VTABLE(19, SphereShapeSettings);
VTABLE(27, StaticCompoundShapeSettings);

VTABLE(26, DistanceConstraintSettings);
VTABLE(23, FixedConstraintSettings);
VTABLE(23, HingeConstraintSettings);
VTABLE(23, PointConstraintSettings);
VTABLE(24, SixDOFConstraintSettings);
VTABLE(24, SliderConstraintSettings);
VTABLE(28, SwingTwistConstraintSettings);

namespace {

template <typename Base> void copy(const void *(&vtable)[vtable_words], Base *made) {
    const JPH::Ref<Base> owner = made;
    const void *const *entries = nullptr;
    std::memcpy(&entries, static_cast<const void *>(made), sizeof entries);
    std::copy_n(entries - words_before, vtable_words, vtable);
}

} // namespace

void copy_vtables() {
    using namespace bound;
#define COPY(name, count, ...) copy(name##_vtable, name##_##name##_##count(__VA_ARGS__))
    const Vec3 one = Vec3::sOne();
    COPY(BoxShape, 1, one);
    COPY(CapsuleShape, 2, 1, 1);
    COPY(CylinderShape, 3, 1, 1, 0);
    COPY(OffsetCenterOfMassShape, 2, SphereShape_SphereShape_1(1), one);
    COPY(SphereShape, 1, 1);

    COPY(BoxShapeSettings, 1, one);
    COPY(CapsuleShapeSettings, 2, 1, 1);
    COPY(ConvexHullShapeSettings, 0, );
    COPY(CylinderShapeSettings, 2, 1, 1);
    COPY(HeightFieldShapeSettings, 0, );
    COPY(MeshShapeSettings, 0, );
    COPY(ScaledShapeSettings, 2, nullptr, one);
    COPY(SphereShapeSettings, 1, 1);
    COPY(StaticCompoundShapeSettings, 0, );

    COPY(DistanceConstraintSettings, 0, );
    COPY(FixedConstraintSettings, 0, );
    COPY(HingeConstraintSettings, 0, );
    COPY(PointConstraintSettings, 0, );
    COPY(SixDOFConstraintSettings, 0, );
    COPY(SliderConstraintSettings, 0, );
    COPY(SwingTwistConstraintSettings, 0, );
}

/* Where the compiler knows an object's class, it calls a virtual function by name. These send such a call through the
 * vtable after all. They aren't members, since defining some of those would make the compiler emit the vtable too. */

#define CREATE_SHAPE(length, name)                                                                                     \
    JPH::Shape::ShapeResult name##_create(const JPH::ShapeSettings &self) asm("_ZNK3JPH" #length #name "6CreateEv");   \
    JPH::Shape::ShapeResult name##_create(const JPH::ShapeSettings &self) { return self.Create(); }

CREATE_SHAPE(16, BoxShapeSettings)
CREATE_SHAPE(20, CapsuleShapeSettings)
CREATE_SHAPE(23, ConvexHullShapeSettings)
CREATE_SHAPE(21, CylinderShapeSettings)
CREATE_SHAPE(24, HeightFieldShapeSettings)
CREATE_SHAPE(17, MeshShapeSettings)
CREATE_SHAPE(19, ScaledShapeSettings)
CREATE_SHAPE(19, SphereShapeSettings)
CREATE_SHAPE(27, StaticCompoundShapeSettings)

#define CREATE_JOINT(length, name)                                                                                     \
    JPH::TwoBodyConstraint *name##_create(const JPH::TwoBodyConstraintSettings &self, JPH::Body &a,                    \
                                          JPH::Body &b) asm("_ZNK3JPH" #length #name "6CreateERNS_4BodyES2_");         \
    JPH::TwoBodyConstraint *name##_create(const JPH::TwoBodyConstraintSettings &self, JPH::Body &a, JPH::Body &b) {    \
        return self.Create(a, b);                                                                                      \
    }

CREATE_JOINT(26, DistanceConstraintSettings)
CREATE_JOINT(23, FixedConstraintSettings)
CREATE_JOINT(23, HingeConstraintSettings)
CREATE_JOINT(23, PointConstraintSettings)
CREATE_JOINT(24, SixDOFConstraintSettings)
CREATE_JOINT(24, SliderConstraintSettings)
CREATE_JOINT(28, SwingTwistConstraintSettings)

} // namespace retick::jolt
