/* Which entities have each of the game's components, so that an iterator needn't visit the rest.
 *
 * It is a bit for each ordinal of each range, which keeps the order of rtk_entities and makes a change cost nothing to
 * speak of. A bit is set when an entity gains the component, and cleared only when a search finds it wrong. */
#ifndef WORLD_HOLDERS_H
#define WORLD_HOLDERS_H

#include "base/memory.h"
#include "world/ref.h"
#include "world/slot_set.h"

typedef ARRAY(uint64_t) ordinal_bits;

typedef struct holders {
    ordinal_bits bits[RTK_MAX_COMPONENTS][RANGE_COUNT];
} holders;

/* `game_mask` is as in a record. False when memory runs out. */
bool holders_add(holders *self, const rtk_allocator *allocator, entity_ref ref, uint64_t game_mask);
void holders_remove(const holders *self, unsigned slot, ref_range range, uint32_t ordinal);
/* The first ordinal, from `from` on, that may have the component; or REF_MAX_ORDINALS. */
uint32_t holders_next(const holders *self, unsigned slot, ref_range range, uint32_t from);
void holders_free(holders *self, const rtk_allocator *allocator);

#endif
