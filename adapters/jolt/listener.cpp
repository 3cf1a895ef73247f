/* Hears Jolt's contacts during a step: it levels them, sets how they act, and lists them. */
#include "listener.hpp"

#include "roles.hpp"
#include "rooms.hpp"

namespace retick::jolt {
namespace {

/// A bounce that gravity, or a force, would end sooner than twice this is left out, so that bouncy bodies come to rest.
constexpr float shortest_rise_seconds = 0.025F;

/// How deep two bodies may rest in each other: a share of the smaller dynamic one's inner radius.
constexpr float least_slop_metres = 0.001F, slop_share = 0.1F;

/// Deeper than this share of its inner radius, a body is being pressed into its ground.
constexpr float pressed_share = 0.25F;

/// A little over a step of the grid that Retick snaps positions to.
constexpr float closed_gap_metres = 0.0003F;

/// Only in a world of our own. Jolt reads the factor only for a contact that bounces, which has been here first.
void hide_gravity(World &world, const JPH::Body &body) {
    const std::lock_guard<std::mutex> lock(world.own->bounces);
    JPH::MotionProperties &motion = *const_cast<JPH::Body &>(body).GetMotionProperties();
    if (motion.GetGravityFactor() != 0) motion.SetGravityFactor(0);
}

JPH::Vec3 pushing(const JPH::Body &body) {
    return body.IsDynamic() ? body.GetMotionProperties()->GetInverseMass() * body.GetAccumulatedForce()
                            : JPH::Vec3::sZero();
}

/* Jolt lets every contact rest up to one depth, which keeps a stack of crates still but would swallow a die. A point
 * that is deeper than its own pair allows is made to look that much deeper, so that Jolt pushes it out. Jolt makes the
 * contact from these points after the call. */
void tighten_slop(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold, float jolt_slop) {
    const auto radius = [](const JPH::Body &body) {
        return body.IsDynamic() ? body.GetShape()->GetInnerRadius() : FLT_MAX;
    };
    const float slop = std::max(least_slop_metres, slop_share * std::min(radius(a), radius(b)));
    if (slop >= jolt_slop || manifold.mPenetrationDepth <= slop) return;
    const JPH::Vec3 half = 0.5F * (jolt_slop - slop) * manifold.mWorldSpaceNormal;
    auto &changed = const_cast<JPH::ContactManifold &>(manifold);
    for (JPH::uint i = 0; i < changed.mRelativeContactPointsOn1.size(); i++) {
        JPH::Vec3 &on_a = changed.mRelativeContactPointsOn1[i], &on_b = changed.mRelativeContactPointsOn2[i];
        if ((on_a - on_b).Dot(manifold.mWorldSpaceNormal) <= slop) continue;
        on_a += half;
        on_b -= half;
    }
}

/* Snapping to the grid opens tiny gaps under a resting body. It would drop into them, be lifted out by the next snap,
 * and so rock a stack for ever. A point that is this near to touching is made to look just inside. */
void close_gaps(const JPH::ContactManifold &manifold) {
    auto &changed = const_cast<JPH::ContactManifold &>(manifold);
    for (JPH::uint i = 0; i < changed.mRelativeContactPointsOn1.size(); i++) {
        JPH::Vec3 &on_a = changed.mRelativeContactPointsOn1[i], &on_b = changed.mRelativeContactPointsOn2[i];
        const float depth = (on_a - on_b).Dot(manifold.mWorldSpaceNormal);
        if (std::abs(depth) >= closed_gap_metres) continue;
        const JPH::Vec3 half = 0.5F * (closed_gap_metres - depth) * manifold.mWorldSpaceNormal;
        on_a += half;
        on_b -= half;
    }
}

thread_local ContactBatch *open_batch = nullptr;

} // namespace

ContactBatch::ContactBatch(Contacts &contacts) : contacts_(contacts) { open_batch = this; }

ContactBatch::~ContactBatch() {
    flush();
    open_batch = nullptr;
}

void ContactBatch::add(const rtk_body_contact &contact) {
    items_[count_++] = contact;
    if (count_ == items_.size()) flush();
}

void ContactBatch::flush() {
    if (count_ > 0) contacts_.add(items_.data(), std::exchange(count_, 0));
}

Listener::Listener(World &world, float dt) : world_(world), engine_(world.system().GetContactListener()), dt_(dt) {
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

JPH::Vec3 Listener::falling(const JPH::Body &body) const {
    if (!body.IsDynamic()) return JPH::Vec3::sZero();
    const BodyInfo *own = info(body);
    return (own != nullptr ? own->gravity_scale : body.GetMotionProperties()->GetGravityFactor()) *
           world_.system().GetGravity();
}

/// `speed` has this step's acceleration in it already.
void Listener::set_bounce(const JPH::Body &a, const JPH::Body &b, JPH::Vec3Arg normal, float speed,
                          float &restitution) const {
    const float fall_a = falling(a).Dot(normal), fall_b = falling(b).Dot(normal);
    const float pressing = std::max({0.0F, fall_a + pushing(a).Dot(normal), -fall_b - pushing(b).Dot(normal)});
    if (speed <= pressing * (dt_ + shortest_rise_seconds)) restitution = 0;
    if (restitution == 0 || !world_.own) return;
    // Jolt 5.5.0 means to take the step's gravity out of a bounce, but can add it again, so that a ball never settles.
    // Gravity has been applied by now, so it is hidden from Jolt until the next write, and taken out here.
    for (const JPH::Body *body : {&a, &b})
        if (!body->IsStatic()) hide_gravity(world_, *body);
    restitution *= std::max(0.0F, 1 - std::max(0.0F, fall_a - fall_b) * dt_ / speed);
}

void Listener::note_depth(const JPH::Body &body, float depth) const {
    if (depth > least_slop_metres && depth > pressed_share * body.GetShape()->GetInnerRadius() && info(body) != nullptr)
        info(body)->pressed = true;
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
    if (ignores(info(a), info(b))) settings.mInvMassScale1 = settings.mInvInertiaScale1 = 0;
    if (ignores(info(b), info(a))) settings.mInvMassScale2 = settings.mInvInertiaScale2 = 0;

    const JPH::Vec3 normal = manifold.mWorldSpaceNormal;
    JPH::Vec3 sum = JPH::Vec3::sZero();
    for (const JPH::Vec3 &corner : manifold.mRelativeContactPointsOn1) sum += corner;
    const auto corners = static_cast<float>(std::max(1U, manifold.mRelativeContactPointsOn1.size()));
    const JPH::RVec3 point = manifold.mBaseOffset + sum / corners;
    const float speed = (a.GetPointVelocity(point) - b.GetPointVelocity(point)).Dot(normal);
    if (settings.mCombinedRestitution > 0 && !settings.mIsSensor)
        set_bounce(a, b, normal, speed, settings.mCombinedRestitution);

    if (!settings.mIsSensor && a.IsDynamic() != b.IsDynamic())
        note_depth(a.IsDynamic() ? a : b, manifold.mPenetrationDepth);
    if (world_.own && !settings.mIsSensor) {
        tighten_slop(a, b, manifold, world_.system().GetPhysicsSettings().mPenetrationSlop);
        close_gaps(manifold);
    }
    const rtk_body_contact contact = {id_a,
                                      id_b,
                                      id_a != RTK_NO_BODY ? collider_index(*a.GetShape(), manifold.mSubShapeID1) : 0,
                                      id_b != RTK_NO_BODY ? collider_index(*b.GetShape(), manifold.mSubShapeID2) : 0,
                                      for_game(JPH::Vec3(point)),
                                      for_game(normal),
                                      std::max(0.0F, speed)};
    if (open_batch != nullptr)
        open_batch->add(contact);
    else
        contacts.add(&contact, 1);
}

} // namespace retick::jolt
