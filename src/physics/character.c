/* One tick of a character. It sets velocities, by rules that are exact for any tick length, so neither the mass nor
 * the tick rate changes how it moves. The backend applies no gravity to it. */
#include "physics/controller.h"

#include "physics/footing.h"
#include "physics/water.h"
#include "world/grid.h"

static const float RESTING_RADIANS = 0.002f;
static const float SLIP_SPEED = 1.5f; /* At which it leaves another character's head. */

/* The part of a change that one tick makes, when 90% of it takes `seconds`. */
static float approach(float dt, float seconds) { return 1 - (float)rtk_exp((double)(-2.302585f * dt / seconds)); }

static rtk_vec3 asked_velocity(const character_tick *self) {
    float speed = self->input.run ? self->def->run_speed : self->def->walk_speed;
    if (character_is_crouched(self->subject)) speed = float_min(self->def->crouch_speed, self->def->walk_speed);
    return vec3_scale(level(vec3_limit(self->input.direction, 1), self->up), speed);
}

static rtk_vec3 wanted_velocity(const character_tick *self, bool standing) {
    rtk_vec3 wanted = asked_velocity(self);
    if (standing && self->confined)
        wanted = vec3_scale(self->way, vec3_dot(wanted, self->way));
    else
        wanted = vec3_add_scaled(wanted, self->steep_away, float_max(0, -vec3_dot(wanted, self->steep_away)));
    const float flat = vec3_length(wanted);
    if (!standing || flat < 1e-6f) return wanted;
    const float slope = climb_for(self, wanted) / flat;
    return vec3_scale(wanted, 1 / sqrtf(1 + slope * slope));
}

/* A body on the grid moves by whole steps of it, so what rounding takes from a platform's travel is made up later. */
static void take_ground_velocity(character_tick *self) {
    rtk_character_state *state = &self->state;
    rtk_vec3 travel = self->ground_travel;
    if (self->ground_moves && entity_is_on_grid(self->subject) && !ground_is_dynamic(&self->footing)) {
        const rtk_vec3 owed = vec3_add(travel, state->ground_lag);
        travel = grid_snap(&(rtk_motion){.position = owed, .rotation = quat_identity()}).position;
        state->ground_lag = vec3_sub(owed, travel);
    } else if (!self->ground_moves) {
        state->ground_lag = vec3_zero();
    }
    state->ground_velocity = vec3_scale(travel, 1 / self->dt);
}

/* A critically damped spring, solved implicitly, with a stop half-way down the room under the capsule. A landing goes
 * no lower, and stairs that would outrun the spring lift it as fast as it runs, so the capsule clears their edges. */
static float spring_speed(const character_tick *self, float speed, float level_speed) {
    const float rate = 2 * (float)PI * self->def->spring_hz, swing = 1 + rate * self->dt;
    const float sprung = (speed - rate * rate * self->gap * self->dt) / (swing * swing);
    if (fabsf(sprung) < STOP_SPEED && fabsf(self->gap) < 0.1f * RESTING_METRES) return 0;
    const float room = self->gap + 0.5f * self->def->float_height * self->scale;
    return float_max(sprung, float_min(-room / self->dt, level_speed));
}

/* The most that its feet can change its velocity in a tick, to stay with a dynamic body. */
static float grip_speed(const character_tick *self) {
    return self->def->grip * ground_traction(&self->footing) * self->gravity * self->dt;
}

/* The part of a change of speed that its feet make in this tick. */
static float stride_share(const character_tick *self) {
    return approach(self->dt * ground_traction(&self->footing), self->def->accelerate_seconds);
}

/* Slippery ground holds it only on a gentler slope. This is the level speed that it gains down a steeper one. */
static rtk_vec3 slide(const character_tick *self) {
    const float traction = ground_traction(&self->footing);
    if (traction == 1 || self->confined) return vec3_zero();
    const rtk_vec3 downhill = level(self->footing.normal, self->up);
    const float sine = vec3_length(downhill), cosine = vec3_dot(self->footing.normal, self->up);
    const float held = traction * sqrtf(1 - self->least_upness * self->least_upness) / self->least_upness;
    const float pull = sine - held * cosine;
    return pull > RESTING_RADIANS ? vec3_scale(downhill, self->gravity * self->dt * pull * cosine / sine) : vec3_zero();
}

/* Gives it the ground's change of velocity: all of a platform's, and as much of a dynamic or slippery one's as it has
 * grip for. It has to catch up with the rest, as with what it has just landed on. Returns what it was given. */
static rtk_vec3 follow_ground(character_tick *self) {
    rtk_character_state *state = &self->state;
    const rtk_vec3 before = state->asleep ? vec3_zero() : state->ground_velocity;
    take_ground_velocity(self);
    if (!state->on_ground) return vec3_zero();
    const rtk_vec3 change = vec3_sub(state->ground_velocity, before);
    if (!ground_is_dynamic(&self->footing) && ground_traction(&self->footing) == 1) return change;
    const rtk_vec3 gripped = vec3_limit(level(change, self->up), grip_speed(self));
    return ground_is_dynamic(&self->footing) ? gripped : vec3_add_scaled(gripped, self->up, vec3_dot(change, self->up));
}

/* `carried` is what follow_ground gave. */
static void walk(character_tick *self, rtk_vec3 carried) {
    rtk_character_state *state = &self->state;
    const rtk_vec3 own = vec3_add(vec3_sub(state->motion.velocity, state->ground_velocity), carried);
    const rtk_vec3 wanted = wanted_velocity(self, true);
    rtk_vec3 along = vec3_lerp(level(own, self->up), wanted, stride_share(self));
    const rtk_vec3 slid = slide(self);
    if (!vec3_is_zero(slid))
        along = vec3_add(along, slid);
    else if (vec3_is_zero(wanted) && vec3_length(along) < STOP_SPEED)
        along = vec3_zero();

    state->lift =
        spring_speed(self, vec3_dot(own, self->up) - climb_for(self, own), vec3_length(along)) + climb_for(self, along);
    state->motion.velocity = vec3_add(state->ground_velocity, vec3_add_scaled(along, self->up, state->lift));
    state->on_ground = true;
}

static void take_off(character_tick *self) {
    rtk_character_state *state = &self->state;
    const float rising = vec3_dot(state->ground_velocity, self->up) + self->def->jump_speed;
    rtk_vec3 along = level(state->motion.velocity, self->up);
    /* Steep sides leave no room for a run-up, so it pushes off at the speed that one would have given. */
    if (self->confined || (self->faces_slope && vec3_dot(self->input.direction, self->steep_away) < 0))
        along = vec3_add(level(state->ground_velocity, self->up), asked_velocity(self));
    state->motion.velocity = vec3_add_scaled(along, self->up, rising);
    state->jump_active = true;
    state->jump_elapsed = 0;
    state->can_jump = state->on_ground = false;
}

/* How long gravity acts in this tick. A tick moves at the speed of its middle, which keeps the height of a jump the
 * same at any tick rate. */
static float advance_jump(character_tick *self, float rising) {
    rtk_character_state *state = &self->state;
    if (!state->jump_active) return self->dt;
    const float past_window = state->jump_elapsed + 0.5f * self->dt - self->def->jump_seconds;
    state->jump_elapsed += self->dt;
    state->jump_active = past_window < 0 && rising > 0;
    return float_clamp(past_window, 0, self->dt);
}

static void fly(character_tick *self) {
    const rtk_character_def *def = self->def;
    rtk_character_state *state = &self->state;
    const rtk_vec3 wanted = vec3_add(wanted_velocity(self, false), level(state->ground_velocity, self->up));
    rtk_vec3 along = vec3_lerp(level(state->motion.velocity, self->up), wanted,
                               approach(self->dt * def->air_control, def->accelerate_seconds));
    if (!vec3_is_zero(self->slip_away))
        along = vec3_add_scaled(along, self->slip_away, float_max(0, SLIP_SPEED - vec3_dot(along, self->slip_away)));
    const float before = vec3_dot(state->motion.velocity, self->up);
    float rising = before - self->gravity * advance_jump(self, before);
    if (rising < 0) rising += (def->fall_gravity - 1) * (rising - float_min(before, 0));
    rising = float_max(rising, float_min(before, -def->max_fall_speed));
    state->motion.velocity = vec3_add_scaled(along, self->up, rising);
    state->on_ground = false;
    state->lift = 0;
    state->ground_lag = vec3_zero();
}

/* The rotation vector from one unit vector to another; about `axis` when they are opposite. */
static rtk_vec3 arc_between(rtk_vec3 from, rtk_vec3 to, rtk_vec3 axis) {
    const rtk_vec3 across = vec3_cross(from, to);
    const float sine = vec3_length(across), cosine = vec3_dot(from, to);
    if (sine < RESTING_RADIANS && cosine > 0) return vec3_zero();
    return vec3_scale(sine < RESTING_RADIANS ? axis : vec3_scale(across, 1 / sine),
                      (float)rtk_atan2((double)sine, (double)cosine));
}

static rtk_quat turned(const character_tick *self, bool standing) {
    rtk_quat rotation = self->state.motion.rotation;
    const rtk_vec3 own_up = quat_rotate(rotation, vec3(0, 1, 0)), facing = quat_rotate(rotation, vec3(0, 0, -1));
    const rtk_vec3 aim = vec3_is_zero(self->input.forward) ? self->input.direction : self->input.forward;
    const rtk_vec3 wanted = vec3_normalize_or(level(aim, own_up), vec3_zero());
    rtk_vec3 yaw = vec3_zero();
    if (!vec3_is_zero(wanted))
        yaw =
            vec3_limit(arc_between(facing, wanted, own_up), self->def->turn_speed_deg * RADIANS_PER_DEGREE * self->dt);
    else if (standing && self->ground_moves)
        yaw = vec3_scale(own_up, vec3_dot(rtk_quat_to_vector(self->ground_turn), own_up));
    if (!vec3_is_zero(yaw)) rotation = quat_turn(rotation, yaw);

    const rtk_vec3 tilt = arc_between(own_up, self->up, facing);
    if (vec3_is_zero(tilt)) return rotation;
    const float angle = vec3_length(tilt);
    const float part = float_max(approach(self->dt, self->def->upright_seconds), RESTING_RADIANS / angle);
    return quat_turn(rotation, vec3_scale(tilt, float_min(part, 1)));
}

static character_tick begin_tick(bodies *physics, entity *subject) {
    const rtk_world *world = physics->world;
    const rtk_vec3 scale = record_scale(subject->state, world->schema);
    character_tick self = {.physics = physics,
                           .subject = subject,
                           .def = subject->blueprint.def.character,
                           .state = character_load(world, subject),
                           .dt = world->dt,
                           .scale = scale.y,
                           .radius = capsule_scaled_radius(&subject->blueprint.def.shape, scale)};
    if (controller_has_input(world, subject)) self.input = entity_body(subject)->input.character;
    const rtk_vec3 gravity = vec3_is_zero(self.state.gravity)
                                 ? vec3_scale(physics->gravity, subject->blueprint.def.gravity_scale)
                                 : self.state.gravity;
    self.gravity = vec3_length(gravity);
    self.up = self.gravity > 1e-6f ? vec3_div(gravity, vec3(-self.gravity, -self.gravity, -self.gravity))
                                   : quat_rotate(self.state.motion.rotation, vec3(0, 1, 0));
    self.least_upness = (float)rtk_cos((double)(self.def->max_slope_deg * RADIANS_PER_DEGREE)) - 1e-4f;
    return self;
}

/* Whether the ground gives a resting character a reason to be awake. */
static bool is_disturbed(const character_tick *self, bool standing) {
    if (!standing) return self->state.on_ground || !vec3_is_zero(self->slip_away);
    const float least_speed = ground_is_dynamic(&self->footing) ? self->physics->sleep_speed : 0;
    return fabsf(self->gap) > RESTING_METRES || vec3_length(ground_velocity(self)) > least_speed ||
           !vec3_is_zero(slide(self));
}

/* The capsule meets a low crate at its top edge, which tips it and then presses it into the floor. A level push
 * through the crate's centre slides it on, toward the speed that the character wants and never past it. */
static void shove_obstacle(const character_tick *self) {
    ground at = self->obstacle;
    if (!at.body || at.body == self->footing.body) return;
    const rtk_vec3 toward =
        vec3_normalize_or(level(vec3_sub(at.point, self->state.motion.position), self->up), vec3_zero());
    const float wanted = vec3_dot(wanted_velocity(self, true), toward);
    const rtk_vec3 moving = vec3_sub(at.body->state->motion.velocity, self->state.ground_velocity);
    const float shortfall = wanted - float_max(0, vec3_dot(moving, toward));
    if (shortfall <= 0) return;
    const float share = float_min(1, entity_body(at.body)->mass / entity_body(self->subject)->mass);
    const float gain = share * shortfall * stride_share(self);
    at.point = pose_centre(at.body);
    ground_press(self->physics, self->subject, &at,
                 &(ground_load){.weight = vec3_scale(toward, gain / self->dt), .wakes = true});
}

void character_step(bodies *physics, entity *subject) {
    stance_step(physics, subject);
    character_tick self = begin_tick(physics, subject);
    rtk_character_state *state = &self.state;
    const rtk_motion before = state->motion;
    const bool has_ground = footing_find(&self);
    swim water;
    const bool swims = swim_find(&self, has_ground, &water), standing = has_ground && !swims;
    if (!self.input.jump) state->can_jump = true;
    const bool jumps =
        (swims ? swim_allows_jump(&water) : standing) && self.input.jump && state->can_jump && self.def->jump_speed > 0;
    /* It stays awake with the body that carries it, however slowly, but is no reason for that body to stay awake. */
    const bool rides = standing && self.ground_moves && ground_is_dynamic(&self.footing);
    const rtk_quat rotation = turned(&self, standing);
    const bool active = jumps || !vec3_is_zero(self.input.direction) || is_disturbed(&self, standing) ||
                        (swims && swim_disturbs(&water)) ||
                        !quat_equal(before.rotation, rides ? turned(&self, false) : rotation);
    state->motion.rotation = rotation;

    rtk_vec3 carried = vec3_zero();
    if (active || rides || !state->asleep) {
        if (standing) {
            carried = follow_ground(&self);
            walk(&self, carried);
        }
        if (swims) swim_stroke(&self, &water, level(vec3_limit(self.input.direction, 1), self.up));
        if (jumps) take_off(&self);
        if (jumps || (!standing && !swims)) fly(&self);
        state->motion.velocity = vec3_limit(state->motion.velocity, GRID_MAX_SPEED);
        uint16_t rest_ticks = active ? 0 : (uint16_t)state->rest_ticks;
        if (rides && rest_ticks > self.footing.body->state->rest_ticks)
            rest_ticks = self.footing.body->state->rest_ticks;
        world_set_motion(physics->world, subject, &state->motion, false, rest_ticks);
    }
    const character_words words = character_pack(physics->world, state);
    world_store_slot(physics->world, subject, SLOT_CHARACTER, &words);
    if (!standing) return;
    if (ground_is_dynamic(&self.footing) && state->on_ground)
        riding_begin(subject, &self.footing, self.carried_point, self.ground_travel, self.up,
                     grip_speed(&self) * self.dt);
    /* Being carried pushes nothing back: on a light body, that push would come a tick late and shake it. */
    const rtk_vec3 gained = vec3_sub(vec3_sub(state->motion.velocity, before.velocity), carried);
    const ground_load load = {vec3_scale(self.up, -self.gravity), vec3_scale(gained, -1 / self.dt), active};
    ground_press(physics, subject, &self.footing, &load);
    shove_obstacle(&self);
}
