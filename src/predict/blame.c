/* Finds the difference that moved the player. */
#include "predict/cause.h"

#include "base/vector.h"

static const float VISIBLE_CORRECTION = 0.01f;
/* A bounce or a slope makes an error grow, so a suspect need only account for this much of a correction. */
static const float LEAST_SHARE = 0.25f;
/* A push reaches the avatar through so many bodies. */
enum { MOST_LINKS = 3 };

/* The avatar, or what it is attached to. */
static const entity *own_body(const rtk_world *world) {
    entity *avatar = world_avatar(world, world->local_client);
    return avatar ? entity_root(avatar) : NULL;
}

static bool is_likelier(const suspect *a, const suspect *b) {
    return a->kind != b->kind ? a->kind < b->kind : a->distance < b->distance;
}

/* Any body may yet turn out to have been met. */
static bool is_better_kept(suspect a, suspect b) {
    if (a.kind == SUSPECT_BODY) a.kind = SUSPECT_FIELD;
    if (b.kind == SUSPECT_BODY) b.kind = SUSPECT_FIELD;
    return is_likelier(&a, &b);
}

typedef struct charge {
    suspect_kind kind;
    float reach;
    rtk_cause cause;
    const entity *subject;
    difference found;
    const record *predicted, *server;
} charge;

static void add_suspect(blame *self, const evidence *known, const charge *given) {
    const rtk_world *world = known->world;
    const rtk_vec3 place = world_transform(world, given->subject).position;
    const suspect added = {given->kind,
                           given->reach,
                           vec3_distance(place, own_body(world)->state->motion.position),
                           {.cause = given->cause, .tick = known->tick, .entity = given->subject->handle}};
    suspect *slot = self->suspects;
    if (self->suspect_count < MOST_SUSPECTS) {
        slot += self->suspect_count++;
    } else {
        for (suspect *each = slot + 1; each < self->suspects + MOST_SUSPECTS; each++)
            if (is_better_kept(*slot, *each)) slot = each;
        if (!is_better_kept(added, *slot)) return;
    }
    *slot = added;
    difference_describe(world, given->found, given->predicted, given->server, &slot->explanation);
}

/* Makes the charge one of motion: of the part whose error would show most by the present. */
static void charge_motion(const evidence *known, charge *self) {
    const rtk_motion *a = &self->predicted->motion, *b = &self->server->motion;
    const float seconds = (float)(known->world->tick - known->tick) * known->world->dt;
    const float arm = blueprint_radius(&self->subject->blueprint);
    const float errors[] = {vec3_distance(a->position, b->position), arm * quat_angle_between(a->rotation, b->rotation),
                            seconds * vec3_distance(a->velocity, b->velocity),
                            seconds * arm * vec3_distance(a->angular_velocity, b->angular_velocity)};
    static const difference_kind KINDS[] = {DIFFERS_IN_POSITION, DIFFERS_IN_ROTATION, DIFFERS_IN_VELOCITY,
                                            DIFFERS_IN_ANGULAR_VELOCITY};
    size_t largest = 0;
    self->reach = 0;
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        self->reach += errors[i];
        if (errors[i] > errors[largest]) largest = i;
    }
    self->found = (difference){.kind = KINDS[largest]};
    self->cause = cause_find(known, self->subject, self->found, self->predicted, self->server);
}

/* A setting that decides where a body is, or what it touches. */
static difference setting_difference(const rtk_world *world, const record *predicted, const record *server) {
    if (!predicted || !server) return (difference){.kind = DIFFERS_IN_EXISTENCE};
    const component *core = world->schema->slots[SLOT_CORE];
    for (uint32_t i = 0; i < core->fields.count; i++) {
        const uint32_t word = core->fields.items[i].first_word;
        const int32_t mask = word == CORE_BITS ? CORE_BODY_MASK | CORE_DISABLED : word == CORE_COLOR ? 0 : ~0;
        if ((predicted->words[word] ^ server->words[word]) & mask)
            return (difference){DIFFERS_IN_FIELD, core, &core->fields.items[i]};
    }
    const tolerances within = {
        .position = INFINITY,
        .rotation = INFINITY,
        .velocity = INFINITY,
        .angular_velocity = INFINITY,
        .ignored_slots = {UINT16_MAX & ~(1 << SLOT_PARENT | 1 << SLOT_JOINT | 1 << SLOT_JOINT_DRIVE), UINT64_MAX}};
    return records_compare(world, predicted, server, &within);
}

/* The field that changed most. A button counts as 1. */
static difference input_difference(const rtk_world *world, const record *predicted, const record *server) {
    const component *kind = world->schema->slots[SLOT_INPUT];
    const int32_t *assumed = record_words(predicted, world->schema, SLOT_INPUT),
                  *actual = record_words(server, world->schema, SLOT_INPUT);
    difference found = {.kind = DIFFERS_NOT};
    float most = 0;
    for (uint32_t i = 0; assumed && actual && i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (!field_differs(world, each, assumed, actual, false)) continue;
        float change = field_is_real(each) ? 0 : 1;
        for (uint32_t axis = 0; field_is_real(each) && axis < each->word_count; axis++)
            change += fabsf(field_number(each, assumed, axis) - field_number(each, actual, axis));
        if (change > most) found = (difference){DIFFERS_IN_FIELD, kind, each};
        most = float_max(most, change);
    }
    return found;
}

/* A body that the client didn't simulate was, for all that it knew, where it had last put it. */
static charge unsimulated(const server_member *body) {
    return (charge){
        SUSPECT_BODY,         INFINITY,   RTK_CAUSE_UNPREDICTED_CONTACT, body->subject, {.kind = DIFFERS_IN_POSITION},
        body->subject->state, body->state};
}

/* By their motion once that is off, since nothing says which field of an input moves a player. */
static charge steered(const evidence *known, const server_member *player, const record *predicted) {
    charge result = {.kind = SUSPECT_BODY, .subject = player->subject, .predicted = predicted, .server = player->state};
    const difference input = input_difference(known->world, predicted, player->state);
    charge_motion(known, &result);
    const bool travels = result.found.kind == DIFFERS_IN_POSITION || result.found.kind == DIFFERS_IN_VELOCITY;
    if (input.kind != DIFFERS_NOT && !(travels && result.reach > VISIBLE_CORRECTION)) result.found = input;
    if (input.kind != DIFFERS_NOT) result.reach = INFINITY;
    result.cause = RTK_CAUSE_REMOTE_INPUT;
    return result;
}

/* Where another body put the avatar off its course, it is that body that is named. */
static charge pass_on_to_neighbour(const evidence *known, const charge *own) {
    const server_member other = cause_neighbour(known, own->subject, own->server, own->cause);
    if (!other.subject) return *own;
    const record *predicted = timeline_at(&other.subject->history, known->tick);
    charge result =
        own->cause == RTK_CAUSE_REMOTE_INPUT && predicted ? steered(known, &other, predicted) : unsimulated(&other);
    result.kind = own->kind;
    result.reach = own->reach;
    return result;
}

void blame_note(blame *self, const evidence *known, const entity *subject, difference found, const record *predicted,
                const record *server) {
    const rtk_world *world = known->world;
    if (!own_body(world)) return;
    const bool is_own = subject == own_body(world) || subject == world_avatar(world, world->local_client);
    const unsigned slot = found.component ? found.component->slot : SLOT_CORE;
    charge next = {is_own ? SUSPECT_OWN_FIELD : SUSPECT_FIELD, INFINITY, 0, subject, found, predicted, server};
    const difference setting = setting_difference(world, predicted, server);
    if (setting.kind != DIFFERS_NOT) {
        next.kind = is_own ? SUSPECT_OWN_SETTING : SUSPECT_BODY;
        next.found = setting;
    } else if (slot == SLOT_INPUT) {
        next.kind = SUSPECT_BODY;
        next.found = input_difference(world, predicted, server);
    }
    if (setting.kind != DIFFERS_NOT || slot != SLOT_CORE) {
        next.cause = cause_find(known, subject, next.found, predicted, server);
        add_suspect(self, known, &next);
    }
    if (!predicted || !server || motion_equal(&predicted->motion, &server->motion)) return;
    /* A player who was steered otherwise is charged with that, before the replay. */
    if (!is_own && entity_predict(subject)->input_changed) return;
    next.kind = is_own ? SUSPECT_OWN_MOTION : SUSPECT_BODY;
    charge_motion(known, &next);
    if (is_own) next = pass_on_to_neighbour(known, &next);
    add_suspect(self, known, &next);
}

static bool is_among(const rtk_entity *handles, uint32_t count, rtk_entity handle) {
    for (uint32_t i = 0; i < count; i++)
        if (handles[i] == handle) return true;
    return false;
}

/* Adds what touched any of `sources` after the snapshot's tick, by the client's history as it stands. */
static void add_contacts(blame *self, const evidence *known, const rtk_entity *sources, uint32_t source_count) {
    for (rtk_tick tick = known->tick; tick <= known->world->tick && source_count; tick++) {
        const contact_pair *pairs;
        for (uint32_t i = 0, count = solver_history_pairs(world_bodies(known->world), tick, &pairs); i < count; i++) {
            const bool from_a = is_among(sources, source_count, pairs[i].a);
            if (pairs[i].sensor || from_a == is_among(sources, source_count, pairs[i].b)) continue;
            const entity *other = world_entity(known->world, from_a ? pairs[i].b : pairs[i].a);
            if (other && record_is_moving_body(other->state) && self->met_count < MOST_BODIES_MET &&
                !is_among(self->met, self->met_count, other->handle))
                self->met[self->met_count++] = other->handle;
        }
    }
}

void blame_before_replay(blame *self, const evidence *known) {
    const entity *own = own_body(known->world);
    if (!own || self->suspect_count == 0) return;
    add_contacts(self, known, &own->handle, 1);
    /* These differ in nothing yet, but the replay steps them otherwise. */
    for (const server_member *member = known->members; member < known->members + known->member_count; member++) {
        const record *predicted = timeline_at(&member->subject->history, known->tick);
        const bool turned = !member->joins && predicted && entity_predict(member->subject)->input_changed;
        if (member->subject == own || !(turned || (member->joins && !member->state->asleep))) continue;
        const charge next = turned ? steered(known, member, predicted) : unsimulated(member);
        add_suspect(self, known, &next);
    }
}

void blame_after_replay(blame *self, const evidence *known, rtk_rollback *explanation) {
    const entity *own = own_body(known->world);
    if (!own || explanation->correction < VISIBLE_CORRECTION) return;
    add_contacts(self, known, &own->handle, 1);
    for (uint32_t link = 1, done = 0; link < MOST_LINKS; link++) {
        const uint32_t count = self->met_count;
        add_contacts(self, known, self->met + done, count - done);
        done = count;
    }
    const suspect *likeliest = NULL;
    for (suspect *each = self->suspects; each < self->suspects + self->suspect_count; each++) {
        if (each->kind == SUSPECT_BODY && is_among(self->met, self->met_count, each->explanation.entity))
            each->kind = SUSPECT_BODY_MET;
        /* The avatar's own small error is still a better account than a body that it never came near. */
        if (each->reach < LEAST_SHARE * explanation->correction) {
            if (each->kind != SUSPECT_OWN_MOTION) continue;
            each->kind = SUSPECT_BODY;
            each->distance = 0;
        }
        /* Of two charges against one body, the later knows more. */
        if (!likeliest || !is_likelier(likeliest, each)) likeliest = each;
    }
    if (!likeliest) return;
    const rtk_rollback replay = *explanation;
    *explanation = likeliest->explanation;
    explanation->replayed_ticks = replay.replayed_ticks;
    explanation->correction = replay.correction;
}
