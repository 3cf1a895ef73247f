/* Lift and drag on the bodies that are no characters. Lift is the weight of the displaced water, and acts at its
 * centre. Drag takes at most all of a speed in one step, so no mass, size or tick rate makes it overshoot. */
#include "physics/water.h"

/* Under this part of its volume, a body cuts the surface, and the water is a spring to it. */
static const float SUNK_SHARE = 0.999f;
/* However thin a body is, water may lift it by this much over its weight. */
static const float LEAST_LIFT_LIMIT = 2;

typedef struct floater {
    const body_slot *slot;
    immersion wet;
    float dt;
    rtk_vec3 gravity, centre;
    rtk_quat axes;           /* Its principal axes, in world space. */
    float thickness;         /* Its volume over its widest waterline, roughly. */
    float lift_limit;        /* Over its weight. More would make a spring too stiff for one step. */
    rtk_vec3 velocity, spin; /* As the drag so far leaves them. */
    rtk_vec3 impulse, angular_impulse;
} floater;

static bool begin_floater(floater *self, bodies *physics, const entity *root) {
    immersion wet;
    if (!immersion_find(physics, root, &wet)) return false;
    const rtk_motion *motion = &root->state->motion;
    *self = (floater){.slot = entity_body(root),
                      .wet = wet,
                      .dt = physics->world->dt,
                      .gravity = vec3_scale(physics->gravity, root->blueprint.def.gravity_scale),
                      .centre = pose_centre(root),
                      .axes = quat_mul(motion->rotation, entity_body(root)->inertia.principal_axes),
                      .velocity = motion->velocity,
                      .spin = motion->angular_velocity};
    float waterline = 0;
    for (const wet_part *part = wet.parts; part < wet.parts + wet.part_count; part++)
        if (part->volume > 0) waterline += part->volume / part->thickness;
    self->thickness = wet.volume / waterline;
    const float fall = float_max(vec3_length(self->gravity) * self->dt * self->dt, 1e-9f);
    self->lift_limit = float_max(self->thickness / fall, LEAST_LIFT_LIMIT);
    return true;
}

/* The lift on the whole body when it is under that water, over its weight. */
static float full_lift(const floater *self, const entity *water) {
    const rtk_water_def *def = water->blueprint.def.water;
    return float_min(def->density * self->wet.volume / self->slot->mass, float_min(def->max_lift, self->lift_limit));
}

/* The mass of the water that a part displaces, over the body's. */
static float displaced(const floater *self, const wet_part *part) {
    return full_lift(self, part->water) * part->submerged / self->wet.volume;
}

static rtk_vec3 spin_from(const floater *self, rtk_vec3 angular_impulse) {
    const rtk_vec3 along_axes = quat_rotate(quat_inverse(self->axes), angular_impulse);
    return quat_rotate(self->axes, vec3_mul(along_axes, self->slot->inertia.inverse_inertia));
}

static rtk_vec3 angular_impulse_for(const floater *self, rtk_vec3 spin) {
    const rtk_vec3 along = quat_rotate(quat_inverse(self->axes), spin), inverse = self->slot->inertia.inverse_inertia;
    return quat_rotate(self->axes,
                       vec3(inverse.x > 0 ? along.x / inverse.x : 0, inverse.y > 0 ? along.y / inverse.y : 0,
                            inverse.z > 0 ? along.z / inverse.z : 0));
}

/* The part of a speed that one step takes, at a rate a second. */
static float taken(const floater *self, float rate) { return float_min(rate * self->dt, 1); }

/* At the part's own place, so that a current turns a pole or a paddle wheel. */
static void drag_part(floater *self, const wet_part *part) {
    const rtk_vec3 arm = vec3_sub(part->centre, self->centre);
    const rtk_vec3 slip = vec3_sub(water_flow(part->water), vec3_add(self->velocity, vec3_cross(self->spin, arm)));
    const rtk_vec3 lever = vec3_cross(arm, vec3_normalize_or(slip, vec3_zero()));
    const float mass = self->slot->mass, yielding = 1 / mass + vec3_dot(lever, spin_from(self, lever));
    const float grip = part->water->blueprint.def.water->drag * self->dt * displaced(self, part) * mass;
    const rtk_vec3 impulse = vec3_scale(slip, float_min(grip, 1 / yielding)), turning = vec3_cross(arm, impulse);
    self->impulse = vec3_add(self->impulse, impulse);
    self->angular_impulse = vec3_add(self->angular_impulse, turning);
    self->velocity = vec3_add_scaled(self->velocity, impulse, 1 / mass);
    self->spin = vec3_add(self->spin, spin_from(self, turning));
}

/* A stiff spring that lets go at the surface would gain energy from step to step. This is about the damping of an
 * implicit step, on rising and on tilting. It changes no resting depth, and is next to nothing for a deep body. */
static void steady(floater *self) {
    if (self->wet.submerged > SUNK_SHARE * self->wet.volume) return;
    const entity *water = self->wet.water;
    const rtk_vec3 up = quat_rotate(water->state->motion.rotation, vec3(0, 1, 0));
    const float stiffness = full_lift(self, water) * vec3_length(self->gravity) / self->thickness;
    const float share = taken(self, stiffness * self->dt);
    const float rising = vec3_dot(vec3_sub(self->velocity, water_flow(water)), up);
    self->impulse = vec3_add_scaled(self->impulse, up, -share * rising * self->slot->mass);
    self->spin = vec3_add_scaled(self->spin, level(self->spin, up), -share);
}

static void push(bodies *physics, entity *root) {
    floater self;
    if (!begin_floater(&self, physics, root)) return;
    rtk_vec3 lift = vec3_zero(), righting = vec3_zero();
    float spin_rate = 0;
    bool drifts = false;
    for (const wet_part *part = self.wet.parts; part < self.wet.parts + self.wet.part_count; part++) {
        if (!part->water) continue;
        const rtk_water_def *def = part->water->blueprint.def.water;
        const rtk_vec3 force = vec3_scale(self.gravity, -displaced(&self, part) * self.slot->mass);
        lift = vec3_add(lift, force);
        righting = vec3_add(righting, vec3_cross(vec3_sub(part->centre, self.centre), force));
        spin_rate += def->angular_drag * displaced(&self, part);
        drifts |= !vec3_is_zero(def->flow) && full_lift(&self, part->water) >= 1;
        drag_part(&self, part);
    }
    const rtk_vec3 dragged = self.spin;
    self.spin = vec3_scale(self.spin, 1 - taken(&self, spin_rate));
    steady(&self);
    const rtk_vec3 turning = vec3_add(self.angular_impulse, angular_impulse_for(&self, vec3_sub(self.spin, dragged)));
    bodies_add_force(physics, root, vec3_add_scaled(lift, self.impulse, 1 / self.dt),
                     vec3_add_scaled(righting, turning, 1 / self.dt));
    /* What floats never rests in a current, however slow. A stone on the bed may. */
    world_set_motion(physics->world, root, &root->state->motion, false, drifts ? 0 : root->state->rest_ticks);
}

static bool is_water(void *context, entity *subject) {
    (void)context;
    return entity_exists(subject) && subject->blueprint.def.water;
}

void water_stir(bodies *self) {
    rtk_world *world = self->world;
    if (world->rosters[ROSTER_WATER].count == 0) return;
    world_sift(world, ROSTER_WATER, is_water, NULL);
    FOR_EACH_ENTITY (water, world->rosters[ROSTER_WATER])
        if (!motion_is_still(&water->state->motion) || bodies_has_move(self, water))
            world_mark_in(world, CHANGES_PHYSICS, water, CHANGED_SUPPORT);
}

void water_push(bodies *self) {
    rtk_world *world = self->world;
    if (world->rosters[ROSTER_WATER].count == 0) return;
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_AWAKE]) {
        body_slot *slot = entity_body(subject);
        if (!slot->id || slot->type != RTK_BODY_DYNAMIC || subject->state->asleep || subject->blueprint.def.character ||
            slot->buoyed_run == world->run)
            continue;
        slot->buoyed_run = world->run;
        push(self, subject);
    }
    bodies_sync(self);
}

float water_weight_share(bodies *self, const entity *root) {
    floater body;
    if (!begin_floater(&body, self, root)) return 1;
    return root->blueprint.def.character ? 0 : float_max(1 - full_lift(&body, body.wet.water), 0);
}
