/* Keeps a character in its place on a dynamic body, whose travel is known only once the physics step is done.
 *
 * The rider takes on its ground's velocity one tick late. Left at that, it would fall behind by a tick's travel for
 * each change of speed: a metre, as a truck reaches 20 m/s at 20 ticks a second. */
#include "physics/controller.h"

#include "world/grid.h"

void riding_begin(entity *rider, const ground *under, rtk_vec3 point, rtk_vec3 travel, rtk_vec3 up, float most_metres) {
    const rtk_motion *carrier = &under->body->state->motion;
    entity_body(rider)->ride =
        (ride_anchor){under->body,
                      quat_rotate(quat_inverse(carrier->rotation), vec3_sub(point, carrier->position)),
                      vec3_add(vec3_sub(point, carrier->position), travel),
                      carrier->position,
                      up,
                      most_metres};
}

/* From the carrier's origin before the step, which keeps the numbers small far from the world's. */
static rtk_vec3 anchor_at(const ride_anchor *ride, const rtk_motion *carrier) {
    return vec3_add(vec3_sub(carrier->position, ride->origin), quat_rotate(carrier->rotation, ride->local));
}

void riding_finish(bodies *self, entity *rider) {
    const ride_anchor ride = entity_body(rider)->ride;
    entity_body(rider)->ride.carrier = NULL;
    if (!ride.carrier || ride.carrier->state->asleep) return;
    const rtk_motion *carrier = &ride.carrier->state->motion;
    const rtk_vec3 reached = anchor_at(&ride, carrier);
    rtk_vec3 shift = vec3_limit(level(vec3_sub(reached, ride.expected), ride.up), ride.most_metres);
    if (rider->state->asleep && vec3_is_zero(shift)) return;

    /* Both are about to be rounded to the grid. What that takes is made up later, or it would add up. */
    rtk_character_state state = character_load(self->world, rider);
    if (entity_is_on_grid(ride.carrier)) {
        const rtk_motion snapped = grid_snap(carrier);
        shift = vec3_add(shift, level(vec3_sub(anchor_at(&ride, &snapped), reached), ride.up));
    }
    shift = unlocked(vec3_add(shift, state.ground_lag), rider->blueprint.def.locks);
    const rtk_vec3 before = state.motion.position;
    state.motion.position = vec3_add(before, shift);
    if (!grid_holds_position(state.motion.position)) return;
    if (entity_is_on_grid(rider)) state.motion.position = grid_snap(&state.motion).position;
    state.ground_lag = level(vec3_sub(shift, vec3_sub(state.motion.position, before)), ride.up);
    world_set_motion(self->world, rider, &state.motion, false, rider->state->rest_ticks);
    const character_words words = character_pack(self->world, &state);
    world_store_slot(self->world, rider, SLOT_CHARACTER, &words);
}
