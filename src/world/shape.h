/* Shapes in the form that a blueprint holds: checked, with only the members that the kind uses, and pointing into the
 * assets. The `mesh` of a hull, mesh or height field is then the `data` of a mesh. */
#ifndef WORLD_SHAPE_H
#define WORLD_SHAPE_H

#include "world/assets.h"

/* It has triangles and no inside, so it can't be dynamic. */
static inline bool shape_is_surface(rtk_shape_kind kind) {
    return kind == RTK_SHAPE_MESH || kind == RTK_SHAPE_HEIGHT_FIELD;
}
static inline bool shape_has_asset(rtk_shape_kind kind) { return kind == RTK_SHAPE_HULL || shape_is_surface(kind); }

/* Checks a game's shape, and gives it that form. */
rtk_result shape_adopt(rtk_shape *shape, const rtk_shape *given, assets *store, const char *subject, rtk_error *error);
/* Points the shape at that asset; at none when it is null or of the other sort. */
void shape_attach(rtk_shape *shape, const mesh *asset);
/* Gives a shape from the wire that form. False when it is out of range, or needs a mesh that the store lacks. */
bool shape_from_hash(rtk_shape *shape, const rtk_shape *sent, uint64_t mesh_hash, const assets *store);
bool shapes_equal(const rtk_shape *a, const rtk_shape *b);

/* The radius of a ball about the origin that holds the shape at scale 1. */
float shape_radius(const rtk_shape *shape);
/* The corners of a box that does. */
void shape_box(const rtk_shape *shape, rtk_vec3 *low, rtk_vec3 *high);

/* A mesh or a height field, as bytes. */
void asset_write(const mesh *self, byte_writer *out);
/* Adds what asset_write wrote, unless it is there already. */
rtk_result asset_read(assets *store, byte_reader *in, rtk_error *error);

#endif
