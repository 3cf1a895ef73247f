/* Height fields and cylinders for tests. */
#ifndef TESTS_PHYSICS_TERRAIN_H
#define TESTS_PHYSICS_TERRAIN_H

#include "things.h"

enum { TERRAIN_COLUMNS = 65, TERRAIN_ROWS = 41 };

/* Static, with samples 1 m apart. Its heights last until the next call. */
static inline rtk_entity_def terrain_def(rtk_vec3 position, float (*height)(float x, float z)) {
    static float heights[TERRAIN_ROWS][TERRAIN_COLUMNS];
    static const rtk_height_field FIELD = {heights[0], TERRAIN_COLUMNS, TERRAIN_ROWS};
    const rtk_vec3 size = {TERRAIN_COLUMNS - 1, 1, TERRAIN_ROWS - 1};
    for (int row = 0; row < TERRAIN_ROWS; row++)
        for (int column = 0; column < TERRAIN_COLUMNS; column++)
            heights[row][column] = height((float)column - size.x / 2, (float)row - size.z / 2);
    rtk_entity_def def = block_def("Terrain", position, size);
    def.shape = (rtk_shape){.kind = RTK_SHAPE_HEIGHT_FIELD, .size = size, .height_field = &FIELD};
    return def;
}

static inline float hills(float x, float z) { return 0.5f * (float)(rtk_sin((double)x / 3) * rtk_cos((double)z / 4)); }

static inline rtk_entity_def cylinder_def(rtk_vec3 position, float radius, float half_height) {
    rtk_entity_def def = crate_def("Barrel", position);
    def.shape = (rtk_shape){.kind = RTK_SHAPE_CYLINDER, .radius = radius, .half_height = half_height};
    return def;
}

/* A cylinder with this rotation rolls along X. */
static inline rtk_quat lying(void) { return rtk_quat_from_vector(vec3((float)PI / 2, 0, 0)); }

#endif
