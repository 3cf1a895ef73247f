/* Readers of shapes and joints. */
#include "keys/read.h"

const char *const KEY_BODY_TYPES[] = {"none", "static", "kinematic", "dynamic", NULL};
const char *const KEY_JOINT_KINDS[] = {"none", "fixed", "hinge", "ball", "distance", NULL};

static bool read_box(const key_place *place, const key_spec *spec, void *target) {
    rtk_shape *shape = target;
    shape->kind = RTK_SHAPE_BOX;
    if (!key_vec3(place, spec, &shape->size)) return false;
    return (shape->size.x > 0 && shape->size.y > 0 && shape->size.z > 0) ||
           key_refuse(place, "is the full size; use 3 numbers above 0");
}

static bool read_sphere(const key_place *place, const key_spec *spec, void *target) {
    rtk_shape *shape = target;
    shape->kind = RTK_SHAPE_SPHERE;
    return key_positive(place, spec, &shape->radius);
}

static bool read_capsule(const key_place *place, const key_spec *spec, void *target) {
    rtk_shape *shape = target;
    shape->kind = RTK_SHAPE_CAPSULE;
    if (place->value->type != RTK_VALUE_LIST || place->value->count != 2)
        return key_refuse(place, "must be a list of 2 numbers: radius, half height");
    const key_place radius = key_item(place, &place->value->items[0]);
    const key_place half_height = key_item(place, &place->value->items[1]);
    return key_positive(&radius, spec, &shape->radius) && key_positive(&half_height, spec, &shape->half_height);
}

static bool read_mesh(const key_place *place, const key_spec *spec, void *target) {
    const rtk_entity_reader_def *source = place->context->source;
    rtk_shape *shape = target;
    shape->kind = RTK_SHAPE_MESH;
    const char *name = NULL;
    if (!key_string(place, spec, (void *)&name)) return false;
    if (!source->load_mesh) return key_refuse(place, "names a model file, and this program loads none");
    rtk_error cause = {0};
    return source->load_mesh(source->user, name, &shape->mesh, &cause) == RTK_OK ||
           key_refuse(place, "is \"%s\": %s", name, cause.message);
}

static bool read_hull(const key_place *place, const key_spec *spec, void *target) {
    if (!read_mesh(place, spec, target)) return false;
    ((rtk_shape *)target)->kind = RTK_SHAPE_HULL;
    return true;
}

bool key_shape(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    static const key_spec specs[] = {
        {"box", .read = read_box},       {"sphere", .read = read_sphere}, {"capsule", .read = read_capsule},
        {"mesh", read_mesh, .max = 255}, {"hull", read_hull, .max = 255}, {0},
    };
    if (place->value->type != RTK_VALUE_TABLE || place->value->count != 1)
        return key_refuse(place, "must be a table with one key: box, sphere, capsule, mesh or hull");
    *(rtk_shape *)target = (rtk_shape){0};
    return key_read_table(place, specs, target);
}

static bool read_limits(const key_place *place, const key_spec *spec, void *target) {
    rtk_joint_def *joint = target;
    rtk_vec2 limits;
    if (place->value->type != RTK_VALUE_LIST || place->value->count != 2)
        return key_refuse(place, "must be a list of 2 numbers: low, high");
    if (!key_vec2(place, spec, &limits)) return false;
    joint->low = limits.x;
    joint->high = limits.y;
    return limits.x <= limits.y || key_refuse(place, "must have the lower number first");
}

#define JOINT(field) .offset = offsetof(rtk_joint_def, field)

bool key_joint(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    static const key_spec specs[] = {
        {"kind", key_choice, JOINT(kind), .choices = KEY_JOINT_KINDS},
        {"a", key_entity, JOINT(a)},
        {"b", key_entity, JOINT(b)},
        {"anchor_a", key_vec3, JOINT(anchor_a)},
        {"anchor_b", key_vec3, JOINT(anchor_b)},
        {"axis", key_vec3, JOINT(axis)},
        {"limits", .read = read_limits},
        {"collide", key_bool, JOINT(collide)},
        {0},
    };
    rtk_joint_def *joint = target;
    if (!key_read_table(place, specs, joint)) return false;
    joint->explicit_anchor_b = key_find(place->value, "anchor_b") != NULL;
    return key_find(place->value, "kind") ||
           key_refuse(place, "needs a kind: \"fixed\", \"hinge\", \"ball\" or \"distance\"");
}
