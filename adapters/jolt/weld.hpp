/* Joins the corners of loose triangles that lie at one place. */
#ifndef RETICK_JOLT_WELD_HPP
#define RETICK_JOLT_WELD_HPP

#include "prelude.hpp"

#include <Jolt/Geometry/IndexedTriangle.h>

namespace retick::jolt {

/// `corners` has three for each triangle. Those within `distance` of one another become the first of them. Vertices and
/// triangles keep their order, and a triangle with no area is left out.
void weld(const JPH::VertexList &corners, float distance, JPH::VertexList &vertices,
          JPH::IndexedTriangleList &triangles);

} // namespace retick::jolt

#endif
