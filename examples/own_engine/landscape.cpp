/* Sets Jolt up as an engine does, and then lends it to Retick. */
#include "landscape.hpp"

#include "require.hpp"

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <retick/jolt.hpp>
#include <retick/math.h>

#include <atomic>
#include <vector>

namespace {

constexpr JPH::ObjectLayer GROUND = 0, MOVING = 1;
/// The engine keeps Jolt's first body indices, and Retick takes the rest.
constexpr uint32_t ENGINE_BODIES = 64, RETICK_BODIES = 1024, MAX_CONTACTS = 1024;
constexpr uint32_t SAMPLES = 64; ///< Along each side, a metre apart.

/// Jolt's globals are the engine's business. Retick leaves them alone.
struct JoltGlobals {
    JoltGlobals() {
        JPH::RegisterDefaultAllocator();
        JPH::Factory::sInstance = new JPH::Factory();
        JPH::RegisterTypes();
    }
};

class Layers final : public JPH::BroadPhaseLayerInterface,
                     public JPH::ObjectVsBroadPhaseLayerFilter,
                     public JPH::ObjectLayerPairFilter {
  public:
    JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
        return JPH::BroadPhaseLayer(layer == GROUND ? 0 : 1);
    }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::BroadPhaseLayer b) const override {
        return a == MOVING || b.GetValue() == 1;
    }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override { return a == MOVING || b == MOVING; }
};

struct Landings final : JPH::ContactListener {
    std::atomic<uint32_t> count{0};
    void OnContactAdded(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                        JPH::ContactSettings & /*settings*/) override {
        const float speed = (a.GetLinearVelocity() - b.GetLinearVelocity()).Dot(manifold.mWorldSpaceNormal);
        if (speed > 2 && (a.GetObjectLayer() == GROUND || b.GetObjectLayer() == GROUND)) count++;
    }
};

void add_terrain(JPH::PhysicsSystem &system) {
    const float corner = -0.5F * SAMPLES;
    std::vector<float> heights;
    for (uint32_t z = 0; z < SAMPLES; z++)
        for (uint32_t x = 0; x < SAMPLES; x++)
            heights.push_back(Landscape::height_at(corner + static_cast<float>(x), corner + static_cast<float>(z)));
    const JPH::HeightFieldShapeSettings field(heights.data(), {corner, 0, corner}, JPH::Vec3::sOne(), SAMPLES);
    const JPH::ShapeSettings::ShapeResult shape = field.Create();
    if (shape.HasError()) throw std::runtime_error(shape.GetError().c_str());
    system.GetBodyInterface().CreateAndAddBody(
        {shape.Get(), JPH::RVec3::sZero(), JPH::Quat::sIdentity(), JPH::EMotionType::Static, GROUND},
        JPH::EActivation::DontActivate);
}

} // namespace

struct Landscape::World {
    JPH::JobSystemThreadPool jobs{JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, 1};
    JPH::TempAllocatorImpl scratch{4U << 20U};
    Layers layers;
    Landings landings;
    JPH::PhysicsSystem system;
    std::unique_ptr<rtk_physics, decltype(&rtk_physics_destroy)> physics{nullptr, rtk_physics_destroy};
};

Landscape::Landscape() {
    static const JoltGlobals globals;
    world_ = std::make_unique<World>();
    World &world = *world_;
    world.system.Init(ENGINE_BODIES + RETICK_BODIES, 0, MAX_CONTACTS, MAX_CONTACTS, world.layers, world.layers,
                      world.layers);
    world.system.SetContactListener(&world.landings);
    add_terrain(world.system);

    rtk_jolt_adopt_def def;
    rtk_jolt_adopt_def_init(&def, sizeof def);
    def.system = &world.system;
    def.temp_allocator = &world.scratch;
    def.job_system = &world.jobs;
    def.first_body = ENGINE_BODIES;
    def.body_count = RETICK_BODIES;
    def.max_contacts = MAX_CONTACTS;
    def.object_layer = [](void *, rtk_body_type type, rtk_body_role, uint32_t) -> uint32_t {
        return type == RTK_BODY_STATIC ? GROUND : MOVING;
    };
    rtk_physics *adopted = nullptr;
    rtk_error error;
    require(rtk_jolt_adopt(&def, &adopted, &error), error);
    world.physics.reset(adopted);
}

Landscape::~Landscape() = default;
rtk_physics *Landscape::physics() const { return world_->physics.get(); }
uint32_t Landscape::landings() const { return world_->landings.count; }

/* A bumpy bowl. Every peer must build the same bits, so the sines aren't libm's. */
float Landscape::height_at(float x, float z) {
    const double bumps = rtk_sin(static_cast<double>(x) / 2) * rtk_sin(static_cast<double>(z) / 2);
    return 0.01F * (x * x + z * z) + 0.3F * static_cast<float>(bumps);
}
