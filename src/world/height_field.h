/* A height field as an asset: a mesh with no triangles of its own, so that it is named and sent as any other. */
#ifndef WORLD_HEIGHT_FIELD_H
#define WORLD_HEIGHT_FIELD_H

#include "world/assets.h"

static inline bool mesh_is_height_field(const mesh *self) { return self->field.heights != NULL; }

rtk_result assets_add_height_field(assets *self, const rtk_height_field *field, const char *subject, const mesh **added,
                                   rtk_error *error);
/* Without loss. Heights that came from an image take about a byte each. */
void height_field_write(const rtk_height_field *self, byte_writer *out);
rtk_result assets_read_height_field(assets *self, byte_reader *in, rtk_error *error);

#endif
