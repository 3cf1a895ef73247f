/* The part of an entity that never changes. */
#include "world/blueprint.h"

#include "base/error.h"
#include "base/vector.h"
#include "world/controller_def.h"
#include "world/grid.h"

void rtk_entity_def_init(rtk_entity_def *def, size_t size) {
    const rtk_entity_def defaults = {.rotation = quat_identity(),
                                     .scale = vec3_one(),
                                     .mass = 1,
                                     .friction = 0.5f,
                                     .linear_damping = 0.05f,
                                     .angular_damping = 0.05f,
                                     .gravity_scale = 1,
                                     .collides_with = RTK_ALL_LAYERS,
                                     .continuous = true,
                                     .enabled = true,
                                     .sync_rotation = true,
                                     .priority = 1};
    sized_write(def, size, &defaults, sizeof defaults);
}

static rtk_result check_options(const rtk_entity_def *def, const char *subject, rtk_error *error) {
    if (def->name && strlen(def->name) > RTK_MAX_NAME)
        return error_set(error, RTK_INVALID, "%.63s...: the name is longer than %d bytes", subject, RTK_MAX_NAME);
    if (def->model && strlen(def->model) > BLUEPRINT_MAX_MODEL)
        return error_set(error, RTK_INVALID, "%s: model is longer than %d bytes", subject, BLUEPRINT_MAX_MODEL);
    if (def->locks >= 63)
        return error_set(error, RTK_INVALID, "%s: locks leave it no way to move; make it static", subject);
    if ((unsigned)def->pose_mode > RTK_POSE_MANUAL)
        return error_set(error, RTK_INVALID, "%s: pose_mode is unknown", subject);
    const bool bad = check_shape(subject, &def->shape, error) ||
                     check_number(subject, "mass", def->mass, 1e-6f, 1e12f, error) ||
                     check_number(subject, "friction", def->friction, 0, 100, error) ||
                     check_number(subject, "restitution", def->restitution, 0, 1, error) ||
                     check_number(subject, "linear_damping", def->linear_damping, 0, 1000, error) ||
                     check_number(subject, "angular_damping", def->angular_damping, 0, 1000, error) ||
                     check_number(subject, "gravity_scale", def->gravity_scale, -1000, 1000, error) ||
                     check_rotation(subject, "rotation", def->rotation, error) ||
                     check_vector(subject, "scale", def->scale, SCALE_LEAST, SCALE_MOST, error);
    return bad ? RTK_INVALID : RTK_OK;
}

/* Keeps only the members that the kind uses, so that equal shapes have equal bytes. */
static rtk_shape plain_shape(const rtk_shape *shape) {
    rtk_shape plain = {.kind = shape->kind};
    if (shape->kind == RTK_SHAPE_BOX) plain.size = shape->size;
    if (shape->kind == RTK_SHAPE_SPHERE || shape->kind == RTK_SHAPE_CAPSULE) plain.radius = shape->radius;
    if (shape->kind == RTK_SHAPE_CAPSULE) plain.half_height = shape->half_height;
    return plain;
}

rtk_result blueprint_from_def(blueprint *self, const rtk_entity_def *given, assets *store, rtk_error *error) {
    rtk_entity_def adopted = *given;
    const rtk_entity_def *def = &adopted;
    const char *subject = subject_name(def->name);
    rtk_result result = controller_def_adopt(&adopted, store, error);
    if (result == RTK_OK) result = check_options(def, subject, error);
    if (result != RTK_OK) return result;
    *self = (blueprint){.model = assets_add_model(store, def->model),
                        .shape = plain_shape(&def->shape),
                        .mass = def->mass,
                        .friction = def->friction,
                        .restitution = def->restitution,
                        .linear_damping = def->linear_damping,
                        .angular_damping = def->angular_damping,
                        .gravity_scale = def->gravity_scale,
                        .locks = def->locks,
                        .pose_mode = def->pose_mode,
                        .sensor = def->sensor,
                        .continuous = def->continuous,
                        .placeless = def->placeless,
                        .first_rotation = quat_unit(def->rotation),
                        .first_scale = def->scale,
                        .character = def->character,
                        .vehicle = def->vehicle};
    if (!self->model) return assets_refusal(store->models.count, "model names", error);
    if (def->name) memcpy(self->name, def->name, strlen(def->name) + 1);
    if (def->shape.kind < RTK_SHAPE_HULL) return RTK_OK;

    const mesh *added = NULL;
    result = assets_add_mesh(store, def->shape.mesh, subject, &added, error);
    if (result != RTK_OK) return result;
    self->shape.mesh = &added->data;
    if (def->shape.kind == RTK_SHAPE_MESH && added->data.index_count == 0)
        return error_set(error, RTK_INVALID, "%s: the mesh has no triangles", subject);
    return RTK_OK;
}

void blueprint_to_def(const blueprint *self, rtk_entity_def *def) {
    def->name = self->name;
    def->model = self->model;
    def->shape = self->shape;
    def->mass = self->mass;
    def->friction = self->friction;
    def->restitution = self->restitution;
    def->linear_damping = self->linear_damping;
    def->angular_damping = self->angular_damping;
    def->gravity_scale = self->gravity_scale;
    def->locks = self->locks;
    def->pose_mode = self->pose_mode;
    def->sensor = self->sensor;
    def->continuous = self->continuous;
    def->placeless = self->placeless;
    def->rotation = self->first_rotation;
    def->scale = self->first_scale;
    def->character = self->character;
    def->vehicle = self->vehicle;
}

rtk_result blueprint_copy(blueprint *to, const blueprint *from, assets *store, rtk_error *error) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    blueprint_to_def(from, &def);
    const mesh *held = from->shape.mesh ? assets_find_mesh(store, blueprint_mesh(from)->hash) : NULL;
    if (held) def.shape.mesh = &held->data;
    return blueprint_from_def(to, &def, store, error);
}

float blueprint_radius(const blueprint *self) {
    if (self->shape.mesh) return blueprint_mesh(self)->radius;
    return vec3_length(self->shape.size) / 2 + self->shape.radius + self->shape.half_height;
}

enum { WIRE_NUMBERS = 18 };

static void list_numbers(rtk_entity_def *def, float *numbers[WIRE_NUMBERS]) {
    float *const all[WIRE_NUMBERS] = {
        &def->shape.size.x,  &def->shape.size.y, &def->shape.size.z, &def->shape.radius,   &def->shape.half_height,
        &def->mass,          &def->friction,     &def->restitution,  &def->linear_damping, &def->angular_damping,
        &def->gravity_scale, &def->rotation.x,   &def->rotation.y,   &def->rotation.z,     &def->rotation.w,
        &def->scale.x,       &def->scale.y,      &def->scale.z};
    memcpy(numbers, all, sizeof all);
}

void blueprint_write(const blueprint *self, byte_writer *out) {
    rtk_entity_def def, usual;
    rtk_entity_def_init(&usual, sizeof usual);
    def = usual;
    blueprint_to_def(self, &def);
    float *numbers[WIRE_NUMBERS], *defaults[WIRE_NUMBERS];
    list_numbers(&def, numbers);
    list_numbers(&usual, defaults);
    uint32_t unusual = 0;
    for (unsigned i = 0; i < WIRE_NUMBERS; i++) unusual |= (uint32_t)(*numbers[i] != *defaults[i]) << i;

    write_text(out, self->name);
    write_text(out, self->model);
    write_varint(out, (uint32_t)self->shape.kind | (uint32_t)self->sensor << 3 | (uint32_t)self->continuous << 4 |
                          (uint32_t)self->placeless << 5 | (uint32_t)self->pose_mode << 6 | self->locks << 8 |
                          (uint32_t)blueprint_has_controller(self) << 14);
    write_varint(out, unusual);
    for (unsigned i = 0; i < WIRE_NUMBERS; i++)
        if (unusual >> i & 1) write_f32(out, *numbers[i]);
    if (self->shape.mesh) write_u64(out, blueprint_mesh(self)->hash);
    if (blueprint_has_controller(self)) controller_def_write(self->character, self->vehicle, out);
}

rtk_result blueprint_read(blueprint *self, byte_reader *in, assets *store, rtk_error *error) {
    char name[RTK_MAX_NAME + 1], model[BLUEPRINT_MAX_MODEL + 1];
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    read_text(in, name, sizeof name);
    read_text(in, model, sizeof model);
    def.name = name;
    def.model = model;
    const uint32_t bits = read_count(in, (1 << 15) - 1), unusual = read_count(in, (1 << WIRE_NUMBERS) - 1);
    def.shape.kind = (rtk_shape_kind)(bits & 7);
    def.sensor = bits >> 3 & 1;
    def.continuous = bits >> 4 & 1;
    def.placeless = bits >> 5 & 1;
    def.pose_mode = (rtk_pose_mode)(bits >> 6 & 3);
    def.locks = bits >> 8 & 63;
    float *numbers[WIRE_NUMBERS];
    list_numbers(&def, numbers);
    for (unsigned i = 0; i < WIRE_NUMBERS; i++)
        if (unusual >> i & 1) *numbers[i] = read_f32(in);
    if (def.shape.kind >= RTK_SHAPE_HULL) {
        const mesh *named = assets_find_mesh(store, read_u64(in));
        def.shape.mesh = named ? &named->data : NULL;
    }
    controller_def options;
    if (bits >> 14) controller_def_read(&def, &options, in);
    if (in->failed) return error_set(error, RTK_INVALID, "an entity from the server is malformed");
    return blueprint_from_def(self, &def, store, error);
}
