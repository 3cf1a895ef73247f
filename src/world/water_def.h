/* What being water implies for an entity. */
#ifndef WORLD_WATER_DEF_H
#define WORLD_WATER_DEF_H

#include "retick/water.h"
#include "world/assets.h"

/* Of water that is given no colour. It is chosen here, so that every renderer and recording shows the same. */
#define WATER_COLOR 0x2a86c8a0U

/* If `def` is water: checks it, makes it a sensor, and points it at a copy of its options in `store`. */
rtk_result water_def_adopt(rtk_entity_def *def, assets *store, rtk_error *error);

/* What water must be for as long as it lasts. Each gives RTK_OK for an entity that is no water. */
rtk_result water_check_shape(const rtk_entity_def *def, rtk_shape_kind kind, const char *subject, rtk_error *error);
rtk_result water_check_body(const rtk_entity_def *def, rtk_body_type type, const char *subject, rtk_error *error);
rtk_result water_check_parent(const rtk_entity_def *def, bool has_parent, const char *subject, rtk_error *error);

#endif
