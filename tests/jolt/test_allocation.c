/* The adapter's own code allocates nothing in steady ticks and replays. The linker sends its `new` here. */
#include "rig.h"

void *real_new(size_t size) __asm__("__real__Znwm");
void *counted_new(size_t size) __asm__("__wrap__Znwm");

static int allocations;

void *counted_new(size_t size) {
    allocations++;
    return real_new(size);
}

static void tick_and_replay(rig *world, rig_save *save) {
    const rtk_body_id held = 9;
    save->size = world->physics->save_solver(world->self, save->solver, sizeof save->solver);
    rig_run(world, 4);
    world->physics->begin_replay(world->self, &held, 1);
    world->physics->set_body_mode(world->self, held, RTK_BODY_KINEMATIC, RTK_ROLE_GHOST);
    rig_restore(world, save);
    rig_run(world, 4);
    world->physics->set_body_mode(world->self, held, RTK_BODY_DYNAMIC, RTK_ROLE_SOLID);
    world->physics->end_replay(world->self);

    rtk_body_query query = ray(2, 3, 0, 0, -3, 0);
    query.shape = (rtk_shape){.kind = RTK_SHAPE_CAPSULE, .radius = 0.2F, .half_height = 0.3F};
    rtk_body_hit hit;
    assert_true(world->physics->cast(world->self, &query, &hit));
}

static void steady_frames_allocate_nothing(void **state) {
    rig *world = *state;
    rig_add_floor(world);
    for (rtk_body_id id = 2; id < 10; id++) rig_add_awake(world, cube(id, (float)id, 0.25F, 0));
    rtk_body_joint rope = joint_of(1, RTK_JOINT_DISTANCE, 2, 3);
    rope.high = 2;
    rig_join(world, rope);
    rig_run(world, 2);
    rig_save *save = rig_record(world);
    for (int frame = 0; frame < 3; frame++) tick_and_replay(world, save);
    const int before = allocations;
    assert_at_least(before, 1);
    for (int frame = 0; frame < 50; frame++) tick_and_replay(world, save);
    assert_int_equal(allocations, before);
    free(save);
}

int main(void) {
    const struct CMUnitTest tests[] = {rig_test(steady_frames_allocate_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
