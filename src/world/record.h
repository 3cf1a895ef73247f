/* One entity's whole simulated state as plain data: what history keeps, snapshots carry and rollback compares. */
#ifndef WORLD_RECORD_H
#define WORLD_RECORD_H

#include "retick/entity.h"
#include "world/schema.h"

/* As a kinematic body's `rest_ticks`: its velocity comes from being moved, and ends when it is left alone. */
enum { REST_IMPLIED_VELOCITY = 1 };

/* How much of a received record's motion is known. */
typedef enum record_detail {
    DETAIL_EXACT,    /* On the simulation's grid, with velocities and `rest_ticks`. Every live record is. */
    DETAIL_FORECAST, /* Pose and velocities, at the wire's precision. */
    DETAIL_POSE      /* Pose at the wire's precision; velocities are zero. */
} record_detail;

/* The motion, then the components as 32-bit words. Being plain data with no pointers, it is copied, compared and coded
 * without knowing what the game's components mean. Its size varies, so one on the stack is a record_buffer. */
typedef struct record {
    rtk_motion motion;   /* In world space. Constant while the entity has a parent, or no place. */
    uint8_t detail;      /* record_detail */
    bool asleep;         /* Then its velocities are zero. Anything but a dynamic body is asleep when they are. */
    uint16_t rest_ticks; /* How long a dynamic body has been slow enough to sleep; or REST_IMPLIED_VELOCITY. */
    /* The ref of the body that it rides on or is held by. A server finds it for drawing alone: no tick reads it, and
     * it is never compared. */
    uint32_t carrier;
    uint16_t word_count;
    /* Its components; see record_slots. As a slot_set they would be padded, and a plain body's record would outgrow
     * its block of 96 bytes. SLOT_CORE is always there. */
    uint16_t builtin_mask;
    uint64_t game_mask;
    int32_t words[]; /* Those components' words, in the order of their slots. */
} record;

/* Room for any record, on the stack. */
typedef union record_buffer {
    record record;
    uint8_t room[sizeof(record) + RECORD_MAX_WORDS * sizeof(int32_t)];
} record_buffer;

static inline size_t record_size(const record *self) { return sizeof *self + self->word_count * sizeof(int32_t); }
static inline void record_copy(record *to, const record *from) { memmove(to, from, record_size(from)); }
static inline int32_t record_teleports(const record *self) { return self->words[CORE_TELEPORTS]; }
static inline slot_set record_slots(const record *self) { return (slot_set){self->builtin_mask, self->game_mask}; }
static inline bool record_has(const record *self, unsigned slot) { return slots_have(record_slots(self), slot); }
/* The caller fills in the words. */
static inline void record_set_slots(record *self, slot_set slots, uint32_t word_count) {
    self->builtin_mask = slots.builtin;
    self->game_mask = slots.game;
    self->word_count = (uint16_t)word_count;
}

static inline int32_t record_core_bits(const record *self) { return self->words[CORE_BITS]; }
static inline rtk_client_id record_owner(const record *self) { return (rtk_client_id)self->words[CORE_OWNER]; }
static inline uint32_t record_room(const record *self) { return (uint32_t)self->words[CORE_ROOM]; }
static inline rtk_body_type record_body_type(const record *self) {
    return (rtk_body_type)(record_core_bits(self) & CORE_BODY_MASK);
}
static inline rtk_view record_view(const record *self) {
    return (rtk_view)((record_core_bits(self) & CORE_VIEW_MASK) >> CORE_VIEW_SHIFT);
}
/* A term is one spell of simulation by one owner. Its number tells that owner's states from an earlier one's. */
static inline uint32_t record_term(const record *self) { return (uint32_t)record_core_bits(self) >> CORE_TERM_SHIFT; }
static inline void record_begin_term(record *self) {
    const uint32_t next = (record_term(self) + 1) << CORE_TERM_SHIFT & CORE_TERM_MASK;
    self->words[CORE_BITS] = (record_core_bits(self) & ~CORE_TERM_MASK) | (int32_t)next;
}
static inline bool record_is_owner_simulated(const record *self) {
    return record_core_bits(self) & CORE_OWNER_SIMULATES && record_owner(self);
}
/* Whether it is a kinematic or dynamic body in its own right: enabled, and with no parent. */
static inline bool record_is_moving_body(const record *self) {
    return record_body_type(self) >= RTK_BODY_KINEMATIC && !(record_core_bits(self) & CORE_DISABLED) &&
           !record_has(self, SLOT_PARENT);
}

/* The detail at which shared chunks carry the record. Sleeping `auto` bodies go exactly, so that prediction can wake
 * them; so do static ones, which predicted bodies rest on. */
static inline record_detail record_shared_detail(const record *self) {
    const rtk_view view = record_view(self);
    if (view == RTK_VIEW_FORECAST) return DETAIL_FORECAST;
    if (record_core_bits(self) & CORE_NO_SYNC_ROTATION) return DETAIL_POSE;
    return view == RTK_VIEW_AUTO && self->asleep && record_body_type(self) != RTK_BODY_NONE ? DETAIL_EXACT
                                                                                            : DETAIL_POSE;
}

/* At rest at the origin, with SLOT_CORE alone, zeroed. */
void record_init(record *self);
/* A component's words, or null when the record lacks it. */
const int32_t *record_words(const record *self, const rtk_schema *schema, unsigned slot);
/* The same for writing, adding the component zeroed if need be. The caller provides the room. */
int32_t *record_add(record *self, const rtk_schema *schema, unsigned slot);
void record_remove(record *self, const rtk_schema *schema, unsigned slot);
bool record_words_equal(const record *a, const record *b);
bool record_motion_equal(const record *a, const record *b);
bool record_equal(const record *a, const record *b);

/* Copies a built-in component into its struct; false, leaving that alone, when the record lacks it. */
bool record_read(const record *self, const rtk_schema *schema, unsigned slot, void *state);
void record_write(record *self, const rtk_schema *schema, unsigned slot, const void *state);
rtk_vec3 record_scale(const record *self, const rtk_schema *schema);
void record_set_scale(record *self, const rtk_schema *schema, rtk_vec3 scale);
/* The transform relative to the parent, or to the world when there is none. */
rtk_transform record_local(const record *self, const rtk_schema *schema);
uint32_t record_parent(const record *self, const rtk_schema *schema);

typedef enum audience {
    AUDIENCE_SHARED,    /* Any client that can see the entity. */
    AUDIENCE_PREDICTOR, /* A client that predicts it: adds the input. */
    AUDIENCE_OWNER      /* Its owner: adds the owner-only fields as well. */
} audience;

/* Copies what an audience may know. Components that it doesn't get are dropped; such fields, and those sent once,
 * are zeroed. `to` has room for `from`. */
void record_for_audience(record *to, const record *from, const rtk_schema *schema, audience who);

/* Whether a record from the wire is safe to use: known slots, the right count, finite values, enums in range. */
bool record_is_valid(const record *self, const rtk_schema *schema);

#endif
