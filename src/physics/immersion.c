/* Which water a body is in, and how much of it. Each collider is cut by a water's surface, and is in that water when
 * the centre of what lies below is inside the box. So boxes that adjoin or overlap never lift a collider twice. */
#include "physics/water.h"

#include "physics/masks.h"
#include "world/recipe.h"
#include "world/rooms.h"

static rtk_vec3 half_size(const rtk_world *world, const entity *water) {
    return vec3_scale(vec3_mul(water->blueprint.def.shape.size, record_scale(water->state, world->schema)), 0.5f);
}

static rtk_vec3 place_in(const entity *water, rtk_vec3 point) {
    const rtk_motion *pose = &water->state->motion;
    return quat_rotate(quat_inverse(pose->rotation), vec3_sub(point, pose->position));
}

static bool is_near(const rtk_world *world, const entity *water, rtk_vec3 point, float reach) {
    const rtk_vec3 at = place_in(water, point), half = half_size(world, water);
    return fabsf(at.x) <= half.x + reach && fabsf(at.y) <= half.y + reach && fabsf(at.z) <= half.z + reach;
}

static bool acts_on(const rtk_world *world, const entity *water, const entity *root) {
    const body_slot *slot = entity_body(water);
    if (!entity_exists(water) || !water->blueprint.def.water || water == root || !slot->id ||
        slot->role == RTK_ROLE_GHOST)
        return false;
    /* What only this client has must not move what the server has too. */
    if (!world->authority && root->networked && !water->networked && !water->from_scene) return false;
    /* As a sensor notices a body. */
    return layers_stop(world, root, water);
}

static bool share_a_room(const rtk_world *world, const entity *a, const entity *b) {
    return presences_meet(world_presence(world, a), world_presence(world, b));
}

/* The roster's order differs between peers, so it must not decide a tie. */
static bool beats(float amount, const entity *water, float best, const entity *best_water) {
    return amount > best || (amount == best && best_water && entity_order(water) < entity_order(best_water));
}

static float least_width(const entity *part, const rtk_collider *collider) {
    const rtk_shape *shape = &collider->shape;
    rtk_vec3 size = shape->size;
    if (shape->mesh) {
        size = vec3_sub(blueprint_mesh(&part->blueprint)->high, blueprint_mesh(&part->blueprint)->low);
    } else if (shape->kind != RTK_SHAPE_BOX) {
        const bool is_round = shape->kind == RTK_SHAPE_SPHERE || shape->kind == RTK_SHAPE_CAPSULE;
        size = vec3_scale(vec3(shape->radius, shape->half_height + (is_round ? shape->radius : 0), shape->radius), 2);
    }
    size = vec3_mul(size, collider->offset.scale);
    return float_min(size.x, float_min(size.y, size.z));
}

/* Scaling keeps planes flat and keeps the ratios of volumes, so the backend is asked about the unscaled shape. The
 * collider's offset is from the root's origin, along the world's axes, which keeps the precision far from home. */
static wet_part cut(const bodies *self, const entity *root, const rtk_collider *collider, const entity *water) {
    const rtk_transform *placed = &collider->offset;
    const rtk_vec3 origin = root->state->motion.position;
    const rtk_vec3 up = quat_rotate(water->state->motion.rotation, vec3(0, 1, 0));
    const float height = half_size(self->world, water).y - place_in(water, origin).y - vec3_dot(placed->position, up);
    const rtk_vec3 normal = vec3_mul(quat_rotate(quat_inverse(placed->rotation), up), placed->scale);
    const float shrink = 1 / vec3_length(normal), growth = placed->scale.x * placed->scale.y * placed->scale.z;
    rtk_submersion under = {.volume = 0};
    self->backend.submerge(self->backend.self, &collider->shape, vec3_scale(normal, shrink), height * shrink, &under);
    return (wet_part){.water = water,
                      .volume = under.volume * growth,
                      .submerged = under.volume * growth * under.share,
                      .centre = vec3_add(origin, transform_point(placed, under.centre))};
}

static wet_part measure(const bodies *self, const entity *root, const entity *part, float reach) {
    const rtk_world *world = self->world;
    const rtk_transform turned = {vec3_zero(), root->state->motion.rotation, vec3_one()};
    rtk_collider collider =
        capsule_stretch((rtk_collider){part->blueprint.def.shape, world_place_in_root(world, root, part)});
    const float largest = vec3_largest(collider.offset.scale);
    if (collider.shape.kind == RTK_SHAPE_CAPSULE) collider.offset.scale = vec3(largest, largest, largest);
    if (collider.shape.kind == RTK_SHAPE_CYLINDER)
        collider.offset.scale.x = collider.offset.scale.z = float_max(collider.offset.scale.x, collider.offset.scale.z);
    collider.offset = transform_compose(&turned, &collider.offset);

    wet_part best = {.thickness = least_width(part, &collider)};
    FOR_EACH_ENTITY (water, world->rosters[ROSTER_WATER]) {
        if (!acts_on(world, water, root) || !is_near(world, water, root->state->motion.position, reach)) continue;
        const wet_part wet = cut(self, root, &collider, water);
        best.volume = wet.volume;
        if (beats(wet.submerged, water, best.submerged, best.water) && is_near(world, water, wet.centre, 0) &&
            share_a_room(world, water, part))
            best = (wet_part){water, wet.volume, wet.submerged, wet.centre, best.thickness};
    }
    return best;
}

static bool is_near_water(const rtk_world *world, const entity *root, float reach) {
    FOR_EACH_ENTITY (water, world->rosters[ROSTER_WATER])
        if (acts_on(world, water, root) && is_near(world, water, root->state->motion.position, reach)) return true;
    return false;
}

bool immersion_find(bodies *self, const entity *root, immersion *found) {
    rtk_world *world = self->world;
    *found = (immersion){0};
    if (world->rosters[ROSTER_WATER].count == 0 || !self->backend.submerge || !entity_body(root)->id) return false;
    const float reach = world_tree_radius(world, root);
    if (!is_near_water(world, root, reach)) return false;

    self->wet_parts.count = 0;
    float most = 0;
    for (const entity *part = root; part; part = entity_next_in_tree(root, part)) {
        if (!backend_is_collider(self, root, part)) continue;
        const wet_part wet = measure(self, root, part, reach);
        if (!array_push(&world->allocator, &self->wet_parts, wet)) world_fail_no_memory(world);
        found->volume += wet.volume;
        found->submerged += wet.submerged;
        if (wet.submerged > most) found->water = wet.water;
        most = float_max(most, wet.submerged);
    }
    found->parts = self->wet_parts.items;
    found->part_count = self->wet_parts.count;
    return found->water != NULL;
}

const entity *immersion_at(const bodies *self, const entity *root, rtk_vec3 point, float *depth) {
    const rtk_world *world = self->world;
    const entity *best = NULL;
    *depth = 0;
    FOR_EACH_ENTITY (water, world->rosters[ROSTER_WATER]) {
        if (!acts_on(world, water, root) || !is_near(world, water, point, 0) || !share_a_room(world, water, root))
            continue;
        const float under = half_size(world, water).y - place_in(water, point).y;
        if (!beats(under, water, *depth, best)) continue;
        best = water;
        *depth = under;
    }
    return best;
}

rtk_entity rtk_in_water(rtk_world *world, rtk_entity handle, float *submerged) {
    if (submerged) *submerged = 0;
    entity *subject = world_entity(world, handle);
    if (!subject || world->rosters[ROSTER_WATER].count == 0) return 0;
    bodies *self = world_bodies(world);
    if (entity_root(subject)->control == CONTROL_FOLLOWER) bodies_place_ghosts(self);
    bodies_sync(self);
    immersion found;
    if (!immersion_find(self, entity_root(subject), &found)) return 0;
    if (submerged) *submerged = float_min(found.submerged / found.volume, 1);
    return found.water->handle;
}
