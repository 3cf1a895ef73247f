/* An entity's collision layers, and the layers that it collides with. Most have one layer among the first 16, and say
 * nothing of the others; CORE_LAYERS holds that. Any other entity has SLOT_LAYERS instead, so only it pays for 64 bits.
 */
#ifndef WORLD_LAYERS_H
#define WORLD_LAYERS_H

#include "retick/entity.h"
#include "world/record.h"

/* A bit a layer. */
typedef struct collision_layers {
    uint32_t layers, collides_with;
} collision_layers;

collision_layers record_layers(const record *self, const rtk_schema *schema);
/* The record must have room for another slot. */
void record_set_layers(record *self, const rtk_schema *schema, collision_layers value);

static inline bool is_one_layer(uint32_t layers) { return layers && !(layers & (layers - 1)); }
/* 0 for none. */
static inline uint32_t lowest_layer(uint32_t layers) { return layers ? (uint32_t)__builtin_ctz(layers) : 0; }

/* Of a def whose options are in range. */
collision_layers layers_from_def(const rtk_entity_def *def);
void layers_to_def(collision_layers value, rtk_entity_def *def);

#endif
