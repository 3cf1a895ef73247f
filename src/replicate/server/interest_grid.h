/* Where the networked entities are, in a hashed grid, so that interest costs what is near and not what exists. */
#ifndef REPLICATE_SERVER_INTEREST_GRID_H
#define REPLICATE_SERVER_INTEREST_GRID_H

#include "base/vector.h"
#include "replicate/bitset.h"

/* Large entities go in coarser grids: each level's cells are four times as wide, and the last level is one cell. */
enum { INTEREST_GRID_NEIGHBOURS = 27, INTEREST_GRID_LEVELS = 8 };

/* Links are ordinals plus one, and 0 ends a list. */
typedef struct place {
    rtk_vec3 position;
    float radius;
    uint32_t next, previous;
    uint32_t next_mover;
    uint32_t bucket; /* Plus one; 0 for an entity that has no place. */
} place;

typedef struct bucket {
    uint32_t first, first_mover; /* The movers are those placed since interest_grid_begin. */
} bucket;

typedef struct interest_grid {
    const rtk_allocator *allocator;
    float cells_a_metre[INTEREST_GRID_LEVELS], largest_radius[INTEREST_GRID_LEVELS];
    uint32_t levels;     /* A bit for each that has been used. */
    ARRAY(place) places; /* By ordinal. */
    bucket *buckets;
    ARRAY(uint32_t) mover_buckets; /* The buckets that have movers. */
    bitset moved;
} interest_grid;

bool interest_grid_init(interest_grid *self, const rtk_allocator *allocator, float reach);
void interest_grid_free(interest_grid *self);
/* Forgets who moved, and makes room for `words` times 64 ordinals. */
bool interest_grid_begin(interest_grid *self, uint32_t words);
/* At most one of these two for an ordinal, after each interest_grid_begin. */
void interest_grid_put(interest_grid *self, uint32_t ordinal, rtk_vec3 position, float radius);
void interest_grid_remove(interest_grid *self, uint32_t ordinal);
/* The first links of lists that hold every ball of that level which comes within `reach` of the centre, or every such
 * mover, and more. One may be given twice. Returns how many. */
uint32_t interest_grid_around(const interest_grid *self, unsigned level, rtk_vec3 centre, bool movers,
                              uint32_t links[INTEREST_GRID_NEIGHBOURS]);

#endif
