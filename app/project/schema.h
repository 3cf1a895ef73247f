/* Makes the game's schema from project.toml's [input] and [component.NAME]. */
#ifndef APP_PROJECT_SCHEMA_H
#define APP_PROJECT_SCHEMA_H

#include "project/values.h"

bool schema_read_toml(rtk_schema *schema, const place *file, const rtk_value *root);

#endif
