/* Keeps the broad phase up to date, in batches, and its trees in good shape. Where a body sits among the trees
 * changes the cost of a step, never its result. */
#include "world.hpp"

namespace retick::jolt {
namespace {

constexpr uint32_t steps_between_rest_checks = 32, idle_checks_before_rest = 3;
/// Each batch can deepen a tree by a level, until it is rebuilt.
constexpr uint32_t most_batches_between_rebuilds = 32;
/// A move wears a tree by 1, or by more if it is clean away from the old reach. The trees are rebuilt when the wear
/// passes the count of moving bodies by this much.
constexpr size_t wear_of_jump = 16, least_wear_for_rebuild = 256;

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

/// Jolt's trees read a body's bounds, so for the length of `use` those hold its reach.
template <typename Use> void with_reaches(World &world, const std::vector<rtk_body_id> &ids, const Use &use) {
    const auto swap_all = [&] {
        if (!world.own) return;
        for (const rtk_body_id id : ids)
            if (const Slot &slot = world.slots[id]; slot.info != nullptr && slot.restless)
                std::swap(const_cast<JPH::AABox &>(slot.body->GetWorldSpaceBounds()), slot.info->reach);
    };
    swap_all();
    use();
    swap_all();
}

void list_as_moved(World &world, rtk_body_id id) {
    if (!std::exchange(world.slots[id].moved, true)) world.placement.moved.push_back(id);
}

void retire_idle_bodies(World &world) {
    std::vector<rtk_body_id> &restless = world.placement.restless;
    size_t kept = 0;
    for (const rtk_body_id id : restless) {
        Slot &slot = world.slots[id];
        slot.restless = slot.info != nullptr && ++slot.info->idle_checks < idle_checks_before_rest;
        if (slot.restless)
            restless[kept++] = id;
        else
            mark_misplaced(world, id);
    }
    restless.resize(kept);
}

/// Only the parts that have changed.
void rebuild_trees(World &world) {
    world.placement.batches_since_rebuild = 0;
    world.placement.wear = 0;
    with_reaches(world, world.placement.restless, [&trees = broad_phase(world)] {
        for (int tree = 0; tree < TREE_COUNT; tree++) {
            trees.FrameSync();
            trees.LockModifications();
            trees.UpdateFinalize(trees.UpdatePrepare());
            trees.UnlockModifications();
        }
    });
}

/// An engine's steps rebuild one tree each, but bodies can come faster than that, or with no steps at all.
void tend_trees(World &world, size_t added) {
    Placement &placement = world.placement;
    placement.added_since_optimising += added;
    if (placement.added_since_optimising > world.id_capacity / 8) {
        with_reaches(world, placement.restless, [&] { world.system().OptimizeBroadPhase(); });
        placement.added_since_optimising = placement.wear = 0;
        placement.batches_since_rebuild = 0;
    }
    if (added > 0) placement.batches_since_rebuild++;
    if (placement.batches_since_rebuild >= most_batches_between_rebuilds ||
        placement.wear > placement.restless.size() + least_wear_for_rebuild)
        rebuild_trees(world);
}

void renew_reaches(World &world) {
    for (const rtk_body_id id : world.placement.moved) {
        const BodyInfo *info = world.info(id);
        if (info == nullptr) continue;
        const JPH::AABox old = info->reach;
        choose_reach(world, id);
        world.placement.wear += old.Overlaps(info->reach) ? 1 : wear_of_jump;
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

/// Returns how many it added.
size_t add_to_trees(World &world) {
    std::vector<JPH::BodyID> &batch = world.placement.batch;
    batch.clear();
    for (const rtk_body_id id : world.placement.misplaced) {
        const Slot &slot = world.slots[id];
        if (slot.info == nullptr || slot.body->IsInBroadPhase()) continue;
        world.bodies().SetObjectLayer(world.jolt_id(id), wanted_layer(world, slot));
        batch.push_back(world.jolt_id(id));
    }
    const int count = static_cast<int>(batch.size());
    JPH::BroadPhase &trees = broad_phase(world);
    if (count > 0) trees.AddBodiesFinalize(batch.data(), count, trees.AddBodiesPrepare(batch.data(), count));
    return batch.size();
}

void report_moves(World &world) {
    std::vector<JPH::BodyID> &batch = world.placement.batch;
    batch.clear();
    for (const rtk_body_id id : world.placement.moved)
        if (world.slots[id].body->IsInBroadPhase()) batch.push_back(world.jolt_id(id));
    if (!batch.empty()) broad_phase(world).NotifyBodiesAABBChanged(batch.data(), static_cast<int>(batch.size()));
}

/// In the order that they were made, which is mostly that of their memory.
void wake_new_bodies(World &world) {
    for (const rtk_body_id id : world.placement.misplaced) {
        Slot &slot = world.slots[id];
        slot.misplaced = false;
        if (slot.info != nullptr && slot.info->awake && !slot.body->IsActive())
            world.bodies().ActivateBody(world.jolt_id(id));
    }
    world.placement.misplaced.clear();
}

} // namespace

void mark_misplaced(World &world, rtk_body_id id) {
    if (!std::exchange(world.slots[id].misplaced, true)) world.placement.misplaced.push_back(id);
}

void mark_restless(World &world, rtk_body_id id) {
    Slot &slot = world.slots[id];
    slot.info->idle_checks = 0;
    if (slot.restless || !world.own || slot.body->IsStatic()) return;
    slot.restless = true;
    world.placement.restless.push_back(id);
    mark_misplaced(world, id);
}

void mark_moved(World &world, rtk_body_id id) {
    mark_restless(world, id);
    if (!world.slots[id].restless || !is_in_reach(world.slots[id])) list_as_moved(world, id);
}

void place_bodies(World &world) {
    Placement &placement = world.placement;
    if (placement.misplaced.empty() && placement.moved.empty()) return;
    for (const rtk_body_id id : placement.misplaced) {
        if (world.info(id) != nullptr && world.info(id)->awake) mark_restless(world, id);
        list_as_moved(world, id);
    }
    if (world.own) renew_reaches(world);
    remove_from_wrong_trees(world);
    size_t added = 0;
    with_reaches(world, placement.moved, [&] {
        report_moves(world);
        added = add_to_trees(world);
    });
    wake_new_bodies(world);
    tend_trees(world, added);
    for (const rtk_body_id id : placement.moved) {
        world.slots[id].moved = false;
        if (world.own && world.info(id) != nullptr) find_neighbours(world, id);
    }
    placement.moved.clear();
}

void place_for_step(World &world) {
    const bool checks = world.own && ++world.placement.steps % steps_between_rest_checks == 0;
    if (checks) retire_idle_bodies(world);
    place_bodies(world);
    if (!world.own) world.placement.batches_since_rebuild = 0;
    if (!checks) return;
    trim_reaches(world);
    if (world.placement.wear > 0) rebuild_trees(world);
}

} // namespace retick::jolt
