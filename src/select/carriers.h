/* On a server: finds what each body rides on or is held by, so that clients can draw the two together. */
#ifndef SELECT_CARRIERS_H
#define SELECT_CARRIERS_H

#include "physics/bodies.h"

/* How long a chain of riders on riders may be. */
enum { MAX_CARRIER_DEPTH = 8 };

/* Brings `record.carrier` of the awake bodies up to date. Once a snapshot, before it is captured. */
void carriers_update(rtk_world *world);

#endif
