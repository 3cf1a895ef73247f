/* Messages for people, and writing them safely to a terminal. */
#ifndef APP_TEXT_H
#define APP_TEXT_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>

static inline bool succeeded(rtk_result result) { return result == RTK_OK; }

/* These fill `error` and give false, so that a function which returns a bool can end with `return fail(...)`. */
#define fail(error, ...) succeeded(error_set(error, RTK_INVALID, __VA_ARGS__))
#define fail_for_memory(error) succeeded(error_set(error, RTK_NO_MEMORY, "out of memory"))

/* Writes `text` with control characters and broken UTF-8 escaped. Every line of it starts with `prefix`, so a
 * player's text can't pose as another peer's line. */
void text_write_lines(FILE *stream, const char *prefix, const char *text, size_t length);

#endif
