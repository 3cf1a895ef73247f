/* Turns colliders into Jolt shapes. */
#ifndef RETICK_JOLT_SHAPES_HPP
#define RETICK_JOLT_SHAPES_HPP

#include "prelude.hpp"

#include "retick/physics.h"

namespace retick::jolt {

using ShapeRef = JPH::RefConst<JPH::Shape>;

/// The most that Jolt rounds the edges of a box or hull, which makes its tests faster. Scenery is nearly sharp, so that
/// tiles have no groove between them for a die to fall in.
constexpr float body_rounding_metres = JPH::cDefaultConvexRadius, scenery_rounding_metres = 0.002F;

/// Cooks a mesh once for all the bodies that use it.
class MeshCache {
  public:
    JPH::ShapeSettings::ShapeResult cook(const rtk_shape &shape, float rounding);
    /// For a height field whose size is `size`, since which of its edges are sharp depends on that.
    JPH::ShapeSettings::ShapeResult cook(const rtk_height_field &field, JPH::Vec3Arg size);
    /// Call when a user has gone: the mesh may then be freed, and another made at its address.
    void forget_unused();
    /// A hull that stands in for a sphere of radius 1, since Jolt can't stretch a true one.
    const JPH::Shape *unit_ball();

  private:
    ShapeRef unit_ball_;
    /// By the mesh or height field, the kind, and a hull's rounding or a height field's size.
    std::map<std::tuple<const void *, rtk_shape_kind, float, float, float>, JPH::Ref<JPH::Shape>> cooked_;
};

/// Lets bodies that have one plain collider of the same measures share a shape, which then stays in the processor's
/// cache. It remembers only a few.
class RecentShapes {
  public:
    /// Null for any other body. The shape is null unless one was stored there for the same measures.
    ShapeRef *place_for(const rtk_body_def &def);

  private:
    using Measures = std::array<uint32_t, 17>;
    std::array<std::pair<Measures, ShapeRef>, 64> places_{};
};

/// What is wrong with the shape's measures, or null.
const char *shape_fault(const rtk_shape &shape);
/// Jolt rounds a box's edges by this much, which must stay well inside the box.
float box_convex_radius(JPH::Vec3Arg half_size, float rounding = body_rounding_metres);
/// The same for a cylinder.
float cylinder_convex_radius(float radius, float half_height, float rounding = body_rounding_metres);
rtk_result build_shape(MeshCache &meshes, const rtk_body_def &def, ShapeRef &shape, rtk_error *error);
/// A shape from build_shape, without the wrapper that moves its centre of mass.
inline const JPH::Shape &unweighted(const JPH::Shape &shape) {
    if (shape.GetSubType() != JPH::EShapeSubType::OffsetCenterOfMass) return shape;
    return *static_cast<const JPH::DecoratedShape &>(shape).GetInnerShape();
}
/// From its centre of mass to the centre of its colliders, in its own frame.
inline JPH::Vec3 middle_offset(const JPH::Shape &shape) {
    const JPH::Shape &inner = unweighted(shape);
    return &inner == &shape ? JPH::Vec3::sZero() : inner.GetCenterOfMass() - shape.GetCenterOfMass();
}
/// Which collider of a shape from build_shape holds the part.
uint32_t collider_index(const JPH::Shape &shape, const JPH::SubShapeID &part);

/// See rtk_jolt_hull.
uint32_t hull_triangles(const rtk_mesh &mesh, uint32_t *indices);

} // namespace retick::jolt

#endif
