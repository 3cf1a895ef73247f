/* The moving bodies of one snapshot. */
#include "select/movers.h"

#include "draw/delay.h"

/* A body is steady while its velocities change by less than this between snapshots, in m/s and rad/s. A machine is one
 * that has been steady for most of the last few seconds: predicting it is almost never wrong. */
static const float STEADY_CHANGE = 0.005f, STEADINESS_SECONDS = 3, MACHINE_UNSTEADINESS = 0.3f;
/* Below this speed, in m/s, no change of pace can be seen. */
static const float CREEPING_SPEED = 0.1f;

void movers_free(movers *self) {
    if (!self->world) return;
    const rtk_allocator *allocator = &self->world->allocator;
    array_free(allocator, &self->by_x);
    array_free(allocator, &self->unsorted);
    array_free(allocator, &self->order);
    array_free(allocator, &self->machines);
    array_free(allocator, &self->moved_at);
    array_free(allocator, &self->woken.list);
}

mover mover_of(const rtk_world *world, entity *root) {
    return (mover){root->state->motion.position, root->state->motion.velocity, world_tree_radius(world, root),
                   entity_is_player(world, root), root};
}

static bool is_machine(const movers *self, entity *subject) {
    const rtk_world *world = self->world;
    const record *state = subject->state;
    if (subject->rosters >> ROSTER_CONTROLLERS & 1 && subject->blueprint.def.vehicle) return true;
    if (record_body_type(state) != RTK_BODY_KINEMATIC && !record_has(state, SLOT_JOINT)) return false;
    if (subject->blueprint.def.sensor || subject->blueprint.def.shape.kind == RTK_SHAPE_NONE) return false;
    if (!subject->networked) return true;
    const record *before = timeline_at(&subject->history, self->tick);
    const bool steady = !before || before->asleep ||
                        vec3_distance(before->motion.velocity, state->motion.velocity) +
                                vec3_distance(before->motion.angular_velocity, state->motion.angular_velocity) <
                            STEADY_CHANGE;
    float *unsteadiness = &entity_select(subject)->unsteadiness;
    *unsteadiness += ((steady ? 0.0f : 1.0f) - *unsteadiness) *
                     float_min((float)(world->tick - self->tick) * world->dt / STEADINESS_SECONDS, 1);
    return *unsteadiness < MACHINE_UNSTEADINESS;
}

static void join_jointed(rtk_world *world) {
    groups_reset(world_bodies(world), GROUP_JOINTED);
    FOR_EACH_ENTITY (holder, world->rosters[ROSTER_JOINTS]) {
        joint_state joint;
        entity *ends[2];
        if (!entity_exists(holder) || !joint_ends(world, holder, &joint, &ends[0], &ends[1])) continue;
        /* A static end is the same everywhere, and would tie together all that hangs from it. */
        for (int i = 0; i < 2; i++)
            if (ends[i] && record_is_moving_body(entity_root(ends[i])->state))
                groups_join(world_bodies(world), GROUP_JOINTED, entity_root(holder), entity_root(ends[i]));
    }
}

const entity_list *movers_woken_since(const movers *self, rtk_tick since, woken_movers *spare) {
    if (since == self->woken.since) return &self->woken.list;
    if (since == spare->since && self->tick == spare->tick) return &spare->list;
    spare->since = since;
    spare->tick = self->tick;
    spare->list.count = 0;
    for (const mover *each = self->by_x.items; each && each < self->by_x.items + self->by_x.count; each++) {
        const record *before = timeline_at(&each->subject->history, since);
        if (before && before->asleep) spare->list.items[spare->list.count++] = each->subject;
    }
    return &spare->list;
}

/* One that was a mover at the last snapshot was awake, which spares most a search of their history. */
static bool has_woken(const movers *self, const entity *subject) {
    if (self->tick && self->moved_at.items[subject->index] == self->tick) return false;
    const record *before = timeline_at(&subject->history, self->tick);
    return before && before->asleep;
}

FETCHER fetch_movers_ahead(const entity_list *awake, uint32_t at) {
    if (at + 2 * FETCH_AHEAD >= awake->count) return;
    entities_fetch_ahead(awake->items, at, awake->count);
    const rtk_shape *shape = &awake->items[at + 2 * FETCH_AHEAD]->blueprint.def.shape;
    __builtin_prefetch(&shape->kind);
    __builtin_prefetch(&shape->mesh);
}

bool movers_collect(movers *self) {
    rtk_world *world = self->world;
    const rtk_allocator *allocator = &world->allocator;
    const uint32_t most = world->entities.capacity;
    self->by_x.count = self->machines.count = self->woken.list.count = 0;
    if (!array_reserve(allocator, &self->by_x, most) || !array_reserve(allocator, &self->unsorted, most) ||
        !array_reserve(allocator, &self->order, 2 * (size_t)most) || !array_reserve(allocator, &self->machines, most) ||
        !array_reserve(allocator, &self->woken.list, most) || !array_reserve(allocator, &self->moved_at, most))
        return false;
    uint32_t count = 0;
    self->woken.since = self->tick;
    self->largest_radius = self->largest_speed = 0;
    const entity_list *awake = &world->rosters[ROSTER_AWAKE];
    for (uint32_t i = 0; i < awake->count; i++) {
        entity *subject = awake->items[i];
        fetch_movers_ahead(awake, i);
        const record *state = subject->state;
        const bool is_scenery =
            subject->from_scene && !subject->networked && record_body_type(state) == RTK_BODY_KINEMATIC;
        if (!entity_exists(subject) || state->asleep || !(entity_is_auto(subject) || is_scenery) ||
            !record_is_moving_body(state))
            continue;
        const mover found = mover_of(world, subject);
        if (is_machine(self, subject)) self->machines.items[self->machines.count++] = found;
        if (is_scenery) continue;
        if (has_woken(self, subject)) self->woken.list.items[self->woken.list.count++] = subject;
        self->moved_at.items[subject->index] = world->tick;
        self->largest_radius = float_max(self->largest_radius, found.radius);
        self->largest_speed = float_max(self->largest_speed, fabsf(found.velocity.x));
        self->order.items[count] = (keyed){sort_key_of_float(found.position.x), count};
        self->unsorted.items[count++] = found;
    }
    const keyed *order = sort_long_list(self->order.items, count);
    for (uint32_t i = 0; i < count; i++) self->by_x.items[i] = self->unsorted.items[order[i].index];
    self->by_x.count = count;
    self->tick = world->tick;
    join_jointed(world);
    return true;
}

uint32_t movers_first_from(const movers *self, float x) {
    uint32_t at;
    LOWER_BOUND(at, self->by_x.count, self->by_x.items[at].position.x < x);
    return at;
}

/* The first root of |apart + closing t| = reach + wander t. */
float movers_seconds_to_meet(const mover *a, const mover *b, float gap, float wander) {
    const rtk_vec3 apart = vec3_sub(b->position, a->position), closing = vec3_sub(b->velocity, a->velocity);
    const float reach = a->radius + b->radius + gap, excess = vec3_dot(apart, apart) - reach * reach;
    if (excess <= 0) return 0;
    const float approach = reach * wander - vec3_dot(apart, closing);
    const float square = approach * approach - (vec3_dot(closing, closing) - wander * wander) * excess;
    const float divisor = square >= 0 ? approach + sqrtf(square) : 0;
    return divisor > 0 ? excess / divisor : HUGE_VALF;
}

/* Rising and falling are left out, since a thrown body that slows on its way up is still easy to follow by eye. */
static float level_speed(const rtk_world *world, const entity *subject, const record *state) {
    const rtk_vec3 down = vec3_normalize_or(world_bodies(world)->gravity, vec3_zero()),
                   velocity = state->motion.velocity;
    return vec3_length(vec3_add_scaled(velocity, down, -vec3_dot(velocity, down))) +
           vec3_length(state->motion.angular_velocity) * blueprint_radius(&subject->blueprint);
}

static bool is_creeping(const rtk_world *world, const entity *subject, const record *before) {
    return level_speed(world, subject, before) + level_speed(world, subject, subject->state) +
               vec3_length(before->motion.velocity) + vec3_length(subject->state->motion.velocity) <
           2 * CREEPING_SPEED;
}

/* Jointed bodies share a clock, so the fastest of them sets the pace. One that slows may only be at the end of a swing.
 */
static float jointed_pace(const rtk_world *world, entity *first, rtk_tick since) {
    entity *at = first;
    do {
        const record *before = timeline_at(&at->history, since);
        if (!before || !is_creeping(world, at, before)) return GENTLE_PACE;
        at = group_next(world_bodies(world), GROUP_JOINTED, at);
    } while (at != first);
    return 1;
}

/* A loose body that is slowing down anyway hides a change of pace of that size. */
float mover_pace(const rtk_world *world, entity *subject, uint32_t span_ticks) {
    const rtk_tick since = world->tick > span_ticks ? world->tick - span_ticks : 0;
    const record *before = timeline_at(&subject->history, since);
    if (before && entity_is_player(world, subject) && !subject->blueprint.def.vehicle) {
        const float change = vec3_distance(before->motion.velocity, subject->state->motion.velocity);
        const float speed = vec3_length(subject->state->motion.velocity) + CREEPING_SPEED;
        return float_clamp(change / speed, GENTLE_PACE, URGENT_PACE);
    }
    if (!before || entity_is_player(world, subject) || record_body_type(subject->state) != RTK_BODY_DYNAMIC)
        return GENTLE_PACE;
    if (mover_is_jointed(world, subject)) return jointed_pace(world, subject, since);
    const float was = level_speed(world, subject, before), is = level_speed(world, subject, subject->state);
    if (was + is + vec3_length(before->motion.velocity) + vec3_length(subject->state->motion.velocity) <
        2 * CREEPING_SPEED)
        return 1;
    return was > 1.1f * is && was > CREEPING_SPEED ? float_clamp(1 - is / was, GENTLE_PACE, 0.7f) : GENTLE_PACE;
}
