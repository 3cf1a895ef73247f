/* Keeps for each moving body of an own world a box that it should stay in for a while, its reach, and a list of the
 * bodies whose reach meets it. The trees hold the reach, and a step reads the list. So only a body that leaves its
 * reach costs a search or a change to a tree.
 *
 * A list holds every body that its owner can touch, and may hold more. So none of this changes a result. */
#include "paths.hpp"

namespace retick::jolt {
namespace {

constexpr float least_margin_metres = 0.01F;
/// What a body with no neighbour gets. With `halving_neighbours` it gets half, with twice as many a third, and so on.
constexpr float lone_margin_metres = 0.1F, lone_seconds_ahead = 0.5F, halving_neighbours = 4;
/// In lengths of the body.
constexpr float furthest_ahead = 2;

JPH::AABox wanted_reach(const Slot &slot) {
    const JPH::Body &body = *slot.body;
    JPH::AABox reach = body.GetWorldSpaceBounds();
#ifdef JPH_DEBUG
    return reach; // Such a Jolt checks that its trees are built from the bodies' true bounds.
#endif
    if (!slot.restless || body.IsStatic()) return reach;
    const BodyInfo &info = *slot.info;
    const float share = 1 / (1 + static_cast<float>(info.neighbour_count) / halving_neighbours);
    const float seconds = share * lone_seconds_ahead, furthest = furthest_ahead * reach.GetSize().ReduceMax();

    JPH::AABox turned = reach;
    turned.ExpandBy(JPH::Vec3::sReplicate(seconds * body.GetAngularVelocity().Length() * info.turning_radius));
    reach.Encapsulate(turned.Intersect({JPH::Vec3(body.GetCenterOfMassPosition()), info.turning_radius}));
    JPH::AABox ahead = reach;
    ahead.Translate(JPH::Vec3::sClamp(seconds * body.GetLinearVelocity(), JPH::Vec3::sReplicate(-furthest),
                                      JPH::Vec3::sReplicate(furthest)));
    reach.Encapsulate(ahead);
    reach.ExpandBy(JPH::Vec3::sReplicate(least_margin_metres + share * lone_margin_metres));
    return reach;
}

/// Twice the distance at which Jolt makes contacts, so that rounding can't hide one from either side.
JPH::AABox surroundings(const World &world, const BodyInfo &info) {
    JPH::AABox box = info.reach;
    box.ExpandBy(JPH::Vec3::sReplicate(2 * world.system().GetPhysicsSettings().mSpeculativeContactDistance));
    return box;
}

void drop_far_neighbours(const World &world, BodyInfo &info) {
    const JPH::AABox box = surroundings(world, info);
    const auto is_far = [&](rtk_body_id id) {
        return world.info(id) == nullptr || !box.Overlaps(world.info(id)->reach);
    };
    info.neighbour_count = static_cast<uint8_t>(
        std::remove_if(info.neighbours, info.neighbours + info.neighbour_count, is_far) - info.neighbours);
}

void append(BodyInfo &info, rtk_body_id neighbour) {
    info.listed = info.listed && info.neighbour_count < most_neighbours;
    if (info.listed) info.neighbours[info.neighbour_count++] = neighbour;
}

void introduce(const World &world, BodyInfo &info, rtk_body_id newcomer) {
    const rtk_body_id *first = info.neighbours, *end = first + info.neighbour_count;
    if (!info.listed || std::find(first, end, newcomer) != end) return;
    if (info.neighbour_count == most_neighbours) drop_far_neighbours(world, info);
    append(info, newcomer);
}

/// A body with no list need only be made known to those that have one.
class TreesToSearch final : public JPH::BroadPhaseLayerFilter {
  public:
    TreesToSearch(JPH::ObjectLayer own, bool listing) : own_(own), listing_(listing) {}
    bool ShouldCollide(JPH::BroadPhaseLayer tree) const override {
        const JPH::ObjectLayer other = tree.GetValue();
        return trees_meet(own_, other) && (listing_ || (other != TREE_STATIC && other != TREE_RESTING));
    }

  private:
    JPH::ObjectLayer own_;
    bool listing_;
};

} // namespace

/* A motion that isn't a number keeps the old reach, since it would spoil a tree. */
void choose_reach(World &world, rtk_body_id id) {
    const Slot &slot = world.slots[id];
    if (const JPH::AABox reach = wanted_reach(slot); reach.IsValid()) slot.info->reach = reach;
}

void find_neighbours(World &world, rtk_body_id id) {
    const Slot &slot = world.slots[id];
    BodyInfo &info = *slot.info;
    info.listed = slot.restless && !slot.body->IsStatic();
    info.neighbour_count = 0;
    if (world.placement.restless.empty()) return;
    const JPH::AABox box = surroundings(world, info);
    auto collector = each_hit<JPH::CollideShapeBodyCollector>([&](JPH::BodyID found) {
        const rtk_body_id other = world.retick_id(found);
        if (other == id || !box.Overlaps(world.info(other)->reach)) return;
        append(info, other);
        // One that has moved too is still to have its turn.
        if (!world.slots[other].moved) introduce(world, *world.info(other), id);
    });
    world.system().GetBroadPhaseQuery().CollideAABox(box, collector,
                                                     TreesToSearch(slot.body->GetObjectLayer(), info.listed));
}

void trim_reaches(World &world) {
    for (const rtk_body_id id : world.placement.restless) {
        BodyInfo *info = world.info(id);
        if (info == nullptr) continue;
        if (const JPH::AABox reach = wanted_reach(world.slots[id]); reach.IsValid())
            info->reach = info->reach.Intersect(reach);
        if (info->listed)
            drop_far_neighbours(world, *info);
        else
            find_neighbours(world, id);
    }
}

} // namespace retick::jolt
