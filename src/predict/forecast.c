/* The forecast view. */
#include "predict/entity.h"

#include "base/vector.h"
#include "physics/extrapolate.h"
#include "world/grid.h"
#include "world/history.h"
#include "world/knobs.h"
#include "world/life.h"
#include "world/replica.h"

/* A body is getting nearer when its error falls to this share of what it was. */
static const float PROGRESS = 0.9f;
/* The cosine of the steepest contact that counts as bearing a body's weight. */
static const float BEARING_COSINE = 0.5f;
/* However small a body is, a correction may move it this far in a tick. */
static const float LEAST_STEP_METRES = 0.1f;

typedef struct target {
    rtk_motion motion;
    bool asleep, held;
} target;

/* One body's errors in one tick. */
typedef struct steering {
    rtk_world *world;
    entity *subject;
    forecast_state *state;
    rtk_forecast_def knobs;
    target goal;
    rtk_vec3 shift, turn; /* From the body to the target. */
} steering;

bool forecast_applies(rtk_world *world, entity *subject) {
    const record *state = subject->received.newest ? version_record(subject->received.newest) : NULL;
    if (!state || record_view(state) != RTK_VIEW_FORECAST || record_core_bits(state) & CORE_DISABLED) return false;
    const bool is_child = record_has(state, SLOT_PARENT);
    if (!is_child && record_body_type(state) == RTK_BODY_DYNAMIC) return world_bodies(world)->backend.step != NULL;
    if (!entity_predict(subject)->forecast.explained)
        log_line(&world->logger, RTK_LOG_WARNING,
                 "%s: its view is forecast, but it %s, so it is interpolated; give it the view interpolated, or make "
                 "it a dynamic body with no parent",
                 entity_label(subject), is_child ? "has a parent" : "is not a dynamic body");
    entity_predict(subject)->forecast.explained = true;
    return false;
}

static rtk_vec3 weight_of(const rtk_world *world, const entity *subject) {
    return vec3_scale(world_bodies(world)->gravity, subject->blueprint.def.gravity_scale);
}

static target target_at(rtk_world *world, const entity *subject, const rtk_forecast_def *knobs, rtk_tick tick) {
    const version *newest = subject->received.newest;
    const record *sent = version_record(newest);
    target goal = {sent->motion, sent->asleep, false};
    if (!sent->asleep) {
        const rtk_tick age = tick > newest->tick ? tick - newest->tick : 0;
        const uint32_t most = (uint32_t)(knobs->max_extrapolation_time * (float)world->tick_rate + 0.5f);
        const rtk_vec3 gravity = weight_of(world, subject);
        const bool falls = knobs->gravity == RTK_GRAVITY_APPLY ||
                           (knobs->gravity == RTK_GRAVITY_AUTO && vec3_dot(sent->motion.velocity, gravity) > 0);
        goal.held = age > most;
        goal.motion = extrapolate_motion(world, subject, &sent->motion, goal.held ? most : (uint32_t)age,
                                         falls ? gravity : vec3_zero());
    }
    if (!grid_holds_position(goal.motion.position) || !quat_is_usable(goal.motion.rotation))
        goal = (target){subject->state->motion, false, true};
    if (goal.asleep || goal.held) goal.motion.velocity = goal.motion.angular_velocity = vec3_zero();
    goal.motion.velocity = vec3_limit(goal.motion.velocity, GRID_MAX_SPEED);
    return goal;
}

/* The newest record's components, with the given motion. */
static void newest_with(const rtk_world *world, const entity *subject, const rtk_motion *motion, bool asleep,
                        record *out) {
    replica_complete(world, subject, version_record(subject->received.newest), AUDIENCE_SHARED, out);
    out->motion = *motion;
    out->asleep = asleep;
    out->rest_ticks = 0;
    out->detail = DETAIL_EXACT;
}

static void start_afresh(forecast_state *state, rtk_tick tick) {
    *state = (forecast_state){.steered_tick = tick, .explained = state->explained, .nearest = HUGE_VALF};
}

void forecast_begin(display *shown, entity *subject) {
    rtk_world *world = shown->world;
    if (subject->control == CONTROL_FORECAST) return;
    const bool goes_on = subject->control == CONTROL_PREDICTED && entity_exists(subject);
    start_afresh(&entity_predict(subject)->forecast, world->tick);
    life_set_control(world, subject, CONTROL_FORECAST);
    if (goes_on) return;

    bodies_sync(world_bodies(world));
    const rtk_forecast_def knobs = knobs_of(&world->forecast, version_record(subject->received.newest), world->schema);
    const target goal = target_at(world, subject, &knobs, world->tick);
    record_buffer state;
    newest_with(world, subject, &goal.motion, goal.asleep, &state.record);
    world_restart_history(world, subject, 0, &state.record);
    timing_jump(shown, subject, 0);
    life_backdate(subject, world->tick);
    life_set_exists(world, subject, true);
}

static void take_components(rtk_world *world, entity *subject) {
    record_buffer state;
    newest_with(world, subject, &subject->state->motion, subject->state->asleep, &state.record);
    state.record.rest_ticks = subject->state->rest_ticks;
    if (!record_words_equal(&state.record, subject->state)) world_overwrite(world, subject, &state.record);
}

static void snap(const steering *self) {
    world_set_motion(self->world, self->subject, &self->goal.motion, self->goal.asleep, 0);
    start_afresh(self->state, self->world->tick);
    self->state->is_parked = self->goal.asleep;
}

/* From 0 during the pause after an impact, up to 1 once the ramp is over. */
static float strength_of(const steering *self) {
    if (!self->state->impact_tick) return 1;
    const float since = (float)(self->world->tick - self->state->impact_tick - 1) * self->world->dt;
    const float ramped = since - self->knobs.impact_start_correction_time;
    if (ramped >= self->knobs.impact_correction_time_complete) return 1;
    return ramped > 0 ? ramped / self->knobs.impact_correction_time_complete : 0;
}

/* A target at rest must be reached, so any error that isn't ignored counts. */
static bool is_stuck(const steering *self, bool is_near) {
    forecast_state *state = self->state;
    const float turned = self->goal.asleep ? vec3_length(self->turn) * blueprint_radius(&self->subject->blueprint) : 0;
    const float error = vec3_length(self->shift) + turned;
    const bool is_far = self->goal.asleep ? !is_near : error > self->knobs.stuck_distance;
    if (!is_far || error < PROGRESS * state->nearest) {
        state->nearest = is_far ? error : HUGE_VALF;
        state->stuck_ticks = 0;
        return false;
    }
    return (float)++state->stuck_ticks * self->world->dt >= self->knobs.stuck_time;
}

/* Steering into the ground or a wall would only make the body shake. */
static rtk_vec3 unblocked(const forecast_state *state, rtk_vec3 change) {
    for (uint32_t i = 0; i < state->block_count; i++)
        change = vec3_add_scaled(change, state->blocks[i], -float_max(vec3_dot(change, state->blocks[i]), 0));
    return change;
}

/* The change of a velocity that is `lag` short of the target's, at `error` from the target. */
static rtk_vec3 velocity_change(const steering *self, rtk_vec3 error, rtk_vec3 lag) {
    const rtk_forecast_def *knobs = &self->knobs;
    const float dt = self->world->dt;
    if (knobs->correction == RTK_CORRECTION_POSE) return lag;
    /* No rate may take more than the whole error in one tick, which keeps each mode stable at any tick rate. */
    if (knobs->correction == RTK_CORRECTION_VELOCITY)
        return vec3_add_scaled(lag, error, float_min(knobs->gain, 1 / dt));
    return vec3_add_scaled(vec3_scale(lag, float_min(knobs->damping * dt, 1)), error,
                           float_min(knobs->spring * dt, 1 / dt));
}

static void correct(const steering *self, float strength) {
    const rtk_motion *goal = &self->goal.motion;
    const float dt = self->world->dt;
    rtk_motion motion = self->subject->state->motion;
    rtk_vec3 push = velocity_change(self, self->shift, vec3_sub(goal->velocity, motion.velocity));
    const rtk_vec3 twist = velocity_change(self, self->turn, vec3_sub(goal->angular_velocity, motion.angular_velocity));
    /* A body that is held in the air must not sag. */
    if (self->goal.held && self->state->block_count == 0)
        push = vec3_add_scaled(push, weight_of(self->world, self->subject), -dt);
    motion.velocity =
        vec3_limit(vec3_add_scaled(motion.velocity, unblocked(self->state, push), strength), GRID_MAX_SPEED);
    motion.angular_velocity = vec3_limit(vec3_add_scaled(motion.angular_velocity, twist, strength), GRID_MAX_SPEED);
    if (self->knobs.correction == RTK_CORRECTION_POSE) {
        const float share = strength * float_min(self->knobs.pose_rate * dt, 1);
        motion.position = vec3_add_scaled(motion.position, unblocked(self->state, self->shift), share);
        motion.rotation = quat_turn(motion.rotation, vec3_scale(self->turn, share));
    }
    world_set_motion(self->world, self->subject, &motion, false, 0);
}

/* Near a target at rest, the body takes its very pose and sleeps; whatever wakes it then moves it freely, until it is
 * no longer near. */
static void settle(const steering *self) {
    const record *own = self->subject->state;
    if (!self->state->is_parked || (own->asleep && !motion_equal(&own->motion, &self->goal.motion))) snap(self);
}

/* A larger error is closed at a steady speed of one inner radius a tick, so that the body isn't shot through a wall. */
static float largest_shift(const steering *self) {
    const rtk_forecast_def *knobs = &self->knobs;
    const float rate = knobs->correction == RTK_CORRECTION_VELOCITY ? knobs->gain
                       : knobs->correction == RTK_CORRECTION_POSE   ? knobs->pose_rate
                                                                    : knobs->spring / float_max(knobs->damping, 1);
    const float step = float_max(entity_inner_radius(self->world, self->subject), LEAST_STEP_METRES);
    return step / float_clamp(rate * self->world->dt, 1e-6f, 1);
}

static void steer(rtk_world *world, entity *subject, bool halted) {
    forecast_state *state = &entity_predict(subject)->forecast;
    const version *newest = subject->received.newest;
    const record *sent = version_record(newest), *own = subject->state;
    const bool jumped = record_teleports(sent) != record_teleports(own) || state->steered_tick + 1 != world->tick;
    const bool is_news = newest->tick != state->heard_tick;
    state->steered_tick = world->tick;
    if (!is_news && !jumped && sent->asleep && own->asleep && motion_equal(&sent->motion, &own->motion)) return;
    if (is_news) take_components(world, subject);

    steering self = {world, subject, state, .knobs = knobs_of(&world->forecast, sent, world->schema)};
    if (halted) self.knobs.max_extrapolation_time = 0;
    /* The body's state is still that of the tick before. */
    self.goal = target_at(world, subject, &self.knobs, world->tick - 1);
    const rtk_motion *motion = &subject->state->motion;
    self.shift = vec3_sub(self.goal.motion.position, motion->position);
    const bool turns = !(record_core_bits(sent) & CORE_NO_SYNC_ROTATION);
    self.turn = quat_difference(self.goal.motion.rotation, motion->rotation);
    if (!turns && !self.goal.asleep && !halted) {
        self.turn = vec3_zero();
        self.goal.motion.angular_velocity = motion->angular_velocity;
    }
    const bool is_near =
        vec3_length(self.shift) <= self.knobs.ignored_distance && vec3_length(self.turn) <= self.knobs.ignored_angle;
    const float strength = strength_of(&self);
    state->is_parked &= is_near && self.goal.asleep;
    const bool snaps = jumped || halted || is_stuck(&self, is_near);
    if (is_near && !self.goal.held) self.shift = self.turn = vec3_zero();
    self.shift = vec3_limit(self.shift, largest_shift(&self));
    if (snaps)
        snap(&self);
    else if (is_near && self.goal.asleep && strength == 1)
        settle(&self);
    else if (strength > 0 && !(is_near && subject->state->asleep))
        correct(&self, strength);
    state->heard_tick = newest->tick;
    state->block_count = 0;
}

void forecast_steer(rtk_world *world, bool halted) {
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_FOLLOWING])
        if (subject->control == CONTROL_FORECAST && entity_exists(subject) && subject->received.newest)
            steer(world, subject, halted);
}

/* `toward` points from the subject to the other body. */
static void note_contact(rtk_world *world, entity *subject, const entity *other, const rtk_contact *contact,
                         rtk_vec3 toward) {
    if (!subject || subject->control != CONTROL_FORECAST || (other && entity_body(other)->role == RTK_ROLE_LOCAL))
        return;
    forecast_state *state = &entity_predict(subject)->forecast;
    if (contact->phase == RTK_CONTACT_BEGIN &&
        contact->speed > knobs_of(&world->forecast, subject->state, world->schema).impact_speed)
        state->impact_tick = world->tick;
    const rtk_vec3 down = vec3_normalize_or(weight_of(world, subject), vec3_zero());
    const bool blocks =
        !other || record_body_type(other->state) == RTK_BODY_STATIC || vec3_dot(toward, down) > BEARING_COSINE;
    if (blocks && state->block_count < COUNT_OF(state->blocks)) state->blocks[state->block_count++] = toward;
}

void forecast_note_contacts(rtk_world *world) {
    const rtk_contact *contacts;
    for (uint32_t i = 0, count = rtk_contacts(world, &contacts); i < count; i++) {
        const rtk_contact *contact = &contacts[i];
        if (contact->sensor || contact->phase == RTK_CONTACT_END) continue;
        entity *a = world_entity(world, contact->a), *b = world_entity(world, contact->b);
        note_contact(world, a, b, contact, contact->normal);
        note_contact(world, b, a, contact, vec3_scale(contact->normal, -1));
    }
}
