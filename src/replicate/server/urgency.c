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

static bool is_avatar(const entity *subject) { return record_core_bits(subject->state) & CORE_AVATAR; }

/* An entity that has long been unchanged keeps its bit, which moves no cut while it rests. */
bool key_entities_update(key_entities *self, const capture_log *captures) {
    if (!bitset_grow(captures->allocator, &self->ordinals, capture_log_words(captures))) return false;
    for (uint32_t word = 0; word < capture_log_words(captures); word++) {
        const uint64_t hot = captures->hot.members.items[word];
        self->ordinals.items[word] = (self->ordinals.items[word] & ~hot) | (captures->prominent.items[word] & hot);
    }
    return true;
}

urgency_context urgency_begin(const send_scratch *scratch, const spawn_stream *spawns, const visibility *interest,
                              const ack_table *acks, snapshot_number newest_acked, const bitset *predicted,
                              sample_cache *samples) {
    urgency_context self = {.capture_log = scratch->capture_log,
                            .codec = scratch->codec,
                            .spawns = spawns,
                            .interest = interest,
                            .samples = samples,
                            .next_span = acks->spans.items,
                            .spans_end = acks->spans.items + acks->spans.count,
                            .newest_acked = newest_acked,
                            .predicted = predicted};
    const uint64_t turn = hash_scramble(scratch->capture_log->current);
    for (unsigned stride = 1; stride <= MAX_STRIDE; stride++) self.offsets[stride] = (uint8_t)(turn % stride);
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

static inline rtk_quat rough_rotation(const coded_pose *pose) {
    const uint32_t *pairs = pose->quaternion;
    const rtk_quat parts = {(int16_t)pairs[0], (int16_t)(pairs[0] >> 16), (int16_t)pairs[1], (int16_t)(pairs[1] >> 16)};
    return quat_scale(parts, 1.0f / QUATERNION_ONE);
}

/* Near the rotation vector, for turns that are not large. */
static inline rtk_vec3 rough_turn(const coded_pose *from, const coded_pose *to) {
    const rtk_quat turn = quat_mul(rough_rotation(to), quat_inverse(rough_rotation(from)));
    return vec3_scale(vec3(turn.x, turn.y, turn.z), turn.w < 0 ? -2 : 2);
}

/* How far the entity is from where its last two records lead: straight on, or falling, whichever is nearer. */
static float pose_error(const urgency_context *self, const track *known, float radius, known_snapshots got) {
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
    const float swing = float_min(vec3_length(twist), 1) * radius / 2;
    return float_min(steps * (float)self->codec->grid.position_step + swing, MOST_METRES);
}

/* Fills in a sample from its key. The entities are fetched first, since each is likely to be cold. */
static void take_sample(const urgency_context *self, sample *taken) {
    const track *tracks[SAMPLED_ENTITIES];
    uint32_t count = 0;
    for (uint32_t bits = taken->members; bits; bits &= bits - 1) {
        const track *known = &self->capture_log->tracks.items[taken->first + (uint32_t)__builtin_ctz(bits)];
        __builtin_prefetch(&known->subject->state);
        __builtin_prefetch(&known->subject->priority);
        __builtin_prefetch(&known->subject->blueprint.def.shape);
        __builtin_prefetch(track_pose_at(known, taken->got.last));
        __builtin_prefetch(track_pose_at(known, taken->got.before));
        tracks[count++] = known;
    }
    unsigned avatars = 0, detailed = 0, extended = 0;
    for (uint32_t i = 0; i < count; i++) {
        const entity *subject = tracks[i]->subject;
        const float radius = blueprint_radius(&subject->blueprint), reach = REACH_METRES + radius;
        taken->error[i] = pose_error(self, tracks[i], radius, taken->got);
        taken->priority[i] = subject->priority;
        taken->reach_square[i] = reach * reach;
        taken->x[i] = subject->state->motion.position.x;
        taken->y[i] = subject->state->motion.position.y;
        taken->z[i] = subject->state->motion.position.z;
        avatars |= (unsigned)is_avatar(subject) << i;
        detailed |= (unsigned)(tracks[i]->detailed > taken->got.last) << i;
        extended |= (unsigned)!interest_index_is_point(self->interest->interest_index, subject) << i;
    }
    taken->count = (uint8_t)count;
    taken->avatars = (uint8_t)avatars;
    taken->detailed = (uint8_t)detailed;
    taken->extended = (uint8_t)extended;
}

static const sample *sample_of(const urgency_context *self, uint32_t first, uint32_t members, known_snapshots got) {
    const snapshot_number current = self->capture_log->current;
    const uint64_t key = (uint64_t)members << 32 ^ first ^ (current - got.last) << 20 ^ (current - got.before) << 26;
    sample_cache *cache = self->samples;
    if (cache->number != current || cache->count == KEPT_SAMPLES) {
        memset(cache->places, 0, sizeof cache->places);
        cache->number = current;
        cache->count = 0;
    }
    size_t at = hash_scramble(key) % COUNT_OF(cache->places);
    for (; cache->places[at]; at = (at + 1) % COUNT_OF(cache->places)) {
        const sample *kept = &cache->kept[cache->places[at] - 1];
        if (kept->first == first && kept->members == members && kept->got.last == got.last &&
            kept->got.before == got.before)
            return kept;
    }
    sample *kept = &cache->kept[cache->count++];
    cache->places[at] = (uint16_t)cache->count;
    kept->got = got;
    kept->first = first;
    kept->members = members;
    take_sample(self, kept);
    return kept;
}

static float square_from(const sample *taken, unsigned i, rtk_vec3 point) {
    const rtk_vec3 apart = vec3_sub(vec3(taken->x[i], taken->y[i], taken->z[i]), point);
    return vec3_dot(apart, apart);
}

/* The loops in these two go over a sample's spare items as well, which lets them run on vectors. */
static void measure_sample(const urgency_context *self, const sample *taken, float squares[SAMPLED_ENTITIES]) {
    const rtk_vec3 centre = self->interest->centre;
    for (unsigned i = 0; i < SAMPLED_ENTITIES; i++) squares[i] = square_from(taken, i, centre);
    uint32_t members = taken->members;
    for (unsigned i = 0; taken->extended >> i; i++, members &= members - 1) {
        const track *known = &self->capture_log->tracks.items[taken->first + (uint32_t)__builtin_ctz(members)];
        if (taken->extended >> i & 1) squares[i] = visibility_distance_square(self->interest, known->subject);
    }
}

/* Adds what each item is worth to this client, for the `stride` entities that it stands for. */
static float add_scores(const urgency_context *self, const sample *taken, float stride, float sum) {
    float squares[SAMPLED_ENTITIES] = {0}, roles[SAMPLED_ENTITIES], errors[SAMPLED_ENTITIES], scores[SAMPLED_ENTITIES];
    if (self->interest->has_centre) measure_sample(self, taken, squares);
    for (unsigned i = 0; i < SAMPLED_ENTITIES; i++) roles[i] = 1, errors[i] = taken->error[i];
    for (uint32_t player = 0; player < self->player_count; player++)
        for (unsigned i = 0; i < SAMPLED_ENTITIES; i++)
            roles[i] =
                square_from(taken, i, self->players[player]) < taken->reach_square[i] ? REACHED_WEIGHT : roles[i];
    for (unsigned i = 0; (taken->avatars | taken->detailed) >> i; i++) {
        if (taken->avatars >> i & 1) roles[i] = AVATAR_WEIGHT;
        if (taken->detailed >> i & 1)
            errors[i] += squares[i] < NEAR_METRES * NEAR_METRES ? NEAR_DETAILS_METRES : DETAILS_METRES;
    }
    const float waited = (float)(self->capture_log->current - taken->got.last);
    for (unsigned i = 0; i < SAMPLED_ENTITIES; i++) {
        const float weight = taken->priority[i] * roles[i] / (1 + sqrtf(squares[i]) / HALF_WEIGHT_METRES);
        scores[i] = stride * (float_clamp(weight, LEAST_WEIGHT, MOST_WEIGHT) * (errors[i] + LEAST_METRES) * waited);
    }
    for (unsigned i = 0; i < taken->count; i++) sum += scores[i];
    return sum;
}

/* A range's masks have a bit for each ordinal of its block, which starts at `base`. */
static uint32_t block_of(const bitset *set, uint32_t base) { return (uint32_t)(set->items[base / 64] >> base % 64); }
static uint32_t bits_below(uint32_t count) { return (uint32_t)(((uint64_t)1 << count) - 1); }

/* Of the entities that one span covers, those of which the client lacks a change or a stop. It counts the first kind.
 * What has just changed is lacking whatever the acks say. */
static uint32_t find_lacking(const urgency_context *self, const span *of, uint32_t base, uint32_t held,
                             uint32_t *entries) {
    const capture_log *captures = self->capture_log;
    uint32_t lacking = held & block_of(&captures->fresh, base);
    *entries += count_bits(lacking);
    for (uint32_t bits = held & ~lacking; bits; bits &= bits - 1) {
        const unsigned bit = (unsigned)__builtin_ctz(bits);
        const track *known = &captures->tracks.items[base + bit];
        const bool is_entry = known->changed > known_until(of->newest, captures->current);
        *entries += is_entry;
        lacking |= (uint32_t)(is_entry || (known->moved > span_previous(of) && known->moved != known->since)) << bit;
    }
    return lacking;
}

/* Every `stride`th of the set bits, from the one at `offset`. */
static uint32_t thin_out(uint32_t bits, uint32_t stride, uint32_t offset) {
    static const uint32_t COMBS[MAX_STRIDE + 1] = {0, UINT32_MAX, 0x55555555, 0x49249249, 0x11111111};
    if (stride == 1) return bits;
    const unsigned lowest = (unsigned)__builtin_ctz(bits);
    const uint32_t run = bits >> lowest;
    if ((run & (run + 1)) == 0) return bits & COMBS[stride] << offset << lowest;
    uint32_t kept = 0;
    for (uint32_t comb = COMBS[stride] << offset; bits; bits &= bits - 1, comb >>= 1)
        kept |= bits & (0 - bits) & (0 - (comb & 1));
    return kept;
}

range_urgency urgency_of_range(urgency_context *self, uint32_t first, uint32_t end) {
    const capture_log *captures = self->capture_log;
    const uint32_t base = first - first % URGENCY_BLOCK;
    ASSERT(first < end && end <= base + URGENCY_BLOCK && self->next_span->first <= first);
    while (self->next_span + 1 < self->spans_end && self->next_span[1].first <= first) self->next_span++;
    const span *spans = self->next_span;

    range_urgency found = {.stalest = first, .sent = spans->sent};
    uint32_t covered[URGENCY_BLOCK], count = 0;
    bool is_recent = true;
    for (uint32_t from = first; from < end; count++) {
        const span *of = &spans[count];
        const uint32_t to = of + 1 < self->spans_end && of[1].first < end ? of[1].first : end;
        covered[count] = bits_below(to - base) & ~bits_below(from - base);
        is_recent &= span_previous(of) + CAPTURE_LOG_DEPTH > captures->current;
        if (of->sent < found.sent) found.sent = of->sent, found.stalest = from;
        from = to;
    }

    const uint32_t predicted = block_of(self->predicted, base);
    const uint32_t held =
        block_of(&self->spawns->spawned, base) & (is_recent ? block_of(&captures->warm.members, base) : UINT32_MAX);
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t lacking = find_lacking(self, &spans[i], base, held & covered[i], &found.entries);
        for (uint32_t bits = lacking & predicted; bits; bits &= bits - 1)
            found.score += LEAST_METRES * (float)(captures->current - spans[i].sent);
        wanted |= lacking & ~predicted;
    }
    if (!wanted) return found;

    const uint32_t stride = (count_bits(wanted) + SAMPLED_ENTITIES - 1) / SAMPLED_ENTITIES;
    const uint32_t sampled = thin_out(wanted, stride, self->offsets[stride]);
    for (uint32_t i = 0; i < count; i++) {
        if (!(sampled & covered[i])) continue;
        const sample *taken = sample_of(self, base, sampled & covered[i], known_snapshots_of(self, &spans[i]));
        found.score = add_scores(self, taken, (float)stride, found.score);
    }
    return found;
}
