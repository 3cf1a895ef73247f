/* Stands in for Jolt's broad phase during a step of an own world. Jolt's own would search a tree for each awake body,
 * widen the tree where that ends up, and build it anew, which is most of a step when few bodies touch. */
#include "broad_phase.hpp"

#include "listener.hpp"
#include "paths.hpp"

namespace retick::jolt {

/* Jolt has no call that sets a system's broad phase. An explicit instantiation may name a private member. */
JPH::BroadPhase *&broad_phase_in(JPH::PhysicsSystem &system);
template <auto member> struct BroadPhaseMember {
    friend JPH::BroadPhase *&broad_phase_in(JPH::PhysicsSystem &system) { return system.*member; }
};
template struct BroadPhaseMember<&JPH::PhysicsSystem::mBroadPhase>;

namespace {

/// Rounding depends on which of the two gets the margin, so that is not left to which was found first.
bool are_near(const JPH::Body &awake, const JPH::Body &other, float margin) {
    const bool widen_other = !other.IsStatic() && other.GetID() < awake.GetID();
    JPH::AABox widened = (widen_other ? other : awake).GetWorldSpaceBounds();
    widened.ExpandBy(JPH::Vec3::sReplicate(margin));
    return widened.Overlaps((widen_other ? awake : other).GetWorldSpaceBounds());
}

} // namespace

StepBroadPhase::StepBroadPhase(World &world, float dt)
    : world_(world), real_(*broad_phase_in(world.system())), dt_(dt) {
    broad_phase_in(world.system()) = this;
    world.flagged.clear();
}

StepBroadPhase::~StepBroadPhase() { broad_phase_in(world_.system()) = &real_; }

void StepBroadPhase::FindCollidingPairs(JPH::BodyID *awake, int count, float margin,
                                        const JPH::ObjectVsBroadPhaseLayerFilter &trees,
                                        const JPH::ObjectLayerPairFilter & /*layers*/,
                                        JPH::BodyPairCollector &pairs) const {
    ContactBatch batch(world_.contacts);
    uint32_t found = 0;
    for (int i = 0; i < count; i++) {
        const Slot &slot = world_.slots[world_.retick_id(awake[i])];
        const JPH::Body &body = *slot.body;
        const auto consider = [&](rtk_body_id id) {
            // A list may still name a body that has gone, and left a placeholder.
            const JPH::Body &other = *world_.slots[id].body;
            if (!are_near(body, other, margin) || !other.IsInBroadPhase() ||
                !trees_meet(body.GetObjectLayer(), other.GetObjectLayer()) ||
                !JPH::Body::sFindCollidingPairsCanCollide(body, other))
                return;
            found++;
            pairs.AddHit({body.GetID(), other.GetID()});
        };
        if (const BodyInfo &info = *slot.info; info.listed) {
            std::for_each_n(info.neighbours, info.neighbour_count, consider);
            continue;
        }
        JPH::AABox box = body.GetWorldSpaceBounds();
        box.ExpandBy(JPH::Vec3::sReplicate(2 * margin));
        auto collector =
            each_hit<JPH::CollideShapeBodyCollector>([&](JPH::BodyID id) { consider(world_.retick_id(id)); });
        real_.CollideAABox(box, collector, JPH::DefaultBroadPhaseLayerFilter(trees, body.GetObjectLayer()));
    }
    if (found > 0) world_.capacity.pairs.fetch_add(found, std::memory_order_relaxed);
}

/* Jolt calls this once for each awake body, when it is done with it and still has it in the processor's cache. */
void StepBroadPhase::NotifyBodiesAABBChanged(JPH::BodyID *moved, int count, bool /*lock*/) {
    for (int i = 0; i < count; i++) {
        const rtk_body_id id = world_.retick_id(moved[i]);
        const Slot &slot = world_.slots[id];
        if (!is_in_reach(slot) || may_need_sweep(*slot.body, *slot.info, dt_)) world_.flagged.add(id);
    }
}

} // namespace retick::jolt
