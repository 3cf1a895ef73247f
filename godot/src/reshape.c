/* Gives a body's entity the shapes that its node has now.
 *
 * It compares with the simulated state alone, so a replay that calls it again gets the same result. */
#include "reshape.h"

#include "plan.h"
#include "roster.h"

static rtk_result fit_collider(rtk_world *world, rtk_entity child, const rtk_entity_def *wanted) {
    rtk_result result = rtk_set_shape(world, child, &wanted->shape);
    if (result == RTK_OK)
        result = rtk_set_transform(world, child, &(rtk_transform){wanted->position, wanted->rotation, UNIT_SCALE});
    return result == RTK_OK ? rtk_set_enabled(world, child, true) : result;
}

/* Its children are colliders, and any can stand for any shape. Those left over wait, disabled. */
static rtk_result fit_colliders(rtk_world *world, rtk_entity entity, const plan *wanted) {
    size_t count = 0;
    for (rtk_iter it = rtk_children(world, entity); rtk_next(&it);) count++;
    rtk_entity *children = temporary(count * sizeof *children), *next = children;
    for (rtk_iter it = rtk_children(world, entity); rtk_next(&it);) *next++ = it.entity;
    rtk_result result = RTK_OK;
    for (size_t i = 0; result == RTK_OK && (i < count || i < wanted->extra_count); i++) {
        if (i >= wanted->extra_count) {
            result = rtk_set_enabled(world, children[i], false);
        } else if (i < count) {
            result = fit_collider(world, children[i], &wanted->extras[i]);
        } else {
            rtk_entity_def def = wanted->extras[i];
            rtk_entity added = 0;
            def.spawner = entity;
            result = rtk_spawn(world, &def, &added);
        }
    }
    return result;
}

static rtk_result fit(const node *self, const rtk_entity_def *now, const rtk_entity_def *wanted, const plan *parts) {
    rtk_world *world = world_of(self);
    if (now->character) {
        rtk_character_def options = *now->character;
        options.radius = wanted->character->radius;
        options.half_height = wanted->character->half_height;
        return rtk_set_character(world, self->entity, &options);
    }
    rtk_result result = RTK_OK;
    if (now->shape.kind != RTK_SHAPE_NONE || wanted->shape.kind != RTK_SHAPE_NONE)
        result = rtk_set_shape(world, self->entity, &wanted->shape);
    if (result == RTK_OK) result = fit_colliders(world, self->entity, parts);
    /* It started with no shape. */
    if (result == RTK_OK && now->body == RTK_BODY_NONE) result = rtk_set_body_type(world, self->entity, wanted->body);
    return result;
}

bool reshape(node *self) {
    rtk_world *world = world_of(self);
    rtk_entity_def now, wanted;
    if (!succeeded(self, rtk_describe(world, self->entity, &now, sizeof now))) return false;
    /* A write that changes nothing tells whether this peer may write. */
    if (!succeeded(self, rtk_set_enabled(world, self->entity, now.enabled))) return false;
    plan parts = {.problems = new_array()};
    piece subject = {.object = of_node(self),
                     .own = self,
                     .path = self->fit.name,
                     .transform = matrix_of((rtk_vec3){0, 0, 0}, (rtk_quat){0, 0, 0, 1}, self->fit.scale),
                     .entity = self->entity};
    plan_entity(&parts, &subject, &wanted);
    if (wanted.vehicle && !now.vehicle)
        plan_note(&parts, subject.path, "started with no shape, and can't become a vehicle; give it one in the scene");
    const int64_t problem_count = count_of(parts.problems);
    for (int64_t i = 0; i < problem_count; i++)
        print_warning(format("%s: %s", path_of(self->session->match), to_text(item(parts.problems, i))));
    /* Other bodies play without the shapes that they can't use, as at the start. */
    const bool is_refused = problem_count > 0 && self->kind != NODE_RIGID && self->kind != NODE_AREA;
    const bool has_worked = !is_refused && succeeded(self, fit(self, &now, &wanted, &parts));
    plan_free(&parts);
    return has_worked;
}
