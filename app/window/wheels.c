/* The shapes that show a vehicle's wheels. They are round and plain, so their spin needn't be drawn. */
#include "window/wheels.h"

#include "window/geometry.h"

#include <retick/math.h>

enum { RIM_POINTS = 20 };
static const uint32_t TYRE_COLOR = 0x24272cff, HUB_COLOR = 0xc9cdd3ff;

/* About X, from -1 to 1 on each axis. The renderer knows a mesh by its address. */
static rtk_shape cylinder(void) {
    static rtk_vec3 points[2 * RIM_POINTS];
    static const rtk_mesh rims = {.vertices = points, .vertex_count = 2 * RIM_POINTS};
    for (int i = points[0].x == 0 ? 0 : 2 * RIM_POINTS; i < 2 * RIM_POINTS; i++) {
        const float angle = 2 * GLM_PIf * (float)(i % RIM_POINTS) / RIM_POINTS;
        points[i] = (rtk_vec3){i < RIM_POINTS ? -1 : 1, cosf(angle), sinf(angle)};
    }
    return (rtk_shape){.kind = RTK_SHAPE_HULL, .mesh = &rims};
}

uint32_t wheels_collect(rtk_world *world, rtk_entity vehicle, const rtk_transform *chassis,
                        drawn_shape shapes[WHEEL_SHAPES]) {
    rtk_wheel wheels[RTK_MAX_WHEELS];
    const uint32_t count = rtk_vehicle_wheels(world, vehicle, wheels);
    for (const rtk_wheel *wheel = wheels; wheel < wheels + count; wheel++) {
        const rtk_vec3 arm = rtk_quat_rotate(chassis->rotation, wheel->position), at = chassis->position;
        const float radius = wheel->radius;
        rtk_transform placed = {{at.x + arm.x, at.y + arm.y, at.z + arm.z},
                                rtk_quat_multiply(chassis->rotation, wheel->rotation),
                                {0.4F * radius, radius, radius}};
        *shapes++ = (drawn_shape){.shape = cylinder(), .transform = placed, .color = TYRE_COLOR};
        placed.scale = (rtk_vec3){0.43F * radius, 0.5F * radius, 0.5F * radius};
        *shapes++ = (drawn_shape){.shape = cylinder(), .transform = placed, .color = HUB_COLOR};
    }
    return 2 * count;
}
