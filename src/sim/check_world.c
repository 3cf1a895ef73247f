/* Checks one peer between frames. */
#include "sim/check_world.h"

#include <inttypes.h>

#include "base/vector.h"
#include "world/state.h"

rtk_result check_finite(const rtk_peer *peer, rtk_error *error) {
    FOR_EACH_ENTITY (subject, peer->world->entities) {
        if (!entity_exists(subject)) continue;
        if (!record_is_valid(subject->state, peer->world->schema))
            return error_set(error, RTK_MISMATCH, "%s: its state is not finite, or out of range",
                             entity_label(subject));
        if (!display_shows(&peer->display, subject)) continue;
        const rtk_transform drawn = display_transform(&peer->display, subject);
        if (!vec3_is_finite(drawn.position) || !quat_is_usable(drawn.rotation) || !vec3_is_finite(drawn.scale))
            return error_set(error, RTK_MISMATCH, "%s: its drawn pose is not finite", entity_label(subject));
    }
    return RTK_OK;
}

static const char *misfiling(const rtk_world *world, const entity *subject) {
    if (subject->free_at != TICK_NEVER) return "it exists, but its slot is about to be freed";
    if (world_by_ref(world, subject->ref) != subject) return "its id names another entity";
    if (subject->parent && !entity_exists(subject->parent)) return "it hangs from a parent that is gone";
    if (subject->parent && subject->parent != world_by_ref(world, record_parent(subject->state, world->schema)))
        return "it hangs from another parent than its state names";
    if (!record_owner(subject->state)) return NULL;
    entity *const *owned;
    for (uint32_t i = 0, count = world_owned_by(world, record_owner(subject->state), &owned); i < count; i++)
        if (owned[i] == subject) return NULL;
    return "it isn't listed under its owner";
}

rtk_result check_indexes(const rtk_peer *peer, rtk_error *error) {
    const rtk_world *world = peer->world;
    uint32_t live = 0, networked = 0, owned = 0, unmatched = 0;
    FOR_EACH_ENTITY (subject, world->entities) {
        if (subject->life == LIFE_VACANT) continue;
        unmatched += entity_is_unmatched(subject) && subject->life != LIFE_RELEASED;
        if (subject->life == LIFE_RELEASED && !(subject->rosters >> ROSTER_RELEASED & 1) && !subject->from_scene)
            return error_set(error, RTK_MISMATCH, "%s: it is gone, but its slot is never freed", entity_label(subject));
        if (!entity_exists(subject)) continue;
        const char *fault = misfiling(world, subject);
        if (fault) return error_set(error, RTK_MISMATCH, "%s: %s", entity_label(subject), fault);
        live++;
        networked += subject->networked;
        owned += record_owner(subject->state) != 0;
    }
    if (live == world->live_count && networked == world->networked_count && owned == world->owned.count &&
        unmatched == world->unmatched_count)
        return RTK_OK;
    return error_set(
        error, RTK_MISMATCH,
        "the world counts %u entities, %u networked, %u owned and %u predicted spawns, but has %u, %u, %u and %u",
        world->live_count, world->networked_count, world->owned.count, world->unmatched_count, live, networked, owned,
        unmatched);
}

/* Whether the line keeps records from before `oldest`, beside the one in force then. */
static bool reaches_back(const timeline *line, rtk_tick oldest) {
    return line->oldest && line->oldest->newer && line->oldest->newer->newer &&
           line->oldest->newer->newer->tick < oldest;
}

rtk_result check_bounds(const rtk_peer *peer, uint64_t ticks, uint64_t replayed_ticks, rtk_error *error) {
    const rtk_world *world = peer->world;
    /* A frame rolls back once as it receives, and once more for a snapshot whose tick it then steps. */
    const uint64_t most_replayed = world->history_ticks + (peer->def.check_rollback ? ticks : 0) + 1;
    if (peer->frame_ticks > peer->def.max_ticks_per_frame || replayed_ticks > most_replayed)
        return error_set(error, RTK_MISMATCH,
                         "one frame stepped %u ticks and replayed %" PRIu64 "; the most is %u and %" PRIu64,
                         peer->frame_ticks, replayed_ticks, peer->def.max_ticks_per_frame, most_replayed);
    const rtk_tick window = 2 * (rtk_tick)world->history_ticks + world->tick_rate;
    FOR_EACH_ENTITY (subject, world->entities)
        if (world->tick > window && reaches_back(&subject->history, world->tick - window))
            return error_set(error, RTK_MISMATCH, "%s: its history is never pruned", entity_label(subject));
    return RTK_OK;
}
