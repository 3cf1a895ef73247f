/* Parses TOML into a tree of plain values, with each table's keys in the file's order. */
#ifndef APP_PROJECT_TOML_H
#define APP_PROJECT_TOML_H

#include <retick/keys.h>

typedef struct toml_document toml_document;

/* Null on failure, with `file` and the line in the message. */
RTK_LINKAGE toml_document *toml_parse(const char *text, size_t size, const char *file, rtk_error *error);
RTK_LINKAGE const rtk_value *toml_root(const toml_document *document);
RTK_LINKAGE void toml_destroy(toml_document *document);

#endif
