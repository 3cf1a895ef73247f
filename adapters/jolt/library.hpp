/* The calls into Jolt that its npm build offers only in another form. The browser has its own definitions of them, in
 * web/jolt/library.cpp, and shares every other file of this folder. */
#ifndef RETICK_JOLT_LIBRARY_HPP
#define RETICK_JOLT_LIBRARY_HPP

#include "trees.hpp"

namespace retick::jolt {

/// Whether the library has the version and options of the headers.
bool library_matches();
/// Call before making any of Jolt's objects. It leaves an engine's registration as it is.
void register_library();

struct SystemDeleter {
    void operator()(JPH::PhysicsSystem *system) const;
};
using OwnSystem = std::unique_ptr<JPH::PhysicsSystem, SystemDeleter>;

/// Nothing locks its bodies. It has room for as many pairs of bodies as contacts.
OwnSystem make_system(uint32_t max_bodies, uint32_t max_contacts, const Trees &trees);
/// Takes one step. False if contacts were lost.
bool update_system(JPH::PhysicsSystem &system, float dt, JPH::TempAllocator &scratch, JPH::JobSystem &jobs);

} // namespace retick::jolt

#endif
