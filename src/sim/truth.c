/* The paths that the server's entities really took. */
#include "sim/truth.h"

#include "base/sort.h"
#include "base/vector.h"

static const float RESTING_SPEED = 0.25f, SAME_PLACE_METRES = 0.05f;

void truth_reset(truth *self, const rtk_world *world) {
    for (uint32_t i = 0; i < self->paths.count; i++) array_free(self->allocator, &self->paths.items[i].points);
    array_free(self->allocator, &self->paths);
    array_free(self->allocator, &self->scratch);
    self->world = world;
    self->noted_tick = 0;
}

static waypoint waypoint_of(const record *state, const rtk_schema *schema, rtk_tick tick) {
    const rtk_transform local = record_local(state, schema);
    return (waypoint){.tick = tick,
                      .position = local.position,
                      .rotation = local.rotation,
                      .parent = record_parent(state, schema),
                      .carrier = state->carrier,
                      .teleports = record_teleports(state)};
}

static void measure_move(waypoint *to, const waypoint *from, float dt) {
    to->speed = vec3_distance(to->position, from->position) / dt;
    to->spin = quat_equal(to->rotation, from->rotation) ? 0 : quat_angle_between(to->rotation, from->rotation) / dt;
}

static bool changes_nothing(const waypoint *a, const waypoint *b) {
    return vec3_equal(a->position, b->position) && quat_equal(a->rotation, b->rotation) && a->parent == b->parent &&
           a->carrier == b->carrier && a->teleports == b->teleports;
}

/* The one in force at `tick`, or else the first. */
static uint32_t index_at(const waypoints *points, rtk_tick tick) {
    uint32_t after;
    LOWER_BOUND(after, points->count, points->items[after].tick <= tick);
    return after ? after - 1 : 0;
}

static void append(truth *self, waypoints *points, waypoint next, rtk_tick keep_from) {
    /* A write from outside a tick replaces that tick's record. */
    while (points->count && points->items[points->count - 1].tick >= next.tick) points->count--;
    if (points->count) {
        const waypoint *last = &points->items[points->count - 1];
        if (changes_nothing(last, &next)) return;
        measure_move(&next, last, self->world->dt);
    }
    const uint32_t stale = points->count == points->capacity ? index_at(points, keep_from) : 0;
    if (stale > points->count / 4) {
        points->count -= stale;
        memmove(points->items, points->items + stale, points->count * sizeof next);
    }
    if (!array_push(self->allocator, points, next)) self->out_of_memory = true;
}

static void note_entity(truth *self, const entity *subject, rtk_tick keep_from) {
    const uint32_t index = shared_index(subject->ref);
    if (!array_extend(self->allocator, &self->paths, (size_t)index + 1)) {
        self->out_of_memory = true;
        return;
    }
    true_path *path = &self->paths.items[index];
    if (path->ref != subject->ref) path->points.count = 0;
    path->ref = subject->ref;
    const version *first = subject->history.newest;
    if (path->points.count && first->tick < self->noted_tick) return;
    while (first->older && (!path->points.count || first->older->tick >= self->noted_tick)) first = first->older;
    for (const version *each = first; each; each = each->newer)
        append(self, &path->points, waypoint_of(version_record(each), self->world->schema, each->tick), keep_from);
}

void truth_note(truth *self, rtk_tick keep_from) {
    FOR_EACH_ENTITY (subject, self->world->rosters[ROSTER_RECENT])
        if (entity_exists(subject) && subject->history.newest && ref_is_shared(subject->ref))
            note_entity(self, subject, keep_from);
    self->noted_tick = self->world->tick;
}

const entity *truth_entity(const truth *self, entity_ref ref) {
    const entity *found = world_by_ref(self->world, ref);
    return found && entity_exists(found) ? found : NULL;
}

/* Null for an entity that has never changed. */
static const waypoints *points_of(const truth *self, entity_ref ref) {
    if (!ref_is_shared(ref) || shared_index(ref) >= self->paths.count) return NULL;
    const true_path *path = &self->paths.items[shared_index(ref)];
    return path->ref == ref && path->points.count ? &path->points : NULL;
}

rtk_tick truth_last_move(const truth *self, entity_ref ref) {
    const waypoints *points = points_of(self, ref);
    return points ? points->items[points->count - 1].tick : 0;
}

static waypoint waypoint_at(const truth *self, entity_ref ref, rtk_tick tick) {
    const waypoints *points = points_of(self, ref);
    if (points) return points->items[index_at(points, tick)];
    const entity *subject = truth_entity(self, ref);
    return subject ? waypoint_of(subject->state, self->world->schema, 0) : (waypoint){.rotation = quat_identity()};
}

/* The same in world space. A parent's teleports count as its own. */
static waypoint placed_at(const truth *self, entity_ref ref, rtk_tick tick) {
    waypoint result = waypoint_at(self, ref, tick);
    entity_ref above = result.parent;
    for (int depth = 0; above && depth < MAX_HIERARCHY_DEPTH; depth++) {
        const waypoint parent = waypoint_at(self, above, tick);
        const entity *live = truth_entity(self, above);
        const rtk_vec3 scale = live ? record_scale(live->state, self->world->schema) : vec3_one();
        result.position = transform_point(&(rtk_transform){parent.position, parent.rotation, scale}, result.position);
        result.rotation = quat_mul(parent.rotation, result.rotation);
        result.teleports = (int32_t)((uint32_t)result.teleports + (uint32_t)parent.teleports);
        above = parent.parent;
    }
    return result;
}

rtk_transform truth_pose(const truth *self, entity_ref ref, rtk_tick tick) {
    const waypoint placed = placed_at(self, ref, tick);
    return (rtk_transform){placed.position, placed.rotation, vec3_one()};
}

/* Works the path out tick by tick, for one that depends on another entity's. */
static const waypoints *trace(truth *self, entity_ref ref, entity_ref frame, tick_window window) {
    waypoints *points = &self->scratch;
    points->count = 0;
    for (rtk_tick tick = window.from; tick <= window.to; tick++) {
        waypoint next = placed_at(self, ref, tick);
        next.tick = tick;
        if (frame) {
            const rtk_transform space = truth_pose(self, frame, tick);
            const rtk_transform within =
                transform_relative(&space, &(rtk_transform){next.position, next.rotation, vec3_one()});
            next.position = within.position;
            next.rotation = within.rotation;
        }
        append(self, points, next, 0);
    }
    return points;
}

static float squared_distance_to_move(rtk_vec3 place, rtk_vec3 from, rtk_vec3 to) {
    const rtk_vec3 move = vec3_sub(to, from), away = vec3_sub(place, from);
    const float along = vec3_dot(away, move), whole = vec3_dot(move, move);
    const rtk_vec3 gap = along <= 0       ? away
                         : along >= whole ? vec3_sub(place, to)
                                          : vec3_add_scaled(away, move, -along / whole);
    return vec3_dot(gap, gap);
}

static void survey_moves(path_survey *result, const waypoints *points, tick_window window, rtk_vec3 place) {
    const waypoint *first = points->items + index_at(points, window.from),
                   *last = points->items + index_at(points, window.to);
    /* A path with no waypoint for some tick stood still then, or hadn't begun. */
    const bool pauses = first->tick > window.from || (rtk_tick)(last - first) < window.to - window.from;
    float nearest = squared_distance_to_move(place, first->position, first->position);
    float least_speed = pauses ? 0 : INFINITY, least_spin = least_speed, most_speed = 0, most_spin = 0;
    for (const waypoint *to = first + 1; to <= last; to++) {
        const waypoint *from = to[-1].teleports == to->teleports ? to - 1 : to;
        nearest = float_min(nearest, squared_distance_to_move(place, from->position, to->position));
        least_speed = float_min(least_speed, to->speed);
        most_speed = float_max(most_speed, to->speed);
        least_spin = float_min(least_spin, to->spin);
        most_spin = float_max(most_spin, to->spin);
    }
    result->distance = sqrtf(nearest);
    result->least_speed = least_speed;
    result->most_speed = most_speed;
    result->least_spin = least_spin;
    result->most_spin = most_spin;
    result->teleported = first->teleports != last->teleports;
    if (least_speed >= RESTING_SPEED || result->distance > SAME_PLACE_METRES) return;
    for (const waypoint *each = first; each <= last && !result->rested_there; each++) {
        const bool stays = each < last ? each[1].tick > each->tick + 1 : each->tick < window.to;
        result->rested_there =
            (stays || each->speed < RESTING_SPEED) && vec3_distance(place, each->position) <= SAME_PLACE_METRES;
    }
}

/* Returns whether it had a parent at any time. */
static bool survey_carriers(path_survey *result, const waypoints *points, tick_window window) {
    const waypoint *first = points->items + index_at(points, window.from),
                   *last = points->items + index_at(points, window.to);
    bool attached = false;
    result->rigid = first == last && first->parent;
    result->always_carried = true;
    for (const waypoint *each = first; each <= last; each++) {
        const entity_ref carrier = each->parent ? each->parent : each->carrier;
        result->always_carried &= carrier && (each == first || carrier == result->carrier);
        attached |= each->parent != 0;
        if (carrier) result->carrier = carrier;
    }
    return attached;
}

path_survey truth_survey(truth *self, entity_ref ref, entity_ref frame, tick_window window, rtk_vec3 place) {
    path_survey result = {0};
    const waypoints *points = points_of(self, ref);
    if (!points || survey_carriers(&result, points, window) || frame) points = trace(self, ref, frame, window);
    if (points->count) survey_moves(&result, points, window, place);
    return result;
}
