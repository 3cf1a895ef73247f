/* Finds the part of a convex shape that lies below a plane. */
#ifndef RETICK_JOLT_SUBMERSION_HPP
#define RETICK_JOLT_SUBMERSION_HPP

#include "shapes.hpp"

namespace retick::jolt {

/// Made when water is first met.
struct Submersion {
    JPH::Body *probe = nullptr; ///< In no system. Its mass and inertia are 1.
    ShapeRef cylinder, dome;    ///< Hulls of radius 1. The dome is the upper half of a ball.
};

struct World;

void submerge(World &world, const rtk_shape *shape, rtk_vec3 normal, float height, rtk_submersion *submersion);
void release_submersion(World &world);

} // namespace retick::jolt

#endif
