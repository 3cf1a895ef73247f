/* Works out the entities that one node stands for. */
#ifndef GODOT_PLAN_H
#define GODOT_PLAN_H

#include "shapes.h"
#include "state.h"

/* A node of a scene that Retick has a use for. */
typedef struct piece {
    variant object;
    node *own; /* Null for a part of the level. */
    const char *path;
    matrix transform; /* In the space that its entity is given in. */
    fitting fit;
    rtk_entity entity; /* How the other defs of its scene name it. */
} piece;

/* Everything that these point to is temporary. */
typedef struct plan {
    piece *pieces;
    size_t piece_count;
    rtk_entity_def *extras; /* Colliders and the level: entities with no node of the add-on's. */
    size_t extra_count;
    variant problems; /* What was left out, and why. */
    bool is_trial;    /* It only looks for problems. */
} plan;

/* Fills the def of a body or joint, and its `fit`, and adds its colliders to the extras. */
void plan_entity(plan *out, piece *subject, rtk_entity_def *def);
void plan_level(plan *out, const piece *subject);
void plan_note(plan *out, const char *path, const char *problem);
void plan_free(plan *out);

/* These three are for nodes that aren't the add-on's. */
bool plan_is_level(variant object);
/* Null unless it works only in Godot's own physics. */
const char *plan_foreign_problem(variant object);
/* Whether it, or a node above it, is in the group that says that this is meant. */
bool plan_is_left_to_godot(variant object);

/* Where a wheel was put in the scene. */
matrix wheel_home(const node *wheel);

#endif
