/* Bodies of every shape and size, and flat surfaces of every make, for tests that must hold for all of them. */
#ifndef TESTS_PHYSICS_THINGS_H
#define TESTS_PHYSICS_THINGS_H

#include <stdio.h>

#include "base/memory.h"
#include "course.h"

typedef enum form { FORM_BALL, FORM_BOX, FORM_CAPSULE, FORM_HULL, FORM_PLANK, FORM_PAIR, FORMS } form;

static const uint32_t RATES[] = {20, 30, 50, 64, 128};

static inline const rtk_mesh *unit_cube(void) {
    static const rtk_vec3 CORNERS[] = {{-0.5f, -0.5f, -0.5f}, {0.5f, -0.5f, -0.5f}, {-0.5f, 0.5f, -0.5f},
                                       {0.5f, 0.5f, -0.5f},   {-0.5f, -0.5f, 0.5f}, {0.5f, -0.5f, 0.5f},
                                       {-0.5f, 0.5f, 0.5f},   {0.5f, 0.5f, 0.5f}};
    static const rtk_mesh CUBE = {CORNERS, NULL, 8, 0};
    return &CUBE;
}

/* It faces up, and has no thickness. */
static inline const rtk_mesh *unit_square(void) {
    static const rtk_vec3 CORNERS[] = {{-0.5f, 0, -0.5f}, {-0.5f, 0, 0.5f}, {0.5f, 0, 0.5f}, {0.5f, 0, -0.5f}};
    static const uint32_t INDICES[] = {0, 1, 2, 0, 2, 3};
    static const rtk_mesh SQUARE = {CORNERS, INDICES, 4, 6};
    return &SQUARE;
}

/* Lying at rest, it is `size` high, with its origin halfway up. All else is the default. */
static inline rtk_entity_def thing_def(form kind, float size, rtk_vec3 position) {
    static const char *const NAMES[] = {"ball", "box", "capsule", "hull", "plank", "pair"};
    rtk_entity_def def = crate_def(NAMES[kind], position);
    def.shape.size = vec3(kind == FORM_PLANK ? 6 * size : size, size, kind == FORM_PLANK ? 2 * size : size);
    if (kind == FORM_BALL) def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = size / 2};
    if (kind == FORM_CAPSULE) {
        def.shape = (rtk_shape){.kind = RTK_SHAPE_CAPSULE, .radius = size / 2, .half_height = size / 2};
        def.rotation = rtk_quat_from_vector(vec3((float)PI / 2, 0, 0));
    }
    if (kind == FORM_HULL) {
        def.shape = (rtk_shape){.kind = RTK_SHAPE_HULL, .mesh = unit_cube()};
        def.scale = vec3(size, size, size);
    }
    return def;
}

/* A pair is two boxes with a gap between them. */
static inline rtk_entity thing_spawn(course *self, const rtk_entity_def *def) {
    const rtk_entity thing = course_spawn(self, def);
    if (strcmp(def->name, "pair") != 0) return thing;
    rtk_entity_def second = crate_def("second", vec3(0, 0, 1.5f * def->shape.size.z));
    second.body = RTK_BODY_NONE;
    second.shape = def->shape;
    second.parent = thing;
    course_spawn(self, &second);
    return thing;
}

typedef enum make { MAKE_BOX, MAKE_HULL, MAKE_MESH, MAKES } make;

/* A static slab whose top is centred on `top`. */
static inline rtk_entity_def slab_def(make kind, rtk_vec3 top, rtk_vec3 size) {
    rtk_entity_def def = block_def("Slab", vec3(top.x, top.y - (kind == MAKE_MESH ? 0 : size.y / 2), top.z), size);
    if (kind == MAKE_BOX) return def;
    def.shape = kind == MAKE_HULL ? (rtk_shape){.kind = RTK_SHAPE_HULL, .mesh = unit_cube()}
                                  : (rtk_shape){.kind = RTK_SHAPE_MESH, .mesh = unit_square()};
    def.scale = vec3(size.x, kind == MAKE_MESH ? 1 : size.y, size.z);
    return def;
}

static inline rtk_vec3 place_of(const course *self, rtk_entity thing) {
    return rtk_get_motion(self->world, thing).position;
}

/* How deep a body of this size may rest in what holds it. */
static inline float allowed_depth(float size) { return fminf(0.02f, 0.05f * size) + 0.002f; }

/* Counts the instances that go wrong, so that one run names them all. */
#define expect(faults, holds, ...) ((holds) ? (void)0 : ((faults)++, print_error(__VA_ARGS__), print_error("\n")))

/* For a course that checks rollbacks. */
static inline void assert_replays_held(const course *self) {
    for (rtk_event event; rtk_poll_event(self->peer, &event);)
        if (event.type == RTK_EVENT_VIOLATION) fail_msg("%s", event.text);
}

#endif
