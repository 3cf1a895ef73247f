/* Each body's goal between the clocks. */
#include "select/selection_state.h"

#include "draw/delay.h"

/* A body isn't attracted for a goal beyond this, which would hardly move it. */
static const float FURTHEST_GOAL = 0.85f;
/* How fast steering may close a gap that the velocities alone would not, in m/s: between two players, and between a
 * player and a loose body. */
static const float PLAYER_WANDER = 1.5f;
static const float LOOSE_WANDER = 0.5f;
/* The share of the entering and leaving distances that holds for what others will meet. */
static const float OTHERS_DISTANCE_SCALE = 0.25f;
/* What others will meet ranks as if it were so many times as far off. */
static const float OTHERS_RANK_SCALE = 6;
/* A rank supposes that any gap may close this much faster, in m/s, so that of two bodies the nearer goes first. */
static const float RANK_WANDER = 2.5f;
/* A machine is kept in the present when interpolation would put it this many radians from its place, as seen from the
 * avatar, and is let go at half of that. */
static const float MACHINE_ANGLE = 0.02f;
enum { MOST_MACHINES = 16 };
/* A plan allows this long for the snapshots' spacing. A body that is behind its plan makes up this share of the
 * shortfall by the time of the meeting, if it can. */
static const float NOTICE_SECONDS = 0.05f, HURRY_SHARE = 0.5f;
/* A loose body that comes this near a leader is struck by it. */
static const float STRIKING_GAP = 0.05f;
/* From one clock to the other, a body that stays put travels less than the first, and its edge turns less than the
 * second. */
static const float PUT_METRES = 0.03f, PUT_SWING_METRES = 0.25f;

candidate *candidate_add(choice *run, entity *subject) {
    selection_scratch *scratch = run->scratch;
    if (candidate_of(run, subject)) return candidate_of(run, subject);
    if (!entity_exists(subject) || !subject->networked ||
        !run->request->can_see(run->request->snapshot_sender, subject))
        return NULL;
    scratch->places.items[subject->index] = scratch->candidates.count;
    /* A forecast body is in the present already. */
    const bool is_forecast = record_view(subject->state) == RTK_VIEW_FORECAST && !subject->state->carrier &&
                             record_body_type(subject->state) == RTK_BODY_DYNAMIC;
    candidate *made = &scratch->candidates.items[scratch->candidates.count++];
    *made = (candidate){.subject = subject,
                        .before = is_forecast ? 0 : 1,
                        .goal = 1,
                        .seconds = DRIFTING_SECONDS,
                        .rank = DRIFTING_SECONDS,
                        .awake_tick = run->world->tick,
                        .is_fresh = run->is_joining};
    return made;
}

/* A body hurries only if it would else meet another while still behind it. */
void candidate_place(const choice *run, candidate *body) {
    if (body->is_placed) return;
    body->is_placed = true;
    const float span = run->request->span_seconds;
    /* On screen a body that has just woken is still at rest, so it can skip ahead to the newest snapshot. */
    const record *last = body->goal < body->before ? timeline_at(&body->subject->history, run->last_tick) : NULL;
    if (last && last->asleep) body->before = float_min(body->before, float_max(body->goal, run->request->newest_delay));
    float pace = body->goal == body->before ? 0 : choice_pace(run, body->subject);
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

/* Whether a body must keep to the leader's time: it is loose and about to be struck, or it is being carried along. */
static bool goes_with(const mover *leader, const mover *other, float notice, float reach) {
    const entity *subject = other->subject;
    if (other->is_player || subject->blueprint.def.vehicle) return false;
    if (record_body_type(subject->state) == RTK_BODY_DYNAMIC && !record_has(subject->state, SLOT_JOINT) &&
        movers_seconds_to_meet(leader, other, STRIKING_GAP, 0) < notice)
        return true;
    return other->radius < 2 * leader->radius && movers_seconds_to_meet(leader, other, reach, 0) == 0 &&
           vec3_distance(leader->velocity, other->velocity) < 0.15f * vec3_length(leader->velocity);
}

/* A small loose body that only turns or creeps is in much the same place on either clock. */
static bool stays_put(const mover *body, float span_seconds) {
    const record *state = body->subject->state;
    return !body->is_player && record_body_type(state) == RTK_BODY_DYNAMIC && !record_has(state, SLOT_JOINT) &&
           vec3_length(body->velocity) * span_seconds < PUT_METRES &&
           vec3_length(state->motion.angular_velocity) * body->radius * span_seconds < PUT_SWING_METRES;
}

/* A body that others are attracted toward. */
typedef struct leader {
    mover body;
    float delay;
    float heading; /* How fast its delay is falling, a second. */
    float seconds; /* Added to those of what it attracts, which matters less than what the client's own will meet. */
    float notice;  /* A plan shows when the interpolation clock gets to it, and the leader is drawn ahead of that. */
    bool is_own;
    sieve_terms entering, leaving; /* By which a body comes near it, and by which one that has stays. */
} leader;

static sieve_terms terms_of(const leader *ahead, float distance, float seconds) {
    const float scale = ahead->is_own ? 1 : OTHERS_DISTANCE_SCALE;
    return (sieve_terms){
        {scale * distance, distance}, {ahead->body.is_player ? LOOSE_WANDER * scale : 0, PLAYER_WANDER}, seconds};
}

static float seconds_on_terms(const leader *ahead, const mover *other, const sieve_terms *terms) {
    return movers_seconds_to_meet(&ahead->body, other, terms->gaps[other->is_player], terms->wanders[other->is_player]);
}

/* The seconds until a body that is still to be placed may meet the leader. Negative when that is too far off. */
static float find_meeting(const choice *run, const leader *ahead, const mover *other) {
    const candidate *known = candidate_of(run, other->subject);
    if ((known && known->is_placed) || other->subject == ahead->body.subject) return -1;
    float meeting = seconds_on_terms(ahead, other, &ahead->leaving);
    if (meeting > ahead->leaving.seconds) return -1;
    const bool has_arrived = known && known->was_member && known->before <= ahead->delay;
    if (!has_arrived) meeting = seconds_on_terms(ahead, other, &ahead->entering);
    return meeting - ahead->notice > ahead->leaving.seconds ? -1 : meeting;
}

/* Gives one body the goal that brings it to the leader's delay by the time that they may meet. */
static void attract_one(choice *run, const leader *ahead, const mover *other, float meeting) {
    const selector *self = run->self;
    const float wait = float_max(meeting - ahead->notice, 0), seconds = ahead->seconds + meeting;
    const float pace = choice_pace(run, other->subject);
    /* A steady body that stays put must be simulated by then, but need change clocks only if it is struck. */
    const bool is_put = pace == GENTLE_PACE && stays_put(other, run->request->span_seconds);
    if (is_put && wait > 0) return;
    /* A body sets off from 1 when its goal is already nearer. One that mustn't hurry allows for that. */
    const float head_start = pace == GENTLE_PACE && !other->is_player ? FURTHEST_GOAL : 1;
    const float rate = pace * head_start / run->request->span_seconds;
    const float goal = float_max(ahead->delay + wait * (rate - (other->is_player ? 0 : ahead->heading)), 0);
    const bool is_struck = goes_with(&ahead->body, other, ahead->notice, self->enter_distance);
    candidate *body = goal < (is_struck ? 1 : FURTHEST_GOAL) ? candidate_add(run, other->subject) : NULL;
    if (!body) return;
    if (is_struck && (!body->is_struck || seconds < body->seconds))
        body->goal = ahead->delay;
    else if (!is_struck && !body->is_struck && !is_put)
        body->goal = float_min(body->goal, goal);
    body->is_struck |= is_struck;
    body->seconds = float_min(body->seconds, seconds);
    const float touching = movers_seconds_to_meet(&ahead->body, other, 0, RANK_WANDER);
    body->rank = float_min(body->rank, ahead->seconds * OTHERS_RANK_SCALE + float_min(touching, meeting + 1));
}

/* Attracts what it should of the movers from `first` up to `end`, which are at most a batch. */
static void attract_batch(choice *run, const leader *ahead, uint32_t first, uint32_t end) {
    _Static_assert((int)SIEVE_BATCH <= (int)PACES_BATCH, "a batch's paces are fetched together");
    const mover *all = run->self->moving.by_x.items;
    uint32_t found[SIEVE_BATCH], count = 0;
    entity *subjects[SIEVE_BATCH];
    float meetings[SIEVE_BATCH];
    const uint32_t sieved = sieve_find(&run->self->sieve, first, end, &ahead->body, &ahead->leaving, found);
    for (uint32_t i = 0; i < sieved; i++) {
        const float meeting = find_meeting(run, ahead, &all[found[i]]);
        if (meeting < 0) continue;
        meetings[count] = meeting;
        subjects[count] = all[found[i]].subject;
        found[count++] = found[i];
    }
    paces_fetch(&run->scratch->paces, run->world, subjects, count, choice_span_ticks(run));
    for (uint32_t i = 0; i < count; i++) attract_one(run, ahead, &all[found[i]], meetings[i]);
}

static uint32_t first_beyond(const movers *moving, float x) {
    uint32_t at;
    LOWER_BOUND(at, moving->by_x.count, moving->by_x.items[at].position.x <= x);
    return at;
}

static void attract(choice *run, leader ahead) {
    const movers *moving = &run->self->moving;
    const float seconds_ahead = (1 - ahead.delay) * run->request->span_seconds, x = ahead.body.position.x;
    ahead.notice = seconds_ahead + NOTICE_SECONDS;
    const float longest = ahead.notice + seconds_ahead / GENTLE_PACE;
    const float reach = ahead.body.radius + moving->largest_radius + run->self->leave_distance +
                        (fabsf(ahead.body.velocity.x) + moving->largest_speed + PLAYER_WANDER) * longest;
    ahead.entering = terms_of(&ahead, run->self->enter_distance, longest);
    ahead.leaving = terms_of(&ahead, run->self->leave_distance, longest);
    const uint32_t end = first_beyond(moving, x + reach);
    for (uint32_t first = movers_first_from(moving, x - reach); first < end; first += SIEVE_BATCH)
        attract_batch(run, &ahead, first, end - first < SIEVE_BATCH ? end : first + SIEVE_BATCH);
}

static void lead(choice *run, const candidate *body, bool is_own) {
    if (body->delay == 1 || !record_is_moving_body(body->subject->state)) return;
    const float seconds = run->per_pace * run->request->span_seconds;
    const bool is_falling = !body->is_fresh && body->delay < body->before && seconds > 0;
    attract(run, (leader){.body = mover_of(run->world, body->subject),
                          .delay = body->delay,
                          .heading = is_falling ? (body->before - body->delay) / seconds : 0,
                          .seconds = is_own ? 0 : float_min(body->seconds, 2) + 0.25f,
                          .is_own = is_own});
}

/* Machines cost little to predict and are far from their place otherwise, so the most conspicuous stay in the present.
 * A local one is there anyway. */
static void want_machines(choice *run) {
    selection_scratch *scratch = run->scratch;
    const entity *avatar = run->avatar;
    uint32_t count = 0;
    for (uint32_t i = 0; avatar && i < run->self->moving.machines.count; i++) {
        const mover *machine = &run->self->moving.machines.items[i];
        const candidate *before = candidate_of(run, machine->subject);
        const float speed = vec3_length(machine->velocity) +
                            vec3_length(machine->subject->state->motion.angular_velocity) * machine->radius;
        const float angle = (speed + 1) * run->request->span_seconds * (before && before->before < 0.1f ? 2.0f : 1) /
                            (vec3_distance(machine->position, avatar->state->motion.position) + 1);
        if (angle > MACHINE_ANGLE) scratch->order.items[count++] = (keyed){sort_key_of_float(-angle), i};
    }
    sort_keyed(scratch->order.items, count);
    for (uint32_t i = 0; i < count && i < MOST_MACHINES; i++) {
        const mover *machine = &run->self->moving.machines.items[scratch->order.items[i].index];
        candidate *body = candidate_add(run, machine->subject);
        if (!machine->subject->networked) attract(run, (leader){.body = *machine, .seconds = 2});
        if (!body || body->is_placed) continue;
        const record *before = timeline_at(&body->subject->history, run->last_tick);
        body->is_fresh |= body->subject->born >= run->last_tick || (before && before->asleep);
        body->is_machine = true;
        body->goal = 0;
        body->seconds = body->seconds < DRIFTING_SECONDS ? body->seconds : MACHINE_SECONDS + (float)i;
    }
}

static bool can_lead(const choice *run, const candidate *body) {
    const entity *subject = body->subject;
    return !body->is_placed && !subject->state->asleep &&
           (body->is_machine || subject->blueprint.def.vehicle || entity_is_player(run->world, subject));
}

/* Players and machines lead in the order of their goals, so that none holds up one that attracts it. */
static void lead_in_turn(choice *run) {
    for (;;) {
        candidate *next = NULL;
        for (uint32_t i = 0; i < run->scratch->candidates.count; i++) {
            candidate *body = &run->scratch->candidates.items[i];
            if ((!next || body->goal < next->goal) && can_lead(run, body)) next = body;
        }
        if (!next) return;
        candidate_place(run, next);
        lead(run, next, false);
    }
}

/* The member that is likeliest to have woken a body, of the first `count` candidates. */
static const candidate *find_waker(const choice *run, const entity *woken, uint32_t count) {
    entity *actor = woken->handled_tick > run->last_tick ? world_by_ref(run->world, woken->handled_by) : NULL;
    if (actor && entity_exists(actor) && actor != woken) return candidate_of(run, entity_root(actor));
    const candidate *waker = NULL;
    float least = WAKING_GAP;
    for (uint32_t i = 0; i < count; i++) {
        const candidate *other = &run->scratch->candidates.items[i];
        if (!other->was_member || other->subject == woken) continue;
        const float gap = waking_gap(run->world, woken, woken->state, other->subject, other->subject->state);
        if (gap < least) least = gap, waker = other;
    }
    return waker;
}

/* A body that a member has just woken starts in that one's time, as the client guessed. */
static void start_woken(choice *run) {
    const uint32_t count = run->scratch->candidates.count;
    const entity_list *all = movers_woken_since(&run->self->moving, run->last_tick, &run->scratch->woken);
    FOR_EACH_ENTITY (woken, *all) {
        const candidate *waker = find_waker(run, woken, count);
        candidate *body = waker ? candidate_add(run, woken) : NULL;
        if (body && !body->is_placed) body->before = waker->before;
    }
}

/* So does another's shot, as far as the snapshots reach. */
static void start_shots(choice *run) {
    const selector *self = run->self;
    FOR_EACH_ENTITY (shot, self->young) {
        entity *spawner = world_by_ref(run->world, shot->key.spawner);
        const candidate *gun = spawner && entity_exists(spawner) ? candidate_of(run, entity_root(spawner)) : NULL;
        if (shot->born < run->last_tick || !gun || !entity_is_auto(shot) || !record_is_moving_body(shot->state) ||
            !is_at_muzzle(run->world, shot->state, gun->subject, gun->subject->state))
            continue;
        candidate *body = candidate_add(run, shot);
        if (!body || body->is_placed) continue;
        body->before = float_max(gun->before, run->request->newest_delay);
    }
}

/* A blow goes through all that the struck body touches. */
static void strike_islands(choice *run) {
    for (uint32_t i = 0, count = run->scratch->candidates.count; i < count; i++) {
        const candidate *struck = &run->scratch->candidates.items[i];
        if (!struck->is_struck) continue;
        for (entity *at = group_next(world_bodies(run->world), GROUP_ISLAND, struck->subject); at != struck->subject;
             at = group_next(world_bodies(run->world), GROUP_ISLAND, at)) {
            candidate *touching = entity_is_auto(at) ? candidate_add(run, at) : NULL;
            if (touching && touching->is_struck) break;
            if (!touching || touching->is_placed) continue;
            touching->is_struck = true;
            touching->goal = struck->goal;
            touching->seconds = float_min(touching->seconds, struck->seconds + NOTICE_SECONDS);
            touching->rank = float_min(touching->rank, struck->rank + 2 * NOTICE_SECONDS);
        }
    }
}

void delay_goals_find(choice *run, uint32_t owned_count, uint32_t pinned_count) {
    start_woken(run);
    start_shots(run);
    for (uint32_t i = 0; i < pinned_count; i++)
        lead(run, candidate_of(run, run->scratch->chosen.items[i]), i < owned_count);
    want_machines(run);
    lead_in_turn(run);
    strike_islands(run);
}
