/* What the physics step does for joints that have a motor, a spring or a breaking force. */
#ifndef PHYSICS_JOINTS_H
#define PHYSICS_JOINTS_H

#include "physics/state.h"

/* joint_motors.c */
/* Tells the backend what drives each joint in the coming step. Nothing of it is kept, so a rollback has none to undo.
 */
void joints_drive(bodies *self);
/* After the step: a body that a motor is still moving is not at rest, however slow it is. */
void joints_keep_awake(bodies *self);

/* joint_breaks.c */
/* After the step: removes the joints that passed their force, and lists them. */
void joints_break(bodies *self);

/* Reports that the backend lacks a function. */
static inline void joints_refuse(bodies *self, const entity *holder, const char *feature, const char *function) {
    error_write(&self->world->failure, RTK_UNSUPPORTED,
                "%s: the physics backend has no %s, which joint.%s needs; leave that out, or use another backend",
                entity_label(holder), function, feature);
}

#endif
