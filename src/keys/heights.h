/* Reads a height field's rows of numbers. */
#ifndef KEYS_HEIGHTS_H
#define KEYS_HEIGHTS_H

#include "keys/place.h"

/* The field lives in room that the reader's `take_room` gives. */
bool key_read_heights(const key_place *place, const rtk_height_field **field);

#endif
