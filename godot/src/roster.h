/* Which node stands for which entity, and errors that name the node. */
#ifndef GODOT_ROSTER_H
#define GODOT_ROSTER_H

#include "state.h"

void roster_add(session *game, node *member);
void roster_remove(node *member);
/* A null entity unbinds it. */
void roster_bind(node *member, rtk_entity entity);
/* It still finds the node of an entity that is gone, for as long as a rollback could bring that back. */
node *roster_find(const session *game, rtk_entity entity);
/* Most likely that node. It reads no node, so it suits a prefetch. */
const node *roster_guess(const session *game, rtk_entity entity);
/* Moving a body in Godot's own physics costs more than drawing it. Godot puts it back whenever it enters the tree. */
void set_in_godot_physics(node *self, bool is_in);

/* Null for anything but a living node of the add-on. */
node *to_node(variant value);
/* The node of an entity, be it the add-on's or a part of the level; else null. */
variant of_entity(const session *game, rtk_entity entity);
/* Null unless it is a node of this match. */
rtk_entity to_entity(const session *game, variant value);

const char *path_of(const node *self);
void complain(const node *self, const char *text);
/* One of Retick's messages, with a key such as joint.motor.speed as the inspector has it: motor_speed. */
const char *with_property_names(const char *message);
/* The node's world. Outside a match it complains that `what` needs one, and gives null. */
rtk_world *world_for(const node *self, const char *what);
/* Whether the call worked. It complains of a failure, but not of those that a correct step meets on a client. */
bool succeeded(const node *self, rtk_result result);

#endif
