/* A character in deep water. As on land, it sets its velocity, so its mass and the water's density don't matter. */
#include "physics/water.h"

#include "physics/footing.h"

/* It still swims this far above its floating height, and stands on a floor this far below it. */
static const float BOB_METRES = 0.1f, WADE_METRES = 0.02f;
static const float JUMP_METRES = 0.3f; /* The deepest below that height from which it can jump. */
/* It makes for that height at RISE_RATE times the distance, and the water takes hold of its speed at HOLD_RATE.
 * Together they make a spring that barely overshoots. */
static const float RISE_RATE = 2.5f, HOLD_RATE = 8, FASTEST_RISE = 2;

bool swim_find(const character_tick *self, bool standing, swim *found) {
    if (self->physics->world->rosters[ROSTER_WATER].count == 0 || self->state.jump_active) return false;
    const rtk_shape *capsule = &self->subject->blueprint.def.shape;
    const float half = (capsule->half_height + capsule->radius) * self->scale;
    const float draught = 2 * half * self->def->swim_depth;
    /* The water must reach down to the middle of what would be under its surface. */
    const float probe = 0.5f * float_min(draught, 2 * half);
    float depth;
    const entity *water = immersion_at(self->physics, self->subject,
                                       vec3_add_scaled(self->state.motion.position, self->up, probe - half), &depth);
    if (!water) return false;
    *found = (swim){depth + probe - draught, water_flow(water)};
    return found->sunk > (standing ? WADE_METRES : -BOB_METRES);
}

bool swim_allows_jump(const swim *self) { return self->sunk < JUMP_METRES; }

bool swim_disturbs(const swim *self) { return fabsf(self->sunk) > RESTING_METRES || !vec3_is_zero(self->flow); }

void swim_stroke(character_tick *self, const swim *in, rtk_vec3 way) {
    rtk_character_state *state = &self->state;
    const float rise = fabsf(in->sunk) > RESTING_METRES ? float_min(RISE_RATE * in->sunk, FASTEST_RISE) : 0;
    const rtk_vec3 wanted = vec3_add_scaled(vec3_scale(way, self->def->swim_speed), self->up, rise);
    const float keep = (float)rtk_exp((double)(-HOLD_RATE * self->dt));
    rtk_vec3 own = vec3_lerp(wanted, vec3_sub(state->motion.velocity, in->flow), keep);
    if (vec3_is_zero(wanted) && vec3_length(own) < STOP_SPEED) own = vec3_zero();
    state->motion.velocity = vec3_add(in->flow, own);
    /* A jump keeps the current's speed, as it does a platform's. */
    state->ground_velocity = in->flow;
    state->ground_lag = vec3_zero();
    state->on_ground = false;
    state->lift = 0;
}
