/* Makes a flat surface flat, however many boxes, hulls or triangles it is made of.
 *
 * Jolt looks at one part at a time, so a body that nears the next part meets its edge, and is thrown up or stopped.
 * An edge is a seam when a short ray just past it finds the same plane going on. A contact with a seam is turned to
 * the plane's normal, or dropped while the body is still over the neighbour. True edges stay as they are. A
 * triangle that lies under such a plane, as the side of a block that is a mesh does, has no contact at all. */
#include "rooms.hpp"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>

namespace retick::jolt {
namespace {

/// Parts count as one surface up to this gap between them, and this step.
constexpr float widest_gap_metres = 0.003F, highest_step_metres = 0.002F;
constexpr float cosine_of_one_degree = 0.999848F, cosine_of_worst_error = 0.9F;
/// A normal with less than this much along a face is the face's own.
constexpr float least_tilt = 1e-4F;
/// Jolt rounds edges, which puts a contact with one this far inside the faces that meet there.
constexpr float rounding_metres = body_rounding_metres + 0.001F;

/// How far from a contact with a triangle the surface that covers it is looked for.
constexpr float cover_reach_metres = 0.2F;

JPH::Plane plane_of(JPH::Vec3Arg a, JPH::Vec3Arg b, JPH::Vec3Arg c) {
    return JPH::Plane::sFromPointAndNormal(a, (b - a).Cross(c - a).NormalizedOr(JPH::Vec3::sZero()));
}

/// One collider of a body, placed relative to the contact's base.
struct Part {
    Part(const JPH::Body &body, JPH::Vec3Arg centre, JPH::SubShapeID id) {
        placed = body.GetShape()->GetSubShapeTransformedShape(id, centre, body.GetRotation(), JPH::Vec3::sOne(), rest);
        // A shape that wraps another, to scale, move or weight it, gives that one, which may be no collider yet.
        while (placed.mShape->GetType() == JPH::EShapeType::Decorated ||
               placed.mShape->GetType() == JPH::EShapeType::Compound)
            placed =
                placed.mShape->GetSubShapeTransformedShape(JPH::SubShapeID(rest), JPH::Vec3(placed.mShapePositionCOM),
                                                           placed.mShapeRotation, placed.GetShapeScale(), rest);
        // Those calls leave out the triangle.
        body.GetShape()->GetLeafShape(id, rest);
        pose = JPH::Mat44::sRotationTranslation(placed.mShapeRotation, JPH::Vec3(placed.mShapePositionCOM));
    }
    JPH::EShapeSubType kind() const { return placed.mShape->GetSubType(); }
    bool has_triangles() const {
        return kind() == JPH::EShapeSubType::Mesh || kind() == JPH::EShapeSubType::HeightField;
    }
    const JPH::CylinderShape &cylinder() const { return static_cast<const JPH::CylinderShape &>(*placed.mShape); }

    /// A sphere or capsule has none, and a cylinder has its two ends.
    template <typename Visit> void each_face(const Visit &visit) const {
        const JPH::Vec3 scale = placed.GetShapeScale();
        if (kind() == JPH::EShapeSubType::Box) {
            const JPH::Vec3 half = static_cast<const JPH::BoxShape &>(*placed.mShape).GetHalfExtent() * scale.Abs();
            for (JPH::uint axis = 0; axis < 3; axis++) {
                const JPH::Vec3 normal = pose.GetColumn3(axis);
                const float middle = normal.Dot(pose.GetTranslation());
                visit(JPH::Plane(normal, -middle - half[axis]));
                visit(JPH::Plane(-normal, middle - half[axis]));
            }
        } else if (kind() == JPH::EShapeSubType::Cylinder) {
            for (const JPH::Vec3 &normal : {pose.GetAxisY(), -pose.GetAxisY()})
                visit(JPH::Plane(normal, -normal.Dot(pose.GetTranslation()) - cylinder().GetHalfHeight()));
        } else if (kind() == JPH::EShapeSubType::ConvexHull) {
            for (const JPH::Plane &face : static_cast<const JPH::ConvexHullShape &>(*placed.mShape).GetPlanes())
                visit(face.Scaled(scale).GetTransformed(pose));
        }
    }

    /// Of a mesh: calls `visit` with the plane of each triangle in the box, and of some near it, until it returns true.
    template <typename Visit> bool any_triangle(const JPH::AABox &box, const Visit &visit) const {
        constexpr int batch = JPH::Shape::cGetTrianglesMinTrianglesRequested;
        JPH::Shape::GetTrianglesContext context;
        JPH::Float3 corners[3 * batch];
        placed.GetTrianglesStart(context, box, JPH::RVec3::sZero());
        for (int count = 0; (count = placed.GetTrianglesNext(context, batch, corners)) > 0;)
            for (const JPH::Float3 *first = corners; count-- > 0; first += 3)
                if (visit(plane_of(JPH::Vec3(first[0]), JPH::Vec3(first[1]), JPH::Vec3(first[2])))) return true;
        return false;
    }

    /// The face that looks along `normal`.
    void face_toward(JPH::Vec3Arg normal, JPH::CollideShapeResult::Face &face) const {
        face.clear();
        placed.mShape->GetSupportingFace(rest, pose.Multiply3x3Transposed(-normal), placed.GetShapeScale(), pose, face);
    }

    JPH::TransformedShape placed;
    JPH::Mat44 pose;
    JPH::SubShapeID rest; ///< Of a mesh, the triangle.
};

/// Asks whether anything that holds the rider up lies in a given plane. Any hit will do, so their order can't matter.
class PlaneProbe final : public JPH::CastRayCollector, public JPH::BodyFilter {
  public:
    PlaneProbe(const World &world, const Meeting &meeting, JPH::SubShapeID rider_part, JPH::Vec3Arg point,
               JPH::Vec3Arg normal)
        : world_(world), meeting_(meeting), rider_part_(rider_part), normal_(normal),
          ray_(meeting.base + point + highest_step_metres * normal, -2 * highest_step_metres * normal) {
        JPH::RayCastSettings settings;
        settings.mTreatConvexAsSolid = false;
        const JPH::PhysicsSystem &system = world.system();
        const JPH::ObjectLayer layer = meeting.rider.GetObjectLayer();
        system.GetNarrowPhaseQueryNoLock().CastRay(ray_, settings, *this, system.GetDefaultBroadPhaseLayerFilter(layer),
                                                   system.GetDefaultLayerFilter(layer), *this);
    }
    bool found() const { return found_; }

    bool ShouldCollideLocked(const JPH::Body &body) const override {
        if (&body == &meeting_.ground) return true;
        return !body.IsDynamic() && !body.IsSensor() &&
               meeting_.rider.GetCollisionGroup().CanCollide(body.GetCollisionGroup());
    }
    void AddHit(const JPH::RayCastResult &hit) override {
        const JPH::RVec3 point = ray_.GetPointOnRay(hit.mFraction);
        if (GetContext()->GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, point).Dot(normal_) < cosine_of_one_degree)
            return;
        JPH::CollideShapeResult parts;
        parts.mSubShapeID1 = rider_part_;
        parts.mSubShapeID2 = hit.mSubShapeID2;
        const JPH::Body &body = *world_.system().GetBodyLockInterfaceNoLock().TryGetBody(hit.mBodyID);
        if (!colliders_meet(world_, meeting_.rider, body, parts)) return;
        found_ = true;
        ForceEarlyOut();
    }

  private:
    const World &world_;
    const Meeting &meeting_;
    JPH::SubShapeID rider_part_;
    JPH::Vec3 normal_;
    JPH::RRayCast ray_;
    bool found_ = false;
};

class Leveller {
  public:
    Leveller(const World &world, const Meeting &meeting, JPH::CollideShapeResult &hit)
        : world_(world), meeting_(meeting), hit_(hit), normal_(-hit.mPenetrationAxis.NormalizedOr(JPH::Vec3::sZero())),
          ground_(meeting.ground, JPH::Vec3(meeting.ground.GetCenterOfMassPosition() - meeting.base),
                  hit.mSubShapeID2) {}

    Seam run() {
        const auto &corners = hit_.mShape2Face;
        if (!ground_.has_triangles()) {
            Seam seam = Seam::none;
            ground_.each_face([&](const JPH::Plane &face) {
                if (seam == Seam::none && may_skim(face)) seam = level_to(face);
            });
            return seam;
        }
        // A ball's cast doesn't give the triangle.
        if (corners.empty()) ground_.face_toward(normal_, hit_.mShape2Face);
        if (corners.size() != 3) return Seam::none;
        const JPH::Plane face = plane_of(corners[0], corners[1], corners[2]);
        const JPH::Vec3 up = face.GetNormal();
        // No part of a height field lies under another.
        if (ground_.kind() == JPH::EShapeSubType::Mesh && turn_to_cover(up)) return Seam::ahead;
        if (up.Dot(normal_) < cosine_of_one_degree) return may_skim(face) ? level_to(face) : Seam::none;
        turn_to(face, rider_point(up));
        return Seam::levelled;
    }

  private:
    /// Its centre of mass may have been put anywhere, even under the ground.
    JPH::Vec3 rider_middle() const {
        return meeting_.rider_centre + meeting_.rider.GetRotation() * middle_offset(*meeting_.rider.GetShape());
    }

    /// Whether the contact is at an edge of the face, with the rider on the face's outer side.
    bool may_skim(const JPH::Plane &face) const {
        const float height = face.SignedDistance(rider_middle());
        if (height <= 0 || face.GetNormal().Dot(normal_) < -0.5F) return false;
        return -face.SignedDistance(hit_.mContactPointOn2) < rounding_metres + 0.5F * height;
    }

    /// Whether the triangle that was hit, which looks along `front`, is under a face that goes on in front of it.
    bool turn_to_cover(JPH::Vec3Arg front) {
        const auto &corners = hit_.mShape2Face;
        const JPH::Vec3 middle = (corners[0] + corners[1] + corners[2]) / 3;
        const float reach = std::min(cover_reach_metres, 2 * meeting_.rider.GetShape()->GetInnerRadius());
        return ground_.any_triangle(JPH::AABox(hit_.mContactPointOn2, reach), [&](const JPH::Plane &face) {
            const JPH::Vec3 up = face.GetNormal();
            const auto is_under = [&](JPH::Vec3Arg corner) {
                return face.SignedDistance(corner) < highest_step_metres;
            };
            if (std::abs(up.Dot(front)) > cosine_of_worst_error || !may_skim(face) ||
                !std::all_of(corners.begin(), corners.end(), is_under))
                return false;
            // A little toward the triangle's middle, since its corner is where four blocks meet.
            const JPH::Vec3 point = face.ProjectPointOnPlane(hit_.mContactPointOn2);
            const JPH::Vec3 outward = (front - up.Dot(front) * up).Normalized(), along = up.Cross(outward);
            const JPH::Vec3 beyond =
                point + widest_gap_metres * (outward + 0.5F * JPH::Sign(along.Dot(middle - point)) * along);
            if (!PlaneProbe(world_, meeting_, hit_.mSubShapeID1, beyond, up).found()) return false;
            turn_to(face, rider_point(up));
            return true;
        });
    }

    /// How far it is from a point on the face to its edge. A contact with a triangle's edge is on it already.
    float distance_to_edge(JPH::Vec3Arg point, JPH::Vec3Arg outward) const {
        if (ground_.kind() == JPH::EShapeSubType::Cylinder) {
            const JPH::Vec3 local = ground_.pose.InversedRotationTranslation() * point * JPH::Vec3(1, 0, 1);
            const float along = local.Dot(ground_.pose.Multiply3x3Transposed(outward));
            return std::sqrt(
                       std::max(0.0F, along * along + JPH::Square(ground_.cylinder().GetRadius()) - local.LengthSq())) -
                   along;
        }
        float nearest = ground_.has_triangles() ? 0 : FLT_MAX;
        ground_.each_face([&](const JPH::Plane &side) {
            const float slope = side.GetNormal().Dot(outward);
            if (slope > 0.01F) nearest = std::min(nearest, -side.SignedDistance(point) / slope);
        });
        return nearest;
    }

    /// Where the rider would touch a face with this normal: the point moves round a sphere, capsule or cylinder.
    JPH::Vec3 rider_point(JPH::Vec3Arg up) const {
        JPH::SubShapeID rest;
        const JPH::Shape &part = *meeting_.rider.GetShape()->GetLeafShape(hit_.mSubShapeID1, rest);
        if (part.GetSubType() == JPH::EShapeSubType::Sphere)
            return Part(meeting_.rider, meeting_.rider_centre, hit_.mSubShapeID1).pose.GetTranslation() -
                   part.GetInnerRadius() * up;
        if (part.GetSubType() == JPH::EShapeSubType::Cylinder) {
            const Part rider(meeting_.rider, meeting_.rider_centre, hit_.mSubShapeID1);
            const JPH::Vec3 axis = rider.pose.GetAxisY(), centre = rider.pose.GetTranslation();
            // One that stands on its end slides like a box.
            if (std::abs(axis.Dot(up)) > cosine_of_worst_error) return hit_.mContactPointOn1;
            return centre + axis.Dot(hit_.mContactPointOn1 - centre) * axis -
                   rider.cylinder().GetRadius() * (up - axis.Dot(up) * axis).Normalized();
        }
        const bool round = part.GetSubType() == JPH::EShapeSubType::Capsule;
        return hit_.mContactPointOn1 + (round ? part.GetInnerRadius() : 0) * (normal_ - up);
    }

    void turn_to(const JPH::Plane &face, JPH::Vec3Arg on_rider) {
        hit_.mPenetrationAxis = -face.GetNormal();
        hit_.mPenetrationDepth = -face.SignedDistance(on_rider);
        hit_.mContactPointOn1 = on_rider;
        hit_.mContactPointOn2 = face.ProjectPointOnPlane(on_rider);
    }

    Seam level_to(const JPH::Plane &face) {
        const JPH::Vec3 up = face.GetNormal();
        const JPH::Vec3 tilt = normal_ - up.Dot(normal_) * up;
        if (tilt.LengthSq() < least_tilt * least_tilt) {
            turn_to(face, rider_point(up));
            return Seam::levelled;
        }
        const JPH::Vec3 outward = tilt.Normalized();
        const JPH::Vec3 point = face.ProjectPointOnPlane(hit_.mContactPointOn2);
        const float past_edge = distance_to_edge(point, outward) + widest_gap_metres;
        const JPH::Vec3 on_rider = rider_point(up);
        const bool over_face = (on_rider - point).Dot(outward) <= past_edge;
        // On the face itself, a tilt is the search's rounding error, which grows with the ground's size.
        const bool on_face = over_face && (ground_.kind() == JPH::EShapeSubType::Box ||
                                           -face.SignedDistance(hit_.mContactPointOn2) < highest_step_metres);
        const bool rounding_error =
            on_face &&
            up.Dot(normal_) > (past_edge > 2 * rounding_metres ? cosine_of_worst_error : cosine_of_one_degree);
        if (!rounding_error &&
            (past_edge > 2 * rounding_metres ||
             !PlaneProbe(world_, meeting_, hit_.mSubShapeID1, point + past_edge * outward, up).found()))
            return Seam::none;

        turn_to(face, on_rider);
        if (rounding_error) return Seam::levelled;
        Part(meeting_.rider, meeting_.rider_centre, hit_.mSubShapeID1).face_toward(-up, hit_.mShape1Face);
        if (!ground_.has_triangles()) ground_.face_toward(up, hit_.mShape2Face);
        return over_face ? Seam::levelled : Seam::ahead;
    }

    const World &world_;
    const Meeting &meeting_;
    JPH::CollideShapeResult &hit_;
    JPH::Vec3 normal_; ///< Out of the ground.
    Part ground_;
};

} // namespace

Seam level_seam(const World &world, const Meeting &meeting, JPH::CollideShapeResult &hit) {
    return Leveller(world, meeting, hit).run();
}

} // namespace retick::jolt
