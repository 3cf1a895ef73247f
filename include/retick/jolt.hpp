/* Lets Retick put its bodies in a Jolt world that your engine owns. Link retick::jolt and Jolt::Jolt. */
#ifndef RETICK_JOLT_HPP
#define RETICK_JOLT_HPP

#include "retick/jolt.h"

namespace JPH {
class JobSystem;
class PhysicsSystem;
class TempAllocator;
} // namespace JPH

/// The system, allocator and job system must outlive the backend.
struct rtk_jolt_adopt_def {
    uint32_t size;
    JPH::PhysicsSystem *system;
    JPH::TempAllocator *temp_allocator;
    JPH::JobSystem *job_system; ///< May use many threads.
    /// Retick's body `id` takes Jolt's body index `first_body + id`, and ids stay below `body_count`. The range must
    /// be free, and equal on all peers. An entity uses up to three ids.
    uint32_t first_body, body_count;
    uint32_t max_contacts; ///< How many contacts of Retick's bodies one step can report.
    /// Gives the JPH::ObjectLayer of one of Retick's bodies, when it is made and when its type or role changes.
    /// Of a body in several collision layers, `layer` is the lowest; of one in none, it is 0.
    uint32_t (*object_layer)(void *user, rtk_body_type type, rtk_body_role role, uint32_t layer);
    void *user;
    /// Set this if your contact listener changes ContactSettings, which a replay must repeat to get the same result.
    bool listen_in_replays;
};

/// Fills in the defaults: 4,096 ids from index 0, and 16,384 contacts.
RTK_API void rtk_jolt_adopt_def_init(rtk_jolt_adopt_def *def, size_t size);

/// From now on Retick's tick sets the system's gravity and calls its Update, so your engine must not. Your contact
/// listener is still called, but in a replay only to validate. rtk_physics_destroy removes Retick's bodies and joints.
RTK_API rtk_result rtk_jolt_adopt(const rtk_jolt_adopt_def *def, rtk_physics **physics, rtk_error *error);

#endif
