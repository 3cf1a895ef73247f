/* Error messages and log lines. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "retick/base.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define PRINTF_LIKE(index)
#endif

RTK_LINKAGE void error_write(rtk_error *error, rtk_result code, const char *format, ...) PRINTF_LIKE(3);

/* Fills `error`, which may be null, and evaluates to `code`. A macro, so that analysers see the result. */
#define error_set(error, code, ...) (error_write(error, code, __VA_ARGS__), (rtk_result)(code))
#define error_no_memory(error, what) error_set(error, RTK_NO_MEMORY, "out of memory for %s", what)

/* The line goes through text_escape, so it may hold a peer's text. */
RTK_LINKAGE void log_line(const rtk_logger *logger, rtk_log_level level, const char *format, ...) PRINTF_LIKE(3);

/* Adds to a terminated string, such as a message, as far as it fits. */
void text_append(char *text, size_t capacity, const char *format, ...) PRINTF_LIKE(3);

#endif
