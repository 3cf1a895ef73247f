/* Finding the name that a user probably meant. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include "retick/base.h"

enum { NAME_SEARCH_FEW = 10, NAME_ADVICE_BYTES = 256, NAME_FAR = 1000 };

/* How many slips lie between the two, plus NAME_FAR if that is too many to suggest `name`. */
size_t name_distance(const char *typed, const char *name);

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
/* The `otherwise` for a component or a field. */
const char *name_search_undeclared(const name_search *search);

#endif
