/* Keeps a node for each entity: makes, places, shows, hides and frees it. */
#ifndef GODOT_NODES_H
#define GODOT_NODES_H

#include "state.h"

/* Takes over the nodes that gather_match found. */
void nodes_begin(session *game);
/* Frees the spawned nodes, and puts the others back as they were. */
void nodes_end(session *game);
/* Gives a node to each of the session's arrivals. One that a replay brings back keeps the node that it had. */
void nodes_admit(session *game);
/* After rtk_draw. It touches only the nodes that came, went or moved. */
void nodes_draw(session *game);

/* Where the simulation has the node. */
matrix node_simulated(const node *self);
/* Puts the node there until the frame ends. Null is ignored. */
void node_pose_simulated(node *self);
/* The entity's node, for a script. In a tick it is at its simulated pose. */
variant node_for_script(session *game, rtk_entity entity);
/* A script has set the node's transform, which moves its entity. */
void node_follow_script(node *self);
/* Where the entity is when the node has that origin. */
rtk_vec3 node_entity_position(const node *self, rtk_vec3 origin, rtk_quat rotation);

#endif
