/* Reads one value of each type. Each reader takes the range or choices from `row`, and fills `member`. One that gives
 * false has written the error. */
#ifndef KEYS_VALUES_H
#define KEYS_VALUES_H

#include "keys/place.h"

bool key_expect_table(const key_place *place);
/* Anything but a list of items, a table of rows or a nested def. */
bool key_read_value(const key_place *place, const rtk_option *row, void *member);

/* table.c: reads tables of keys into structs, by their rows or by the schema. */
/* The row that `item` names. Without one, it refuses the key and gives null. */
const rtk_option *key_find_row(const key_place *item, const rtk_option *rows);
/* Into the row's member of `def`. A row of type RTK_OPTION_SPECIAL or RTK_OPTION_DEF is refused. */
bool key_read(const key_place *place, const rtk_option *row, void *def);
bool key_read_table(const key_place *place, const rtk_option *rows, void *def);
/* Overwrites the fields of a component, or of the input, that the table names. */
bool key_read_fields(const key_place *place, rtk_component component, void *data);

#endif
