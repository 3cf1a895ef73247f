/* The settings of project.toml: every section but [input] and [component]. */
#ifndef APP_PROJECT_SETTINGS_H
#define APP_PROJECT_SETTINGS_H

#include "options.h"
#include "project/program_table.h"
#include "project/values.h"

bool settings_read(settings *self, const place *file, const rtk_value *root);
/* Lays the command line over what the file said. */
bool settings_override(settings *self, const options *flags, rtk_error *error);

typedef struct setting_line {
    const char *section, *name;
    char value[256];
} setting_line;

/* Key number `index`, with its value as text. False past the last. */
bool settings_describe(const settings *self, size_t index, setting_line *line);

#endif
