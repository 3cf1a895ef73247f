/* The entities of one peer, and the lists by which the layers above learn what changed. */
#ifndef WORLD_WORLD_H
#define WORLD_WORLD_H

#include "base/error.h"
#include "retick/peer.h"
#include "world/callbacks.h"
#include "world/entity.h"
#include "world/holders.h"
#include "world/input_copies.h"
#include "world/unused.h"

typedef ARRAY(entity *) entity_list;

typedef struct freed_number {
    uint32_t number;
    uint64_t usable_at; /* An age of the world. */
} freed_number;

/* Gives out small numbers, and reuses the one freed longest ago, once it has rested. */
typedef struct number_source {
    uint32_t next, first_freed;
    ARRAY(freed_number) freed;
} number_source;

typedef struct ref_slot {
    entity *holder;
    uint32_t generation; /* The latest that was given out, or heard of. */
} ref_slot;

/* Lists that spare a layer from visiting every entity. An entity that no longer belongs stays until world_sift, so
 * readers check; its slot is not reused meanwhile. */
typedef enum roster {
    ROSTER_RECENT,      /* Its history changed within the window that can be rolled back. */
    ROSTER_MORTAL,      /* It was born or died within that window, or is a predicted spawn not yet matched. */
    ROSTER_RELEASED,    /* It is released, and not yet freed. */
    ROSTER_ORPHANS,     /* It names a parent or whole that doesn't exist here. */
    ROSTER_AWAKE,       /* It is not asleep. */
    ROSTER_DRIVEN,      /* It has a force, a move or a transform edit for the coming physics step. */
    ROSTER_JOINTS,      /* It holds a joint. */
    ROSTER_CONTROLLERS, /* It is a character or a vehicle. */
    ROSTER_WATER,       /* It is water. */
    ROSTER_SUPPLIED,    /* The game gave it input in this tick, or since the last. */
    ROSTER_MARKED,      /* Its view is RTK_VIEW_PREDICTED. */
    ROSTER_PREDICTED,   /* It is under CONTROL_PREDICTED. */
    ROSTER_LOCAL,       /* On a client: a dynamic body that is stepped, but not replayed. */
    ROSTER_FOLLOWING,   /* On a client: something received for it is still to be shown. */
    ROSTER_FADING,      /* Its drawn pose has an offset that is fading. */
    ROSTERS
} roster;

typedef struct world_def {
    const rtk_allocator *allocator;
    const rtk_logger *logger;
    const rtk_workers *workers; /* May be null. */
    const rtk_schema *schema;   /* Frozen. */
    bool authority;
    uint32_t tick_rate, max_entities;
    uint32_t history_ticks;
    /* A layer above keeps its own data by extending the world or the entity: it declares a struct whose first member is
     * the one below, as physics/state.h does. These are the sizes of the outermost two. What they add starts as zeros,
     * and the world never reads it. */
    uint32_t world_bytes, entity_bytes;
    rtk_tick first_tick;
    uint64_t seed;
    rtk_entity_hooks hooks;
    void *user;
} world_def;

/* All that one peer simulates. The world, not the physics backend, holds every entity's state, so that one piece of
 * code can record it, send it and roll it back. A world may hold very many entities that are at rest, so no layer
 * visits them all in a tick: each reads a change list or a roster. Those have room for every entity, so adding to one
 * can't fail. */
struct rtk_world {
    rtk_allocator allocator;
    rtk_logger logger;
    rtk_workers workers; /* For base/tasks.h. There is at least 1. */
    const rtk_schema *schema;
    const rtk_scene *scene;
    uint64_t scene_hash;
    rtk_entity_hooks hooks;
    void *user;
    call_stack calls;
    const char *broken_by; /* The callback that an exception left with work half done; else null. */
    bool authority;        /* It is a server's or a host's. */
    uint32_t tick_rate, max_entities, history_ticks, entity_bytes;
    float dt;
    uint64_t seed;
    rtk_client_id local_client;
    uint32_t local_room;
    /* A server knows every client's room, and a client only its own. */
    uint32_t (*room_of_client)(const rtk_world *world, rtk_client_id client);
    void (*user_data_changed)(rtk_world *world, const entity *subject); /* May be null. */

    rtk_tick tick;
    uint64_t age; /* Counts new ticks, and those that a resync skips. Unlike `tick`, it never goes back. */
    uint64_t run; /* A run is one stepping of a tick. This counts them all, replayed ones too. */
    bool in_tick, replaying;
    bool repeating;        /* The replay is the rollback check's, which must use nothing that the first run didn't. */
    bool predicts;         /* A client that is connected, and may predict spawns. */
    entity *acting;        /* The actor; see below. */
    uint32_t random_count; /* Numbers drawn from the world's own stream in this run. */
    entity_list spawned;   /* In this run of the tick. */

    pool blocks;
    pool live_records; /* Apart from the other blocks, so that a pass over the bodies reads them in one run. */
    assets assets;
    entity_list entities; /* By index; every slot ever used. */
    entity_list vacant;
    entity_list from_scene; /* In the scene's order. They keep their handles for as long as the scene is loaded. */
    entity_list networked_from_scene; /* The same by ordinal. */
    ARRAY(ref_slot) refs[RANGE_COUNT];
    number_source ordinals[RANGE_COUNT];
    uint32_t scene_generation;            /* In the refs of the scene's networked entities. */
    uint32_t live_count, networked_count; /* That exist. */
    uint32_t networked_turnover;          /* Spawns and despawns so far; it wraps. */
    uint32_t unmatched_count;             /* Predicted spawns that wait for the server's. */
    uint32_t next_to_search;              /* The index at which forget.c goes on. */
    rtk_tick parts_matched_at;            /* The earliest birth of a part that was matched lately; else 0. */
    uint64_t serial;                      /* The last number given out as an entity's `serial` or `stamp`. */
    entity_list names;                    /* Buckets, chained by `next_named`. */
    entity_list owned;                    /* Those that exist and have an owner, by owner and then ref. */
    holders holders;
    entity_list changed[CHANGE_LISTS];
    unsigned any_changes[CHANGE_LISTS]; /* At least the bits that the entities in each list have. */
    bool lists_body_changes;            /* CHANGES_PHYSICS is filled only once it has a reader, which sets this. */
    entity_list rosters[ROSTERS];

    rtk_forecast_def forecast; /* The project's knobs. */
    input_copies inputs;
    bool told_of_unknown_button;
    unused_log told_of_unused;
    rtk_error error; /* Of the last public call that failed. */
    /* What went wrong in a part of the frame that has no caller to tell, such as the physics step or a snapshot. Any
     * layer may write it. The peer reports it as the frame's result, and clears it. */
    rtk_error failure;
};

rtk_result world_create(const world_def *def, rtk_world **created, rtk_error *error);
void world_destroy(rtk_world *self);

/* Notes in `failure` that some work was lost for want of memory, unless that already has a better message. */
void world_fail_no_memory(rtk_world *self);

/* For a world in which nothing exists: takes another peer's schema and tick rate. */
rtk_result world_adopt(rtk_world *self, const rtk_schema *schema, uint32_t tick_rate, rtk_error *error);

/* The entity that has a handle, whether or not it exists now; null when none has. */
static inline entity *world_by_handle(const rtk_world *self, rtk_entity handle) {
    const uint32_t index = (uint32_t)handle - 1;
    return index < self->entities.count && self->entities.items[index]->handle == handle ? self->entities.items[index]
                                                                                         : NULL;
}
/* Null unless the handle names an entity that exists now. */
static inline entity *world_entity(const rtk_world *self, rtk_entity handle) {
    entity *found = world_by_handle(self, handle);
    return found && entity_exists(found) ? found : NULL;
}
/* The entity that holds a ref, whether or not it exists now; null when none does. */
entity *world_by_ref(const rtk_world *self, entity_ref ref);
/* Likewise for the backend's id. */
static inline entity *world_by_body(const rtk_world *self, rtk_body_id id) {
    if (id == RTK_NO_BODY) return NULL;
    const uint32_t ordinal = (id - 1) / 3;
    ref_range range = (ref_range)((id - 1) % 3);
    if (range == RANGE_SERVER_LOCAL && !self->authority) range = RANGE_CLIENT_LOCAL;
    return ordinal < self->refs[range].count ? self->refs[range].items[ordinal].holder : NULL;
}
/* The holder of a networked ordinal, or null. Ordinals are below `refs[RANGE_NETWORK].count`. */
static inline entity *world_networked(const rtk_world *self, uint32_t ordinal) {
    return ordinal < self->refs[RANGE_NETWORK].count ? self->refs[RANGE_NETWORK].items[ordinal].holder : NULL;
}
/* What the game reads for a ref: a handle, null, or RTK_PENDING. */
rtk_entity world_resolve(const rtk_world *self, entity_ref ref);

/* For life.c: a vacant slot with a new handle and an empty record. Null, with the world's error set, past a limit. */
entity *world_take_slot(rtk_world *self);
void world_give_slot(rtk_world *self, entity *vacant);
/* Gives the entity the next free ref of a range. */
rtk_result world_give_ref(rtk_world *self, entity *subject, ref_range range);
/* Gives it this very ref, taking the ordinal from any entity that has it. */
rtk_result world_take_ref(rtk_world *self, entity *subject, entity_ref ref);
void world_drop_refs(rtk_world *self, entity *subject);

/* It can't fail: each list has room for every entity. */
static inline void world_mark_in(rtk_world *self, change_list list, entity *subject, unsigned what) {
    ASSERT(subject->life != LIFE_VACANT && what != 0);
    if (!subject->changes[list]) self->changed[list].items[self->changed[list].count++] = subject;
    subject->changes[list] |= (uint8_t)what;
    self->any_changes[list] |= what;
}
/* Whether a list takes the entity's changes. On a client, CHANGES_WIRE has instead those for which something was
 * received. */
static inline bool world_list_cares(const rtk_world *self, change_list list, const entity *subject) {
    if (list == CHANGES_HISTORY) return subject->control != CONTROL_FOLLOWER;
    return list == CHANGES_PHYSICS ? self->lists_body_changes : self->authority && subject->networked;
}
/* Notes a change in every list that cares. */
static inline void world_mark(rtk_world *self, entity *subject, unsigned what) {
    for (change_list list = 0; list < CHANGE_LISTS; list++)
        if (world_list_cares(self, list, subject)) world_mark_in(self, list, subject, what);
}
/* The same in two halves. A worker may do the first, which touches only the entity, and returns a bit for each list
 * that lacks it. */
static inline unsigned world_begin_mark(const rtk_world *self, entity *subject, unsigned what) {
    unsigned lacking = 0;
    for (change_list list = 0; list < CHANGE_LISTS; list++) {
        if (!world_list_cares(self, list, subject)) continue;
        lacking |= (unsigned)!subject->changes[list] << list;
        subject->changes[list] |= (uint8_t)what;
    }
    return lacking;
}
static inline void world_finish_mark(rtk_world *self, entity *subject, unsigned what, unsigned lacking) {
    for (change_list list = 0; list < CHANGE_LISTS; list++) {
        if (lacking >> list & 1) self->changed[list].items[self->changed[list].count++] = subject;
        self->any_changes[list] |= what;
    }
}
/* Whether world_mark would add nothing. */
static inline bool world_is_marked(const rtk_world *self, const entity *subject, unsigned what) {
    for (change_list list = 0; list < CHANGE_LISTS; list++)
        if (world_list_cares(self, list, subject) && (subject->changes[list] & what) != what) return false;
    return true;
}
/* Empties a list, and clears its entities' bits. An entity's slot is never freed while a list holds it. */
void world_clear_changes(rtk_world *self, change_list list);
/* For a reader that has cleared each entity's bits as it went. */
static inline void world_empty_changes(rtk_world *self, change_list list) {
    self->changed[list].count = self->any_changes[list] = 0;
}

static inline void world_enlist(rtk_world *self, roster list, entity *subject) {
    if (subject->rosters >> list & 1) return;
    ASSERT(subject->life != LIFE_VACANT && self->rosters[list].count < self->entities.count);
    subject->rosters |= (uint16_t)(1U << list);
    self->rosters[list].items[self->rosters[list].count++] = subject;
}
/* Keeps in a roster, in order, those for which `keep` is true. `keep` may enlist more. */
void world_sift(rtk_world *self, roster list, bool (*keep)(void *context, entity *subject), void *context);
/* Takes `gone`, which are in the roster's order, out of it. */
void world_strike_off(rtk_world *self, roster list, entity *const *gone, uint32_t count);

/* A number that no entity's `stamp` has. A pass marks the entities that it visits with one, and needn't clear them. */
static inline uint64_t fresh_stamp(rtk_world *self) { return ++self->serial; }

/* Visits a list that may grow meanwhile. */
#define FOR_EACH_ENTITY(name, list)                                                                                    \
    for (uint32_t name##_at = 0, name##_once = 1; name##_once && name##_at < (list).count;                             \
         name##_at++, name##_once ^= 1)                                                                                \
        for (entity *const name = (list).items[name##_at]; name##_once; name##_once = 0)

/* How many places ahead a long pass asks for what it will read. */
enum { FETCH_AHEAD = 12 };
/* Declares a function that only prefetches. GCC drops the calls of one that it hasn't inlined early. */
#define FETCHER static inline __attribute__((always_inline)) void

/* For a pass that is at `at`: asks for the first line of an entity further on, and then for the record that it names.
 */
FETCHER entities_fetch_ahead(entity *const *items, uint32_t at, uint32_t count) {
    if (at + 2 * FETCH_AHEAD >= count) return;
    __builtin_prefetch(items[at + 2 * FETCH_AHEAD]);
    const record *soon = items[at + FETCH_AHEAD]->state;
    __builtin_prefetch(soon);
    __builtin_prefetch(soon->words);
}

/* The part of `owned` that belongs to one client. */
uint32_t world_owned_by(const rtk_world *self, rtk_client_id client, entity *const **first);
entity *world_avatar(const rtk_world *self, rtk_client_id client);
/* The world-space transform, through its parents. */
rtk_transform world_transform(const rtk_world *self, const entity *subject);
static inline entity *entity_root(entity *self) {
    while (self->parent) self = self->parent;
    return self;
}

/* iterate.c: iterators over entities. */
/* The entities that exist and that `accepts`, in the order of rtk_entities. */
rtk_iter world_iterate(const rtk_world *self, bool (*accepts)(const entity *candidate, const void *argument),
                       const void *argument);

/* actor.c: the actor is the entity that the step is dealing with. It is the default random stream, spawner and caster.
 * A client simulates only some entities, so the actor must never be one that was merely dealt with earlier. */
/* Also for an entity that was despawned in this tick, and so may still shatter. Null when there is none. */
entity *world_recent_entity(const rtk_world *self, rtk_entity handle);
/* What the step did before physics has no bearing on what it does after. */
void world_begin_after_physics(rtk_world *self);
/* The actor, if other peers know it. */
const entity *world_default_spawner(const rtk_world *self);
/* The `stream` of a spawn in this tick. It follows from what a prediction knows, long before it has the server's ref.
 */
uint32_t world_stream_of_spawn(const rtk_world *self, const entity *spawner, const char *name, uint32_t ordinal);

#endif
