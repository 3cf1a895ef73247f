/* What the game has changed of an entity's blueprint since its spawn.
 *
 * The changes are words of the record, so they replicate and roll back as any state does. Whenever those words change,
 * the entity's `blueprint` is worked out again from the first one, and so the rest of Retick reads only that. A word of
 * 0 leaves a value as it was spawned, and a slot of nothing but those is dropped. */
#ifndef WORLD_OVERRIDES_H
#define WORLD_OVERRIDES_H

#include "world/controller_def.h"
#include "world/entity.h"

/* Words of SLOT_BODY. BODY_SHAPE is the kind plus 1; unless it is 0, the words after it are the whole shape. */
enum {
    BODY_MASS,
    BODY_FRICTION,
    BODY_RESTITUTION,
    BODY_SHAPE,
    BODY_SIZE,
    BODY_RADIUS = BODY_SIZE + 3,
    BODY_HALF_HEIGHT,
    BODY_MESH_LOW,
    BODY_MESH_HIGH,
    BODY_WORDS
};

/* The word that changes a value to 0. As a float it is -0. */
#define OVERRIDE_ZERO INT32_MIN

/* An entity has one from its first change on. */
typedef struct overrides {
    blueprint first;
    controller_def options; /* What the present blueprint's character or vehicle points to, if it has changed. */
} overrides;

static inline const blueprint *entity_first_blueprint(const entity *self) {
    return self->overrides ? &self->overrides->first : &self->blueprint;
}
static inline bool record_has_overrides(const record *self) {
    return self->builtin_mask & OVERRIDE_SLOTS || record_core_bits(self) & CORE_CROUCHED;
}
bool overrides_differ(const record *a, const record *b, const rtk_schema *schema);

/* Before the entity takes a record that has overrides. False when memory runs out. */
bool overrides_reserve(entity *subject, pool *blocks);
void overrides_free(entity *subject, pool *blocks);
/* Works out the blueprint from the live record. What is out of range counts as unchanged, so a record from the wire
 * needs no check of its own. So does a mesh that hasn't arrived yet. */
void overrides_apply(entity *subject, const rtk_schema *schema, assets *store);
/* Gives the entity the blueprint that it is spawned with. */
void overrides_set_first(entity *subject, const blueprint *first, const rtk_schema *schema, assets *store);

/* What the entity has in a record of any time. */
rtk_shape overrides_shape_in(const entity *subject, const record *state, const rtk_schema *schema, const assets *store);
const char *overrides_model_in(const entity *subject, const record *state, const rtk_schema *schema, assets *store);

/* These write a change into a copy of the entity's record. The value has been checked, and any mesh is an asset. */
void overrides_put_number(record *state, const rtk_schema *schema, unsigned word, float value, float first);
void overrides_put_shape(record *state, const rtk_schema *schema, const rtk_shape *shape, const rtk_shape *first);
void overrides_put_model(record *state, const rtk_schema *schema, const char *model, const char *first);
/* `slot` says which kind of def the two are. */
void overrides_put_options(record *state, const rtk_schema *schema, unsigned slot, const void *options,
                           const void *first);

#endif
