/* The components that Retick itself defines. They are words like the game's, so that they replicate, roll back and
 * are explained by the same code. */
#ifndef WORLD_BUILTIN_H
#define WORLD_BUILTIN_H

#include "retick/schema.h"

/* A new one goes last, with its fields in builtin.c. It changes no state hash until an entity has it. */
enum {
    SLOT_CORE,
    SLOT_INPUT, /* INPUT_FLAGS, then the game's input fields. */
    SLOT_SCALE, /* A root's scale, when it isn't 1. */
    SLOT_PARENT,
    SLOT_JOINT,
    SLOT_TRANSFORM, /* The transform of a body in RTK_POSE_MANUAL mode, which is apart from its pose. */
    SLOT_CHARACTER,
    SLOT_VEHICLE,
    SLOT_FORECAST, /* An entity's own knobs; see knobs.h. */
    /* These four hold what the game has changed of the blueprint; see overrides.h. */
    SLOT_BODY,
    SLOT_MODEL,
    SLOT_CHARACTER_OPTIONS,
    SLOT_VEHICLE_OPTIONS,
    SLOT_JOINT_DRIVE, /* See joint_drive.h. */
    SLOT_LAYERS,      /* Collision layers that CORE_LAYERS can't hold; see layers.h. */
    BUILTIN_COUNT
};

/* As a `builtin_mask`. */
enum { OVERRIDE_SLOTS = 1 << SLOT_BODY | 1 << SLOT_MODEL | 1 << SLOT_CHARACTER_OPTIONS | 1 << SLOT_VEHICLE_OPTIONS };

/* Words of SLOT_CORE. */
enum { CORE_OWNER, CORE_BITS, CORE_LAYERS, CORE_COLOR, CORE_TELEPORTS, CORE_ROOM, CORE_WORDS };

/* CORE_BITS: the body type in bits 0-1, the view in bits 2-4, then flags. */
enum {
    CORE_BODY_MASK = 3,
    CORE_VIEW_SHIFT = 2,
    CORE_VIEW_MASK = 7 << CORE_VIEW_SHIFT,
    CORE_DISABLED = 1 << 5,
    CORE_AVATAR = 1 << 6,
    CORE_NO_SYNC_ROTATION = 1 << 7,
    CORE_SYNC_SCALE = 1 << 8,
    CORE_OWNER_SIMULATES = 1 << 9,
    CORE_INVISIBLE = 1 << 10,
    CORE_CROUCHED = 1 << 11,
    CORE_BITS_END = 1 << 12,
    /* The ownership counter of a body that its owner simulates. A state sent under another count is ignored. */
    CORE_TERM_SHIFT = 16,
    CORE_TERM_MASK = 0x7fff << CORE_TERM_SHIFT
};

/* CORE_LAYERS: the layer in bits 0-3, then those of the first 16 that it does not collide with, so that the default is
 * 0. See layers.h. */
enum { CORE_LAYER_MASK = 15, CORE_IGNORED_SHIFT = 4, CORE_LAYERS_END = 1 << 20 };

enum { INPUT_FLAGS, INPUT_FIRST_FIELD, INPUT_MAX_WORDS = 48 };
enum { INPUT_MISSING = 1 };
enum { BUTTON_HELD = 1, BUTTON_PRESSED = 2, BUTTON_RELEASED = 4 };

/* These are copied to and from the words whole; floats keep their bits. A reference is an entity_ref. */
typedef struct parent_state {
    uint32_t parent;
    rtk_vec3 position;
    rtk_quat rotation;
} parent_state;

typedef struct joint_state {
    uint32_t kind, a, b, collide;
    rtk_vec3 anchor_a, anchor_b;
    rtk_quat frame_a, frame_b;
    float low, high;
} joint_state;

typedef struct joint_drive_state {
    float swing, break_force;
    uint32_t has_motor, has_target;
    float speed, target, max_force;
    float frequency, damping;
} joint_drive_state;

typedef struct pose_state {
    rtk_vec3 position;
    rtk_quat rotation;
} pose_state;

/* A controller's numbers are counts of these steps. Every client gets them, to animate what it doesn't predict. */
#define SPEED_STEPS 4096.0f
#define LIFT_STEPS 16.0f
#define LAG_STEPS 1048576.0f
#define STEERING_STEPS 1024.0f
#define TREAD_STEPS 256.0f

typedef struct character_words {
    int32_t on_ground, jump_spent, jump_ticks, lift;
    int32_t ground_velocity[3], ground_lag[3], gravity[3];
} character_words;

typedef struct vehicle_words {
    int32_t steering, gear, shift_ticks, wheels_on_ground;
    int32_t wheel_speeds[8];
} vehicle_words;

typedef struct builtin_field {
    const char *name;
    rtk_field_type type;
    float precision;
} builtin_field;

typedef struct builtin_layout {
    const char *name;
    const builtin_field *fields;
    uint32_t field_count;
    bool predictors_only;
} builtin_layout;

/* All of them together, the input apart, may take 464 words. */
builtin_layout builtin_layout_of(unsigned slot);
/* Ask this for a field: those of a slot that holds a def are not in its layout, but come from the def's table. */
builtin_field builtin_field_of(unsigned slot, uint32_t index);

#endif
