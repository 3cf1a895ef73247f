/* `retick sim --limit NAME=MOST`: a ceiling on one of the figures in a client's entry of the report. A name is the
 * figure's keys, with dots and without `picture`. One that starts with a flaw holds for all three groups. */
#ifndef APP_FIGURE_LIMITS_H
#define APP_FIGURE_LIMITS_H

#include "options.h"

#include <jansson.h>

typedef struct figure_limit {
    char name[64];
    double most;
    bool is_implied; /* By a name without a group, so it is no mistake if the match has nothing in this one. */
} figure_limit;

typedef struct figure_limits {
    figure_limit items[3 * MOST_LIMITS];
    size_t count;
} figure_limits;

/* `sample` is any client's entry, to check the names against. */
bool figure_limits_read(figure_limits *self, const options *flags, const json_t *sample, rtk_error *error);
/* False, naming the worst client, when one of the report's `clients` is over the limit or none was measured. */
bool figure_limit_holds(const figure_limit *self, const json_t *clients, rtk_error *error);

#endif
