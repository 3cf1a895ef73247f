/* What the two sides agree on about packets and messages; docs/wire/snapshots.md describes the format. */
#ifndef REPLICATE_WIRE_H
#define REPLICATE_WIRE_H

#include "base/fetch.h"
#include "base/vector.h"
#include "codec/motion.h"
#include "replicate/def.h"

enum {
    WIRE_TICK_BITS = 15, /* A packet starts with these, below a bit that says "the predicted set is empty". */
    WIRE_ORDINAL_END = REF_MAX_ORDINALS,
    CHUNK_MAX_BYTES = 1040,
    CHUNK_MAX_ENTRIES = 400,
    SET_FRAGMENT_BYTES = 1000,
    SET_MAX_FRAGMENTS = 256,
    SPAWNS_MAX_ENTRIES = 64,
    /* Room for one entity with the largest record, however badly it codes. */
    ENTRY_MAX_BYTES = 8 * RECORD_MAX_WORDS + 512
};

/* Items follow the tick, each after a varint of twice its size plus its kind. */
typedef enum item_kind { ITEM_CHUNK, ITEM_SET_FRAGMENT } item_kind;

/* The first byte of a reliable message. */
typedef enum message_kind { WIRE_MESH, WIRE_DESPAWNS, WIRE_SPAWNS, WIRE_CHUNK, WIRE_ROOM, WIRE_SET } message_kind;

static inline void codec_init_for(codec *self, const replicate_def *def, const rtk_world *world) {
    codec_init(self, (double)def->position_step, (double)def->rotation_error_deg * PI / 180, def->gravity,
               world->tick_rate);
}

static inline void replicate_bytes_add(replicate_bytes *to, const replicate_bytes *more, const rtk_schema *schema) {
    to->framing += more->framing;
    to->motion += more->motion;
    for (slot_set slots = schema->known_slots; slots_any(slots);) {
        const unsigned slot = slots_take_first(&slots);
        to->slots[slot] += more->slots[slot];
    }
}

#endif
