/* Wakes the sleepers that a change by the game concerns, where no contact with an awake body would. */
#include "physics/state.h"

#include "physics/room_filter.h"
#include "world/recipe.h"

/* A static sensor notices only what is awake, and water lifts only that. */
static bool wakes_its_contents(const entity *subject) {
    if (!subject || !subject->blueprint.def.sensor) return false;
    return subject->blueprint.def.water || record_body_type(subject->state) == RTK_BODY_STATIC;
}

/* A shape that covers the collider. Any but a box gets a ball round it. */
static rtk_shape covering_shape(const entity *part, rtk_vec3 scale) {
    const rtk_shape *shape = &part->blueprint.def.shape;
    if (shape->kind != RTK_SHAPE_BOX)
        return (rtk_shape){.kind = RTK_SHAPE_SPHERE,
                           .radius = vec3_largest(scale) * blueprint_radius(&part->blueprint)};
    return (rtk_shape){.kind = RTK_SHAPE_BOX, .size = vec3_mul(shape->size, scale)};
}

/* A backend looks for contacts only round awake bodies, and a static one is never awake. */
void bodies_wake_inside(bodies *self, const entity *root) {
    rtk_world *world = self->world;
    if (!entity_exists(root) || (record_core_bits(root->state) & CORE_DISABLED) || !self->backend.overlap) return;
    const uint32_t most = world->entities.capacity;
    if (!array_reserve(&world->allocator, &self->ids, most) || !array_reserve(&world->allocator, &self->order, most)) {
        world_fail_no_memory(world);
        return;
    }
    for (const entity *part = root; part; part = entity_next_in_tree(root, part)) {
        if (part->blueprint.def.shape.kind == RTK_SHAPE_NONE) continue;
        const rtk_transform placed = world_transform(world, part);
        rtk_body_query query = {.size = sizeof query,
                                .shape = covering_shape(part, placed.scale),
                                .origin = placed.position,
                                .rotation = placed.rotation,
                                .layers = record_layers(root->state, world->schema).collides_with};
        query_filter filter;
        room_filter_query(self, part, &filter, &query);
        const uint32_t count = self->backend.overlap(self->backend.self, &query, self->ids.items, most);
        uint32_t sleepers = 0;
        for (uint32_t i = 0; i < count && i < most; i++) {
            const entity *inside = world_by_body(world, self->ids.items[i]);
            if (inside && inside->state->asleep) self->order.items[sleepers++] = (keyed){self->ids.items[i], 0};
        }
        /* The backend's order must not reach the rosters. */
        sort_keyed(self->order.items, sleepers);
        for (uint32_t i = 0; i < sleepers; i++)
            world_wake(world, world_by_body(world, (rtk_body_id)self->order.items[i].key));
    }
}

void bodies_wake_vehicles_on(bodies *self, const entity *root) {
    rtk_world *world = self->world;
    FOR_EACH_ENTITY (car, world->rosters[ROSTER_CONTROLLERS]) {
        const rtk_vehicle_def *def = car->blueprint.def.vehicle;
        if (!def || !entity_exists(car) || !car->state->asleep) continue;
        float reach = 0;
        for (uint32_t i = 0; i < def->wheel_count; i++) reach = float_max(reach, vec3_length(def->wheels[i].position));
        reach = (reach + def->suspension_length + def->wheel_radius) *
                vec3_largest(record_scale(car->state, world->schema));
        if (vec3_distance(car->state->motion.position, root->state->motion.position) <=
            reach + world_tree_radius(world, root))
            world_wake(world, car);
    }
}

/* For one step, in which it notices the sleepers that it now holds, and those that it no longer does. */
static void wake_kinematic_sensor(rtk_world *world, entity *subject) {
    const record *state = subject->state;
    if (!entity_exists(subject) || !subject->blueprint.def.sensor || !state->asleep || !record_is_moving_body(state) ||
        record_body_type(state) != RTK_BODY_KINEMATIC || !entity_is_simulated(subject))
        return;
    if (subject->control == CONTROL_OWN || world->in_tick) world_set_motion(world, subject, &state->motion, false, 0);
}

static void wake_if_let_go(rtk_world *world, entity *a, entity *b) {
    if (!a || !b) return;
    if (a->changes[CHANGES_PHYSICS] & CHANGED_SUPPORT) world_wake(world, b);
    if (b->changes[CHANGES_PHYSICS] & CHANGED_SUPPORT) world_wake(world, a);
}

void bodies_wake_unsupported(bodies *self) {
    rtk_world *world = self->world;
    if (!(world->any_changes[CHANGES_PHYSICS] & CHANGED_SUPPORT)) return;
    for (uint32_t i = 0; i < self->contacts.pairs.count; i++) {
        const contact_pair *pair = &self->contacts.pairs.items[i];
        entity *a = world_by_body(world, pair_first(pair)), *b = world_by_body(world, pair_second(pair));
        if (!pair->sensor || wakes_its_contents(a) || wakes_its_contents(b)) wake_if_let_go(world, a, b);
    }
    FOR_EACH_ENTITY (holder, world->rosters[ROSTER_JOINTS]) {
        const body_slot *slot = entity_body(holder);
        if (slot->joint_id)
            wake_if_let_go(world, world_by_body(world, slot->joint_a), world_by_body(world, slot->joint_b));
    }
    FOR_EACH_ENTITY (subject, world->changed[CHANGES_PHYSICS]) {
        if (!(subject->changes[CHANGES_PHYSICS] & CHANGED_SUPPORT)) continue;
        subject->changes[CHANGES_PHYSICS] =
            (uint8_t)((subject->changes[CHANGES_PHYSICS] & ~CHANGED_SUPPORT) | CHANGED_MOTION);
        if (wakes_its_contents(subject)) bodies_wake_inside(self, subject);
        wake_kinematic_sensor(world, subject);
    }
    world->any_changes[CHANGES_PHYSICS] =
        (world->any_changes[CHANGES_PHYSICS] & ~(unsigned)CHANGED_SUPPORT) | CHANGED_MOTION;
}
