/* The hash of a world. It goes by names and values, so it stays the same when a component or a field is added
 * that the game doesn't use, or when their order changes. */
#include "base/hash.h"
#include "retick/stats.h"
#include "world/state.h"

static uint64_t hash_component(const component *kind, const int32_t *words) {
    const uint64_t named = hash_bytes(0, kind->name, strlen(kind->name));
    uint64_t sum = named;
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        uint64_t hash = hash_bytes(named, each->name, strlen(each->name));
        bool is_zero = true;
        for (uint32_t at = each->first_word; at < each->first_word + each->word_count; at++) {
            hash = hash_mix(hash, (uint32_t)words[at]);
            is_zero &= words[at] == 0;
        }
        if (!is_zero) sum += hash;
    }
    return sum;
}

static uint64_t hash_record(uint64_t hash, const record *state, const rtk_schema *schema) {
    float numbers[sizeof(rtk_motion) / sizeof(float)];
    memcpy(numbers, &state->motion, sizeof numbers);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) hash = hash_mix(hash, numbers[i] == 0 ? 0 : float_bits(numbers[i]));
    uint64_t sum = 0;
    /* The input is how the state came about, not part of it. */
    for (slot_set slots = slots_except(record_slots(state), slots_only(SLOT_INPUT)); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        sum += hash_component(kind, record_words(state, schema, kind->slot));
    }
    return hash_mix(hash_mix(hash, sum), (uint64_t)state->rest_ticks << 1 | state->asleep);
}

uint64_t rtk_state_hash(const rtk_world *world) {
    uint64_t hash = 0;
    for (uint32_t ordinal = 0; ordinal < world->refs[RANGE_NETWORK].count; ordinal++) {
        const entity *subject = world_networked(world, ordinal);
        if (subject && entity_exists(subject))
            hash = hash_record(hash_mix(hash, subject->ref), subject->state, world->schema);
    }
    return hash;
}
