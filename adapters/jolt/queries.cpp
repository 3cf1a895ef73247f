/* Ray casts, shape casts and overlaps, with results that don't depend on the order of the search. */
#include "rooms.hpp"

#include <Jolt/Geometry/RayAABox.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollidePointResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

#include <optional>
#include <tuple>

namespace retick::jolt {
namespace {

/// The search goes this far past the best hit, since bounds and shapes round differently and a tie must be seen.
constexpr float tie_fraction = 1e-4F;
/// More than the tolerance of Jolt's tests, so that bounds never hide a hit.
constexpr float bounds_margin_metres = 0.001F;

class QueryFilter final : public JPH::BodyFilter, public JPH::BroadPhaseLayerFilter {
  public:
    QueryFilter(const World &world, const rtk_body_query &query) : world_(world), query_(query) {}

    /// Call before the search, with the box that it starts from. A ray's is a point.
    void aim(const JPH::AABox &box, JPH::Vec3Arg translation) {
        box_ = box;
        way_.Set(translation);
    }

    bool ShouldCollide(JPH::BroadPhaseLayer tree) const override {
        return !query_.solid_only || !world_.own || (tree.GetValue() != TREE_GHOST && tree.GetValue() != TREE_LOCAL);
    }
    bool ShouldCollide(const JPH::BodyID &body) const override {
        const rtk_body_id id = world_.retick_id(body);
        const BodyInfo *info = world_.info(id);
        if (info == nullptr) return (query_.layers & 1U) != 0;
        return id != query_.ignore && (query_.layers & info->layers) != 0 &&
               (!query_.solid_only || info->role == RTK_ROLE_SOLID);
    }
    bool ShouldCollideLocked(const JPH::Body &body) const override {
        return !body.IsSensor() && (!query_.static_only || body.IsStatic()) && is_on_the_way(body);
    }

  private:
    /// The trees hold a moving body's reach, which differs from peer to peer, so its own bounds decide.
    bool is_on_the_way(const JPH::Body &body) const {
        if (!world_.own || !world_.slots[world_.retick_id(body.GetID())].restless) return true;
        JPH::AABox bounds = body.GetWorldSpaceBounds();
        bounds.ExpandBy(box_.GetExtent() + JPH::Vec3::sReplicate(bounds_margin_metres));
        return JPH::RayAABox(box_.GetCenter(), way_, bounds.mMin, bounds.mMax) <= 1;
    }

    JPH::AABox box_;
    JPH::RayInvDirection way_{JPH::Vec3::sZero()};
    const World &world_;
    const rtk_body_query &query_;
};

JPH::BodyID body_of(const JPH::RayCastResult &hit) { return hit.mBodyID; }
JPH::BodyID body_of(const JPH::CollidePointResult &hit) { return hit.mBodyID; }
JPH::BodyID body_of(const JPH::CollideShapeResult &hit) { return hit.mBodyID2; }

template <typename Collector> class Nearest final : public Collector {
  public:
    using Hit = typename Collector::ResultType;

    Nearest(const World &world, const rtk_body_query &query) : world_(world), query_(query) {}

    void AddHit(const Hit &hit) override {
        if (best && rank(*best) <= rank(hit)) return;
        if (!query_hits(world_, query_, body_of(hit), hit.mSubShapeID2)) return;
        best = hit;
        this->UpdateEarlyOutFraction(std::min(this->GetEarlyOutFraction(), hit.mFraction + tie_fraction));
    }

    std::optional<Hit> best;

  private:
    static auto rank(const Hit &hit) {
        return std::make_tuple(hit.mFraction, body_of(hit).GetIndex(), hit.mSubShapeID2.GetValue());
    }

    const World &world_;
    const rtk_body_query &query_;
};

/// Jolt gives all the hits on one body together.
template <typename Collector> class EachBodyOnce final : public Collector {
  public:
    EachBodyOnce(const World &world, const rtk_body_query &query, rtk_body_id *ids, uint32_t capacity)
        : world_(world), query_(query), ids_(ids), capacity_(capacity) {}

    void AddHit(const typename Collector::ResultType &hit) override {
        const rtk_body_id id = world_.retick_id(body_of(hit));
        if (!query_hits(world_, query_, body_of(hit), hit.mSubShapeID2)) return;
        if (id == RTK_NO_BODY || std::exchange(last_, id) == id) return;
        if (count_ < capacity_) ids_[count_] = id;
        count_++;
    }
    uint32_t count() const { return count_; }

  private:
    const World &world_;
    const rtk_body_query &query_;
    rtk_body_id *ids_;
    uint32_t capacity_, count_ = 0;
    rtk_body_id last_ = RTK_NO_BODY;
};

/// Calls `use` with the query's shape and the pose of its centre of mass, unless the query is malformed. Only a hull
/// that no body has takes an allocation.
template <typename Use> void with_shape(World &world, const rtk_body_query &query, const Use &use) {
    const rtk_shape &shape = query.shape;
    if (shape_fault(shape) != nullptr || shape.kind == RTK_SHAPE_MESH || shape.kind == RTK_SHAPE_HEIGHT_FIELD ||
        !is_rotation(query.rotation))
        return;
    const auto pose = JPH::RMat44::sRotationTranslation(to_jolt(query.rotation), to_position(query.origin));
    const auto use_from_stack = [&](const JPH::Shape &made) {
        made.SetEmbedded();
        use(made, pose);
    };
    if (shape.kind == RTK_SHAPE_BOX) {
        const JPH::Vec3 half_size = 0.5F * to_jolt(shape.size);
        use_from_stack(JPH::BoxShape(half_size, box_convex_radius(half_size)));
    } else if (shape.kind == RTK_SHAPE_CAPSULE && shape.half_height > 0) {
        use_from_stack(JPH::CapsuleShape(shape.half_height, shape.radius));
    } else if (shape.kind == RTK_SHAPE_CYLINDER) {
        use_from_stack(JPH::CylinderShape(shape.half_height, shape.radius,
                                          cylinder_convex_radius(shape.radius, shape.half_height)));
    } else if (shape.kind != RTK_SHAPE_HULL) {
        use_from_stack(JPH::SphereShape(shape.radius));
    } else {
        try {
            if (const auto hull = world.meshes.cook(shape, body_rounding_metres); hull.IsValid())
                use(*hull.Get(), pose.PreTranslated(hull.Get()->GetCenterOfMass()));
        } catch (const std::bad_alloc &) {
            return;
        }
        world.meshes.forget_unused();
    }
}

template <typename Hit> const JPH::Body &name_hit(const World &world, const Hit &found, rtk_body_hit &hit) {
    const JPH::Body &body = *world.system().GetBodyLockInterfaceNoLock().TryGetBody(body_of(found));
    hit.id = world.retick_id(body.GetID());
    hit.collider = hit.id != RTK_NO_BODY ? collider_index(*body.GetShape(), found.mSubShapeID2) : 0;
    hit.fraction = found.mFraction + 0.0F;
    return body;
}

JPH::Vec3 backward(const rtk_body_query &query) {
    return (-to_jolt(query.translation)).NormalizedOr(JPH::Vec3::sAxisY());
}

bool cast_ray(World &world, const rtk_body_query &query, rtk_body_hit &hit) {
    QueryFilter filter(world, query);
    filter.aim({to_jolt(query.origin), 0.0F}, to_jolt(query.translation));
    const JPH::RRayCast ray(to_position(query.origin), to_jolt(query.translation));
    Nearest<JPH::CastRayCollector> nearest(world, query);
    world.system().GetNarrowPhaseQueryNoLock().CastRay(ray, {}, nearest, filter, {}, filter);
    if (!nearest.best) return false;

    const JPH::Body &body = name_hit(world, *nearest.best, hit);
    const JPH::RVec3 point = ray.GetPointOnRay(hit.fraction);
    hit.point = for_game(JPH::Vec3(point));
    // A ray that starts inside a body crosses no surface.
    hit.normal = for_game(hit.fraction > 0 ? body.GetWorldSpaceSurfaceNormal(nearest.best->mSubShapeID2, point)
                                           : backward(query));
    return true;
}

bool cast_shape(World &world, const rtk_body_query &query, rtk_body_hit &hit) {
    QueryFilter filter(world, query);
    const JPH::RVec3 origin = to_position(query.origin);
    JPH::ShapeCastSettings settings;
    settings.mUseShrunkenShapeAndConvexRadius = true;
    settings.mReturnDeepestPoint = true;
    Nearest<JPH::CastShapeCollector> nearest(world, query);
    with_shape(world, query, [&](const JPH::Shape &shape, JPH::RMat44Arg pose) {
        const JPH::RShapeCast sweep(&shape, JPH::Vec3::sOne(), pose, to_jolt(query.translation));
        filter.aim(sweep.mShapeWorldBounds, sweep.mDirection);
        world.system().GetNarrowPhaseQueryNoLock().CastShape(sweep, settings, origin, nearest, filter, {}, filter);
    });
    if (!nearest.best) return false;

    name_hit(world, *nearest.best, hit);
    hit.point = for_game(JPH::Vec3(origin + nearest.best->mContactPointOn2));
    hit.normal = for_game((-nearest.best->mPenetrationAxis).NormalizedOr(backward(query)));
    return true;
}

} // namespace

bool cast(World &world, const rtk_body_query *query, rtk_body_hit *hit) {
    if (!is_finite(query->origin) || !is_finite(query->translation)) return false;
    place_bodies(world);
    return query->shape.kind == RTK_SHAPE_NONE ? cast_ray(world, *query, *hit) : cast_shape(world, *query, *hit);
}

uint32_t overlap(World &world, const rtk_body_query *query, rtk_body_id *ids, uint32_t capacity) {
    if (!is_finite(query->origin)) return 0;
    place_bodies(world);
    QueryFilter filter(world, *query);
    const JPH::NarrowPhaseQuery &narrow_phase = world.system().GetNarrowPhaseQueryNoLock();
    const JPH::RVec3 origin = to_position(query->origin);
    if (query->shape.kind == RTK_SHAPE_NONE) {
        EachBodyOnce<JPH::CollidePointCollector> found(world, *query, ids, capacity);
        filter.aim({to_jolt(query->origin), 0.0F}, JPH::Vec3::sZero());
        narrow_phase.CollidePoint(origin, found, filter, {}, filter);
        return found.count();
    }
    JPH::CollideShapeSettings settings;
    settings.mBackFaceMode = JPH::EBackFaceMode::CollideWithBackFaces;
    EachBodyOnce<JPH::CollideShapeCollector> found(world, *query, ids, capacity);
    with_shape(world, *query, [&](const JPH::Shape &shape, JPH::RMat44Arg pose) {
        filter.aim(shape.GetWorldSpaceBounds(pose, JPH::Vec3::sOne()), JPH::Vec3::sZero());
        narrow_phase.CollideShape(&shape, JPH::Vec3::sOne(), pose, settings, origin, found, filter, {}, filter);
    });
    return found.count();
}

} // namespace retick::jolt
