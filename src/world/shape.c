/* Adopts, compares and measures shapes. */
#include "world/shape.h"

#include "base/error.h"
#include "base/vector.h"
#include "world/height_field.h"
#include "world/ranges.h"

/* Keeps only the members that the kind uses, so that equal shapes have equal bytes. */
static rtk_shape plain_shape(const rtk_shape *shape) {
    const bool has_length = shape->kind == RTK_SHAPE_CAPSULE || shape->kind == RTK_SHAPE_CYLINDER;
    rtk_shape plain = {.kind = shape->kind};
    if (shape->kind == RTK_SHAPE_BOX || shape->kind == RTK_SHAPE_HEIGHT_FIELD) plain.size = shape->size;
    if (shape->kind == RTK_SHAPE_SPHERE || has_length) plain.radius = shape->radius;
    if (has_length) plain.half_height = shape->half_height;
    return plain;
}

void shape_attach(rtk_shape *shape, const mesh *asset) {
    const bool is_field = shape->kind == RTK_SHAPE_HEIGHT_FIELD;
    const bool fits = asset && mesh_is_height_field(asset) == is_field;
    shape->mesh = fits ? &asset->data : NULL;
    shape->height_field = fits && is_field ? &asset->field : NULL;
}

/* What must hold between a shape and its asset. */
static rtk_result check_asset(const rtk_shape *shape, const char *subject, rtk_error *error) {
    if (!shape->mesh) return error_set(error, RTK_INVALID, "%s: the mesh needs at least 3 vertices", subject);
    if (shape->kind == RTK_SHAPE_MESH && shape->mesh->index_count == 0)
        return error_set(error, RTK_INVALID, "%s: the mesh has no triangles", subject);
    if (shape->kind != RTK_SHAPE_HEIGHT_FIELD) return RTK_OK;
    rtk_vec3 low, high;
    shape_box(shape, &low, &high);
    return check_number(subject, "the height field's furthest height, times its size", float_max(high.y, -low.y), 0,
                        GRID_MAX_POSITION, error);
}

rtk_result shape_adopt(rtk_shape *shape, const rtk_shape *given, assets *store, const char *subject, rtk_error *error) {
    if (check_shape(subject, given, error)) return RTK_INVALID;
    *shape = plain_shape(given);
    if (!shape_has_asset(given->kind)) return RTK_OK;
    const mesh *added = NULL;
    const rtk_result result = given->kind == RTK_SHAPE_HEIGHT_FIELD
                                  ? assets_add_height_field(store, given->height_field, subject, &added, error)
                                  : assets_add_mesh(store, given->mesh, subject, &added, error);
    if (result != RTK_OK) return result;
    shape_attach(shape, added);
    return check_asset(shape, subject, error);
}

bool shape_from_hash(rtk_shape *shape, const rtk_shape *sent, uint64_t mesh_hash, const assets *store) {
    *shape = plain_shape(sent);
    if (check_shape("", shape, NULL)) return false;
    if (!shape_has_asset(sent->kind)) return true;
    shape_attach(shape, assets_find_mesh(store, mesh_hash));
    return check_asset(shape, "", NULL) == RTK_OK;
}

bool shapes_equal(const rtk_shape *a, const rtk_shape *b) {
    return a->kind == b->kind && vec3_equal(a->size, b->size) && a->radius == b->radius &&
           a->half_height == b->half_height && a->mesh == b->mesh;
}

float shape_radius(const rtk_shape *shape) {
    if (shape->kind == RTK_SHAPE_HEIGHT_FIELD) {
        rtk_vec3 low, high;
        shape_box(shape, &low, &high);
        return float_max(vec3_length(low), vec3_length(high));
    }
    if (shape->kind == RTK_SHAPE_CYLINDER) return vec3_length(vec3(shape->radius, shape->half_height, 0));
    if (shape->mesh) return ((const mesh *)shape->mesh)->radius;
    return vec3_length(shape->size) / 2 + shape->radius + shape->half_height;
}

void shape_box(const rtk_shape *shape, rtk_vec3 *low, rtk_vec3 *high) {
    if (shape->mesh) {
        const rtk_vec3 stretch = shape->kind == RTK_SHAPE_HEIGHT_FIELD ? shape->size : vec3_one();
        *low = vec3_mul(((const mesh *)shape->mesh)->low, stretch);
        *high = vec3_mul(((const mesh *)shape->mesh)->high, stretch);
        return;
    }
    const float cap = shape->kind == RTK_SHAPE_CYLINDER ? 0 : shape->radius;
    *high = vec3_add_scaled(vec3(shape->radius, cap + shape->half_height, shape->radius), shape->size, 0.5f);
    *low = vec3_scale(*high, -1);
}

/* A mesh starts with its count of vertices, which is never 0. */
void asset_write(const mesh *self, byte_writer *out) {
    if (mesh_is_height_field(self)) {
        write_u8(out, 0);
        height_field_write(&self->field, out);
    } else {
        mesh_write(self, out);
    }
}

rtk_result asset_read(assets *store, byte_reader *in, rtk_error *error) {
    byte_reader ahead = *in;
    if (read_u8(&ahead) != 0 || ahead.failed) return assets_read_mesh(store, in, error);
    *in = ahead;
    return assets_read_height_field(store, in, error);
}
