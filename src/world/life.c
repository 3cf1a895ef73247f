/* An entity's life, from taking a slot to giving it back. */
#include "world/life.h"

/* The arrows of the drawing in entity.h: for each state, a bit for each that may follow it. */
static const uint8_t NEXT_STATES[] = {
    [LIFE_VACANT] = 1 << LIFE_ABSENT,
    [LIFE_ABSENT] = 1 << LIFE_PRESENT | 1 << LIFE_UNDONE | 1 << LIFE_UNCONFIRMED_ABSENT | 1 << LIFE_RELEASED,
    [LIFE_PRESENT] = 1 << LIFE_ABSENT | 1 << LIFE_RELEASED,
    [LIFE_UNDONE] = 1 << LIFE_ABSENT | 1 << LIFE_RELEASED,
    [LIFE_UNCONFIRMED_ABSENT] = 1 << LIFE_UNCONFIRMED_PRESENT | 1 << LIFE_ABSENT | 1 << LIFE_RELEASED,
    [LIFE_UNCONFIRMED_PRESENT] = 1 << LIFE_UNCONFIRMED_ABSENT | 1 << LIFE_PRESENT,
    [LIFE_RELEASED] = 1 << LIFE_VACANT | 1 << LIFE_ABSENT | 1 << LIFE_PRESENT | 1 << LIFE_UNDONE,
};

static void become(entity *subject, entity_life next) {
    ASSERT(next == subject->life || NEXT_STATES[subject->life] >> next & 1);
    subject->life = (uint8_t)next;
}

/* Also true while a replay has brought a released entity back. */
static bool is_to_be_freed(const entity *subject) { return subject->free_at != TICK_NEVER; }
static entity_life absent_or_released(const entity *subject) {
    return is_to_be_freed(subject) ? LIFE_RELEASED : LIFE_ABSENT;
}

static void release(rtk_world *world, entity *subject) {
    if (!is_to_be_freed(subject) && entity_is_unmatched(subject)) {
        ASSERT(world->unmatched_count > 0);
        world->unmatched_count--;
    }
    ASSERT(!entity_exists(subject));
    become(subject, LIFE_RELEASED);
    subject->free_at = world->age + world->history_ticks + world->tick_rate;
    world_enlist(world, ROSTER_RELEASED, subject);
}

static void cancel_release(entity *subject) {
    subject->free_at = TICK_NEVER;
    if (subject->life == LIFE_RELEASED) become(subject, LIFE_ABSENT);
}

entity *life_add(rtk_world *world, bool networked, bool from_scene) {
    entity *added = world_take_slot(world);
    if (!added) return NULL;
    become(added, LIFE_ABSENT);
    added->networked = networked;
    added->from_scene = from_scene;
    added->died = added->server_died = added->free_at = TICK_NEVER;
    return added;
}

entity *life_add_replica(rtk_world *world) {
    ASSERT(!world->authority);
    entity *added = life_add(world, true, false);
    if (added) added->control = CONTROL_FOLLOWER;
    return added;
}

void life_begin(rtk_world *world, entity *subject) {
    ASSERT(!entity_exists(subject));
    if (subject->life != LIFE_UNDONE) subject->died = subject->server_died = subject->free_at = TICK_NEVER;
    become(subject, absent_or_released(subject));
    subject->born = world->tick;
}

void life_enter_scene(rtk_world *world, entity *subject) {
    ASSERT(subject->from_scene && subject->life == LIFE_ABSENT);
    subject->born = 0;
    subject->placings++;
    if (subject->networked && !world->authority) {
        become(subject, LIFE_UNCONFIRMED_ABSENT);
        life_set_control(world, subject, CONTROL_FOLLOWER);
    }
    life_set_exists(world, subject, true);
}

void life_set_exists(rtk_world *world, entity *subject, bool exists) {
    if (entity_exists(subject) == exists) return;
    ASSERT(!exists || world->replaying || (!is_to_be_freed(subject) && world_by_ref(world, subject->ref) == subject));
    if (!exists && world->hooks.destroyed) world->hooks.destroyed(world, subject->handle, world->user);
    world_unindex(world, subject);
    if (entity_is_unconfirmed(subject))
        become(subject, exists ? LIFE_UNCONFIRMED_PRESENT : LIFE_UNCONFIRMED_ABSENT);
    else
        become(subject, exists ? LIFE_PRESENT : absent_or_released(subject));
    subject->serial = ++world->serial;
    const uint32_t step = exists ? 1 : UINT32_MAX;
    world->live_count += step;
    if (subject->networked) world->networked_count += step;
    ASSERT(world->networked_count <= world->live_count && world->live_count <= world->entities.count);
    world->networked_turnover += subject->networked;
    world_mark(world, subject, CHANGED_LIFE | CHANGED_BODY | CHANGED_MOTION);
    world_index(world, subject);
    if (exists && world->hooks.created) world->hooks.created(world, subject->handle, world->user);
}

void life_set_control(rtk_world *world, entity *subject, entity_control control) {
    ASSERT(!world->authority && subject->networked && control != CONTROL_OWN);
    ASSERT(control == CONTROL_FOLLOWER || (!entity_is_unconfirmed(subject) && !is_to_be_freed(subject)));
    if (subject->control == control) return;
    subject->control = (uint8_t)control;
    if (control == CONTROL_FOLLOWER) timeline_clear(&subject->history, &world->blocks);
    if (world->lists_body_changes) world_mark_in(world, CHANGES_PHYSICS, subject, CHANGED_BODY | CHANGED_MOTION);
    world_enlist_by_state(world, subject);
}

void life_backdate(entity *subject, rtk_tick tick) {
    if (subject->born > tick) subject->born = tick;
}

void life_despawn(rtk_world *world, entity *subject) {
    ASSERT(subject->life == LIFE_PRESENT && entity_is_simulated(subject));
    if (subject->control == CONTROL_SLEEPER) life_set_control(world, subject, CONTROL_PREDICTED);
    life_set_exists(world, subject, false);
    subject->died = world->tick;
    if (!world->in_tick) subject->server_died = world->tick;
    world_enlist(world, ROSTER_MORTAL, subject);
    if (subject->control == CONTROL_OWN) release(world, subject);
}

void life_discard(rtk_world *world, entity *subject) {
    life_set_exists(world, subject, false);
    subject->died = subject->server_died = world->authority ? world->tick : 0;
    if (world->authority) world_mark(world, subject, CHANGED_LIFE);
    if (!world->authority && subject->networked) life_set_control(world, subject, CONTROL_FOLLOWER);
    release(world, subject);
}

static bool is_not_due(void *context, entity *subject) { return subject->free_at > ((rtk_world *)context)->age; }

/* Frees the entity if it is due, and no other list holds it. A scene's entity keeps its slot, and so its handle, until
 * the scene goes and releases it again. */
static bool waits_to_be_freed(void *context, entity *subject) {
    rtk_world *world = context;
    if (!is_to_be_freed(subject)) return false;
    ASSERT(subject->life == LIFE_RELEASED);
    if (is_not_due(world, subject) || subject->rosters != 1 << ROSTER_RELEASED) return true;
    for (int list = 0; list < CHANGE_LISTS; list++)
        if (subject->changes[list]) return true;
    world_drop_refs(world, subject);
    timeline_clear(&subject->history, &world->blocks);
    timeline_clear(&subject->received, &world->blocks);
    if (subject->from_scene) return false;
    become(subject, LIFE_VACANT);
    world_give_slot(world, subject);
    return false;
}

void life_collect(rtk_world *world) {
    ASSERT(!world->in_tick && !world->replaying);
    if (world->rosters[ROSTER_RELEASED].count == 0) return;
    for (int list = 0; list < ROSTERS; list++)
        if (list != ROSTER_RELEASED) world_sift(world, (roster)list, is_not_due, world);
    world_sift(world, ROSTER_RELEASED, waits_to_be_freed, world);
}

void life_hear_birth(entity *subject, rtk_tick born) { subject->born = born; }

void life_hear_spawn(rtk_world *world, entity *subject) {
    ASSERT(!world->authority && subject->networked && !entity_is_unmatched(subject));
    if (subject->life == LIFE_RELEASED) timeline_clear(&subject->received, &world->blocks);
    if (subject->control != CONTROL_PREDICTED) subject->died = TICK_NEVER;
    subject->server_died = TICK_NEVER;
    cancel_release(subject);
}

void life_hear_despawn(entity *subject, rtk_tick tick) { subject->server_died = tick == TICK_NEVER ? tick - 1 : tick; }

void life_confirm(entity *subject) {
    if (entity_is_unconfirmed(subject)) become(subject, entity_exists(subject) ? LIFE_PRESENT : LIFE_ABSENT);
}

void life_undo_despawn(entity *subject) {
    subject->died = subject->server_died;
    if (subject->died == TICK_NEVER) cancel_release(subject);
}

void life_forget_despawn(entity *subject) {
    ASSERT(subject->control == CONTROL_PREDICTED && !is_to_be_freed(subject));
    subject->died = TICK_NEVER;
}

static bool is_stepped(const entity *subject) {
    return subject->control == CONTROL_OWN || subject->control == CONTROL_PREDICTED;
}

void life_undo_later_despawns(rtk_world *world) {
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_MORTAL]) {
        ASSERT(subject->life != LIFE_UNDONE);
        if (!is_stepped(subject) || !world_rolls_back(world, subject) || subject->died <= world->tick) continue;
        /* A rollback acts on a despawn that the client has only heard of so far. The ticks being repeated didn't. */
        if (world->repeating && subject->server_died != TICK_NEVER &&
            (entity_exists(subject) || subject->died != subject->server_died))
            subject->died = TICK_NEVER;
        else
            life_undo_despawn(subject);
        /* What its last tick changed before the despawn is in no record, and must be undone too. */
        if (!entity_exists(subject)) world_enlist(world, ROSTER_RECENT, subject);
    }
}

void life_undo_later_spawns(rtk_world *world) {
    life_replay(world);
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_MORTAL])
        if (is_stepped(subject) && subject->born > world->tick && subject->key.ordinal) become(subject, LIFE_UNDONE);
}

/* A spawn or despawn of a tick happened inside it; one from outside a tick counts as at its end. */
void life_replay(rtk_world *world) {
    ASSERT(world->replaying);
    const rtk_tick tick = world->tick;
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_MORTAL]) {
        if (subject->control == CONTROL_FOLLOWER) continue;
        /* A client's local spawn comes back at its tick, even if the replay didn't repeat it. */
        if (subject->life == LIFE_UNDONE && !world->in_tick && !world_rolls_back(world, subject) &&
            subject->born <= tick)
            become(subject, absent_or_released(subject));
        const bool born = subject->born < tick || (subject->born == tick && (!world->in_tick || subject->key.ordinal));
        const bool died = subject->died < tick || (subject->died == tick && !world->in_tick);
        life_set_exists(world, subject, born && !died && subject->life != LIFE_UNDONE);
    }
}

void life_end_replay(rtk_world *world) {
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_MORTAL]) {
        if (subject->life != LIFE_UNDONE) continue;
        become(subject, absent_or_released(subject));
        if (world->authority || entity_is_unmatched(subject)) {
            life_discard(world, subject);
        } else if (subject->networked) {
            life_set_control(world, subject, CONTROL_FOLLOWER);
            world_enlist(world, ROSTER_FOLLOWING, subject);
        }
    }
}

void life_forget_ticks(entity *subject) {
    ASSERT(!subject->networked);
    subject->born = 0;
    if (subject->died != TICK_NEVER) subject->died = 0;
}

entity_life life_pretend_to_exist(entity *subject) {
    const entity_life real = (entity_life)subject->life;
    ASSERT(real != LIFE_VACANT);
    subject->life = LIFE_PRESENT;
    return real;
}

void life_stop_pretending(entity *subject, entity_life real) { subject->life = (uint8_t)real; }
