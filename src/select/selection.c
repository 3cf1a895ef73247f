/* Picks one client's predicted set. A body is in it for as long as it is drawn ahead of the snapshots, or is on its way
 * there, as far as there is room. */
#include "select/selection.h"

#include "draw/delay.h"
#include "world/history.h"
#include "world/parts.h"

/* A member stays this long after falling asleep: until the client's interpolation has caught up with its rest. */
static const float LINGER_SECONDS = 0.5f;
/* A client that has just joined has seen nothing move yet. */
static const float JOINING_SECONDS = 0.5f;
/* For a place in the set, a member counts as this much of its rank, and a player as due so much sooner. */
static const float MEMBER_RANK_SHARE = 0.4f, PLAYER_HEAD_START_SECONDS = 0.2f;
/* A client carries a slowing body on well enough that it can leave this much sooner. */
static const float SLOWING_LEAVE_SHARE = 0.5f;
/* A member is a newcomer for this many sets, since the first of them may be lost. */
enum { NEWCOMER_SETS = 3 };

void selector_free(selector *self) {
    if (!self->world) return;
    const rtk_allocator *allocator = &self->world->allocator;
    movers_free(&self->moving);
    array_free(allocator, &self->sieve);
    array_free(allocator, &self->young);
}

void selection_scratch_free(selection_scratch *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->places);
    array_free(allocator, &self->paces.known);
    array_free(allocator, &self->woken.list);
    array_free(allocator, &self->chosen);
    array_free(allocator, &self->delays);
    array_free(allocator, &self->candidates);
    array_free(allocator, &self->order);
}

void selection_free(selection *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->bodies);
    array_free(allocator, &self->changes);
}

static bool is_marked(void *context, entity *subject) {
    (void)context;
    return entity_exists(subject) && record_view(subject->state) == RTK_VIEW_PREDICTED;
}

void selector_prepare(selector *self) {
    rtk_world *world = self->moving.world = self->world;
    const rtk_allocator *allocator = &world->allocator;
    const uint32_t most = world->entities.capacity;
    self->snapshots++;
    self->young.count = 0;
    if (!movers_collect(&self->moving) || !sieve_fill(&self->sieve, &self->moving, most) ||
        !array_reserve(allocator, &self->young, most)) {
        self->moving.by_x.count = 0;
        world_fail_no_memory(world);
        return;
    }
    world_sift(world, ROSTER_MARKED, is_marked, NULL);
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_MORTAL])
        if (entity_exists(subject) && subject->networked && subject->key.spawner)
            self->young.items[self->young.count++] = subject;
}

static bool is_member(const choice *run, const entity *subject) {
    return candidate_of(run, subject) && candidate_of(run, subject)->is_member;
}

static void add_one(choice *run, entity *subject, float delay) {
    candidate *body = candidate_add(run, subject);
    if (!body || body->is_member) return;
    body->is_member = body->is_placed = true;
    body->delay = delay;
    run->scratch->chosen.items[run->scratch->chosen.count++] = subject;
    run->awake += !subject->state->asleep;
}

/* Jointed bodies take the least delay that any of them was given. Were it that of whichever came first, it could jump
 * from one set to the next. */
static float jointed_delay(const choice *run, entity *first, float delay) {
    const bodies *physics = world_bodies(run->world);
    for (entity *at = group_next(physics, GROUP_JOINTED, first); at != first;
         at = group_next(physics, GROUP_JOINTED, at)) {
        const candidate *other = candidate_of(run, at);
        if (other && other->is_placed && !at->state->asleep) delay = float_min(delay, other->delay);
    }
    return delay;
}

/* With its root, that root's children, and whatever is jointed to them. */
static void add_jointed(choice *run, entity *subject, float delay) {
    entity *first = entity_root(subject), *root = first;
    if (is_member(run, subject)) return;
    /* Of a static root, such as a level, only this branch is wanted. */
    if (record_body_type(first->state) == RTK_BODY_STATIC && first != subject) {
        for (entity *part = subject; part; part = entity_next_in_tree(subject, part)) add_one(run, part, delay);
        return;
    }
    delay = jointed_delay(run, first, delay);
    do {
        for (entity *part = root; part; part = entity_next_in_tree(root, part)) add_one(run, part, delay);
        root = group_next(world_bodies(run->world), GROUP_JOINTED, root);
    } while (root != first);
}

/* With all that can't be parted from it: what is jointed to it, and the other members of any prefab among that. */
static void add_whole(choice *run, entity *subject, float delay) {
    const entity_list *chosen = &run->scratch->chosen;
    uint32_t next = chosen->count;
    add_jointed(run, subject, delay);
    for (; next < chosen->count; next++) {
        const entity *added = chosen->items[next];
        if (added->is_with_whole) add_jointed(run, entity_whole(run->world, added), delay);
        FOR_EACH_PART (part, added) add_jointed(run, part, delay);
    }
}

/* Whether the set has room for the whole group that `first` is in. */
static bool fits(const choice *run, group_kind kind, entity *first) {
    uint32_t awake = run->awake;
    /* Members of its prefab come too, also those that touch nothing. */
    for (const entity *member = entity_whole(run->world, first); member; member = member->next_part)
        awake += !is_member(run, member) && !member->state->asleep;
    if (awake > run->request->max_awake) return false;
    awake = run->awake;
    entity *at = first;
    do {
        awake += !is_member(run, at) && !at->state->asleep;
        at = group_next(world_bodies(run->world), kind, at);
    } while (at != first && awake <= run->request->max_awake);
    return awake <= run->request->max_awake;
}

/* A pile that is predicted in part is nearly always wrong, and its top falls through the rest. So a body brings its
 * island when that fits. They all head for its delay, and those that have just woken start from there. */
static void add_island(choice *run, const candidate *body) {
    entity *first = body->subject, *at = first;
    if (!fits(run, GROUP_ISLAND, first)) {
        if (fits(run, GROUP_JOINTED, first)) add_whole(run, first, body->delay);
        return;
    }
    do {
        candidate *touching = at == first || entity_is_auto(at) ? candidate_add(run, at) : NULL;
        if (touching && !touching->is_placed) {
            const record *last = timeline_at(&at->history, run->last_tick);
            if (last && last->asleep) touching->before = body->before;
            touching->goal = float_min(touching->goal, body->delay);
            touching->seconds = float_min(touching->seconds, body->seconds);
            candidate_place(run, touching);
        }
        if (touching) add_whole(run, at, touching->delay);
        at = group_next(world_bodies(run->world), GROUP_ISLAND, at);
    } while (at != first);
}

/* What is always in the set, in the present. A client has always had its own avatar there. */
static void pin(choice *run, entity *subject) {
    candidate *body = candidate_add(run, subject);
    if (!body || body->is_member) return;
    body->goal = body->seconds = 0;
    body->is_pinned = true;
    body->is_fresh |=
        record_core_bits(subject->state) & CORE_AVATAR && record_owner(subject->state) == run->request->client;
    body->is_fresh |= subject->born >= run->last_tick || subject->state->asleep;
    body->is_fresh |= !record_is_moving_body(entity_root(subject)->state);
    candidate_place(run, body);
    if (run->request->owned_only)
        add_one(run, subject, body->delay);
    else
        add_whole(run, subject, body->delay);
}

static bool was_spawned_by(const rtk_world *world, const entity *subject, rtk_client_id client) {
    const entity *spawner = world_by_ref(world, subject->key.spawner);
    return spawner && record_owner(spawner->state) == client;
}

/* A client goes on predicting what it spawned for as long as that moves. */
static void add_own_spawns(choice *run) {
    const rtk_world *world = run->world;
    const rtk_tick linger = (rtk_tick)(LINGER_SECONDS * (float)world->tick_rate);
    FOR_EACH_ENTITY (spawned, run->self->young)
        if (was_spawned_by(world, spawned, run->request->client) && fits(run, GROUP_JOINTED, spawned))
            pin(run, spawned);
    for (uint32_t i = 0; i < run->scratch->candidates.count; i++) {
        const candidate *body = &run->scratch->candidates.items[i];
        entity *subject = body->subject;
        const bool lately_moved = subject->history.newest && subject->history.newest->tick + linger > world->tick;
        if (body->was_member && !subject->parent && lately_moved &&
            was_spawned_by(world, subject, run->request->client) && fits(run, GROUP_JOINTED, subject))
            pin(run, subject);
    }
}

static bool is_wanted(choice *run, candidate *body) {
    const record *state = body->subject->state;
    if (body->is_member || body->subject->parent || record_view(state) == RTK_VIEW_SNAP ||
        record_view(state) == RTK_VIEW_FORECAST)
        return false;
    if (state->asleep) {
        const float rested = (float)(run->world->tick - body->awake_tick) * run->world->dt;
        body->delay = body->before;
        body->is_placed = true;
        return body->was_member && rested < float_max(LINGER_SECONDS, run->request->span_seconds);
    }
    candidate_place(run, body);
    /* One that is about to fall asleep costs little, and stays solid meanwhile. */
    if (body->was_member && state->rest_ticks > 0 && record_body_type(state) == RTK_BODY_DYNAMIC) return true;
    if (body->goal < 1 || body->seconds < DRIFTING_SECONDS) return true;
    const bool is_slowing =
        !entity_is_player(run->world, body->subject) && choice_pace(run, body->subject) > GENTLE_PACE;
    return body->delay < run->request->newest_delay * (is_slowing ? SLOWING_LEAVE_SHARE : 1);
}

static void add_wanted(choice *run) {
    selection_scratch *scratch = run->scratch;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scratch->candidates.count; i++) {
        candidate *body = &scratch->candidates.items[i];
        const float soon = body->seconds < DRIFTING_SECONDS ? body->rank : body->seconds;
        const float rank = soon * (body->was_member ? MEMBER_RANK_SHARE : 1) -
                           (entity_is_player(run->world, body->subject) ? PLAYER_HEAD_START_SECONDS : 0);
        if (is_wanted(run, body)) scratch->order.items[count++] = (keyed){sort_key_of_float(rank), i};
    }
    sort_keyed(scratch->order.items, count);
    for (uint32_t i = 0; i < count; i++) {
        const candidate *body = &scratch->candidates.items[scratch->order.items[i].index];
        if (body->is_member) continue;
        add_island(run, body);
        run->left_out += !body->is_member && body->seconds < DRIFTING_SECONDS;
    }
}

/* A member can only be predicted to stay on its carrier if that is simulated too. The carrier keeps its own delay. */
static void add_carriers(choice *run) {
    FOR_EACH_ENTITY (rider, run->scratch->chosen) {
        entity *carrier = world_by_ref(run->world, rider->state->carrier);
        const candidate *body = carrier ? candidate_add(run, carrier) : NULL;
        if (body) add_whole(run, carrier, body->is_placed ? body->delay : body->before);
    }
}

/* Makes candidates of the bodies that the last snapshot left ahead of the interpolation clock. */
static void recall(choice *run, const selection *kept) {
    for (const kept_body *each = kept->bodies.items; each && each < kept->bodies.items + kept->bodies.count; each++) {
        entity *subject = world_entity(run->world, each->handle);
        candidate *body = subject ? candidate_add(run, subject) : NULL;
        if (!body) continue;
        body->before = each->delay;
        body->was_member = each->is_member;
        body->awake_sets = each->awake_sets;
        if (subject->state->asleep) body->awake_tick = each->awake_tick;
    }
}

/* Most of those bodies' paces will be wanted. */
static void fetch_paces(const choice *run) {
    entity *subjects[PACES_BATCH];
    uint32_t count = 0;
    for (uint32_t i = 0; i < run->scratch->candidates.count && count < PACES_BATCH; i++) {
        const candidate *body = &run->scratch->candidates.items[i];
        if (!body->is_placed && !body->subject->state->asleep) subjects[count++] = body->subject;
    }
    paces_fetch(&run->scratch->paces, run->world, subjects, count, choice_span_ticks(run));
}

/* What the client does by itself with a body that isn't in the set. */
static float delay_outside(const choice *run, const candidate *body) {
    const record *state = body->subject->state;
    if (!entity_is_auto(body->subject) || (state->carrier && !joint_holds(run->world, body->subject))) return 1;
    const float pace = delay_leaving_pace(body->before, run->request->newest_delay, state->asleep);
    return delay_toward(body->before, 1, pace * run->per_pace);
}

static bool is_newcomer(const candidate *body) { return body->awake_sets > 0 && body->awake_sets <= NEWCOMER_SETS; }

bool selection_is_newcomer(const selection_scratch *scratch, const entity *subject) {
    return subject && candidate_in(scratch, subject) && is_newcomer(candidate_in(scratch, subject));
}

/* A client that is joining may start from any of its first sets. */
static void count_awake_set(choice *run, candidate *body) {
    if (!body->is_member || body->subject->state->asleep)
        body->awake_sets = 0;
    else if (run->is_joining)
        body->awake_sets = 1;
    else if (body->awake_sets <= NEWCOMER_SETS)
        body->awake_sets++;
    run->has_newcomers |= is_newcomer(body);
}

/* Keeps each candidate's delay for the next snapshot, and logs its change for lag compensation. False when memory runs
 * out. */
static bool remember(choice *run, selection *kept) {
    selection_scratch *scratch = run->scratch;
    rtk_world *world = run->world;
    kept->bodies.count = 0;
    delay_log_trim(&kept->changes, world_horizon(world));
    bool is_whole = array_reserve(&world->allocator, &kept->bodies, scratch->candidates.count + 64);
    for (uint32_t i = 0; i < scratch->candidates.count && i < kept->bodies.capacity; i++) {
        candidate *body = &scratch->candidates.items[i];
        if (!body->is_member) body->delay = delay_outside(run, body);
        count_awake_set(run, body);
        /* A client has a spawn of its own before the server tells it anything. */
        if (body->subject->born < run->last_tick)
            is_whole &= delay_log_add(
                &kept->changes, &world->allocator,
                (delay_change){body->subject->handle, run->last_tick, world->tick, body->before, body->delay});
        if (body->is_member || body->delay < 1)
            kept->bodies.items[kept->bodies.count++] =
                (kept_body){body->subject->handle, body->awake_tick, body->delay, body->is_member, body->awake_sets};
    }
    for (uint32_t i = 0; i < scratch->chosen.count; i++)
        scratch->delays.items[i] = candidate_of(run, scratch->chosen.items[i])->delay;
    kept->tick = world->tick;
    return is_whole;
}

static bool is_contested(const choice *run) {
    if (!run->avatar || run->scratch->chosen.count < 2) return false;
    const mover own = mover_of(run->world, entity_root(run->avatar));
    FOR_EACH_ENTITY (member, run->scratch->chosen) {
        if (member == own.subject || member->parent || !entity_is_player(run->world, member)) continue;
        const mover other = mover_of(run->world, member);
        if (movers_seconds_to_meet(&own, &other, run->self->enter_distance / 2, 0) < run->request->span_seconds)
            return true;
    }
    return false;
}

/* Makes room for every entity, so that nothing later in the choice can fail. */
static bool reserve(selection_scratch *self, const rtk_world *world) {
    const rtk_allocator *allocator = &world->allocator;
    const uint32_t most = world->entities.capacity;
    return array_reserve(allocator, &self->chosen, most) && array_reserve(allocator, &self->delays, most) &&
           array_reserve(allocator, &self->candidates, most) && array_reserve(allocator, &self->places, most) &&
           array_reserve(allocator, &self->order, most) && array_reserve(allocator, &self->woken.list, most) &&
           array_reserve(allocator, &self->paces.known, most);
}

selection_result selector_choose(const selector *self, selection_scratch *scratch, selection *kept,
                                 const selection_request *request) {
    rtk_world *world = self->world;
    if (!kept->tick) kept->first_tick = world->tick;
    choice run = {.self = self,
                  .world = world,
                  .request = request,
                  .scratch = scratch,
                  .avatar = world_avatar(world, request->client),
                  .last_tick = kept->tick,
                  .is_joining = (float)(world->tick - kept->first_tick) * world->dt < JOINING_SECONDS,
                  .per_pace = (float)(world->tick - kept->tick) * world->dt / request->span_seconds};
    scratch->chosen.count = scratch->candidates.count = 0;
    if (scratch->paces.snapshot != self->snapshots) scratch->woken.tick = TICK_NEVER;
    scratch->paces.snapshot = self->snapshots;
    if (!reserve(scratch, world)) return (selection_result){.lacked_memory = true};
    recall(&run, kept);
    entity *const *owned;
    for (uint32_t i = 0, count = world_owned_by(world, request->client, &owned); i < count; i++) pin(&run, owned[i]);
    if (!request->owned_only) {
        const uint32_t owned_count = scratch->chosen.count;
        FOR_EACH_ENTITY (marked, world->rosters[ROSTER_MARKED]) pin(&run, marked);
        const uint32_t pinned_count = scratch->chosen.count;
        add_own_spawns(&run);
        fetch_paces(&run);
        if (request->bodies) delay_goals_find(&run, owned_count, pinned_count);
        add_wanted(&run);
        if (request->bodies) add_carriers(&run);
    }
    const bool is_whole = remember(&run, kept);
    return (selection_result){run.awake, run.left_out, is_contested(&run), run.has_newcomers, !is_whole};
}

uint64_t selection_rewind(const selection *self, rtk_world *world, moment past) {
    const uint64_t stamp = fresh_stamp(world);
    for (uint32_t i = 0; i < self->bodies.count; i++) {
        const entity *subject = world_entity(world, self->bodies.items[i].handle);
        if (!subject) continue;
        entity_select(subject)->seen_delay = self->bodies.items[i].delay;
        entity_select(subject)->seen_stamp = stamp;
    }
    delay_log_rewind(&self->changes, world, past, stamp);
    return stamp;
}
