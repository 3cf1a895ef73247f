/* Sizes an own system's room for contacts by the contacts that there are. Jolt fixes that room when a system is made,
 * so a change moves everything to a new system, which alters no result. */
#include "world.hpp"

namespace retick::jolt {
namespace {

constexpr uint32_t growth_factor = 4;
constexpr uint32_t quiet_steps_before_shrinking = 1024;
/// A contact's room in Jolt's cache holds more than this much of a saved state.
constexpr size_t saved_bytes_a_contact = 150;

uint32_t capacity_for(const World &world, uint64_t contacts) {
    uint64_t room = least_contact_capacity;
    while (room < contacts) room *= growth_factor;
    return static_cast<uint32_t>(std::min<uint64_t>(room, world.host.max_contacts));
}

void resize(World &world, uint32_t room) {
    if (room != world.capacity.contacts) reopen_own_system(world, world.id_capacity, room);
    world.capacity.quiet_steps = world.capacity.quiet_peak = 0;
}

} // namespace

void Contacts::make_room(uint32_t more) {
    if (capacity - count >= more) return;
    const uint32_t larger = std::max(count + more, capacity + capacity / 2);
    // Not initialised, so that only the part in use is ever touched.
    std::unique_ptr<rtk_body_contact[]> moved(new rtk_body_contact[larger]);
    std::copy_n(items.get(), count.load(), moved.get());
    items = std::move(moved);
    capacity = larger;
}

void Contacts::add(const rtk_body_contact *added, uint32_t many) {
    const uint32_t first = count.fetch_add(many, std::memory_order_relaxed);
    if (first < capacity) std::copy_n(added, std::min(many, capacity - first), items.get() + first);
}

void fit_capacity(World &world, bool may_shrink) {
    Capacity &capacity = world.capacity;
    capacity.quiet_peak = std::max(capacity.quiet_peak, capacity.demand);
    if (capacity.demand > capacity.contacts / 2) {
        resize(world, capacity_for(world, uint64_t{capacity.contacts} + 1));
    } else if (capacity.demand > capacity.contacts / (4 * growth_factor)) {
        capacity.quiet_steps = capacity.quiet_peak = 0;
    } else if (++capacity.quiet_steps >= quiet_steps_before_shrinking && may_shrink) {
        resize(world, capacity_for(world, uint64_t{4} * capacity.quiet_peak));
        capacity.solver_before = Bytes();
        if (world.contacts.capacity > 2 * growth_factor * capacity.contacts) {
            world.contacts.items.reset();
            world.contacts.capacity = 0;
        }
    }
    capacity.demand = 0;
    capacity.pairs = 0;
    capacity.can_undo = false;
}

/* Without the memory, the restore keeps what fits, and the replay starts colder. */
void make_room_for_save(World &world, size_t bytes) {
    const uint32_t needed = world.own ? capacity_for(world, bytes / saved_bytes_a_contact) : 0;
    try {
        if (needed > world.capacity.contacts) resize(world, needed);
    } catch (const std::bad_alloc &) {
        return;
    }
}

} // namespace retick::jolt
