/* The shapes that show a vehicle's wheels. */
#ifndef APP_WINDOW_WHEELS_H
#define APP_WINDOW_WHEELS_H

#include "window/renderer.h"

#include <retick/vehicle.h>

enum { WHEEL_SHAPES = 2 * RTK_MAX_WHEELS };

/* A tyre and a hub for each wheel, on the chassis as it is drawn. Returns how many shapes it wrote. */
uint32_t wheels_collect(rtk_world *world, rtk_entity vehicle, const rtk_transform *chassis,
                        drawn_shape shapes[WHEEL_SHAPES]);

#endif
