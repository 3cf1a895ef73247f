/* An entity def in checked, owned form: what a scene holds, and what a spawn is made from. */
#ifndef WORLD_RECIPE_H
#define WORLD_RECIPE_H

#include "world/blueprint.h"
#include "world/fields.h"
#include "world/layers.h"
#include "world/record.h"
#include "world/unused.h"

typedef struct recipe {
    blueprint blueprint;
    record *state;
    rtk_joint_def joint; /* Of kind RTK_JOINT_NONE when it has none. Its frames need the world. */
    bool networked;
    uint8_t part_number; /* In its prefab, from 1; 0 when it is no part. */
    float priority;
    uint64_t user_data;
    unused_set unused; /* What its def asked for in vain. */
} recipe;

/* `self->state` has room for any record, and holds the components to start from. */
rtk_result recipe_from_def(recipe *self, const rtk_entity_def *def, const rtk_schema *schema, assets *store,
                           const field_context *context, rtk_error *error);
/* All of a def but its joint and components. */
void recipe_to_def(const recipe *self, const rtk_schema *schema, const field_context *context, rtk_entity_def *def);
/* Copies a caller's def, whatever its size. */
rtk_result entity_def_read(rtk_entity_def *def, const rtk_entity_def *given, rtk_error *error);
rtk_result joint_def_read(rtk_joint_def *def, const rtk_joint_def *given, const char *subject, rtk_error *error);
rtk_result check_body_type(const char *subject, const blueprint *made_of, rtk_body_type type, rtk_error *error);

/* recipe_wire.c: a scene's recipe as bytes. */
void recipe_write(const recipe *self, byte_writer *out);
/* `self->state` has room for any record. */
rtk_result recipe_read(recipe *self, byte_reader *in, const rtk_schema *schema, assets *store, rtk_error *error);

#endif
