/* The player's input: the actions of Godot's input map, and the avatar's variables that are marked as input. */
#ifndef GODOT_INPUT_H
#define GODOT_INPUT_H

#include "state.h"

void input_declare(session *game, variant problems);
/* Once everything is declared. */
void input_settle(session *game);
void input_free(session *game);
/* Hands the peer what the local player does now. Returns the avatar whose variables it read, or null. */
node *input_sample(session *game);

extern const method INPUT_METHODS[];
variant input_set_action(node *self, const variant *in);

#endif
