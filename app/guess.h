/* Guessing the name that a user meant, without pointing at an unrelated one. */
#ifndef APP_GUESS_H
#define APP_GUESS_H

#include <retick/keys.h>

/* The nearest of `names`, or null when none is near. */
static inline const char *guess_name(const char *typed, const char *const *names, size_t count) {
    const char *nearest = rtk_nearest_name(typed, names, count);
    return nearest && rtk_name_is_near(typed, nearest) ? nearest : NULL;
}

#endif
