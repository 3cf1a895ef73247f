/* The data that the physics layer's files share, and the calls of the files that work on it below bodies.c. */
#ifndef PHYSICS_STATE_H
#define PHYSICS_STATE_H

#include "base/sort.h"
#include "base/vector.h"
#include "retick/body.h"
#include "retick/character.h"
#include "retick/joint.h"
#include "retick/physics.h"
#include "retick/vehicle.h"
#include "world/state.h"

typedef struct contact_pair {
    uint64_t key; /* The lower body id, then the higher. */
    rtk_entity a, b;
    bool sensor;
} contact_pair;

typedef ARRAY(contact_pair) contact_pairs;

typedef struct contact_graph {
    contact_pairs pairs; /* By key. A pair stays while both bodies sleep, though the backend stops reporting it. */
    contact_pairs spare;
    contact_pairs held; /* During a replay: the pairs of the local bodies that it leaves out. */
    ARRAY(rtk_contact) reported;
} contact_graph;

static inline rtk_body_id pair_first(const contact_pair *self) { return (rtk_body_id)(self->key >> 32); }
static inline rtk_body_id pair_second(const contact_pair *self) { return (rtk_body_id)self->key; }

typedef enum group_kind {
    GROUP_ISLAND,  /* Awake dynamic bodies that touch or are jointed, as of the last physics step. */
    GROUP_JOINTED, /* Bodies and the holders of the joints between them. */
    GROUP_KINDS
} group_kind;

/* An entity's place in one kind of disjoint set; see groups.c. */
typedef struct group {
    uint64_t stamp; /* When it is stale, the entity is alone. */
    entity *leader;
    entity *next; /* The members form a ring. */
    uint8_t mark; /* For the caller, on a leader. It starts at 0. */
} group;

typedef struct solver_history {
    uint8_t *slots; /* `length` of them, `stride` bytes each, by tick. */
    size_t stride;
    uint32_t length; /* 0 on a peer that never replays. */
} solver_history;

/* Where a character stands on a dynamic body, from the controller's step until the physics step is done. */
typedef struct ride_anchor {
    entity *carrier; /* Null at any other time. */
    rtk_vec3 local;  /* In the carrier's space. */
    rtk_vec3 expected, origin, up;
    float most_metres;
} ride_anchor;

/* One collider of a body that is near water; see immersion.c. */
typedef struct wet_part {
    const entity *water; /* Null when it is dry. */
    float volume, submerged;
    rtk_vec3 centre; /* Of what is submerged, in world space. */
    float thickness; /* Its least width. */
} wet_part;

/* What this layer keeps for one entity. None of it carries over from tick to tick, so none of it is rolled back.
 * A member named `_run` holds the world's `run` in which the members after it were set; at any other they are stale. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its members are grouped by use. */
typedef struct body_slot {
    /* A tick reads the first cache line of every awake body, which ends with its place in an island. */
    _Alignas(CACHE_LINE_BYTES) rtk_body_id id; /* Of its body in the backend; RTK_NO_BODY when it has none. */
    uint8_t type, role;
    bool is_sensor;
    bool scripted_here; /* This peer's step has moved it as a kinematic body. */
    float mass;
    uint64_t pushed_run; /* The run of a tick that `force` and `torque` are for. */
    group groups[GROUP_KINDS];

    uint64_t signature; /* Of what the body was made from. */
    rtk_mass_properties inertia;

    uint32_t joint_id; /* Of the joint that it holds, in the backend; 0 when there is none. */
    rtk_body_id joint_a, joint_b;
    uint64_t joint_signature;

    rtk_vec3 force, torque;
    uint64_t buoyed_run; /* The run in which those took in what water does to it. */
    uint64_t moved_run;  /* The run, or else the tick, whose physics step moves it here from `moved_from`. */
    rtk_tick moved_tick;
    pose_state moved_from;
    uint64_t edited_run; /* The run in which its transform was set to `edit`, which wins over its pose. */
    pose_state edit;
    uint64_t input_run; /* The run that its controller has `input` for. */
    union {
        rtk_character_input character;
        rtk_vehicle_input vehicle;
    } input;
    ride_anchor ride;
} body_slot;

typedef struct physics_entity {
    entity base;
    body_slot body;
} physics_entity;

static inline body_slot *entity_body(const entity *subject) { return &((physics_entity *)subject)->body; }

/* A pass over fewer than twice this many bodies isn't worth waking a thread for. */
enum { BODIES_A_TASK = 2048 };

/* As entities_fetch_ahead, and for the first line of the body too. */
FETCHER bodies_fetch_ahead(entity *const *items, uint32_t at, uint32_t count) {
    if (at + 2 * FETCH_AHEAD < count) __builtin_prefetch(entity_body(items[at + 2 * FETCH_AHEAD]));
    entities_fetch_ahead(items, at, count);
}

/* The physics of one world. The entities' records hold the bodies' state, and the backend only a copy that it steps;
 * this holds the backend, and what a step finds beside the motion: contacts, islands and the solver's warm start. */
enum { WARM_STARTS_BYTES = 1000 };

/* The joints' impulses that a server last sent; see warm_starts.h. */
typedef struct warm_starts {
    rtk_tick tick;
    uint32_t size;
    uint8_t bytes[WARM_STARTS_BYTES];
} warm_starts;

typedef struct bodies {
    rtk_world *world;
    rtk_physics backend; /* All zero when there is none. */
    rtk_vec3 gravity;
    float sleep_speed;
    uint16_t sleep_ticks;
    uint64_t stepped_run; /* The last run of a tick whose physics step is done. */
    uint64_t group_stamps[GROUP_KINDS];
    contact_graph contacts;
    ARRAY(rtk_broken_joint) broken; /* In the latest physics step. */
    solver_history history;
    warm_starts sent_starts;

    /* A replay leaves ghosts where they are until the step looks at one; this then moves them all to that tick. */
    void (*place_ghosts)(void *user);
    void *place_ghosts_user;

    /* Scratch. */
    ARRAY(rtk_body_state) writes;
    ARRAY(rtk_collider) colliders;
    rtk_vec3 center_of_mass; /* Of the body that those are of. */
    ARRAY(rtk_body_id) ids;
    ARRAY(keyed) order;
    entity_list subjects;
    ARRAY(uint8_t) verdicts;
    ARRAY(rtk_entity) found;
    ARRAY(wet_part) wet_parts;
} bodies;

/* How a public call that is given only a world finds its physics. */
typedef struct physics_world {
    rtk_world base;
    bodies *bodies;
} physics_world;

static inline bodies *world_bodies(const rtk_world *world) { return ((const physics_world *)world)->bodies; }

/* Whether this is a tick whose physics step is still to come. */
static inline bool bodies_before_step(const bodies *self) {
    return self->world->in_tick && self->stepped_run != self->world->run;
}
static inline void bodies_place_ghosts(const bodies *self) {
    if (self->world->replaying && self->place_ghosts) self->place_ghosts(self->place_ghosts_user);
}
/* Against gravity; zero where there is none. */
static inline rtk_vec3 bodies_up(const bodies *self) {
    return vec3_normalize_or(vec3_scale(self->gravity, -1), vec3_zero());
}
/* For the coming physics step. It doesn't wake the body; the caller marks its motion. */
static inline void bodies_add_force(const bodies *self, const entity *body, rtk_vec3 force, rtk_vec3 torque) {
    body_slot *slot = entity_body(body);
    if (slot->pushed_run != self->world->run) slot->force = slot->torque = vec3_zero();
    slot->pushed_run = self->world->run;
    slot->force = vec3_add(slot->force, force);
    slot->torque = vec3_add(slot->torque, torque);
}

static inline bool entity_is_awake_dynamic(const entity *subject) {
    return !subject->state->asleep && entity_body(subject)->id && entity_body(subject)->type == RTK_BODY_DYNAMIC;
}

/* From an entity's origin to its centre of mass, whose velocity is the entity's. */
static inline rtk_vec3 centre_offset(const entity *subject, rtk_quat rotation) {
    const body_slot *body = entity_body(subject);
    return body->id && !vec3_is_zero(body->inertia.centre) ? quat_rotate(rotation, body->inertia.centre) : vec3_zero();
}
/* The part of a vector that is at right angles to the unit vector `up`. */
static inline rtk_vec3 level(rtk_vec3 vector, rtk_vec3 up) {
    return vec3_add_scaled(vector, up, -vec3_dot(vector, up));
}
/* Zeroes the axes that `locks` holds still. */
static inline rtk_vec3 unlocked(rtk_vec3 value, uint32_t locks) {
    return vec3(locks & RTK_LOCK_X ? 0 : value.x, locks & RTK_LOCK_Y ? 0 : value.y, locks & RTK_LOCK_Z ? 0 : value.z);
}

/* Y scales a capsule's length, and the larger of X and Z its radius. One that would be shorter than it is wide becomes
 * a ball of that length, so that a crouching character fits under what its height promises. */
static inline float capsule_scaled_radius(const rtk_shape *capsule, rtk_vec3 scale) {
    return float_min(capsule->radius * float_max(scale.x, scale.z), (capsule->half_height + capsule->radius) * scale.y);
}

/* A backend scales a capsule evenly, so it gets a stretched one at its final size. */
static inline rtk_collider capsule_stretch(rtk_collider collider) {
    rtk_shape *shape = &collider.shape;
    const rtk_vec3 scale = collider.offset.scale;
    if (shape->kind != RTK_SHAPE_CAPSULE || scale.y == float_max(scale.x, scale.z)) return collider;
    const float radius = capsule_scaled_radius(shape, scale);
    shape->half_height = float_max((shape->half_height + shape->radius) * scale.y - radius, 0);
    shape->radius = radius;
    collider.offset.scale = vec3_one();
    return collider;
}

/* colliders.c: a body's colliders are entities of its root's tree, numbered in the order of a walk. */
bool backend_is_collider(const bodies *self, const entity *root, const entity *part);
/* False for a child whose layers make it only drawn. */
bool backend_child_collides(const rtk_world *world, const entity *child);
/* The entity behind a body's collider number. */
const entity *backend_collider(const bodies *self, const entity *root, uint32_t index);

/* backend.c: making the backend's bodies and joints from entities. */
/* Makes and destroys bodies and joints for the entities in CHANGES_PHYSICS, as they now are. */
void backend_reconcile(bodies *self);
void backend_destroy_all(bodies *self);

/* read_back.c: copies the awake bodies from the backend into their records. `subjects` and `verdicts` have room for
 * every entity, and `order` for twice that. */
void bodies_read_back(bodies *self);

/* sleep.c: when bodies fall asleep. */
/* Counts a tick of an awake dynamic body's rest, or restarts the count. Returns whether that is full. */
bool sleep_count_rest(const bodies *self, entity *subject);
/* Finds the islands, and puts to sleep each whose counts are all full. `rested` has the bodies with a full count. */
void sleep_resting_islands(bodies *self, const entity_list *rested);

/* contacts.c: which bodies touch, and what began and ended in the last step. */
void contacts_free(contact_graph *self, const rtk_allocator *allocator);
/* Takes the backend's contacts after a step. */
void contacts_update(bodies *self);
/* Keeps the local bodies' pairs aside for a replay, and puts them back. */
void contacts_hold(bodies *self);
void contacts_release(bodies *self);

/* solver_history.c: what physics carries from tick to tick beside the bodies' states, for each tick that can be rolled
 * back to: the contact pairs, and the backend's own. */
/* Saves the world's present tick. */
void solver_history_save(bodies *self);
/* Starts afresh where the tick wasn't saved. */
void solver_history_restore(bodies *self, rtk_tick tick);
uint32_t solver_history_pairs(const bodies *self, rtk_tick tick, const contact_pair **pairs);
void solver_history_forget(bodies *self);

/* waking.c: wakes the sleepers that a change by the game concerns. */
/* Wakes what slept on, or hung from, an entity that the game has moved, changed or taken away. For a static sensor,
 * that is what was inside it, and what is now. */
void bodies_wake_unsupported(bodies *self);
/* Wakes the sleepers that a root's shapes overlap. The backend is up to date. */
void bodies_wake_inside(bodies *self, const entity *root);
/* Wakes the sleeping vehicles whose wheels may be on a root. They have no contact with it. */
void bodies_wake_vehicles_on(bodies *self, const entity *root);

/* groups.c: disjoint sets of entities, rebuilt when needed at a cost that follows only those that are joined. */
void groups_reset(bodies *self, group_kind kind);
void groups_join(bodies *self, group_kind kind, entity *a, entity *b);
/* The leader's. */
group *group_of(bodies *self, group_kind kind, entity *member);
entity *group_next(const bodies *self, group_kind kind, entity *member);

#endif
