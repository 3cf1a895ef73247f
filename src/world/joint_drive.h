/* What a joint has beside its frames and limits: a cone's swing, a motor, a spring and a breaking force. They are a
 * component of their own, which a plain joint lacks, and which can change while the joint stays. */
#ifndef WORLD_JOINT_DRIVE_H
#define WORLD_JOINT_DRIVE_H

#include "retick/entity.h"
#include "world/builtin.h"

/* Checks the rules between those options and the joint's kind, and sets the flags that their values imply. */
rtk_result joint_drive_check(rtk_joint_def *def, const char *subject, rtk_error *error);
/* False when the def has none of them. */
bool joint_drive_from_def(const rtk_joint_def *def, joint_drive_state *drive);
void joint_drive_to_def(const joint_drive_state *drive, rtk_joint_def *def);
/* For one from the wire. */
bool joint_drive_is_valid(const joint_drive_state *drive);

static inline bool joint_is_driven(const rtk_joint_def *def) { return def->has_motor || def->spring.frequency > 0; }

#endif
