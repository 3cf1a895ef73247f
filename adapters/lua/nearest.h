/* Finding the name that a user probably meant. */
#ifndef LUA_NEAREST_H
#define LUA_NEAREST_H

#include "retick/base.h"

enum { NAME_SEARCH_FEW = 10, NAME_ADVICE_BYTES = 256 };

/* Finds the nearest of the names that it is shown. Start it as `{.wanted = name}`. */
typedef struct name_search {
    const char *wanted;
    bool unordered;      /* The names come in no fixed order, so a tie goes by the alphabet, not to the first. */
    const char *nearest; /* Null while none is near. */
    size_t distance;     /* Letters to add, drop, change or swap, whatever their case. */
    size_t count;
    const char *first[NAME_SEARCH_FEW];
    char advice[NAME_ADVICE_BYTES];
} name_search;

void name_search_offer(name_search *search, const char *name);
/* The end of an error message: the name that is near; or else all of them, if they are few; or else `otherwise`. */
const char *name_search_advice(name_search *search, const char *otherwise);

#endif
