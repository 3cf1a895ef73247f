/* Stands in for Jolt's broad phase during a step of an own world. */
#ifndef RETICK_JOLT_BROAD_PHASE_HPP
#define RETICK_JOLT_BROAD_PHASE_HPP

#include "world.hpp"

namespace retick::jolt {

/// For as long as it lives, pairs come from the lists of neighbours, and the trees are left as they are. It notes in
/// `world.flagged` each body that ends the step outside its reach, or may need a sweep.
class StepBroadPhase final : public JPH::BroadPhase {
  public:
    StepBroadPhase(World &world, float dt);
    ~StepBroadPhase() override;
    StepBroadPhase(const StepBroadPhase &) = delete;
    StepBroadPhase &operator=(const StepBroadPhase &) = delete;

  private:
    using TreeFilter = const JPH::BroadPhaseLayerFilter &;
    using LayerFilter = const JPH::ObjectLayerFilter &;
    using Overlaps = JPH::CollideShapeBodyCollector &;

    void FindCollidingPairs(JPH::BodyID *awake, int count, float margin,
                            const JPH::ObjectVsBroadPhaseLayerFilter &trees, const JPH::ObjectLayerPairFilter &layers,
                            JPH::BodyPairCollector &pairs) const override;
    void NotifyBodiesAABBChanged(JPH::BodyID *moved, int count, bool lock) override;

    // The rest go to the real one.
    void Init(JPH::BodyManager *bodies, const JPH::BroadPhaseLayerInterface &layers) override {
        real_.Init(bodies, layers);
    }
    void AddBodiesFinalize(JPH::BodyID *ids, int count, AddState state) override {
        real_.AddBodiesFinalize(ids, count, state);
    }
    void RemoveBodies(JPH::BodyID *ids, int count) override { real_.RemoveBodies(ids, count); }
    void NotifyBodiesLayerChanged(JPH::BodyID *ids, int count) override { real_.NotifyBodiesLayerChanged(ids, count); }
    JPH::AABox GetBounds() const override { return real_.GetBounds(); }
    void CastRay(const JPH::RayCast &ray, JPH::RayCastBodyCollector &hits, TreeFilter trees,
                 LayerFilter layers) const override {
        real_.CastRay(ray, hits, trees, layers);
    }
    void CastAABox(const JPH::AABoxCast &box, JPH::CastShapeBodyCollector &hits, TreeFilter trees,
                   LayerFilter layers) const override {
        real_.CastAABox(box, hits, trees, layers);
    }
    void CastAABoxNoLock(const JPH::AABoxCast &box, JPH::CastShapeBodyCollector &hits, TreeFilter trees,
                         LayerFilter layers) const override {
        real_.CastAABoxNoLock(box, hits, trees, layers);
    }
    void CollideAABox(const JPH::AABox &box, Overlaps hits, TreeFilter trees, LayerFilter layers) const override {
        real_.CollideAABox(box, hits, trees, layers);
    }
    void CollideOrientedBox(const JPH::OrientedBox &box, Overlaps hits, TreeFilter trees,
                            LayerFilter layers) const override {
        real_.CollideOrientedBox(box, hits, trees, layers);
    }
    void CollidePoint(JPH::Vec3Arg point, Overlaps hits, TreeFilter trees, LayerFilter layers) const override {
        real_.CollidePoint(point, hits, trees, layers);
    }
    void CollideSphere(JPH::Vec3Arg centre, float radius, Overlaps hits, TreeFilter trees,
                       LayerFilter layers) const override {
        real_.CollideSphere(centre, radius, hits, trees, layers);
    }

    World &world_;
    JPH::BroadPhase &real_;
    float dt_;
};

} // namespace retick::jolt

#endif
