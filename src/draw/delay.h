/* A body's delay: where between a client's two clocks it is drawn. 0 is the present and 1 the interpolation clock.
 *
 * A body is always drawn on its own path, so it changes clocks by running a little fast or slow for a while. The server
 * plans each delay, since it sees a meeting coming and must rewind casts to the same picture. The client follows. */
#ifndef DRAW_DELAY_H
#define DRAW_DELAY_H

#include "base/vector.h"
#include "world/state.h"

/* How much faster or slower than the truth a steadily moving body is drawn while its delay changes. The second is for
 * when it would else be drawn through something, or past all that is known of it. */
#define GENTLE_PACE 0.14f
#define URGENT_PACE 0.3f

/* A body that wakes this near a predicted one takes its delay. */
#define WAKING_GAP 1.0f

/* How far `other` was from being what woke a body, given both their records of that moment. Speed counts as nearness.
 */
static inline float waking_gap(const rtk_world *world, const entity *woken, const record *at, const entity *other,
                               const record *other_at) {
    if (other_at->asleep || !record_is_moving_body(other_at)) return HUGE_VALF;
    const float gap = vec3_distance(at->motion.position, other_at->motion.position) - world_tree_radius(world, other) -
                      blueprint_radius(&woken->blueprint);
    return gap > WAKING_GAP ? gap : gap - 0.05f * float_min(vec3_length(other_at->motion.velocity), 10);
}

static inline float delay_toward(float delay, float goal, float most) {
    return delay + float_clamp(goal - delay, -most, most);
}

/* The pace at which a body that isn't predicted goes back to the interpolation clock. `newest` is the delay of the
 * newest snapshot. At rest, its time may simply stand still. */
static inline float delay_leaving_pace(float delay, float newest, bool at_rest) {
    return at_rest ? 1 : delay < newest - 0.2f ? URGENT_PACE : GENTLE_PACE;
}

/* Whether an entity came out of its spawner, as a shot does. Both records are of the tick of its spawn. */
static inline bool is_at_muzzle(const rtk_world *world, const record *shot, const entity *spawner, const record *gun) {
    const float reach = world_tree_radius(world, spawner) + 2 + vec3_length(shot->motion.velocity) / 8;
    return !record_has(shot, SLOT_PARENT) && !record_has(gun, SLOT_PARENT) &&
           vec3_distance(shot->motion.position, gun->motion.position) < reach;
}

#endif
