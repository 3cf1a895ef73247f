/* Steps the system, in parts that are short enough for its solver. */
#include "broad_phase.hpp"
#include "listener.hpp"
#include "roles.hpp"

namespace retick::jolt {
namespace {

/// Stacks and chains come apart when Jolt takes longer steps.
constexpr float least_steps_a_second = 60;
constexpr float most_parts = 60;
/// A step takes a worker for each so much work. An awake body counts 1, and a contact 4.
constexpr uint32_t work_a_worker = 512, work_a_contact = 4;

/// A joint to a ghost would drag a solid body toward a stale pose, and wake it.
void enable_joints(World &world) {
    for (const Joint &joint : world.joints)
        joint.constraint->SetEnabled(roles_meet(world.info(joint.a), world.info(joint.b)));
}

/// All peers then wake a joint alike, though they saw different parts of its past.
void cool_sleeping_joints(World &world) {
    for (const Joint &joint : world.joints)
        if (!joint.constraint->IsActive()) joint.constraint->ResetWarmStart();
}

/// Jolt scales a warm start by this step's length over the last one's, and drops it if there was no last one. A
/// client's first step may already have the server's impulses, so it is taken to follow one as long as itself.
void assume_earlier_step(World &world, float dt) {
    uint8_t bytes[64] = {};
    Writer writer(bytes, sizeof bytes);
    world.system().SaveState(writer, JPH::EStateRecorderState::Global);
    uint8_t *saved_dt = bytes + sizeof(JPH::EStateRecorderState);
    float last_dt = 0;
    std::memcpy(&last_dt, saved_dt, sizeof last_dt);
    if (last_dt > 0) return;
    std::memcpy(saved_dt, &dt, sizeof dt);
    Reader reader(bytes, writer.size());
    world.system().RestoreState(reader);
}

/// Makes `written` the state of every awake body, to the bit, so that a part can start again.
void write_stepped_bodies(World &world, bool keep_forces) {
    place_bodies(world); // A new body wakes when it is placed.
    world.each_awake([&](rtk_body_id id) {
        BodyInfo &info = *world.info(id);
        if (std::exchange(info.stepped, true) || !info.written.awake) {
            rtk_body_state state = info.written;
            if (!keep_forces || !state.awake) state.force = state.torque = {};
            state.awake = true;
            state.motion = motion_of(*world.slots[id].body);
            write_body(world, state);
            info.stepped = true;
        }
        info.let_through.store(false, std::memory_order_relaxed);
        info.awake = true;
        mark_restless(world, id);
    });
}

/// The last step's contacts stand for this one's.
uint32_t workers_for_step(const World &world) {
    const uint32_t work = world.awake_count() + work_a_contact * world.contacts.count;
    return std::clamp(work / tasks_grain(&world.workers, work_a_worker), 1U, world.workers.count);
}

bool update_own(World &world, float dt, uint32_t workers) {
    auto before_solving = [&] {
        note_demand(world);
        begin_stacks(world, dt);
        // Or Jolt would go through its cache for the contacts that ended.
        world.system().SetContactListener(nullptr);
        solve_heaps(world);
    };
    using BeforeSolving = decltype(before_solving);
    OwnParts &own = *world.own;
    if (workers > 1) own.places.reserve(world.capacity.contacts);
    own.jobs.prepare(
        world.workers, workers, [](void *call) { (*static_cast<BeforeSolving *>(call))(); }, &before_solving);
    const StepBroadPhase broad_phase(world, dt);
    SharedScratch shared(*own.temp_allocator);
    const bool whole = update_system(*own.system, dt, workers > 1 ? shared : *own.temp_allocator, own.jobs);
    for (const rtk_body_id id : world.flagged) mark_moved(world, id);
    end_stacks(world, dt);
    return whole;
}

/// False if contacts were lost.
bool update(World &world, float dt, uint32_t workers) {
    Contacts &contacts = world.contacts;
    contacts.make_room(world.capacity.contacts);
    contacts.local_met_solid = false;
    const uint32_t most = contacts.count + world.capacity.contacts;
    const Listener listener(world, dt);
    const bool whole = world.own
                           ? update_own(world, dt, workers)
                           : update_system(world.system(), dt, *world.host.temp_allocator, *world.host.job_system);
    const bool too_many = contacts.count > most;
    if (too_many) contacts.count = most;
    world.capacity.list_was_full = too_many;
    return whole && !too_many;
}

void undo_update(World &world) {
    world.states.clear();
    world.each_awake([&](rtk_body_id id) { world.states.push_back(world.info(id)->written); });
    for (const rtk_body_state &state : world.states) write_body(world, state);
    undo_solver_step(world);
}

rtk_result refuse_contacts(const World &world, rtk_error *error) {
    if (world.own)
        return error_set(error, RTK_LIMIT,
                         "physics: more than %u pairs of shapes are in contact, so no body moves; raise "
                         "max_contacts under [limits] in project.toml, or rtk_jolt_def.max_contacts",
                         world.host.max_contacts);
    if (world.capacity.list_was_full)
        return error_set(error, RTK_LIMIT,
                         "Jolt step: contacts were lost at the limit of %u; raise rtk_jolt_adopt_def.max_contacts",
                         world.host.max_contacts);
    return error_set(error, RTK_LIMIT,
                     "Jolt step: contacts were lost; raise the pair and contact limits of PhysicsSystem::Init");
}

/// An own system takes back a step that lost contacts, and tries again with more room. False at the limit.
bool step_part(World &world, float dt, rtk_vec3 gravity, bool first, uint32_t workers) {
    world.contacts.first_of_part = world.contacts.count;
    for (;;) {
        if (world.own) fit_capacity(world, first);
        write_stepped_bodies(world, !first);
        place_for_step(world);
        world.system().SetGravity(to_jolt(gravity));
        const bool whole = update(world, dt, workers);
        if (whole || !world.own || !world.capacity.can_undo) {
            measure_joints(world, dt);
            if (world.contacts.local_met_solid) undo_local_wakes(world);
            sweep_fast_bodies(world, dt);
            return whole;
        }
        undo_update(world);
        world.contacts.count = world.contacts.first_of_part;
        // Workers waste some room, so one thread has the last word on whether the contacts fit.
        if (std::exchange(workers, 1) == 1 && world.capacity.contacts == world.host.max_contacts) return false;
    }
}

} // namespace

void use_workers(World &world, const rtk_workers *workers) {
    world.workers = workers != nullptr ? *workers : no_workers;
}

rtk_result step(World &world, float dt, rtk_vec3 gravity, rtk_error *error) {
    if (!is_positive(dt) || !is_finite(gravity))
        return error_set(error, RTK_INVALID, "Jolt step: dt must be finite and above 0, and gravity finite");
    const float parts = std::clamp(std::ceil(dt * least_steps_a_second - 0.001F), 1.0F, most_parts);
    const uint32_t workers = workers_for_step(world);
    world.contacts.count = 0;
    bool whole = true;
    try {
        forget_stale_ids(world);
        enable_joints(world);
        if (!world.joints.empty()) assume_earlier_step(world, dt / parts);
        for (Joint &joint : world.joints) apply_drive(joint);
        for (int part = 0; part < static_cast<int>(parts) && (whole || !world.own); part++)
            whole = step_part(world, dt / parts, gravity, part == 0, workers) && whole;
        cool_sleeping_joints(world);
    } catch (const std::bad_alloc &) {
        return error_set(error, RTK_NO_MEMORY, "Jolt step: out of memory for %u contacts", world.capacity.contacts);
    }
    return whole ? RTK_OK : refuse_contacts(world, error);
}

uint32_t read_contacts(World &world, const rtk_body_contact **contacts) {
    *contacts = world.contacts.items.get();
    return world.contacts.count;
}

} // namespace retick::jolt
