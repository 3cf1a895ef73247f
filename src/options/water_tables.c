/* The options of water. */
#include "options/tables.h"

#include "retick/water.h"

#define WATER(member, kind) RTK_OPTION(rtk_water_def, member, kind)

const rtk_option WATER_OPTIONS[] = {
    {WATER(density, FLOAT), .initial = {1000}, .low = 0.001, .high = 1e6, .unit = "kg/m^3",
     .help = "A body floats when its mass over its volume is less."},
    {WATER(max_lift, FLOAT), .initial = {10}, .low = 1, .high = 1000,
     .help = "The most that it lifts a body, over that body's weight. A lighter body floats with one part in this many "
             "under the surface."},
    {WATER(drag, FLOAT), .initial = {2}, .high = 1000, .unit = "/s",
     .help = "The fraction of its speed through the water that a floating body loses a second."},
    {WATER(angular_drag, FLOAT), .initial = {2}, .high = 1000, .unit = "/s", .help = "The same for its spin."},
    {WATER(flow, VEC3), .low = -200, .high = 200, .unit = "m/s", .help = "The current, along the water's own axes."},
    {0},
};
