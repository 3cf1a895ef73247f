/* Drives a backend through its table, the way Retick's tick does. */
#ifndef TESTS_JOLT_RIG_H
#define TESTS_JOLT_RIG_H

#include "retick/jolt.h"
#include "support/test.h"

enum { RIG_IDS = 512, RIG_SOLVER_BYTES = 1 << 18, FLOOR = 1 };

/* `bodies` is by id, and is the truth: the backend is told it each tick. */
typedef struct rig {
    rtk_physics *physics;
    void *self;
    rtk_vec3 gravity;
    rtk_body_state bodies[RIG_IDS];
} rig;

typedef struct rig_save {
    rtk_body_state bodies[RIG_IDS];
    size_t size;
    uint8_t solver[RIG_SOLVER_BYTES];
} rig_save;

/* A definition that carries its own collider, so that it can be passed by value. */
typedef struct rig_body {
    rtk_body_def def;
    rtk_collider collider;
} rig_body;

RTK_LINKAGE rig *rig_open(void);
RTK_LINKAGE rig *rig_open_on(rtk_physics *physics);
RTK_LINKAGE void rig_close(rig *self);
RTK_LINKAGE int rig_setup(void **state);
RTK_LINKAGE int rig_teardown(void **state);
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

/* Dynamic and of 1 kg. A cube is 0.5 m wide, and a ball 0.5 m across. */
RTK_LINKAGE rig_body cube(rtk_body_id id, float x, float y, float z);
RTK_LINKAGE rig_body ball(rtk_body_id id, float x, float y, float z);
RTK_LINKAGE rtk_body_joint joint_of(uint32_t id, rtk_joint_kind kind, rtk_body_id a, rtk_body_id b);
RTK_LINKAGE rtk_body_query ray(float x, float y, float z, float dx, float dy, float dz);

RTK_LINKAGE rtk_result rig_try(rig *self, rig_body body, rtk_error *error);
RTK_LINKAGE void rig_add(rig *self, rig_body body);
RTK_LINKAGE void rig_add_awake(rig *self, rig_body body);
/* Its top is at y = 0. */
RTK_LINKAGE void rig_add_floor(rig *self);
RTK_LINKAGE void rig_join(rig *self, rtk_body_joint joint);
RTK_LINKAGE void rig_remove(rig *self, rtk_body_id id);
RTK_LINKAGE void rig_write(rig *self, rtk_body_id id);
RTK_LINKAGE void rig_launch(rig *self, rtk_body_id id, float x, float y, float z);
RTK_LINKAGE void rig_run(rig *self, int ticks);
/* The last step's first contact between the two, turned to run from `a` to `b`. `found` may be null. */
RTK_LINKAGE bool rig_touching(rig *self, rtk_body_id a, rtk_body_id b, rtk_body_contact *found);

/* Free the save. */
RTK_LINKAGE rig_save *rig_record(rig *self);
RTK_LINKAGE void rig_restore(rig *self, const rig_save *save);
/* Whether every body in `a` has the same bits in `b`. */
RTK_LINKAGE bool same_bodies(const rtk_body_state *a, const rtk_body_state *b);

#endif
