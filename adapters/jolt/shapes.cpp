/* Checks colliders, cooks meshes and joins colliders into compounds. */
#include "shapes.hpp"

#include "base/error.h"
#include "convert.hpp"
#include "retick/jolt.h"
#include "weld.hpp"

#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>

namespace retick::jolt {
namespace {

using ShapeResult = JPH::ShapeSettings::ShapeResult;

constexpr float smallest_scale = 1e-5F;
/// A sphere whose axes differ by no more than this, as after rounding, stays a true sphere.
constexpr float most_round_ratio = 1.001F;
/// A hull that fills less of the cube on its longest side is flat, and has no usable inertia.
constexpr float least_hull_fill = 1e-7F;

/// Far beyond any world, yet the hull builder's products stay finite.
constexpr float furthest_vertex_metres = 1e8F;

/// Vertices nearer than this share of a mesh's longest side are one.
constexpr float weld_share = 2e-7F;

ShapeResult refuse(const char *fault) {
    ShapeResult result;
    result.SetError(fault);
    return result;
}

ShapeResult cook_hull(const rtk_mesh &mesh, float rounding) {
    JPH::ConvexHullShapeSettings settings;
    settings.mMaxConvexRadius = rounding;
    for (uint32_t i = 0; i < mesh.vertex_count; i++) settings.mPoints.push_back(to_jolt(mesh.vertices[i]));
    ShapeResult result = settings.Create();
    if (result.HasError()) return refuse(("the hull is degenerate: " + result.GetError()).c_str());
    const float side = result.Get()->GetLocalBounds().GetSize().ReduceMax();
    if (result.Get()->GetVolume() > least_hull_fill * side * side * side) return result;
    return refuse("the hull is degenerate: its vertices lie in one plane; give it some thickness");
}

ShapeResult cook_triangles(const rtk_mesh &mesh) {
    JPH::MeshShapeSettings settings;
    JPH::VertexList corners;
    JPH::AABox bounds;
    for (uint32_t i = 0; i < mesh.index_count; i++) {
        if (mesh.indices[i] >= mesh.vertex_count) return refuse("the mesh has an index past its last vertex");
        const rtk_vec3 corner = mesh.vertices[mesh.indices[i]];
        corners.emplace_back(corner.x, corner.y, corner.z);
        bounds.Encapsulate(to_jolt(corner));
    }
    // Jolt finds inner edges by their vertices' numbers, and a model has several for one place along texture seams.
    weld(corners, weld_share * bounds.GetSize().ReduceMax(), settings.mTriangleVertices, settings.mIndexedTriangles);
    settings.Sanitize();
    if (settings.mIndexedTriangles.empty()) return refuse("the mesh has no triangle with an area");
    return settings.Create();
}

/* Jolt's is square, with at least two blocks a side, so the rest is holes. */
ShapeResult cook_heights(const rtk_height_field &field, JPH::Vec3Arg size) {
    JPH::HeightFieldShapeSettings settings;
    const size_t side = settings.mSampleCount = std::max({field.columns, field.rows, 2 * settings.mBlockSize});
    settings.mOffset = size * JPH::Vec3(-0.5F, 0, -0.5F);
    settings.mScale = size / JPH::Vec3(static_cast<float>(field.columns - 1), 1, static_cast<float>(field.rows - 1));
    settings.mHeightSamples.resize(side * side, JPH::HeightFieldShapeConstants::cNoCollisionValue);
    for (size_t row = 0; row < field.rows; row++)
        for (size_t column = 0; column < field.columns; column++) {
            const float height = field.heights[row * field.columns + column];
            if (std::isinf(height)) return refuse("the height field has a height that is not finite");
            if (!std::isnan(height)) settings.mHeightSamples[row * side + column] = height;
        }
    return settings.Create();
}

bool is_usable(const rtk_height_field *field) {
    return field != nullptr && field->heights != nullptr && std::min(field->columns, field->rows) >= 2 &&
           std::max(field->columns, field->rows) <= RTK_MAX_HEIGHT_FIELD_SIDE;
}

float rounding_of(const rtk_body_def &def) {
    return def.scenery || def.type == RTK_BODY_STATIC ? scenery_rounding_metres : body_rounding_metres;
}

ShapeResult build_collider(MeshCache &meshes, const rtk_collider &collider, const rtk_body_def &def) {
    const rtk_shape &shape = collider.shape;
    const JPH::Vec3 scale = to_jolt(collider.offset.scale);
    if (const char *fault = shape_fault(shape)) return refuse(fault);
    if (!is_finite(collider.offset.position) || !is_rotation(collider.offset.rotation))
        return refuse("its offset needs a finite position and a unit quaternion");
    if (!is_finite(collider.offset.scale) || scale.Abs().ReduceMin() < smallest_scale)
        return refuse("its scale must be finite, and not 0 on any axis");
    if (shape.kind == RTK_SHAPE_MESH && def.type == RTK_BODY_DYNAMIC)
        return refuse("a dynamic body can't have a triangle mesh; use a hull");
    if (shape.kind == RTK_SHAPE_HEIGHT_FIELD && def.type == RTK_BODY_DYNAMIC)
        return refuse("a dynamic body can't have a height field");
    if (shape.kind == RTK_SHAPE_HEIGHT_FIELD)
        return meshes.cook(*shape.height_field, to_jolt(shape.size) * scale.Abs());

    const float rounding = rounding_of(def);
    const float largest = scale.Abs().ReduceMax();
    if (shape.kind == RTK_SHAPE_BOX) {
        const JPH::Vec3 half_size = 0.5F * to_jolt(shape.size) * scale.Abs();
        return JPH::BoxShapeSettings(half_size, box_convex_radius(half_size, rounding)).Create();
    }
    if (shape.kind == RTK_SHAPE_SPHERE && largest > most_round_ratio * scale.Abs().ReduceMin())
        return JPH::ScaledShapeSettings(meshes.unit_ball(), shape.radius * scale.Abs()).Create();
    if (shape.kind == RTK_SHAPE_SPHERE) return JPH::SphereShapeSettings(shape.radius * largest).Create();
    if (shape.kind == RTK_SHAPE_CAPSULE)
        return JPH::CapsuleShapeSettings(shape.half_height * largest, shape.radius * largest).Create();
    if (shape.kind == RTK_SHAPE_CYLINDER) {
        const float radius = shape.radius * std::max(std::abs(scale.GetX()), std::abs(scale.GetZ()));
        const float half_height = shape.half_height * std::abs(scale.GetY());
        return JPH::CylinderShapeSettings(half_height, radius, cylinder_convex_radius(radius, half_height, rounding))
            .Create();
    }
    ShapeResult cooked = meshes.cook(shape, rounding);
    if (cooked.HasError() || scale == JPH::Vec3::sOne()) return cooked;
    return JPH::ScaledShapeSettings(cooked.Get(), scale).Create();
}

} // namespace

ShapeResult MeshCache::cook(const rtk_shape &shape, float rounding) {
    const auto key =
        decltype(cooked_)::key_type(shape.mesh, shape.kind, shape.kind == RTK_SHAPE_HULL ? rounding : 0, 0.0F, 0.0F);
    ShapeResult result;
    if (const auto found = cooked_.find(key); found != cooked_.end()) {
        result.Set(found->second);
        return result;
    }
    const rtk_mesh &mesh = *shape.mesh;
    if (!std::all_of(mesh.vertices, mesh.vertices + mesh.vertex_count, is_finite))
        return refuse("the mesh has a vertex that is not finite");
    result = shape.kind == RTK_SHAPE_HULL ? cook_hull(mesh, rounding) : cook_triangles(mesh);
    if (result.IsValid()) cooked_.emplace(key, result.Get());
    return result;
}

ShapeResult MeshCache::cook(const rtk_height_field &field, JPH::Vec3Arg size) {
    const auto key = decltype(cooked_)::key_type(&field, RTK_SHAPE_HEIGHT_FIELD, size.GetX(), size.GetY(), size.GetZ());
    ShapeResult result;
    if (const auto found = cooked_.find(key); found != cooked_.end()) {
        result.Set(found->second);
        return result;
    }
    result = cook_heights(field, size);
    if (result.IsValid()) cooked_.emplace(key, result.Get());
    return result;
}

/* The points of a grid on a cube, pushed out to radius 1. There are 218, and a hull may have 256. */
const JPH::Shape *MeshCache::unit_ball() {
    if (unit_ball_ != nullptr) return unit_ball_;
    constexpr int half = 3;
    JPH::ConvexHullShapeSettings settings;
    for (int x = -half; x <= half; x++)
        for (int y = -half; y <= half; y++)
            for (int z = -half; z <= half; z++)
                if (std::max({std::abs(x), std::abs(y), std::abs(z)}) == half)
                    settings.mPoints.push_back(
                        JPH::Vec3(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)).Normalized());
    unit_ball_ = settings.Create().Get();
    return unit_ball_;
}

void MeshCache::forget_unused() {
    for (auto entry = cooked_.begin(); entry != cooked_.end();)
        entry = entry->second->GetRefCount() == 1 ? cooked_.erase(entry) : std::next(entry);
}

const char *shape_fault(const rtk_shape &shape) {
    const rtk_mesh *mesh = shape.mesh;
    const uint32_t vertices = mesh != nullptr && mesh->vertices != nullptr ? mesh->vertex_count : 0;
    switch (shape.kind) {
    case RTK_SHAPE_BOX:
        if (is_finite(shape.size) && to_jolt(shape.size).ReduceMin() > 0) return nullptr;
        return "a box's size must be finite and above 0";
    case RTK_SHAPE_SPHERE: return is_positive(shape.radius) ? nullptr : "a sphere's radius must be finite and above 0";
    case RTK_SHAPE_CAPSULE:
        if (is_positive(shape.radius) && is_non_negative(shape.half_height)) return nullptr;
        return "a capsule needs a finite radius above 0 and a finite half_height of 0 or more";
    case RTK_SHAPE_HULL: return vertices >= 4 ? nullptr : "a hull needs a mesh of 4 or more vertices";
    case RTK_SHAPE_MESH:
        if (vertices >= 3 && mesh->indices != nullptr && mesh->index_count % 3 == 0) return nullptr;
        return "a mesh needs vertices, and three indices for each triangle";
    case RTK_SHAPE_CYLINDER:
        if (is_positive(shape.radius) && is_positive(shape.half_height)) return nullptr;
        return "a cylinder's radius and half_height must be finite and above 0";
    case RTK_SHAPE_HEIGHT_FIELD:
        if (is_usable(shape.height_field) && is_finite(shape.size) && to_jolt(shape.size).ReduceMin() > 0)
            return nullptr;
        return "a height field needs 2 to 4,097 columns and rows, and a finite size above 0";
    default: return "its kind must be box, sphere, capsule, cylinder, hull, mesh or height field";
    }
}

float box_convex_radius(JPH::Vec3Arg half_size, float rounding) {
    return std::min(rounding, 0.2F * half_size.ReduceMin());
}

float cylinder_convex_radius(float radius, float half_height, float rounding) {
    return box_convex_radius(JPH::Vec3(radius, half_height, radius), rounding);
}

ShapeRef *RecentShapes::place_for(const rtk_body_def &def) {
    const rtk_shape &shape = def.colliders[0].shape;
    const bool plain = shape.kind == RTK_SHAPE_BOX || shape.kind == RTK_SHAPE_SPHERE ||
                       shape.kind == RTK_SHAPE_CAPSULE || shape.kind == RTK_SHAPE_CYLINDER;
    if (!plain || def.collider_count != 1 || def.center_of_mass != nullptr) return nullptr;
    const struct {
        rtk_shape_kind kind;
        rtk_vec3 size;
        float radius, half_height, rounding;
        rtk_transform offset;
    } fields = {shape.kind, shape.size, shape.radius, shape.half_height, rounding_of(def), def.colliders[0].offset};
    Measures measures;
    static_assert(sizeof measures == sizeof fields);
    std::memcpy(measures.data(), &fields, sizeof fields);
    uint32_t hash = 0;
    for (const uint32_t word : measures) hash = (hash + word) * 0x9E3779B1U >> 8U;
    auto &place = places_[hash % places_.size()];
    if (place.first != measures) place = {measures, nullptr};
    return &place.second;
}

rtk_result build_shape(MeshCache &meshes, const rtk_body_def &def, ShapeRef &shape, rtk_error *error) {
    JPH::StaticCompoundShapeSettings compound;
    for (uint32_t i = 0; i < def.collider_count; i++) {
        const rtk_collider &collider = def.colliders[i];
        const ShapeResult part = build_collider(meshes, collider, def);
        if (part.HasError())
            return error_set(error, RTK_INVALID, "body %u, collider %u: %s", def.id, i, part.GetError().c_str());
        compound.AddShape(to_jolt(collider.offset.position), to_jolt(collider.offset.rotation).Normalized(),
                          part.Get().GetPtr(), i);
    }
    // Of one collider, Jolt makes the shape itself or a moved copy, and no compound.
    const ShapeResult whole = compound.Create();
    if (whole.HasError()) return error_set(error, RTK_INVALID, "body %u: %s", def.id, whole.GetError().c_str());
    shape = whole.Get();
    if (def.center_of_mass != nullptr)
        shape = new JPH::OffsetCenterOfMassShape(shape, to_jolt(*def.center_of_mass) - shape->GetCenterOfMass());
    return RTK_OK;
}

uint32_t hull_triangles(const rtk_mesh &mesh, uint32_t *indices) {
    JPH::ConvexHullShapeSettings settings;
    JPH::Array<JPH::Vec3> &points = settings.mPoints;
    for (uint32_t i = 0; i < mesh.vertex_count; i++) {
        points.push_back(to_jolt(mesh.vertices[i]));
        if (!(points.back().LengthSq() < furthest_vertex_metres * furthest_vertex_metres)) return 0;
    }
    const ShapeResult result = settings.Create();
    if (result.HasError()) return 0;
    const auto &hull = static_cast<const JPH::ConvexHullShape &>(*result.Get());
    // Points in one plane give two faces, back to back.
    if (hull.GetNumFaces() < 4) return 0;
    // The hull keeps its points relative to its centre of mass, without their numbers.
    constexpr JPH::uint most_points = JPH::ConvexHullShape::cMaxPointsInHull;
    uint32_t numbers[most_points];
    for (JPH::uint i = 0; i < hull.GetNumPoints(); i++) {
        const auto miss = [&](JPH::Vec3Arg point) {
            return (point - hull.GetCenterOfMass() - hull.GetPoint(i)).LengthSq();
        };
        const auto nearer = [&](JPH::Vec3Arg a, JPH::Vec3Arg b) { return miss(a) < miss(b); };
        numbers[i] = static_cast<uint32_t>(std::min_element(points.begin(), points.end(), nearer) - points.begin());
    }
    uint32_t count = 0;
    for (JPH::uint face = 0; face < hull.GetNumFaces(); face++) {
        JPH::uint corners[most_points];
        const JPH::uint sides = hull.GetFaceVertices(face, most_points, corners);
        for (JPH::uint i = 2; i < sides && count < RTK_JOLT_HULL_INDICES; i++)
            for (const JPH::uint corner : {corners[0], corners[i - 1], corners[i]}) indices[count++] = numbers[corner];
    }
    return count;
}

uint32_t collider_index(const JPH::Shape &shape, const JPH::SubShapeID &part) {
    if (unweighted(shape).GetType() != JPH::EShapeType::Compound) return 0;
    const auto &compound = static_cast<const JPH::CompoundShape &>(unweighted(shape));
    JPH::SubShapeID rest;
    const uint32_t index = compound.GetSubShapeIndexFromID(part, rest);
    return index < compound.GetNumSubShapes() ? compound.GetCompoundUserData(index) : 0;
}

} // namespace retick::jolt
