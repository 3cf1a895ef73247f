/* Finds the part of a convex shape that lies below a plane. Jolt's JavaScript binding reaches its submerged volumes
 * only through ApplyBuoyancyImpulse, so they are read from what that does to a probe, which gives both the same bits.
 * Jolt takes a capsule or cylinder for the box around it, so hulls stand in for those. */
#include "world.hpp"

#include "retick/math.h"

#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>

namespace retick::jolt {
namespace {

constexpr int rim_points = 24, dome_rings = 6;
constexpr double half_turn = 3.141592653589793;

/// What is below the plane: its volume, and that times its centre.
struct Piece {
    float volume = 0;
    JPH::Vec3 moment = JPH::Vec3::sZero();

    Piece operator+(const Piece &other) const { return {volume + other.volume, moment + other.moment}; }
};

void add_ring(JPH::ConvexHullShapeSettings &hull, double radius, double height) {
    for (int i = 0; i < rim_points; i++) {
        const double angle = 2 * half_turn * i / rim_points;
        hull.mPoints.push_back(JPH::Vec3(static_cast<float>(radius * rtk_cos(angle)), static_cast<float>(height),
                                         static_cast<float>(radius * rtk_sin(angle))));
    }
}

void prepare(World &world) {
    Submersion &self = world.submersion;
    if (self.probe != nullptr) return;
    JPH::ConvexHullShapeSettings cylinder, dome;
    cylinder.mMaxConvexRadius = dome.mMaxConvexRadius = 0;
    add_ring(cylinder, 1, -1);
    add_ring(cylinder, 1, 1);
    for (int i = 0; i < dome_rings; i++)
        add_ring(dome, rtk_cos(half_turn / 2 * i / dome_rings), rtk_sin(half_turn / 2 * i / dome_rings));
    dome.mPoints.push_back(JPH::Vec3::sAxisY());
    self.cylinder = cylinder.Create().Get();
    self.dome = dome.Create().Get();

    self.probe = world.bodies().CreateBodyWithoutID(JPH::BodyCreationSettings(
        world.placeholder_shape, JPH::RVec3::sZero(), JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic, 0));
    self.probe->GetMotionProperties()->SetInverseMass(1);
    self.probe->GetMotionProperties()->SetInverseInertia(JPH::Vec3::sOne(), JPH::Quat::sIdentity());
}

/// Lifts the probe from rest along `way`, by a weight of 1 for the whole of its volume.
bool lift(JPH::Body &probe, JPH::Vec3Arg normal, float height, JPH::Vec3Arg way) {
    probe.SetLinearVelocity(JPH::Vec3::sZero());
    probe.SetAngularVelocity(JPH::Vec3::sZero());
    return probe.ApplyBuoyancyImpulse(JPH::RVec3(normal * height), normal, 1, 0, 0, JPH::Vec3::sZero(), -way, 1);
}

/// Cuts a shape that stands for `volume`. The lift gives the share, and its turning about two axes gives the centre.
Piece cut(World &world, const JPH::Shape &shape, float volume, JPH::Vec3Arg normal, float height) {
    JPH::Body &probe = *world.submersion.probe;
    probe.SetShapeInternal(&shape, false);
    probe.SetPositionAndRotationInternal(JPH::RVec3::sZero(), JPH::Quat::sIdentity(), false);
    Piece piece;
    if (lift(probe, normal, height, JPH::Vec3::sAxisX())) {
        const float share = probe.GetLinearVelocity().GetX(), y = -probe.GetAngularVelocity().GetZ();
        lift(probe, normal, height, JPH::Vec3::sAxisY());
        const JPH::Vec3 turn = probe.GetAngularVelocity();
        piece = {share * volume, (JPH::Vec3(turn.GetZ(), y, -turn.GetX()) + share * shape.GetCenterOfMass()) * volume};
    }
    probe.SetShapeInternal(world.placeholder_shape, false);
    return piece;
}

/// The same for a hull that is scaled, and then moved up by `rise`.
Piece cut_scaled(World &world, const JPH::Shape &unit, JPH::Vec3Arg scale, float rise, float volume,
                 JPH::Vec3Arg normal, float height) {
    if (volume <= 0) return {};
    const JPH::Vec3 stretched = normal * scale;
    const float length = stretched.Length();
    const Piece piece = cut(world, unit, volume, stretched / length, (height - normal.GetY() * rise) / length);
    return {piece.volume, piece.moment * scale + JPH::Vec3(0, rise * piece.volume, 0)};
}

Piece cut_round(World &world, const rtk_shape &shape, JPH::Vec3Arg normal, float height, float &volume) {
    const float radius = shape.radius, half = shape.half_height, disc = JPH::JPH_PI * radius * radius;
    volume = 2 * half * disc;
    Piece piece = cut_scaled(world, *world.submersion.cylinder, {radius, half, radius}, 0, volume, normal, height);
    if (shape.kind != RTK_SHAPE_CAPSULE) return piece;
    const float cap = 2 * radius * disc / 3;
    volume += 2 * cap;
    for (const float end : {-1.0F, 1.0F})
        piece = piece + cut_scaled(world, *world.submersion.dome, {radius, end * radius, radius}, end * half, cap,
                                   normal, height);
    return piece;
}

Piece cut_shape(World &world, const rtk_shape &shape, JPH::Vec3Arg normal, float height, float &volume) {
    const auto cut_whole = [&](const JPH::Shape &made) {
        volume = made.GetVolume();
        return cut(world, made, volume, normal, height);
    };
    const auto cut_from_stack = [&](const JPH::Shape &made) {
        made.SetEmbedded();
        return cut_whole(made);
    };
    switch (shape.kind) {
    case RTK_SHAPE_BOX: return cut_from_stack(JPH::BoxShape(0.5F * to_jolt(shape.size), 0));
    case RTK_SHAPE_SPHERE: return cut_from_stack(JPH::SphereShape(shape.radius));
    case RTK_SHAPE_CAPSULE:
    case RTK_SHAPE_CYLINDER: return cut_round(world, shape, normal, height, volume);
    case RTK_SHAPE_HULL: {
        Piece piece;
        if (const auto hull = world.meshes.cook(shape, body_rounding_metres); hull.IsValid())
            piece = cut_whole(*hull.Get());
        world.meshes.forget_unused();
        return piece;
    }
    default: return {};
    }
}

} // namespace

void submerge(World &world, const rtk_shape *shape, rtk_vec3 normal, float height, rtk_submersion *submersion) {
    *submersion = {};
    if (shape_fault(*shape) != nullptr || !is_finite(normal) || !std::isfinite(height)) return;
    try {
        prepare(world);
        const Piece piece = cut_shape(world, *shape, to_jolt(normal), height, submersion->volume);
        if (!is_positive(piece.volume)) return;
        submersion->share = std::min(piece.volume / submersion->volume, 1.0F);
        submersion->centre = from_jolt(piece.moment / piece.volume);
    } catch (const std::bad_alloc &) {
        *submersion = {};
    }
}

void release_submersion(World &world) {
    if (world.submersion.probe != nullptr) world.bodies().DestroyBodyWithoutID(world.submersion.probe);
}

} // namespace retick::jolt
