/* Ray casts, shape casts and overlaps. */
#include "physics/queries.h"

#include "base/vector.h"

void rtk_query_init(rtk_query *query, size_t size) {
    const rtk_query defaults = {.rotation = quat_identity(), .layers = RTK_ALL_LAYERS};
    sized_write(query, size, &defaults, sizeof defaults);
}

rtk_result query_prepare(rtk_world *world, const rtk_query *given, bool supported, const entity *shooter,
                         query_filter *filter, rtk_body_query *query) {
    if (world_allows(world, MAY_QUERY, "a cast or overlap") != RTK_OK) return RTK_NOT_ALLOWED;
    rtk_query asked;
    rtk_query_init(&asked, sizeof asked);
    rtk_error *error = &world->error;
    const float far = 2 * GRID_MAX_POSITION;
    if (!sized_read(&asked, given)) return error_set(error, RTK_INVALID, "the query was not filled by rtk_query_init");
    if (shape_has_asset(asked.shape.kind))
        return error_set(error, RTK_INVALID, "the query: use a ray, box, sphere, capsule or cylinder");
    if (check_shape("the query", &asked.shape, error) ||
        check_vector("the query", "origin", asked.origin, -far, far, error) ||
        check_vector("the query", "translation", asked.translation, -far, far, error) ||
        check_rotation("the query", "rotation", asked.rotation, error))
        return RTK_INVALID;
    if (!supported)
        return error_set(error, RTK_UNSUPPORTED, "there is no physics backend, or it doesn't do this query");
    if (asked.shape.kind == RTK_SHAPE_CYLINDER && !(world_bodies(world)->backend.features & RTK_PHYSICS_CYLINDERS))
        return error_set(error, RTK_UNSUPPORTED, "the query: the physics backend has no cylinders");
    bodies_place_ghosts(world_bodies(world));
    bodies_sync(world_bodies(world));
    entity *ignored = world_entity(world, asked.ignore);
    *query = (rtk_body_query){.size = sizeof *query,
                              .shape = asked.shape,
                              .origin = asked.origin,
                              .rotation = quat_unit(asked.rotation),
                              .translation = asked.translation,
                              .layers = asked.layers,
                              .ignore = ignored ? entity_body(entity_root(ignored))->id : RTK_NO_BODY};
    const entity *caster = shooter ? shooter : ignored ? ignored : world->acting;
    room_filter_query(world_bodies(world), caster, filter, query);
    if (asked.room) filter->from = (presence){asked.room == RTK_EVERY_ROOM ? 0 : asked.room, asked.room};
    return RTK_OK;
}

rtk_hit query_hit(const rtk_world *world, const rtk_body_hit *found) {
    const entity *body = world_by_body(world, found->id);
    return (rtk_hit){.hit = true,
                     .entity = body ? body->handle : 0,
                     .collider = body ? backend_collider(world_bodies(world), body, found->collider)->handle : 0,
                     .fraction = found->fraction,
                     .point = found->point,
                     .normal = found->normal};
}

void query_cast(rtk_world *world, const rtk_body_query *query, rtk_hit *hit) {
    const rtk_physics *backend = &world_bodies(world)->backend;
    rtk_body_hit found;
    if (backend->cast(backend->self, query, &found)) *hit = query_hit(world, &found);
}

rtk_result rtk_cast(rtk_world *world, const rtk_query *given, rtk_hit *hit) {
    *hit = (rtk_hit){.fraction = 1};
    rtk_body_query query;
    query_filter filter;
    const rtk_result result =
        query_prepare(world, given, world_bodies(world)->backend.cast != NULL, NULL, &filter, &query);
    if (result == RTK_OK) query_cast(world, &query, hit);
    return result;
}

rtk_result rtk_overlap(rtk_world *world, const rtk_query *given, const rtk_entity **entities, uint32_t *count) {
    bodies *self = world_bodies(world);
    *entities = NULL;
    *count = 0;
    rtk_body_query query;
    query_filter filter;
    const rtk_result result = query_prepare(world, given, self->backend.overlap != NULL, NULL, &filter, &query);
    if (result != RTK_OK) return result;
    if (query.shape.kind == RTK_SHAPE_NONE)
        return error_set(&world->error, RTK_INVALID, "the query: an overlap needs a shape");

    /* No more bodies can overlap than there are entities. */
    const uint32_t most = world->entities.capacity;
    if (!array_reserve(&world->allocator, &self->ids, most) || !array_reserve(&world->allocator, &self->order, most) ||
        !array_reserve(&world->allocator, &self->found, most))
        return error_no_memory(&world->error, "an overlap");
    uint32_t found = self->backend.overlap(self->backend.self, &query, self->ids.items, most);
    if (found > most) found = most;
    for (uint32_t i = 0; i < found; i++) self->order.items[i] = (keyed){self->ids.items[i], i};
    sort_keyed(self->order.items, found);
    for (uint32_t i = 0; i < found; i++) {
        const entity *body = world_by_body(world, (rtk_body_id)self->order.items[i].key);
        if (body) self->found.items[(*count)++] = body->handle;
    }
    *entities = self->found.items;
    return RTK_OK;
}
