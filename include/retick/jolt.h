/* Jolt Physics as Retick's backend. Link retick::jolt. To use a Jolt world of your own, see retick/jolt.hpp. */
#ifndef RETICK_JOLT_H
#define RETICK_JOLT_H

#include "retick/physics.h"

typedef struct rtk_jolt_def {
    uint32_t size;
    uint32_t max_bodies;   ///< Body ids stay below this. The default is enough for 65,536 entities.
    uint32_t max_contacts; ///< The room for touching pairs grows up to this. Past it a step fails, and nothing moves.
} rtk_jolt_def;

/// Fills in the defaults.
RTK_API void rtk_jolt_def_init(rtk_jolt_def *def, size_t size);

/// Makes a Jolt world, which steps on its peer's workers; `def` may be null. Free it with rtk_physics_destroy.
/// The first call registers Jolt's allocator and types, unless the program already has.
RTK_API rtk_result rtk_jolt_create(const rtk_jolt_def *def, rtk_physics **physics, rtk_error *error);

/// A hull has at most 256 corners, and so at most this many indices.
enum { RTK_JOLT_HULL_INDICES = 3 * 2 * 256 };

/// For drawing: the surface that Jolt gives an RTK_SHAPE_HULL of this mesh. Writes three of the mesh's vertex numbers a
/// triangle, counter-clockwise from outside, and returns how many numbers. Returns 0 if the vertices enclose nothing.
RTK_API uint32_t rtk_jolt_hull(const rtk_mesh *mesh, uint32_t indices[RTK_JOLT_HULL_INDICES]);

#endif
