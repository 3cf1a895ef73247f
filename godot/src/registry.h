/* Registers classes with Godot from their rows, and passes its calls on to them. */
#ifndef GODOT_REGISTRY_H
#define GODOT_REGISTRY_H

#include "state.h"

/* `own` must last until registry_clear. Parents go first. */
void registry_add(const class_def *type, const members *own);
void registry_clear(void);

/* Brackets each call from Godot. What died meanwhile is freed when the outermost one ends. */
size_t registry_enter(void);
void registry_leave(size_t mark);
/* 1 when no script that the add-on called is running. */
int registry_depth(void);
/* Calls `destroy` when the outermost call ends. */
void registry_bury(void *dead, void (*destroy)(void *dead));

/* Accessors of a property that is just kept, in the node's `stored` at the row's `slot`. */
variant stored_get(node *self, const property *row);
void stored_set(node *self, const property *row, variant value);

#endif
