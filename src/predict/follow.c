/* Moves the networked entities that a client doesn't predict, by the records that it receives. */
#include "predict/follow.h"

#include "base/vector.h"
#include "world/history.h"
#include "world/life.h"
#include "world/replica.h"

/* The record in force at `past`, with the motion between it and the next. It never goes back before what the game has
 * seen of the entity, nor before its first record. The entity has received one. */
static const record *sample(const follow *self, const entity *subject, moment past, rtk_motion *motion) {
    const timeline *received = &subject->received;
    if (record_view(version_record(received->newest)) == RTK_VIEW_SNAP) past = (moment){received->newest->tick, 0};
    if (past.tick < entity_display(subject)->known_from) past = (moment){entity_display(subject)->known_from, 0};
    if (past.tick < received->oldest->tick) past = (moment){received->oldest->tick, 0};
    return timeline_sample(received, past.tick, past.fraction, self->world->dt, motion);
}

/* A solid stand-in is carried to its next pose, so that it pushes and bears what it meets. */
static void note_move(follow *self, entity *subject, const record *next, const rtk_motion *motion) {
    if (entity_exists(subject) && bodies_before_step(world_bodies(self->world)) &&
        !motion_same_pose(motion, &subject->state->motion) &&
        record_teleports(next) == record_teleports(subject->state) && !record_has(next, SLOT_PARENT))
        bodies_note_move(world_bodies(self->world), subject);
}

/* Makes a follower's live state, components and all, what the server had at `past`. */
static void move_to(follow *self, entity *subject, moment past) {
    rtk_motion motion;
    const record *current = sample(self, subject, past, &motion);
    record_buffer state;
    replica_complete(self->world, subject, current, AUDIENCE_SHARED, &state.record);
    state.record.motion = motion;
    state.record.asleep = current->asleep && motion_is_still(&motion);
    state.record.detail = DETAIL_EXACT;
    entity_predict(subject)->caught_up = current == version_record(subject->received.newest);
    if (record_equal(&state.record, subject->state)) return;
    note_move(self, subject, current, &motion);
    world_overwrite(self->world, subject, &state.record);
}

/* Puts the solid followers, or the ghosts, where they were when the world's tick was first stepped. Only their motion
 * goes back. A ghost is a follower that casts see and bodies pass through, so it is moved only if the replayed step
 * looks. */
static void place_in_replay(follow *self, bool ghosts) {
    rtk_world *world = self->world;
    const moment past = self->moments[world->tick % self->moment_count];
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_FOLLOWING]) {
        const body_slot *body = entity_body(subject);
        if (subject->control != CONTROL_FOLLOWER || (body->id && body->role == RTK_ROLE_SOLID) == ghosts ||
            !entity_exists(subject) || !subject->received.newest || record_has(subject->state, SLOT_PARENT))
            continue;
        rtk_motion motion;
        const record *then = sample(self, subject, past, &motion);
        if (record_has(then, SLOT_PARENT) || motion_equal(&motion, &subject->state->motion)) continue;
        note_move(self, subject, then, &motion);
        world_set_motion(world, subject, &motion, then->asleep && motion_is_still(&motion), then->rest_ticks);
        entity_predict(subject)->caught_up = false;
    }
}

static void place_ghosts(void *user) {
    follow *self = user;
    if (self->ghosts_run == self->world->run) return;
    self->ghosts_run = self->world->run;
    place_in_replay(self, true);
}

void follow_replay(follow *self) { place_in_replay(self, false); }

void follow_end_replay(follow *self) {
    if (self->ghosts_run) place_ghosts(self);
    self->ghosts_run = 0;
}

bool follow_init(follow *self, rtk_world *world, display *shown) {
    *self = (follow){.world = world, .shown = shown, .moment_count = world->history_ticks + 1};
    self->moments = memory_new(&world->allocator, self->moment_count, sizeof(moment));
    world_bodies(world)->place_ghosts = place_ghosts;
    world_bodies(world)->place_ghosts_user = self;
    return self->moments != NULL;
}

void follow_free(follow *self) {
    if (self->world) array_free(&self->world->allocator, &self->dropped);
    if (self->world) memory_free(&self->world->allocator, self->moments);
}

const version *follow_sleeper_record(const follow *self, const entity *subject) {
    const version *newest = subject->received.newest;
    if (!self->holds_sleepers || !newest || subject->server_died != TICK_NEVER) return NULL;
    const record *state = version_record(newest);
    return state->detail == DETAIL_EXACT && state->asleep && record_view(state) == RTK_VIEW_AUTO ? newest : NULL;
}

void follow_discard(follow *self, entity *subject) {
    dropped_let_go(&self->dropped, self->world, subject);
    life_discard(self->world, subject);
}

static bool is_forecast(const follow *self, entity *subject) {
    return self->holds_sleepers && subject->server_died == TICK_NEVER && forecast_applies(self->world, subject);
}

/* Makes an entity that isn't predicted a forecast body, a sleeper or a follower, as its newest record calls for. The
 * first two are in the present, so they exist at once; a follower appears when the interpolation clock reaches its
 * birth. */
static void choose_control(follow *self, entity *subject) {
    ASSERT(subject->life != LIFE_RELEASED && !entity_is_unconfirmed(subject));
    rtk_world *world = self->world;
    predict_slot *slot = entity_predict(subject);
    const version *asleep = follow_sleeper_record(self, subject);
    slot->caught_up = false;
    world_enlist(world, ROSTER_FOLLOWING, subject);
    if (is_forecast(self, subject)) {
        forecast_begin(self->shown, subject);
        return;
    }
    if (subject->control == CONTROL_FORECAST) {
        /* It was drawn in the present, so a despawn is already overdue. */
        if (subject->server_died != TICK_NEVER) {
            follow_discard(self, subject);
            return;
        }
        timing_jump(self->shown, subject, 1);
        entity_display(subject)->known_from = slot->forecast.heard_tick;
    }
    life_set_control(world, subject, asleep ? CONTROL_SLEEPER : CONTROL_FOLLOWER);
    if (!asleep) return;
    record_buffer state;
    replica_complete(world, subject, version_record(asleep), AUDIENCE_SHARED, &state.record);
    /* A sleeper is taken to have always been as it is: a replay that wakes it starts from there. */
    world_restart_history(world, subject, 0, &state.record);
    if (asleep->tick > entity_display(subject)->known_from) entity_display(subject)->known_from = asleep->tick;
    life_set_exists(world, subject, true);
}

void follow_take_over(follow *self, entity *subject, rtk_tick tick) {
    timing_leave(self->shown, subject, entity_exists(subject) && is_forecast(self, subject));
    entity_display(subject)->known_from = tick;
    life_forget_despawn(subject);
    choose_control(self, subject);
    if (subject->control == CONTROL_FOLLOWER && entity_exists(subject) && subject->received.newest)
        move_to(self, subject, self->shown->past);
}

/* Acts on the news of one entity: a record, or its despawn. */
static void receive(follow *self, entity *subject) {
    const version *newest = subject->received.newest;
    world_enlist(self->world, ROSTER_FOLLOWING, subject);
    if (subject->server_died != TICK_NEVER) world_mark(self->world, subject, CHANGED_BODY);
    if (!newest) return;

    const bool is_new = entity_is_unconfirmed(subject) || !entity_exists(subject);
    display_catch_up(self->shown, subject, is_new);
    timing_hear(self->shown, subject);
    if (subject->control == CONTROL_PREDICTED) return;
    if (is_new) {
        timing_begin(self->shown, subject, 1, true);
        entity_display(subject)->known_from = 0;
        life_backdate(subject, subject->received.oldest->tick);
    }
    if (entity_is_unconfirmed(subject)) {
        life_confirm(subject);
        move_to(self, subject, self->shown->past);
        world_mark(self->world, subject, CHANGED_BODY);
        world_mark(self->world, entity_root(subject), CHANGED_BODY);
    }
    choose_control(self, subject);
    if (is_new && subject->control == CONTROL_FORECAST) display_snap(self->shown, subject);
}

/* Makes a follower exist before the interpolation clock has reached its birth. */
static void show_at_once(follow *self, entity *subject) {
    life_backdate(subject, self->shown->past.tick);
    if (entity_exists(subject)) return;
    move_to(self, subject, self->shown->past);
    life_set_exists(self->world, subject, true);
}

static bool waits_to_be_shown(const entity *subject) {
    return subject->life == LIFE_ABSENT && subject->control == CONTROL_FOLLOWER && subject->received.newest &&
           subject->server_died == TICK_NEVER;
}

/* A whole and its parts arrive together, and appear together: all at once, if any of them does. */
static void show_parts_together(follow *self) {
    rtk_world *world = self->world;
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH_ENTITY (part, world->changed[CHANGES_WIRE]) {
            entity *whole = part->whole ? world_by_ref(world, part->whole) : NULL;
            if (whole && entity_exists(part) && waits_to_be_shown(whole)) show_at_once(self, whole);
            if (whole && entity_exists(whole) && waits_to_be_shown(part)) show_at_once(self, part);
        }
}

void follow_receive(follow *self) {
    FOR_EACH_ENTITY (subject, self->world->changed[CHANGES_WIRE])
        if (subject->life != LIFE_RELEASED) receive(self, subject);
    show_parts_together(self);
    world_clear_changes(self->world, CHANGES_WIRE);
}

typedef struct advance {
    follow *follower;
    moment past;
} advance;

/* Brings one entity of ROSTER_FOLLOWING to the interpolation clock. False once it has nothing more to show. */
static bool advance_one(void *context, entity *subject) {
    const advance *to = context;
    follow *self = to->follower;
    rtk_world *world = self->world;
    if (subject->life == LIFE_RELEASED) return false;
    const version *newest = subject->received.newest;
    const rtk_tick horizon = to->past.tick > world->history_ticks ? to->past.tick - world->history_ticks : 0;
    timeline_drop_before(&subject->received, &world->blocks, horizon);
    if (subject->control == CONTROL_FOLLOWER) {
        const bool at_once = !newest || record_view(version_record(newest)) == RTK_VIEW_SNAP;
        if (subject->server_died != TICK_NEVER && (at_once || subject->server_died <= to->past.tick)) {
            follow_discard(self, subject);
            return false;
        }
        if (!newest) return false;
        if (!entity_predict(subject)->caught_up || !entity_exists(subject)) move_to(self, subject, to->past);
        if (at_once || subject->born <= to->past.tick) life_set_exists(world, subject, true);
    }
    if (subject->control == CONTROL_FORECAST) return true;
    /* It stays listed while a despawn or a spawn waits to be shown, or a replay could reach back to its records. */
    return subject->server_died != TICK_NEVER || (newest && (newest->tick > horizon || !entity_exists(subject)));
}

void follow_advance(follow *self, moment past) {
    ASSERT(!self->world->replaying);
    self->moments[self->world->tick % self->moment_count] = past;
    world_sift(self->world, ROSTER_FOLLOWING, advance_one, &(advance){self, past});
    dropped_give_back(&self->dropped, self->world);
}

void follow_show_all(follow *self) {
    FOR_EACH_ENTITY (subject, self->world->rosters[ROSTER_FOLLOWING]) {
        if (subject->control == CONTROL_PREDICTED || subject->control == CONTROL_FORECAST ||
            !subject->received.newest || subject->server_died != TICK_NEVER)
            continue;
        show_at_once(self, subject);
    }
}
