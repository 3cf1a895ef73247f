/* Asks Retick's filters, which keep rooms apart, about pairs of bodies and about what queries find. */
#ifndef RETICK_JOLT_ROOMS_HPP
#define RETICK_JOLT_ROOMS_HPP

#include "world.hpp"

namespace retick::jolt {

/// Whichever of the two has a filter, or null. The engine's bodies are in every room.
inline const BodyInfo *filtering(const World &world, rtk_body_id a, rtk_body_id b) {
    const BodyInfo *first = world.info(a), *second = world.info(b);
    if (first == nullptr || second == nullptr) return nullptr;
    if (first->meets != nullptr) return first;
    return second->meets != nullptr ? second : nullptr;
}

inline bool rooms_meet(const World &world, rtk_body_id a, rtk_body_id b) {
    const BodyInfo *info = filtering(world, a, b);
    return info == nullptr || info->meets(info->meets_user, a, RTK_WHOLE_BODY, b, RTK_WHOLE_BODY);
}

/// The colliders of one body may be in several rooms.
inline bool colliders_meet(const World &world, const JPH::Body &a, const JPH::Body &b,
                           const JPH::CollideShapeResult &touch) {
    const rtk_body_id id_a = world.retick_id(a.GetID()), id_b = world.retick_id(b.GetID());
    const BodyInfo *info = filtering(world, id_a, id_b);
    return info == nullptr || info->meets(info->meets_user, id_a, collider_index(*a.GetShape(), touch.mSubShapeID1),
                                          id_b, collider_index(*b.GetShape(), touch.mSubShapeID2));
}

inline bool query_hits(const World &world, const rtk_body_query &query, JPH::BodyID body, JPH::SubShapeID part) {
    const rtk_body_id id = world.retick_id(body);
    return query.hits == nullptr || world.info(id) == nullptr ||
           query.hits(query.hits_user, id, collider_index(*world.slots[id].body->GetShape(), part));
}

} // namespace retick::jolt

#endif
