/* The player's input: the actions of Godot's input map, and the avatar's variables that are marked as input. */
#ifndef GODOT_INPUT_H
#define GODOT_INPUT_H

#include "state.h"

void input_declare(session *game, variant problems);
/* Once everything is declared. */
void input_settle(session *game);
void input_free(session *game);
/* Hands the peer what the local player does now. */
void input_sample(session *game);
/* Gives the node's input variables this tick's values. */
void input_load(node *self);
/* After the frame's ticks: gives the local avatar's the values that its script had set. */
void input_restore(session *game);

extern const method INPUT_METHODS[];
variant input_set_action(node *self, const variant *in);

#endif
