/* The room for contacts follows the contacts that there are, and changes no result. */
#include <Jolt/Jolt.h>
#include <map>
#include <vector>

#ifdef __wasm__
#include "web/backend/heap.hpp"
#endif

// Last, since cmocka defines `fail`.
#include "rig.h"

namespace {

#ifdef __wasm__
/// There Jolt's allocator can't be replaced, but its heap can be read. The adapter's lists in it are smaller.
size_t bytes_held() { return bytes_in_blocks_over(1U << 20U); }
void count_large_blocks() {}
#else
/// Jolt's blocks, by address.
std::map<void *, size_t> &blocks() {
    static std::map<void *, size_t> held;
    return held;
}

size_t bytes_held() {
    size_t sum = 0;
    for (const auto &block : blocks()) sum += block.second;
    return sum;
}

void count_large_blocks() {
    JPH::RegisterDefaultAllocator();
    static const JPH::AlignedAllocateFunction take = JPH::AlignedAllocate;
    static const JPH::AlignedFreeFunction give = JPH::AlignedFree;
    JPH::AlignedAllocate = [](size_t size, size_t alignment) {
        void *block = take(size, alignment);
        if (size > 65536) blocks()[block] = size;
        return block;
    };
    JPH::AlignedFree = [](void *block) {
        blocks().erase(block);
        give(block);
    };
}
#endif

constexpr rtk_body_id first_cube = 2, side = 7, cubes = side * side * side, first_extra = RIG_IDS;

/// A cube's bounds touch up to 26 others', so the heap nearly fills the first room. Beside it a ball starts awake, on a
/// rope.
rig *open_heap() {
    rig *world = rig_open();
    rig_add_floor(world);
    for (rtk_body_id i = 0; i < cubes; i++) {
        const rtk_body_id x = i % side, y = i / side % side, z = i / side / side;
        rig_add(world, cube(first_cube + i, 0.5F * static_cast<float>(x), 0.25F + 0.5F * static_cast<float>(y),
                            0.5F * static_cast<float>(z)));
    }
    rig_body weight = ball(first_cube + cubes, -3, 2, 0);
    rig_add_awake(world, weight);
    rtk_body_joint rope = joint_of(1, RTK_JOINT_DISTANCE, weight.def.id, RTK_NO_BODY);
    rope.anchor_b = {-3.5F, 3, 0};
    rope.high = 1;
    rig_join(world, rope);
    return world;
}

void add_second_heap(rig *world) {
    for (rtk_body_id i = 0; i < 150; i++) {
        const rtk_body_id x = i % 5, y = i / 5 % 5, z = i / 25;
        rig_add_awake(world, cube(first_cube + cubes + 1 + i, 20 + 0.5F * static_cast<float>(x),
                                  0.25F + 0.5F * static_cast<float>(y), 0.5F * static_cast<float>(z)));
    }
}

uint32_t contact_count(rig *world) {
    const rtk_body_contact *contacts = nullptr;
    return world->physics->read_contacts(world->self, &contacts);
}

/// Wakes both heaps in one step, which overflows the first room.
void crowd(rig *world) {
    add_second_heap(world);
    world->bodies[first_cube].force = {0, 0, 30};
    rig_launch(world, first_cube, 1, 0, 0);
}

void a_step_that_outgrows_the_room_gives_the_bits_of_one_that_had_it(void ** /*state*/) {
    rig *fresh = open_heap(), *roomy = open_heap();
    rig_run(fresh, 5);
    rig_run(roomy, 5);
    const size_t quiet = bytes_held();
    rig_save *before = rig_record(roomy);
    for (rig *world : {fresh, roomy}) {
        crowd(world);
        rig_run(world, 3);
    }
    assert_at_least(static_cast<double>(bytes_held()), 2.0 * static_cast<double>(quiet));
    for (rtk_body_id i = 0; i < 150; i++) rig_remove(roomy, first_cube + cubes + 1 + i);
    rig_restore(roomy, before);
    crowd(roomy);
    rig_run(roomy, 3);
    assert_int_equal(contact_count(fresh), contact_count(roomy));
    assert_true(same_bodies(fresh->bodies, roomy->bodies));
    free(before);
    rig_close(fresh);
    rig_close(roomy);
}

void memory_grows_with_the_contacts_and_is_given_back(void ** /*state*/) {
    rig *world = open_heap();
    rig_run(world, 1);
    const size_t quiet = bytes_held();
    assert_at_most(static_cast<double>(quiet), 12e6);
    crowd(world);
    rig_run(world, 3);
    assert_at_least(static_cast<double>(bytes_held()), 2.0 * static_cast<double>(quiet));
    std::vector<uint8_t> solver(world->physics->save_solver(world->self, nullptr, 0));
    world->physics->save_solver(world->self, solver.data(), solver.size());
    const std::vector<rtk_body_state> states(world->bodies, world->bodies + RIG_IDS);
    rig_run(world, 2);
    const std::vector<rtk_body_state> later(world->bodies, world->bodies + RIG_IDS);

    for (rtk_body_id id = first_cube; id < RIG_IDS; id++) {
        world->bodies[id].awake = false;
        rig_write(world, id);
    }
    rig_run(world, 1100);
    assert_at_most(static_cast<double>(bytes_held()), static_cast<double>(quiet));

    // What was saved in the larger room still restores whole.
    world->physics->restore_solver(world->self, solver.data(), solver.size());
    world->physics->write_bodies(world->self, states.data(), RIG_IDS);
    rig_run(world, 2);
    assert_true(same_bodies(later.data(), world->bodies));
    rig_close(world);
}

void a_large_heap_that_wakes_at_once_loses_no_contact(void ** /*state*/) {
    constexpr rtk_body_id width = 40, height = 4;
    rig *world = rig_open();
    rig_add_floor(world);
    for (rtk_body_id i = 0; i < width * width * height; i++) {
        const rtk_body_id x = i % width, z = i / width % width, y = i / width / width;
        rig_add(world, cube(first_extra + i, 0.5F * static_cast<float>(x), 0.25F + 0.5F * static_cast<float>(y),
                            0.5F * static_cast<float>(z)));
    }
    rig_add_awake(world, cube(2, -0.5F, 0.25F, 0));
    assert_int_equal(world->physics->step(world->self, 1 / 64.0F, world->gravity, nullptr), RTK_OK);
    const rtk_body_contact *contacts = nullptr;
    uint32_t on_floor = 0;
    const uint32_t count = world->physics->read_contacts(world->self, &contacts);
    for (uint32_t i = 0; i < count; i++) on_floor += contacts[i].a == FLOOR || contacts[i].b == FLOOR ? 1 : 0;
    assert_int_equal(on_floor, width * width + 1);
    // Each cube lies on something and has neighbours at its sides; the last two are the awake cube's.
    assert_int_equal(count, width * width * height + 2 * (width - 1) * width * height + 2);
    rig_close(world);
}

} // namespace

int main() {
    count_large_blocks();
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_step_that_outgrows_the_room_gives_the_bits_of_one_that_had_it),
        cmocka_unit_test(memory_grows_with_the_contacts_and_is_given_back),
        cmocka_unit_test(a_large_heap_that_wakes_at_once_loses_no_contact),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
