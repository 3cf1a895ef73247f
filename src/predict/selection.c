/* Picks one client's predicted set.
 *
 * What the client owns is drawn in the present. Any other body needs to be there only when it meets such a body, so it
 * is drawn in just early enough to get there at a pace that doesn't show, and drifts back afterwards. A player or a
 * machine that is on its way draws in what it will meet in turn. A body is in the set for as long as it is drawn ahead
 * of the snapshots. */
#include "predict/selection.h"

#include "predict/delay.h"
#include "world/history.h"

/* A member stays this long after falling asleep: until the client's interpolation has caught up with its rest. */
static const float LINGER_SECONDS = 0.5f;
/* A client that has just joined has seen nothing move yet. */
static const float JOINING_SECONDS = 0.5f;
/* Beyond this delay the snapshots are enough to draw a body. */
static const float MEMBER_DELAY = 0.85f;
/* How fast steering may close a gap that the velocities alone would not, in m/s: between two players, and between a
 * player and a loose body. */
static const float PLAYER_WANDER = 1.5f;
static const float LOOSE_WANDER = 0.5f;
/* The share of the entering and leaving distances that holds for what others will meet. */
static const float OTHERS_DISTANCE_SCALE = 0.25f;
/* A machine is kept in the present when interpolation would put it this many radians from its place, as seen from the
 * avatar, and is let go at half of that. */
static const float MACHINE_ANGLE = 0.02f;
enum { MOST_MACHINES = 16 };
/* A plan allows this long for the snapshots' spacing. A body that is behind its plan makes up this share of the
 * shortfall by the time of the meeting, if it can. */
static const float NOTICE_SECONDS = 0.05f, HURRY_SHARE = 0.5f;
/* A loose body that comes this near a leader is struck by it. */
static const float STRIKING_GAP = 0.05f;
/* A client carries a slowing body on well enough that it can leave this much sooner. */
static const float SLOWING_LEAVE_SHARE = 0.5f;
/* Later than any meeting: the order of what merely drifts back, and then of machines. */
static const float DRIFTING_SECONDS = 100, MACHINE_SECONDS = 200;

typedef struct choice {
    selector *self;
    rtk_world *world;
    const selection_request *request;
    uint64_t stamp; /* Marks the candidates. */
    rtk_tick last_tick;
    bool is_joining;
    float per_pace; /* What a pace of 1 does to a delay between the last snapshot and this. */
    selection_result result;
} choice;

void selector_free(selector *self) {
    if (!self->world) return;
    const rtk_allocator *allocator = &self->world->allocator;
    movers_free(&self->moving);
    array_free(allocator, &self->young);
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
    return subject->exists && record_view(subject->state) == RTK_VIEW_PREDICTED;
}

void selector_prepare(selector *self) {
    rtk_world *world = self->moving.world = self->world;
    const rtk_allocator *allocator = &world->allocator;
    const uint32_t most = world->entities.capacity;
    self->young.count = 0;
    if (!movers_collect(&self->moving) || !array_reserve(allocator, &self->young, most) ||
        !array_reserve(allocator, &self->order, most) || !array_reserve(allocator, &self->chosen, most) ||
        !array_reserve(allocator, &self->delays, most) || !array_reserve(allocator, &self->candidates, most)) {
        world->out_of_memory = true;
        return;
    }
    world_sift(world, ROSTER_MARKED, is_marked, NULL);
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_MORTAL])
        if (subject->exists && subject->networked && subject->key.spawner)
            self->young.items[self->young.count++] = subject;
}

static candidate *known(const choice *run, const entity *subject) {
    return entity_slot(subject)->stamp == run->stamp ? &run->self->candidates.items[entity_slot(subject)->place] : NULL;
}

/* Null for what the client can't be sent. */
static candidate *consider(choice *run, entity *subject) {
    selector *self = run->self;
    if (known(run, subject)) return known(run, subject);
    if (!subject->exists || !subject->networked || !run->request->can_see(run->request->viewer, subject)) return NULL;
    entity_slot(subject)->stamp = run->stamp;
    entity_slot(subject)->place = self->candidates.count;
    /* A forecast body is in the present already. */
    const bool is_forecast = record_view(subject->state) == RTK_VIEW_FORECAST && !subject->state->carrier &&
                             record_body_type(subject->state) == RTK_BODY_DYNAMIC;
    candidate *made = &self->candidates.items[self->candidates.count++];
    *made = (candidate){.subject = subject,
                        .before = is_forecast ? 0 : 1,
                        .goal = 1,
                        .seconds = DRIFTING_SECONDS,
                        .awake_tick = run->world->tick,
                        .is_fresh = run->is_joining || subject->born >= run->last_tick || subject->state->asleep};
    return made;
}

static bool is_member(const choice *run, const entity *subject) {
    return known(run, subject) && known(run, subject)->is_member;
}

static uint32_t span_ticks(const choice *run) {
    return (uint32_t)(run->request->span_seconds * (float)run->world->tick_rate);
}

/* Works out this snapshot's delay. A body hurries only if it would else meet another while still behind it. */
static void place(const choice *run, candidate *body) {
    if (body->is_placed) return;
    body->is_placed = true;
    const float span = run->request->span_seconds;
    float pace = body->goal == body->before ? 0 : mover_pace(run->world, body->subject, span_ticks(run));
    if (body->goal < body->before && body->seconds < DRIFTING_SECONDS)
        pace = float_clamp((body->before - body->goal) * span / float_max(body->seconds, span / 4) * HURRY_SHARE, pace,
                           float_max(pace, URGENT_PACE));
    /* A loose body keeps to the time of what is hitting it. The blow hides the change. */
    if (body->is_struck) pace = 1;
    /* A view or an owner that the game has set is wanted soon. */
    if (body->is_pinned || !entity_is_auto(body->subject))
        pace = float_min(URGENT_PACE, span / float_max(run->self->view_blend_seconds, 1e-3f));
    body->delay = body->is_fresh ? body->goal : delay_toward(body->before, body->goal, pace * run->per_pace);
}

static void add_one(choice *run, entity *subject, float delay) {
    candidate *body = consider(run, subject);
    if (!body || body->is_member) return;
    body->is_member = body->is_placed = true;
    body->delay = delay;
    run->self->chosen.items[run->self->chosen.count++] = subject;
    run->result.awake += !subject->state->asleep;
}

/* With all that can't be parted from it: its root, that root's children, and whatever is jointed to them. */
static void add_whole(choice *run, entity *subject, float delay) {
    entity *first = entity_root(subject), *root = first;
    if (is_member(run, subject)) return;
    /* Of a static root, such as a level, only this branch is wanted. */
    if (record_body_type(first->state) == RTK_BODY_STATIC && first != subject) {
        for (entity *part = subject; part; part = entity_next_in_tree(subject, part)) add_one(run, part, delay);
        return;
    }
    do {
        for (entity *part = root; part; part = entity_next_in_tree(root, part)) add_one(run, part, delay);
        root = group_next(run->world->bodies, GROUP_JOINTED, root);
    } while (root != first);
}

static bool fits(const choice *run, group_kind kind, entity *first) {
    uint32_t awake = run->result.awake;
    entity *at = first;
    do {
        awake += !is_member(run, at) && !at->state->asleep;
        at = group_next(run->world->bodies, kind, at);
    } while (at != first && awake <= run->request->max_awake);
    return awake <= run->request->max_awake;
}

/* A pile that is predicted in part is nearly always wrong, so a body brings its island when that fits. They all head
 * for its delay. */
static void add_island(choice *run, const candidate *body) {
    entity *first = body->subject, *at = first;
    if (!fits(run, GROUP_ISLAND, first)) {
        if (fits(run, GROUP_JOINTED, first)) add_whole(run, first, body->delay);
        return;
    }
    do {
        candidate *touching = entity_is_auto(at) ? consider(run, at) : NULL;
        if (touching && !touching->is_placed) {
            touching->goal = float_min(touching->goal, body->delay);
            touching->seconds = float_min(touching->seconds, body->seconds);
            place(run, touching);
        }
        if (touching) add_whole(run, at, touching->delay);
        at = group_next(run->world->bodies, GROUP_ISLAND, at);
    } while (at != first);
}

/* Whether a body must keep to the leader's time: it is loose and about to be struck, or it is being carried along. */
static bool goes_with(const mover *leader, const mover *other, float notice, float reach) {
    const entity *subject = other->subject;
    if (other->is_player || subject->blueprint.vehicle) return false;
    if (record_body_type(subject->state) == RTK_BODY_DYNAMIC && !record_has(subject->state, SLOT_JOINT) &&
        movers_seconds_to_meet(leader, other, STRIKING_GAP, 0) < notice)
        return true;
    return other->radius < 2 * leader->radius && movers_seconds_to_meet(leader, other, reach, 0) == 0 &&
           vec3_distance(leader->velocity, other->velocity) < 0.15f * vec3_length(leader->velocity);
}

/* Gives the bodies that `leader` may meet the goals that bring them to its delay by then. */
static void draw_in(choice *run, const mover *leader, float delay, float heading, float seconds, bool is_own) {
    const selector *self = run->self;
    const movers *moving = &self->moving;
    const float span = run->request->span_seconds;
    /* A plan shows on the client when its interpolation clock gets here, and the leader is drawn ahead of that. */
    const float notice = (1 - delay) * span + NOTICE_SECONDS;
    const float longest = notice + (1 - delay) * span / GENTLE_PACE;
    const float reach = leader->radius + moving->largest_radius + 2 * self->leave_distance +
                        (fabsf(leader->velocity.x) + moving->largest_speed + PLAYER_WANDER) * longest;
    for (uint32_t i = movers_first_from(moving, leader->position.x - reach); i < moving->by_x.count; i++) {
        const mover *other = &moving->by_x.items[i];
        if (other->position.x > leader->position.x + reach) break;
        const float scale = is_own || other->is_player ? 1 : OTHERS_DISTANCE_SCALE;
        const float wander = other->is_player ? PLAYER_WANDER : leader->is_player ? LOOSE_WANDER * scale : 0;
        const float soonest = movers_seconds_to_meet(leader, other, scale * self->leave_distance, wander);
        if (soonest > longest || other->subject == leader->subject) continue;
        const candidate *before = known(run, other->subject);
        const float meeting = before && before->was_member && before->before <= delay
                                  ? soonest
                                  : movers_seconds_to_meet(leader, other, scale * self->enter_distance, wander);
        const float pace = mover_pace(run->world, other->subject, span_ticks(run));
        const float wait = float_max(meeting - notice, 0);
        const float goal = delay + wait * pace / span + (other->is_player ? 0 : float_min(heading, 0) * wait);
        const bool is_struck = goes_with(leader, other, notice, self->enter_distance);
        candidate *body = goal < (is_struck ? 1 : MEMBER_DELAY) ? consider(run, other->subject) : NULL;
        if (!body || body->is_placed) continue;
        if (is_struck ? !body->is_struck || seconds + meeting < body->seconds : !body->is_struck && goal < body->goal)
            body->goal = is_struck ? delay : float_max(goal, 0);
        body->is_struck |= is_struck;
        body->seconds = float_min(body->seconds, seconds + meeting);
    }
}

static void lead(choice *run, candidate *body, bool is_own) {
    if (body->has_led || !run->request->bodies || !record_is_moving_body(body->subject->state)) return;
    body->has_led = true;
    const mover leader = mover_of(run->world, body->subject);
    const float heading = (body->delay - body->before) / (run->per_pace * run->request->span_seconds);
    if (body->delay < 1)
        draw_in(run, &leader, body->delay, body->is_fresh ? 0 : heading,
                is_own ? 0 : float_min(body->seconds, 2) + 0.25f, is_own);
}

/* What is always in the set, in the present. A client has always had its own avatar there. */
static void pin(choice *run, entity *subject) {
    candidate *body = consider(run, subject);
    if (!body || body->is_member) return;
    body->goal = body->seconds = 0;
    body->is_pinned = true;
    body->is_fresh |=
        record_core_bits(subject->state) & CORE_AVATAR && record_owner(subject->state) == run->request->client;
    body->is_fresh |= !record_is_moving_body(entity_root(subject)->state);
    place(run, body);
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
    for (uint32_t i = 0; i < run->self->candidates.count; i++) {
        const candidate *body = &run->self->candidates.items[i];
        entity *subject = body->subject;
        const bool lately_moved = subject->history.newest && subject->history.newest->tick + linger > world->tick;
        if (body->was_member && !subject->parent && lately_moved &&
            was_spawned_by(world, subject, run->request->client) && fits(run, GROUP_JOINTED, subject))
            pin(run, subject);
    }
}

/* Machines cost little to predict and are far from their place otherwise, so the most conspicuous stay in the present.
 * A local one is there anyway. */
static void want_machines(choice *run) {
    selector *self = run->self;
    const entity *avatar = world_avatar(run->world, run->request->client);
    uint32_t count = 0;
    for (uint32_t i = 0; avatar && i < self->moving.machines.count; i++) {
        const mover *machine = &self->moving.machines.items[i];
        const candidate *before = known(run, machine->subject);
        const float speed = vec3_length(machine->velocity) +
                            vec3_length(machine->subject->state->motion.angular_velocity) * machine->radius;
        const float angle = (speed + 1) * run->request->span_seconds * (before && before->before < 0.1f ? 2 : 1) /
                            (vec3_distance(machine->position, avatar->state->motion.position) + 1);
        if (angle > MACHINE_ANGLE) self->order.items[count++] = (keyed){sort_key_of_float(-angle), i};
    }
    sort_keyed(self->order.items, count);
    for (uint32_t i = 0; i < count && i < MOST_MACHINES; i++) {
        const mover *machine = &self->moving.machines.items[self->order.items[i].index];
        candidate *body = consider(run, machine->subject);
        if (!machine->subject->networked) draw_in(run, machine, 0, 0, MACHINE_SECONDS, false);
        if (!body || body->is_placed) continue;
        const record *before = timeline_at(&body->subject->history, run->last_tick);
        body->is_fresh |= before && before->asleep;
        body->goal = 0;
        body->seconds = body->seconds < DRIFTING_SECONDS ? body->seconds : MACHINE_SECONDS + (float)i;
    }
}

/* Players and machines lead in the order of their goals, so that none holds up one that draws it in. */
static void lead_in_turn(choice *run) {
    for (;;) {
        candidate *next = NULL;
        for (uint32_t i = 0; i < run->self->candidates.count; i++) {
            candidate *body = &run->self->candidates.items[i];
            const bool leads =
                entity_is_player(run->world, body->subject) || body->subject->blueprint.vehicle ||
                (body->goal == 0 && (body->seconds >= MACHINE_SECONDS || record_has(body->subject->state, SLOT_JOINT) ||
                                     record_body_type(body->subject->state) == RTK_BODY_KINEMATIC));
            if (leads && !body->is_placed && !body->subject->state->asleep && (!next || body->goal < next->goal))
                next = body;
        }
        if (!next) return;
        place(run, next);
        lead(run, next, false);
    }
}

/* A body that a predicted one has just woken, or fired, starts in that one's time. So does the client's guess. */
static void pass_on_delays(choice *run) {
    selector *self = run->self;
    const uint32_t count = self->candidates.count;
    movers_find_woken(&self->moving, run->last_tick);
    FOR_EACH_ENTITY (woken, self->moving.woken) {
        const candidate *leader = NULL;
        float least = WAKING_GAP;
        for (const candidate *other = self->candidates.items; other < self->candidates.items + count; other++) {
            if (!other->was_member || other->subject == woken) continue;
            const float gap = waking_gap(run->world, woken, woken->state, other->subject, other->subject->state);
            if (gap < least) least = gap, leader = other;
        }
        candidate *body = leader ? consider(run, woken) : NULL;
        if (body && !body->is_placed) body->before = leader->before;
    }
    FOR_EACH_ENTITY (shot, self->young) {
        entity *spawner = world_by_ref(run->world, shot->key.spawner);
        const candidate *gun = spawner && spawner->exists ? known(run, entity_root(spawner)) : NULL;
        if (shot->born < run->last_tick || !gun || !entity_is_auto(shot) || !record_is_moving_body(shot->state) ||
            !is_at_muzzle(run->world, shot->state, gun->subject, gun->subject->state))
            continue;
        candidate *body = consider(run, shot);
        if (!body || body->is_placed) continue;
        body->before = float_max(gun->before, run->request->newest_delay);
        body->is_fresh = false;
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
    /* What the server spawns unannounced is seen from its start, like any other interpolated body. */
    body->is_fresh &= run->is_joining || (body->goal == 0 && body->seconds >= MACHINE_SECONDS);
    place(run, body);
    const bool is_slowing =
        !entity_is_player(run->world, body->subject) && mover_pace(run->world, body->subject, span_ticks(run)) > GENTLE_PACE;
    return body->goal < 1 || body->delay < run->request->newest_delay * (is_slowing ? SLOWING_LEAVE_SHARE : 1);
}

static void add_wanted(choice *run) {
    selector *self = run->self;
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->candidates.count; i++) {
        candidate *body = &self->candidates.items[i];
        const float rank = body->seconds * (body->was_member ? 0.7f : 1) - (entity_is_player(run->world, body->subject) ? 0.5f : 0);
        if (is_wanted(run, body)) self->order.items[count++] = (keyed){sort_key_of_float(rank), i};
    }
    sort_keyed(self->order.items, count);
    for (uint32_t i = 0; i < count; i++) {
        const candidate *body = &self->candidates.items[self->order.items[i].index];
        if (body->is_member) continue;
        if (body->seconds < DRIFTING_SECONDS)
            add_island(run, body);
        else if (fits(run, GROUP_JOINTED, body->subject))
            add_whole(run, body->subject, body->delay);
        run->result.left_out += !body->is_member && body->seconds < DRIFTING_SECONDS;
    }
}

/* A member can only be predicted to stay on its carrier if that is simulated too. The carrier keeps its own delay. */
static void add_carriers(choice *run) {
    FOR_EACH_ENTITY (rider, run->self->chosen) {
        entity *carrier = world_by_ref(run->world, rider->state->carrier);
        const candidate *body = carrier ? consider(run, carrier) : NULL;
        if (body) add_whole(run, carrier, body->is_placed ? body->delay : body->before);
    }
}

static void recall(choice *run, const selection *kept) {
    for (const kept_body *each = kept->bodies.items; each && each < kept->bodies.items + kept->bodies.count; each++) {
        entity *subject = world_entity(run->world, each->handle);
        candidate *body = subject ? consider(run, subject) : NULL;
        if (!body) continue;
        body->before = each->delay;
        body->was_member = each->is_member;
        body->is_fresh = run->is_joining;
        if (subject->state->asleep) body->awake_tick = each->awake_tick;
    }
}

/* What the client does by itself with a body that isn't in the set. */
static float delay_outside(const choice *run, const candidate *body) {
    const record *state = body->subject->state;
    if (state->carrier || !entity_is_auto(body->subject)) return 1;
    const float pace = delay_leaving_pace(body->before, run->request->newest_delay, state->asleep);
    return delay_toward(body->before, 1, pace * run->per_pace);
}

static void remember(choice *run, selection *kept) {
    selector *self = run->self;
    rtk_world *world = run->world;
    kept->bodies.count = 0;
    delay_log_trim(&kept->changes, world_horizon(world));
    if (!array_reserve(&world->allocator, &kept->bodies, self->candidates.count + 64)) world->out_of_memory = true;
    for (uint32_t i = 0; i < self->candidates.count && i < kept->bodies.capacity; i++) {
        candidate *body = &self->candidates.items[i];
        if (!body->is_member) body->delay = delay_outside(run, body);
        /* A client has a spawn of its own before the server tells it anything. */
        if (body->subject->born < run->last_tick)
            delay_log_add(
                &kept->changes, world,
                (delay_change){body->subject->handle, run->last_tick, world->tick, body->before, body->delay});
        if (body->is_member || body->delay < 1)
            kept->bodies.items[kept->bodies.count++] =
                (kept_body){body->subject->handle, body->awake_tick, body->delay, body->is_member};
    }
    for (uint32_t i = 0; i < self->chosen.count; i++) self->delays.items[i] = known(run, self->chosen.items[i])->delay;
    kept->tick = world->tick;
}

selection_result selector_choose(selector *self, selection *kept, const selection_request *request) {
    rtk_world *world = self->world;
    if (!kept->tick) kept->first_tick = world->tick;
    choice run = {.self = self,
                  .world = world,
                  .request = request,
                  .stamp = fresh_stamp(world),
                  .last_tick = kept->tick,
                  .is_joining = (float)(world->tick - kept->first_tick) * world->dt < JOINING_SECONDS,
                  .per_pace = (float)(world->tick - kept->tick) * world->dt / request->span_seconds};
    self->chosen.count = self->candidates.count = 0;
    if (self->candidates.capacity < world->entities.count) return run.result;
    recall(&run, kept);
    entity *const *owned;
    for (uint32_t i = 0, count = world_owned_by(world, request->client, &owned); i < count; i++) pin(&run, owned[i]);
    if (!request->owned_only) {
        const uint32_t owned_count = self->chosen.count;
        FOR_EACH_ENTITY (marked, world->rosters[ROSTER_MARKED]) pin(&run, marked);
        const uint32_t pinned_count = self->chosen.count;
        add_own_spawns(&run);
        if (request->bodies) {
            pass_on_delays(&run);
            for (uint32_t i = 0; i < pinned_count; i++) lead(&run, known(&run, self->chosen.items[i]), i < owned_count);
            want_machines(&run);
            lead_in_turn(&run);
        }
        add_wanted(&run);
        if (request->bodies) add_carriers(&run);
    }
    remember(&run, kept);
    return run.result;
}

uint64_t selection_rewind(const selection *self, rtk_world *world, moment past) {
    const uint64_t stamp = fresh_stamp(world);
    for (uint32_t i = 0; i < self->bodies.count; i++) {
        const entity *subject = world_entity(world, self->bodies.items[i].handle);
        if (!subject) continue;
        entity_slot(subject)->seen_delay = self->bodies.items[i].delay;
        entity_slot(subject)->seen_stamp = stamp;
    }
    delay_log_rewind(&self->changes, world, past, stamp);
    return stamp;
}
