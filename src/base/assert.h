/* Assertions: checks of Retick's own reasoning, compiled in only with the CMake option RETICK_ASSERTS. */
#ifndef BASE_ASSERT_H
#define BASE_ASSERT_H

/* ASSERT states what only a bug in Retick can make false. What a game passes in, what a peer sends, and whether memory
 * runs out are checked by ordinary code, which returns an error. The condition must have no side effects. */
#ifdef RETICK_ASSERTS

#include <stdio.h>
#include <stdlib.h>

static inline _Noreturn void assertion_failed(const char *file, int line, const char *condition) {
    (void)fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
    abort();
}
#define ASSERT(condition) ((condition) ? (void)0 : assertion_failed(__FILE__, __LINE__, #condition))

#else

/* The condition is compiled, so that it can't go stale, and is never run. */
#define ASSERT(condition) ((void)(0 && (condition)))

#endif

#endif
