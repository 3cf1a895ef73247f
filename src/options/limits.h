/* The limits that a row of a table shares with other code, such as a call that sets the same value later. */
#ifndef OPTIONS_LIMITS_H
#define OPTIONS_LIMITS_H

enum {
    GRID_MAX_POSITION = 500000, /* Metres. Writes beyond these two are refused, and physics is clamped to them. */
    GRID_MAX_SPEED = 100000,
    MAX_ENTITIES = 1 << 20,
    MAX_MODEL_BYTES = 255,
    MAX_GAME_ID_BYTES = 127,
    MAX_LIST_COUNT = 767, /* With its length, such a list of ints takes all the words that components may. */
    MAX_STRING_CAPACITY = 256
};

#define SCALE_LEAST 1e-4f
#define SCALE_MOST 1e4f
#define SHAPE_LEAST_METRES 1e-3f

/* Of a joint. The swing is half a turn, rounded up. */
#define JOINT_MOST_SWING 3.1416f
#define JOINT_MOST_FORCE 1e12f
enum { JOINT_MOST_HZ = 1000, JOINT_MOST_DAMPING = 100 };

#endif
