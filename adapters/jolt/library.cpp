/* Starts Jolt's native library, and makes and steps its systems. */
#include "library.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/RegisterTypes.h>

#include <mutex>

namespace retick::jolt {

bool library_matches() { return JPH::VerifyJoltVersionID(); }

void register_library() {
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    if (JPH::Factory::sInstance != nullptr) return;
#ifndef JPH_DISABLE_CUSTOM_ALLOCATOR
    if (JPH::Allocate == nullptr) JPH::RegisterDefaultAllocator();
#endif
    JPH::Factory::sInstance = new JPH::Factory();
    JPH::RegisterTypes();
}

void SystemDeleter::operator()(JPH::PhysicsSystem *system) const { delete system; }

OwnSystem make_system(uint32_t max_bodies, uint32_t max_contacts, const Trees &trees) {
    OwnSystem system(new JPH::PhysicsSystem());
    system->Init(max_bodies, 1, max_contacts, max_contacts, trees, trees, trees);
    return system;
}

bool update_system(JPH::PhysicsSystem &system, float dt, JPH::TempAllocator &scratch, JPH::JobSystem &jobs) {
    return system.Update(dt, 1, &scratch, &jobs) == JPH::EPhysicsUpdateError::None;
}

} // namespace retick::jolt
