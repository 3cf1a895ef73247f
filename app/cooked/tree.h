/* A TOML file as a site holds it: its tree of values, with their lines, and without comments. */
#ifndef APP_COOKED_TREE_H
#define APP_COOKED_TREE_H

#include "base/bytes.h"

#include <retick/keys.h>

/* Whether the value at `key` of the top-level table `section` is written. */
typedef bool cooked_tree_filter(const char *section, const char *key);

/* `keeps` may be null, for all. */
void cooked_tree_write(byte_writer *out, const rtk_value *root, cooked_tree_filter *keeps);
/* The root, which holds all the rest: the caller frees it. Null on failure, with `name` in the message. */
rtk_value *cooked_tree_read(const void *bytes, size_t size, const char *name, rtk_error *error);

#endif
