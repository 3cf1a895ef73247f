/* Reads tables of keys into structs, by their rows or by the schema. A reader that gives false has written the error.
 */
#ifndef KEYS_TABLE_H
#define KEYS_TABLE_H

#include "keys/values.h"

/* The row that `item` names. Without one, it refuses the key and gives null. */
const rtk_option *key_find_row(const key_place *item, const rtk_option *rows);
/* Into the row's member of `def`. A row of type RTK_OPTION_SPECIAL or RTK_OPTION_DEF is left to the caller. */
bool key_read(const key_place *place, const rtk_option *row, void *def);
bool key_read_table(const key_place *place, const rtk_option *rows, void *def);
/* Overwrites the fields of a component, or of the input, that the table names. */
bool key_read_fields(const key_place *place, rtk_component component, void *data);

#endif
