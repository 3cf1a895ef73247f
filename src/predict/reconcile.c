/* Compares a client's prediction with the server's predicted set, and rolls back when they differ. */
#include "predict/reconcile.h"

#include "base/vector.h"
#include "input/frame.h"
#include "physics/warm_starts.h"
#include "world/history.h"
#include "world/life.h"
#include "world/parts.h"
#include "world/replica.h"

/* One snapshot's comparison. */
typedef struct comparison {
    reconciler *self;
    const snapshot_facts *facts;
    uint64_t stamp; /* Marks the members. */
    outcome result;
    bool has_joins; /* Or any other reason to replay that is no misprediction. */
    blame blame;
} comparison;

void reconciler_free(reconciler *self) {
    if (self->world) array_free(&self->world->allocator, &self->members);
}

void reconciler_add(reconciler *self, entity *subject, const record *state) {
    ASSERT(subject->networked && !entity_is_unmatched(subject) && subject->life != LIFE_RELEASED);
    const server_member member = {subject, state,
                                  subject->control != CONTROL_PREDICTED && subject->control != CONTROL_SLEEPER};
    if (!array_push(&self->world->allocator, &self->members, member)) world_fail_no_memory(self->world);
}

static bool is_own(const rtk_world *world, const record *state) { return record_owner(state) == world->local_client; }

/* A body that this client simulates keeps its own motion, until the server begins a new term or teleports it. */
static void keep_own_motion(const entity *subject, rtk_tick tick, record *server) {
    const record *own = timeline_at(&subject->history, tick);
    if (!own || !record_is_moving_body(server) || record_core_bits(own) != record_core_bits(server) ||
        record_owner(own) != record_owner(server) || record_has(own, SLOT_PARENT) ||
        (int32_t)((uint32_t)record_teleports(own) - (uint32_t)record_teleports(server)) < 0)
        return;
    server->motion = own->motion;
    server->asleep = own->asleep;
    server->rest_ticks = own->rest_ticks;
    server->words[CORE_TELEPORTS] = record_teleports(own);
}

/* The server's record of a member as this client should hold it: with the fields that weren't sent to it filled in. */
static void server_record_of(const reconciler *self, const server_member *member, rtk_tick tick, record *out) {
    const rtk_world *world = self->world;
    replica_complete(world, member->subject, member->state,
                     is_own(world, member->state) ? AUDIENCE_OWNER : AUDIENCE_PREDICTOR, out);
    if (!member->joins && is_own(world, out) && record_is_owner_simulated(out) && !self->runner->halted)
        keep_own_motion(member->subject, tick, out);
}

/* Null when the client has it as not existing then. */
static const record *predicted_at(const entity *subject, rtk_tick tick) {
    return subject->died > tick ? timeline_at(&subject->history, tick) : NULL;
}

static evidence evidence_of(const comparison *run) {
    const reconciler *self = run->self;
    return (evidence){.world = self->world,
                      .members = self->members.items,
                      .member_count = self->members.count,
                      .member_stamp = run->stamp,
                      .tick = run->facts->tick,
                      .unseen_ticks = (uint32_t)(run->facts->tick - self->compared),
                      .grace_ticks = self->grace_ticks,
                      .own_input_suspect = self->own_input_suspect};
}

/* Of several differences, the one whose cause is the most definite explains the rollback: the others may follow from
 * it. If the replay then moves the player, what did that is named instead. */
static void note_mismatch(comparison *run, const entity *subject, difference found, const record *predicted,
                          const record *server) {
    const evidence known = evidence_of(run);
    blame_note(&run->blame, &known, subject, found, predicted, server);
    const rtk_cause cause = cause_find(&known, subject, found, predicted, server);
    rtk_rollback *explanation = &run->result.explanation;
    const bool is_source = cause == RTK_CAUSE_REMOTE_INPUT && entity_predict(subject)->input_changed;
    if (run->result.rolled_back && cause >= explanation->cause && !(cause == explanation->cause && is_source)) return;
    run->result.rolled_back = true;
    *explanation = (rtk_rollback){.cause = cause, .tick = run->facts->tick, .entity = subject->handle};
    difference_describe(run->self->world, found, predicted, server, explanation);
}

/* Whether the two differ by more than the tolerances, which then asks for a rollback. Null is an entity that doesn't
 * exist. `is_shared` says that `server` came in a shared chunk, which leaves some components out. */
static bool note_if_differs(comparison *run, const entity *subject, const record *predicted, const record *server,
                            bool is_shared) {
    const rtk_world *world = run->self->world;
    tolerances within = run->self->within;
    within.owner_fields = !is_shared && server && is_own(world, server);
    if (is_shared) within.ignored_slots = slots_or(world->schema->predictor_slots, slots_only(SLOT_SCALE));
    const difference found = records_compare(world, predicted, server, &within);
    if (found.kind != DIFFERS_NOT) note_mismatch(run, subject, found, predicted, server);
    return found.kind != DIFFERS_NOT;
}

/* The first field that is off by more than its tolerance. */
static const field *input_difference(const rtk_world *world, const int32_t *assumed, const int32_t *actual) {
    const component *kind = world->schema->slots[SLOT_INPUT];
    for (uint32_t i = 0; i < kind->fields.count; i++)
        if (field_differs(world, &kind->fields.items[i], assumed, actual, false)) return &kind->fields.items[i];
    return NULL;
}

/* A player who is a child of a body, as a driver in a seat is, has no motion but that body's. */
static void note_changed_input(entity *player) {
    entity_predict(player)->input_changed = true;
    if (entity_root(player)->control == CONTROL_PREDICTED) entity_predict(entity_root(player))->input_changed = true;
}

/* The present may have been predicted with another input than the one that the server already holds for it. */
static void check_upcoming_input(comparison *run, entity *subject, const upcoming_input *next) {
    rtk_world *world = run->self->world;
    const int32_t *assumed = record_words(subject->state, world->schema, SLOT_INPUT);
    if (!assumed || !input_words_differ(assumed, next->words, world->schema)) return;
    note_changed_input(subject);
    const field *changed = input_difference(world, assumed, next->words);
    if (!changed) {
        world_store_slot(world, subject, SLOT_INPUT, next->words);
        return;
    }
    record_buffer coming;
    record_copy(&coming.record, subject->state);
    record_write(&coming.record, world->schema, SLOT_INPUT, next->words);
    note_mismatch(run, subject, (difference){DIFFERS_IN_FIELD, world->schema->slots[SLOT_INPUT], changed},
                  subject->state, &coming.record);
}

/* Another player is driven by their last known input, which needs no rollback to be brought up to date. */
static void take_forwarded_input(comparison *run, const server_member *member) {
    rtk_world *world = run->self->world;
    const int32_t *forwarded = record_words(member->state, world->schema, SLOT_INPUT);
    if (!forwarded || is_own(world, member->state) || member->joins) return;
    const record *predicted = predicted_at(member->subject, run->facts->tick);
    if (predicted && input_words_differ(record_words(predicted, world->schema, SLOT_INPUT), forwarded, world->schema))
        note_changed_input(member->subject);
    if (!entity_exists(member->subject) || member->subject->control != CONTROL_PREDICTED) return;
    const upcoming_input *next = upcoming_after(&run->self->upcoming, member->subject, run->facts->tick);
    if (!next)
        world_store_slot(world, member->subject, SLOT_INPUT, forwarded);
    else if (next->tick <= world->tick)
        check_upcoming_input(run, member->subject, next);
}

void reconciler_drive_others(const reconciler *self) {
    rtk_world *world = self->world;
    FOR_EACH_ENTITY (other, world->rosters[ROSTER_PREDICTED]) {
        if (other->control != CONTROL_PREDICTED || !entity_exists(other) || is_own(world, other->state)) continue;
        const upcoming_input *next = upcoming_after(&self->upcoming, other, world->tick - 1);
        if (next && next->tick == world->tick) world_store_slot(world, other, SLOT_INPUT, next->words);
        input_repeat(world, other);
    }
}

/* Compares each member with what was predicted for it at the set's tick. One with no prediction for that tick joins
 * instead. All inputs are looked at first, since a mismatch in one body is explained by the input of another. */
static void compare_members(comparison *run) {
    reconciler *self = run->self;
    for (uint32_t i = 0; i < self->members.count; i++) {
        server_member *member = &self->members.items[i];
        member->subject->stamp = run->stamp;
        if (member->subject->control == CONTROL_SLEEPER)
            life_set_control(self->world, member->subject, CONTROL_PREDICTED);
        if (member->subject->died > run->facts->tick && !timeline_at(&member->subject->history, run->facts->tick))
            member->joins = true;
        run->has_joins |= member->joins;
        take_forwarded_input(run, member);
    }
    for (uint32_t i = 0; i < self->members.count; i++) {
        const server_member *member = &self->members.items[i];
        if (member->joins) continue;
        const record *predicted = predicted_at(member->subject, run->facts->tick);
        record_buffer server;
        server_record_of(self, member, run->facts->tick, &server.record);
        predict_slot *slot = entity_predict(member->subject);
        if (note_if_differs(run, member->subject, predicted, &server.record, false)) {
            if (slot->misses < SLOT_MOST_MISSES) slot->misses += 2;
            continue;
        }
        if (slot->misses > 0) slot->misses--;
        slot->drifting = !motion_equal(&predicted->motion, &server.record.motion) || slot->restored;
        slot->restored = false;
        /* Jointed parts would magnify what is left once they wake, and at rest it is put right unseen. */
        if (entity_is_grouped(member->subject) && predicted->asleep && server.record.asleep &&
            !motion_equal(&predicted->motion, &server.record.motion))
            run->has_joins = true;
        if (!slot->drifting) slot->input_changed = false;
        if (!slot->drifting && is_own(self->world, predicted) && !run->facts->own_input_late)
            self->own_input_suspect = false;
    }
}

/* For a sleeper that prediction woke, and that the server hasn't put in the set. If it has moved here by a tick at
 * which the server surely still had it asleep, it is put back. False once it is a sleeper again. */
static bool check_woken(comparison *run, entity *subject, const version *asleep) {
    reconciler *self = run->self;
    const rtk_tick tick = run->facts->tick, since = tick > self->grace_ticks ? tick - self->grace_ticks : 0;
    if (asleep->tick > tick) return true;
    const rtk_tick known = asleep->tick > since ? asleep->tick : since;
    record_buffer server;
    replica_complete(self->world, subject, version_record(asleep), AUDIENCE_SHARED, &server.record);
    const record *predicted = timeline_at(&subject->history, known);
    if (predicted && note_if_differs(run, subject, predicted, &server.record, true)) {
        world_rewrite(self->world, subject, known, &server.record);
        return true;
    }
    if (!entity_exists(subject) || !subject->state->asleep ||
        (subject->history.newest && subject->history.newest->tick > known))
        return true;
    follow_take_over(self->follower, subject, tick);
    return false;
}

/* Decides what becomes of an entity that the client predicts, and that isn't in the set. False once it is no longer
 * predicted: it is then discarded, or handed to follow.c. */
static bool review_non_member(void *context, entity *subject) {
    comparison *run = context;
    const rtk_tick tick = run->facts->tick;
    if (subject->control != CONTROL_PREDICTED) return false;
    if (subject->stamp == run->stamp) return true;
    /* The review may rewrite a woken sleeper's history, so where it is drawn is noted first. */
    display_hold(run->self->shown, subject);
    if (subject->born > tick) return true;

    /* The server never made this spawn, or has despawned the entity. */
    if (entity_is_unmatched(subject) ? subject->born <= run->facts->complete_tick : subject->server_died <= tick) {
        (void)note_if_differs(run, subject, predicted_at(subject, tick), NULL, false);
        follow_discard(run->self->follower, subject);
        return false;
    }
    if (!subject->received.newest) return true;
    /* A predicted despawn is wrong once the server's would have been heard of. */
    if (subject->died <= tick) {
        if (subject->died > run->facts->complete_tick || subject->server_died != TICK_NEVER) return true;
        (void)note_if_differs(run, subject, NULL, version_record(subject->received.newest), true);
        follow_take_over(run->self->follower, subject, tick);
        return false;
    }
    const version *asleep = follow_sleeper_record(run->self->follower, subject);
    if (asleep) return check_woken(run, subject, asleep);
    /* A despawn that is predicted, or on its way, is seen through. */
    if (subject->died != TICK_NEVER) return true;
    /* A later snapshot has said that it woke. Only that one's set can say whether it joins. */
    const record *then = timeline_at(&subject->received, tick);
    if (then && then->asleep && !version_record(subject->received.newest)->asleep) return true;
    follow_take_over(run->self->follower, subject, tick);
    return false;
}

/* Makes the server's record the member's history at `tick`, from which a replay starts. One that joins becomes
 * predicted. */
static void take_server_state(reconciler *self, const server_member *member, rtk_tick tick) {
    rtk_world *world = self->world;
    entity *subject = member->subject;
    predict_slot *slot = entity_predict(subject);
    record_buffer server;
    server_record_of(self, member, tick, &server.record);
    slot->drifting = slot->restored = true;
    slot->input_changed = false;
    life_backdate(subject, tick);
    if (subject->died <= tick) {
        life_undo_despawn(subject);
        world_enlist(world, ROSTER_MORTAL, subject);
    }
    if (!member->joins) {
        world_rewrite(world, subject, tick, &server.record);
        return;
    }
    timing_join(self->shown, subject, tick);
    life_confirm(subject);
    life_set_control(world, subject, CONTROL_PREDICTED);
    world_restart_history(world, subject, tick, &server.record);
    life_set_exists(world, subject, true);
}

/* Puts every member at the server's state, replays up to the present, and measures how far that moved the player. */
static void roll_back(comparison *run) {
    reconciler *self = run->self;
    rtk_world *world = self->world;
    const entity *avatar = world_avatar(world, world->local_client);
    const bool measured = avatar && avatar->control == CONTROL_PREDICTED;
    const rtk_vec3 before = measured ? world_transform(world, avatar).position : vec3_zero();
    const evidence known = evidence_of(run);
    blame_before_replay(&run->blame, &known);
    for (uint32_t i = 0; i < self->members.count; i++)
        take_server_state(self, &self->members.items[i], run->facts->tick);

    run->result.explanation.replayed_ticks = (uint32_t)(world->tick - run->facts->tick);
    run->result.work += ticker_replay(self->runner, run->facts->tick);
    run->result.replayed = true;
    self->own_input_suspect = false;
    if (measured && entity_exists(avatar))
        run->result.explanation.correction = vec3_distance(before, world_transform(world, avatar).position);
    blame_after_replay(&run->blame, &known, &run->result.explanation);

    display_release(self->shown);
}

/* A predicted spawn's bodies have ids of their own until it is matched, and a solver's result depends on the order of
 * its ids. Among jointed parts that shows, so they are stepped again from their birth, under the server's ids. */
static void replay_matched_parts(comparison *run) {
    reconciler *self = run->self;
    rtk_world *world = self->world;
    const rtk_tick born = world->parts_matched_at;
    world->parts_matched_at = 0;
    if (born <= self->compared || born <= world_horizon(world) || born > world->tick) return;
    /* A rollback may follow, and the two together must keep to a frame's bound. */
    if (world->tick - (born - 1) + (world->tick - run->facts->tick) > world->history_ticks) return;
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_PREDICTED])
        if (!entity_display(subject)->from_received) display_hold(self->shown, subject);
    run->result.work = ticker_replay(self->runner, born - 1);
    run->result.replayed = true;
    display_release(self->shown);
}

/* Holds the prediction to one predicted set, whose members reconciler_add has given. The set's tick is later than the
 * last one compared, has been stepped, and is still in the history.
 *
 *  1. Each member is compared with what this client predicted for it at that tick.
 *  2. Each predicted entity that is not a member is kept, discarded, or handed to follow.c.
 *  3. If anything differed, or a member has joined, all members take the server's state, and the ticks since are
 *     stepped again with the same input. The jump in what is drawn is left to fade.
 *
 * Afterwards the world is at the tick that it was at before, and the members are forgotten. */
outcome reconciler_compare(reconciler *self, const snapshot_facts *facts) {
    rtk_world *world = self->world;
    ASSERT(facts->tick > self->compared && facts->tick <= world->tick && facts->tick >= world_horizon(world));
    comparison run = {.self = self, .facts = facts};
    replay_matched_parts(&run);
    run.stamp = fresh_stamp(world);
    self->own_input_suspect |= facts->own_input_late;
    compare_members(&run);
    world_sift(world, ROSTER_PREDICTED, review_non_member, &run);
    if (run.result.rolled_back || run.has_joins) {
        FOR_EACH_ENTITY (subject, world->rosters[ROSTER_PREDICTED])
            if (!entity_display(subject)->from_received) display_hold(self->shown, subject);
        roll_back(&run);
    } else {
        display_release(self->shown);
    }
    self->compared = facts->tick;
    self->members.count = 0;
    return run.result;
}

static bool stop_predicting(void *context, entity *subject) {
    const comparison *run = context;
    if (subject->control == CONTROL_PREDICTED && subject->stamp != run->stamp) {
        follow_take_over(run->self->follower, subject, 0);
        timing_jump(run->self->shown, subject, subject->control == CONTROL_FORECAST ? 0 : 1);
        display_snap(run->self->shown, subject);
    }
    return subject->control == CONTROL_PREDICTED;
}

void reconciler_restart(reconciler *self, rtk_tick tick) {
    rtk_world *world = self->world;
    comparison run = {.self = self, .stamp = fresh_stamp(world)};
    world_jump(world, tick);
    self->compared = tick;
    self->upcoming = (upcoming_inputs){0};
    for (uint32_t i = 0; i < self->members.count; i++) {
        server_member *member = &self->members.items[i];
        member->subject->stamp = run.stamp;
        life_undo_despawn(member->subject);
        member->joins = true;
        take_server_state(self, member, tick);
        timing_restart(self->shown, member->subject);
        display_snap(self->shown, member->subject);
    }
    world_sift(world, ROSTER_PREDICTED, stop_predicting, &run);
    display_release(self->shown);
    solver_history_forget(world_bodies(world));
    world_commit(world);
    /* The next tick starts with the solver as it is, and so must a replay of that tick. */
    bodies_sync(world_bodies(world));
    warm_starts_apply(world_bodies(world));
    solver_history_save(world_bodies(world));
    self->members.count = 0;
}
