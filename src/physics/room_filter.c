/* The filters that keep rooms apart. A backend may call them from several threads, so they only read. */
#include "physics/room_filter.h"

static const entity *part_of(const bodies *self, rtk_body_id id, uint32_t collider) {
    const entity *root = world_by_body(self->world, id);
    return root && collider != RTK_WHOLE_BODY ? backend_collider(self, root, collider) : root;
}

static bool parts_meet(const void *user, rtk_body_id a, uint32_t collider_a, rtk_body_id b, uint32_t collider_b) {
    const bodies *self = user;
    const entity *first = part_of(self, a, collider_a), *second = part_of(self, b, collider_b);
    return !first || !second || presences_meet(world_presence(self->world, first), world_presence(self->world, second));
}

void room_filter_body(bodies *self, const entity *root, rtk_body_def *def) {
    for (const entity *part = root; part; part = entity_next_in_tree(root, part)) {
        if (!record_room(part->state)) continue;
        def->meets = parts_meet;
        def->meets_user = self;
    }
}

static bool hits(const void *user, rtk_body_id id, uint32_t collider) {
    const query_filter *filter = user;
    const entity *part = part_of(filter->bodies, id, collider);
    if (!part) return true;
    if (filter->is_target && !filter->is_target(filter->context, part)) return false;
    return presences_meet(filter->from, world_presence(filter->bodies->world, part));
}

void room_filter_query(const bodies *self, const entity *caster, query_filter *filter, rtk_body_query *query) {
    *filter =
        (query_filter){self, caster ? world_presence(self->world, caster) : (presence){0, RTK_EVERY_ROOM}, NULL, NULL};
    query->hits = hits;
    query->hits_user = filter;
}
