/* The broad-phase trees of a world that the adapter owns. A body's object layer is the number of its tree. */
#ifndef RETICK_JOLT_TREES_HPP
#define RETICK_JOLT_TREES_HPP

#include "prelude.hpp"

namespace retick::jolt {

/// Jolt rebuilds the top of any tree in which something moved, so bodies at rest have a tree of their own. So do
/// ghosts, which solid bodies then never search.
enum Tree : JPH::ObjectLayer { TREE_STATIC, TREE_RESTING, TREE_MOVING, TREE_GHOST, TREE_LOCAL, TREE_COUNT };

inline bool trees_meet(JPH::ObjectLayer a, JPH::ObjectLayer b) {
    return (a != TREE_GHOST && b != TREE_GHOST) || a == TREE_LOCAL || b == TREE_LOCAL;
}

class Trees final : public JPH::BroadPhaseLayerInterface,
                    public JPH::ObjectVsBroadPhaseLayerFilter,
                    public JPH::ObjectLayerPairFilter {
  public:
    JPH::uint GetNumBroadPhaseLayers() const override { return TREE_COUNT; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
        return JPH::BroadPhaseLayer(static_cast<JPH::BroadPhaseLayer::Type>(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char *GetBroadPhaseLayerName(JPH::BroadPhaseLayer /*layer*/) const override { return "Retick"; }
#endif
    bool ShouldCollide(JPH::ObjectLayer a, JPH::BroadPhaseLayer b) const override {
        return trees_meet(a, b.GetValue());
    }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override { return trees_meet(a, b); }
};

} // namespace retick::jolt

#endif
