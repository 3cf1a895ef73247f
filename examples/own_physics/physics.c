/* Fills Retick's table of physics functions. Two things make it safe to roll back: bodies are kept in order of id, and
 * a step depends on nothing but their states, which Retick holds. */
#include "physics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BODIES = 64, MAX_PAIRS = MAX_BODIES * (MAX_BODIES - 1) / 2 };
/* Bodies this near count as touching, so that one at rest doesn't flicker in and out of contact. */
static const float SKIN_METRES = 0.005f;
/* A slower hit doesn't bounce, or nothing would come to rest. */
static const float BOUNCE_SPEED = 0.5f;

typedef struct body {
    rtk_body_def def; /* Without its colliders. */
    rtk_shape shape;
    rtk_body_state state;
} body;

typedef struct engine {
    rtk_physics table;
    body bodies[MAX_BODIES];
    rtk_body_state awake[MAX_BODIES];
    rtk_body_contact contacts[MAX_PAIRS];
    uint32_t body_count, contact_count;
} engine;

static rtk_vec3 scaled(rtk_vec3 v, float by) { return (rtk_vec3){v.x * by, v.y * by, v.z * by}; }
static rtk_vec3 plus(rtk_vec3 a, rtk_vec3 b, float by) {
    return (rtk_vec3){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}
static float dot(rtk_vec3 a, rtk_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static float within(float value, float size) { return fminf(fmaxf(value, -size / 2), size / 2); }

/* Where the body of that id is, or belongs. */
static body *place_of(engine *self, rtk_body_id id) {
    body *at = self->bodies;
    while (at < self->bodies + self->body_count && at->def.id < id) at++;
    return at;
}

static rtk_result refuse(rtk_error *error, rtk_result code, const char *cause) {
    if (!error) return code;
    error->code = code;
    (void)snprintf(error->message, sizeof error->message, "%s", cause);
    return code;
}

static bool is_supported(const rtk_body_def *def) {
    const rtk_collider *only = &def->colliders[0];
    const rtk_vec3 offset = only->offset.position, stretch = plus(only->offset.scale, (rtk_vec3){1, 1, 1}, -1);
    if (def->collider_count != 1 || dot(offset, offset) + dot(stretch, stretch) > 0) return false;
    if (def->sensor || def->continuous || def->locks) return false;
    const bool is_upright = fabsf(def->rotation.w) == 1;
    return only->shape.kind == RTK_SHAPE_SPHERE ||
           (only->shape.kind == RTK_SHAPE_BOX && def->type == RTK_BODY_STATIC && is_upright);
}

static rtk_result create_body(void *user, const rtk_body_def *def, rtk_error *error) {
    engine *self = user;
    if (!is_supported(def)) return refuse(error, RTK_UNSUPPORTED, "use a plain sphere, or an upright static box");
    if (self->body_count == MAX_BODIES) return refuse(error, RTK_LIMIT, "there are too many; raise MAX_BODIES");
    body *at = place_of(self, def->id);
    memmove(at + 1, at, (size_t)(self->bodies + self->body_count++ - at) * sizeof *at);
    *at = (body){*def,
                 def->colliders[0].shape,
                 {.id = def->id, .motion = {.position = def->position, .rotation = def->rotation}}};
    at->def.colliders = NULL;
    return RTK_OK;
}

static void destroy_body(void *user, rtk_body_id id) {
    engine *self = user;
    body *at = place_of(self, id);
    memmove(at, at + 1, (size_t)(self->bodies + --self->body_count - at) * sizeof *at);
}

static void set_body_mode(void *user, rtk_body_id id, rtk_body_type type, rtk_body_role role) {
    body *subject = place_of(user, id);
    subject->def.type = type;
    subject->def.role = role;
}

static void write_bodies(void *user, const rtk_body_state *states, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) place_of(user, states[i].id)->state = states[i];
}

/* On a client, a ghost stands at a stale pose and a local body isn't on the server, so neither may move a solid one. */
static bool pushes(const body *pusher, const body *pushed) {
    if (pushed->def.type != RTK_BODY_DYNAMIC) return false;
    if (!(pusher->def.collides_with >> pushed->def.layer & pushed->def.collides_with >> pusher->def.layer & 1))
        return false;
    const rtk_body_def *in_room = pusher->def.meets ? &pusher->def : &pushed->def;
    if (in_room->meets && !in_room->meets(in_room->meets_user, pusher->def.id, 0, pushed->def.id, 0)) return false;
    return pushed->def.role == RTK_ROLE_LOCAL ||
           (pushed->def.role == RTK_ROLE_SOLID && pusher->def.role == RTK_ROLE_SOLID);
}

/* The distance between two surfaces, negative where they overlap, and the direction from `a` to `b`. */
static float gap_between(const body *a, const body *b, rtk_vec3 *normal) {
    const rtk_vec3 apart = plus(b->state.motion.position, a->state.motion.position, -1);
    const rtk_vec3 box = a->shape.kind == RTK_SHAPE_BOX   ? a->shape.size
                         : b->shape.kind == RTK_SHAPE_BOX ? b->shape.size
                                                          : (rtk_vec3){0, 0, 0};
    const rtk_vec3 outside =
        plus(apart, (rtk_vec3){within(apart.x, box.x), within(apart.y, box.y), within(apart.z, box.z)}, -1);
    const float distance = sqrtf(dot(outside, outside));
    *normal = distance > 0 ? scaled(outside, 1 / distance) : (rtk_vec3){0, 1, 0};
    return distance - (a->shape.kind == RTK_SHAPE_SPHERE ? a->shape.radius : 0) -
           (b->shape.kind == RTK_SHAPE_SPHERE ? b->shape.radius : 0);
}

static bool wake_touched_sleepers(engine *self) {
    bool woke = false;
    rtk_vec3 normal;
    for (const body *waker = self->bodies; waker < self->bodies + self->body_count; waker++)
        for (body *sleeper = self->bodies; waker->state.awake && sleeper < self->bodies + self->body_count; sleeper++)
            if (!sleeper->state.awake && pushes(waker, sleeper) && gap_between(waker, sleeper, &normal) < SKIN_METRES)
                woke = sleeper->state.awake = true;
    return woke;
}

static void accelerate(body *subject, float dt, rtk_vec3 gravity) {
    rtk_body_state *state = &subject->state;
    if (state->awake && subject->def.type == RTK_BODY_DYNAMIC) {
        const rtk_vec3 acceleration =
            plus(scaled(gravity, subject->def.gravity_scale), state->force, 1 / subject->def.mass);
        state->motion.velocity =
            scaled(plus(state->motion.velocity, acceleration, dt), fmaxf(1 - subject->def.linear_damping * dt, 0));
    }
    state->force = (rtk_vec3){0, 0, 0};
}

static void collide(engine *self, body *a, body *b) {
    const float give_a = a->state.awake && pushes(b, a) ? 1 / a->def.mass : 0;
    const float give_b = b->state.awake && pushes(a, b) ? 1 / b->def.mass : 0;
    if (give_a + give_b == 0) return;
    rtk_vec3 normal;
    const float gap = gap_between(a, b, &normal);
    if (gap >= SKIN_METRES) return;

    rtk_motion *first = &a->state.motion, *second = &b->state.motion;
    const float closing = dot(plus(first->velocity, second->velocity, -1), normal);
    const float bounce = closing > BOUNCE_SPEED ? fmaxf(a->def.restitution, b->def.restitution) : 0;
    const float impulse = fmaxf(closing, 0) * (1 + bounce) / (give_a + give_b);
    const float shove = fmaxf(-gap, 0) / (give_a + give_b);
    first->velocity = plus(first->velocity, normal, -impulse * give_a);
    second->velocity = plus(second->velocity, normal, impulse * give_b);
    first->position = plus(first->position, normal, -shove * give_a);
    second->position = plus(second->position, normal, shove * give_b);

    const rtk_vec3 point = a->shape.kind == RTK_SHAPE_SPHERE ? plus(first->position, normal, a->shape.radius)
                                                             : plus(second->position, normal, -b->shape.radius);
    self->contacts[self->contact_count++] =
        (rtk_body_contact){.a = a->def.id, .b = b->def.id, .point = point, .normal = normal, .speed = closing};
}

static rtk_result step(void *user, float dt, rtk_vec3 gravity, rtk_error *error) {
    (void)error;
    engine *self = user;
    const body *end = self->bodies + self->body_count;
    while (wake_touched_sleepers(self)) continue;
    for (body *each = self->bodies; each < end; each++) accelerate(each, dt, gravity);
    self->contact_count = 0;
    for (body *a = self->bodies; a < end; a++)
        for (body *b = a + 1; b < end; b++) collide(self, a, b);
    for (body *each = self->bodies; each < end; each++) {
        rtk_motion *motion = &each->state.motion;
        if (each->state.awake) motion->position = plus(motion->position, motion->velocity, dt);
    }
    return RTK_OK;
}

static uint32_t read_bodies(void *user, const rtk_body_state **states) {
    engine *self = user;
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->body_count; i++)
        if (self->bodies[i].state.awake) self->awake[count++] = self->bodies[i].state;
    *states = self->awake;
    return count;
}

static uint32_t read_contacts(void *user, const rtk_body_contact **contacts) {
    const engine *self = user;
    *contacts = self->contacts;
    return self->contact_count;
}

rtk_physics *ball_physics_create(void) {
    engine *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->table = (rtk_physics){.size = sizeof self->table,
                                .self = self,
                                .create_body = create_body,
                                .destroy_body = destroy_body,
                                .set_body_mode = set_body_mode,
                                .write_bodies = write_bodies,
                                .step = step,
                                .read_bodies = read_bodies,
                                .read_contacts = read_contacts,
                                .destroy = free};
    return &self->table;
}
