/* Reads typed values from a project file's tree. Each failure names the file, line, key, cause and way out. */
#ifndef APP_PROJECT_VALUES_H
#define APP_PROJECT_VALUES_H

#include "text.h"

#include <retick/keys.h>

typedef struct place {
    const char *file;
    char section[128]; /* Such as "[network] ", or "" at the top of the file. */
    rtk_error *error;
} place;

/* The same file, in another section. */
place place_within(const place *outer, const char *format, ...) PRINTF_LIKE(2);
/* Fails with "file:line: section" and the rest. */
bool place_fail(const place *self, const rtk_value *value, const char *format, ...) PRINTF_LIKE(3);
/* Fails with "key is <the value>; use <advice>". */
bool place_refuse(const place *self, const rtk_value *value, const char *advice);
/* Fails on a key that is none of `names`, suggesting the nearest. */
bool place_unknown(const place *self, const rtk_value *value, const char *const *names, size_t count);
/* Reads the value into that row's member of `def`. */
bool place_read(const place *self, const rtk_value *value, const rtk_option *row, void *def);

bool value_is_table(const place *at, const rtk_value *value);
/* Whether it is a table with only these keys. */
bool value_has_only(const place *at, const rtk_value *table, const char *const *names, size_t count);

#endif
