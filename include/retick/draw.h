/* What to show: poses and components that are eased, interpolated and corrected. None of it reaches a tick. */
#ifndef RETICK_DRAW_H
#define RETICK_DRAW_H

#include "retick/ease.h"
#include "retick/peer.h"

/// The entities to draw: those that are enabled, visible and have a place.
RTK_API rtk_iter rtk_drawn(rtk_peer *peer);
/// Like rtk_describe, with the shape, model and `visible` of the time at which the entity is drawn.
RTK_API rtk_result rtk_describe_drawn(rtk_peer *peer, rtk_entity entity, rtk_entity_def *def, size_t size);
/// In world space, as of the last rtk_draw. The identity for a bad handle.
RTK_API rtk_transform rtk_drawn_transform(rtk_peer *peer, rtk_entity entity);
/// The same in bulk. Stores up to `capacity` of each, and returns how many there are.
RTK_API uint32_t rtk_drawn_transforms(rtk_peer *peer, rtk_entity *entities, rtk_transform *transforms,
                                      uint32_t capacity);
/// The drawn pose, with the velocities at which it is drawn moving: for animation, sound and cameras. They are blended
/// between ticks, and a correction of them fades. Where only poses are sent, they are those that lead from one
/// snapshot to the next; zero in the snap view. At rest at the origin for a bad handle.
RTK_API rtk_motion rtk_drawn_motion(rtk_peer *peer, rtk_entity entity);
/// Like rtk_get, with the `smooth` fields blended and corrected.
RTK_API rtk_result rtk_get_drawn(rtk_peer *peer, rtk_entity entity, rtk_component component, void *data);

/// How simulated entities are drawn between ticks: one entity, or all when it is null. An opt-out wins.
RTK_API rtk_result rtk_set_easing(rtk_peer *peer, rtk_entity entity, const rtk_easing *easing);

/// The view that the entity is in now; never RTK_VIEW_AUTO. What a peer simulates itself counts as predicted,
/// also while it is on its way between the past and the present.
RTK_API rtk_view rtk_current_view(rtk_peer *peer, rtk_entity entity);
/// The newest pose that the server has sent, for debugging. False when there is none.
RTK_API bool rtk_server_transform(rtk_peer *peer, rtk_entity entity, rtk_transform *transform);

#endif
