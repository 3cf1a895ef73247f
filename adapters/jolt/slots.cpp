/* Holds Jolt's body indices for Retick's ids. A world of our own starts small and grows with the highest id, since
 * Jolt touches memory for every body that it has room for. */
#include "world.hpp"

namespace retick::jolt {
namespace {

constexpr uint32_t growth_factor = 4;
constexpr size_t infos_a_block = 64;
/// Placeholders are made this many at a time, so that they don't lie between the bodies in memory.
constexpr uint32_t slots_a_batch = 512;
/// Jolt takes scratch space for its full limits in each step, but touches only what it uses.
constexpr uint32_t scratch_bytes = 1U << 20U, scratch_bytes_a_contact = 1024, scratch_bytes_a_body = 64;

/// Leaves the body outside any system, but otherwise as it was.
void detach(World &world, JPH::Body &body) {
    const JPH::Vec3 velocity = body.GetLinearVelocity();
    const JPH::Vec3 angular_velocity = body.GetAngularVelocity();
    const JPH::BodyID id = body.GetID();
    if (body.IsInBroadPhase()) world.bodies().RemoveBody(id);
    world.bodies().UnassignBodyID(id);
    if (body.IsStatic()) return;
    body.SetLinearVelocity(velocity);
    body.SetAngularVelocity(angular_velocity);
}

JPH::Body *make_placeholder(World &world) {
    JPH::BodyCreationSettings settings;
    settings.SetShape(world.placeholder_shape);
    settings.mMotionType = JPH::EMotionType::Static;
    return world.bodies().CreateBodyWithoutID(settings);
}

/// By default Jolt lets nothing bounce below 1 m/s. The listener has a rule of its own for that.
JPH::PhysicsSettings solver_settings() {
    JPH::PhysicsSettings settings;
    settings.mMinVelocityForRestitution = 0.01F;
    // So each pair is handled where it is found, and passes through no queue.
    settings.mMaxInFlightBodyPairs = 0;
    return settings;
}

void reserve_lists(World &world, size_t count) {
    if (count <= world.slots.capacity()) return;
    const size_t room = std::max(count, 2 * world.slots.capacity());
    Placement &placement = world.placement;
    for (auto *list : {&placement.misplaced, &placement.moved, &placement.restless, &world.stale, &world.replay.held,
                       &world.stacks.members})
        list->reserve(room);
    placement.batch.reserve(room);
    world.flagged.reserve(room);
    world.states.reserve(room);
    world.slots.reserve(room);
}

} // namespace

BodyInfo *InfoPool::take() {
    if (spare_.empty()) {
        const size_t all = (blocks_.size() + 1) * infos_a_block;
        if (spare_.capacity() < all) spare_.reserve(2 * all);
        BodyInfo *block = blocks_.emplace_back(std::make_unique<BodyInfo[]>(infos_a_block)).get();
        for (size_t i = infos_a_block; i-- > 0;) spare_.push_back(block + i);
    }
    BodyInfo *info = spare_.back();
    spare_.pop_back();
    return new (info) BodyInfo;
}

void reopen_own_system(World &world, uint32_t id_capacity, uint32_t contact_capacity) {
    OwnParts &own = *world.own;
    auto scratch = std::make_unique<JPH::TempAllocatorImplWithMallocFallback>(
        scratch_bytes + contact_capacity * scratch_bytes_a_contact + id_capacity * scratch_bytes_a_body);
    Bytes cache;
    if (own.system) {
        if (!record(cache, [&](Writer &writer) {
                own.system->SaveState(writer, JPH::EStateRecorderState::Global | JPH::EStateRecorderState::Contacts);
            }))
            throw std::bad_alloc();
        world.each_awake([&](rtk_body_id id) { world.info(id)->awake = true; });
        for (const Joint &joint : world.joints) own.system->RemoveConstraint(joint.constraint);
        for (const Slot &slot : world.slots) detach(world, *slot.body);
    }

    own.system.reset();
    own.temp_allocator = std::move(scratch);
    // Jolt sizes its pool of tree nodes by the bodies, and aborts when that runs out. Twice the room is enough for
    // the trees, their replacements, and what is added between two rebuilds.
    own.system = make_system(2 * id_capacity, contact_capacity, own.trees);
    own.system->SetPhysicsSettings(solver_settings());
    world.host.system = own.system.get();
    world.host.temp_allocator = own.temp_allocator.get();
    world.id_capacity = id_capacity;
    world.capacity.contacts = contact_capacity;
    for (rtk_body_id id = 0; id < world.slots.size(); id++) {
        world.bodies().AssignBodyID(world.slots[id].body, world.jolt_id(id));
        if (world.info(id) != nullptr) mark_misplaced(world, id);
    }
    for (const Joint &joint : world.joints) own.system->AddConstraint(joint.constraint);
    if (cache.empty()) return;
    Reader reader(cache);
    own.system->RestoreState(reader);
    place_bodies(world);
}

bool extend_slots(World &world, uint32_t count) {
    if (count <= world.slots.size()) return true;
    uint32_t id_capacity = world.id_capacity;
    while (id_capacity < count) id_capacity = std::min(id_capacity * growth_factor, world.host.body_count);
    if (id_capacity > world.id_capacity) reopen_own_system(world, id_capacity, world.capacity.contacts);

    count = std::min(count + slots_a_batch, id_capacity);
    reserve_lists(world, count);
    for (auto id = static_cast<rtk_body_id>(world.slots.size()); id < count; id++) {
        JPH::Body *placeholder = make_placeholder(world);
        if (!world.bodies().AssignBodyID(placeholder, world.jolt_id(id))) {
            world.bodies().DestroyBodyWithoutID(placeholder);
            return false;
        }
        world.slots.emplace_back().body = placeholder;
    }
    return true;
}

void fill_slot(World &world, rtk_body_id id, JPH::Body *body) {
    Slot &slot = world.slots[id];
    detach(world, *slot.body);
    world.bodies().DestroyBodyWithoutID(slot.body);
    slot.body = body != nullptr ? body : make_placeholder(world);
    world.bodies().AssignBodyID(slot.body, world.jolt_id(id));
}

void release_slots(World &world) {
    for (const Slot &slot : world.slots) {
        detach(world, *slot.body);
        world.bodies().DestroyBodyWithoutID(slot.body);
    }
    world.slots.clear();
}

} // namespace retick::jolt
