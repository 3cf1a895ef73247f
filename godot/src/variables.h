/* A script's marked variables: declaring them as fields, and copying them to and from the simulated state. */
#ifndef GODOT_VARIABLES_H
#define GODOT_VARIABLES_H

#include "state.h"

/* Declares what the object's script marks, unless it has been. Null when that has no rules. What is wrong goes in
 * `problems`. */
const layout *variables_declare(session *game, variant object, variant problems);
/* Once everything is declared. */
void variables_settle(session *game);
void variables_free(session *game);

/* Between the object and its component's struct, or the input's. Packing gives the first fault, or null. */
const char *variables_pack(const session *game, const layout *marked, variant object, bool input, uint8_t *data);
void variables_unpack(const session *game, const layout *marked, variant object, bool input, const uint8_t *data);

/* Gives the node its entity's values. */
void variables_load(node *self, bool drawn);
/* Writes what the node changed to its entity, where this peer may, and reads back what that then holds. */
void variables_store(node *self);

/* The values of the marked variables, and putting them back. */
variant variables_save(const node *self, bool only_input);
void variables_restore(variant object, variant saved);

/* A name that fits a field or an entity. One that is too long keeps its end, and a hash of the whole. */
void shorten_name(const char *name, char out[NAME_BYTES]);

#endif
