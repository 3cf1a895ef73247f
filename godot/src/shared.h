/* The methods that the match and its members share: spawning, effects, random numbers and casts. */
#ifndef GODOT_SHARED_H
#define GODOT_SHARED_H

#include "state.h"

extern const method SHARED_METHODS[], QUERY_METHODS[], TICK_METHODS[];

/* What every node of a match but the match does when it enters the tree, and when it is freed. */
void member_notify(node *self, int32_t what);
void member_release(node *self);

#endif
