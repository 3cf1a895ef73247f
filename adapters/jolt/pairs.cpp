/* The rules on which bodies act on which: layers, roles, sensors and joints. */
#include "roles.hpp"
#include "rooms.hpp"

namespace retick::jolt {
namespace {

/// A sensor notices what is awake, and while it moves, what sleeps too.
bool senses(const BodyInfo &sensor, const BodyInfo &other) {
    return sensor.sensor && (other.awake || (sensor.awake && !other.is_static && !other.sensor));
}

/// Where only one of two bodies heeds the other, it must be a sensor, or be free to give way to a solid.
bool layers_meet(const World &world, const BodyInfo &a, const BodyInfo &b) {
    const bool a_heeds = layers_stop(b, a), b_heeds = layers_stop(a, b);
    if (a_heeds == b_heeds) return a_heeds;
    const BodyInfo &heeding = a_heeds ? a : b, &other = a_heeds ? b : a;
    return heeding.sensor || (!other.sensor && world.slots[heeding.written.id].body->IsDynamic());
}

bool is_sensor(const World &world, rtk_body_id id) { return world.info(id) != nullptr && world.info(id)->sensor; }

bool is_disturbed(const World &world, rtk_body_id id) { return world.info(id) != nullptr && world.info(id)->disturbed; }

/// Whether the server would have this pair too, or it has a local body in it.
bool outlasts_undo(const World &world, rtk_body_id a, rtk_body_id b) {
    if (world.role(a) == RTK_ROLE_LOCAL || world.role(b) == RTK_ROLE_LOCAL) return true;
    if (is_sensor(world, a) || is_sensor(world, b)) return true;
    return !is_disturbed(world, a) && !is_disturbed(world, b);
}

/// Clears `disturbed` on `sleeper` if `waker` would have woken it on the server.
bool pass_on_wake(World &world, rtk_body_id waker, rtk_body_id sleeper) {
    if (!is_disturbed(world, sleeper) || world.info(waker) == nullptr) return false;
    const BodyInfo &info = *world.info(waker);
    if (info.role != RTK_ROLE_SOLID || info.disturbed || info.sensor || !world.slots[waker].body->IsActive())
        return false;
    world.info(sleeper)->disturbed = false;
    return true;
}

void spread_true_wakes(World &world) {
    const rtk_body_contact *contacts = world.contacts.items.get();
    const uint32_t count = world.contacts.count;
    // Jolt wakes along joints only from bodies that began the step awake.
    for (const Joint &joint : world.joints) {
        if (world.info(joint.a) == nullptr || world.info(joint.b) == nullptr) continue;
        if (world.info(joint.a)->awake) pass_on_wake(world, joint.a, joint.b);
        if (world.info(joint.b)->awake) pass_on_wake(world, joint.b, joint.a);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < count; i++)
            if (pass_on_wake(world, contacts[i].a, contacts[i].b) || pass_on_wake(world, contacts[i].b, contacts[i].a))
                changed = true;
    }
}

} // namespace

bool PairFilter::CanCollide(const JPH::CollisionGroup &first, const JPH::CollisionGroup &second) const {
    const BodyInfo &a = *world_.info(first.GetSubGroupID());
    if (const JPH::GroupFilter *other = second.GetGroupFilter(); other != this)
        return roles_meet(&a, nullptr) && (other == nullptr || other->CanCollide(second, first));

    const BodyInfo &b = *world_.info(second.GetSubGroupID());
    if (!layers_meet(world_, a, b) || !roles_meet(&a, &b)) return false;
    if ((a.sensor || b.sensor) && !senses(a, b) && !senses(b, a)) return false;
    if (!rooms_meet(world_, first.GetSubGroupID(), second.GetSubGroupID())) return false;
    if (a.parting_joints == 0 || b.parting_joints == 0) return true;
    return !std::binary_search(world_.parted_pairs.begin(), world_.parted_pairs.end(),
                               pair_key(first.GetSubGroupID(), second.GetSubGroupID()));
}

/* Jolt wakes whatever a contact touches, even if it can't push it. The server has no local bodies, so there the
 * sleeper sleeps on. */
void undo_local_wakes(World &world) {
    world.states.clear();
    world.each_awake([&](rtk_body_id id) {
        BodyInfo &info = *world.info(id);
        info.disturbed = !info.awake && info.role == RTK_ROLE_SOLID && !info.woken_by_engine;
        if (info.disturbed) world.states.push_back(info.written);
    });
    if (world.states.empty()) return;
    spread_true_wakes(world);

    rtk_body_contact *first = world.contacts.items.get();
    const rtk_body_contact *end = std::remove_if(first, first + world.contacts.count, [&](const auto &contact) {
        return !outlasts_undo(world, contact.a, contact.b);
    });
    world.contacts.count = static_cast<uint32_t>(end - first);
    keep_cached_contacts(world, outlasts_undo);
    for (const rtk_body_state &state : world.states)
        if (std::exchange(world.info(state.id)->disturbed, false)) write_body(world, state);
    place_bodies(world);
}

} // namespace retick::jolt
