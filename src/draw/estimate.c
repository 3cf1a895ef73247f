/* Velocities and forces from the last few poses. */
#include "draw/estimate.h"

#include "base/vector.h"
#include "retick/character.h"

/* Poses are rounded, so a velocity is measured over at least this long. */
static const float LEAST_LEG_SECONDS = 0.06f;
/* Within a longer leg a body may have bounced unseen. */
static const float SHORT_LEG_SECONDS = 0.15f;
/* Shares of gravity: a body whose rise changes by more than the first is falling, and by less than the second, borne.
 */
static const float FALLING_SHARE = 0.6f, BORNE_SHARE = 0.3f;
/* In m/s: a rise below the first is level, and a change of rise above the second is never steady. */
static const float LEVEL_SPEED = 0.4f, STEADY_CHANGE = 0.7f;
/* A second: how a body that has just been knocked slows, the most that any does, and how a box stops tumbling. */
static const float KNOCKED_DAMPING = 2, MOST_DAMPING = 8, TUMBLING_DAMPING = 12;
/* The cosine of the most that a character may lean and still be under the world's gravity. */
static const float UPRIGHT_COSINE = 0.99f;

/* The mean motion over a stretch that ends at some record. */
typedef struct leg {
    const version *start; /* Null when nothing is known. */
    bool from_rest;       /* The body had been resting at `start`. */
    float seconds;
    rtk_vec3 velocity, spin;
} leg;

/* The gravity that acts on the entity when nothing bears it; zero for one that never falls. */
static rtk_vec3 estimate_weight(const rtk_world *world, const entity *subject, const record *state) {
    const rtk_vec3 weight = vec3_scale(world_bodies(world)->gravity, subject->blueprint.def.gravity_scale);
    if (record_body_type(state) != RTK_BODY_DYNAMIC) return vec3_zero();
    if (!subject->blueprint.def.character) return weight;
    const float upright = -vec3_dot(quat_rotate(state->motion.rotation, vec3(0, 1, 0)), weight);
    return upright > UPRIGHT_COSINE * vec3_length(weight) ? weight : vec3_zero();
}

static bool same_pose(const record *a, const record *b) { return motion_same_pose(&a->motion, &b->motion); }

static bool leads_to(const version *from, const version *to) {
    return from && record_teleports(version_record(from)) == record_teleports(version_record(to)) &&
           !record_has(version_record(from), SLOT_PARENT);
}

static leg leg_to(const rtk_world *world, const entity *subject, const version *end) {
    leg found = {0};
    for (const version *at = end; !found.from_rest && found.seconds < LEAST_LEG_SECONDS && leads_to(at->older, at);) {
        found.start = at = at->older;
        found.seconds = (float)(end->tick - version_span_start(at)) * world->dt;
        found.from_rest = version_span_start(at) > at->tick ||
                          (at->older && same_pose(version_record(at->older), version_record(at)));
    }
    if (!found.start) return found;
    const rtk_motion *from = &version_record(found.start)->motion, *to = &version_record(end)->motion;
    const rtk_vec3 swing = vec3_sub(centre_offset(subject, to->rotation), centre_offset(subject, from->rotation));
    found.velocity = vec3_scale(vec3_add(vec3_sub(to->position, from->position), swing), 1 / found.seconds);
    if (!quat_equal(from->rotation, to->rotation))
        found.spin = vec3_scale(quat_difference(to->rotation, from->rotation), 1 / found.seconds);
    return found;
}

static leg leg_before(const rtk_world *world, const entity *subject, const leg *after) {
    return after->from_rest ? (leg){0} : leg_to(world, subject, after->start);
}

/* How much of free fall's change of velocity lies between two legs. */
static float share_of_fall(const leg *first, const leg *second, rtk_vec3 weight) {
    const float seconds = (first->seconds + second->seconds) / 2;
    return vec3_dot(vec3_sub(second->velocity, first->velocity), weight) / (vec3_dot(weight, weight) * seconds);
}

/* A body on a lift, a slope or a heap rises steadily or not at all, and must not be dropped through what bears it. */
static bool is_falling(const rtk_world *world, const entity *subject, const leg *last, const leg *prior,
                       rtk_vec3 weight) {
    const float gravity = vec3_length(weight);
    if (gravity == 0) return false;
    const float rise = fabsf(vec3_dot(last->velocity, weight)) / gravity;
    if (!prior->start) return rise > float_min(BORNE_SHARE * gravity * last->seconds, LEVEL_SPEED);
    const float share = share_of_fall(prior, last, weight), seconds = (last->seconds + prior->seconds) / 2;
    if (share > FALLING_SHARE) return true;
    if (fabsf(share) > float_min(BORNE_SHARE, STEADY_CHANGE / (gravity * seconds)))
        return rise > LEVEL_SPEED || last->seconds > SHORT_LEG_SECONDS;
    if (rise <= LEVEL_SPEED) return false;
    /* A knock in mid-air can happen to undo one leg's gravity. */
    const leg earlier = leg_before(world, subject, prior);
    return earlier.start && share_of_fall(&earlier, prior, weight) > FALLING_SHARE;
}

/* How quickly a speed has been falling, as a share of itself a second. */
static float slowing(rtk_vec3 before, rtk_vec3 after, float seconds) {
    const float first = vec3_length(before), second = vec3_length(after);
    return first > second ? float_min(2 * (first - second) / ((first + second) * seconds), MOST_DAMPING) : 0;
}

static void go_on_falling(estimate *self, const blueprint *made_of, rtk_vec3 weight) {
    const rtk_character_def *character = made_of->def.character;
    const bool is_steered = blueprint_has_controller(made_of);
    self->forces = (trajectory_forces){.gravity = weight,
                                       .fall_scale = character ? character->fall_gravity : 1,
                                       .damping = made_of->def.linear_damping,
                                       .angular_damping = made_of->def.angular_damping,
                                       .contact_angular_damping = TUMBLING_DAMPING,
                                       .friction = is_steered ? 0 : made_of->def.friction};
    const float pull = vec3_dot(self->velocity, weight) > 0 ? self->forces.fall_scale : 1;
    self->velocity = vec3_add_scaled(self->velocity, weight, pull * self->gap_seconds / 2);
}

/* What is borne may be driven or pushed, so its own damping and friction say less than how it has been slowing. */
static void go_on_borne(estimate *self, const leg *last, const leg *prior, bool was_knocked) {
    const float seconds = (last->seconds + prior->seconds) / 2;
    self->forces = (trajectory_forces){.fall_scale = 1};
    self->forces.damping = was_knocked ? KNOCKED_DAMPING : slowing(prior->velocity, last->velocity, seconds);
    self->forces.angular_damping = was_knocked ? KNOCKED_DAMPING : slowing(prior->spin, last->spin, seconds);
}

bool estimate_at(const rtk_world *world, const entity *subject, const version *at, estimate *found) {
    const record *state = version_record(at);
    const bool is_dynamic = record_body_type(state) == RTK_BODY_DYNAMIC;
    if (!leads_to(at->older, at) || (is_dynamic && state->asleep) || same_pose(version_record(at->older), state))
        return false;
    const leg last = leg_to(world, subject, at);
    if (!last.start) return false;
    /* What the game has moved once, after a rest, was put somewhere rather than set going. */
    if (!is_dynamic && last.from_rest && last.start == at->older && last.seconds <= SHORT_LEG_SECONDS) return false;

    const leg prior = leg_before(world, subject, &last);
    const rtk_vec3 weight = estimate_weight(world, subject, state);
    *found = (estimate){last.velocity, last.spin, .gap_seconds = last.seconds};
    if (is_falling(world, subject, &last, &prior, weight))
        go_on_falling(found, &subject->blueprint, weight);
    else
        go_on_borne(found, &last, &prior, last.from_rest && !vec3_is_zero(weight) && !record_owner(state));
    /* A leg's mean is the motion at its middle. */
    found->velocity = vec3_scale(found->velocity, 1 / (1 + found->forces.damping * last.seconds / 2));
    found->spin = vec3_scale(found->spin, 1 / (1 + found->forces.angular_damping * last.seconds / 2));
    return true;
}
