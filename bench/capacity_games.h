/* The games of the capacity case: each example's kind of match, in C, in a walled yard that can be repeated. */
#ifndef BENCH_CAPACITY_GAMES_H
#define BENCH_CAPACITY_GAMES_H

#include "retick/retick.h"

enum { GAME_CUBES, GAME_ARENA, GAME_SOCCER, GAME_MOVERS, GAME_RING, GAME_COURSE };
/* Their names, and then null. */
extern const char *const GAME_NAMES[];

/* A player sees all of its own yard, and none of the next. */
enum { YARD_INTEREST_METRES = 60 };

typedef struct yard_input {
    rtk_vec2 move; /* For a car, steering and throttle. */
    bool fire;
} yard_input;

typedef struct yard {
    size_t game;
    rtk_world *world; /* The server's. */
    rtk_vec3 centre;
    rtk_entity prize, truck; /* The ball or the sofa; null in games without. */
    rtk_result result;       /* The first failure. */
} yard;

/* A bot heads for some place, holds the keys that point there, and looks again a few times a second. */
typedef struct yard_bot {
    const yard *home;
    rtk_entity avatar;
    rtk_vec3 goal;
    uint32_t ticks_to_look;
    yard_input input;
} yard_bot;

uint32_t yard_players(size_t game);
rtk_result yard_declare_input(rtk_schema *schema, rtk_error *error);
/* Builds the yard of that index. */
void yard_build(yard *self, size_t game, rtk_world *world, uint32_t index);
/* Spawns the avatar of the player in that place, from 0. */
yard_bot yard_admit(yard *self, rtk_client_id client, uint32_t place);
void yard_step(const yard *self);
void yard_step_player(const yard *self, rtk_entity avatar);
void yard_bot_think(yard_bot *self, uint64_t *seed);

#endif
