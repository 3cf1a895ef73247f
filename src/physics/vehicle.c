/* One tick of a vehicle. Springs, tyres, engine and brakes are impulses with limits, solved together on a copy of
 * the chassis's velocity, which is stable at any tick rate. All is per kilogram of the vehicle. */
#include "physics/controller.h"

enum { SOLVER_PASSES = 8 };
static const float WHEELS_INERTIA = 0.1f; /* Of all the wheels' spin, as a part of the vehicle's mass. */
static const float CREEP_SPEED = 0.5f;    /* Below it, a vehicle parks, or changes between forward and reverse. */
static const float SHIFT_UP_REVS = 0.9f, SHIFT_DOWN_REVS = 0.7f;

/* One direction in which the ground pushes the chassis. */
typedef struct push_axis {
    rtk_vec3 direction, lever;
    rtk_vec3 move, turn; /* What a unit impulse does to the chassis. */
    float yield;         /* And to the speed along this axis. */
    float ground_speed;
    float impulse;
} push_axis;

typedef struct wheel {
    bool on_ground, ground_moves;
    ground under;
    float squeeze; /* Of the spring, in metres. */
    push_axis spring, roll, side;
    float speed;                                   /* Of the tread. */
    float motor_speed, motor_limit, motor_impulse; /* The engine or a brake pulls the tread toward a speed. */
} wheel;

typedef struct ride {
    bodies *physics;
    entity *subject;
    const rtk_vehicle_def *def;
    rtk_vehicle_input input;
    rtk_vehicle_state state;
    float dt;
    rtk_vec3 gravity, centre, up, forward;
    float speed; /* Forward, over the ground. */
    float grip, stiffness, damping, wheel_mass;
    rtk_vec3 velocity, spin;
    wheel wheels[RTK_MAX_WHEELS];
} ride;

/* The change of spin from an angular impulse, which is per kilogram. */
static rtk_vec3 spin_from(const ride *self, rtk_vec3 impulse) {
    const body_slot *slot = entity_body(self->subject);
    const uint32_t locks = self->subject->blueprint.def.locks >> 3;
    const rtk_quat axes = quat_mul(self->state.motion.rotation, slot->inertia.principal_axes);
    const rtk_vec3 local =
        vec3_mul(quat_rotate(quat_inverse(axes), unlocked(impulse, locks)), slot->inertia.inverse_inertia);
    return unlocked(quat_rotate(axes, vec3_scale(local, slot->mass)), locks);
}

static push_axis make_axis(const ride *self, rtk_vec3 arm, rtk_vec3 direction, rtk_vec3 ground_velocity) {
    const uint32_t locks = self->subject->blueprint.def.locks;
    push_axis axis = {.direction = direction,
                      .lever = unlocked(vec3_cross(arm, direction), locks >> 3),
                      .move = unlocked(direction, locks),
                      .ground_speed = vec3_dot(ground_velocity, direction)};
    axis.turn = spin_from(self, axis.lever);
    axis.yield = float_max(vec3_dot(axis.move, direction) + vec3_dot(axis.turn, axis.lever), 1e-3f);
    return axis;
}

static float speed_along(const ride *self, const push_axis *axis) {
    return vec3_dot(self->velocity, axis->direction) + vec3_dot(self->spin, axis->lever) - axis->ground_speed;
}

static void set_impulse(ride *self, push_axis *axis, float impulse) {
    self->velocity = vec3_add_scaled(self->velocity, axis->move, impulse - axis->impulse);
    self->spin = vec3_add_scaled(self->spin, axis->turn, impulse - axis->impulse);
    axis->impulse = impulse;
}

static void place_wheel(ride *self, uint32_t index, float steer_angle) {
    wheel *each = &self->wheels[index];
    float drop;
    each->speed = self->state.wheel_speeds[index];
    each->on_ground = vehicle_find_ground(self->physics, self->subject, index, &each->under, &drop);
    if (!each->on_ground) return;
    each->squeeze = self->def->suspension_length * controller_scale(self->physics->world, self->subject) - drop;

    rtk_vec3 travel;
    rtk_quat turn;
    ground_travel(self->physics, &each->under, each->under.point, &travel, &turn);
    const rtk_vec3 moving = vec3_scale(travel, 1 / self->dt), normal = each->under.normal;
    each->ground_moves = vec3_length(moving) > (ground_is_dynamic(&each->under) ? self->physics->sleep_speed : 0);
    const float angle = -steer_angle * self->def->wheels[index].steer;
    const rtk_vec3 heading = quat_rotate(rtk_quat_from_vector(vec3_scale(self->up, angle)), self->forward);
    const rtk_vec3 side = vec3_normalize_or(vec3_cross(heading, normal), vec3_zero());
    const rtk_vec3 arm = vec3_sub(each->under.point, self->centre);
    const rtk_vec3 raised = vec3_add_scaled(arm, self->up, (self->def->body_roll - 1) * vec3_dot(arm, self->up));
    each->spring = make_axis(self, arm, normal, moving);
    each->roll = make_axis(self, raised, vec3_cross(normal, side), moving);
    each->side = make_axis(self, raised, side, moving);
}

static void place_wheels(ride *self) {
    /* The first wheel's tread gives the speed here as it does for drawing, even on a moving deck. */
    const float angle =
        vehicle_steer_angle(self->physics, self->subject, self->state.steering, self->state.wheel_speeds[0]);
    float ground_speed = 0, count = 0;
    self->state.wheels_on_ground = 0;
    for (uint32_t i = 0; i < self->def->wheel_count; i++) {
        place_wheel(self, i, angle);
        if (!self->wheels[i].on_ground) continue;
        self->state.wheels_on_ground |= 1U << i;
        ground_speed += self->wheels[i].roll.ground_speed;
        count++;
    }
    self->speed = vec3_dot(self->state.motion.velocity, self->forward) - ground_speed / float_max(count, 1);
}

/* The speed at full revs in a gear, from 1. */
static float gear_speed(const rtk_vehicle_def *def, int32_t gear) {
    return def->top_speed * def->gears[def->gear_count - 1] / def->gears[gear - 1];
}

static void change_gear(ride *self) {
    const rtk_vehicle_def *def = self->def;
    rtk_vehicle_state *state = &self->state;
    const int32_t gear = state->gear;
    state->shift_remaining = float_max(0, state->shift_remaining - self->dt);
    if (self->input.throttle < 0 && self->speed < CREEP_SPEED) {
        state->gear = -1;
    } else if (gear < 0) {
        if (self->input.throttle > 0 && self->speed > -CREEP_SPEED) state->gear = 1;
    } else if (gear < (int32_t)def->gear_count && self->speed > SHIFT_UP_REVS * gear_speed(def, gear)) {
        state->gear++;
        state->shift_remaining = def->shift_seconds;
    } else if (gear > 1 && self->speed < SHIFT_DOWN_REVS * gear_speed(def, gear - 1)) {
        state->gear--;
    }
}

static float engine_acceleration(const rtk_vehicle_def *def, int32_t gear, float speed) {
    const float at = float_clamp(fabsf(speed) / gear_speed(def, gear), 0, 0.9999f) * (RTK_ENGINE_CURVE_POINTS - 1);
    const int point = (int)at;
    const float *curve = def->engine_curve;
    const float torque = curve[point] + (curve[point + 1] - curve[point]) * (at - (float)point);
    return def->acceleration * torque * def->gears[gear - 1] / def->gears[0];
}

static void set_motors(ride *self) {
    const rtk_vehicle_def *def = self->def;
    const float way = self->state.gear < 0 ? -1 : 1, throttle = self->input.throttle * way;
    const int32_t gear = self->state.gear < 0 ? 1 : self->state.gear;
    const bool parks = throttle == 0 && fabsf(self->speed) < CREEP_SPEED;
    const float brake = parks ? 1 : float_max(self->input.brake, -throttle);
    const float engine =
        self->state.shift_remaining > 0.5f * self->dt ? 0 : engine_acceleration(def, gear, self->speed);
    float driven = 0;
    for (uint32_t i = 0; i < def->wheel_count; i++) driven += def->wheels[i].drive;

    for (uint32_t i = 0; i < def->wheel_count; i++) {
        wheel *each = &self->wheels[i];
        const float held = brake + (self->input.handbrake ? 2 * def->wheels[i].handbrake : 0);
        float force = 0;
        if (held > 0 || throttle <= 0) {
            force = (held * def->braking + def->rolling_drag) / (float)def->wheel_count;
        } else if (def->wheels[i].drive > 0) {
            each->motor_speed = way * gear_speed(def, gear);
            force = throttle * engine * def->wheels[i].drive / driven;
        }
        each->motor_limit = force * (1 + WHEELS_INERTIA) * self->dt;
    }
}

static void solve_spring(ride *self, wheel *each) {
    const float resistance = self->damping + self->stiffness * self->dt, softness = 1 / (resistance * self->dt);
    const float wanted = self->stiffness * each->squeeze / resistance;
    push_axis *axis = &each->spring;
    const float change = (wanted - speed_along(self, axis) - softness * axis->impulse) / (axis->yield + softness);
    set_impulse(self, axis, float_max(0, axis->impulse + change));
}

/* Sets the motor's impulse to suit the tyre's, and gives the speed of the tread after both. */
static float solve_motor(const ride *self, wheel *each, float tyre_impulse) {
    const float needed = (each->motor_speed - each->speed) * self->wheel_mass + tyre_impulse;
    each->motor_impulse = float_clamp(needed, -each->motor_limit, each->motor_limit);
    return each->speed + (each->motor_impulse - tyre_impulse) / self->wheel_mass;
}

/* Sideways force grows with the slip angle. With the force along the wheel, it stays within the friction circle. */
static void solve_tyre(ride *self, wheel *each) {
    const float limit = self->grip * ground_traction(&each->under) * each->spring.impulse;
    const float rolling = speed_along(self, &each->roll);
    push_axis *roll = &each->roll, *side = &each->side;
    /* First as if the motor could hold its speed; then with what it really gives. */
    solve_motor(self, each, roll->impulse + (each->motor_speed - rolling) / roll->yield);
    const float tread = each->speed + (each->motor_impulse - roll->impulse) / self->wheel_mass;
    const float along = roll->impulse + (tread - rolling) / (roll->yield + 1 / self->wheel_mass);
    const float softness = fabsf(rolling) * self->def->slip_angle_deg * RADIANS_PER_DEGREE / float_max(limit, 1e-9f);
    const float across =
        side->impulse - (speed_along(self, side) + softness * side->impulse) / (side->yield + softness);
    const float size = sqrtf(along * along + across * across), kept = size > limit ? limit / size : 1;
    set_impulse(self, roll, along * kept);
    set_impulse(self, side, across * kept);
}

static void solve(ride *self) {
    const uint32_t count = self->def->wheel_count;
    /* The backend adds gravity and forces later, such as a passenger's weight. The tyres must hold against them now,
     * or a parked vehicle would creep. */
    const body_slot *slot = entity_body(self->subject);
    const float per_force = slot->pushed_run == self->physics->world->run ? self->dt / slot->mass : 0;
    const rtk_vec3 fall = unlocked(vec3_add_scaled(vec3_scale(self->gravity, self->dt), slot->force, per_force),
                                   self->subject->blueprint.def.locks);
    const rtk_vec3 tip = spin_from(self, vec3_scale(slot->torque, per_force));
    self->velocity = vec3_add(self->state.motion.velocity, fall);
    self->spin = vec3_add(self->state.motion.angular_velocity, tip);
    for (uint32_t pass = 0; pass < SOLVER_PASSES; pass++) {
        /* Going back and forth favours neither side. */
        for (uint32_t i = 0; i < count; i++) {
            wheel *each = &self->wheels[pass % 2 ? count - 1 - i : i];
            if (each->on_ground) solve_spring(self, each);
        }
        for (uint32_t i = 0; i < count; i++) {
            wheel *each = &self->wheels[pass % 2 ? count - 1 - i : i];
            if (each->on_ground) solve_tyre(self, each);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        self->state.wheel_speeds[i] = solve_motor(self, &self->wheels[i], self->wheels[i].roll.impulse);
}

/* The wheels act as a force, not as a change of velocity. A backend may step a long tick in parts, and only a force
 * then balances gravity in each of them. */
static void push_chassis(const ride *self) {
    rtk_vec3 impulse = vec3_zero(), turning = vec3_zero();
    for (const wheel *each = self->wheels; each < self->wheels + self->def->wheel_count; each++) {
        const push_axis *const axes[] = {&each->spring, &each->roll, &each->side};
        for (size_t i = 0; i < COUNT_OF(axes); i++) {
            impulse = vec3_add_scaled(impulse, axes[i]->move, axes[i]->impulse);
            turning = vec3_add_scaled(turning, axes[i]->lever, axes[i]->impulse);
        }
    }
    const float to_force = entity_body(self->subject)->mass / self->dt;
    bodies_add_force(self->physics, self->subject, vec3_scale(impulse, to_force), vec3_scale(turning, to_force));
}

static void press_ground(const ride *self, bool wakes) {
    const rtk_vec3 weight = vec3_scale(self->gravity, 1 / (float)self->def->wheel_count);
    for (const wheel *each = self->wheels; each < self->wheels + self->def->wheel_count; each++) {
        if (!each->on_ground || !ground_is_dynamic(&each->under)) continue;
        rtk_vec3 pushed = vec3_scale(each->spring.direction, each->spring.impulse);
        pushed = vec3_add_scaled(pushed, each->roll.direction, each->roll.impulse);
        pushed = vec3_add_scaled(pushed, each->side.direction, each->side.impulse);
        const rtk_vec3 reaction = vec3_sub(vec3_scale(pushed, -1 / self->dt), weight);
        const ground_load load = {weight, self->subject->state->asleep ? vec3_zero() : reaction, wakes};
        ground_press(self->physics, self->subject, &each->under, &load);
    }
}

/* Whether the ground moves, or has sunk so that the springs no longer bear half of the weight. */
static bool is_disturbed(const ride *self) {
    float borne = 0;
    for (const wheel *each = self->wheels; each < self->wheels + self->def->wheel_count; each++) {
        if (each->ground_moves) return true;
        borne += self->stiffness * each->squeeze;
    }
    return self->state.wheels_on_ground + 1 == 1U << self->def->wheel_count &&
           borne < -0.5f * vec3_dot(self->gravity, self->up);
}

static void begin_ride(ride *self, bodies *physics, entity *subject) {
    const rtk_vehicle_def *def = subject->blueprint.def.vehicle;
    const rtk_quat rotation = subject->state->motion.rotation;
    const float rate = 2 * (float)PI * def->suspension_hz, share = 1 / (float)def->wheel_count;
    /* A forecast vehicle is steered from outside, and needs only its springs. */
    *self = (ride){.physics = physics,
                   .subject = subject,
                   .def = def,
                   .state = vehicle_load(physics->world, subject),
                   .dt = physics->world->dt,
                   .gravity = vec3_scale(physics->gravity, subject->blueprint.def.gravity_scale),
                   .centre = pose_centre(subject),
                   .up = quat_rotate(rotation, vec3(0, 1, 0)),
                   .forward = quat_rotate(rotation, vec3(0, 0, -1)),
                   .grip = subject->control == CONTROL_FORECAST ? 0 : def->grip,
                   .stiffness = share * rate * rate,
                   .damping = share * 2 * def->suspension_damping * rate,
                   .wheel_mass = share * WHEELS_INERTIA};
    if (controller_has_input(physics->world, subject)) self->input = entity_body(subject)->input.vehicle;
}

void vehicle_step(bodies *physics, entity *subject) {
    ride self;
    begin_ride(&self, physics, subject);
    rtk_vehicle_state *state = &self.state;
    const uint32_t were_on_ground = state->wheels_on_ground;
    const float most_turn = self.dt / self.def->steer_seconds;
    state->steering += float_clamp(self.input.steer - state->steering, -most_turn, most_turn);
    place_wheels(&self);
    const bool active = self.input.throttle != 0 || state->wheels_on_ground != were_on_ground || is_disturbed(&self);

    if (active || !state->asleep) {
        change_gear(&self);
        set_motors(&self);
        solve(&self);
        push_chassis(&self);
        world_set_motion(physics->world, subject, &state->motion, false, active ? 0 : (uint16_t)state->rest_ticks);
    } else {
        memset(state->wheel_speeds, 0, sizeof state->wheel_speeds);
    }
    if (subject->control == CONTROL_FORECAST) return;
    press_ground(&self, active || fabsf(self.speed) > CREEP_SPEED);
    const vehicle_words words = vehicle_pack(physics->world, state);
    world_store_slot(physics->world, subject, SLOT_VEHICLE, &words);
}
