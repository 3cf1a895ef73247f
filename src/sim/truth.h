/* The paths that the server's entities really took, for the last few seconds. The server's own history is too short
 * for this: a client's frame is judged only once the server has gone past it. */
#ifndef SIM_TRUTH_H
#define SIM_TRUTH_H

#include "world/state.h"

/* A pose, which holds until the next. The move to it from the one before takes the one tick that ends at `tick`. */
typedef struct waypoint {
    rtk_tick tick;
    rtk_vec3 position; /* With `rotation`, relative to `parent` if there is one. */
    rtk_quat rotation;
    float speed, spin; /* Of that move. */
    entity_ref parent, carrier;
    int32_t teleports;
} waypoint;

typedef ARRAY(waypoint) waypoints;

typedef struct true_path {
    entity_ref ref;
    waypoints points;
} true_path;

typedef struct truth {
    const rtk_allocator *allocator;
    const rtk_world *world; /* The server's; null while there is none. */
    rtk_tick noted_tick;
    ARRAY(true_path) paths; /* By shared_index. */
    waypoints scratch;
    bool out_of_memory;
} truth;

/* The ticks from `from` to `to`, both included. */
typedef struct tick_window {
    rtk_tick from, to;
} tick_window;

/* What a path did within a window, and how near it came to a place. */
typedef struct path_survey {
    float distance;
    float least_speed, most_speed, least_spin, most_spin;
    bool rested_there, teleported;
    entity_ref carrier;  /* Or parent: the latest in the window, or null. */
    bool always_carried; /* By that one. */
    bool rigid;          /* It is a child that kept its place on its parent. */
} path_survey;

/* Networked and scene entities have the same ref on every peer. This numbers them densely, from 1. */
static inline bool ref_is_shared(entity_ref ref) { return ref && ref_range_of(ref) <= RANGE_SCENE; }
static inline uint32_t shared_index(entity_ref ref) { return 2 * ref_ordinal(ref) + ref_range_of(ref) + 1; }

/* Forgets every path. */
void truth_reset(truth *self, const rtk_world *world);
/* After each of the server's frames. It keeps at least the ticks from `keep_from` on. */
void truth_note(truth *self, rtk_tick keep_from);
/* The server's entity, if it still exists. */
const entity *truth_entity(const truth *self, entity_ref ref);
/* The tick of its latest move; 0 if it has made none. */
rtk_tick truth_last_move(const truth *self, entity_ref ref);
/* In world space, at scale 1. */
rtk_transform truth_pose(const truth *self, entity_ref ref, rtk_tick tick);
/* The path in world space, or in the space of `frame` unless that is null. */
path_survey truth_survey(truth *self, entity_ref ref, entity_ref frame, tick_window window, rtk_vec3 place);

#endif
