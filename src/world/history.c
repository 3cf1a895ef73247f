/* The world through time: recording each tick, and going back to an earlier one. */
#include "world/history.h"

#include "base/task_filter.h"
#include "base/vector.h"
#include "world/grid.h"
#include "world/life.h"

enum { TICKS_BETWEEN_PRUNES = 8, CHANGES_A_TASK = 1024, CHANGES_A_BATCH = 16 };

static void note_uneased(const rtk_world *self, entity *subject, const record *before) {
    const rtk_transform old = record_local(before, self->schema), now = record_local(subject->state, self->schema);
    if (subject->uneased_tick != self->tick) subject->uneased = 0;
    subject->uneased_tick = self->tick;
    if (!vec3_equal(old.position, now.position)) subject->uneased |= UNEASED_POSITION;
    if (!quat_equal(old.rotation, now.rotation)) subject->uneased |= UNEASED_ROTATION;
    if (!vec3_equal(old.scale, now.scale)) subject->uneased |= UNEASED_SCALE;
}

static void put(rtk_world *self, entity *subject, rtk_tick tick, const record *state) {
    if (!timeline_put(&subject->history, &self->blocks, tick, tick - 1, state)) world_fail_no_memory(self);
    world_enlist(self, ROSTER_RECENT, subject);
}

static inline bool can_roll(const rtk_world *self, const entity *subject) {
    return subject->rosters >> ROSTER_RECENT & 1 &&
           timeline_can_roll(&subject->history, world_horizon(self), self->tick, subject->state);
}

/* Adds the live state to the history, at the world's tick, if it differs from the record in force. A replay may not
 * change what it doesn't roll back, so that gets its old record again. A sleeper that changes has been woken, and is
 * predicted. */
static void record_change(rtk_world *self, entity *subject) {
    if (subject->control == CONTROL_FOLLOWER || !entity_exists(subject)) return;
    if (entity_is_on_grid(subject)) {
        const rtk_motion snapped = grid_snap(&subject->state->motion);
        if (!motion_equal(&snapped, &subject->state->motion)) world_mark(self, subject, CHANGED_MOTION);
        subject->state->motion = snapped;
    }
    const record *before = timeline_at(&subject->history, self->tick);
    if (before && record_equal(before, subject->state)) return;
    if (before && self->replaying && !world_rolls_back(self, subject)) {
        world_overwrite(self, subject, before);
        return;
    }
    if (before && !self->in_tick) note_uneased(self, subject, before);
    if (subject->control == CONTROL_SLEEPER) {
        if (!before) return;
        life_set_control(self, subject, CONTROL_PREDICTED);
    }
    if (can_roll(self, subject))
        timeline_roll(&subject->history, self->tick, subject->state);
    else
        put(self, subject, self->tick, subject->state);
}

/* Whether, at the end of a new tick, record_change would touch nothing but the entity itself: so for one that keeps
 * moving. */
static bool is_steady(const rtk_world *self, const entity *subject) {
    return subject->control != CONTROL_FOLLOWER && subject->control != CONTROL_SLEEPER && entity_exists(subject) &&
           world_is_marked(self, subject, CHANGED_MOTION) && can_roll(self, subject);
}

static void record_batch(const rtk_world *self, entity *const *batch, uint32_t count) {
    rtk_motion *motions[CHANGES_A_BATCH];
    uint32_t on_grid = 0;
    for (uint32_t i = 0; i < count; i++)
        if (entity_is_on_grid(batch[i])) motions[on_grid++] = &batch[i]->state->motion;
    if (on_grid) grid_snap_all(motions, on_grid);
    for (uint32_t i = 0; i < count; i++) {
        const record *state = batch[i]->state, *before = version_record(batch[i]->history.newest);
        if (!motion_same_pose(&before->motion, &state->motion) || !record_equal(before, state))
            timeline_roll(&batch[i]->history, self->tick, state);
        batch[i]->changes[CHANGES_HISTORY] = 0;
    }
}

/* Each stage follows a pointer that the one before has fetched. */
FETCHER fetch_history_ahead(entity *const *items, uint32_t at, uint32_t count) {
    if (at + 2 * FETCH_AHEAD >= count) return;
    entities_fetch_ahead(items, at, count);
    const timeline *later = &items[at + FETCH_AHEAD]->history, *sooner = &items[at + FETCH_AHEAD / 2]->history;
    if (!later->oldest || !sooner->oldest) return;
    __builtin_prefetch(later->newest);
    __builtin_prefetch(later->oldest);
    __builtin_prefetch(version_record(later->oldest)->words);
    __builtin_prefetch(sooner->oldest->newer);
}

/* Leaves the others in the list. */
static uint32_t record_steady_changes(void *context, uint32_t begin, uint32_t end) {
    const rtk_world *self = context;
    entity **changed = self->changed[CHANGES_HISTORY].items, *batch[CHANGES_A_BATCH];
    uint32_t batched = 0, left = 0;
    for (uint32_t i = begin; i < end; i++) {
        fetch_history_ahead(changed, i, end);
        if (is_steady(self, changed[i]))
            batch[batched++] = changed[i];
        else
            changed[begin + left++] = changed[i];
        if (batched < CHANGES_A_BATCH) continue;
        record_batch(self, batch, batched);
        batched = 0;
    }
    record_batch(self, batch, batched);
    return left;
}

void world_commit(rtk_world *self) {
    entity_list *changed = &self->changed[CHANGES_HISTORY];
    if (self->in_tick && !self->replaying)
        changed->count = tasks_filter(&self->workers, changed->count, CHANGES_A_TASK, record_steady_changes, self,
                                      changed->items, ITEM_SIZE(changed));
    for (uint32_t i = 0; i < changed->count; i++) {
        fetch_history_ahead(changed->items, i, changed->count);
        record_change(self, changed->items[i]);
    }
    world_clear_changes(self, CHANGES_HISTORY);
}

/* Puts the entities that a replay doesn't step where they were the first time. */
static void repeat_history(rtk_world *self) {
    FOR_EACH_ENTITY (subject, self->rosters[ROSTER_RECENT]) {
        const record *then = world_rolls_back(self, subject) ? NULL : timeline_at(&subject->history, self->tick);
        if (then && !record_equal(then, subject->state)) world_overwrite(self, subject, then);
    }
}

void world_begin_tick(rtk_world *self) {
    ASSERT(!self->in_tick);
    world_commit(self);
    self->tick++;
    self->run++;
    self->in_tick = true;
    self->acting = NULL;
    self->random_count = self->spawned.count = 0;
    if (self->replaying)
        life_replay(self);
    else
        self->age++;
}

/* False once one record is left, from before any tick that a rollback can reach. */
static bool prune_history(void *context, entity *subject) {
    rtk_world *self = context;
    timeline_drop_before(&subject->history, &self->blocks, world_horizon(self));
    return subject->history.oldest != subject->history.newest ||
           (subject->history.newest && subject->history.newest->tick > world_horizon(self));
}

/* Whether a rollback could still cross its birth or death, or the server's spawn could still match it. */
static bool is_mortal(void *context, entity *subject) {
    const rtk_tick horizon = world_horizon(context);
    if (entity_is_unmatched(subject)) return subject->life != LIFE_RELEASED;
    return subject->born > horizon || (subject->died != TICK_NEVER && subject->died > horizon);
}

void world_end_tick(rtk_world *self) {
    ASSERT(self->in_tick);
    if (self->hooks.save) self->hooks.save(self, self->user);
    world_commit(self);
    self->in_tick = false;
    self->acting = NULL;
    if (self->replaying) {
        life_replay(self);
        repeat_history(self);
    } else if (self->age % TICKS_BETWEEN_PRUNES == 0) {
        world_sift(self, ROSTER_RECENT, prune_history, self);
        world_sift(self, ROSTER_MORTAL, is_mortal, self);
        life_collect(self);
    }
}

void world_rewrite(rtk_world *self, entity *subject, rtk_tick tick, const record *state) {
    ASSERT(world_rolls_back(self, subject) && tick <= self->tick);
    put(self, subject, tick, state);
    timeline_drop_after(&subject->history, &self->blocks, tick);
}

void world_restart_history(rtk_world *self, entity *subject, rtk_tick tick, const record *state) {
    ASSERT(subject->control != CONTROL_FOLLOWER);
    world_overwrite(self, subject, state);
    timeline_clear(&subject->history, &self->blocks);
    put(self, subject, tick < self->tick ? tick : self->tick, subject->state);
}

/* What rolls back takes its record of `tick`, and forgets the later ones. The rest of what is stepped goes back too,
 * but keeps its history, to repeat it. Followers are left to predict/follow.c. */
void world_rewind(rtk_world *self, rtk_tick tick) {
    ASSERT(!self->in_tick && !self->replaying);
    ASSERT(tick >= world_horizon(self) && tick <= self->tick);
    self->tick = tick;
    self->replaying = true;
    life_undo_later_despawns(self);
    FOR_EACH_ENTITY (subject, self->rosters[ROSTER_RECENT]) {
        const version *then = timeline_version_at(&subject->history, tick);
        if (!then || !world_rolls_back(self, subject)) continue;
        const bool went_on = then->newer != NULL;
        timeline_drop_after(&subject->history, &self->blocks, tick);
        if (went_on || !record_equal(version_record(then), subject->state))
            world_overwrite(self, subject, version_record(then));
    }
    life_undo_later_spawns(self);
    repeat_history(self);
}

void world_end_replay(rtk_world *self) {
    ASSERT(self->replaying && !self->in_tick);
    self->replaying = false;
    life_end_replay(self);
    world_commit(self);
}

/* Timers hold the tick at which they end, so they must move with the present. */
static void shift_timers(rtk_world *self, entity *subject, rtk_tick to) {
    int32_t *words = subject->state->words;
    for (slot_set slots = record_slots(subject->state); slots_any(slots);) {
        const component *kind = self->schema->slots[slots_take_first(&slots)];
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            int32_t *word = words + kind->fields.items[i].first_word;
            if (kind->fields.items[i].def.type != RTK_FIELD_TIMER) continue;
            const uint32_t left = timer_ticks_left(*word, self->tick);
            *word = left ? (int32_t)(uint32_t)(to + left) : 0;
        }
        words += kind->word_count;
    }
}

void world_jump(rtk_world *self, rtk_tick tick) {
    ASSERT(!self->authority && !self->in_tick && !self->replaying);
    FOR_EACH_ENTITY (subject, self->entities) {
        if (subject->life == LIFE_VACANT || subject->control == CONTROL_FOLLOWER) continue;
        if (entity_is_unmatched(subject)) life_discard(self, subject);
        if (!subject->networked) {
            shift_timers(self, subject, tick);
            life_forget_ticks(subject);
        }
        timeline_clear(&subject->history, &self->blocks);
        if (!timeline_put(&subject->history, &self->blocks, 0, 0, subject->state)) world_fail_no_memory(self);
    }
    world_clear_changes(self, CHANGES_HISTORY);
    self->tick = tick;
}
