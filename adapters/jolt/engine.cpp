/* Carries an engine's own bodies and constraints through a replay. They stand still at their present poses, unless a
 * replayed body pushes them, and afterward get back exactly the state that they had. */
#include "world.hpp"

namespace retick::jolt {
namespace {

class EngineBodies final : public JPH::StateRecorderFilter {
  public:
    explicit EngineBodies(const World &world) : world_(world) {}
    bool ShouldSaveBody(const JPH::Body &body) const override {
        return !body.IsStatic() && world_.retick_id(body.GetID()) == RTK_NO_BODY;
    }

  private:
    const World &world_;
};

/// Jolt's own save names constraints by index, which shifts when a replay destroys one of Retick's joints.
void save_constraints(World &world) {
    JPH::Constraints &constraints = world.replay.engine_constraints;
    constraints = world.system().GetConstraints();
    const auto is_ours = [&](const JPH::Ref<JPH::Constraint> &constraint) {
        const Joint *joint = find_joint(world, constraint->GetConstraintPriority());
        return joint != nullptr && joint->constraint.GetPtr() == constraint.GetPtr();
    };
    constraints.erase(std::remove_if(constraints.begin(), constraints.end(), is_ours), constraints.end());
    const bool saved = record(world.replay.engine_constraint_states, [&](Writer &writer) {
        for (const auto &constraint : constraints) constraint->SaveState(writer);
    });
    if (!saved) constraints.clear();
}

void stop_bodies(World &world, JPH::EBodyType type) {
    // Stopping a body moves the list's last entry into its place.
    const JPH::BodyID *active = world.system().GetActiveBodiesUnsafe(type);
    for (uint32_t i = world.system().GetNumActiveBodies(type); i-- > 0;)
        if (const JPH::BodyID id = active[i]; world.retick_id(id) == RTK_NO_BODY) world.bodies().DeactivateBody(id);
}

} // namespace

void freeze_engine(World &world) {
    JPH::PhysicsSystem &system = world.system();
    world.replay.activation_listener = system.GetBodyActivationListener();
    system.SetBodyActivationListener(nullptr);
    save_constraints(world);
    const EngineBodies filter(world);
    if (!record(world.replay.engine_bodies,
                [&](Writer &writer) { system.SaveState(writer, JPH::EStateRecorderState::Bodies, &filter); }))
        return;
    stop_bodies(world, JPH::EBodyType::RigidBody);
    stop_bodies(world, JPH::EBodyType::SoftBody);
}

void thaw_engine(World &world) {
    Replay &replay = world.replay;
    Reader bodies(replay.engine_bodies);
    world.system().RestoreState(bodies);
    Reader constraints(replay.engine_constraint_states);
    for (const auto &constraint : replay.engine_constraints) constraint->RestoreState(constraints);
    replay.engine_constraints.clear();
    world.system().SetBodyActivationListener(replay.activation_listener);
}

} // namespace retick::jolt
