/* Finds the movers that a body may meet within some time. It looks at several at once, and lets through a few that
 * movers_seconds_to_meet would rule out, but stops none that it wouldn't. */
#ifndef SELECT_SIEVE_H
#define SELECT_SIEVE_H

#include "select/movers.h"

enum { SIEVE_BATCH = 64, SIEVE_LANES = 4 };

/* So many of `by_x` in a row, with each of their numbers side by side. */
typedef struct sieve_block {
    float position[3][SIEVE_LANES], velocity[3][SIEVE_LANES], radius[SIEVE_LANES];
    float is_player[SIEVE_LANES]; /* 0 or 1. */
} sieve_block;

typedef ARRAY(sieve_block) sieve;

/* As movers_seconds_to_meet takes them. The second of each is for a mover that is a player. */
typedef struct sieve_terms {
    float gaps[2], wanders[2];
    float seconds;
} sieve_terms;

/* Once a snapshot, with room for `most` movers. False when memory runs out. */
bool sieve_fill(sieve *self, const movers *moving, uint32_t most);
/* Lists those of `by_x` from `first` up to `end`, at most SIEVE_BATCH later, in order. Returns how many. */
uint32_t sieve_find(const sieve *self, uint32_t first, uint32_t end, const mover *body, const sieve_terms *terms,
                    uint32_t found[SIEVE_BATCH]);

#endif
