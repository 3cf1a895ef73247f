/* Works out the entities that one node stands for. */
#include "plan.h"

#include "roster.h"
#include "variables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct collider {
    placed_shape placed;
    const char *path;
} collider;

static void *copy(const void *data, size_t size) { return memcpy(temporary(size), data, size); }

static const char *entity_name(const char *path) {
    char *name = temporary(NAME_BYTES);
    shorten_name(path, name);
    return name;
}

void plan_note(plan *out, const char *path, const char *problem) {
    CALL(out->problems, "append", of_text(format("%s %s.", path, problem)));
}

void plan_free(plan *out) {
    free(out->pieces);
    free(out->extras);
}

bool plan_is_level(variant object) {
    if (is_class(object, "CSGShape3D"))
        return to_bool(call(object, "is_root_shape")) && to_bool(get(object, "use_collision"));
    return is_class(object, "StaticBody3D") || is_class(object, "GridMap");
}

const char *plan_foreign_problem(variant object) {
    static const char *const INSTEAD[][2] = {{"Area3D", "a RetickArea3D"},
                                             {"CharacterBody3D", "a RetickCharacter3D"},
                                             {"VehicleBody3D", "a RetickVehicle3D"},
                                             {"PhysicsBody3D", "a RetickRigidBody3D"},
                                             {"SoftBody3D", "a RetickRigidBody3D"},
                                             {"Joint3D", "a RetickJoint3D"},
                                             {"RayCast3D", "cast_ray"},
                                             {"ShapeCast3D", "cast_shape"}};
    if (!is_class(object, "Node3D") || is_class(object, "StaticBody3D")) return NULL;
    for (size_t i = 0; i < sizeof INSTEAD / sizeof *INSTEAD; i++)
        if (is_class(object, INSTEAD[i][0]))
            return format("is Godot's own %s, which the match neither simulates nor sends; use %s, or if that is "
                          "meant, add it to the group godot_physics",
                          to_text(call(object, "get_class")), INSTEAD[i][1]);
    return NULL;
}

bool plan_is_left_to_godot(variant object) {
    for (; to_object(object); object = call(object, "get_parent"))
        if (to_bool(CALL(object, "is_in_group", of_name("godot_physics")))) return true;
    return false;
}

static bool holds_shape(variant object) {
    return is_class(object, "CollisionShape3D") || is_class(object, "CollisionPolygon3D");
}

/* As in Godot, only a body's own children give it shapes. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the scene tree.
static void note_shapes_below(plan *out, variant object, const char *parent_path) {
    const variant children = call(object, "get_children");
    const int64_t count = count_of(children);
    if (count == 0 || is_class(object, "CollisionObject3D")) return;
    const char *path = format("%s/%s", parent_path, to_text(get(object, "name")));
    for (int64_t i = 0; i < count; i++) {
        const variant child = item(children, i);
        if (holds_shape(child))
            plan_note(out, format("%s/%s", path, to_text(get(child, "name"))),
                      "is left out, because it isn't a direct child of its body; move it there");
        note_shapes_below(out, child, path);
    }
}

/* The shapes of its CollisionShape3D children, after `base`. */
static collider *read_colliders(plan *out, const piece *subject, const matrix *base, size_t *count) {
    const variant children = call(subject->object, "get_children");
    const int64_t child_count = count_of(children);
    collider *found = temporary((size_t)child_count * sizeof *found);
    *count = 0;
    for (int64_t i = 0; i < child_count; i++) {
        const variant child = item(children, i);
        note_shapes_below(out, child, subject->path);
        const bool is_shape = is_class(child, "CollisionShape3D");
        if ((!is_shape && !is_class(child, "CollisionPolygon3D")) || to_bool(get(child, "disabled"))) continue;
        collider *next = &found[*count];
        next->path = format("%s/%s", subject->path, to_text(get(child, "name")));
        const matrix local = to_matrix(get(child, "transform")), whole = matrix_multiply(base, &local);
        const char *problem = is_shape ? shape_read(get(child, "shape"), &whole, !out->is_trial, &next->placed)
                                       : "is a CollisionPolygon3D, which Retick lacks; use a CollisionShape3D";
        if (problem)
            plan_note(out, next->path, problem);
        else
            ++*count;
    }
    return found;
}

static void take_layers(variant object, rtk_entity_def *def) {
    def->layers = (uint32_t)to_int(get(object, "collision_layer"));
    def->collides_with = (uint32_t)to_int(get(object, "collision_mask"));
    def->explicit_layers = def->one_way_mask = true;
}

static rtk_entity_def *add_extra(plan *out, const collider *from, variant object) {
    rtk_entity_def *def = APPEND(out->extras, out->extra_count);
    rtk_entity_def_init(def, sizeof *def);
    def->name = entity_name(from->path);
    def->shape = from->placed.shape;
    def->position = from->placed.position;
    def->rotation = from->placed.rotation;
    def->visible = false;
    def->user_data = godot.variant_get_object_instance_id(&object);
    return def;
}

void plan_level(plan *out, const piece *subject) {
    size_t count = 0;
    collider *found = NULL;
    if (is_class(subject->object, "GridMap")) {
        plan_note(out, subject->path, "is a GridMap, which Retick doesn't collide with; use StaticBody3D nodes");
    } else if (!is_class(subject->object, "CSGShape3D")) {
        found = read_colliders(out, subject, &subject->transform, &count);
        if (is_class(subject->object, "AnimatableBody3D"))
            plan_note(out, subject->path, "stays still for Retick; to move it, use a kinematic RetickRigidBody3D");
    } else if (!out->is_trial) {
        found = temporary(sizeof *found);
        found->path = subject->path;
        /* Godot would build its mesh only at the end of the frame. */
        call(subject->object, "_update_shape");
        const char *problem =
            shape_read(call(subject->object, "bake_collision_shape"), &subject->transform, true, &found->placed);
        if (problem) plan_note(out, subject->path, problem);
        count = !problem;
    }
    const variant material = get(subject->object, "physics_material_override");
    for (size_t i = 0; i < count; i++) {
        rtk_entity_def *def = add_extra(out, &found[i], subject->object);
        def->body = RTK_BODY_STATIC;
        take_layers(subject->object, def);
        if (!to_object(material)) continue;
        def->friction = (float)to_float(get(material, "friction"));
        def->restitution = (float)to_float(get(material, "bounce"));
    }
}

/* Retick's capsule floats, so it is the node's capsule without that gap, and the feet are at the node's. */
static void fit_character(plan *out, piece *subject, const collider *found, size_t count, rtk_entity_def *def) {
    rtk_character_def *options = copy(&subject->own->character, sizeof *options);
    def->character = options;
    subject->fit.reach = options->half_height + options->radius;
    const placed_shape *capsule = &found->placed;
    if (count != 1 || (capsule->shape.kind != RTK_SHAPE_CAPSULE && capsule->shape.kind != RTK_SHAPE_SPHERE) ||
        fabsf(capsule->position.x) + fabsf(capsule->position.z) > 1e-3F ||
        fabsf(capsule->rotation.x) + fabsf(capsule->rotation.z) > 1e-3F) {
        plan_note(out, subject->path, "needs one upright CapsuleShape3D on its own Y axis, and no other shape");
        return;
    }
    options->radius = capsule->shape.radius;
    options->half_height = fmaxf(capsule->shape.half_height - options->float_height / 2, 0);
    subject->fit.reach = options->half_height + options->radius;
    subject->fit.lift = capsule->position.y - capsule->shape.half_height + options->float_height + options->half_height;
    def->position = plus(def->position, rtk_quat_rotate(def->rotation, (rtk_vec3){0, subject->fit.lift, 0}));
}

matrix wheel_home(const node *wheel) {
    return wheel->wheel.has_moved ? wheel->home.transform : get_node_transform(wheel->object);
}

static void fit_wheels(plan *out, const piece *subject, const matrix *scaling, rtk_entity_def *def) {
    rtk_vehicle_def *options = copy(&subject->own->vehicle, sizeof *options);
    def->vehicle = options;
    const variant children = call(subject->object, "get_children");
    for (int64_t i = 0; i < count_of(children); i++) {
        const node *wheel = to_node(item(children, i));
        if (!wheel || wheel->kind != NODE_WHEEL) continue;
        if (options->wheel_count == RTK_MAX_WHEELS) {
            plan_note(out, subject->path, "has more than 8 wheels; remove some");
            return;
        }
        rtk_wheel_def *added = &options->wheels[options->wheel_count++];
        *added = wheel->wheel.def;
        added->position = matrix_turn(scaling, wheel_home(wheel).origin);
    }
}

static bool is_plain(const placed_shape *placed) {
    return is_same_vector(placed->position, (rtk_vec3){0, 0, 0}) && placed->rotation.x == 0 &&
           placed->rotation.y == 0 && placed->rotation.z == 0;
}

static void fit_shapes(plan *out, const piece *subject, const collider *found, size_t count, rtk_entity_def *def) {
    const node_kind kind = subject->own->kind;
    if (kind == NODE_WATER && (count != 1 || found->placed.shape.kind != RTK_SHAPE_BOX || !is_plain(&found->placed))) {
        plan_note(out, subject->path, "needs one BoxShape3D at its own origin, and no other shape");
        def->water = NULL;
        def->sensor = true;
    }
    const bool needs_volume = def->body == RTK_BODY_DYNAMIC || def->sensor;
    size_t used = 0;
    for (const collider *each = found; each < found + count; each++) {
        const rtk_shape_kind shape = each->placed.shape.kind;
        const bool is_surface = shape == RTK_SHAPE_MESH || shape == RTK_SHAPE_HEIGHT_FIELD;
        if (is_surface && needs_volume) {
            plan_note(out, each->path,
                      "is a surface, which only a kinematic body or the level can have; use convex shapes");
            continue;
        }
        used++;
        if (is_surface && out->is_trial) continue;
        if (def->shape.kind == RTK_SHAPE_NONE && is_plain(&each->placed)) {
            def->shape = each->placed.shape;
            continue;
        }
        rtk_entity_def *child = add_extra(out, each, NIL);
        child->parent = subject->entity;
        child->networked = def->networked;
        child->sensor = def->sensor;
    }
    if (used > 0) return;
    const variant holders = CALL(subject->object, "find_children", of_text("*"), of_text("CollisionShape3D"),
                                 of_bool(true), of_bool(false));
    if (def->body == RTK_BODY_DYNAMIC && count_of(holders) == 0)
        plan_note(out, subject->path,
                  "has no shape, so it hangs where it is; add a CollisionShape3D, or set kinematic");
    /* It keeps its place and its rules. */
    def->body = RTK_BODY_NONE;
    def->vehicle = NULL;
}

static void plan_body(plan *out, piece *subject, rtk_entity_def *def) {
    const node *self = subject->own;
    rtk_transform pose;
    if (!matrix_split(&subject->transform, &pose))
        plan_note(out, subject->path, "is sheared, mirrored or flat; give it and its parents a positive, even scale");
    subject->fit.scale = pose.scale;
    def->position = pose.position;
    def->rotation = pose.rotation;
    def->forecast = &self->forecast;
    take_layers(subject->object, def);
    if (self->object) def->locks |= get_axis_locks(self->object);
    const bool is_area = self->kind == NODE_AREA || self->kind == NODE_WATER;
    def->body = self->kinematic ? RTK_BODY_KINEMATIC : is_area ? RTK_BODY_STATIC : RTK_BODY_DYNAMIC;
    def->sensor = is_area;
    if (self->kind == NODE_WATER) def->water = &self->water;

    const matrix scaling = matrix_of((rtk_vec3){0, 0, 0}, (rtk_quat){0, 0, 0, 1}, pose.scale);
    def->center_of_mass = matrix_turn(&scaling, def->center_of_mass);
    size_t count = 0;
    const collider *found = read_colliders(out, subject, &scaling, &count);
    if (self->kind == NODE_VEHICLE) fit_wheels(out, subject, &scaling, def);
    if (self->kind == NODE_CHARACTER)
        fit_character(out, subject, found, count, def);
    else
        fit_shapes(out, subject, found, count, def);
}

/* Null for the world. */
static const piece *joint_end(plan *out, const piece *joint, int slot) {
    const variant path = joint->own->stored[slot];
    if (to_bool(call(path, "is_empty"))) return NULL;
    const variant end = CALL(joint->object, "get_node_or_null", path);
    const node *body = to_node(end);
    for (const piece *each = out->pieces; body && is_body(body) && each < out->pieces + out->piece_count; each++)
        if (each->own == body) return each;
    if (body || !is_class(end, "StaticBody3D"))
        plan_note(out, joint->path,
                  format("has a %s that is no body of its scene; choose a Retick body or a StaticBody3D",
                         slot == NODE_A ? "node_a" : "node_b"));
    return NULL;
}

/* From the joint's space to that of the body's entity. */
static matrix into_body(const piece *body, const piece *joint) {
    rtk_transform pose;
    matrix_split(&body->transform, &pose);
    const rtk_vec3 lift = rtk_quat_rotate(pose.rotation, (rtk_vec3){0, body->fit.lift, 0});
    const matrix undoing = matrix_undoing(plus(pose.position, lift), pose.rotation);
    return matrix_multiply(&undoing, &joint->transform);
}

static void plan_joint(plan *out, const piece *subject, rtk_entity_def *def) {
    def->placeless = true;
    const piece *a = joint_end(out, subject, NODE_A), *b = joint_end(out, subject, NODE_B);
    if (!a || a == b) {
        plan_note(out, subject->path, "needs a Retick body in node_a, and another body or none in node_b");
        return;
    }
    rtk_joint_def *joint = copy(&subject->own->joint, sizeof *joint);
    def->joint = joint;
    def->networked = a->own->def.networked || (b && b->own->def.networked);
    joint->a = a->entity;
    joint->b = b ? b->entity : 0;
    const matrix in_a = into_body(a, subject);
    joint->axis = matrix_turn(&in_a, joint->axis);
    if (joint->kind != RTK_JOINT_DISTANCE)
        joint->anchor_a = in_a.origin;
    else
        joint->anchor_b = b ? into_body(b, subject).origin : subject->transform.origin;
}

void plan_entity(plan *out, piece *subject, rtk_entity_def *def) {
    *def = subject->own->def;
    shorten_name(subject->path, subject->fit.name);
    def->name = subject->fit.name;
    if (subject->own->kind == NODE_JOINT)
        plan_joint(out, subject, def);
    else if (is_body(subject->own))
        plan_body(out, subject, def);
    else
        def->placeless = true;
}
