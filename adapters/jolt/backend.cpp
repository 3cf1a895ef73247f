/* Makes a backend, on a system of its own or an engine's, and fills its table. */
#include "backend.h"
#include "world.hpp"

static_assert(JPH_VERSION_MAJOR == 5 && JPH_VERSION_MINOR >= 5, "Retick needs Jolt 5.5 or a later 5.x");

namespace retick::jolt {
namespace {

constexpr uint32_t first_id_capacity = 4096;
constexpr uint32_t default_adopted_ids = 4096, default_adopted_contacts = 16384;

/// Turns a function of a World into an entry of the table.
template <auto function> struct Entry;
template <typename Result, typename... Arguments, Result (*function)(World &, Arguments...)> struct Entry<function> {
    static Result call(void *self, Arguments... arguments) {
        return function(*static_cast<World *>(self), arguments...);
    }
};

void destroy(void *self) {
    const std::unique_ptr<World> world(static_cast<World *>(self));
    end_replay(*world);
    for (const Joint &joint : world->joints) world->system().RemoveConstraint(joint.constraint);
    release_submersion(*world);
    release_slots(*world);
}

void fill_table(World &world) {
    rtk_physics &table = world.table;
    table.size = sizeof table;
    table.self = &world;
    table.features |= RTK_PHYSICS_CYLINDERS | RTK_PHYSICS_HEIGHT_FIELDS | RTK_PHYSICS_CENTER_OF_MASS |
                      RTK_PHYSICS_LAYERS | RTK_PHYSICS_ONE_WAY_MASKS;
    table.create_body = Entry<create_body>::call;
    table.destroy_body = Entry<destroy_body>::call;
    table.set_body_mode = Entry<set_body_mode>::call;
    table.write_bodies = Entry<write_bodies>::call;
    table.step = Entry<step>::call;
    table.read_bodies = Entry<read_bodies>::call;
    table.read_contacts = Entry<read_contacts>::call;
    table.read_mass = Entry<read_mass>::call;
    table.cast = Entry<cast>::call;
    table.overlap = Entry<overlap>::call;
    table.create_joint = Entry<create_joint>::call;
    table.destroy_joint = Entry<destroy_joint>::call;
    table.save_solver = Entry<save_solver>::call;
    table.restore_solver = Entry<restore_solver>::call;
    table.begin_replay = Entry<begin_replay>::call;
    table.end_replay = Entry<end_replay>::call;
    table.destroy = destroy;
    table.submerge = Entry<submerge>::call;
    table.drive_joint = Entry<drive_joint>::call;
    table.read_joint_force = Entry<read_joint_force>::call;
    table.read_joint_impulses = Entry<read_joint_impulses>::call;
    table.write_joint_impulses = Entry<write_joint_impulses>::call;
    table.use_workers = Entry<use_workers>::call;
}

std::unique_ptr<World> make_world(const rtk_jolt_adopt_def &host) {
    auto world = std::make_unique<World>();
    world->host = host;
    world->placeholder_shape = new JPH::SphereShape(1);
    fill_table(*world);
    return world;
}

rtk_result refuse_version(rtk_error *error) {
    return error_set(error, RTK_UNSUPPORTED,
                     "the Jolt library has another version or other options than the headers that Retick was "
                     "built with; rebuild Retick against it");
}

const char *adopt_fault(const rtk_jolt_adopt_def &def) {
    if (def.system == nullptr || def.temp_allocator == nullptr || def.job_system == nullptr)
        return "system, temp_allocator and job_system must be set";
    if (def.object_layer == nullptr) return "object_layer must be set";
    if (def.body_count < 2 || def.max_contacts == 0) return "body_count must be 2 or more, and max_contacts 1 or more";
    if (uint64_t{def.first_body} + def.body_count > def.system->GetMaxBodies())
        return "first_body + body_count is past the system's last body; raise the limit of PhysicsSystem::Init";
    return nullptr;
}

rtk_result adopt(const rtk_jolt_adopt_def &def, rtk_physics **physics, rtk_error *error) {
    std::unique_ptr<World> world = make_world(def);
    world->id_capacity = def.body_count;
    world->capacity.contacts = def.max_contacts;
    world->contacts.make_room(def.max_contacts);
    if (!extend_slots(*world, def.body_count)) {
        const size_t taken = def.first_body + world->slots.size();
        release_slots(*world);
        return error_set(error, RTK_INVALID,
                         "rtk_jolt_adopt_def: the system has a body at index %zu; move first_body past it", taken);
    }
    *physics = &world.release()->table;
    return RTK_OK;
}

rtk_physics *create(const rtk_jolt_def &def) {
    register_library();
    rtk_jolt_adopt_def host{};
    host.body_count = def.max_bodies;
    host.max_contacts = def.max_contacts;
    std::unique_ptr<World> world = make_world(host);
    world->own = std::make_unique<OwnParts>();
    world->host.job_system = &world->own->jobs;
    reopen_own_system(*world, first_id_capacity, std::min(least_contact_capacity, def.max_contacts));
    return &world.release()->table;
}

} // namespace
} // namespace retick::jolt

rtk_result rtk_jolt_create_checked(const rtk_jolt_def *def, rtk_physics **physics, rtk_error *error) {
    if (!retick::jolt::library_matches()) return retick::jolt::refuse_version(error);
    try {
        *physics = retick::jolt::create(*def);
        return RTK_OK;
    } catch (const std::bad_alloc &) {
        return error_set(error, RTK_NO_MEMORY, "rtk_jolt_create: out of memory");
    }
}

void rtk_jolt_adopt_def_init(rtk_jolt_adopt_def *def, size_t size) {
    rtk_jolt_adopt_def defaults{};
    defaults.size = static_cast<uint32_t>(size);
    defaults.body_count = retick::jolt::default_adopted_ids;
    defaults.max_contacts = retick::jolt::default_adopted_contacts;
    std::memset(def, 0, size);
    std::memcpy(def, &defaults, std::min(size, sizeof defaults));
}

rtk_result rtk_jolt_adopt(const rtk_jolt_adopt_def *def, rtk_physics **physics, rtk_error *error) {
    if (def == nullptr || physics == nullptr)
        return error_set(error, RTK_INVALID, "rtk_jolt_adopt: def or physics is null");
    *physics = nullptr;
    if (!retick::jolt::library_matches()) return retick::jolt::refuse_version(error);
    rtk_jolt_adopt_def full;
    rtk_jolt_adopt_def_init(&full, sizeof full);
    std::memcpy(&full, def, std::min(size_t{def->size}, sizeof full));
    if (const char *fault = retick::jolt::adopt_fault(full))
        return error_set(error, RTK_INVALID, "rtk_jolt_adopt_def: %s", fault);
    try {
        return retick::jolt::adopt(full, physics, error);
    } catch (const std::bad_alloc &) {
        return error_set(error, RTK_NO_MEMORY, "rtk_jolt_adopt: out of memory; lower body_count or max_contacts");
    }
}

uint32_t rtk_jolt_hull_checked(const rtk_mesh *mesh, uint32_t *indices) {
    if (!retick::jolt::library_matches()) return 0;
    retick::jolt::register_library();
    return retick::jolt::hull_triangles(*mesh, indices);
}
