/* Keeps the broad phase up to date, in batches, and its trees in good shape. Where a body sits among the trees
 * changes the cost of a step, never its result. */
#include "world.hpp"

namespace retick::jolt {
namespace {

constexpr uint32_t steps_between_rest_checks = 32, idle_checks_before_rest = 3;
/// Each batch can deepen a tree by a level, until a step rebuilds it.
constexpr uint32_t most_batches_between_rebuilds = 32;

/// BodyInterface has no calls to move bodies, or change their layers, in bulk.
JPH::BroadPhase &broad_phase(const World &world) {
    return static_cast<JPH::BroadPhase &>(const_cast<JPH::BroadPhaseQuery &>(world.system().GetBroadPhaseQuery()));
}

JPH::ObjectLayer wanted_layer(const World &world, const Slot &slot) {
    const BodyInfo &info = *slot.info;
    if (!world.own) {
        const rtk_body_type moving = slot.body->IsDynamic() ? RTK_BODY_DYNAMIC : RTK_BODY_KINEMATIC;
        const rtk_body_type type = slot.body->IsStatic() ? RTK_BODY_STATIC : moving;
        return static_cast<JPH::ObjectLayer>(world.host.object_layer(world.host.user, type, info.role, info.layer));
    }
    if (info.role == RTK_ROLE_GHOST) return TREE_GHOST;
    if (info.role == RTK_ROLE_LOCAL) return TREE_LOCAL;
    if (slot.body->IsStatic()) return TREE_STATIC;
    return slot.restless ? TREE_MOVING : TREE_RESTING;
}

void mark_restless(World &world, rtk_body_id id) {
    Slot &slot = world.slots[id];
    slot.info->idle_checks = 0;
    if (slot.restless || !world.own || slot.body->IsStatic()) return;
    slot.restless = true;
    world.placement.restless.push_back(id);
    mark_misplaced(world, id);
}

void retire_idle_bodies(World &world) {
    std::vector<rtk_body_id> &restless = world.placement.restless;
    size_t kept = 0;
    for (const rtk_body_id id : restless) {
        Slot &slot = world.slots[id];
        slot.restless = slot.info && ++slot.info->idle_checks < idle_checks_before_rest;
        if (slot.restless)
            restless[kept++] = id;
        else
            mark_misplaced(world, id);
    }
    restless.resize(kept);
}

/// Steps rebuild one tree each, and only in part; bodies can come faster than that, or with no steps at all.
void tend_trees(World &world, size_t added) {
    Placement &placement = world.placement;
    placement.added_since_optimising += added;
    if (placement.added_since_optimising > world.id_capacity / 8) {
        world.system().OptimizeBroadPhase();
        placement.added_since_optimising = 0;
        placement.batches_since_rebuild = 0;
    }
    if (++placement.batches_since_rebuild < most_batches_between_rebuilds) return;
    placement.batches_since_rebuild = 0;
    JPH::BroadPhase &trees = broad_phase(world);
    for (int tree = 0; tree < TREE_COUNT; tree++) {
        trees.FrameSync();
        trees.LockModifications();
        trees.UpdateFinalize(trees.UpdatePrepare());
        trees.UnlockModifications();
    }
}

void remove_from_wrong_trees(World &world) {
    std::vector<JPH::BodyID> &batch = world.placement.batch;
    batch.clear();
    for (const rtk_body_id id : world.placement.misplaced) {
        const Slot &slot = world.slots[id];
        if (slot.body->IsInBroadPhase() && slot.body->GetObjectLayer() != wanted_layer(world, slot))
            batch.push_back(world.jolt_id(id));
    }
    if (!batch.empty()) broad_phase(world).RemoveBodies(batch.data(), static_cast<int>(batch.size()));
}

void add_to_trees(World &world) {
    std::vector<JPH::BodyID> &batch = world.placement.batch;
    batch.clear();
    for (const rtk_body_id id : world.placement.misplaced) {
        Slot &slot = world.slots[id];
        if (slot.info && !slot.body->IsInBroadPhase()) {
            if (slot.info->awake) mark_restless(world, id);
            world.bodies().SetObjectLayer(world.jolt_id(id), wanted_layer(world, slot));
            batch.push_back(world.jolt_id(id));
        }
        slot.misplaced = false;
    }
    world.placement.misplaced.clear();
    if (batch.empty()) return;

    const int count = static_cast<int>(batch.size());
    JPH::BroadPhase &trees = broad_phase(world);
    trees.AddBodiesFinalize(batch.data(), count, trees.AddBodiesPrepare(batch.data(), count));
    for (const JPH::BodyID id : batch) {
        const Slot &slot = world.slots[world.retick_id(id)];
        if (slot.info->awake && !slot.body->IsActive()) world.bodies().ActivateBody(id);
    }
    tend_trees(world, batch.size());
}

void report_moves(World &world) {
    std::vector<JPH::BodyID> &batch = world.placement.batch;
    batch.clear();
    for (const rtk_body_id id : world.placement.moved) {
        world.slots[id].moved = false;
        if (world.slots[id].body->IsInBroadPhase()) batch.push_back(world.jolt_id(id));
    }
    world.placement.moved.clear();
    if (!batch.empty()) broad_phase(world).NotifyBodiesAABBChanged(batch.data(), static_cast<int>(batch.size()));
}

} // namespace

void mark_misplaced(World &world, rtk_body_id id) {
    if (!std::exchange(world.slots[id].misplaced, true)) world.placement.misplaced.push_back(id);
}

void mark_moved(World &world, rtk_body_id id) {
    mark_restless(world, id);
    if (!std::exchange(world.slots[id].moved, true)) world.placement.moved.push_back(id);
}

void place_bodies(World &world) {
    if (world.placement.misplaced.empty() && world.placement.moved.empty()) return;
    remove_from_wrong_trees(world);
    report_moves(world);
    add_to_trees(world);
}

void place_for_step(World &world) {
    world.each_awake([&](rtk_body_id id) {
        world.info(id)->awake = true;
        mark_restless(world, id);
    });
    if (++world.placement.steps % steps_between_rest_checks == 0) retire_idle_bodies(world);
    place_bodies(world);
    world.placement.batches_since_rebuild = 0;
}

} // namespace retick::jolt
