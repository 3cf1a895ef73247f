/* Lists what a peer shows as shapes for the renderer, and chooses the colours that the game didn't. */
#include "window/draw_list.h"

#include "text.h"
#include "window/geometry.h"
#include "window/wheels.h"

#include <retick/body.h>
#include <retick/draw.h>

#include <stdlib.h>
#include <string.h>

const uint32_t VIEW_COLORS[RTK_VIEW_SNAP + 1] = {
    [RTK_VIEW_PREDICTED] = 0xf28a24ff,
    [RTK_VIEW_FORECAST] = 0xc05fd8ff,
    [RTK_VIEW_INTERPOLATED] = 0x2f8fe8ff,
    [RTK_VIEW_SNAP] = 0x2fb880ff,
};
const uint32_t ASLEEP_COLOR = 0xc4c8ceff;

static const uint32_t STATIC_COLOR = 0x8d9aa5ff, KINEMATIC_COLOR = 0x6f93bdff, MODEL_COLOR = 0xffffffff;
static const uint32_t SENSOR_COLOR = 0x5fd39a50, GHOST_COLOR = 0xffffff30;

uint32_t player_color(rtk_client_id id) {
    static const uint32_t COLORS[] = {0xe8483fff, 0x2f86e8ff, 0xf2b01eff, 0x2fb56cff,
                                      0x9a5fe0ff, 0xf07828ff, 0x1fb8c4ff, 0xe860a8ff};
    return COLORS[(id - 1) % COUNT_OF(COLORS)];
}

/* By name, so that things of one kind match, and every peer chooses alike. */
static uint32_t prop_color(const char *name) {
    static const uint32_t COLORS[] = {0xe0b070ff, 0xd98a6cff, 0x8fbf9aff, 0x8aaed6ff, 0xe6d38aff, 0xb79ccbff};
    uint32_t hash = 0;
    for (; name && *name; name++) hash = hash * 31 + (uint8_t)*name;
    return COLORS[hash % COUNT_OF(COLORS)];
}

static uint32_t color_of(const rtk_entity_def *def) {
    if (def->color) return def->color;
    if (def->model && def->model[0]) return MODEL_COLOR;
    if (def->sensor) return SENSOR_COLOR;
    if (def->owner) return player_color(def->owner);
    if (def->body == RTK_BODY_STATIC) return STATIC_COLOR;
    if (def->body == RTK_BODY_KINEMATIC) return KINEMATIC_COLOR;
    return prop_color(def->prefab && def->prefab[0] ? def->prefab : def->name);
}

drawn_shape draw_list_shape(const rtk_entity_def *def, rtk_transform pose) {
    const bool is_ground = def->body == RTK_BODY_STATIC && !def->sensor && !(def->model && def->model[0]);
    return (drawn_shape){def->shape, def->model, pose, color_of(def), is_ground ? FINISH_GROUND : FINISH_PLAIN};
}

/* Without memory, the shape is left out of this frame. */
static void add(draw_list *self, const drawn_shape *shape) {
    if (self->count == self->capacity) {
        const uint32_t capacity = 2 * self->capacity + 256;
        drawn_shape *shapes = realloc(self->shapes, capacity * sizeof *shapes);
        if (!shapes) return;
        self->shapes = shapes;
        self->capacity = capacity;
    }
    self->shapes[self->count++] = *shape;
}

static bool look_alike(const rtk_transform *a, const rtk_transform *b) {
    const rtk_quat p = a->rotation, q = b->rotation;
    return glms_vec3_distance(to_vec3s(a->position), to_vec3s(b->position)) < 0.01F &&
           fabsf(p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w) > 0.9999F;
}

static void inspect(draw_list *self, rtk_peer *peer, rtk_entity entity, drawn_shape *shape) {
    const rtk_view view = rtk_current_view(peer, entity);
    const bool asleep = rtk_is_asleep(rtk_peer_world(peer), entity);
    *(asleep ? &self->asleep : &self->in_view[view]) += 1;
    shape->color = asleep ? ASLEEP_COLOR : VIEW_COLORS[view];

    drawn_shape ghost = {.shape = shape->shape, .model = shape->model, .color = GHOST_COLOR, .finish = FINISH_GHOST};
    if (rtk_server_transform(peer, entity, &ghost.transform) && !look_alike(&ghost.transform, &shape->transform))
        add(self, &ghost);
}

void draw_list_collect(draw_list *self, rtk_peer *peer, bool inspecting) {
    *self = (draw_list){.shapes = self->shapes, .capacity = self->capacity};
    rtk_world *world = rtk_peer_world(peer);
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it);) {
        rtk_entity_def def;
        if (rtk_describe(world, it.entity, &def, sizeof def) != RTK_OK) continue;
        const bool has_model = def.model && def.model[0];
        if (def.shape.kind == RTK_SHAPE_NONE && !has_model) continue;
        drawn_shape shape = draw_list_shape(&def, rtk_drawn_transform(peer, it.entity));
        if (inspecting && def.networked) inspect(self, peer, it.entity, &shape);
        add(self, &shape);
        drawn_shape wheels[WHEEL_SHAPES];
        const uint32_t count = def.vehicle ? wheels_collect(world, it.entity, &shape.transform, wheels) : 0;
        for (uint32_t i = 0; i < count; i++) add(self, &wheels[i]);
    }
}

void draw_list_destroy(draw_list *self) { free(self->shapes); }
