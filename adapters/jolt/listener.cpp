/* Hears Jolt's contacts during a step: it levels them, sets how they act, and lists them. */
#include "listener.hpp"

#include "roles.hpp"
#include "rooms.hpp"

namespace retick::jolt {
namespace {

/// A bounce that gravity, or a force, would end sooner than twice this is left out, so that bouncy bodies come to rest.
constexpr float shortest_rise_seconds = 0.025F;

JPH::Vec3 acceleration(const JPH::Body &body, JPH::Vec3Arg gravity) {
    if (!body.IsDynamic()) return JPH::Vec3::sZero();
    const JPH::MotionProperties &motion = *body.GetMotionProperties();
    return motion.GetGravityFactor() * gravity + motion.GetInverseMass() * motion.GetAccumulatedForce();
}

} // namespace

Listener::Listener(World &world, float dt)
    : world_(world), engine_(world.system().GetContactListener()), dt_(dt), first_contact_(world.contacts.count) {
    world.system().SetContactListener(this);
}

Listener::~Listener() { world_.system().SetContactListener(engine_); }

JPH::ValidateResult Listener::OnContactValidate(const JPH::Body &a, const JPH::Body &b, JPH::RVec3Arg base,
                                                const JPH::CollideShapeResult &result) {
    using Verdict = JPH::ValidateResult;
    // Jolt asks only the first body's group filter, which may be the engine's.
    if (!world_.own && !roles_meet(info(a), info(b))) return Verdict::RejectAllContactsForThisBodyPair;
    if (!colliders_meet(world_, a, b, result)) return Verdict::RejectContact;
    Verdict verdict =
        engine_ != nullptr ? engine_->OnContactValidate(a, b, base, result) : Verdict::AcceptAllContactsForThisBodyPair;
    if (filtering(world_, world_.retick_id(a.GetID()), world_.retick_id(b.GetID())) != nullptr)
        verdict = std::max(verdict, Verdict::AcceptContact);
    const bool on_a = may_have_seams(a), on_b = may_have_seams(b);
    if (verdict > Verdict::AcceptContact || a.IsSensor() || b.IsSensor() ||
        (info(a) == nullptr && info(b) == nullptr) || !(on_a || on_b))
        return verdict;

    // Jolt makes the contact from this result after the call. It puts a dynamic body first.
    auto &hit = const_cast<JPH::CollideShapeResult &>(result);
    Seam seam =
        on_b ? level_seam(world_, {a, b, base, JPH::Vec3(a.GetCenterOfMassPosition() - base)}, hit) : Seam::none;
    if (seam == Seam::none && on_a && b.IsDynamic()) {
        JPH::CollideShapeResult reversed = hit.Reversed();
        seam = level_seam(world_, {b, a, base, JPH::Vec3(b.GetCenterOfMassPosition() - base)}, reversed);
        if (seam == Seam::levelled) hit = reversed.Reversed();
    }
    return seam == Seam::ahead ? Verdict::RejectContact : Verdict::AcceptContact;
}

void Listener::OnContactAdded(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                              JPH::ContactSettings &settings) {
    if (tells_engine()) engine_->OnContactAdded(a, b, manifold, settings);
    touch(a, b, manifold, settings);
}

void Listener::OnContactPersisted(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                                  JPH::ContactSettings &settings) {
    if (tells_engine()) engine_->OnContactPersisted(a, b, manifold, settings);
    touch(a, b, manifold, settings);
}

void Listener::OnContactRemoved(const JPH::SubShapeIDPair &pair) {
    if (tells_engine()) engine_->OnContactRemoved(pair);
}

bool Listener::tells_engine() const {
    return engine_ != nullptr && (!world_.replay.running || world_.host.listen_in_replays);
}

bool Listener::shields(const JPH::Body &body, rtk_body_id id, rtk_body_id other) const {
    return world_.role(other) == RTK_ROLE_LOCAL && world_.role(id) == RTK_ROLE_SOLID && body.IsDynamic();
}

/// The speeds that it is compared with have this step's acceleration in them already.
float Listener::slowest_bounce(const JPH::Body &a, const JPH::Body &b, JPH::Vec3Arg normal) const {
    const JPH::Vec3 gravity = world_.system().GetGravity();
    const float pressing =
        std::max({0.0F, acceleration(a, gravity).Dot(normal), -acceleration(b, gravity).Dot(normal)});
    return pressing * (dt_ + shortest_rise_seconds);
}

void Listener::touch(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                     JPH::ContactSettings &settings) {
    const rtk_body_id id_a = world_.retick_id(a.GetID());
    const rtk_body_id id_b = world_.retick_id(b.GetID());
    if (id_a == RTK_NO_BODY && id_b == RTK_NO_BODY) return;
    if (id_a == RTK_NO_BODY && a.IsActive() && !a.IsSensor()) world_.info(id_b)->woken_by_engine = true;
    if (id_b == RTK_NO_BODY && b.IsActive() && !b.IsSensor()) world_.info(id_a)->woken_by_engine = true;
    if (settings.mIsSensor && !a.IsSensor() && !b.IsSensor())
        for (BodyInfo *passing : {info(a), info(b)})
            if (passing != nullptr) passing->let_through = true;
    Contacts &contacts = world_.contacts;
    if (shields(a, id_a, id_b)) {
        settings.mInvMassScale1 = settings.mInvInertiaScale1 = 0;
        contacts.local_met_solid = true;
    } else if (shields(b, id_b, id_a)) {
        settings.mInvMassScale2 = settings.mInvInertiaScale2 = 0;
        contacts.local_met_solid = true;
    }

    const JPH::Vec3 normal = manifold.mWorldSpaceNormal;
    JPH::Vec3 sum = JPH::Vec3::sZero();
    for (const JPH::Vec3 &corner : manifold.mRelativeContactPointsOn1) sum += corner;
    const auto corners = static_cast<float>(std::max(1U, manifold.mRelativeContactPointsOn1.size()));
    const JPH::RVec3 point = manifold.mBaseOffset + sum / corners;
    const float speed = (a.GetPointVelocity(point) - b.GetPointVelocity(point)).Dot(normal);
    if (settings.mCombinedRestitution > 0 && speed < slowest_bounce(a, b, normal)) settings.mCombinedRestitution = 0;

    const uint32_t index = contacts.count.fetch_add(1, std::memory_order_relaxed);
    if (world_.own) note_demand(world_, index - first_contact_ + 1);
    if (index >= contacts.capacity) return;
    contacts.items[index] = {id_a,
                             id_b,
                             id_a != RTK_NO_BODY ? collider_index(*a.GetShape(), manifold.mSubShapeID1) : 0,
                             id_b != RTK_NO_BODY ? collider_index(*b.GetShape(), manifold.mSubShapeID2) : 0,
                             from_position(point),
                             from_jolt(normal),
                             std::max(0.0F, speed)};
}

} // namespace retick::jolt
