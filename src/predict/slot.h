/* What this layer keeps for one entity. It lies after the physics layer's. */
#ifndef PREDICT_SLOT_H
#define PREDICT_SLOT_H

#include "physics/bodies.h"
#include "retick/ease.h"

/* A tick, and a fraction of the way to the next. */
typedef struct moment {
    rtk_tick tick;
    float fraction;
} moment;

typedef struct pose_offset {
    rtk_vec3 shift, turn;
    rtk_vec3 stretch; /* Scale is multiplied by one plus this, so that it stays positive. */
    rtk_vec3 velocity, angular_velocity;
} pose_offset;

/* Numbers for the words of some components, in a pooled block. */
typedef struct number_block {
    float *numbers;
    uint32_t count;
    uint64_t components; /* A mask of the game's, as in a record. */
} number_block;

enum { PLAN_STEPS = 8 };

/* The delays that the last few predicted sets gave a member, the newest first. */
typedef struct delay_plan {
    rtk_tick tick;             /* Of the newest. */
    uint16_t ages[PLAN_STEPS]; /* In ticks before that. */
    float delays[PLAN_STEPS];
    uint8_t count; /* 0 when the entity isn't a member. */
    bool asleep;
} delay_plan;

typedef struct display_state {
    float delay; /* See delay.h. */
    float haste; /* How much faster than the clocks its time passed in the last frame, as a share. */
    delay_plan plan;
    rtk_entity leader;     /* The body that woke it, whose delay it keeps until the server has planned its own. */
    rtk_tick history_from; /* The first tick of its history that prediction stands for. */
    entity_ref anchor;     /* What it is drawn relative to: its carrier, or while `at_muzzle` its spawner. */
    bool at_muzzle;
    bool started_late;  /* It appeared behind its plan, and hasn't caught up. */
    bool has_appeared;  /* A frame has drawn it. */
    bool is_timed;      /* It has had a delay since it was last a sleeper. */
    bool from_received; /* Whether it is drawn from the server's records, rather than this peer's history. */
    bool held;
    int32_t teleports; /* The count that the offsets were made under; they don't apply across a teleport. */
    pose_offset correction, view_change;
    float view_change_seconds, view_change_left;
    number_block field_offsets;
    rtk_ease_sample held_pose;
    int32_t held_teleports;
    number_block held_fields;
    rtk_easing easing; /* Its own; all zero follows the one for all. */
} display_state;

typedef struct forecast_state {
    rtk_tick steered_tick;
    rtk_tick heard_tick;  /* Of the record whose components it has. */
    rtk_tick impact_tick; /* 0 when it has had none. */
    rtk_vec3 blocks[3];   /* The directions in which the last step found the ground or a wall. */
    uint32_t block_count;
    float nearest; /* Its error when it last made progress. */
    uint32_t stuck_ticks;
    bool settled;   /* It has been put on a target at rest, and is still near it. */
    bool explained; /* The log has said why it isn't forecast. */
} forecast_state;

enum { SLOT_MOST_MISSES = 16 };

typedef struct predict_slot {
    display_state display;
    forecast_state forecast;
    rtk_tick reported_tick;  /* On a server: of the newest state that was taken from an owner. */
    rtk_tick known_from;     /* The game has seen its state at this tick, so its components must not go back before. */
    bool caught_up;          /* Its live state is its newest record. */
    bool drifting;           /* Its prediction may be slightly off, for no fault of the game's. */
    bool restored;           /* It was put back to the server's state, but not to the server's contact cache. */
    uint8_t misses;          /* Up 2 with each snapshot that contradicts it, and down 1 with any other. */
    bool input_changed;      /* Since it last matched, its input turned out to differ from what was assumed. */
    entity_ref next_carrier; /* Scratch, for carriers.c. */
    float unsteadiness;      /* On a server: the share of recent snapshots in which its velocities changed. */
    float seen_delay;        /* Scratch for one cast, with a stamp of its own: see selection_rewind. */
    uint64_t seen_stamp;
    uint32_t place; /* Scratch, with the stamp: its index in a list. */
    uint64_t stamp; /* Scratch, for marking the entities of one pass. */
} predict_slot;

enum { ENTITY_ATTACHMENT_BYTES = sizeof(body_slot) + sizeof(predict_slot) };

static inline predict_slot *entity_slot(const entity *subject) { return (predict_slot *)(entity_body(subject) + 1); }
/* A stamp that no entity has. */
static inline uint64_t fresh_stamp(rtk_world *world) { return ++world->serial; }

#endif
