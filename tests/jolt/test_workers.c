/* Steps on any number of workers give the states, contacts and solver state of one thread. */
#include <string.h>

#include "base/hash.h"
#include "retick/threads.h"
#include "rig.h"

enum { SIDE = 6, FIRST_CUBE = 2, CUBES = SIDE * SIDE * SIDE, FIRST_FREE = FIRST_CUBE + CUBES, TICKS = 10 };

typedef enum manner { NEVER, AT_THE_END, AT_ONCE } manner;

/* Workers with no thread, which treat each task in one manner. */
typedef struct stand_ins {
    rtk_workers table;
    manner manner;
    uint32_t asked;
    rtk_task *task;
    void *context;
} stand_ins;

static void *enqueue_task(void *table_self, rtk_task *task, void *context, uint32_t worker) {
    stand_ins *self = table_self;
    self->asked++;
    self->task = task;
    self->context = context;
    if (self->manner == AT_ONCE) task(context, worker);
    return self->manner == AT_THE_END ? self : NULL;
}

static void finish_task(void *table_self, void *enqueued) {
    (void)enqueued;
    const stand_ins *self = table_self;
    self->task(self->context, 1);
}

static void open_stand_ins(stand_ins *self, manner chosen) {
    *self = (stand_ins){.table = {sizeof self->table, 3, self, enqueue_task, finish_task}, .manner = chosen};
}

/* It is also what makes each scene worth sharing. Joints hold some of its cubes together. */
static void add_heap(rig *world, bool awake) {
    for (rtk_body_id i = 0; i < CUBES; i++) {
        const rtk_body_id x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        rig_add(world, cube(FIRST_CUBE + i, 0.5F * (float)x, 0.25F + 0.5F * (float)y, 0.5F * (float)z));
        if (awake) rig_launch(world, FIRST_CUBE + i, 0.1F * (float)(i % 5), 0, 0);
        if (x == 0 || i % 4 > 0) continue;
        rtk_body_joint joint = joint_of(FIRST_CUBE + i, RTK_JOINT_BALL, FIRST_CUBE + i, FIRST_CUBE + i - 1);
        joint.anchor_b.x = 0.5F;
        rig_join(world, joint);
    }
}

static void add_towers(rig *world, rtk_body_id *next) {
    for (int tower = 0; tower < 4; tower++)
        for (int layer = 0; layer < 6 + 2 * tower; layer++)
            rig_add_awake(world, cube((*next)++, -5 - 2 * (float)tower, 0.25F + 0.5F * (float)layer, 0));
}

static void add_chains(rig *world, rtk_body_id *next) {
    for (int chain = 0; chain < 4; chain++)
        for (int link = 0; link < 10; link++) {
            const rtk_body_id id = (*next)++;
            const rtk_vec3 at = {0.6F * (float)link, 2, -4 - (float)chain};
            rig_add(world, cube(id, at.x, at.y, at.z));
            if (link == 9) rig_launch(world, id, 0, 0, 1);
            rtk_body_joint joint =
                joint_of(id, chain % 2 ? RTK_JOINT_BALL : RTK_JOINT_FIXED, id, link ? id - 1 : RTK_NO_BODY);
            joint.anchor_b = link ? (rtk_vec3){0.6F, 0, 0} : at;
            rig_join(world, joint);
        }
}

/* Fast, bouncy balls fly through a sensor and into the heap, and crates slide over the seams of a tiled floor. */
static void add_range(rig *world, rtk_body_id *next) {
    rig_body gate = cube((*next)++, 1.25F, 1.5F, 6);
    gate.def.type = RTK_BODY_STATIC;
    gate.def.sensor = true;
    gate.collider.shape.size = (rtk_vec3){4, 3, 0.1F};
    rig_add(world, gate);
    for (int i = 0; i < 24; i++) {
        rig_body shot = ball((*next)++, 0.6F * (float)(i % 4), 0.4F + 0.6F * (float)(i % 5), 7 + 0.3F * (float)i);
        shot.def.continuous = true;
        shot.def.restitution = 0.7F;
        rig_add(world, shot);
        rig_launch(world, shot.def.id, 0, -1, -90);
    }
    for (int i = 0; i < 12; i++) {
        rig_body tile = cube((*next)++, 10 + 0.5F * (float)i, 0.25F, 0);
        tile.def.type = RTK_BODY_STATIC;
        rig_add(world, tile);
        if (i % 2) continue;
        rig_add(world, cube(*next, 10 + 0.5F * (float)i, 0.75F, 0));
        rig_launch(world, (*next)++, 2, 0, 0);
    }
}

static void mixed_scene(rig *world, int tick) {
    if (tick > 0) return;
    rtk_body_id next = FIRST_FREE;
    add_heap(world, true);
    add_towers(world, &next);
    add_chains(world, &next);
    add_range(world, &next);
    rig_body debris = cube(next, 1, 3.3F, 1);
    debris.def.role = RTK_ROLE_LOCAL;
    rig_add_awake(world, debris);
}

/* One touch wakes a second heap, whose pairs pass the first room for contacts. */
static void waking_scene(rig *world, int tick) {
    enum { WIDE = 6, HIGH = 5 };
    if (tick == 0) {
        add_heap(world, true);
        rtk_body_id next = FIRST_FREE;
        add_chains(world, &next);
    }
    if (tick != 1) return;
    for (rtk_body_id i = 0; i < WIDE * WIDE * HIGH; i++) {
        const rtk_body_id x = i % WIDE, z = i / WIDE % WIDE, y = i / WIDE / WIDE;
        // They overlap, so that each touches all its neighbours.
        rig_add(world, cube(RIG_IDS - 1 - i, 20 + 0.24F * (float)x, 0.25F + 0.24F * (float)y, 0.24F * (float)z));
    }
    rig_launch(world, RIG_IDS - 1, 1, 0, 0);
}

/* A sum, since the order of the lists is free. */
static uint64_t hash_step(rig *world) {
    uint64_t sum = 0;
    const rtk_body_contact *contacts = NULL;
    for (uint32_t i = world->physics->read_contacts(world->self, &contacts); i-- > 0;)
        sum += hash_bytes(1, &contacts[i], sizeof contacts[i]);
    const size_t size = world->physics->save_solver(world->self, NULL, 0);
    void *solver = malloc(size);
    world->physics->save_solver(world->self, solver, size);
    sum += hash_bytes(2, solver, size);
    free(solver);
    const rtk_body_state *states = NULL;
    for (uint32_t i = world->physics->read_bodies(world->self, &states); i-- > 0;)
        sum += hash_bytes(states[i].id, &states[i].motion, sizeof states[i].motion);
    return sum;
}

/* Writes each awake body back, as Retick does. */
static void write_back(rig *world) {
    const rtk_body_state *states = NULL;
    const uint32_t count = world->physics->read_bodies(world->self, &states);
    rtk_body_state copies[RIG_IDS];
    memcpy(copies, states, count * sizeof *states);
    world->physics->write_bodies(world->self, copies, count);
}

typedef struct trial {
    void (*scene)(rig *world, int tick);
    uint32_t max_contacts;
    int ticks;
    float dt;
} trial;

typedef struct outcome {
    uint64_t hashes[TICKS];
    uint32_t refused_steps, most_contacts;
} outcome;

static outcome play(const trial *self, const rtk_workers *workers) {
    rtk_jolt_def def;
    rtk_jolt_def_init(&def, sizeof def);
    if (self->max_contacts) def.max_contacts = self->max_contacts;
    rtk_physics *physics = NULL;
    assert_int_equal(rtk_jolt_create(&def, &physics, NULL), RTK_OK);
    physics->use_workers(physics->self, workers);
    rig *world = rig_open_on(physics);
    rig_add_floor(world);
    outcome result = {0};
    for (int tick = 0; tick < self->ticks; tick++) {
        self->scene(world, tick);
        result.refused_steps += physics->step(world->self, self->dt, world->gravity, NULL) != RTK_OK;
        const rtk_body_contact *contacts = NULL;
        const uint32_t count = physics->read_contacts(world->self, &contacts);
        if (count > result.most_contacts) result.most_contacts = count;
        result.hashes[tick] = hash_step(world);
        write_back(world);
    }
    rig_close(world);
    return result;
}

static void assert_same(const trial *self, const outcome *alone, const rtk_workers *workers) {
    const outcome shared = play(self, workers);
    for (int tick = 0; tick < self->ticks; tick++)
        if (shared.hashes[tick] != alone->hashes[tick]) fail_msg("tick %d differs on %u workers", tick, workers->count);
    assert_int_equal(shared.refused_steps, alone->refused_steps);
}

/* Returns what one thread gives. */
static outcome assert_same_on_any_workers(trial self) {
    const outcome alone = play(&self, NULL);
    for (uint32_t count = 2; count <= 5; count += 3) {
        rtk_workers *pool = NULL;
        assert_int_equal(rtk_threads_create(count, NULL, &pool, NULL), RTK_OK);
        assert_same(&self, &alone, pool);
        rtk_threads_destroy(pool);
    }
    for (manner chosen = NEVER; chosen <= AT_ONCE; chosen++) {
        stand_ins workers;
        open_stand_ins(&workers, chosen);
        assert_same(&self, &alone, &workers.table);
        assert_at_least(workers.asked, 1);
    }
    return alone;
}

static void heaps_towers_chains_shots_and_sensors_give_the_same_bits(void **state) {
    (void)state;
    assert_int_equal(assert_same_on_any_workers((trial){mixed_scene, 0, TICKS, 1 / 64.0F}).refused_steps, 0);
}

static void so_does_a_step_in_parts(void **state) {
    (void)state;
    assert_int_equal(assert_same_on_any_workers((trial){mixed_scene, 0, 2, 1 / 20.0F}).refused_steps, 0);
}

static void so_does_a_step_that_outgrows_the_room(void **state) {
    (void)state;
    const outcome alone = assert_same_on_any_workers((trial){waking_scene, 0, 2, 1 / 64.0F});
    assert_int_equal(alone.refused_steps, 0);
    assert_at_least(alone.most_contacts, 4097);
}

static void so_does_a_step_past_the_limit(void **state) {
    (void)state;
    assert_int_equal(assert_same_on_any_workers((trial){waking_scene, 4096, 2, 1 / 64.0F}).refused_steps, 1);
}

static void a_small_world_wakes_no_worker(void **state) {
#ifdef RETICK_ASSERTS
    skip(); /* Such a build shares every job. */
#endif
    rig *world = *state;
    stand_ins workers;
    open_stand_ins(&workers, NEVER);
    world->physics->use_workers(world->self, &workers.table);
    rig_add_floor(world);
    for (rtk_body_id id = 2; id < 102; id++) rig_add_awake(world, cube(id, (float)id, 0.25F, 0));
    rig_run(world, 3);
    assert_int_equal(workers.asked, 0);
}

static void workers_that_are_taken_back_are_asked_no_more(void **state) {
    rig *world = *state;
    stand_ins workers;
    open_stand_ins(&workers, NEVER);
    world->physics->use_workers(world->self, &workers.table);
    rig_add_floor(world);
    add_heap(world, true);
    rig_run(world, 2);
    assert_at_least(workers.asked, 1);
    workers.asked = 0;
    world->physics->use_workers(world->self, NULL);
    rig_run(world, 2);
    assert_int_equal(workers.asked, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heaps_towers_chains_shots_and_sensors_give_the_same_bits),
        cmocka_unit_test(so_does_a_step_in_parts),
        cmocka_unit_test(so_does_a_step_that_outgrows_the_room),
        cmocka_unit_test(so_does_a_step_past_the_limit),
        rig_test(a_small_world_wakes_no_worker),
        rig_test(workers_that_are_taken_back_are_asked_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
