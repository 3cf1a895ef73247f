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

/* Null when the table is null or lacks the key. */
const rtk_value *value_find(const rtk_value *table, const char *key);
bool value_is_table(const place *at, const rtk_value *value);
/* Whether it is a table with only these keys. */
bool value_has_only(const place *at, const rtk_value *table, const char *const *names, size_t count);

bool value_bool(const place *at, const rtk_value *value, bool *result);
bool value_number(const place *at, const rtk_value *value, double low, double high, double *result);
bool value_whole(const place *at, const rtk_value *value, double low, double high, double *result);
bool value_vec3(const place *at, const rtk_value *value, double low, double high, rtk_vec3 *result);
bool value_text(const place *at, const rtk_value *value, const char **result);
/* One of `names`, in any case. */
bool value_choice(const place *at, const rtk_value *value, const char *const *names, size_t count, size_t *index);

#endif
