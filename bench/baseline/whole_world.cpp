/* Steps, and rollback on Jolt's own SaveState and RestoreState, on one thread, into buffers that are kept. */
#include "whole_world.h"

#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/StateRecorder.h>

#include <cstring>
#include <deque>
#include <vector>

namespace {

constexpr JPH::ObjectLayer STILL = 0, MOVING = 1;
constexpr size_t SCRATCH_BYTES = 16U << 20U, SCRATCH_BYTES_A_CONTACT = 1024;
/// As the Jolt backend rounds the edges of static boxes.
constexpr float STATIC_ROUNDING_METRES = 0.002F;

class Layers final : public JPH::BroadPhaseLayerInterface,
                     public JPH::ObjectVsBroadPhaseLayerFilter,
                     public JPH::ObjectLayerPairFilter {
  public:
    JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
        return JPH::BroadPhaseLayer(layer == STILL ? 0 : 1);
    }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::BroadPhaseLayer b) const override {
        return a == MOVING || b.GetValue() == 1;
    }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override { return a == MOVING || b == MOVING; }
};

/// Jolt's own recorder is a string stream, which would make the baseline slower than it need be.
class FlatRecorder final : public JPH::StateRecorder {
  public:
    FlatRecorder &rewound() {
        at_ = 0;
        return *this;
    }
    void WriteBytes(const void *data, size_t size) override {
        if (at_ + size > bytes_.size()) bytes_.resize(2 * (at_ + size));
        std::memcpy(bytes_.data() + at_, data, size);
        at_ += size;
    }
    void ReadBytes(void *data, size_t size) override {
        std::memcpy(data, bytes_.data() + at_, size);
        at_ += size;
    }
    bool IsEOF() const override { return false; }
    bool IsFailed() const override { return false; }

  private:
    std::vector<uint8_t> bytes_;
    size_t at_ = 0;
};

JPH::Vec3 to_jolt(rtk_vec3 v) { return {v.x, v.y, v.z}; }

} // namespace

struct whole_world {
    explicit whole_world(size_t scratch_bytes) : scratch(scratch_bytes) {}

    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
    JPH::TempAllocatorImpl scratch;
    Layers layers;
    JPH::PhysicsSystem system;
    std::vector<JPH::Body *> bodies;
    std::vector<std::pair<JPH::Body *, float>> spinners;
    FlatRecorder start;
    std::deque<FlatRecorder> history;
    float tick_seconds = 0;
};

bool whole_world_step(whole_world *self) {
    for (const auto &[body, spin] : self->spinners) body->SetAngularVelocity({0, spin, 0});
    return self->system.Update(self->tick_seconds, 1, &self->scratch, &self->jobs) == JPH::EPhysicsUpdateError::None;
}

whole_world *whole_world_create(uint32_t max_bodies, uint32_t max_contacts, uint32_t history_ticks,
                                float tick_seconds) {
    auto *self = new whole_world(SCRATCH_BYTES + SCRATCH_BYTES_A_CONTACT * max_contacts);
    self->system.Init(max_bodies, 0, max_contacts, max_contacts, self->layers, self->layers, self->layers);
    self->history.resize(history_ticks);
    self->tick_seconds = tick_seconds;
    return self;
}

void whole_world_destroy(whole_world *self) { delete self; }

void whole_world_add(whole_world *self, const rtk_entity_def *def, float spin) {
    const bool moves = def->body == RTK_BODY_DYNAMIC;
    const JPH::Shape *shape = nullptr; /* The settings take it over. */
    if (def->shape.kind == RTK_SHAPE_BOX)
        shape =
            new JPH::BoxShape(to_jolt(def->shape.size) / 2, moves ? JPH::cDefaultConvexRadius : STATIC_ROUNDING_METRES);
    else
        shape = new JPH::SphereShape(def->shape.radius);
    JPH::BodyCreationSettings settings(shape, to_jolt(def->position), JPH::Quat::sIdentity(),
                                       moves ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static,
                                       moves ? MOVING : STILL);
    settings.mFriction = def->friction;
    settings.mLinearDamping = def->linear_damping;
    settings.mAngularDamping = def->angular_damping;
    settings.mGravityFactor = def->gravity_scale;
    settings.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
    settings.mMassPropertiesOverride.mMass = def->mass;
    JPH::BodyInterface &bodies = self->system.GetBodyInterfaceNoLock();
    JPH::Body *body = self->bodies.emplace_back(bodies.CreateBody(settings));
    bodies.AddBody(body->GetID(), JPH::EActivation::DontActivate);
    if (spin != 0) self->spinners.emplace_back(body, spin);
}

void whole_world_place(whole_world *self, uint32_t body, const rtk_motion *motion, bool awake) {
    JPH::BodyInterface &bodies = self->system.GetBodyInterfaceNoLock();
    const JPH::BodyID id = self->bodies[body]->GetID();
    const rtk_quat turn = motion->rotation;
    bodies.SetPositionAndRotation(id, to_jolt(motion->position), JPH::Quat(turn.x, turn.y, turn.z, turn.w).Normalized(),
                                  awake ? JPH::EActivation::Activate : JPH::EActivation::DontActivate);
    if (awake)
        bodies.SetLinearAndAngularVelocity(id, to_jolt(motion->velocity), to_jolt(motion->angular_velocity));
    else
        bodies.DeactivateBody(id);
}

void whole_world_keep_awake(whole_world *self) {
    JPH::PhysicsSettings settings = self->system.GetPhysicsSettings();
    settings.mAllowSleeping = false;
    self->system.SetPhysicsSettings(settings);
    self->system.OptimizeBroadPhase();
}

rtk_vec3 whole_world_position(const whole_world *self, uint32_t body) {
    const JPH::Vec3 at(self->bodies[body]->GetPosition());
    return {at.GetX(), at.GetY(), at.GetZ()};
}

void whole_world_mark(whole_world *self) {
    self->system.OptimizeBroadPhase();
    whole_world_step(self);
    self->system.SaveState(self->start.rewound());
}

bool whole_world_roll_back(whole_world *self) {
    bool succeeded = self->system.RestoreState(self->start.rewound());
    for (FlatRecorder &tick : self->history) {
        succeeded &= whole_world_step(self);
        self->system.SaveState(tick.rewound());
    }
    return succeeded;
}

uint32_t whole_world_awake(const whole_world *self) {
    return self->system.GetNumActiveBodies(JPH::EBodyType::RigidBody);
}
