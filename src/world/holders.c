/* Which entities have each of the game's components. */
#include "world/holders.h"

bool holders_add(holders *self, const rtk_allocator *allocator, entity_ref ref, uint64_t game_mask) {
    const uint32_t word = ref_ordinal(ref) / 64;
    for (uint64_t left = game_mask; left; left &= left - 1) {
        ordinal_bits *bits = &self->bits[__builtin_ctzll(left)][ref_range_of(ref)];
        if (!array_extend(allocator, bits, (size_t)word + 1)) return false;
        bits->items[word] |= (uint64_t)1 << ref_ordinal(ref) % 64;
    }
    return true;
}

void holders_remove(const holders *self, unsigned slot, ref_range range, uint32_t ordinal) {
    self->bits[slot - SLOT_FIRST_GAME][range].items[ordinal / 64] &= ~((uint64_t)1 << ordinal % 64);
}

uint32_t holders_next(const holders *self, unsigned slot, ref_range range, uint32_t from) {
    const ordinal_bits *bits = &self->bits[slot - SLOT_FIRST_GAME][range];
    uint64_t wanted = UINT64_MAX << from % 64;
    for (uint32_t word = from / 64; word < bits->count; word++, wanted = UINT64_MAX)
        if (bits->items[word] & wanted) return word * 64 + (uint32_t)__builtin_ctzll(bits->items[word] & wanted);
    return REF_MAX_ORDINALS;
}

void holders_free(holders *self, const rtk_allocator *allocator) {
    for (size_t slot = 0; slot < COUNT_OF(self->bits); slot++)
        for (int range = 0; range < RANGE_COUNT; range++) array_free(allocator, &self->bits[slot][range]);
}
