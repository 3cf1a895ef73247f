/* How wrong a client's picture is, as the server estimates it. */
#include "replicate/server/urgency.h"

#include "base/hash.h"

/* An entity this far from the client's focus counts half. */
static const float HALF_WEIGHT_METRES = 40;
/* An avatar counts this much more, and so does what lies within reach of one. */
static const float AVATAR_WEIGHT = 16, REACHED_WEIGHT = 16, REACH_METRES = 0.8f;
/* What counts as the error of a changed component, and of a change that is drawn well or is already on its way. */
static const float DETAILS_METRES = 0.03f, LEAST_METRES = 0.004f;
/* This near the client's focus a change of details counts for far more. It may be that a body has gone to sleep, and
 * until the client knows that, its predicted avatar passes through it. */
static const float NEAR_METRES = 4, NEAR_DETAILS_METRES = 4;
/* Bounds on an error and a weight, so that the least of entities waits a bounded time. */
static const float MOST_METRES = 2, LEAST_WEIGHT = 1.0f / 32, MOST_WEIGHT = 256;

/* Of a range's entities, about this many are looked at in one snapshot, in turn. */
enum { SAMPLED_ENTITIES = 8 };

static bool is_avatar(const entity *subject) { return record_core_bits(subject->state) & CORE_AVATAR; }

/* An entity that has long been unchanged keeps its bit, which moves no cut while it rests. */
bool key_entities_update(key_entities *self, const capture_log *captures) {
    if (!bitset_grow(captures->allocator, &self->ordinals, capture_log_words(captures))) return false;
    for (uint32_t word = 0; word < capture_log_words(captures); word++)
        for (uint64_t bits = captures->hot.members.items[word]; bits;) {
            const uint32_t ordinal = bits_pop(&bits, word);
            const entity *subject = captures->tracks.items[ordinal].subject;
            bitset_put(&self->ordinals, ordinal, subject && (subject->priority > 1 || is_avatar(subject)));
        }
    return true;
}

urgency_context urgency_begin(const send_scratch *scratch, const spawn_stream *spawns, const visibility *interest,
                              const ack_table *acks, snapshot_number newest_acked, const bitset *predicted) {
    urgency_context self = {scratch->capture_log, scratch->codec,        spawns, interest, acks,
                            newest_acked,         .predicted = predicted};
    float squares[WATCHED_PLAYERS];
    FOR_EACH_ENTITY (owned, scratch->world->owned) {
        if (!owned->networked || !is_avatar(owned) || !bitset_has(&spawns->spawned, ref_ordinal(owned->ref))) continue;
        const float square = visibility_distance_square(interest, owned);
        uint32_t at = self.player_count;
        if (at < WATCHED_PLAYERS)
            self.player_count++;
        else if (square >= squares[--at])
            continue;
        for (; at > 0 && squares[at - 1] > square; at--) {
            squares[at] = squares[at - 1];
            self.players[at] = self.players[at - 1];
        }
        squares[at] = square;
        self.players[at] = entity_root(owned)->state->motion.position;
    }
    return self;
}

static bool is_within_reach(const urgency_context *self, const entity *subject) {
    const float reach = REACH_METRES + blueprint_radius(&subject->blueprint);
    for (uint32_t i = 0; i < self->player_count; i++) {
        const rtk_vec3 apart = vec3_sub(subject->state->motion.position, self->players[i]);
        if (vec3_dot(apart, apart) < reach * reach) return true;
    }
    return false;
}

static float weight_of(const urgency_context *self, const entity *subject) {
    const float role = is_avatar(subject) ? AVATAR_WEIGHT : is_within_reach(self, subject) ? REACHED_WEIGHT : 1;
    const float metres = sqrtf(visibility_distance_square(self->interest, subject));
    return float_clamp(subject->priority * role / (1 + metres / HALF_WEIGHT_METRES), LEAST_WEIGHT, MOST_WEIGHT);
}

/* The last two snapshots of a span that the client has, or soon will. */
typedef struct known_snapshots {
    snapshot_number last, before;
} known_snapshots;

/* What was sent before something that is acknowledged, and is not itself, was lost. */
static known_snapshots known_snapshots_of(const urgency_context *self, const span *of) {
    if (of->sent > of->newest && of->sent > self->newest_acked) return (known_snapshots){of->sent, of->sent_before};
    return (known_snapshots){of->newest, span_previous(of)};
}

static rtk_vec3 steps_between(const coded_pose *from, const coded_pose *to) {
    return vec3((float)((int64_t)to->position[0] - from->position[0]),
                (float)((int64_t)to->position[1] - from->position[1]),
                (float)((int64_t)to->position[2] - from->position[2]));
}

static rtk_quat rough_rotation(const coded_pose *pose) {
    const uint32_t *pairs = pose->quaternion;
    const rtk_quat parts = {(int16_t)pairs[0], (int16_t)(pairs[0] >> 16), (int16_t)pairs[1], (int16_t)(pairs[1] >> 16)};
    return quat_scale(parts, 1.0f / QUATERNION_ONE);
}

/* Near the rotation vector, for turns that are not large. */
static rtk_vec3 rough_turn(const coded_pose *from, const coded_pose *to) {
    const rtk_quat turn = quat_mul(rough_rotation(to), quat_inverse(rough_rotation(from)));
    return vec3_scale(vec3(turn.x, turn.y, turn.z), turn.w < 0 ? -2 : 2);
}

/* How far the entity is from where its last two records lead: straight on, or falling, whichever is nearer. */
static float pose_error(const urgency_context *self, const track *known, known_snapshots got) {
    const capture_log *captures = self->capture_log;
    if (known->moved <= got.before) return 0;
    const coded_pose *last = track_pose_at(known, got.last);
    if (!last || got.last + CAPTURE_LOG_DEPTH <= captures->current) return known->moved > got.last ? MOST_METRES : 0;
    const bool has_pair = got.before < got.last && got.before + CAPTURE_LOG_DEPTH > captures->current;
    const coded_pose *before = has_pair ? track_pose_at(known, got.before) : NULL;

    rtk_vec3 miss = steps_between(last, &known->pose), twist = rough_turn(last, &known->pose);
    float steps = vec3_length(miss);
    if (before && !pose_equal(before, last)) {
        const float gap = (float)(capture_log_tick(captures, got.last) - capture_log_tick(captures, got.before));
        const float wait =
            (float)(capture_log_tick(captures, captures->current) - capture_log_tick(captures, got.last));
        const int64_t *pull = self->codec->gravity;
        const rtk_vec3 fall = vec3_scale(vec3((float)pull[0], (float)pull[1], (float)pull[2]), 1.0f / 65536);
        miss = vec3_add_scaled(miss, steps_between(before, last), -wait / gap);
        twist = vec3_add_scaled(twist, rough_turn(before, last), -wait / gap);
        steps = float_min(vec3_length(miss), vec3_length(vec3_add_scaled(miss, fall, -wait * (wait + gap) / 2)));
    }
    const float swing = float_min(vec3_length(twist), 1) * blueprint_radius(&known->subject->blueprint) / 2;
    return float_min(steps * (float)captures->grid->position_step + swing, MOST_METRES);
}

static float score_of(const urgency_context *self, const track *known, const span *of) {
    const known_snapshots got = known_snapshots_of(self, of);
    float error = pose_error(self, known, got);
    if (known->detailed > got.last)
        error += visibility_distance_square(self->interest, known->subject) < NEAR_METRES * NEAR_METRES
                     ? NEAR_DETAILS_METRES
                     : DETAILS_METRES;
    return weight_of(self, known->subject) * (error + LEAST_METRES) * (float)(self->capture_log->current - got.last);
}

range_urgency urgency_of_range(const urgency_context *self, uint32_t first, uint32_t end) {
    ASSERT(first <= end && end - first <= URGENCY_MAX_ORDINALS);
    const capture_log *captures = self->capture_log;
    const span *of = acks_find(self->acks, first), *spans_end = self->acks->spans.items + self->acks->spans.count;
    const bool is_recent = acks_previous(self->acks, first, end) + CAPTURE_LOG_DEPTH > captures->current;
    bitset_walk walk;
    bitset_walk_begin(&walk, &self->spawns->spawned, is_recent ? &captures->warm.members : NULL, first, end);
    if (!bitset_walk_next(&walk)) return (range_urgency){0};

    const track *tracks[URGENCY_MAX_ORDINALS];
    const span *spans[URGENCY_MAX_ORDINALS];
    uint32_t count = 0;
    range_urgency found = {0};
    for (uint32_t i = 0; i < walk.count; i++) {
        const uint32_t ordinal = walk.ordinals[i];
        const track *known = &captures->tracks.items[ordinal];
        while (of + 1 < spans_end && of[1].first <= ordinal) of++;
        const bool is_entry = known->changed > known_until(of->newest, captures->current);
        if (!is_entry && (known->moved <= span_previous(of) || known->moved == known->since)) continue;
        found.entries += is_entry;
        if (bitset_has(self->predicted, ordinal)) {
            found.score += LEAST_METRES * (float)(captures->current - of->sent);
            continue;
        }
        tracks[count] = known;
        spans[count++] = of;
    }
    const uint32_t stride = (count + SAMPLED_ENTITIES - 1) / SAMPLED_ENTITIES;
    for (uint32_t i = stride ? (uint32_t)(hash_scramble(captures->current) % stride) : 0; i < count; i += stride)
        found.score += (float)stride * score_of(self, tracks[i], spans[i]);
    return found;
}
