/* Steps the system and gathers its contacts. */
#include "roles.hpp"
#include "rooms.hpp"

namespace retick::jolt {
namespace {

/// Stands in front of the engine's listener for one step. Jolt may call it from many threads.
class Listener final : public JPH::ContactListener {
  public:
    Listener(World &world, JPH::ContactListener *engine) : world_(world), engine_(engine) {}

    JPH::ValidateResult OnContactValidate(const JPH::Body &a, const JPH::Body &b, JPH::RVec3Arg offset,
                                          const JPH::CollideShapeResult &result) override {
        // Jolt asks only the first body's group filter, which may be the engine's.
        if (!world_.own && !roles_meet(info(a), info(b))) return JPH::ValidateResult::RejectAllContactsForThisBodyPair;
        if (!colliders_meet(world_, a, b, result)) return JPH::ValidateResult::RejectContact;
        const auto all = JPH::ValidateResult::AcceptAllContactsForThisBodyPair;
        const auto answer = engine_ != nullptr ? engine_->OnContactValidate(a, b, offset, result) : all;
        const bool filtered = filtering(world_, world_.retick_id(a.GetID()), world_.retick_id(b.GetID())) != nullptr;
        return filtered && answer == all ? JPH::ValidateResult::AcceptContact : answer;
    }

    void OnContactAdded(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                        JPH::ContactSettings &settings) override {
        if (tells_engine()) engine_->OnContactAdded(a, b, manifold, settings);
        touch(a, b, manifold, settings);
    }

    void OnContactPersisted(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                            JPH::ContactSettings &settings) override {
        if (tells_engine()) engine_->OnContactPersisted(a, b, manifold, settings);
        touch(a, b, manifold, settings);
    }

    void OnContactRemoved(const JPH::SubShapeIDPair &pair) override {
        if (tells_engine()) engine_->OnContactRemoved(pair);
    }

  private:
    bool tells_engine() const {
        return engine_ != nullptr && (!world_.replay.running || world_.host.listen_in_replays);
    }
    const BodyInfo *info(const JPH::Body &body) const { return world_.info(world_.retick_id(body.GetID())); }

    bool shields(const JPH::Body &body, rtk_body_id id, rtk_body_id other) const {
        return world_.role(other) == RTK_ROLE_LOCAL && world_.role(id) == RTK_ROLE_SOLID && body.IsDynamic();
    }

    void touch(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
               JPH::ContactSettings &settings) {
        const rtk_body_id id_a = world_.retick_id(a.GetID());
        const rtk_body_id id_b = world_.retick_id(b.GetID());
        if (id_a == RTK_NO_BODY && id_b == RTK_NO_BODY) return;
        if (id_a == RTK_NO_BODY && a.IsActive() && !a.IsSensor()) world_.info(id_b)->woken_by_engine = true;
        if (id_b == RTK_NO_BODY && b.IsActive() && !b.IsSensor()) world_.info(id_a)->woken_by_engine = true;
        Contacts &contacts = world_.contacts;
        if (shields(a, id_a, id_b)) {
            settings.mInvMassScale1 = settings.mInvInertiaScale1 = 0;
            contacts.local_met_solid = true;
        } else if (shields(b, id_b, id_a)) {
            settings.mInvMassScale2 = settings.mInvInertiaScale2 = 0;
            contacts.local_met_solid = true;
        }

        const uint32_t index = contacts.count.fetch_add(1, std::memory_order_relaxed);
        if (index >= contacts.capacity) return;
        JPH::Vec3 sum = JPH::Vec3::sZero();
        for (const JPH::Vec3 &corner : manifold.mRelativeContactPointsOn1) sum += corner;
        const auto corners = static_cast<float>(std::max(1U, manifold.mRelativeContactPointsOn1.size()));
        const JPH::RVec3 point = manifold.mBaseOffset + sum / corners;
        const float speed = (a.GetPointVelocity(point) - b.GetPointVelocity(point)).Dot(manifold.mWorldSpaceNormal);
        contacts.items[index] = {id_a,
                                 id_b,
                                 id_a != RTK_NO_BODY ? collider_index(*a.GetShape(), manifold.mSubShapeID1) : 0,
                                 id_b != RTK_NO_BODY ? collider_index(*b.GetShape(), manifold.mSubShapeID2) : 0,
                                 from_position(point),
                                 from_jolt(manifold.mWorldSpaceNormal),
                                 std::max(0.0F, speed)};
    }

    World &world_;
    JPH::ContactListener *engine_;
};

/// A joint to a ghost would drag a solid body toward a stale pose, and wake it.
void enable_joints(World &world) {
    for (const Joint &joint : world.joints)
        joint.constraint->SetEnabled(roles_meet(world.info(joint.a), world.info(joint.b)));
}

} // namespace

rtk_result step(World &world, float dt, rtk_vec3 gravity, rtk_error *error) {
    if (!is_positive(dt) || !is_finite(gravity))
        return adapter_fail(error, RTK_INVALID, "Jolt step: dt must be finite and above 0, and gravity finite");
    forget_stale_ids(world);
    place_for_step(world);
    enable_joints(world);

    Contacts &contacts = world.contacts;
    contacts.count = 0;
    contacts.local_met_solid = false;
    JPH::PhysicsSystem &system = world.system();
    JPH::ContactListener *engine = system.GetContactListener();
    Listener listener(world, engine);
    system.SetContactListener(&listener);
    const Collide collide = system.GetSimCollideBodyVsBody();
    system.SetSimCollideBodyVsBody(with_level_edges(world, collide));
    system.SetGravity(to_jolt(gravity));
    const JPH::EPhysicsUpdateError overflow = system.Update(dt, 1, world.host.temp_allocator, world.host.job_system);
    system.SetContactListener(engine);
    system.SetSimCollideBodyVsBody(collide);

    const bool too_many = contacts.count > contacts.capacity;
    if (too_many) contacts.count = contacts.capacity;
    if (contacts.local_met_solid) undo_local_wakes(world);
    if (overflow == JPH::EPhysicsUpdateError::None && !too_many) return RTK_OK;
    if (world.own || too_many)
        return adapter_fail(error, RTK_LIMIT, "Jolt step: contacts were lost at the limit of %u; raise %s.max_contacts",
                            contacts.capacity, world.own ? "rtk_jolt_def" : "rtk_jolt_adopt_def");
    return adapter_fail(error, RTK_LIMIT,
                        "Jolt step: contacts were lost; raise the pair and contact limits of PhysicsSystem::Init");
}

uint32_t read_contacts(World &world, const rtk_body_contact **contacts) {
    *contacts = world.contacts.items.get();
    return world.contacts.count;
}

} // namespace retick::jolt
