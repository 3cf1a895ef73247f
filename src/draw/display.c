/* Drawn poses: the place on an entity's path, moved with its parent or its anchor, plus the offsets that are fading. */
#include "draw/display.h"

#include "base/vector.h"
#include "draw/path.h"

int32_t display_teleports(const display *self, const entity *subject) {
    return record_teleports(span_in_force(path_drawn(self, subject)));
}

static float view_change_along(const display_state *state) {
    return state->view_change_left > 0 ? 1 - state->view_change_left / state->view_change_seconds : 1;
}

float display_view_weight(const display_state *state) {
    const float along = view_change_along(state);
    return 1 - along * along * (3 - 2 * along);
}

static float view_weight_rate(const display_state *state) {
    const float along = view_change_along(state);
    return along < 1 ? -6 * along * (1 - along) / state->view_change_seconds : 0;
}

const display_state *display_offsets(const entity *subject, const record *in_force) {
    const display_state *state = entity_display(subject);
    const bool apply = (subject->rosters >> ROSTER_FADING & 1) && state->teleports == record_teleports(in_force);
    return apply ? state : NULL;
}

/* The body that an entity is drawn relative to, and that body's place at the entity's time. */
typedef struct anchoring {
    const entity *body;
    span then;
    bool turns; /* A shot moves with its gun, but keeps its own heading. */
} anchoring;

/* False when there is none, or when it is drawn just where it was at that time, so that nothing would change. */
static bool find_anchor(const display *self, const entity *subject, span drawn, int depth, anchoring *found) {
    const display_state *state = entity_display(subject);
    const entity *body = state->anchor ? world_by_ref(self->world, state->anchor) : NULL;
    if (!body || depth > MAX_HIERARCHY_DEPTH || (!entity_exists(body) && !body->received.newest)) return false;
    const bool is_early = state->at_muzzle && drawn.when.tick + 1 <= subject->born;
    const span then = path_span_at(self, body, is_early ? (moment){subject->born, 0} : drawn.when);
    const span now = path_drawn(self, body);
    /* A teleport leaves riders behind. */
    if (record_has(then.from, SLOT_PARENT) || record_has(then.to, SLOT_PARENT) ||
        record_teleports(span_in_force(then)) != record_teleports(span_in_force(now)))
        return false;
    *found = (anchoring){body, then, !state->at_muzzle};
    return moment_ticks_until(then.when, now.when) != 0 || entity_display(body)->anchor ||
           body->rosters >> ROSTER_FADING & 1;
}

static rtk_transform placed(const display *self, const entity *subject, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): up the hierarchy, at most MAX_HIERARCHY_DEPTH deep. */
static rtk_transform under_parent(const display *self, const record *state, const rtk_transform *local, int depth) {
    const entity *parent = world_by_ref(self->world, record_parent(state, self->world->schema));
    if (!parent || depth > MAX_HIERARCHY_DEPTH) return *local;
    const rtk_transform above = placed(self, parent, depth + 1);
    return transform_compose(&above, local);
}

/* NOLINTNEXTLINE(misc-no-recursion): as above. */
static rtk_transform on_anchor(const display *self, const anchoring *anchor, rtk_transform pose, int depth) {
    const rtk_transform then = path_transform(self, anchor->body, anchor->then);
    const rtk_transform now = placed(self, anchor->body, depth + 1);
    if (!anchor->turns || quat_equal(then.rotation, now.rotation)) {
        pose.position = vec3_add(pose.position, vec3_sub(now.position, then.position));
        return pose;
    }
    const rtk_quat turn = quat_mul(now.rotation, quat_inverse(then.rotation));
    pose.position = vec3_add(now.position, quat_rotate(turn, vec3_sub(pose.position, then.position)));
    pose.rotation = quat_normalize(quat_mul(turn, pose.rotation));
    return pose;
}

/* One end of a span in which the parent changes. It is placed under its parent as that was then, or a moving parent
 * would bend the path between. */
/* NOLINTNEXTLINE(misc-no-recursion): as above. */
static rtk_transform placed_end(const display *self, const entity *subject, span drawn, bool is_last, int depth) {
    const record *state = is_last ? drawn.to : drawn.from;
    const double ticks = moment_ticks_until(drawn.when, (moment){is_last ? drawn.to_tick : drawn.from_tick, 0});
    display then = *self;
    then.past = moment_after(self->past, ticks);
    then.present = moment_after(self->present, ticks);
    const rtk_transform local = record_local(state, self->world->schema);
    anchoring anchor;
    if (!record_has(state, SLOT_PARENT) && find_anchor(self, subject, drawn, depth, &anchor))
        return on_anchor(self, &anchor, local, depth + 4);
    return under_parent(&then, state, &local, depth);
}

/* The drawn transform in world space: the place on the entity's path, put on its parent or anchor, plus its offsets. */
/* NOLINTNEXTLINE(misc-no-recursion): as above; a change of parent is followed once, not at every level. */
static rtk_transform placed(const display *self, const entity *subject, int depth) {
    const rtk_schema *schema = self->world->schema;
    span drawn = path_drawn(self, subject);
    const bool reparented = record_parent(drawn.from, schema) != record_parent(drawn.to, schema);
    rtk_transform result;
    if (reparented && depth < 4) {
        const rtk_transform start = placed_end(self, subject, drawn, false, depth),
                            end = placed_end(self, subject, drawn, true, depth);
        result = transform_blend(&start, &end, drawn.along);
    } else {
        if (reparented) drawn.from = drawn.to = span_in_force(drawn);
        result = path_transform(self, subject, drawn);
        anchoring anchor;
        if (record_has(drawn.to, SLOT_PARENT))
            result = under_parent(self, drawn.to, &result, depth);
        else if (find_anchor(self, subject, drawn, depth, &anchor))
            result = on_anchor(self, &anchor, result, depth);
    }

    const display_state *state = display_offsets(subject, span_in_force(drawn));
    if (!state) return result;
    const float weight = display_view_weight(state);
    result.position =
        vec3_add(result.position, vec3_add_scaled(state->correction.shift, state->view_change.shift, weight));
    const rtk_vec3 turns[] = {vec3_scale(state->view_change.turn, weight), state->correction.turn};
    for (size_t i = 0; i < COUNT_OF(turns); i++)
        if (!vec3_is_zero(turns[i])) result.rotation = quat_turn(result.rotation, turns[i]);
    result.scale = vec3_mul(result.scale, vec3_mul(vec3_add(vec3_one(), state->correction.stretch),
                                                   vec3_add_scaled(vec3_one(), state->view_change.stretch, weight)));
    return result;
}

rtk_transform display_transform(const display *self, const entity *subject) {
    rtk_ease_sample drawn = {.transform = placed(self, subject, 0)};
    shove_aside(&self->players, self->world, subject, &drawn);
    return drawn.transform;
}

/* The velocity of the point of a body that is at `point`. */
static rtk_vec3 velocity_at(const entity *body, const rtk_ease_sample *moving, rtk_vec3 point) {
    const rtk_vec3 centre = vec3_add(moving->transform.position, centre_offset(body, moving->transform.rotation));
    return vec3_add(moving->velocity, vec3_cross(moving->angular_velocity, vec3_sub(point, centre)));
}

static rtk_ease_sample sampled(const display *self, const entity *subject, int depth);

/* The velocities of an entity with no parent that is drawn at `pose`, before any offset: its own motion, or that on
 * its anchor, at the pace at which its time passes. */
/* NOLINTNEXTLINE(misc-no-recursion): up the anchors, at most MAX_HIERARCHY_DEPTH deep. */
static rtk_ease_sample root_sample(const display *self, const entity *subject, span drawn, rtk_transform pose,
                                   int depth) {
    const float pace = 1 + entity_display(subject)->haste;
    const rtk_ease_sample own = path_sample(self, subject, drawn);
    anchoring anchor;
    if (!find_anchor(self, subject, drawn, depth, &anchor) || !anchor.turns)
        return (rtk_ease_sample){pose, vec3_scale(own.velocity, pace), vec3_scale(own.angular_velocity, pace)};
    const rtk_ease_sample then = path_sample(self, anchor.body, anchor.then),
                          now = sampled(self, anchor.body, depth + 1);
    const rtk_quat turn = quat_mul(now.transform.rotation, quat_inverse(then.transform.rotation));
    const rtk_vec3 slide = vec3_sub(own.velocity, velocity_at(anchor.body, &then, own.transform.position));
    const rtk_vec3 twist = vec3_sub(own.angular_velocity, then.angular_velocity);
    return (rtk_ease_sample){
        pose, vec3_add_scaled(velocity_at(anchor.body, &now, pose.position), quat_rotate(turn, slide), pace),
        vec3_add_scaled(now.angular_velocity, quat_rotate(turn, twist), pace)};
}

/* NOLINTNEXTLINE(misc-no-recursion): up the hierarchy, at most MAX_HIERARCHY_DEPTH deep. */
static rtk_ease_sample sampled(const display *self, const entity *subject, int depth) {
    const span drawn = path_drawn(self, subject);
    rtk_ease_sample result = {.transform = placed(self, subject, 0)};
    /* While it is being attached or detached, it moves with the parent that it has at either end. */
    const record *attached = record_has(drawn.to, SLOT_PARENT) ? drawn.to : drawn.from;
    const entity *parent = world_by_ref(self->world, record_parent(attached, self->world->schema));
    if (parent && depth <= MAX_HIERARCHY_DEPTH) {
        const rtk_ease_sample above = sampled(self, parent, depth + 1);
        result.velocity = velocity_at(parent, &above, result.transform.position);
        result.angular_velocity = above.angular_velocity;
    } else {
        result = root_sample(self, subject, drawn, result.transform, depth);
    }

    const display_state *state = display_offsets(subject, span_in_force(drawn));
    if (!state) return result;
    const float rate = view_weight_rate(state);
    const pose_offset *fix = &state->correction, *change = &state->view_change;
    result.velocity = vec3_add(result.velocity, vec3_add_scaled(fix->velocity, change->shift, rate));
    result.angular_velocity =
        vec3_add(result.angular_velocity, vec3_add_scaled(fix->angular_velocity, change->turn, rate));
    return result;
}

rtk_ease_sample display_sample(const display *self, const entity *subject) {
    rtk_ease_sample drawn = sampled(self, subject, 0);
    shove_aside(&self->players, self->world, subject, &drawn);
    return drawn;
}

void display_note_players(display *self, bool is_rationed, float elapsed) {
    if (!shove_begin(&self->players, self->world, is_rationed, elapsed)) return;
    for (int own = 1; own >= 0; own--)
        FOR_EACH_ENTITY (owned, self->world->owned) {
            if ((record_owner(owned->state) == self->world->local_client) != own || !shove_wants(&self->players, owned))
                continue;
            const rtk_ease_sample drawn = sampled(self, owned, 0);
            shove_add(&self->players, self->world, owned, &drawn);
        }
}

/* A predicted spawn with no delay is drawn in the frame that makes it, a fraction of a tick early. */
static bool is_unborn(const display *self, const entity *subject) {
    if (subject->control == CONTROL_FOLLOWER || entity_display(subject)->delay == 0) return false;
    return subject->born > display_moment(self, subject).tick + (subject->control != CONTROL_SLEEPER);
}

bool display_shows(const display *self, const entity *subject) {
    if (subject->blueprint.def.placeless || is_unborn(self, subject)) return false;
    for (; subject; subject = subject->parent) {
        if (entity_is_unconfirmed(subject) || (record_has(subject->state, SLOT_PARENT) && !subject->parent))
            return false;
        if (record_core_bits(span_in_force(path_drawn(self, subject))) & (CORE_DISABLED | CORE_INVISIBLE)) return false;
    }
    return true;
}
