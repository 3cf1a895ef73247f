/* Optimised copies of some of Jolt's inline functions. The package's bindings were compiled without optimisation, and
 * their copies are the ones that its library calls, which costs a third of a step. These come from the same headers,
 * and give the same bits. prepare.py turns each original, by its index, into a call through a slot of the table, and
 * web/src/jolt.ts fills the slots. */
#include "prelude.hpp"

#define REPLACES(index, slot) __attribute__((export_name("jolt_slot_" #slot)))

using namespace JPH;

namespace retick::jolt {

REPLACES(29, 0) void sin_cos(const Vec4 &self, Vec4 &sine, Vec4 &cosine) { self.SinCos(sine, cosine); }

REPLACES(43, 1) Mat44 inverse_inertia(const MotionProperties &self, const Mat44 &rotation) {
    return self.GetInverseInertiaForRotation(rotation);
}

REPLACES(230, 2) AABox world_bounds(const Shape &self, const Mat44 &pose, const Vec3 &scale) {
    return self.Shape::GetWorldSpaceBounds(pose, scale);
}

REPLACES(409, 3) AABox transformed(const AABox &self, const Mat44 &pose) { return self.Transformed(pose); }

REPLACES(1002, 4) AABox box_bounds(const BoxShape &self) { return self.BoxShape::GetLocalBounds(); }

REPLACES(2025, 5) float box_inner_radius(const BoxShape &self) { return self.BoxShape::GetInnerRadius(); }

} // namespace retick::jolt
