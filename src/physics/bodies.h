/* The world's bodies in the physics backend. The world holds their state; the backend is told what changed. */
#ifndef PHYSICS_BODIES_H
#define PHYSICS_BODIES_H

#include "physics/contacts.h"
#include "physics/groups.h"
#include "physics/solver_history.h"
#include "retick/character.h"
#include "retick/vehicle.h"
#include "world/state.h"

/* What this layer keeps for one entity. None of it carries over from tick to tick, so none of it is rolled back. */
typedef struct body_slot {
    rtk_body_id id; /* Of its body in the backend; RTK_NO_BODY when it has none. */
    uint8_t type, role;
    bool scripted_here; /* This peer's step has moved it as a kinematic body. */
    uint64_t signature; /* Of what the body was made from. */
    float mass;
    rtk_mass_properties inertia;

    uint32_t joint_id; /* Of the joint that it holds, in the backend; 0 when there is none. */
    rtk_body_id joint_a, joint_b;
    uint64_t joint_signature;

    uint64_t pushed_run; /* The run of a tick that `force` and `torque` are for. */
    rtk_vec3 force, torque;
    uint64_t moved_run; /* The run, or else the tick, whose physics step carries it here from `moved_from`. */
    rtk_tick moved_tick;
    pose_state moved_from;
    uint64_t edited_run; /* The run in which its transform was set to `edit`, which wins over its pose. */
    pose_state edit;
    uint64_t input_run; /* The run that its controller has `input` for. */
    union {
        rtk_character_input character;
        rtk_vehicle_input vehicle;
    } input;

    group groups[GROUP_KINDS];
} body_slot;

static inline body_slot *entity_body(const entity *subject) { return (body_slot *)(subject + 1); }

typedef struct bodies_def {
    const rtk_physics *backend; /* May be null. */
    rtk_vec3 gravity;
    float sleep_speed, sleep_seconds;
    bool replays;
} bodies_def;

typedef struct bodies {
    rtk_world *world;
    rtk_physics backend; /* All zero when there is none. */
    rtk_vec3 gravity;
    float sleep_speed;
    uint8_t sleep_ticks;
    uint64_t stepped_run; /* The last run of a tick whose physics step is done. */
    uint64_t group_stamps[GROUP_KINDS];
    contact_graph contacts;
    solver_history history;
    rtk_error failure; /* The backend's latest complaint; the peer reports and clears it. */

    /* A replay leaves ghosts where they are until the step looks at one; this then moves them all to that tick. */
    void (*place_ghosts)(void *user);
    void *place_ghosts_user;

    ARRAY(rtk_body_state) writes;
    ARRAY(rtk_collider) colliders;
    ARRAY(rtk_body_id) ids;
    ARRAY(keyed) order;
    ARRAY(rtk_entity) found;
} bodies;

rtk_result bodies_create(rtk_world *world, const bodies_def *def, bodies **created, rtk_error *error);
/* Takes the gravity and the sleep settings, for the world's tick rate. */
void bodies_configure(bodies *self, const bodies_def *def);
/* Leaves the backend empty. */
void bodies_destroy(bodies *self);

/* Brings the backend up to date with the world. */
void bodies_sync(bodies *self);
/* Wakes what slept on, or hung from, an entity that the game has taken away. */
void bodies_wake_unsupported(bodies *self);
/* The physics of one tick: moves the bodies, finds their contacts, and puts resting islands to sleep. */
void bodies_step(bodies *self);

/* Call it before changing a kinematic body's pose: the next physics step then carries it there. */
void bodies_note_move(bodies *self, entity *subject);
bool bodies_is_carried(const bodies *self, const entity *subject);
/* The motion with which the backend gets from `moved_from` to the entity's pose in one step. */
rtk_motion bodies_carrying_motion(const bodies *self, const entity *subject);
static inline bool bodies_before_step(const bodies *self) {
    return self->world->in_tick && self->stepped_run != self->world->run;
}
static inline void bodies_place_ghosts(const bodies *self) {
    if (self->world->replaying && self->place_ghosts) self->place_ghosts(self->place_ghosts_user);
}

/* Rewinds the world and the solver to `tick`, and ends that replay. */
void bodies_begin_replay(bodies *self, rtk_tick tick);
void bodies_end_replay(bodies *self);

/* The entity behind a body's collider number. */
const entity *bodies_collider(const bodies *self, const entity *root, uint32_t index);

#endif
