/* A link's figures, for scripts and for the monitors of Godot's debugger. */
#ifndef GODOT_FIGURES_H
#define GODOT_FIGURES_H

#include "state.h"

/* Only one match at a time has the monitors. */
void figures_add_monitors(session *game);
void figures_remove_monitors(session *game);
variant figures_get(node *self, const variant *in);
variant figures_get_one(node *self, const variant *in);

#endif
