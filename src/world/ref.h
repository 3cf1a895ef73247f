/* The 32-bit name of an entity in component words and on the wire: its range, generation and ordinal. */
#ifndef WORLD_REF_H
#define WORLD_REF_H

#include "retick/physics.h"

typedef uint32_t entity_ref; /* Zero is null. */

typedef enum ref_range {
    RANGE_NETWORK,      /* Networked. The server gives out the ordinals, densely; a scene's come first, in order. */
    RANGE_SCENE,        /* A scene's other entities, of which each peer has its own copy. */
    RANGE_SERVER_LOCAL, /* Known to the server alone. */
    RANGE_CLIENT_LOCAL, /* Known to one client alone, as a predicted spawn is until it is matched. */
    RANGE_COUNT
} ref_range;

enum { REF_ORDINAL_BITS = 20, REF_MAX_ORDINALS = 1 << REF_ORDINAL_BITS, REF_MAX_GENERATION = 1023 };
/* Stands for an entity that is gone for good. It isn't null, which as a joint's end is the world. */
enum { REF_GONE = RANGE_SCENE << 30 };
/* Stands, on the wire and on a client, for any entity that the client may not see. No entity has generation 0. */
enum { REF_HIDDEN = 1 };

/* Generations run from 1. An ordinal isn't reused for several seconds, so one can't come round while in flight. */
static inline entity_ref ref_make(ref_range range, uint32_t ordinal, uint32_t generation) {
    return (uint32_t)range << 30 | generation << REF_ORDINAL_BITS | ordinal;
}
static inline uint32_t ref_next_generation(uint32_t generation) { return generation % REF_MAX_GENERATION + 1; }
static inline ref_range ref_range_of(entity_ref ref) { return (ref_range)(ref >> 30); }
static inline uint32_t ref_ordinal(entity_ref ref) { return ref & (REF_MAX_ORDINALS - 1); }
static inline uint32_t ref_generation(entity_ref ref) { return ref >> REF_ORDINAL_BITS & REF_MAX_GENERATION; }

/* The ranges are interleaved, so that ids stay small. A peer has only one of the two local ranges. */
static inline rtk_body_id ref_body_id(entity_ref ref) {
    const uint32_t range = ref_range_of(ref) < RANGE_SERVER_LOCAL ? ref_range_of(ref) : RANGE_SERVER_LOCAL;
    return 3 * ref_ordinal(ref) + range + 1;
}

#endif
