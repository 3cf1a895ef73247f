/* Casts one body along its path relative to another. The other stays at its present pose, and the path is the one that
 * it would have seen, which is a curve if it turned. */
#include "paths.hpp"

#include "rooms.hpp"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/Collision/SimShapeFilter.h>

namespace retick::jolt {
namespace {

constexpr float deepest_safe_metres = 0.15F;
/// Of a part's inner radius: the ball at its middle that never enters another body.
constexpr float core_share = 0.5F;
/// Of that ball's radius: how far it may enter all the same.
constexpr float core_tolerance = 0.02F;
/// Nearer than this, two bodies had a contact in the step.
constexpr float touching_metres = 0.001F;
/// A body with a smaller inner radius is tiny.
constexpr float tiny_metres = 0.0125F;
constexpr int most_pieces = 16;

float safe_depth_of(float inner_radius) { return std::clamp(core_share * inner_radius, 1e-4F, deepest_safe_metres); }

/// A straight piece of a relative path, measured from the mover's present centre.
struct Piece {
    JPH::Vec3 from, shift;
    float first_fraction, share;
    JPH::Vec3 last = JPH::Vec3::sZero(); ///< Where the whole path ends.

    JPH::Vec3 at(float fraction) const { return from + fraction * shift; }
    float of_step(float fraction) const { return first_fraction + fraction * share; }
};

class RelativePath {
  public:
    RelativePath(const Path &mover, const Path &obstacle)
        : mover_(mover), obstacle_(obstacle), base_(mover.body.GetCenterOfMassPosition()),
          pivot_(obstacle.body.GetCenterOfMassPosition() - base_), angle_(obstacle.turn.Length()) {}

    /// No less than the path's length.
    float length() const { return (mover_.shift - obstacle_.shift).Length() * (1 + angle_) + angle_ * pivot_.Length(); }

    /// Stops when `visit` returns true. The pieces stay within `tolerance` of the curve.
    template <typename Visit> void each_piece(float tolerance, const Visit &visit) const {
        const float bulge = 0.25F * angle_ * length();
        const int count = static_cast<int>(std::min(float{most_pieces}, 1 + std::sqrt(bulge / tolerance)));
        const float share = 1 / static_cast<float>(count);
        JPH::Vec3 from = at(0);
        for (int i = 0; i < count; i++) {
            const JPH::Vec3 to = i + 1 == count ? JPH::Vec3::sZero() : at(static_cast<float>(i + 1) * share);
            if (visit(Piece{from, to - from, static_cast<float>(i) * share, share})) return;
            from = to;
        }
    }

    /// Calls `visit` with every hit of the shape.
    template <typename Visit> void cast(const JPH::Shape &shape, const Piece &piece, const Visit &visit) const {
        auto collector = each_hit<JPH::CastShapeCollector>([&](JPH::ShapeCastResult hit) {
            hit.mPenetrationAxis = hit.mPenetrationAxis.NormalizedOr(JPH::Vec3::sZero());
            visit(hit);
        });
        JPH::ShapeCastSettings settings;
        settings.mUseShrunkenShapeAndConvexRadius = true;
        settings.mReturnDeepestPoint = true;
        settings.mCollectFacesMode = JPH::ECollectFacesMode::CollectFaces;
        const auto start = JPH::Mat44::sRotationTranslation(mover_.body.GetRotation(), piece.from);
        JPH::CollisionDispatch::sCastShapeVsShapeWorldSpace(
            JPH::ShapeCast(&shape, JPH::Vec3::sOne(), start, piece.shift), settings, obstacle_.body.GetShape(),
            JPH::Vec3::sOne(), {}, JPH::Mat44::sRotationTranslation(obstacle_.body.GetRotation(), pivot_), {}, {},
            collector);
    }

    /// The same for a ray, which hits only from outside. It goes on past the piece's end by `beyond` metres.
    template <typename Visit> void trace(const Piece &piece, float beyond, const Visit &visit) const {
        if (piece.shift.IsNearZero()) return;
        const float stretch = 1 + beyond / piece.shift.Length();
        JPH::RayCastSettings settings;
        settings.mTreatConvexAsSolid = false;
        const JPH::TransformedShape placed(JPH::RVec3(pivot_), obstacle().GetRotation(), obstacle().GetShape(),
                                           obstacle().GetID());
        auto collector = each_hit<JPH::CastRayCollector>([&](const JPH::RayCastResult &found) {
            const float fraction = stretch * found.mFraction;
            const JPH::Vec3 point = piece.at(fraction);
            const JPH::Vec3 normal = placed.GetWorldSpaceSurfaceNormal(found.mSubShapeID2, JPH::RVec3(point));
            JPH::ShapeCastResult hit(fraction, point, point, -normal, false, {}, found.mSubShapeID2, found.mBodyID);
            if (normal.Dot(piece.shift) < 0) visit(hit);
        });
        placed.CastRay({JPH::RVec3(piece.from), stretch * piece.shift}, settings, collector);
    }

    JPH::Quat rotation_at(float fraction) const {
        if (fraction == 0) return mover_.first_rotation;
        const float angle = mover_.turn.Length();
        if (angle == 0) return mover().GetRotation();
        return JPH::Quat::sRotation(mover_.turn / angle, (fraction - 1) * angle) * mover().GetRotation();
    }
    const JPH::Body &mover() const { return mover_.body; }
    const JPH::Body &obstacle() const { return obstacle_.body; }
    JPH::RVec3 base() const { return base_; }

  private:
    JPH::Vec3 at(float fraction) const {
        const float left = 1 - fraction;
        const JPH::Vec3 unturned = left * (obstacle_.shift - mover_.shift);
        if (angle_ == 0) return unturned;
        return pivot_ + JPH::Quat::sRotation(obstacle_.turn / angle_, left * angle_) * (unturned - pivot_);
    }

    const Path &mover_, &obstacle_;
    JPH::RVec3 base_;
    JPH::Vec3 pivot_;
    float angle_;
};

/// Rooms and an engine's filters have their say on a sweep, as on a contact.
bool is_accepted(const World &world, const RelativePath &path, const JPH::ShapeCastResult &hit) {
    const JPH::Body &a = path.mover(), &b = path.obstacle();
    if (!colliders_meet(world, a, b, hit)) return false;
    if (world.own) return true;
    JPH::SubShapeID rest;
    const JPH::SimShapeFilter *filter = world.system().GetSimShapeFilter();
    if (filter != nullptr &&
        !filter->ShouldCollide(a, a.GetShape()->GetLeafShape(hit.mSubShapeID1, rest), hit.mSubShapeID1, b,
                               b.GetShape()->GetLeafShape(hit.mSubShapeID2, rest), hit.mSubShapeID2))
        return false;
    JPH::ContactListener *listener = world.system().GetContactListener();
    return listener == nullptr ||
           listener->OnContactValidate(a, b, path.base(), hit) <= JPH::ValidateResult::AcceptContact;
}

/// How far past the hit the step ends, along its normal.
float overshoot(const Piece &piece, const JPH::ShapeCastResult &hit) {
    return std::max((piece.last - piece.at(hit.mFraction)).Dot(hit.mPenetrationAxis),
                    (1 - hit.mFraction) * piece.shift.Dot(hit.mPenetrationAxis));
}

void keep_earlier(std::optional<Impact> &first, float fraction, JPH::Vec3Arg correction) {
    if (!first || fraction < first->fraction) first = Impact{fraction, correction};
}

/// Calls `visit` with each convex part of the mover, its id, and its centre's piece of the path.
template <typename Visit> void each_part(const RelativePath &path, const Piece &piece, const Visit &visit) {
    const JPH::Shape &whole = *path.mover().GetShape(), &shape = unweighted(whole);
    const bool is_compound = shape.GetType() == JPH::EShapeType::Compound;
    if (!is_compound && &shape == &whole) return visit(shape, JPH::SubShapeID(), piece);
    const JPH::Quat before = path.rotation_at(piece.of_step(0)), after = path.rotation_at(piece.of_step(1));
    const auto piece_at = [&](JPH::Vec3Arg offset) {
        return Piece{piece.from + before * offset, piece.shift + after * offset - before * offset, piece.first_fraction,
                     piece.share, path.mover().GetRotation() * offset};
    };
    if (!is_compound) return visit(shape, JPH::SubShapeID(), piece_at(middle_offset(whole)));
    const auto &compound = static_cast<const JPH::CompoundShape &>(shape);
    for (JPH::uint i = 0; i < compound.GetNumSubShapes(); i++) {
        const JPH::CompoundShape::SubShape &part = compound.GetSubShape(i);
        visit(*part.mShape, compound.GetSubShapeIDFromIndex(static_cast<int>(i), {}).GetID(),
              piece_at(part.GetPositionCOM() + middle_offset(whole)));
    }
}

/* The solver has had its say on what touched when the step began, but a hit on a corner only sets a body spinning, and
 * its middle goes on. To stop it there would hold it for ever, so it slides along the surface. */
void keep_cores_out(const World &world, const RelativePath &path, const Piece &piece, std::optional<Impact> &first) {
    each_part(path, piece, [&](const JPH::Shape &part, JPH::SubShapeID id, const Piece &own) {
        const JPH::SphereShape core(core_share * part.GetInnerRadius());
        core.SetEmbedded();
        path.cast(core, own, [&](JPH::ShapeCastResult &hit) {
            const float depth = overshoot(own, hit) + std::max(0.0F, hit.mPenetrationDepth);
            const bool began_inside = hit.mPenetrationDepth > core.GetRadius();
            hit.mSubShapeID1 = id;
            if (!began_inside && depth > core_tolerance * core.GetRadius() && is_accepted(world, path, hit))
                keep_earlier(first, own.of_step(hit.mFraction), -depth * hit.mPenetrationAxis);
        });
    });
}

/* A cast of a small shape can miss a very large one by rounding error. A ray doesn't. */
void keep_centres_out(const World &world, const RelativePath &path, const Piece &piece, std::optional<Impact> &first) {
    each_part(path, piece, [&](const JPH::Shape &part, JPH::SubShapeID id, const Piece &own) {
        const float core = core_share * part.GetInnerRadius();
        path.trace(own, core, [&](JPH::ShapeCastResult &hit) {
            const float depth = overshoot(own, hit) + core;
            hit.mSubShapeID1 = id;
            if (depth > core_tolerance * core && is_accepted(world, path, hit))
                keep_earlier(first, own.of_step(std::min(hit.mFraction, 1.0F)), -depth * hit.mPenetrationAxis);
        });
    });
}

/// The correction is for the path's mover.
std::optional<Impact> first_impact(const World &world, const RelativePath &path, float safe) {
    std::optional<Impact> first;
    const bool seeps = !path.obstacle().IsDynamic() && may_seep(world, path.mover());
    if (path.length() <= safe && !seeps) return first;
    path.each_piece(safe, [&](const Piece &piece) {
        bool touched_already = seeps;
        path.cast(*path.mover().GetShape(), piece, [&](JPH::ShapeCastResult &hit) {
            const auto is_safe = [&] { return hit.mPenetrationDepth + overshoot(piece, hit) <= safe; };
            if (is_safe()) return;
            const float gap = hit.mFraction * piece.shift.Dot(hit.mPenetrationAxis);
            if (piece.first_fraction == 0 ? gap < touching_metres : hit.mFraction <= 0) {
                touched_already = true;
                return;
            }
            if (first && first->fraction <= piece.of_step(hit.mFraction)) return;
            if (may_have_seams(path.obstacle()))
                level_seam(world, {path.mover(), path.obstacle(), path.base(), piece.at(hit.mFraction)}, hit);
            if (!is_safe() && is_accepted(world, path, hit))
                keep_earlier(first, piece.of_step(hit.mFraction), piece.at(hit.mFraction));
        });
        if (touched_already) keep_cores_out(world, path, piece, first);
        keep_centres_out(world, path, piece, first);
        return first.has_value();
    });
    return first;
}

bool can_be_cast(const World &world, const JPH::Body &body) {
    const BodyInfo *info = world.info(world.retick_id(body.GetID()));
    return info != nullptr && !info->has_triangles;
}

/// The larger body's turn matters more, so the smaller one is cast. A static body needs no path.
bool is_better_cast(const World &world, const JPH::Body &body, const JPH::Body &other) {
    if (!can_be_cast(world, body) || !can_be_cast(world, other)) return can_be_cast(world, body);
    if (body.IsStatic() || other.IsStatic()) return other.IsStatic();
    return outer_radius(body) < outer_radius(other);
}

} // namespace

Path::Path(const World &world, const JPH::Body &moved, float dt) : body(moved), first_rotation(moved.GetRotation()) {
    if (!body.IsActive()) return;
    if (!is_ball(body)) turn = dt * body.GetAngularVelocity();
    const BodyInfo *info = world.info(world.retick_id(body.GetID()));
    if (info != nullptr) first_rotation = to_jolt(info->written.motion.rotation);
    shift = info != nullptr ? JPH::Vec3(body.GetCenterOfMassPosition() - info->start) : dt * body.GetLinearVelocity();
}

float Path::swing_metres() const {
    if (turn == JPH::Vec3::sZero()) return 0;
    const float core = body.IsDynamic() ? 2 * body.GetShape()->GetInnerRadius() : 0;
    return std::min(2.0F, turn.Length()) * std::max(0.0F, outer_radius(body) - core);
}

JPH::AABox Path::bounds() const {
    JPH::AABox whole = body.GetWorldSpaceBounds(), start = whole;
    start.Translate(-shift);
    whole.Encapsulate(start);
    whole.ExpandBy(JPH::Vec3::sReplicate(swing_metres()));
    return whole;
}

bool is_ball(const JPH::Body &body) { return body.GetShape()->GetSubType() == JPH::EShapeSubType::Sphere; }

float outer_radius(const JPH::Body &body) {
    const JPH::AABox bounds = body.GetShape()->GetLocalBounds();
    return JPH::Vec3::sMax(bounds.mMin.Abs(), bounds.mMax.Abs()).Length();
}

bool may_need_sweep(const JPH::Body &body, const BodyInfo &info, float dt) {
    if (!info.continuous) return false;
    if (info.pressed || info.inner_radius < tiny_metres) return true;
    const float core = body.IsDynamic() ? 2 * info.inner_radius : 0;
    const float swing = dt * body.GetAngularVelocity().Length() * std::max(0.0F, info.turning_radius - core);
    const float shift = JPH::Vec3(body.GetCenterOfMassPosition() - info.start).Length();
    return shift + swing > 0.99F * safe_depth_of(info.inner_radius);
}

float safe_depth(const JPH::Body &body) { return safe_depth_of(body.GetShape()->GetInnerRadius()); }

bool may_seep(const World &world, const JPH::Body &body) {
    const BodyInfo *info = world.info(world.retick_id(body.GetID()));
    return info != nullptr && body.IsDynamic() && (info->pressed || body.GetShape()->GetInnerRadius() < tiny_metres);
}

std::optional<Impact> find_impact(const World &world, const Path &mover, const Path &obstacle) {
    if (!is_better_cast(world, obstacle.body, mover.body))
        return first_impact(world, {mover, obstacle}, safe_depth(mover.body));
    const float safe = std::min(safe_depth(mover.body), safe_depth(obstacle.body));
    std::optional<Impact> impact = first_impact(world, {obstacle, mover}, safe);
    if (impact) impact->correction = -impact->correction;
    return impact;
}

std::optional<rtk_body_contact> find_crossing(const World &world, const Path &one, const Path &other, float dt) {
    const bool cast_one = is_better_cast(world, one.body, other.body);
    const RelativePath path(cast_one ? one : other, cast_one ? other : one);
    const JPH::Body &a = path.mover(), &b = path.obstacle();
    const rtk_body_id id_a = world.retick_id(a.GetID()), id_b = world.retick_id(b.GetID());
    std::optional<rtk_body_contact> crossing;
    if (!can_be_cast(world, a)) return crossing;

    path.each_piece(safe_depth(a), [&](const Piece &piece) {
        float first = FLT_MAX;
        path.cast(*a.GetShape(), piece, [&](const JPH::ShapeCastResult &hit) {
            if (piece.of_step(hit.mFraction) <= 0 || hit.mFraction >= first || !is_accepted(world, path, hit)) return;
            first = hit.mFraction;
            crossing = {id_a,
                        id_b,
                        collider_index(*a.GetShape(), hit.mSubShapeID1),
                        id_b != RTK_NO_BODY ? collider_index(*b.GetShape(), hit.mSubShapeID2) : 0,
                        for_game(JPH::Vec3(path.base() + hit.mContactPointOn2)),
                        for_game(hit.mPenetrationAxis),
                        std::max(0.0F, piece.shift.Dot(hit.mPenetrationAxis) / (piece.share * dt))};
        });
        return crossing.has_value();
    });
    return crossing;
}

} // namespace retick::jolt
