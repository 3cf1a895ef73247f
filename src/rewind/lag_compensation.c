/* Works out where a player saw each body, by the same rules that src/draw draws it with. */
#include "rewind/lag_compensation.h"

#include "base/vector.h"
#include "codec/pose.h"
#include "draw/path.h"
#include "physics/queries.h"
#include "replicate/server/secrecy.h"

/* Packs the two parts of seen_clocks.span. */
enum { SEEN_TICKS = SNAPSHOT_LOG_TICKS };
static const double RADIANS_PER_DEGREE = 0.017453292519943295;

/* 0 when the snapshots around `tick` aren't both known. */
static uint32_t span_around(const snapshot_log *received, rtk_tick tick) {
    uint32_t before = 0, after = 1;
    while (before < SEEN_TICKS && !snapshot_log_has(received, tick - before)) before++;
    while (after < SEEN_TICKS && !snapshot_log_has(received, tick + after)) after++;
    return before < SEEN_TICKS && after < SEEN_TICKS ? (before + after) * SEEN_TICKS + before : 0;
}

static uint32_t steps_before(rtk_tick tick, moment then, uint32_t steps_per_tick) {
    const double ticks = (double)(int64_t)(tick - then.tick) - (double)then.fraction;
    return (uint32_t)double_clamp(ticks * steps_per_tick + 0.5, 0, MAX_SEEN_STEPS);
}

seen_clocks seen_clocks_of_last_frame(const display *shown, const snapshot_log *received, rtk_tick tick) {
    /* The present is drawn on the way to its tick, from the one before. */
    seen_clocks clocks_seen = {.present_delay = steps_before(tick + 1, shown->present, PRESENT_STEPS_PER_TICK)};
    if (!received) return clocks_seen;
    const moment newest = {received->newest, 0}, past = shown->past.tick < received->newest ? shown->past : newest;
    clocks_seen.past_delay = steps_before(tick, past, PAST_STEPS_PER_TICK);
    clocks_seen.snapshot_age = steps_before(tick, newest, 1);
    clocks_seen.span =
        span_around(received, tick - (clocks_seen.past_delay + PAST_STEPS_PER_TICK - 1) / PAST_STEPS_PER_TICK);
    return clocks_seen;
}

/* The times that one player was drawing, no further back than max_rewind_seconds. */
typedef struct viewpoint {
    const rtk_world *world;
    const remote_viewer *remote; /* On a server, unless the player is the host's own. */
    pose_grid grid;
    moment present, past;
    rtk_tick from, to; /* The snapshots that `past` lies between. */
    rtk_tick newest;
    uint64_t delay_stamp; /* On a server: see selection_rewind. */
    bool clamped;
} viewpoint;

static moment moment_before(viewpoint *self, double ticks, double most_ticks) {
    self->clamped |= ticks > most_ticks;
    const double back = fmin(fmin(ticks, most_ticks), (double)self->world->tick), whole = ceil(back);
    return (moment){self->world->tick - (rtk_tick)whole, (float)(whole - back)};
}

static viewpoint viewpoint_of(rtk_world *world, const rtk_peer_def *def, const remote_viewer *remote,
                              const seen_clocks *clocks_seen) {
    const double most = (double)def->max_rewind_seconds * def->tick_rate;
    viewpoint self = {
        .world = world,
        .remote = remote,
        .grid = pose_grid_make((double)def->position_step, (double)def->rotation_error_deg * RADIANS_PER_DEGREE)};
    self.present = moment_before(&self, (double)clocks_seen->present_delay / PRESENT_STEPS_PER_TICK, most);
    self.past = moment_before(&self, (double)clocks_seen->past_delay / PAST_STEPS_PER_TICK, most);
    self.newest = moment_before(&self, clocks_seen->snapshot_age, floor(most)).tick;
    const uint32_t before = clocks_seen->span % SEEN_TICKS, length = clocks_seen->span / SEEN_TICKS;
    const bool is_known = !self.clamped && before < length && length < 2 * SEEN_TICKS && before <= self.past.tick &&
                          world->tick - self.past.tick + before <= world->history_ticks;
    self.from = self.past.tick - (is_known ? before : 0);
    self.to = self.from + (is_known ? length : 1);
    if (remote) self.delay_stamp = selection_rewind(remote->selection, world, self.past);
    return self;
}

static sighting blend(const pose_state *from, const pose_state *to, float along, pose_state *pose) {
    pose->position = vec3_lerp(from->position, to->position, along);
    pose->rotation =
        quat_equal(from->rotation, to->rotation) ? to->rotation : rtk_quat_slerp(from->rotation, to->rotation, along);
    return SEEN_ELSEWHERE;
}

static pose_state pose_in(const record *state) { return (pose_state){state->motion.position, state->motion.rotation}; }

static bool is_hidden(const record *state) { return record_core_bits(state) & CORE_DISABLED; }

static sighting in_history(const entity *root, moment when, pose_state *pose) {
    /* A whole tick is drawn as the end of the way to it, so that nothing depends on the tick being stepped. */
    const moment drawn = when.fraction > 0 ? when : (moment){when.tick - 1, 1};
    const record *from = timeline_at(&root->history, drawn.tick), *to = timeline_at(&root->history, drawn.tick + 1);
    if (!to || is_hidden(to)) return root->born > drawn.tick + 1 || to ? SEEN_NOWHERE : SEEN_AS_IT_IS;
    if (record_has(to, SLOT_PARENT)) return SEEN_AS_IT_IS;
    if (!from || record_teleports(from) != record_teleports(to) || record_has(from, SLOT_PARENT)) from = to;
    const pose_state start = pose_in(from), end = pose_in(to);
    return blend(&start, &end, drawn.fraction, pose);
}

/* The pose as a snapshot carries it. */
static pose_state as_sent(const viewpoint *self, const entity *root, const record *state) {
    if (!self->remote || record_shared_detail(state) == DETAIL_EXACT) return pose_in(state);
    const coded_pose coded = pose_quantize(&self->grid, state->motion.position, state->motion.rotation);
    const bool turns = !(record_core_bits(state) & CORE_NO_SYNC_ROTATION);
    return (pose_state){pose_position(&self->grid, &coded),
                        turns ? pose_rotation(&self->grid, &coded) : root->blueprint.def.rotation};
}

/* Where interpolation between snapshots drew a body. A server works out what those carried from its history. */
static sighting in_the_past(const viewpoint *self, const entity *root, pose_state *pose) {
    const bool snaps = record_view(root->state) == RTK_VIEW_SNAP;
    const timeline *line = self->remote ? &root->history : &root->received;
    if (root->born > (snaps ? self->newest : self->past.tick)) return SEEN_NOWHERE;
    const version *first = timeline_version_at(line, snaps ? self->newest : self->from), *second = first;
    float along = 0;
    if (!snaps && self->remote) {
        second = timeline_version_at(line, self->to);
        along = ((float)(self->past.tick - self->from) + self->past.fraction) / (float)(self->to - self->from);
    } else if (!snaps) {
        along = timeline_span(line, self->past.tick, self->past.fraction, &first, &second);
    }
    if (!first) first = second = second ? second : line->oldest;
    if (!first) return SEEN_AS_IT_IS;
    const record *from = version_record(first), *to = version_record(second);
    if (is_hidden(from)) return SEEN_NOWHERE;
    if (record_has(from, SLOT_PARENT)) return SEEN_AS_IT_IS;
    if (record_teleports(from) != record_teleports(to) || record_has(to, SLOT_PARENT)) to = from;
    const pose_state start = as_sent(self, root, from), end = as_sent(self, root, to);
    return blend(&start, &end, along, pose);
}

static float delay_of(const viewpoint *self, const entity *root) {
    if (!self->remote) return entity_display(root)->delay;
    if (!root->networked) return 0;
    if (!self->remote->predicts_bodies) return 1;
    const select_slot *slot = entity_select(root);
    if (slot->seen_stamp == self->delay_stamp) return slot->seen_delay;
    const record *state = root->state;
    return record_view(state) == RTK_VIEW_FORECAST && record_body_type(state) == RTK_BODY_DYNAMIC && !state->carrier
               ? 0
               : 1;
}

static moment moment_drawn(const viewpoint *self, float delay) {
    if (delay == 0) return self->present;
    return moment_after(self->past, (double)(1 - delay) * moment_ticks_until(self->past, self->present));
}

static bool is_drawn_from_history(const viewpoint *self, const entity *root, float delay, moment when) {
    return self->remote ? delay < 1 || !root->networked : delay == 0 || path_is_in_history(root, when);
}

/* Where a body is on its own path when it is drawn with that delay. */
static sighting on_path(const viewpoint *self, const entity *root, float delay, pose_state *pose) {
    const moment when = moment_drawn(self, delay);
    if (is_drawn_from_history(self, root, delay, when)) return in_history(root, when, pose);
    if (delay == 1) return in_the_past(self, root, pose);
    viewpoint later = *self;
    later.past = when;
    return in_the_past(&later, root, pose);
}

static const entity *carrier_of(const viewpoint *self, const entity *root, float delay) {
    if (!self->remote) {
        const display_state *drawn = entity_display(root);
        return drawn->at_muzzle ? NULL : world_by_ref(self->world, drawn->anchor);
    }
    /* A snapshot names the carrier that the history has from the next tick on. */
    const record *then = timeline_at(&root->history, (delay == 1 ? self->from : self->newest) + 1);
    return then ? world_by_ref(self->world, then->carrier) : NULL;
}

/* A rider is where it was on its carrier, wherever that is drawn. */
/* NOLINTNEXTLINE(misc-no-recursion): up the carriers, at most MAX_CARRIER_DEPTH deep. */
static sighting as_drawn(const viewpoint *self, const entity *root, int depth, pose_state *pose) {
    const float delay = delay_of(self, root);
    const sighting seen = on_path(self, root, delay, pose);
    const entity *carrier = carrier_of(self, root, delay);
    if (seen != SEEN_ELSEWHERE || !carrier || !entity_exists(carrier) || depth == MAX_CARRIER_DEPTH) return seen;
    pose_state then, drawn;
    if (on_path(self, carrier, delay, &then) != SEEN_ELSEWHERE ||
        as_drawn(self, carrier, depth + 1, &drawn) != SEEN_ELSEWHERE)
        return seen;
    if (vec3_equal(then.position, drawn.position) && quat_equal(then.rotation, drawn.rotation)) return seen;
    const rtk_quat turn = quat_mul(drawn.rotation, quat_inverse(then.rotation));
    pose->position = vec3_add(drawn.position, quat_rotate(turn, vec3_sub(pose->position, then.position)));
    pose->rotation = quat_normalize(quat_mul(turn, pose->rotation));
    return seen;
}

static sighting see(const void *context, const entity *root, pose_state *pose) {
    return as_drawn(context, root, 0, pose);
}

/* Between two ticks the later record is in force, and between two snapshots the earlier. */
static const record *seen_state(const void *context, const entity *part) {
    const viewpoint *self = context;
    const entity *root = entity_root((entity *)part);
    const float delay = delay_of(self, root);
    const moment when = moment_drawn(self, delay);
    if (is_drawn_from_history(self, root, delay, when))
        return timeline_at(&part->history, when.tick + (when.fraction > 0));
    const rtk_tick tick = record_view(root->state) == RTK_VIEW_SNAP ? self->newest
                          : delay == 1                              ? self->from
                                                                    : when.tick;
    return timeline_at(self->remote ? &part->history : &part->received, tick);
}

static bool was_shown(const void *context, const entity *collider) {
    const viewpoint *self = context;
    return !self->remote || !self->remote->snapshot_sender ||
           secrecy_showed(sender_visibility(self->remote->snapshot_sender), collider, self->past.tick, self->newest);
}

rtk_result lag_compensated_cast(rtk_world *world, const rtk_peer_def *def, const entity *shooter,
                                const seen_clocks *seen, const remote_viewer *remote, const rtk_query *query,
                                rtk_hit *hit) {
    const viewpoint then = viewpoint_of(world, def, remote, seen);
    const rtk_result result = rewind_cast(world, query, &(shot){shooter, see, was_shown, &then, seen_state}, hit);
    hit->clamped = then.clamped;
    return result;
}
