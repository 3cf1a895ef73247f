/* Each entity's delay, source and anchor, from frame to frame. */
#include "draw/display.h"

#include "draw/delay.h"
#include "draw/path.h"
#include "world/parts.h"

/* What is the same for every entity in one frame. */
typedef struct frame {
    display *shown;
    float elapsed, keep; /* Seconds, and the share of a correction that is left after them. */
    float span_ticks, elapsed_ticks;
    float newest_delay; /* That of the newest snapshot. */
} frame;

static void watch(const display *shown, entity *subject) { world_enlist(shown->world, ROSTER_FADING, subject); }

void timing_begin(display *shown, entity *subject, float delay, bool from_received) {
    display_state *state = entity_display(subject);
    state->delay = delay;
    state->haste = 0;
    state->from_received = from_received;
    state->anchor = 0;
    state->is_timed = state->at_muzzle = state->started_late = false;
    state->has_appeared = !subject->key.spawner && from_received && !version_record(subject->received.newest)->carrier;
    if (subject->key.spawner) watch(shown, subject);
}

void timing_hear(display *shown, entity *subject) {
    if (entity_display(subject)->anchor || version_record(subject->received.newest)->carrier) watch(shown, subject);
}

void timing_plan(entity *subject, rtk_tick tick, float delay, bool asleep) {
    delay_plan *plan = &entity_display(subject)->plan;
    /* A body that has just woken starts over: its delay while it slept meant nothing. */
    if (plan->asleep && !asleep && !entity_display(subject)->leader) entity_display(subject)->is_timed = false;
    if (plan->asleep || tick <= plan->tick || tick - plan->tick > UINT16_MAX / PLAN_STEPS) plan->count = 0;
    if (plan->count < PLAN_STEPS) plan->count++;
    for (int i = plan->count - 1; i > 0; i--) {
        plan->ages[i] = (uint16_t)(plan->ages[i - 1] + (tick - plan->tick));
        plan->delays[i] = plan->delays[i - 1];
    }
    plan->tick = tick;
    plan->delays[0] = delay;
    plan->asleep = asleep;
}

/* A member has the delay of a snapshot when the interpolation clock reaches that snapshot. The server rewinds casts by
 * the same rule. Before the first, it makes for that evenly from `delay`. */
static float planned_delay(const frame *self, const delay_plan *plan, float delay) {
    const float age = (float)moment_ticks_until(self->shown->past, (moment){plan->tick, 0});
    if (age <= 0) return plan->delays[0];
    for (int i = 1; i < plan->count; i++)
        if (age <= (float)plan->ages[i])
            return plan->delays[i - 1] + (plan->delays[i] - plan->delays[i - 1]) * (age - (float)plan->ages[i - 1]) /
                                             (float)(plan->ages[i] - plan->ages[i - 1]);
    const int first = plan->count - 1;
    return delay +
           (plan->delays[first] - delay) * self->elapsed_ticks / (age - (float)plan->ages[first] + self->elapsed_ticks);
}

static bool is_at_rest(const display *shown, const entity *subject) {
    const span drawn = path_drawn(shown, subject);
    return drawn.from->asleep && (drawn.from == drawn.to || drawn.to->asleep);
}

void timing_join(display *shown, entity *subject, rtk_tick tick) {
    display_state *state = entity_display(subject);
    state->history_from = tick;
    if (!entity_exists(subject) || entity_is_unconfirmed(subject)) {
        timing_begin(shown, subject, state->plan.delays[0], false);
    } else if (!state->from_received) {
        display_hold(shown, subject);
    } else if (span_in_force(path_drawn(shown, subject))->asleep) {
        /* On screen it has yet to wake, so it is timed as one that prediction woke. */
        state->is_timed = false;
        return;
    }
    state->is_timed = true;
}

void timing_restart(display *shown, entity *subject) {
    timing_begin(shown, subject, entity_display(subject)->plan.delays[0], false);
    entity_display(subject)->has_appeared = entity_display(subject)->is_timed = true;
}

static const entity *carrier_of(const display *shown, const entity *subject) {
    if (!subject->received.newest) return NULL;
    const record *then = timeline_at(&subject->received, display_moment(shown, subject).tick);
    const entity *carrier =
        world_by_ref(shown->world, (then ? then : version_record(subject->received.oldest))->carrier);
    return carrier && entity_exists(carrier) && !entity_is_unconfirmed(carrier) && carrier != subject ? carrier : NULL;
}

void timing_leave(display *shown, entity *subject, bool is_forecast) {
    display_state *state = entity_display(subject);
    state->plan = (delay_plan){0};
    state->leader = 0;
    state->is_timed = false;
    watch(shown, subject);
    if (is_forecast) {
        timing_jump(shown, subject, 0);
        return;
    }
    state->from_received = true;
    /* A rider needs no time of its own to be drawn on its carrier, unless it may swing from a joint. A snapped view has
     * none. */
    const bool snaps =
        subject->received.newest && record_view(version_record(subject->received.newest)) == RTK_VIEW_SNAP;
    const entity *carrier = carrier_of(shown, subject);
    if (carrier && state->held) state->anchor = carrier->ref;
    if (!entity_exists(subject) || (carrier && !joint_holds(shown->world, subject)) || snaps) state->delay = 1;
}

void timing_jump(display *shown, entity *subject, float delay) {
    display_state *state = entity_display(subject);
    if (state->delay == delay && state->from_received == (delay == 1)) return;
    display_hold(shown, subject);
    state->delay = delay;
    state->haste = 0;
    state->from_received = delay == 1;
    display_release_one(shown, subject, false);
}

/* The predicted body that is likeliest to have woken this one. */
static const entity *find_leader(const rtk_world *world, const entity *woken) {
    if (woken->parent) return woken->parent;
    const version *first = woken->history.newest;
    while (first && first->older && !version_record(first->older)->asleep) first = first->older;
    if (!first) return NULL;
    entity *actor = woken->handled_tick == first->tick ? world_by_ref(world, woken->handled_by) : NULL;
    if (actor && actor != woken && actor->control == CONTROL_PREDICTED) return entity_root(actor);
    const entity *leader = NULL;
    float least = WAKING_GAP;
    FOR_EACH_ENTITY (other, world->rosters[ROSTER_PREDICTED]) {
        const record *then = timeline_at(&other->history, first->tick);
        if (other == woken || other->control != CONTROL_PREDICTED || !entity_display(other)->is_timed || !then)
            continue;
        const float gap = waking_gap(world, woken, version_record(first), other, then);
        if (gap < least) least = gap, leader = other;
    }
    return leader;
}

static bool has_plan(const display_state *state) { return state->plan.count > 0 && !state->plan.asleep; }

/* A body at rest is in the same place at every time, so when it wakes it can take any delay. With no plan and no
 * leader, this client's own step has moved it, and the player should see that at once. */
static void time_woken(display *shown, entity *subject) {
    display_state *state = entity_display(subject);
    const bool is_spawn = !subject->received.newest;
    const entity *leader = has_plan(state) ? NULL
                           : is_spawn      ? world_by_ref(shown->world, subject->key.spawner)
                                           : find_leader(shown->world, subject);
    if (!is_spawn) display_hold(shown, subject);
    if (state->history_from < state->known_from) state->history_from = state->known_from;
    state->leader = leader ? leader->handle : 0;
    state->delay = has_plan(state) ? state->plan.delays[state->plan.count - 1]
                   : leader        ? entity_display(leader)->delay
                                   : 0;
    state->from_received = !path_is_in_history(subject, display_moment(shown, subject));
    state->is_timed = true;
    display_release_one(shown, subject, true);
}

/* Whether prediction has woken a member that sleeps on the server, and on screen. */
static bool has_woken_early(const display *shown, const entity *subject) {
    const display_state *state = entity_display(subject);
    return state->plan.asleep && !subject->state->asleep && !state->leader && state->delay > 0 &&
           is_at_rest(shown, subject);
}

/* A client hears of another player's shot late. It is still first drawn at the gun, and from there makes up the time.
 */
static void appear(const frame *self, entity *subject) {
    display *shown = self->shown;
    display_state *state = entity_display(subject);
    state->has_appeared = true;
    entity *spawner = world_by_ref(shown->world, subject->key.spawner);
    if (!spawner || !entity_exists(spawner) || self->span_ticks == 0) return;
    spawner = entity_root(spawner);
    const moment born = {subject->born, 0};
    const float born_delay = 1 - (float)moment_ticks_until(shown->past, born) / self->span_ticks;
    const bool is_own =
        subject->control == CONTROL_PREDICTED && record_owner(spawner->state) == shown->world->local_client;
    /* Parts start in the time of their whole, however far they reach. */
    const entity *shot = entity_whole(shown->world, subject);
    if (is_own || born_delay > 1.5f ||
        !is_at_muzzle(shown->world, path_span_at(shown, shot, born).from, spawner,
                      path_span_at(shown, spawner, born).from))
        return;
    state->delay = float_clamp(born_delay, subject->control == CONTROL_FORECAST ? 0 : state->delay, 1);
    state->from_received = !path_is_in_history(subject, display_moment(shown, subject));
    state->anchor = spawner->ref;
    state->at_muzzle = state->started_late = true;
    display_snap(shown, subject);
}

/* The entity's delay in this frame: a step toward its plan, or its leader's delay, or else the interpolation clock. */
static float next_delay(const frame *self, const entity *subject) {
    const display_state *state = entity_display(subject);
    const float per_pace = self->elapsed_ticks / self->span_ticks;
    if (state->plan.asleep && !state->leader && !subject->state->asleep) return state->delay;
    if (subject->control != CONTROL_PREDICTED)
        return delay_toward(state->delay, 1,
                            per_pace *
                                delay_leaving_pace(state->delay, self->newest_delay, is_at_rest(self->shown, subject)));
    const entity *leader = has_plan(state) ? NULL : world_entity(self->shown->world, state->leader);
    const float goal = leader              ? entity_display(leader)->delay
                       : state->plan.count ? planned_delay(self, &state->plan, state->delay)
                                           : state->delay;
    /* The plan has its own pace. A body's time never runs backward, though. */
    return delay_toward(state->delay, goal,
                        per_pace * (state->started_late   ? GENTLE_PACE
                                    : goal > state->delay ? 1
                                                          : 2));
}

static void move_delay(const frame *self, entity *subject) {
    display_state *state = entity_display(subject);
    if (subject->control == CONTROL_FORECAST) {
        /* Its own simulation would leave it behind a carrier that is drawn in another time. */
        timing_jump(self->shown, subject, carrier_of(self->shown, subject) ? 1 : 0);
        return;
    }
    if (self->elapsed_ticks == 0 || self->span_ticks == 0) return;
    const float before = state->delay;
    state->delay = next_delay(self, subject);
    state->haste = (before - state->delay) * self->span_ticks / self->elapsed_ticks;
    if (subject->control != CONTROL_PREDICTED) return;
    if (has_plan(state) && state->delay <= state->plan.delays[0]) state->started_late = false;
    if (has_plan(state) || subject->state->asleep) state->leader = 0;
    const bool from_received = !path_is_in_history(subject, display_moment(self->shown, subject));
    if (from_received == state->from_received) return;
    display_hold(self->shown, subject);
    state->from_received = from_received;
    display_release_one(self->shown, subject, true);
}

/* Draws it relative to the carrier that it had at its drawn time, with no jump when that changes. */
static void move_anchor(display *shown, entity *subject) {
    display_state *state = entity_display(subject);
    if (state->at_muzzle && display_moment(shown, subject).tick < subject->born) return;
    const entity *carrier = carrier_of(shown, subject);
    const entity_ref anchor = carrier ? carrier->ref : 0;
    if (anchor == state->anchor && !state->at_muzzle) return;
    const rtk_vec3 before = display_transform(shown, subject).position;
    display_hold(shown, subject);
    state->anchor = anchor;
    state->at_muzzle = false;
    /* Where the two share a time nothing changes, and a correction that is fading must not be drawn out. */
    const bool is_slight = vec3_distance(before, display_transform(shown, subject).position) < 0.05f;
    display_release_one(shown, subject, is_slight);
}

/* Whether it will need nothing more until news of it comes. */
static bool is_idle(const display *shown, const entity *subject) {
    const display_state *state = entity_display(subject);
    if (state->at_muzzle || state->haste != 0 || subject->control == CONTROL_PREDICTED) return false;
    if (subject->control != CONTROL_FORECAST && state->delay != 1) return false;
    const version *newest = subject->received.newest;
    return !newest || newest->tick <= shown->past.tick ||
           (version_record(newest)->carrier == state->anchor && !state->anchor && version_record(newest)->asleep);
}

/* One entity's frame. Returns whether it needs another, and so stays in ROSTER_FADING. */
static bool advance_one(void *context, entity *subject) {
    const frame *self = context;
    display *shown = self->shown;
    display_state *state = entity_display(subject);
    display_fade(shown, subject, self->elapsed, self->keep);
    if (subject->control == CONTROL_OWN) return display_has_offsets(subject);
    if (!entity_exists(subject)) return subject->life != LIFE_RELEASED && !state->has_appeared && subject->key.spawner;
    if (state->has_appeared) {
        move_delay(self, subject);
    } else {
        const entity *carrier = carrier_of(shown, subject);
        state->anchor = carrier ? carrier->ref : 0;
        appear(self, subject);
        if (subject->control == CONTROL_PREDICTED)
            state->from_received = !path_is_in_history(subject, display_moment(shown, subject));
    }
    move_anchor(shown, subject);
    if (display_has_offsets(subject) || !is_idle(shown, subject)) return true;
    /* Moving it may have left offsets of nothing, whose memory nobody would give back. */
    display_snap(shown, subject);
    return false;
}

void timing_advance(display *shown, moment present, moment past, rtk_tick newest, float elapsed) {
    rtk_world *world = shown->world;
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_PREDICTED]) {
        if (subject->control != CONTROL_PREDICTED) continue;
        if (entity_exists(subject) && (!entity_display(subject)->is_timed || has_woken_early(shown, subject)))
            time_woken(shown, subject);
        watch(shown, subject);
    }
    shown->present = present;
    shown->past = past;
    if (world->rosters[ROSTER_FADING].count == 0) return;
    const float span_ticks = (float)display_span_ticks(shown);
    frame self = {.shown = shown,
                  .elapsed = elapsed,
                  .keep = display_fade_factor(shown, elapsed),
                  .span_ticks = span_ticks,
                  .elapsed_ticks = elapsed * (float)world->tick_rate * (1 - shown->slowing),
                  .newest_delay =
                      span_ticks > 0 ? 1 - (float)moment_ticks_until(past, (moment){newest, 0}) / span_ticks : 1};
    world_sift(world, ROSTER_FADING, advance_one, &self);
}
