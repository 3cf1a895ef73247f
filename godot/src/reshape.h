/* Gives a body's entity the shapes that its node has now. */
#ifndef GODOT_RESHAPE_H
#define GODOT_RESHAPE_H

#include "state.h"

/* False on a peer that may not change it now; or, having said why, when it can't have those shapes. */
bool reshape(node *self);

#endif
