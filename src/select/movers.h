/* On a server: the moving bodies of one snapshot, and how soon they may meet. All clients' selections share it. */
#ifndef SELECT_MOVERS_H
#define SELECT_MOVERS_H

#include "select/entity.h"

/* A body's bounding ball, laid out for a quick scan. */
typedef struct mover {
    rtk_vec3 position, velocity;
    float radius;
    bool is_player;
    entity *subject;
} mover;

/* The movers that were asleep at `since`. `tick` tells which snapshot a spare one is of. */
typedef struct woken_movers {
    rtk_tick since, tick;
    entity_list list;
} woken_movers;

typedef struct movers {
    rtk_world *world;
    ARRAY(mover) by_x; /* Awake `auto` bodies. */
    ARRAY(mover) unsorted;
    ARRAY(keyed) order;
    ARRAY(rtk_tick) moved_at; /* By an entity's index: the last snapshot at which it was in `by_x`. */
    float largest_radius, largest_speed;
    ARRAY(mover) machines; /* Vehicles, and kinematic or jointed bodies that move steadily; local ones too. */
    woken_movers woken;    /* Since the last snapshot. */
    rtk_tick tick;         /* Of this snapshot. */
} movers;

void movers_free(movers *self);
/* Once a snapshot. False when memory runs out. */
bool movers_collect(movers *self);
/* The movers that were asleep at `since`, the tick of a client's last snapshot. If that client has been passed over
 * since, they are worked out in `spare`, whose list has room for all. */
const entity_list *movers_woken_since(const movers *self, rtk_tick since, woken_movers *spare);
mover mover_of(const rtk_world *world, entity *root);
/* The index in `by_x` of the first at or beyond `x`. */
uint32_t movers_first_from(const movers *self, float x);

static inline bool entity_is_auto(const entity *subject) {
    return subject->networked && record_view(subject->state) == RTK_VIEW_AUTO &&
           !record_is_owner_simulated(subject->state);
}
/* Whether a player steers it, rather than just owning it, as one may own a crate that they carry. */
static inline bool entity_is_player(const rtk_world *world, const entity *subject) {
    const record *state = subject->state;
    return record_has(state, SLOT_INPUT) &&
           (record_core_bits(state) & CORE_AVATAR || blueprint_has_controller(&subject->blueprint) ||
            !world_avatar(world, record_owner(state)));
}

/* As of the last movers_collect. */
static inline bool mover_is_jointed(const rtk_world *world, entity *root) {
    return world->rosters[ROSTER_JOINTS].count > 0 &&
           (record_has(root->state, SLOT_JOINT) || group_next(world_bodies(world), GROUP_JOINTED, root) != root);
}

/* The seconds until two balls that keep their velocities are within `gap` of each other, if steering widens that gap
 * at `wander` m/s. Infinite when they never are. */
float movers_seconds_to_meet(const mover *a, const mover *b, float gap, float wander);
/* How much faster or slower a body may be drawn without it showing, over a span of so many ticks. */
float mover_pace(const rtk_world *world, entity *subject, uint32_t span_ticks);

#endif
