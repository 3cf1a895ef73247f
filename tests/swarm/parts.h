/* What a game of the swarm is made of. */
#ifndef SWARM_PARTS_H
#define SWARM_PARTS_H

#include <retick/retick.h>

#include "base/hash.h"

typedef enum feature {
    FEATURE_JOLT = 1 << 0,
    FEATURE_SHOTS = 1 << 1, /* Predicted spawns and despawns. */
    FEATURE_EFFECTS = 1 << 2,
    FEATURE_SPAWNS = 1 << 3, /* The server's own, and its despawns. */
    FEATURE_FIELDS = 1 << 4,
    FEATURE_PARENTS = 1 << 5,
    FEATURE_JOINTS = 1 << 6,
    FEATURE_BODIES = 1 << 7, /* Changes of body type, layer, scale and enabled; teleports and shoves. */
    FEATURE_VIEWS = 1 << 8,
    FEATURE_OWNERS = 1 << 9,
    FEATURE_ROOMS = 1 << 10,
    FEATURE_RADIUS = 1 << 11,
    FEATURE_RPCS = 1 << 12,
    FEATURE_SCENES = 1 << 13,
    FEATURE_LOCALS = 1 << 14,  /* Entities that a client keeps to itself. */
    FEATURE_VIEWERS = 1 << 15, /* Clients that don't predict, or that adopt. */
    FEATURE_CHURN = 1 << 16,   /* Peers that come and go for good, and kicks. */
    FEATURE_HOST = 1 << 17,
    FEATURE_REPLAY_CHECK = 1 << 18,
    FEATURE_OWNER_STATES = 1 << 19, /* Bodies that their owners simulate. */
    FEATURE_CHARACTERS = 1 << 20,   /* These two need Jolt. */
    FEATURE_VEHICLES = 1 << 21,
    FEATURE_PAUSES = 1 << 22, /* Clients that never draw, and at times only receive and flush. */
    FEATURE_HIDDEN = 1 << 23, /* A rule that hides a changing third of the entities from each client. */
    FEATURE_LISTS = 1 << 24,
    ALL_FEATURES = (1 << 25) - 1,
    FEATURE_SERVER_PAUSES = 1 << 25
} feature;

typedef struct controls {
    rtk_vec2 move;
    bool fire, grab;
} controls;

/* Every networked entity has one. */
typedef struct badge {
    int32_t mark;   /* Sent once; tells it from other entities. */
    int32_t secret; /* For its owner only. */
    int32_t score;
    float heat, cooldown;
    rtk_entity target;
} badge;

/* Comes and goes. */
typedef struct note {
    char text[12];
    rtk_vec3 spot;
    rtk_quat turn;
    bool flag;
} note;

/* Its entity despawns when it runs out. */
typedef struct fuse {
    float seconds;
} fuse;

typedef struct game {
    uint32_t features;
    rtk_schema *schema;
    rtk_scene *scenes[2];
    rtk_component badge, note, fuse;
    rtk_character_def characters[2];
    rtk_vehicle_def vehicles[2];
    bool forgets_latch; /* A planted fault: the step keeps a latch outside the world. */
} game;

/* One peer's copy of the game, and the `user` of its callbacks. */
typedef struct seat {
    const game *game;
    rtk_peer *peer;
    uint64_t random;
    controls input;
    bool latch;
    uint64_t rule_salt;      /* On a server: picks what the rule hides. */
    struct secrets *secrets; /* The match's; null when nothing is hidden. */
    int64_t entity_balance;  /* Calls of the `created` hook, less those of `destroyed`. */
} seat;

static inline uint32_t pick(uint64_t *random, uint32_t count) { return (uint32_t)(random_next(random) % count); }
static inline float between(uint64_t *random, float low, float high) {
    return low + (high - low) * (float)random_unit(random);
}
static inline bool chance(uint64_t *random, double probability) { return random_unit(random) < probability; }

/* Any networked entity, or null. */
static inline rtk_entity any_entity(rtk_world *world, uint64_t *random) {
    rtk_entity chosen = 0;
    uint32_t count = 0;
    for (rtk_iter it = rtk_entities(world); rtk_next(&it);)
        if (rtk_network_id(world, it.entity) && pick(random, ++count) == 0) chosen = it.entity;
    return chosen;
}

/* riders.c */
void riders_init(game *self);
/* May make a body a character or a vehicle, if the game has them. */
void riders_equip(const game *self, rtk_entity_def *def, double probability, uint64_t *random);
/* False when the entity is neither. */
bool riders_drive(rtk_world *world, rtk_entity driven, const controls *input, rtk_vec3 wanted);
/* Gives the subject input, a gravity of its own, or the other's state. */
void riders_meddle(rtk_world *world, rtk_entity subject, rtk_entity other, uint64_t *random);
/* What is wrong with the wheels of some vehicle, or null. */
const char *riders_check_wheels(seat *player);

/* lists.c */
rtk_result lists_declare(rtk_schema *schema);
/* Adds to the holder's lists, or cuts them short, if the game has them. */
void lists_use(rtk_world *world, rtk_entity holder, rtk_entity target, uint64_t random);

/* joints.c */
/* Makes or removes the subject's joint, or changes its motor and spring. */
void joints_meddle(rtk_world *world, rtk_entity subject, rtk_entity other, uint64_t *random);

/* meddle.c */
/* A random body, of the kinds that the game has. */
rtk_entity_def game_crate(const game *self, uint64_t *random);
/* One random change to the world, such as a server's game makes, inside a tick or outside. Many are refused. */
void meddle_with_world(const game *self, rtk_world *world, uint64_t *random);
/* What a peer's game does between frames. */
void meddle_between_frames(seat *player, double frame_seconds);

#endif
