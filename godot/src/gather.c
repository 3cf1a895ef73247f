/* Reads a match's nodes and scenes into Retick's schema and scene. */
#include "gather.h"

#include "input.h"
#include "plan.h"
#include "roster.h"
#include "variables.h"
#include "watch.h"

#include <stdlib.h>
#include <string.h>

static const char MARK[] = "Retick rules";

static matrix transform_below(variant object, const matrix *parent) {
    if (!is_class(object, "Node3D")) return IDENTITY;
    const matrix local = get_node_transform(to_object(object));
    return to_bool(get(object, "top_level")) ? local : matrix_multiply(parent, &local);
}

/* Godot's own global transform is cached, and may differ in its last bits with the order of earlier calls. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the scene tree.
static matrix transform_in_tree(variant object) {
    if (!is_class(object, "Node3D")) return IDENTITY;
    const matrix parent = transform_in_tree(call(object, "get_parent"));
    return transform_below(object, &parent);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the scene tree.
static void walk(plan *out, variant object, const char *path, const char *prefix, const matrix *transform) {
    node *own = to_node(object);
    if (own ? own->kind != NODE_WHEEL : plan_is_level(object))
        *APPEND(out->pieces, out->piece_count) =
            (piece){.object = object, .own = own, .path = path, .transform = *transform};
    const char *problem = own ? NULL : plan_foreign_problem(object);
    if (problem && !plan_is_left_to_godot(object)) plan_note(out, path, problem);
    const variant children = call(object, "get_children");
    for (int64_t i = 0, count = count_of(children); i < count; i++) {
        const variant child = item(children, i);
        const node *inner = to_node(child);
        if ((inner && inner->kind == NODE_MATCH) || to_bool(call(child, "is_queued_for_deletion"))) continue;
        const matrix below = transform_below(child, transform);
        const char *name = format("%s%s", prefix, to_text(get(child, "name")));
        walk(out, child, name, format("%s/", name), &below);
    }
}

/* No node's path has a dot, so these two kinds of names never meet one. */
static void walk_match(plan *out, const node *match) {
    const matrix transform = transform_in_tree(of_node(match));
    walk(out, of_node(match), ".", "", &transform);
}

static const char *prefab_name(const session *game, variant scene) {
    const variant path = get(scene, "resource_path");
    const char *name = to_text(CALL(path, "trim_prefix", of_text("res://")));
    return strchr(name, '.') && !strstr(name, "::") ? name : format("scene.%u", (unsigned)game->prefab_count);
}

const prefab *gather_prefab(const session *game, variant scene) {
    for (const prefab *each = game->prefabs; each < game->prefabs + game->prefab_count; each++)
        if (to_object(each->scene) == to_object(scene)) return each;
    return NULL;
}

static void refuse(variant faults, const char *text) { CALL(faults, "append", of_text(text)); }

/* The plan's first piece is an instance that the caller frees. */
static bool open_prefab(session *game, variant scene, plan *out, variant faults) {
    if (!is_class(scene, "PackedScene") || gather_prefab(game, scene)) return false;
    const char *name = prefab_name(game, scene);
    const variant root = call(scene, "instantiate");
    const node *own = to_node(root);
    if (!own || !is_body(own)) {
        refuse(faults, format("%s can't be spawned; make its root a Retick body, such as a RetickRigidBody3D", name));
        if (to_object(root)) godot.object_destroy(to_object(root));
        return false;
    }
    prefab *added = APPEND(game->prefabs, game->prefab_count);
    keep(&added->scene, scene);
    shorten_name(name, added->name);
    const matrix transform = get_node_transform(own->object);
    walk(out, root, name, format("%s/", name), &transform);
    return true;
}

static void give_variables(const session *game, const piece *subject, rtk_entity_def *def, variant faults) {
    const layout *marked = subject->fit.layout;
    if (!marked) return;
    rtk_component_value *values = temporary(2 * sizeof *values);
    def->components = values;
    values[def->component_count++] = (rtk_component_value){game->scripted, temporary(sizeof(uint64_t))};
    if (!marked->component) return;
    uint8_t *data = temporary(marked->size);
    const char *fault = variables_pack(game, marked, subject->object, false, data);
    if (fault) refuse(faults, format("%s: %s", subject->path, fault));
    values[def->component_count++] = (rtk_component_value){marked->component, data};
}

/* The defs of the pieces that are the add-on's own, in their order. */
static rtk_entity_def *plan_all(const session *game, plan *out, bool is_prefab, uint32_t *count, variant faults) {
    rtk_entity_def *defs = temporary(out->piece_count * sizeof *defs);
    for (int joints = 0; joints < 2; joints++) {
        *count = 0;
        for (piece *each = out->pieces; each < out->pieces + out->piece_count; each++) {
            if (!each->own) continue;
            const uint32_t number = (*count)++;
            if (joints != (each->own->kind == NODE_JOINT)) continue;
            each->entity = is_prefab ? rtk_scene_part(number) : rtk_scene_entity(number);
            plan_entity(out, each, &defs[number]);
            give_variables(game, each, &defs[number], faults);
            if (!is_prefab) defs[number].user_data = godot.object_get_instance_id(each->own->object);
            if (!is_prefab || number > 0) continue;
            /* A part is given relative to the whole. */
            const matrix undoing = matrix_undoing(defs[0].position, defs[0].rotation);
            for (size_t i = 0; i < out->piece_count; i++)
                out->pieces[i].transform = matrix_multiply(&undoing, &out->pieces[i].transform);
        }
    }
    for (const piece *each = out->pieces; each < out->pieces + out->piece_count; each++) {
        if (each->own) continue;
        if (!is_prefab)
            plan_level(out, each);
        else
            plan_note(out, each->path, "is level, which can't be spawned; use a kinematic RetickRigidBody3D");
    }
    return defs;
}

static rtk_result add_def(session *game, const prefab *into, bool is_first, const rtk_entity_def *def,
                          rtk_error *error) {
    return !into      ? rtk_scene_add(game->scene, def, error)
           : is_first ? rtk_scene_add_prefab(game->scene, into->name, def, error)
                      : rtk_scene_add_part(game->scene, into->name, def, error);
}

/* As with a shape, the match plays without a motor or a joint that it can't use. */
static rtk_result add_lesser_joint(session *game, const plan *out, const prefab *into, rtk_entity_def def,
                                   rtk_error *error) {
    const char *cause = with_property_names(error->message);
    rtk_joint_def joint = *def.joint;
    joint.motor = (rtk_joint_motor){0};
    def.joint = &joint;
    const bool is_motor = add_def(game, into, false, &def, error) == RTK_OK;
    refuse(out->problems, format("%s. The match plays without this %s.", cause, is_motor ? "motor" : "joint"));
    def.joint = NULL;
    return is_motor ? RTK_OK : add_def(game, into, false, &def, error);
}

static void build(session *game, plan *out, prefab *into, variant faults) {
    uint32_t count = 0;
    const rtk_entity_def *defs = plan_all(game, out, into, &count, faults);
    for (size_t i = 0; i < count + out->extra_count; i++) {
        const rtk_entity_def *def = i < count ? &defs[i] : &out->extras[i - count];
        rtk_error error;
        rtk_result result = add_def(game, into, i == 0, def, &error);
        if (result == RTK_INVALID && def->joint) result = add_lesser_joint(game, out, into, *def, &error);
        if (result == RTK_OK) continue;
        refuse(faults, with_property_names(error.message));
        return;
    }
    for (const piece *each = out->pieces; into && each < out->pieces + out->piece_count; each++) {
        if (!each->own) continue;
        prefab_member *member = APPEND(into->members, into->count);
        keep(&member->path, CALL(out->pieces->object, "get_path_to", each->object));
        member->fit = each->fit;
    }
}

static void declare(session *game, plan *plans, size_t count, variant faults) {
    input_declare(game, faults);
    for (plan *out = plans; out < plans + count; out++)
        for (piece *each = out->pieces; each < out->pieces + out->piece_count; each++)
            if (each->own) each->fit.layout = variables_declare(game, each->object, faults);
    rtk_field_def unused;
    rtk_field_def_init(&unused, sizeof unused, "unused", RTK_FIELD_BOOL, 0);
    rtk_error error;
    if (rtk_schema_declare(game->schema, MARK, &unused, &error) != RTK_OK ||
        rtk_scene_create(game->schema, &game->scene, &error) != RTK_OK)
        refuse(faults, error.message);
    if (count_of(faults) > 0) return;
    game->scripted = rtk_schema_find(game->schema, MARK);
    variables_settle(game);
    input_settle(game);
}

bool gather_match(session *game) {
    const node *match = game->match;
    const variant faults = new_array(), problems = new_array(), scenes = new_array();
    CALL(scenes, "append", match->stored[PLAYER_SCENE]);
    CALL(scenes, "append_array", match->stored[SPAWNABLE_SCENES]);
    const int64_t scene_count = count_of(scenes);
    plan *plans = temporary((size_t)(scene_count + 1) * sizeof *plans);
    for (int64_t i = 0; i <= scene_count; i++) plans[i].problems = problems;
    size_t count = 1;
    for (int64_t i = 0; i < scene_count; i++) count += open_prefab(game, item(scenes, i), &plans[count], faults);
    walk_match(plans, match);

    declare(game, plans, count, faults);
    for (size_t i = 0; i < count && count_of(faults) == 0; i++)
        build(game, &plans[i], i ? &game->prefabs[i - 1] : NULL, faults);
    const bool is_whole = count_of(faults) == 0;
    for (const piece *each = plans->pieces; is_whole && each < plans->pieces + plans->piece_count; each++) {
        if (!each->own) watch_level(game, each->object);
        if (!each->own || !each->own->object) continue;
        each->own->fit = each->fit;
        each->own->home.transform = each->transform;
        roster_add(game, each->own);
    }
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && to_object(plans[i].pieces->object)) godot.object_destroy(to_object(plans[i].pieces->object));
        plan_free(&plans[i]);
    }
    for (int64_t i = 0; i < count_of(problems); i++)
        print_warning(format("%s: %s", path_of(match), to_text(item(problems, i))));
    for (int64_t i = 0; i < count_of(faults); i++) complain(match, to_text(item(faults, i)));
    return is_whole;
}

void gather_free(session *game) {
    for (prefab *each = game->prefabs; each < game->prefabs + game->prefab_count; each++) {
        for (size_t i = 0; i < each->count; i++) keep(&each->members[i].path, NIL);
        keep(&each->scene, NIL);
        free(each->members);
    }
    free(game->prefabs);
    input_free(game);
    variables_free(game);
}

/* Retick's own checks say what else is wrong. */
static void try_entity(plan *out, piece *subject) {
    rtk_entity_def def;
    plan_entity(out, subject, &def);
    rtk_schema *schema = NULL;
    rtk_scene *scene = NULL;
    rtk_error error;
    rtk_result result = rtk_schema_create(NULL, &schema, &error);
    if (result == RTK_OK) result = rtk_scene_create(schema, &scene, &error);
    if (result == RTK_OK) result = rtk_scene_add(scene, &def, &error);
    for (size_t i = 0; i < out->extra_count && result == RTK_OK; i++)
        result = rtk_scene_add(scene, &out->extras[i], &error);
    if (result != RTK_OK) refuse(out->problems, with_property_names(error.message));
    rtk_scene_destroy(scene);
    rtk_schema_destroy(schema);
}

static const char *path_name(variant object) {
    const char *name = to_text(get(object, "name"));
    return name[0] ? name : to_text(call(object, "get_class"));
}

static void add_trial_piece(plan *out, variant object) {
    if (!to_node(object)) return;
    const rtk_entity entity = rtk_scene_entity((uint32_t)out->piece_count);
    *APPEND(out->pieces, out->piece_count) = (piece){.object = object,
                                                     .own = to_node(object),
                                                     .path = path_name(object),
                                                     .transform = transform_in_tree(object),
                                                     .entity = entity};
}

static void try_match(plan *out, const node *match) {
    walk_match(out, match);
    for (const piece *each = out->pieces; each < out->pieces + out->piece_count; each++)
        if (!each->own) plan_level(out, each);
}

variant gather_problems(node *self, const variant *in) {
    (void)in;
    plan trial = {.problems = new_array(), .is_trial = true};
    const variant object = of_node(self);
    if (self->kind == NODE_MATCH) {
        try_match(&trial, self);
    } else if (self->kind == NODE_WHEEL) {
        const node *parent = to_node(call(object, "get_parent"));
        if (!parent || parent->kind != NODE_VEHICLE)
            plan_note(&trial, path_name(object), "does nothing here; make it a child of a RetickVehicle3D");
    } else {
        add_trial_piece(&trial, object);
        for (int slot = NODE_A; self->kind == NODE_JOINT && slot <= NODE_B; slot++)
            add_trial_piece(&trial, CALL(object, "get_node_or_null", self->stored[slot]));
        try_entity(&trial, trial.pieces);
    }
    plan_free(&trial);
    return construct(TYPE(PACKED_STRING_ARRAY), &trial.problems, 1);
}
