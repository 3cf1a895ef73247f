/* Memory, errors and safe text, for the whole adapter. */
#ifndef LUA_COMMON_H
#define LUA_COMMON_H

#include "retick/base.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define SCRIPT_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define SCRIPT_PRINTF(index)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `allocator` may be null, or have a null function, for libc's. */
void *script_resize(const rtk_allocator *allocator, void *block, size_t size);

void script_write_error(rtk_error *error, rtk_result code, const char *format, ...) SCRIPT_PRINTF(3);
/* A macro, so that analysers see the result. */
#define script_fail(error, code, ...) (script_write_error(error, code, __VA_ARGS__), (code))

/* Adds to a terminated string, as far as it fits. */
void script_append(char *text, size_t capacity, const char *format, ...) SCRIPT_PRINTF(3);

/* Copies text, writing each control character that isn't in `kept`, and each byte that isn't UTF-8, as \xNN.
 * `out` needs 4 * size + 1 bytes. Returns the length. */
size_t script_escape(char *out, const char *text, size_t size, const char *kept);

/* Copies the part that both sides know of a struct that starts with its size, and keeps `to_size` as the size. */
void script_copy_sized(void *to, size_t to_size, const void *from, size_t from_size);

#endif
