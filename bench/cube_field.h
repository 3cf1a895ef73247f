/* A match for timing a client. Its player goes round a field of cubes, 300 of which spin and so stay awake, and every
 * snapshot from the server contradicts it. */
#ifndef BENCH_CUBE_FIELD_H
#define BENCH_CUBE_FIELD_H

#include "bench.h"
#include "retick/retick.h"

enum { FIELD_BODIES = 1000, FIELD_REPLAYED_TICKS = 8, FIELD_TICK_RATE = 64 };

typedef enum field_player { FIELD_BALL, FIELD_CHARACTER, FIELD_CAR } field_player;

typedef struct field_def {
    field_player player;
    uint32_t samples; /* How many rollbacks to time. */
    void *user;
    /* Both may be null. The bodies come as the server numbers them: the cubes, the player, and then the ground. */
    void (*on_body)(void *user, const rtk_entity_def *def, float spin);
    void (*on_sample)(void *user, rtk_world *server);
} field_def;

/* Means. A rollback is a whole rtk_receive that replays 8 ticks: decrypting and decoding the snapshot, comparing,
 * restoring, stepping and saving. A tick is an rtk_simulate that runs one. */
typedef struct field_times {
    double rollback_seconds, tick_seconds;
    double predicted;
    double match_seconds;
} field_times;

/* Returns an exit status, and has printed the reason for any but BENCH_OK. */
int field_play(bench *run, const field_def *def, field_times *times);

#endif
