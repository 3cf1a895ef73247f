/* Casts against bodies at poses other than their simulated ones. Only the backend's copies move, and only those near
 * the cast; they are put back as any changed body is, before the backend is next used. */
#include "physics/queries.h"

#include "base/vector.h"

typedef struct sweep {
    bodies *self;
    const rtk_body_query *query;
    float radius;
    const shot *taken;
    rtk_body_hit stood_in; /* The nearest hit on a stand-in. */
} sweep;

static bool passes_within(const rtk_body_query *query, rtk_vec3 point, float distance) {
    const rtk_vec3 offset = vec3_sub(point, query->origin), way = query->translation;
    const float length_squared = vec3_dot(way, way);
    const float along = length_squared > 0 ? float_clamp(vec3_dot(offset, way) / length_squared, 0, 1) : 0;
    return vec3_distance(offset, vec3_scale(way, along)) <= distance;
}

/* Queues a write that puts the backend's copy of a body where the shooter saw it, if either place is near the cast. */
static void displace(sweep *cast, entity *root) {
    bodies *self = cast->self;
    const body_slot *slot = entity_body(root);
    const rtk_body_query *query = cast->query;
    /* The backend has just been synced, so a mark says that the body is displaced already. */
    if (!slot->id || slot->id == query->ignore || root->changes[CHANGES_PHYSICS]) return;
    pose_state pose = {root->state->motion.position, root->state->motion.rotation};
    const rtk_vec3 in_backend = bodies_has_move(self, root) ? slot->moved_from.position : pose.position;
    const sighting seen = cast->taken->seen_pose(cast->taken->context, root, &pose);
    const float reshaped = seen == SEEN_ELSEWHERE ? stand_in_radius(self, cast->taken, root) : -1;
    const float reach = 1.01f * (cast->radius + float_max(world_tree_radius(self->world, root), reshaped)) + 0.1f;
    if (seen == SEEN_AS_IT_IS ||
        (!passes_within(query, in_backend, reach) && !passes_within(query, pose.position, reach)))
        return;
    if (seen == SEEN_NOWHERE ||
        (reshaped >= 0 && stand_in_cast(self, cast->taken, root, &pose, query, &cast->stood_in)))
        pose.position = vec3_add_scaled(query->origin, vec3_normalize_or(query->translation, vec3(0, 1, 0)), -reach);
    self->writes.items[self->writes.count++] =
        (rtk_body_state){.id = slot->id,
                         .awake = !root->state->asleep,
                         .motion = {.position = pose.position, .rotation = pose.rotation}};
    world_mark_in(self->world, CHANGES_PHYSICS, root, CHANGED_MOTION);
}

rtk_result rewind_cast(rtk_world *world, const rtk_query *given, const shot *taken, rtk_hit *hit) {
    bodies *self = world_bodies(world);
    *hit = (rtk_hit){.fraction = 1};
    rtk_body_query query;
    query_filter filter;
    const rtk_result result = query_prepare(world, given, self->backend.cast != NULL, taken->shooter, &filter, &query);
    if (result != RTK_OK) return result;
    filter.is_target = taken->was_shown;
    filter.context = taken->context;
    if (!array_reserve(&world->allocator, &self->writes, world->entities.capacity))
        return error_no_memory(&world->error, "a cast");

    sweep cast = {self, &query, shape_radius(&query.shape), taken, {0}};
    const entity_list *lists[] = {&world->rosters[ROSTER_RECENT], &world->rosters[ROSTER_FOLLOWING],
                                  &world->changed[CHANGES_HISTORY]};
    self->writes.count = 0;
    for (size_t i = 0; taken->seen_pose && i < COUNT_OF(lists); i++)
        FOR_EACH_ENTITY (subject, *lists[i]) displace(&cast, subject->overrides ? entity_root(subject) : subject);
    if (self->writes.count) self->backend.write_bodies(self->backend.self, self->writes.items, self->writes.count);
    rtk_body_hit found;
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): query_prepare has refused a backend without it. */
    if (self->backend.cast(self->backend.self, &query, &found) && hit_is_nearer(&found, &cast.stood_in))
        *hit = query_hit(world, &found);
    else if (cast.stood_in.id)
        *hit = query_hit(world, &cast.stood_in);
    bodies_sync(self);
    return RTK_OK;
}
