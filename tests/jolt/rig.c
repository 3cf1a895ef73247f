/* Drives a backend through its table, the way Retick's tick does. */
#include "rig.h"

#include <string.h>

static const rtk_quat UPRIGHT = {0, 0, 0, 1};

rig *rig_open_on(rtk_physics *physics) {
    rig *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->physics = physics;
    self->self = physics->self;
    self->gravity.y = -9.81F;
    return self;
}

rig *rig_open(void) {
    rtk_physics *physics = NULL;
    assert_int_equal(rtk_jolt_create(NULL, &physics, NULL), RTK_OK);
    return rig_open_on(physics);
}

void rig_close(rig *self) {
    self->physics->destroy(self->self);
    free(self);
}

int rig_setup(void **state) {
    *state = rig_open();
    return 0;
}

int rig_teardown(void **state) {
    rig_close(*state);
    return 0;
}

rig_body cube(rtk_body_id id, float x, float y, float z) {
    return (rig_body){.def = {.size = sizeof(rtk_body_def),
                              .id = id,
                              .type = RTK_BODY_DYNAMIC,
                              .position = {x, y, z},
                              .rotation = UPRIGHT,
                              .mass = 1,
                              .friction = 0.5F,
                              .gravity_scale = 1,
                              .collides_with = RTK_ALL_LAYERS},
                      .collider = {.shape = {.kind = RTK_SHAPE_BOX, .size = {0.5F, 0.5F, 0.5F}},
                                   .offset = {.rotation = UPRIGHT, .scale = {1, 1, 1}}}};
}

rig_body ball(rtk_body_id id, float x, float y, float z) {
    rig_body body = cube(id, x, y, z);
    body.collider.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.25F};
    return body;
}

rtk_body_joint joint_of(uint32_t id, rtk_joint_kind kind, rtk_body_id a, rtk_body_id b) {
    return (rtk_body_joint){
        .size = sizeof(rtk_body_joint), .id = id, .kind = kind, .a = a, .b = b, .frame_a = UPRIGHT, .frame_b = UPRIGHT};
}

rtk_body_query ray(float x, float y, float z, float dx, float dy, float dz) {
    return (rtk_body_query){.size = sizeof(rtk_body_query),
                            .origin = {x, y, z},
                            .rotation = UPRIGHT,
                            .translation = {dx, dy, dz},
                            .layers = RTK_ALL_LAYERS};
}

rtk_result rig_try(rig *self, rig_body body, rtk_error *error) {
    if (!body.def.colliders) {
        body.def.colliders = &body.collider;
        body.def.collider_count = 1;
    }
    const rtk_result result = self->physics->create_body(self->self, &body.def, error);
    if (result == RTK_OK && body.def.id < RIG_IDS)
        self->bodies[body.def.id] = (rtk_body_state){
            .id = body.def.id, .motion = {.position = body.def.position, .rotation = body.def.rotation}};
    return result;
}

void rig_add(rig *self, rig_body body) {
    rtk_error error;
    if (rig_try(self, body, &error) != RTK_OK) fail_msg("%s", error.message);
}

void rig_add_awake(rig *self, rig_body body) {
    rig_add(self, body);
    rig_launch(self, body.def.id, 0, 0, 0);
}

void rig_add_floor(rig *self) {
    rig_body floor = cube(FLOOR, 0, -0.5F, 0);
    floor.def.type = RTK_BODY_STATIC;
    floor.collider.shape.size = (rtk_vec3){400, 1, 400};
    rig_add(self, floor);
}

void rig_join(rig *self, rtk_body_joint joint) {
    rtk_error error;
    if (self->physics->create_joint(self->self, &joint, &error) != RTK_OK) fail_msg("%s", error.message);
}

void rig_remove(rig *self, rtk_body_id id) {
    self->physics->destroy_body(self->self, id);
    self->bodies[id] = (rtk_body_state){0};
}

void rig_write(rig *self, rtk_body_id id) { self->physics->write_bodies(self->self, &self->bodies[id], 1); }

void rig_launch(rig *self, rtk_body_id id, float x, float y, float z) {
    self->bodies[id].awake = true;
    self->bodies[id].motion.velocity = (rtk_vec3){x, y, z};
    rig_write(self, id);
}

/* Adding 0 turns -0 into 0, as a grid of integers does. */
static float snap(float value, float steps) { return roundf(value * steps) / steps + 0.0F; }
static rtk_vec3 snap_vec3(rtk_vec3 v, float steps) {
    return (rtk_vec3){snap(v.x, steps), snap(v.y, steps), snap(v.z, steps)};
}

static rtk_motion snap_motion(rtk_motion motion) {
    const rtk_vec3 axis = snap_vec3((rtk_vec3){motion.rotation.x, motion.rotation.y, motion.rotation.z}, 32768);
    const float w = snap(motion.rotation.w, 32768);
    const float length = sqrtf(axis.x * axis.x + axis.y * axis.y + axis.z * axis.z + w * w);
    return (rtk_motion){snap_vec3(motion.position, 4096),
                        {axis.x / length, axis.y / length, axis.z / length, w / length},
                        snap_vec3(motion.velocity, 1024),
                        snap_vec3(motion.angular_velocity, 1024)};
}

void rig_run(rig *self, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        rtk_error error;
        if (self->physics->step(self->self, 1 / 64.0F, self->gravity, &error) != RTK_OK) fail_msg("%s", error.message);
        const rtk_body_state *states = NULL;
        const uint32_t count = self->physics->read_bodies(self->self, &states);
        rtk_body_state snapped[RIG_IDS];
        for (uint32_t i = 0; i < count; i++) {
            assert_in_range(states[i].id, 1, RIG_IDS - 1);
            snapped[i] = (rtk_body_state){.id = states[i].id, .awake = true, .motion = snap_motion(states[i].motion)};
            self->bodies[states[i].id] = snapped[i];
        }
        if (count > 0) self->physics->write_bodies(self->self, snapped, count);
    }
}

bool rig_touching(rig *self, rtk_body_id a, rtk_body_id b, rtk_body_contact *found) {
    const rtk_body_contact *contacts = NULL;
    const uint32_t count = self->physics->read_contacts(self->self, &contacts);
    for (uint32_t i = 0; i < count; i++) {
        rtk_body_contact c = contacts[i];
        if (c.a == b)
            c = (rtk_body_contact){
                c.b, c.a, c.collider_b, c.collider_a, c.point, {-c.normal.x, -c.normal.y, -c.normal.z}, c.speed};
        if (c.a != a || c.b != b) continue;
        if (found) *found = c;
        return true;
    }
    return false;
}

rig_save *rig_record(rig *self) {
    rig_save *save = malloc(sizeof *save);
    assert_non_null(save);
    memcpy(save->bodies, self->bodies, sizeof save->bodies);
    save->size = self->physics->save_solver(self->self, save->solver, sizeof save->solver);
    assert_in_range(save->size, 1, sizeof save->solver);
    return save;
}

void rig_restore(rig *self, const rig_save *save) {
    self->physics->restore_solver(self->self, save->solver, save->size);
    for (rtk_body_id id = 1; id < RIG_IDS; id++) {
        if (!self->bodies[id].id || !save->bodies[id].id) continue;
        self->bodies[id] = save->bodies[id];
        rig_write(self, id);
    }
}

bool same_bodies(const rtk_body_state *a, const rtk_body_state *b) {
    for (rtk_body_id id = 1; id < RIG_IDS; id++) {
        const void *bits_a = &a[id].motion, *bits_b = &b[id].motion;
        if (a[id].id && (a[id].awake != b[id].awake || memcmp(bits_a, bits_b, sizeof(rtk_motion)) != 0)) return false;
    }
    return true;
}
