/* What an entity is made with. It travels once, with the spawn; overrides.h has later changes to it. */
#ifndef WORLD_BLUEPRINT_H
#define WORLD_BLUEPRINT_H

#include "world/assets.h"
#include "world/ranges.h"
#include "world/shape.h"

typedef struct blueprint {
    char name[RTK_MAX_NAME + 1];
    /* Only some members count, and the rest are zero:
     * - Those whose row in ENTITY_OPTIONS has RTK_OPTION_AT_SPAWN. `rotation` and `scale` are the first ones, which
     *   stand in for what `sync_rotation` and `sync_scale` leave out.
     * - `prefab`, which may be null, and is kept among the assets' model names.
     * - `shape`, `model`, and at most one of `character`, `vehicle` and `water`. They point into the assets. `model` is
     * never null, and the shape's mesh is the `data` of a mesh. */
    rtk_entity_def def;
} blueprint;

static inline bool blueprint_has_controller(const blueprint *self) { return self->def.character || self->def.vehicle; }
static inline const mesh *blueprint_mesh(const blueprint *self) { return (const mesh *)self->def.shape.mesh; }

/* Checks every option of `given` that has a range; the message starts with the entity's name. */
rtk_result blueprint_from_def(blueprint *self, const rtk_entity_def *given, assets *store, rtk_error *error);
void blueprint_to_def(const blueprint *self, rtk_entity_def *def);
/* Into another store. */
rtk_result blueprint_copy(blueprint *to, const blueprint *from, assets *store, rtk_error *error);
static inline float blueprint_radius(const blueprint *self) { return shape_radius(&self->def.shape); }
/* Writes only what differs from the defaults, and a mesh by its hash. */
void blueprint_write(const blueprint *self, byte_writer *out);
rtk_result blueprint_read(blueprint *self, byte_reader *in, assets *store, rtk_error *error);

#endif
