/* Notices what scripts do to a match's nodes through Godot's own properties and tree. */
#ifndef GODOT_WATCH_H
#define GODOT_WATCH_H

#include "state.h"

/* Starts to watch a body or joint of the session, as it is now. */
void watch_member(node *member);
/* The same for a part of the level, which may not change. */
void watch_level(session *game, variant object);
/* Passes on what has changed, or says why it can't. Before a frame's ticks. */
void watch_frame(session *game);
/* The same for only those that Godot has told of. After the ticks, before a node is freed with its children. */
void watch_due(session *game);
void watch_free(session *game);

/* One of Godot's notifications, for a node of a running match. */
void watch_notify(node *member, int32_t what);
/* A class_def's `note_set`. */
void watch_note_set(node *member, const void *name);
/* Sets the body's own properties to layers that its entity already has. */
void watch_set_layers(node *member, uint32_t layers, uint32_t mask);

/* The match's handlers of a Shape3D's `changed`, and of the tree's `node_added`. */
variant watch_on_shape_changed(node *match, const variant *in);
variant watch_on_node_added(node *match, const variant *in);

#endif
