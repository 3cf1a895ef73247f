/* Finds the flaws of one frame. */
#include "sim/screen.h"

#include "base/vector.h"
#include "sim/flaw_cause.h"

/* A longer frame is a stall, over which a mean speed says nothing. */
static const float LONGEST_FRAME_SECONDS = 0.26f;
/* Near half a turn in one frame, a spin can't be told from its reverse. */
static const float LARGEST_TURN = 2.5f;

/* From 5/8 s before the present, or 1/4 s before the interpolation clock if that is earlier, to 1/8 s after. */
tick_window judge_window(const drawn_frame *frame, uint32_t tick_rate) {
    const rtk_tick eighth = (tick_rate + 7) / 8;
    const rtk_tick trail = frame->tick > frame->past_tick ? frame->tick - frame->past_tick : 0;
    const rtk_tick back = trail > 3 * eighth ? trail + 2 * eighth : 5 * eighth;
    return (tick_window){frame->tick > back ? frame->tick - back : 0, frame->tick + eighth};
}

typedef struct hearing {
    drawn_frame *frame;
    truth *server;
    mesh_grids *meshes;
    flaw_tally *tally;
    tick_window window;
} hearing;

typedef struct finding {
    float amounts[FLAWS];
    bool has_speed, has_spin;
    rtk_flaw_cause cause;
    entity_ref other;
} finding;

static void count(const hearing *self, const sighting *seen, rtk_flaw flaw, const finding *found) {
    if (!flaw_tally_add(self->tally, seen->group, flaw, found->amounts[flaw])) return;
    const entity *subject = truth_entity(self->server, seen->ref), *other = truth_entity(self->server, found->other);
    rtk_flaw_moment worst = {.size = sizeof worst,
                             .group = seen->group,
                             .flaw = flaw,
                             .cause = found->cause,
                             .amount = found->amounts[flaw],
                             .tick = self->frame->tick,
                             .network_id = rtk_network_id(self->server->world, subject->handle),
                             .owner = record_owner(subject->state),
                             .other_network_id = other ? rtk_network_id(self->server->world, other->handle) : 0};
    memcpy(worst.entity, subject->blueprint.name, sizeof worst.entity);
    if (other) memcpy(worst.other, other->blueprint.name, sizeof worst.other);
    flaw_tally_add_moment(self->tally, &worst);
}

static finding compare(const hearing *self, const sighting *seen, const path_survey *path) {
    const float seconds = self->frame->seconds;
    finding found = {.amounts[RTK_FLAW_OFF_PATH] = path->distance, .cause = seen->cause};
    found.amounts[RTK_FLAW_FROZEN] = path->rested_there || path->teleported ? 0 : seen->hanging_seconds;
    found.has_speed = seen->has_before && !path->teleported && seconds < LONGEST_FRAME_SECONDS;
    found.has_spin = found.has_speed && path->most_spin * seconds < LARGEST_TURN;
    if (!found.has_speed) return found;
    const float speed = vec3_distance(seen->pose.position, seen->before.position) / seconds;
    const float spin = quat_angle_between(seen->pose.rotation, seen->before.rotation) / seconds;
    found.amounts[RTK_FLAW_TOO_FAST] = float_max(speed - path->most_speed, 0);
    found.amounts[RTK_FLAW_TOO_SLOW] = float_max(path->least_speed - speed, 0);
    found.amounts[RTK_FLAW_SPIN_TOO_FAST] = float_max(spin - path->most_spin, 0);
    found.amounts[RTK_FLAW_SPIN_TOO_SLOW] = float_max(path->least_spin - spin, 0);
    return found;
}

static sighting *sighting_of(const drawn_frame *frame, entity_ref ref) {
    const keyed *by_ref = frame->by_ref.items;
    uint32_t at;
    LOWER_BOUND(at, frame->by_ref.count, by_ref[at].key < ref);
    return at < frame->by_ref.count && by_ref[at].key == ref ? &frame->sightings.items[by_ref[at].index] : NULL;
}

static rtk_transform relative_to(rtk_transform space, const rtk_transform *pose) {
    space.scale = vec3_one();
    return transform_relative(&space, pose);
}

/* A rider belongs at its place on its carrier, wherever that is drawn. Just after it has got on or off, its own path
 * is as good. Its speed may be right by either measure. */
static void allow_for_carrier(const hearing *self, const sighting *seen, const path_survey *own, finding *found) {
    const sighting *carrier = sighting_of(self->frame, own->carrier);
    if (!carrier || !truth_entity(self->server, own->carrier)) return;
    sighting aboard = *seen;
    aboard.pose = relative_to(carrier->pose, &seen->pose);
    aboard.has_before &= carrier->has_before;
    if (aboard.has_before) aboard.before = relative_to(carrier->before, &seen->before);
    const path_survey path = truth_survey(self->server, seen->ref, own->carrier, self->window, aboard.pose.position);
    const finding carried = compare(self, &aboard, &path);
    if (own->always_carried) {
        found->amounts[RTK_FLAW_OFF_PATH] = INFINITY;
        found->cause = flaw_cause_of_pair(seen->cause, carrier->cause, self->frame->set_is_full);
        found->other = own->carrier;
    }
    for (int flaw = 0; flaw < FLAWS; flaw++)
        found->amounts[flaw] = float_min(found->amounts[flaw], carried.amounts[flaw]);
}

/* Returns whether it counts as moving. */
static bool judge_motion(const hearing *self, const sighting *seen, const entity *subject) {
    const path_survey path = truth_survey(self->server, seen->ref, 0, self->window, seen->pose.position);
    if (path.rigid) return false;
    finding found = compare(self, seen, &path);
    if (path.carrier) allow_for_carrier(self, seen, &path, &found);
    const bool should_move = seen->has_before && (!path.rested_there || path.least_spin > 0);
    if (!seen->moved && !should_move) return false;
    count(self, seen, RTK_FLAW_OFF_PATH, &found);
    /* A game that asks for these gets jumps, and no turning. */
    if (record_view(subject->state) == RTK_VIEW_SNAP) return true;
    if (record_core_bits(subject->state) & CORE_NO_SYNC_ROTATION) found.has_spin = false;
    count(self, seen, RTK_FLAW_FROZEN, &found);
    if (found.has_speed) count(self, seen, RTK_FLAW_TOO_FAST, &found);
    if (found.has_speed) count(self, seen, RTK_FLAW_TOO_SLOW, &found);
    if (found.has_spin) count(self, seen, RTK_FLAW_SPIN_TOO_FAST, &found);
    if (found.has_spin) count(self, seen, RTK_FLAW_SPIN_TOO_SLOW, &found);
    return true;
}

/* How much deeper the two are drawn than they ever were; 0 unless that is visible. */
static float false_depth(const hearing *self, const drawn_overlap *overlap) {
    placed_shape shapes[2];
    float reach = 0;
    for (int i = 0; i < 2; i++) {
        const entity *part = truth_entity(self->server, overlap->shapes[i]);
        if (!part) return 0;
        shapes[i] = (placed_shape){&part->blueprint.def.shape, world_transform(self->server->world, part), 0};
        reach += blueprint_radius(&part->blueprint) * vec3_largest(shapes[i].pose.scale);
    }
    /* Where they merely touched, they count as apart. */
    float deepest = 0;
    for (rtk_tick tick = self->window.from; tick <= self->window.to; tick++) {
        for (int i = 0; i < 2; i++) {
            const rtk_transform pose = truth_pose(self->server, overlap->shapes[i], tick);
            shapes[i].pose.position = pose.position;
            shapes[i].pose.rotation = pose.rotation;
        }
        if (vec3_distance(shapes[0].pose.position, shapes[1].pose.position) > reach) continue;
        deepest = float_max(
            deepest, mesh_grids_depth(self->meshes, &shapes[0], &shapes[1], float_max(deepest, VISIBLE_METRES / 2)));
        if (overlap->depth - deepest <= VISIBLE_METRES) return 0;
    }
    return overlap->depth - deepest;
}

/* Leaves each body with the deepest of its false overlaps. */
static void judge_overlap(const hearing *self, drawn_overlap *overlap) {
    overlap->depth = false_depth(self, overlap);
    for (int side = 0; side < 2 && overlap->depth > 0; side++) {
        sighting *seen = sighting_of(self->frame, overlap->bodies[side]);
        if (seen && (!seen->deepest || overlap->depth > seen->deepest->depth)) seen->deepest = overlap;
    }
}

static void judge_depth(const hearing *self, const sighting *seen) {
    const drawn_overlap *overlap = seen->deepest;
    finding found = {0};
    if (overlap) {
        found.amounts[RTK_FLAW_INSIDE] = overlap->depth;
        found.cause = flaw_cause_of_pair(overlap->causes[0], overlap->causes[1], self->frame->set_is_full);
        found.other = overlap->bodies[overlap->bodies[0] == seen->ref];
    }
    count(self, seen, RTK_FLAW_INSIDE, &found);
}

void judge_frame(drawn_frame *frame, truth *server, mesh_grids *meshes, flaw_tally *tally) {
    const hearing self = {frame, server, meshes, tally, judge_window(frame, server->world->tick_rate)};
    tally->frames++;
    for (uint32_t i = 0; i < frame->overlaps.count; i++) judge_overlap(&self, &frame->overlaps.items[i]);
    for (uint32_t i = 0; i < frame->sightings.count; i++) {
        const sighting *seen = &frame->sightings.items[i];
        /* What is about to be despawned is drawn a little past its end, and no peer can help that. */
        const entity *subject = truth_entity(server, seen->ref);
        if (!subject || !subject->networked) continue;
        if (judge_motion(&self, seen, subject) || seen->group != RTK_PICTURE_BODIES) judge_depth(&self, seen);
    }
}
