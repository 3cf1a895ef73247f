/* Which roles and layers act on which. */
#ifndef RETICK_JOLT_ROLES_HPP
#define RETICK_JOLT_ROLES_HPP

#include "world.hpp"

namespace retick::jolt {

inline bool is_ghost(const BodyInfo *info) { return info != nullptr && info->role == RTK_ROLE_GHOST; }
inline bool is_awake_local(const BodyInfo *info) {
    return info != nullptr && info->role == RTK_ROLE_LOCAL && info->awake;
}
inline bool is_local_sensor(const BodyInfo *info) {
    return info != nullptr && info->role == RTK_ROLE_LOCAL && info->sensor;
}

/// Whether two bodies' roles let them act on each other. Null stands for one of the engine's.
inline bool roles_meet(const BodyInfo *a, const BodyInfo *b) {
    if (is_ghost(b)) std::swap(a, b);
    return !is_ghost(a) || is_awake_local(b) || is_local_sensor(b);
}

/// Whether the layers let `obstacle` act on `mover`. Only a one-way mask makes this differ from the reverse.
inline bool layers_stop(const BodyInfo &obstacle, const BodyInfo &mover) {
    return (mover.collides_with & obstacle.layers) != 0 &&
           (obstacle.one_way_mask || (obstacle.collides_with & mover.layers) != 0);
}

/// Of two bodies that touch: whether the first goes on as if the other weren't there. Null is one of the engine's.
inline bool ignores(const BodyInfo *body, const BodyInfo *other) {
    return body != nullptr && other != nullptr && body->one_way_mask && !layers_stop(*other, *body);
}

} // namespace retick::jolt

#endif
