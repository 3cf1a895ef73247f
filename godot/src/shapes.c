/* Turns Godot's Shape3D resources into Retick's shapes. */
#include "shapes.h"

#include "retick/math.h"

#include <math.h>
#include <string.h>

/* A world boundary becomes a box, whose top is the plane. */
static const rtk_vec3 BOUNDARY_SIZE = {2000, 100, 2000};

static float number(variant resource, const char *key) { return (float)to_float(get(resource, key)); }
static bool is_near(float a, float b) { return fabsf(a - b) <= 1e-3F * fmaxf(a, b); }

static const char *read_points(variant resource, bool is_hull, const matrix *transform, placed_shape *out) {
    size_t size = 0;
    const void *data = to_bytes(call(resource, is_hull ? "get_points" : "get_faces"), &size);
    const uint32_t count = (uint32_t)(size / sizeof(rtk_vec3));
    if (count < (is_hull ? 4U : 3U)) return "has too few points; give it a mesh's";
    rtk_vec3 *vertices = memcpy(temporary(size), data, size);
    for (uint32_t i = 0; i < count; i++) vertices[i] = matrix_turn(transform, vertices[i]);
    rtk_mesh *mesh = temporary(sizeof *mesh);
    *mesh = (rtk_mesh){.vertices = vertices, .vertex_count = count};
    out->shape = (rtk_shape){.kind = is_hull ? RTK_SHAPE_HULL : RTK_SHAPE_MESH, .mesh = mesh};
    if (is_hull) return NULL;

    /* Godot's faces run clockwise, unless they are mirrored. */
    const bool is_clockwise = matrix_determinant(transform) > 0;
    const int sides = to_bool(get(resource, "backface_collision")) ? 2 : 1;
    uint32_t *indices = temporary((size_t)sides * count * sizeof *indices);
    for (int side = 0; side < sides; side++)
        for (uint32_t first = 0; first + 3 <= count; first += 3)
            for (uint32_t i = 0; i < 3; i++)
                indices[mesh->index_count++] = first + (is_clockwise == (side == 0) ? 2 - i : i);
    mesh->indices = indices;
    return NULL;
}

static const char *read_heights(variant resource, rtk_vec3 scale, bool wants_data, rtk_shape *out) {
    const int64_t columns = to_int(get(resource, "map_width")), rows = to_int(get(resource, "map_depth"));
    if (columns < 2 || rows < 2 || columns > RTK_MAX_HEIGHT_FIELD_SIDE || rows > RTK_MAX_HEIGHT_FIELD_SIDE)
        return "needs 2 to 4,097 samples a side; resize it";
    rtk_height_field *field = temporary(sizeof *field);
    size_t size = 0;
    *field = (rtk_height_field){wants_data ? to_bytes(get(resource, "map_data"), &size) : NULL, (uint32_t)columns,
                                (uint32_t)rows};
    if (wants_data && size != (size_t)(columns * rows) * sizeof(float)) return "lacks some heights; fill map_data";
    *out = (rtk_shape){.kind = RTK_SHAPE_HEIGHT_FIELD,
                       .size = {(float)(columns - 1) * scale.x, scale.y, (float)(rows - 1) * scale.z},
                       .height_field = field};
    return NULL;
}

static void read_boundary(variant resource, const rtk_transform *pose, placed_shape *out) {
    const variant plane = call(get(resource, "plane"), "normalized");
    const variant up = of_vec3((rtk_vec3){0, 1, 0});
    rtk_quat tilt;
    to_type(construct(TYPE(QUATERNION), (const variant[]){up, get(plane, "normal")}, 2), TYPE(QUATERNION), &tilt);
    out->shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = BOUNDARY_SIZE};
    out->rotation = rtk_quat_multiply(pose->rotation, tilt);
    const float height = number(plane, "d") * pose->scale.y - BOUNDARY_SIZE.y / 2;
    out->position = plus(out->position, rtk_quat_rotate(out->rotation, (rtk_vec3){0, height, 0}));
}

const char *shape_read(variant resource, const matrix *transform, bool wants_data, placed_shape *out) {
    *out = (placed_shape){.position = transform->origin, .rotation = {0, 0, 0, 1}};
    if (!to_object(resource)) return "has no shape; give it one";
    const bool is_hull = is_class(resource, "ConvexPolygonShape3D");
    if (is_hull || is_class(resource, "ConcavePolygonShape3D")) {
        if (!(fabsf(matrix_determinant(transform)) > 0)) return "has a scale of zero; give it a size";
        out->shape.kind = RTK_SHAPE_MESH;
        return is_hull || wants_data ? read_points(resource, is_hull, transform, out) : NULL;
    }
    rtk_transform pose;
    if (!matrix_split(transform, &pose))
        return "is sheared, mirrored or flat; make every scale above it positive, and uniform where it is rotated";
    out->rotation = pose.rotation;
    const rtk_vec3 scale = pose.scale;
    const bool is_round = is_near(scale.x, scale.z), is_uniform = is_round && is_near(scale.x, scale.y);
    const float radius = number(resource, "radius") * scale.x, half_height = number(resource, "height") * scale.y / 2;
    static const char UNEVEN[] = "has a scale that would make it oval; scale it evenly, and resize the shape instead";
    if (is_class(resource, "BoxShape3D")) {
        const rtk_vec3 size = to_vec3(get(resource, "size"));
        out->shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {size.x * scale.x, size.y * scale.y, size.z * scale.z}};
    } else if (is_class(resource, "SphereShape3D")) {
        if (!is_uniform) return UNEVEN;
        out->shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = radius};
    } else if (is_class(resource, "CapsuleShape3D")) {
        if (!is_uniform) return UNEVEN;
        const bool is_ball = half_height - radius < 1e-3F;
        out->shape = (rtk_shape){.kind = is_ball ? RTK_SHAPE_SPHERE : RTK_SHAPE_CAPSULE,
                                 .radius = radius,
                                 .half_height = is_ball ? 0 : half_height - radius};
    } else if (is_class(resource, "CylinderShape3D")) {
        if (!is_round) return UNEVEN;
        out->shape = (rtk_shape){.kind = RTK_SHAPE_CYLINDER, .radius = radius, .half_height = half_height};
    } else if (is_class(resource, "HeightMapShape3D")) {
        return read_heights(resource, scale, wants_data, &out->shape);
    } else if (is_class(resource, "WorldBoundaryShape3D")) {
        read_boundary(resource, &pose, out);
    } else {
        return format("is a %s, which Retick lacks; use a box, sphere, capsule, cylinder, polygon or height map",
                      to_text(call(resource, "get_class")));
    }
    return NULL;
}
