/* The path of a late body, and the offset by which it rejoins that path. */
#include "draw/coast.h"

#include "base/vector.h"
#include "retick/character.h"
#include "world/grid.h"

/* Records further apart than this have a flight between them. Over less, a straight line is within 2 cm of it. */
static const float FAR_APART_SECONDS = 0.13f;
/* Static bodies are looked for this far ahead at a time, so a late body costs a few casts a second. */
static const float LOOK_AHEAD_SECONDS = 0.25f;
/* What isn't falling keeps its speed for this long, or for two of its records' gaps, and then slows at this rate. */
static const float PATIENCE_SECONDS = 1, GIVING_UP_DAMPING = 2;
static const float LONGEST_SECONDS = 10;
/* In m/s and rad/s: slower than this, an extrapolated body has come to rest. */
static const float RESTING_SPEED = 0.01f;
/* A body that left its rest this far back is played from the start, this much faster, for a lag of at most so long. */
static const float LATE_START_METRES = 0.5f, CATCHING_UP = 0.18f, MOST_LAG_SECONDS = 1;
/* An offset closes at 1 m/s or rad/s, or at CATCHING_UP of the body's own speed, but takes no longer than this. */
static const float LEAST_CLOSING = 1, MOST_CLOSING_SECONDS = 1;
static const float INVISIBLE = 1e-4f, FLOOR_SEARCH_METRES = 20;

static coast_state *state_of(const entity *subject) { return &((coasting_entity *)subject)->coast; }

rtk_tick coast_heard(const entity *subject) { return state_of(subject)->heard; }

static float ticks_between(moment from, moment to) {
    return (float)(int64_t)(to.tick - from.tick) + (to.fraction - from.fraction);
}

static moment moment_less(moment from, float ticks) {
    const float whole = ceilf(ticks - from.fraction);
    if (whole <= 0) return (moment){from.tick, from.fraction - ticks};
    if ((rtk_tick)whole > from.tick) return (moment){0, 0};
    return (moment){from.tick - (rtk_tick)whole, from.fraction + whole - ticks};
}

static uint32_t ticks_in(const rtk_world *world, float seconds) { return (uint32_t)(seconds / world->dt) + 1; }

/* From the origin to the middle of the ball that stands for it. A character's is at its feet. */
static rtk_vec3 ball_arm(const entity *subject, rtk_quat rotation) {
    const rtk_character_def *character = subject->blueprint.def.character;
    if (!character) return centre_offset(subject, rotation);
    return quat_rotate(rotation, vec3(0, -subject->blueprint.def.shape.half_height - character->float_height, 0));
}

static void begin_path(coast_path *self, const rtk_world *world, const entity *subject, const version *from) {
    estimate found;
    *self = (coast_path){.is_known = true, .from = from->tick, .moves = estimate_at(world, subject, from, &found)};
    if (!self->moves) return;
    const rtk_motion *start = &version_record(from)->motion;
    self->patience = ticks_in(world, float_clamp(2 * found.gap_seconds, PATIENCE_SECONDS, LONGEST_SECONDS));
    self->flight = trajectory_begin(world, subject, found.forces);
    self->before = self->after = (trajectory_ball){vec3_add(start->position, ball_arm(subject, start->rotation)),
                                                   vec3_limit(found.velocity, GRID_MAX_SPEED), found.spin, vec3_zero()};
}

/* With no physics there is no static world to ask, so a body comes down no lower than where it last rested. */
static void guess_ground(trajectory *flight, const rtk_world *world, const entity *subject, rtk_vec3 centre) {
    const coast_state *state = state_of(subject);
    const rtk_vec3 up = bodies_up(world_bodies(world));
    const float height = vec3_dot(state->rested_at, up);
    if (state->has_rested && height < vec3_dot(centre, up) + flight->radius)
        flight->planes[flight->plane_count++] = (trajectory_plane){up, height, flight->forces.friction, 0};
}

/* Readies the next `ticks` of a path: slows or ends one that has gone on too long, and finds the planes in its way. */
static void look_ahead(coast_path *self, rtk_world *world, const entity *subject, const record *state, uint32_t ticks) {
    trajectory_forces *forces = &self->flight.forces;
    const bool falls = !vec3_is_zero(forces->gravity);
    if (self->ticks >= self->patience && (!falls || (forces->friction == 0 && self->flight.plane_count > 0))) {
        forces->damping = float_max(forces->damping, GIVING_UP_DAMPING);
        forces->angular_damping = float_max(forces->angular_damping, GIVING_UP_DAMPING);
    }
    const bool is_slow = vec3_length(self->after.velocity) + vec3_length(self->after.spin) < RESTING_SPEED;
    self->has_ended = (is_slow && (!falls || self->flight.plane_count > 0)) ||
                      self->ticks >= ticks_in(world, LONGEST_SECONDS) || !grid_holds_position(self->after.centre);
    self->flight.plane_count = 0;
    if (self->has_ended || record_body_type(state) != RTK_BODY_DYNAMIC) return;
    if (world_bodies(world)->backend.cast)
        (void)trajectory_look_ahead(&self->flight, world, subject, self->after, ticks);
    else if (falls)
        guess_ground(&self->flight, world, subject, self->after.centre);
}

/* The path from a record, brought to the tick that ends at `ticks`; null when the body wasn't moving. */
static coast_path *path_from(rtk_world *world, const entity *subject, const version *from, uint32_t ticks) {
    coast_path *self = &state_of(subject)->path;
    if (!self->is_known || self->from != from->tick) {
        begin_path(self, world, subject, from);
    } else if (ticks < self->ticks) {
        const coast_path was = *self;
        begin_path(self, world, subject, from);
        self->missed_at = was.missed_at;
        self->miss = was.miss;
    }
    if (!self->moves) return NULL;
    const uint32_t stride = ticks_in(world, LOOK_AHEAD_SECONDS);
    while (self->ticks < ticks && !self->has_ended) {
        if (self->ticks % stride == 0) look_ahead(self, world, subject, version_record(from), stride);
        self->before = self->after;
        if (!self->has_ended) self->after = trajectory_advance(&self->flight, self->after, 1);
        self->ticks++;
    }
    return self;
}

static bool extrapolate_from(rtk_world *world, const entity *subject, const version *from, moment when,
                             rtk_motion *motion) {
    const rtk_tick most = ticks_in(world, 2 * LONGEST_SECONDS), age = when.tick - from->tick;
    const coast_path *path = path_from(world, subject, from, (uint32_t)(age < most ? age : most) + 1);
    if (!path) return false;
    const trajectory_ball *before = &path->before, *after = &path->after;
    const rtk_vec3 turned = vec3_lerp(before->turned, after->turned, when.fraction);
    const rtk_quat start = version_record(from)->motion.rotation;
    motion->rotation = vec3_is_zero(turned) ? start : quat_turn(start, turned);
    motion->position =
        vec3_sub(vec3_lerp(before->centre, after->centre, when.fraction), ball_arm(subject, motion->rotation));
    motion->velocity = path->has_ended ? vec3_zero() : after->velocity;
    motion->angular_velocity = path->has_ended ? vec3_zero() : after->spin;
    return true;
}

/* What the records alone give. */
static rtk_motion blended(const rtk_world *world, const entity *subject, moment when) {
    rtk_motion motion = version_record(subject->received.oldest)->motion;
    (void)timeline_sample(&subject->received, when.tick, when.fraction, world->dt, &motion);
    const version *from = timeline_version_at(&subject->received, when.tick);
    if (from && version_record(from)->detail != DETAIL_FORECAST)
        motion.velocity =
            vec3_add(motion.velocity, vec3_cross(motion.angular_velocity, centre_offset(subject, motion.rotation)));
    return motion;
}

/* A body that was falling is extrapolated as if no more were known, and what that misses the next record by is spread
 * over the way. So it lands and bounces when it did, which no curve through the two records would. */
static bool fly_between(rtk_world *world, const entity *subject, const version *from, moment when, rtk_motion *motion) {
    const version *to = from->newer;
    const coast_path *known = &state_of(subject)->path;
    if (!known->is_known || known->from != from->tick) (void)path_from(world, subject, from, 0);
    coast_path *path = &state_of(subject)->path;
    if (!path->moves || vec3_is_zero(path->flight.forces.gravity)) return false;
    rtk_motion flown;
    if (path->missed_at != to->tick && extrapolate_from(world, subject, from, (moment){to->tick, 0}, &flown)) {
        path->miss = vec3_sub(version_record(to)->motion.position, flown.position);
        path->missed_at = to->tick;
    }
    if (!extrapolate_from(world, subject, from, when, &flown)) return false;
    const float ticks = (float)(to->tick - from->tick);
    motion->position =
        vec3_add_scaled(flown.position, path->miss, ticks_between((moment){from->tick, 0}, when) / ticks);
    motion->velocity = vec3_add_scaled(flown.velocity, path->miss, 1 / (ticks * world->dt));
    return true;
}

/* A body that was borne, and is falling by the next record, was thrown up or went over an edge. */
static bool take_off(rtk_world *world, const entity *subject, const version *from, moment when, rtk_motion *motion) {
    const version *to = from->newer;
    estimate found;
    if (!estimate_at(world, subject, to, &found) || vec3_is_zero(found.forces.gravity)) return false;
    const moment start = {version_span_start(from), 0};
    const float seconds = (float)(to->tick - start.tick) * world->dt, gone = ticks_between(start, when) * world->dt;
    const rtk_vec3 weight = found.forces.gravity;
    const rtk_vec3 way = vec3_sub(version_record(to)->motion.position, version_record(from)->motion.position);
    const float free_drop = vec3_dot(weight, weight) * seconds * seconds / 2, drop = vec3_dot(way, weight);
    /* The curve is flattened where a full one would make a hop of what was only a tilt or a drop. */
    const rtk_vec3 pull = vec3_scale(weight, float_min(fabsf(drop) / free_drop, 1));
    motion->position = vec3_add_scaled(motion->position, pull, -gone * (seconds - gone) / 2);
    motion->velocity = vec3_add_scaled(motion->velocity, pull, gone - seconds / 2);
    return true;
}

static bool is_placed_by_records(const record *state) {
    return record_has(state, SLOT_PARENT) || record_view(state) == RTK_VIEW_SNAP;
}

/* The motion by the records that have been taken in. False when it is their plain blend; `motion` may then be changed.
 */
static bool on_path(rtk_world *world, const entity *subject, moment when, rtk_motion *motion) {
    const coast_state *state = state_of(subject);
    const version *from = timeline_version_at(&subject->received, when.tick < state->heard ? when.tick : state->heard);
    if (!from || is_placed_by_records(version_record(from))) return false;
    if (from->tick == state->heard) {
        if (!state->has_stopped && extrapolate_from(world, subject, from, when, motion)) return true;
        *motion = version_record(from)->motion;
        return from->newer != NULL;
    }
    const version *to = from->newer;
    if (!to) return false;
    const rtk_tick start = version_span_start(from);
    if (when.tick < start || (float)(to->tick - start) * world->dt <= FAR_APART_SECONDS ||
        is_placed_by_records(version_record(to)))
        return false;
    const bool went_on = start == from->tick;
    if (record_teleports(version_record(from)) != record_teleports(version_record(to)))
        return went_on && extrapolate_from(world, subject, from, when, motion);
    *motion = blended(world, subject, when);
    return (went_on && fly_between(world, subject, from, when, motion)) || take_off(world, subject, from, when, motion);
}

static rtk_motion path_motion(rtk_world *world, const entity *subject, moment when) {
    rtk_motion motion;
    return on_path(world, subject, when, &motion) ? motion : blended(world, subject, when);
}

/* What is left of `gap` after `seconds`: it closes at `speed`, and exponentially once that is slower. Nothing in this
 * depends on when the gap arose, so records that keep adding to it don't hold it open. */
static rtk_vec3 closed(rtk_vec3 gap, float speed, float fade_seconds, float seconds, rtk_vec3 *velocity) {
    const float length = vec3_length(gap), knee = float_min(speed * fade_seconds, length);
    if (length == 0) return gap;
    const float fading = seconds - (length - knee) / speed;
    const float left = fading <= 0 ? length - speed * seconds : knee * (float)rtk_exp((double)(-fading / fade_seconds));
    if (left < INVISIBLE) return vec3_zero();
    *velocity = vec3_add_scaled(*velocity, gap, -float_min(speed, left / fade_seconds) / length);
    return vec3_scale(gap, left / length);
}

static float lag_at(const coast_offset *self, moment when) {
    return float_max(self->lag_ticks - CATCHING_UP * float_max(ticks_between(self->since, when), 0), 0);
}

static bool applies(const coast_offset *self, const entity *subject, moment when) {
    const record *state = self->is_active ? timeline_at(&subject->received, when.tick) : NULL;
    return state && record_teleports(state) == self->teleports && !is_placed_by_records(state);
}

static rtk_motion lagged_motion(rtk_world *world, const entity *subject, moment when, float lag) {
    rtk_motion motion = path_motion(world, subject, moment_less(when, lag));
    if (lag == 0) return motion;
    motion.velocity = vec3_scale(motion.velocity, 1 + CATCHING_UP);
    motion.angular_velocity = vec3_scale(motion.angular_velocity, 1 + CATCHING_UP);
    return motion;
}

/* False when nothing is left of it. */
static bool add_offset(const coast_offset *self, const rtk_world *world, moment when, rtk_motion *motion) {
    const float seconds = float_max(ticks_between(self->since, when), 0) * world->dt;
    rtk_vec3 closing = vec3_zero();
    rtk_vec3 shift = closed(self->shift, self->speed, self->fade_seconds, seconds, &closing);
    const rtk_vec3 turn = closed(self->turn, self->spin, self->fade_seconds, seconds, &motion->angular_velocity);
    const bool is_left = !vec3_is_zero(shift) || !vec3_is_zero(turn);
    motion->velocity = vec3_add(motion->velocity, closing);
    if (self->has_floor) {
        const rtk_vec3 up = bodies_up(world_bodies(world));
        const float height = vec3_dot(motion->position, up);
        const float sunk = float_min(self->floor, height) - height - vec3_dot(shift, up);
        if (sunk > 0) shift = vec3_add_scaled(shift, up, sunk);
        if (sunk > 0 && height >= self->floor)
            motion->velocity = vec3_add_scaled(motion->velocity, up, -vec3_dot(motion->velocity, up));
    }
    motion->position = vec3_add(motion->position, shift);
    if (!vec3_is_zero(turn)) motion->rotation = quat_turn(motion->rotation, turn);
    return is_left;
}

bool coast_motion(rtk_world *world, const entity *subject, moment when, rtk_motion *motion) {
    if (!subject->received.newest || subject->blueprint.def.placeless) return false;
    coast_offset *offset = &state_of(subject)->offset;
    rtk_motion found;
    if (applies(offset, subject, when)) {
        const float lag = lag_at(offset, when);
        found = lagged_motion(world, subject, when, lag);
        offset->is_active = add_offset(offset, world, when, &found) || lag > 0;
    } else if (!on_path(world, subject, when, &found)) {
        return false;
    }
    *motion = found;
    return true;
}

/* The lag that puts a body back at the start of a move that it has only now been heard to make; 0 for none. */
static float lag_of_late_start(rtk_world *world, const entity *subject, rtk_tick rested, moment when,
                               rtk_vec3 drawn_at) {
    const version *from = timeline_version_at(&subject->received, rested);
    if (!from || !from->newer || record_body_type(version_record(from)) == RTK_BODY_NONE ||
        vec3_distance(path_motion(world, subject, when).position, drawn_at) < LATE_START_METRES)
        return 0;
    const float most = float_min(MOST_LAG_SECONDS / world->dt, (float)world->history_ticks / 2);
    return float_clamp(ticks_between((moment){version_span_start(from), 0}, when), 0, most);
}

/* A body that is drawn below its path would else come down into the ground ahead of it. */
static void find_floor(coast_offset *self, rtk_world *world, const entity *subject, const rtk_motion *on) {
    const rtk_vec3 up = bodies_up(world_bodies(world)), arm = ball_arm(subject, on->rotation),
                   centre = vec3_add(on->position, arm);
    trajectory probe = trajectory_begin(world, subject, (trajectory_forces){0});
    if (vec3_dot(self->shift, up) > -probe.radius / 8 || record_body_type(subject->state) != RTK_BODY_DYNAMIC ||
        !trajectory_find_plane(&probe, world, subject, centre, vec3_add_scaled(centre, up, -FLOOR_SEARCH_METRES)))
        return;
    const trajectory_plane *ground = &probe.planes[0];
    const float slope = vec3_dot(ground->normal, up);
    if (slope < 0.5f) return;
    const float drop = (vec3_dot(centre, ground->normal) - ground->offset) / slope;
    self->has_floor = true;
    self->floor = vec3_dot(on->position, up) - float_max(drop, -vec3_dot(self->shift, up));
}

static float closing_speed(rtk_vec3 gap, rtk_vec3 velocity) {
    return float_max(float_max(LEAST_CLOSING, CATCHING_UP * vec3_length(velocity)),
                     vec3_length(gap) / MOST_CLOSING_SECONDS);
}

/* Starts the offset that keeps the body at `was`, where it was drawn, now that its path runs elsewhere. */
static void start_offset(rtk_world *world, const entity *subject, moment when, float lag, const rtk_motion *was,
                         coast_smoothing smoothing) {
    coast_offset *self = &state_of(subject)->offset;
    const rtk_motion on = lagged_motion(world, subject, when, lag);
    const rtk_vec3 shift = vec3_sub(was->position, on.position);
    const rtk_vec3 turn =
        quat_equal(was->rotation, on.rotation) ? vec3_zero() : quat_difference(was->rotation, on.rotation);
    /* An offset that is closing keeps its speed, or each new record would stretch the time that it takes. */
    const float speed =
        float_max(closing_speed(shift, on.velocity), self->is_active && vec3_length(shift) > 1 ? self->speed : 0);
    *self =
        (coast_offset){.is_active = smoothing.half_life_seconds > 0 && vec3_length(shift) <= smoothing.snap_distance,
                       .since = when,
                       .teleports = record_teleports(timeline_at(&subject->received, when.tick)),
                       .lag_ticks = lag,
                       .shift = shift,
                       .turn = turn,
                       .speed = speed,
                       .spin = closing_speed(turn, on.angular_velocity),
                       .fade_seconds = smoothing.half_life_seconds / 0.693f};
    if (self->is_active) find_floor(self, world, subject, &on);
}

static void hear_newest(coast_state *self, const entity *subject) {
    const version *newest = subject->received.newest;
    const record *state = version_record(newest);
    self->heard = newest->tick;
    self->has_stopped = subject->stopped_at == newest->tick;
    if (!state->asleep || record_has(state, SLOT_PARENT)) return;
    self->has_rested = true;
    self->rested_at = vec3_add(state->motion.position, ball_arm(subject, state->motion.rotation));
}

void coast_take_in(rtk_world *world, entity *subject, const moment *drawn, coast_smoothing smoothing) {
    coast_state *self = state_of(subject);
    if (!drawn) self->offset.is_active = self->path.is_known = false;
    const float lag = drawn && applies(&self->offset, subject, *drawn) ? lag_at(&self->offset, *drawn) : 0;
    const bool was_late = drawn && !subject->blueprint.def.placeless && moment_less(*drawn, lag).tick >= self->heard;
    const version *stale = was_late ? timeline_version_at(&subject->received, self->heard) : NULL;
    if (!stale || is_placed_by_records(version_record(stale))) {
        hear_newest(self, subject);
        return;
    }
    rtk_motion was = version_record(stale)->motion;
    (void)coast_motion(world, subject, *drawn, &was);
    hear_newest(self, subject);

    const record *current = timeline_at(&subject->received, drawn->tick);
    if (record_teleports(current) != record_teleports(version_record(stale)) || is_placed_by_records(current)) return;
    const bool had_rested = vec3_equal(was.position, version_record(stale)->motion.position);
    const float start_lag = had_rested ? lag_of_late_start(world, subject, stale->tick, *drawn, was.position) : 0;
    start_offset(world, subject, *drawn, start_lag > 0 ? start_lag : lag, &was, smoothing);
}
