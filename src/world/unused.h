/* Finds what a def asks for that can't take effect, so that nothing is dropped without a word.
 * A call that only sets such a value is refused. An entity whose def has one is still made, with a warning, since the
 * rest of it is sound and stored scenes must open. */
#ifndef WORLD_UNUSED_H
#define WORLD_UNUSED_H

#include "world/blueprint.h"

/* A bit for each kind of value that is left out. */
typedef uint32_t unused_set;

enum { UNUSED_WARNINGS = 64 };

/* The warnings that were given, so that a spawn in every tick gives one. */
typedef struct unused_log {
    uint32_t count;
    uint64_t hashes[UNUSED_WARNINGS];
} unused_log;

bool joint_has_axis(const rtk_joint_def *def);
/* Whether its limits are angles that the kind can't hold. */
bool joint_goes_too_far(const rtk_joint_def *def);

unused_set unused_in_joint(const rtk_joint_def *def);
/* What only shows once a joint is in a world. */
unused_set unused_unshared_joint(void);
unused_set unused_drive_without_joint(void);
unused_set unused_drive_without_body(void);
unused_set unused_in_scale(rtk_shape_kind kind, rtk_vec3 scale);
/* `given` is as the game wrote it, and `shape` what the entity got. The joint is left to unused_in_joint. */
unused_set unused_in_entity(const rtk_entity_def *given, const rtk_shape *shape);
/* For a child whose shape would be a collider of `root`. One with a body has use for its friction once detached. */
unused_set unused_in_child(const blueprint *child, bool has_body, const blueprint *root);

/* RTK_OK for an empty set, and for a spare axis, which one def that serves several kinds of joint may well have. */
rtk_result unused_refuse(unused_set found, const char *subject, rtk_error *error);
void unused_warn(unused_log *self, const rtk_logger *logger, unused_set found, const char *subject);

#endif
