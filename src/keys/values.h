/* Reads one value of each type. Each reader takes the range or choices from `row`, and fills `member`. One that gives
 * false has written the error. */
#ifndef KEYS_VALUES_H
#define KEYS_VALUES_H

#include "keys/place.h"

bool key_expect_table(const key_place *place);
/* Anything but a list of items, a table of rows or a nested def. */
bool key_read_value(const key_place *place, const rtk_option *row, void *member);

#endif
