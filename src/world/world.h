/* The entities of one peer, and the lists by which the layers above learn what changed. */
#ifndef WORLD_WORLD_H
#define WORLD_WORLD_H

#include "retick/peer.h"
#include "world/entity.h"

typedef ARRAY(entity *) entity_list;

typedef struct freed_number {
    uint32_t number;
    rtk_tick usable_at;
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

typedef struct world_def {
    const rtk_allocator *allocator;
    const rtk_logger *logger;
    const rtk_schema *schema; /* Frozen. */
    bool authority;
    uint32_t tick_rate, max_entities;
    uint32_t history_ticks;
    rtk_tick first_tick;
    uint64_t seed;
    rtk_entity_hooks hooks;
    void *user;
} world_def;

struct rtk_world {
    rtk_allocator allocator;
    rtk_logger logger;
    const rtk_schema *schema;
    const rtk_scene *scene;
    rtk_entity_hooks hooks;
    void *user;
    bool authority;
    uint32_t tick_rate, max_entities, history_ticks;
    float dt;
    uint64_t seed;
    rtk_client_id local_client;

    rtk_tick tick;
    bool in_tick, replaying;
    uint64_t run;                       /* Counts every tick that is begun, replayed ones too. */
    entity *acting;                     /* Whose input the step read last. */
    uint32_t spawn_count, random_count; /* Of this tick, for what has no entity of its own. */

    pool blocks;
    assets assets;
    entity_list entities; /* By index; every slot ever used. */
    number_source indices;
    ARRAY(ref_slot) refs[RANGE_COUNT];
    number_source ordinals[RANGE_COUNT];
    uint32_t scene_generation;
    uint32_t live_count, networked_count; /* Not released. */
    entity_list names;                    /* Buckets, chained by `next_named`. */
    entity_list changed[CHANGE_LISTS];
    entity_list owned;  /* Those that exist and have an owner, by owner and then ref. */
    entity_list recent; /* Those that a rollback may bring back or take away. */
    entity_list dying;  /* Released, oldest first, and not yet freed. */

    struct bodies *bodies;   /* The physics layer's, for the public calls that take only a world. */
    struct effects *effects; /* Likewise the message layer's. */
    void *input_scratch;
    rtk_error error;
};

rtk_result world_create(const world_def *def, rtk_world **created, rtk_error *error);
void world_destroy(rtk_world *self);

/* Null unless the handle names an entity that exists now. */
entity *world_entity(const rtk_world *self, rtk_entity handle);
/* The entity that holds a ref, whether or not it exists now; null when none does. */
entity *world_by_ref(const rtk_world *self, entity_ref ref);
/* The holder of a networked ordinal, or null. Ordinals are below `refs[RANGE_NETWORK].count`. */
static inline entity *world_networked(const rtk_world *self, uint32_t ordinal) {
    return ordinal < self->refs[RANGE_NETWORK].count ? self->refs[RANGE_NETWORK].items[ordinal].holder : NULL;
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

/* Notes a change in every list that cares. It can't fail: each list has room for every entity. On a server,
 * CHANGES_WIRE takes the networked entities; on a client, those for which something was received. */
void world_mark(rtk_world *self, entity *subject, unsigned what);
/* Empties a list, and clears its entities' bits. An entity's slot is never freed while a list holds it. */
void world_clear_changes(rtk_world *self, change_list list);

#endif
