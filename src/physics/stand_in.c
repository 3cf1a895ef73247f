/* Casts against a body that has changed its shape since the shooter saw it. Making the body anew would lose its
 * contacts and joints on this peer alone, so a short-lived second body stands in for it. */
#include "physics/queries.h"

#include "world/overrides.h"
#include "world/recipe.h"

typedef struct stand_in {
    const bodies *physics;
    const shot *taken;
    const rtk_body_query *query;
    const entity *root;
    rtk_body_id id;
} stand_in;

static rtk_shape seen_shape(const rtk_world *world, const shot *taken, const entity *part) {
    const record *then = part->overrides ? taken->seen_state(taken->context, part) : NULL;
    return then ? overrides_shape_in(part, then, world->schema, &world->assets) : part->blueprint.def.shape;
}

float stand_in_radius(const bodies *self, const shot *taken, const entity *root) {
    bool differs = false;
    float radius = 0;
    for (const entity *part = root; taken->seen_state && part; part = entity_next_in_tree(root, part)) {
        if (!part->overrides) continue;
        const rtk_shape shape = seen_shape(self->world, taken, part);
        if (shapes_equal(&shape, &part->blueprint.def.shape)) continue;
        const rtk_transform placed = world_place_in_root(self->world, root, part);
        radius = float_max(radius, vec3_length(placed.position) + vec3_largest(placed.scale) * shape_radius(&shape));
        differs = true;
    }
    return differs ? radius : -1;
}

/* A part that had no shape then keeps its present one, so that colliders keep their numbers, and is passed through. */
static bool hits(const void *user, rtk_body_id id, uint32_t collider) {
    const stand_in *self = user;
    if (id != self->id) return false;
    if (collider != RTK_WHOLE_BODY) {
        const entity *part = backend_collider(self->physics, self->root, collider);
        if (seen_shape(self->physics->world, self->taken, part).kind == RTK_SHAPE_NONE) return false;
    }
    return self->query->hits(self->query->hits_user, entity_body(self->root)->id, collider);
}

/* Of this peer's local range, which no other peer's ids depend on. */
static rtk_body_id spare_id(const rtk_world *world) {
    uint32_t ordinal = 0;
    while (world_by_body(world, ref_body_id(ref_make(RANGE_SERVER_LOCAL, ordinal, 1)))) ordinal++;
    return ref_body_id(ref_make(RANGE_SERVER_LOCAL, ordinal, 1));
}

static bool list_colliders(bodies *self, const shot *taken, const entity *root) {
    self->colliders.count = 0;
    for (const entity *part = root; part; part = entity_next_in_tree(root, part)) {
        if (!backend_is_collider(self, root, part)) continue;
        const rtk_shape shape = seen_shape(self->world, taken, part);
        const rtk_collider collider = {shape.kind == RTK_SHAPE_NONE ? part->blueprint.def.shape : shape,
                                       world_place_in_root(self->world, root, part)};
        if (!array_push(&self->world->allocator, &self->colliders, capsule_stretch(collider))) return false;
    }
    return true;
}

bool stand_in_cast(bodies *self, const shot *taken, const entity *root, const pose_state *pose,
                   const rtk_body_query *query, rtk_body_hit *nearest) {
    if (!list_colliders(self, taken, root)) return false;
    const stand_in made = {self, taken, query, root, spare_id(self->world)};
    const bool is_static = entity_body(root)->type == RTK_BODY_STATIC;
    const collision_layers layers = record_layers(root->state, self->world->schema);
    const rtk_body_def def = {.size = sizeof def,
                              .id = made.id,
                              .type = is_static ? RTK_BODY_STATIC : RTK_BODY_KINEMATIC,
                              .colliders = self->colliders.items,
                              .collider_count = self->colliders.count,
                              .position = pose->position,
                              .rotation = pose->rotation,
                              .mass = 1,
                              .layer = lowest_layer(layers.layers),
                              .layers = layers.layers,
                              .explicit_layers = !is_one_layer(layers.layers),
                              .collides_with = layers.collides_with,
                              .sensor = root->blueprint.def.sensor};
    rtk_error cause;
    if (self->backend.create_body(self->backend.self, &def, &cause) != RTK_OK) return false;
    rtk_body_query alone = *query;
    alone.hits = hits;
    alone.hits_user = &made;
    rtk_body_hit hit;
    if (self->backend.cast(self->backend.self, &alone, &hit) && hit.id == made.id) {
        hit.id = entity_body(root)->id;
        if (hit_is_nearer(&hit, nearest)) *nearest = hit;
    }
    self->backend.destroy_body(self->backend.self, made.id);
    return true;
}
