/* Turns Godot's Shape3D resources into Retick's shapes. */
#ifndef GODOT_SHAPES_H
#define GODOT_SHAPES_H

#include "spatial.h"

#include "retick/physics.h"

typedef struct placed_shape {
    rtk_shape shape; /* With the scale baked in. What it points to is temporary. */
    rtk_vec3 position;
    rtk_quat rotation;
} placed_shape;

/* Null, or why the shape can't be used at that transform. Without `wants_data`, it skips the triangles and heights. */
const char *shape_read(variant resource, const matrix *transform, bool wants_data, placed_shape *out);

#endif
