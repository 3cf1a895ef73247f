/* Water: a box that buoys, drags and carries the bodies in it, and that characters swim in.
 *
 * Point rtk_entity_def.water at the options. The entity is then a sensor, static unless it is made kinematic, and the
 * top face of its box is the surface. Layers and rooms decide what it acts on, as they do for contacts. */
#ifndef RETICK_WATER_H
#define RETICK_WATER_H

#include "retick/world.h"

typedef struct rtk_water_def {
    uint32_t size;
    float density; ///< In kg/m^3. A body floats when its mass over its volume is less. Default 1,000.
    /// The most that it lifts a body, over that body's weight. A lighter body, such as a crate of the default 1 kg,
    /// floats with one part in this many under the surface. Default 10.
    float max_lift;
    float drag;         ///< The fraction of its speed through the water that a floating body loses a second. Default 2.
    float angular_drag; ///< The same for its spin. Default 2.
    rtk_vec3 flow;      ///< In m/s, along the water's own axes.
} rtk_water_def;

/// Fills in the defaults: still, fresh water.
RTK_API void rtk_water_def_init(rtk_water_def *def, size_t size);

/// The water that the entity's body is in, at their simulated poses; null when it is dry. Of several, the one that
/// holds most of it. `submerged` may be null, and gets how much of the body's volume is under water, from 0 to 1.
RTK_API rtk_entity rtk_in_water(rtk_world *world, rtk_entity entity, float *submerged);

#endif
