/* Which entities of a tree are its body's colliders. */
#include "physics/state.h"

#include "world/recipe.h"

static bool is_enabled_under(const entity *root, const entity *part) {
    for (; part != root; part = part->parent)
        if (record_core_bits(part->state) & CORE_DISABLED) return false;
    return true;
}

bool backend_child_collides(const rtk_world *world, const entity *child) {
    const collision_layers own = record_layers(child->state, world->schema);
    return own.collides_with || (child->blueprint.def.one_way_mask && own.layers);
}

bool backend_is_collider(const bodies *self, const entity *root, const entity *part) {
    const rtk_shape_kind kind = part->blueprint.def.shape.kind;
    if (kind == RTK_SHAPE_NONE) return false;
    if (part == root) return true;
    /* The server's body lacks what only this client has. */
    if (!self->world->authority && root->networked && !part->networked && !part->from_scene) return false;
    return !entity_is_unconfirmed(part) && part->blueprint.def.sensor == root->blueprint.def.sensor &&
           backend_child_collides(self->world, part) && is_enabled_under(root, part) &&
           (!shape_is_surface(kind) || record_body_type(root->state) != RTK_BODY_DYNAMIC);
}

const entity *backend_collider(const bodies *self, const entity *root, uint32_t index) {
    if (!root->first_child) return root;
    for (const entity *part = root; part; part = entity_next_in_tree(root, part))
        if (backend_is_collider(self, root, part) && index-- == 0) return part;
    return root;
}
