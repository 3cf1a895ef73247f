/* Keeps an object that its owner has destroyed until nothing uses it. The word counts those users twice, and its lowest
 * bit says that the owner is done. It is atomic, since peers on several threads may share a scene. */
#ifndef BASE_HOLDS_H
#define BASE_HOLDS_H

#include <stdbool.h>
#include <stdint.h>

/* NOLINTBEGIN(readability-non-const-parameter): the built-ins write. */
static inline void holds_take(uint32_t *holds) { (void)__atomic_fetch_add(holds, 2, __ATOMIC_RELAXED); }
/* These two are true when the caller must free the object: for a user that lets go, and for the owner. */
static inline bool holds_drop(uint32_t *holds) {
    if (__atomic_sub_fetch(holds, 2, __ATOMIC_ACQ_REL) != 1) return false;
    *holds = 0;
    return true;
}
static inline bool holds_give_up(uint32_t *holds) {
    if (__atomic_fetch_or(holds, 1, __ATOMIC_ACQ_REL) != 0) return false;
    *holds = 0;
    return true;
}
/* NOLINTEND(readability-non-const-parameter) */

#endif
