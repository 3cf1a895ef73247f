/* Levels the last of a mesh's inner edges. Jolt removes contacts with them, but lets through those within a degree of
 * the face's normal, which give a rolling ball a small hop. */
#include "world.hpp"

namespace retick::jolt {
namespace {

constexpr float cosine_of_one_degree = 0.999848F;

class LevellingCollector final : public JPH::CollideShapeCollector {
  public:
    explicit LevellingCollector(JPH::CollideShapeCollector &next) : JPH::CollideShapeCollector(next), next_(next) {}

    void AddHit(const JPH::CollideShapeResult &hit) override {
        JPH::CollideShapeResult level = hit;
        if (const auto &face = hit.mShape2Face; face.size() == 3) {
            const JPH::Vec3 inward = (face[2] - face[0]).Cross(face[1] - face[0]).NormalizedOr(JPH::Vec3::sZero());
            if (inward.Dot(hit.mPenetrationAxis) > cosine_of_one_degree * hit.mPenetrationAxis.Length())
                level.mPenetrationAxis = inward;
        }
        next_.AddHit(level);
        if (next_.ShouldEarlyOut()) ForceEarlyOut();
    }

  private:
    JPH::CollideShapeCollector &next_;
};

} // namespace

Collide with_level_edges(const World &world, const Collide &collide) {
    return [&world, &collide](const JPH::Body &a, const JPH::Body &b, JPH::Mat44Arg pose_a, JPH::Mat44Arg pose_b,
                              JPH::CollideShapeSettings &settings, JPH::CollideShapeCollector &collector,
                              const JPH::ShapeFilter &filter) {
        // Jolt puts the dynamic body first, so a mesh comes second.
        const bool level = b.GetEnhancedInternalEdgeRemoval() && world.retick_id(b.GetID()) != RTK_NO_BODY;
        LevellingCollector levelling(collector);
        collide(a, b, pose_a, pose_b, settings, level ? levelling : collector, filter);
    };
}

} // namespace retick::jolt
