/* Messages for people, and writing them safely to a terminal. */
#ifndef APP_TEXT_H
#define APP_TEXT_H

#include <retick/base.h>

#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Fills `error` and returns false, so that a failing function can end with `return fail(...)`. */
bool fail(rtk_error *error, const char *format, ...) PRINTF_LIKE(2);

/* The same, with a code other than RTK_INVALID, which it returns. */
rtk_result fail_with(rtk_error *error, rtk_result code, const char *format, ...) PRINTF_LIKE(3);
bool fail_for_memory(rtk_error *error);

/* Writes `text` with control characters and broken UTF-8 escaped. Every line of it starts with `prefix`, so a
 * player's text can't pose as another peer's line. */
void text_write_lines(FILE *stream, const char *prefix, const char *text, size_t length);

/* The length of the well-formed UTF-8 character that starts `text`, or 0. */
size_t text_character_length(const char *text, size_t length);

#endif
