/* Reads a match's nodes and scenes into Retick's schema and scene. */
#ifndef GODOT_GATHER_H
#define GODOT_GATHER_H

#include "state.h"

/* Fills the session's schema, scene and prefabs, and puts the nodes in its roster. On false it has said why. */
bool gather_match(session *game);
void gather_free(session *game);
const prefab *gather_prefab(const session *game, variant scene);
/* What would be left out or refused, as a node's configuration warnings. */
variant gather_problems(node *self, const variant *in);
#define PROBLEMS_METHOD                                                                                                \
    { "get_problems", gather_problems, "PackedStringArray", .help = "Its configuration warnings." }

#endif
