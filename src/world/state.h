/* Changing an entity's live state. Everything goes through here, so that the indexes and change lists stay true. */
#ifndef WORLD_STATE_H
#define WORLD_STATE_H

#include "world/fields.h"
#include "world/world.h"

enum { MAX_HIERARCHY_DEPTH = 32 };

/* Replaces the live state, and keeps the indexes and change lists true. False, with nothing changed, when memory runs
 * out. */
bool world_assign(rtk_world *self, entity *subject, const record *state);
/* The same for a state that the game didn't write, which its `restore` hook hears of. */
void world_overwrite(rtk_world *self, entity *subject, const record *state);
/* The same for a public call: it sets the world's error. */
rtk_result world_write(rtk_world *self, entity *subject, const record *state);
/* For a client that has been sent a mesh, which records that overtook it may already name. */
void world_find_late_meshes(rtk_world *self);
/* Replaces one component, or with null `words` removes it. */
rtk_result world_write_slot(rtk_world *self, entity *subject, unsigned slot, const void *words);
/* Replaces one component, for a part of the frame that has no caller to tell of a failure. */
void world_store_slot(rtk_world *self, entity *subject, unsigned slot, const void *words);
/* Changes the bits of `mask` in one word of SLOT_CORE. */
rtk_result world_set_core(rtk_world *self, entity *subject, unsigned word, int32_t mask, int32_t value);
static inline void world_set_motion(rtk_world *self, entity *subject, const rtk_motion *motion, bool asleep,
                                    uint16_t rest_ticks) {
    subject->state->motion = *motion;
    subject->state->asleep = asleep;
    subject->state->rest_ticks = rest_ticks;
    world_mark(self, subject, CHANGED_MOTION);
    if (!asleep && subject->control != CONTROL_FOLLOWER) world_enlist(self, ROSTER_AWAKE, subject);
}
/* Wakes a dynamic body that this peer simulates, and restarts its rest. */
void world_wake(rtk_world *self, entity *subject);
/* The game has changed part of a body: wakes its root, and whatever sleeps on that. */
static inline void world_disturb(rtk_world *self, entity *part) {
    world_mark(self, entity_root(part), CHANGED_SUPPORT);
    world_wake(self, entity_root(part));
}
/* Puts the entity in the rosters that its state and control call for. */
void world_enlist_by_state(rtk_world *self, entity *subject);
/* For changing the ref or blueprint of an entity that may exist: take it out of the indexes, and put it back. */
void world_unindex(rtk_world *self, entity *subject);
void world_index(rtk_world *self, entity *subject);

/* Whether the game's step may write to it on this peer. */
static inline bool entity_is_simulated(const entity *subject) {
    return subject->control == CONTROL_OWN || subject->control == CONTROL_PREDICTED ||
           subject->control == CONTROL_SLEEPER;
}
/* Whether a rollback restores and replays it. A client's other stepped entities repeat their history instead. */
static inline bool world_rolls_back(const rtk_world *self, const entity *subject) {
    return self->authority || subject->control == CONTROL_PREDICTED || subject->control == CONTROL_SLEEPER;
}

/* Only what some client may predict needs the grid; the rest keeps its full precision. */
static inline bool entity_is_on_grid(const entity *subject) {
    const record *state = subject->state;
    return subject->networked && subject->control != CONTROL_FORECAST &&
           (record_view(state) <= RTK_VIEW_PREDICTED || record_owner(state) || subject->key.spawner);
}

/* These find the entity of a public call, or set the world's error. */
rtk_result world_readable(rtk_world *self, rtk_entity handle, entity **subject);
rtk_result world_writable(rtk_world *self, rtk_entity handle, entity **subject);
/* Also RTK_NOT_FOUND when the entity lacks the component. */
rtk_result world_find_component(rtk_world *world, rtk_entity handle, rtk_component id, entity **subject,
                                const component **kind);
/* For a change that only a server may make to a networked entity; `what` completes "only the server can". */
rtk_result world_governable(rtk_world *self, rtk_entity handle, const char *what, entity **subject);

static inline const char *entity_label(const entity *self) { return subject_name(self->blueprint.name); }
field_context world_field_context(const rtk_world *self);
/* The order of rtk_entities. */
static inline uint32_t entity_order(const entity *self) {
    return (uint32_t)ref_range_of(self->ref) << REF_ORDINAL_BITS | ref_ordinal(self->ref);
}
/* The entity after `at` in a walk of the tree under `top`, parents first; null at the end. */
entity *entity_next_in_tree(const entity *top, const entity *at);
/* The entity after the tree under `at`, in a walk of the tree under `top`. */
entity *entity_after_branch(const entity *top, const entity *at);
/* In the frame of the root's origin and rotation, so with the root's scale. */
rtk_transform world_place_in_root(const rtk_world *world, const entity *root, const entity *part);
/* The radius of a ball about the root's origin that holds all of its colliders. */
float world_tree_radius(const rtk_world *world, const entity *root);

/* joint.c: joints as state: a frame on each body, fixed from where the bodies are when the joint is made. */
/* `def` has been checked by joint_def_read. */
rtk_result joint_install(rtk_world *self, entity *holder, const rtk_joint_def *def);
/* False when the entity holds no joint, or an end doesn't exist. `*b` is null for the world. */
bool joint_ends(const rtk_world *self, const entity *holder, joint_state *joint, entity **a, entity **b);

void joint_wake_ends(rtk_world *self, const entity *holder);
/* Whether the body is an end of any joint. It looks at them all. */
bool joint_holds(const rtk_world *self, const entity *root);

#endif
