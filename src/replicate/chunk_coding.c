/* A chunk's bytes, in one range-coded stream: range, ages, ordinals, depths, poses, details. */
#include "replicate/chunk_coding.h"

static uint32_t baseline_count(const chunk *self) {
    uint32_t count = 0;
    while (count < MAX_BASELINES && self->ages[count]) count++;
    return count;
}

static void put_header(const chunk *self, range_encoder *coder) {
    count_put(coder, self->first);
    count_put(coder, self->end == WIRE_ORDINAL_END ? 0 : self->end - self->first);
    for (uint32_t i = 0, age = 0; i < MAX_BASELINES; age = self->ages[i++]) {
        count_put(coder, self->ages[i] ? self->ages[i] - age : 0);
        if (!self->ages[i]) break;
    }
    if (self->ages[1]) range_put_bits(coder, self->has_expected, 1);
}

static bool take_header(chunk *self, range_decoder *coder) {
    self->first = count_take(coder);
    const uint32_t length = count_take(coder);
    if (self->first >= WIRE_ORDINAL_END || length > WIRE_ORDINAL_END - self->first) return false;
    self->end = length ? self->first + length : WIRE_ORDINAL_END;
    memset(self->ages, 0, sizeof self->ages);
    for (uint32_t i = 0, age = 0; i < MAX_BASELINES; age = self->ages[i++]) {
        const uint32_t older = count_take(coder);
        if (!older) break;
        if (older > UINT32_MAX - age) return false;
        self->ages[i] = age + older;
    }
    self->has_expected = self->ages[1] && range_take_bits(coder, 1);
    return !coder->failed;
}

/* Two lists: the places among the expected of those that are missing, and the ordinals that weren't expected. The
 * latter are counted as if the expected weren't there, which closes the gaps between them. */
static void put_ordinals(const chunk *self, const codec *shared, range_encoder *coder) {
    uint32_t missing[CHUNK_MAX_ENTRIES], added[CHUNK_MAX_ENTRIES], missing_count = 0, added_count = 0, place = 0;
    const uint32_t expected_count = self->has_expected ? self->expected_count : 0;
    for (uint32_t i = 0; i < self->count; i++) {
        while (place < expected_count && self->expected[place] < self->ordinals[i]) missing[missing_count++] = place++;
        if (place < expected_count && self->expected[place] == self->ordinals[i])
            place++;
        else
            added[added_count++] = self->ordinals[i] - place;
    }
    while (place < expected_count) missing[missing_count++] = place++;
    if (expected_count) list_put(coder, &shared->tables, missing, missing_count, 0);
    list_put(coder, &shared->tables, added, added_count, self->first);
}

static bool take_ordinals(chunk *self, const codec *shared, range_decoder *coder) {
    uint32_t missing[CHUNK_MAX_ENTRIES], added[CHUNK_MAX_ENTRIES];
    const uint32_t expected_count = self->has_expected ? self->expected_count : 0;
    const uint32_t missing_count =
        expected_count ? list_take(coder, &shared->tables, missing, expected_count, 0, expected_count) : 0;
    const uint32_t room = CHUNK_MAX_ENTRIES - (expected_count - missing_count);
    const uint32_t added_count =
        list_take(coder, &shared->tables, added, room, self->first, self->end - expected_count);
    if (coder->failed) return false;
    self->count = 0;
    for (uint32_t place = 0, next_added = 0, next_missing = 0; place < expected_count || next_added < added_count;) {
        if (next_added < added_count && (place == expected_count || added[next_added] + place < self->expected[place]))
            self->ordinals[self->count++] = added[next_added++] + place;
        else if (next_missing < missing_count && missing[next_missing] == place)
            next_missing++, place++;
        else
            self->ordinals[self->count++] = self->expected[place++];
    }
    return true;
}

/* Nearly every entry has all the chunk's baselines, so only the others are listed. */
static void put_depths(const chunk *self, const codec *shared, range_encoder *coder) {
    uint32_t shallow[CHUNK_MAX_ENTRIES], count = 0;

    const uint32_t full = baseline_count(self);
    for (uint32_t i = 0; i < self->count; i++)
        if (self->jobs[i].depth != full) shallow[count++] = i;
    list_put(coder, &shared->tables, count ? shallow : NULL, count, 0);
    number_model depths = {0};
    for (uint32_t i = 0; i < count; i++) number_put(coder, &depths, self->jobs[shallow[i]].depth);
}

static bool take_depths(chunk *self, const codec *shared, range_decoder *coder) {
    uint32_t shallow[CHUNK_MAX_ENTRIES];
    const uint32_t full = baseline_count(self),
                   count = list_take(coder, &shared->tables, shallow, self->count, 0, self->count);
    for (uint32_t i = 0; i < self->count; i++) self->jobs[i].depth = full;
    number_model depths = {0};
    for (uint32_t i = 0; i < count; i++) {
        self->jobs[shallow[i]].depth = number_take(coder, &depths);
        if (self->jobs[shallow[i]].depth >= full) return false;
    }
    return !coder->failed;
}

static details_model *model_of(chunk_cost *cost, const codec *shared, const rtk_schema *schema) {
    if (!cost->has_details) details_model_init(&cost->model, &shared->tables, schema);
    cost->has_details = true;
    return &cost->model;
}

/* An entry with no baseline always has details, coded against those of the last such entry. */
void chunk_put_entries(const chunk *self, const codec *shared, const rtk_schema *schema, range_encoder *coder,
                       chunk_cost *cost) {
    const uint32_t start = range_size(coder);
    motion_put(shared, coder, self->ages, self->jobs, self->count);
    cost->motion_bytes = range_size(coder) - start;
    cost->has_details = false;

    uint32_t changed[CHUNK_MAX_ENTRIES], count = 0;
    bool any = false;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->details[i] == self->details_before[i]) continue;
        any = true;
        if (self->details_before[i]) changed[count++] = i;
    }
    list_put(coder, &shared->tables, changed, count, 0);
    const details *fresh = NULL;
    for (uint32_t i = 0; any && i < self->count; i++) {
        const details *before = self->details_before[i];
        if (self->details[i] == before) continue;
        shared_put(coder, model_of(cost, shared, schema), self->details[i], before ? before : fresh);
        if (!before) fresh = self->details[i];
    }
}

bool chunk_take_entries(chunk *self, const codec *shared, const rtk_schema *schema, range_decoder *coder,
                        const chunk_reader *reader, chunk_cost *cost) {
    coded_pose poses[CHUNK_MAX_ENTRIES];
    for (uint32_t i = 0; i < self->count; i++) self->jobs[i].pose = &poses[i];
    const uint32_t start = coder->at;
    motion_take(shared, coder, self->ages, self->jobs, self->count);
    cost->motion_bytes = coder->at - start;
    cost->has_details = false;

    uint32_t changed[CHUNK_MAX_ENTRIES], next = 0;
    const uint32_t count = list_take(coder, &shared->tables, changed, self->count, 0, self->count);
    const details *fresh = NULL;
    details_buffer decoded;
    for (uint32_t i = 0; i < self->count; i++) {
        const details *before = self->details_before[i];
        const bool listed = next < count && changed[next] == i;
        next += listed;
        if (listed || !before)
            shared_take(coder, model_of(cost, shared, schema), &decoded.details, before ? before : fresh);
        if (coder->failed) return false;
        const details *kept = reader->store(reader->user, i, &poses[i], listed || !before ? &decoded.details : before);
        if (!kept) return false;
        if (!before) fresh = kept;
    }
    return !coder->failed;
}

void chunk_put(const chunk *self, const codec *shared, const rtk_schema *schema, range_encoder *coder,
               chunk_cost *cost) {
    put_header(self, coder);
    put_ordinals(self, shared, coder);
    put_depths(self, shared, coder);
    chunk_put_entries(self, shared, schema, coder, cost);
}

bool chunk_take(chunk *self, const codec *shared, const rtk_schema *schema, range_decoder *coder,
                const chunk_reader *reader, chunk_cost *cost) {
    if (!take_header(self, coder)) return false;
    if (self->has_expected && !reader->find_expected(reader->user, self)) return false;
    if (!take_ordinals(self, shared, coder) || !take_depths(self, shared, coder)) return false;
    for (uint32_t i = 0; i < self->count; i++)
        if (!reader->find_baselines(reader->user, self, i)) return false;
    return chunk_take_entries(self, shared, schema, coder, reader, cost);
}

void chunk_tally(const chunk_cost *cost, uint32_t size, replicate_bytes *bytes) {
    const uint32_t counted = cost->motion_bytes + (cost->has_details ? details_tally(&cost->model, bytes->slots) : 0);
    bytes->motion += cost->motion_bytes;
    bytes->framing += size > counted ? size - counted : 0;
}
