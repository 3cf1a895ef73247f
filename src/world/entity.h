/* One entity. Its address is stable, and it outlives its despawn until no rollback or snapshot can need it. */
#ifndef WORLD_ENTITY_H
#define WORLD_ENTITY_H

#include "base/assert.h"
#include "world/blueprint.h"
#include "world/ref.h"
#include "world/timeline.h"

#define TICK_NEVER UINT64_MAX

/* Where an entity is in its life. A rollback can undo a spawn or a despawn, and a client hears of an entity before it
 * shows it, so there is more to say than whether it exists. Only life.c changes this.
 *
 *     VACANT --> ABSENT <--------> PRESENT          and for a client's copy of a networked scene entity:
 *        ^        ^   ^
 *        |        |   '----------> UNDONE           ABSENT --> UNCONFIRMED_ABSENT <--> UNCONFIRMED_PRESENT
 *        |        v
 *        '---- RELEASED                             each of which the server's word makes ABSENT or PRESENT
 *
 * A replay may take a released entity through UNDONE and PRESENT once more. Its `free_at` stands meanwhile, and it
 * goes back to RELEASED where another would become ABSENT. Any state that doesn't exist can be released. */
typedef enum entity_life {
    LIFE_VACANT,             /* The slot holds no entity. */
    LIFE_RELEASED,           /* Gone. Its slot is freed at `free_at`, unless a rollback or the server brings it back. */
    LIFE_UNDONE,             /* Only in a replay, which went back past its spawn and may repeat that. */
    LIFE_ABSENT,             /* Not shown yet, or despawned by a prediction that may be wrong. */
    LIFE_UNCONFIRMED_ABSENT, /* The server has said nothing of it for so long that the client hides it. */
    LIFE_UNCONFIRMED_PRESENT, /* It stands where the scene put it, without a body, until the server speaks of it. */
    LIFE_PRESENT              /* The game sees it. */
} entity_life;

/* How this peer moves the entity. Only a client's networked entities change theirs, and only through life.c. */
typedef enum entity_control {
    CONTROL_OWN,       /* A server's entity, or a client's local-only one: stepped, and not rolled back by snapshots. */
    CONTROL_PREDICTED, /* In the predicted set, woken by prediction, or a predicted spawn. */
    CONTROL_SLEEPER,   /* A sleeping `auto` body, held exactly, which prediction may wake. */
    CONTROL_FOLLOWER,  /* It follows the records received. */
    CONTROL_FORECAST   /* Stepped, and steered toward the records received. */
} entity_control;

/* Each of these lists holds the entities that changed since its one reader last emptied it. */
typedef enum change_list { CHANGES_HISTORY, CHANGES_PHYSICS, CHANGES_WIRE, CHANGE_LISTS } change_list;

/* What changed: bits of `entity.changes[list]`. */
enum {
    CHANGED_MOTION = 1,  /* The motion, sleep or rest ticks. */
    CHANGED_WORDS = 2,   /* A component; so also the owner, view or parent. */
    CHANGED_LIFE = 4,    /* It began or ceased to exist. */
    CHANGED_BODY = 8,    /* The backend's body or joint may have to be made anew. */
    CHANGED_SCOPE = 16,  /* Its room or priority. */
    CHANGED_SUPPORT = 32 /* The game took it from under whatever sleeps on it. */
};

/* What the game wrote between ticks. That is a jump, so drawing doesn't ease toward it. */
enum { UNEASED_POSITION = 1, UNEASED_ROTATION = 2, UNEASED_SCALE = 4 };

/* What a spawn inside a tick is known by, on every peer and in every replay. */
typedef struct spawn_key {
    entity_ref spawner;
    uint32_t ordinal; /* Among that spawner's spawns of that name in the tick, from 1; 0 for a spawn outside a tick. */
} spawn_key;

/* It has three names. The game holds its `handle`, records and the wire hold its `ref`, and the backend has an id made
 * from that. Its state through time is `state` now, `history` before, and on a client `received`. */
typedef struct entity {
    /* A tick reads these of every awake body. They fill one cache line. */
    rtk_entity handle;
    record *state;    /* The live, simulated state. */
    timeline history; /* What this peer simulated. */
    struct entity *first_child;
    uint32_t index; /* Of the handle. Layers above keep their own arrays by it. */
    entity_ref ref; /* Null once its ordinal is given up. */
    uint8_t changes[CHANGE_LISTS];
    uint8_t life;    /* entity_life */
    uint8_t control; /* entity_control */
    bool networked;
    bool from_scene;
    uint16_t rosters;       /* A bit for each roster that holds it. */
    uint32_t word_capacity; /* Of `state`. */

    entity_ref alias;     /* The ref that a predicted spawn had before it was matched. */
    rtk_tick born, died;  /* It exists at the ticks from `born` up to, but not including, `died`. */
    rtk_tick server_died; /* On a client, `died` as the server told it, which no rollback undoes. */
    uint64_t free_at;     /* The world's age from which its slot may be freed; TICK_NEVER until it is released. */
    spawn_key key;
    timeline received;   /* What the server sent in shared chunks. */
    rtk_tick stopped_at; /* The tick of a received record at which the entity is known to have stopped. */

    struct entity *parent, *next_sibling; /* With `first_child`: as SLOT_PARENT says, among entities that exist. */
    bool is_built_in; /* It was spawned on its parent, or on another built-in part of the same whole, and never left. */
    bool is_with_whole;                      /* It is a part, in its whole's list; see parts.h. */
    uint8_t part_number;                     /* In its prefab, from 1; 0 when it is no part. */
    entity_ref whole;                        /* Of a part. */
    struct entity *next_part;                /* Of a whole, the first. */
    struct entity *next_named, **named_from; /* The chain of its name's bucket. */
    rtk_tick uneased_tick; /* After which the `uneased` properties were written from outside a tick. */
    uint8_t uneased;
    float priority;
    uint32_t placings; /* How often a scene has put it in place, which makes it anew under the same handle. */
    uint64_t user_data;
    uint64_t serial;     /* Orders the moments at which entities began to exist. */
    uint64_t random_run; /* The run of a tick that `random_count` counts in. */
    uint32_t random_count;
    uint32_t stream;             /* Names the random stream of a spawn inside a tick. */
    entity_ref handled_by;       /* The step's actor when the game last wrote to it while it slept, */
    rtk_tick handled_tick;       /* and when. Only drawing reads them. */
    uint32_t input_place;        /* Among the world's input copies. */
    uint64_t stamp;              /* Scratch: see fresh_stamp. */
    struct overrides *overrides; /* Null until the game changes something of its blueprint. */
    blueprint blueprint;         /* As it is now; see overrides.h. */
} entity;
_Static_assert(offsetof(entity, alias) <= CACHE_LINE_BYTES, "what a tick reads of an entity is in one cache line");

/* Whether the game sees it now. */
static inline bool entity_exists(const entity *self) { return self->life >= LIFE_UNCONFIRMED_PRESENT; }
static inline bool entity_is_unconfirmed(const entity *self) {
    return self->life == LIFE_UNCONFIRMED_ABSENT || self->life == LIFE_UNCONFIRMED_PRESENT;
}
/* A client's predicted spawn that the server's has not taken over. */
static inline bool entity_is_unmatched(const entity *self) {
    return self->networked && ref_range_of(self->ref) == RANGE_CLIENT_LOCAL;
}

#endif
