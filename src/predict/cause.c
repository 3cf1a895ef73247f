/* Why a prediction went wrong, judged from what the client knows. */
#include "predict/cause.h"

#include "base/vector.h"

/* What contact solving alone can do between two snapshots. */
static const float DRIFT_METRES = 0.05f, DRIFT_SPEED = 0.5f;
/* Drift takes time to build up, so a lone body that keeps going wrong is being stepped otherwise. */
enum { DRIFT_MISSES = 8 };
/* How near two bodies' bounding balls must be for a contact to be likely. */
static const float CONTACT_GAP = 0.25f;

static float reach_of(const rtk_world *world, const entity *subject, const record *state) {
    return blueprint_radius(&subject->blueprint) * vec3_largest(record_scale(state, world->schema));
}

/* `strayed` is how far `b` may have gone since it touched. */
static bool could_touch(const rtk_world *world, const entity *a, const record *at_a, const entity *b,
                        const record *at_b, float strayed) {
    if (a == b || !record_is_moving_body(at_b) || b->blueprint.def.sensor) return false;
    return vec3_distance(at_a->motion.position, at_b->motion.position) <
           reach_of(world, a, at_a) + reach_of(world, b, at_b) + CONTACT_GAP + strayed;
}

static bool member_could_touch(const evidence *self, const entity *subject, const record *server,
                               const server_member *member) {
    const float speed = vec3_distance(member->state->motion.velocity, server->motion.velocity);
    return could_touch(self->world, subject, server, member->subject, member->state,
                       speed * (float)self->unseen_ticks * self->world->dt);
}

/* Shared records have no velocities, and a bounce hides some of a step between two, so this takes the longest. */
static float metres_a_tick(const version *at) {
    float most = 0;
    for (int i = 0; i < 2 && at->older; i++, at = at->older) {
        const record *to = version_record(at), *from = version_record(at->older);
        if (record_teleports(to) != record_teleports(from)) break;
        most = float_max(most, vec3_distance(from->motion.position, to->motion.position) /
                                   (float)(at->tick - at->older->tick));
    }
    return most;
}

static void keep_nearer(server_member *nearest, const server_member *other, const record *server) {
    const rtk_vec3 place = server->motion.position;
    if (!nearest->subject ||
        vec3_distance(other->state->motion.position, place) < vec3_distance(nearest->state->motion.position, place))
        *nearest = *other;
}

/* A body that was moving on the server, that this client didn't simulate, and that was near enough to touch. */
static server_member unsimulated_neighbour(const evidence *self, const entity *subject, const record *server) {
    server_member nearest = {0};
    for (uint32_t i = 0; i < self->member_count; i++)
        if (self->members[i].joins && member_could_touch(self, subject, server, &self->members[i]))
            keep_nearer(&nearest, &self->members[i], server);
    FOR_EACH_ENTITY (other, self->world->rosters[ROSTER_FOLLOWING]) {
        const version *then =
            other->stamp == self->member_stamp ? NULL : timeline_version_at(&other->received, self->tick);
        if (then && !version_record(then)->asleep &&
            could_touch(self->world, subject, server, other, version_record(then),
                        metres_a_tick(then) * (float)self->unseen_ticks))
            keep_nearer(&nearest, &(server_member){other, version_record(then), true}, server);
    }
    return nearest;
}

/* A player who only looked another way has pushed nothing. One whose button changed may have, from where they stand. */
static bool acted_otherwise(const evidence *self, const server_member *player) {
    const rtk_schema *schema = self->world->schema;
    const record *predicted = timeline_at(&player->subject->history, self->tick);
    if (!predicted || !vec3_equal(predicted->motion.position, player->state->motion.position) ||
        !vec3_equal(predicted->motion.velocity, player->state->motion.velocity))
        return true;
    const component *kind = schema->slots[SLOT_INPUT];
    const int32_t *assumed = record_words(predicted, schema, SLOT_INPUT),
                  *actual = record_words(player->state, schema, SLOT_INPUT);
    for (uint32_t i = 0; assumed && actual && i < kind->fields.count; i++)
        if (!field_is_real(&kind->fields.items[i]) &&
            field_differs(self->world, &kind->fields.items[i], assumed, actual, true))
            return true;
    return false;
}

static server_member steered_neighbour(const evidence *self, const entity *subject, const record *server) {
    server_member nearest = {0};
    for (uint32_t i = 0; i < self->member_count; i++) {
        const server_member *member = &self->members[i];
        if (entity_predict(member->subject)->input_changed && member_could_touch(self, subject, server, member) &&
            acted_otherwise(self, member))
            keep_nearer(&nearest, member, server);
    }
    return nearest;
}

server_member cause_neighbour(const evidence *self, const entity *subject, const record *server, rtk_cause cause) {
    if (cause == RTK_CAUSE_REMOTE_INPUT) return steered_neighbour(self, subject, server);
    return cause == RTK_CAUSE_UNPREDICTED_CONTACT ? unsimulated_neighbour(self, subject, server) : (server_member){0};
}

typedef struct touches {
    bool anything, dynamic_body, drifting_body;
} touches;

/* What the client had the body touching over the last few ticks. */
static touches touches_before(const evidence *self, const entity *subject) {
    touches found = {0};
    for (uint32_t back = 0; back <= self->grace_ticks && back <= self->tick; back++) {
        const contact_pair *pairs;
        for (uint32_t i = 0, count = solver_history_pairs(world_bodies(self->world), self->tick - back, &pairs);
             i < count; i++) {
            if (pairs[i].sensor || (pairs[i].a != subject->handle && pairs[i].b != subject->handle)) continue;
            const entity *other = world_entity(self->world, pairs[i].a == subject->handle ? pairs[i].b : pairs[i].a);
            found.anything = true;
            if (!other || record_body_type(other->state) != RTK_BODY_DYNAMIC) continue;
            found.dynamic_body = true;
            found.drifting_body |= entity_predict(other)->drifting;
        }
    }
    return found;
}

/* A contact that only the server had is in no history here. A moving member close by stands for it, if that is off
 * too: a hit changes both bodies. */
static void add_near_misses(const evidence *self, const entity *subject, const record *server, touches *found) {
    for (uint32_t i = 0; i < self->member_count; i++) {
        const server_member *member = &self->members[i];
        if (member->state->asleep || !member_could_touch(self, subject, server, member)) continue;
        const record *predicted = timeline_at(&member->subject->history, self->tick);
        const bool drifting = entity_predict(member->subject)->drifting;
        if (predicted ? motion_equal(&predicted->motion, &member->state->motion) : !drifting) continue;
        *found = (touches){true, true, found->drifting_body || drifting};
    }
}

static bool any_input_changed(const evidence *self) {
    for (uint32_t i = 0; i < self->member_count; i++)
        if (entity_predict(self->members[i].subject)->input_changed) return true;
    return false;
}

/* Crouching is kept among an entity's settings, but follows from input as the rest of a character's state does. */
static bool differs_only_in_stance(const record *predicted, const record *server) {
    for (unsigned word = 0; word < CORE_WORDS; word++)
        if ((predicted->words[word] ^ server->words[word]) & ~(word == CORE_BITS ? CORE_CROUCHED : 0)) return false;
    return true;
}

rtk_cause cause_find(const evidence *self, const entity *subject, difference found, const record *predicted,
                     const record *server) {
    const bool in_core = found.component && found.component->slot == SLOT_CORE;
    const bool in_stance = in_core && predicted && server && differs_only_in_stance(predicted, server);
    if (in_core && !in_stance) return RTK_CAUSE_SERVER_CHANGE;
    if (found.component && found.component->slot == SLOT_INPUT) return RTK_CAUSE_REMOTE_INPUT;
    if (self->own_input_suspect) return RTK_CAUSE_LATE_INPUT;
    if (entity_predict(subject)->input_changed) return RTK_CAUSE_REMOTE_INPUT;
    const bool is_controller =
        in_stance ||
        (found.component && (found.component->slot == SLOT_CHARACTER || found.component->slot == SLOT_VEHICLE));
    if (!predicted || !server || (found.component && !is_controller))
        return any_input_changed(self) && record_owner(subject->state) != self->world->local_client
                   ? RTK_CAUSE_REMOTE_INPUT
                   : RTK_CAUSE_SERVER_CHANGE;

    if (steered_neighbour(self, subject, server).subject) return RTK_CAUSE_REMOTE_INPUT;
    if (unsimulated_neighbour(self, subject, server).subject) return RTK_CAUSE_UNPREDICTED_CONTACT;
    touches touched = touches_before(self, subject);
    add_near_misses(self, subject, server, &touched);
    const bool drifting = entity_predict(subject)->drifting || touched.drifting_body;
    const bool small = vec3_distance(predicted->motion.position, server->motion.position) < DRIFT_METRES &&
                       vec3_distance(predicted->motion.velocity, server->motion.velocity) < DRIFT_SPEED;
    /* Between dynamic bodies a hair's difference can decide a hit, so drift there need not be small. */
    if (touched.dynamic_body) return drifting || small ? RTK_CAUSE_SOLVER_DRIFT : RTK_CAUSE_UNKNOWN;
    /* A joint's warm start keeps a small difference alive for many ticks. */
    if (drifting && small && joint_holds(self->world, subject)) return RTK_CAUSE_SOLVER_DRIFT;
    if (entity_predict(subject)->misses >= DRIFT_MISSES) return RTK_CAUSE_SERVER_CHANGE;
    return drifting && small && (touched.anything || !entity_predict(subject)->restored) ? RTK_CAUSE_SOLVER_DRIFT
                                                                                         : RTK_CAUSE_SERVER_CHANGE;
}

const char *rtk_cause_name(rtk_cause cause) {
    static const char *const NAMES[] = {"late_input",    "remote_input", "unpredicted_contact",
                                        "server_change", "solver_drift", "unknown"};
    return (size_t)cause < COUNT_OF(NAMES) ? NAMES[cause] : NULL;
}
