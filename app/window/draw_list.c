/* Lists what a peer shows as shapes for the renderer, and chooses the colours that the game didn't. */
#include "window/draw_list.h"

#include "window/geometry.h"

#include <retick/body.h>
#include <retick/draw.h>
#include <retick/math.h>
#include <retick/vehicle.h>

const uint32_t VIEW_COLORS[RTK_VIEW_SNAP + 1] = {
    [RTK_VIEW_PREDICTED] = 0xf28a24ff,
    [RTK_VIEW_FORECAST] = 0xc05fd8ff,
    [RTK_VIEW_INTERPOLATED] = 0x2f8fe8ff,
    [RTK_VIEW_SNAP] = 0x2fb880ff,
};
const uint32_t ASLEEP_COLOR = 0xc4c8ceff;

static const uint32_t STATIC_COLOR = 0x8d9aa5ff, KINEMATIC_COLOR = 0x6f93bdff, MODEL_COLOR = 0xffffffff;
static const uint32_t SENSOR_COLOR = 0x5fd39a50, GHOST_COLOR = 0xffffff30;
static const uint32_t TYRE_COLOR = 0x24272cff, HUB_COLOR = 0xc9cdd3ff;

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
static void add(draw_list *self, drawn_shape shape) { (void)array_push(&MEMORY_LIBC, &self->shapes, shape); }

/* About X, from -1 to 1 on each axis. The renderer knows a mesh by its address. */
static rtk_shape cylinder(void) {
    enum { RIM_POINTS = 20 };
    static rtk_vec3 points[2 * RIM_POINTS];
    static const rtk_mesh rims = {.vertices = points, .vertex_count = 2 * RIM_POINTS};
    for (int i = points[0].x == 0 ? 0 : 2 * RIM_POINTS; i < 2 * RIM_POINTS; i++) {
        const float angle = 2 * GLM_PIf * (float)(i % RIM_POINTS) / RIM_POINTS;
        points[i] = (rtk_vec3){i < RIM_POINTS ? -1 : 1, cosf(angle), sinf(angle)};
    }
    return (rtk_shape){.kind = RTK_SHAPE_HULL, .mesh = &rims};
}

/* A tyre and a hub for each, on the chassis as it is drawn. They are round and plain, so their spin needn't show. */
static void add_wheels(draw_list *self, rtk_world *world, rtk_entity vehicle, const rtk_transform *chassis) {
    rtk_wheel wheels[RTK_MAX_WHEELS];
    const uint32_t count = rtk_vehicle_wheels(world, vehicle, wheels);
    for (const rtk_wheel *wheel = wheels; wheel < wheels + count; wheel++) {
        const rtk_vec3 arm = rtk_quat_rotate(chassis->rotation, wheel->position), at = chassis->position;
        const float radius = wheel->radius;
        rtk_transform placed = {{at.x + arm.x, at.y + arm.y, at.z + arm.z},
                                rtk_quat_multiply(chassis->rotation, wheel->rotation),
                                {0.4F * radius, radius, radius}};
        add(self, (drawn_shape){.shape = cylinder(), .transform = placed, .color = TYRE_COLOR});
        placed.scale = (rtk_vec3){0.43F * radius, 0.5F * radius, 0.5F * radius};
        add(self, (drawn_shape){.shape = cylinder(), .transform = placed, .color = HUB_COLOR});
    }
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
        add(self, ghost);
}

void draw_list_collect(draw_list *self, rtk_peer *peer, bool inspecting) {
    *self = (draw_list){.shapes = {.items = self->shapes.items, .capacity = self->shapes.capacity}};
    rtk_world *world = rtk_peer_world(peer);
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it);) {
        rtk_entity_def def;
        if (rtk_describe_drawn(peer, it.entity, &def, sizeof def) != RTK_OK) continue;
        const bool has_model = def.model && def.model[0];
        if (def.shape.kind == RTK_SHAPE_NONE && !has_model) continue;
        drawn_shape shape = draw_list_shape(&def, rtk_drawn_transform(peer, it.entity));
        if (inspecting && def.networked) inspect(self, peer, it.entity, &shape);
        add(self, shape);
        if (def.vehicle) add_wheels(self, world, it.entity, &shape.transform);
    }
}
