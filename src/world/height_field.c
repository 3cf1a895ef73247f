/* Checks, stores and codes height fields. */
#include "world/height_field.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/vector.h"
#include "world/grid.h"

/* NaNs differ in their bits, and equal fields must have equal hashes. */
static const uint32_t HOLE_BITS = 0x7fc00000;
enum { LEVELS_OF_8_BITS = 255, LEVELS_OF_16_BITS = 65535 };

static size_t count_of(const rtk_height_field *self) { return (size_t)self->columns * self->rows; }

static rtk_result check_field(const rtk_height_field *field, const char *subject, rtk_error *error) {
    if (!field || !field->heights) return error_set(error, RTK_INVALID, "%s: the height field has no heights", subject);
    if (field->columns < 2 || field->columns > RTK_MAX_HEIGHT_FIELD_SIDE || field->rows < 2 ||
        field->rows > RTK_MAX_HEIGHT_FIELD_SIDE)
        return error_set(error, RTK_INVALID, "%s: the height field has %u columns and %u rows; use 2 to %d of each",
                         subject, field->columns, field->rows, RTK_MAX_HEIGHT_FIELD_SIDE);
    bool has_ground = false;
    for (size_t i = 0; i < count_of(field); i++) {
        has_ground |= !isnan(field->heights[i]);
        if (fabsf(field->heights[i]) > GRID_MAX_POSITION)
            return error_set(error, RTK_INVALID, "%s: the height field's heights[%zu] is %g; use %g to %g", subject, i,
                             (double)field->heights[i], -(double)GRID_MAX_POSITION, (double)GRID_MAX_POSITION);
    }
    return has_ground ? RTK_OK : error_set(error, RTK_INVALID, "%s: the height field is all holes", subject);
}

/* One block: the mesh, then its heights. */
static mesh *new_field(const assets *self, uint32_t columns, uint32_t rows) {
    mesh *made = memory_new(self->allocator, 1, sizeof *made + (size_t)columns * rows * sizeof(float));
    if (made) made->field = (rtk_height_field){(const float *)(made + 1), columns, rows};
    return made;
}

static void copy_heights(mesh *self, const float *from) {
    float *heights = (float *)(self + 1);
    self->low = vec3(-0.5f, INFINITY, -0.5f);
    self->high = vec3(0.5f, -INFINITY, 0.5f);
    for (size_t i = 0; i < count_of(&self->field); i++) {
        /* Adding zero turns -0 into 0. */
        heights[i] = isnan(from[i]) ? float_from_bits(HOLE_BITS) : from[i] + 0.0f;
        if (heights[i] < self->low.y) self->low.y = heights[i];
        if (heights[i] > self->high.y) self->high.y = heights[i];
    }
    self->hash = hash_bytes(self->field.columns, heights, count_of(&self->field) * sizeof *heights);
}

rtk_result assets_add_height_field(assets *self, const rtk_height_field *field, const char *subject, const mesh **added,
                                   rtk_error *error) {
    for (uint32_t i = 0; i < self->meshes.count; i++)
        if (&self->meshes.items[i]->field == field) return *added = self->meshes.items[i], RTK_OK;
    if (check_field(field, subject, error)) return RTK_INVALID;
    mesh *copy = new_field(self, field->columns, field->rows);
    if (!copy) return error_no_memory(error, "a height field");
    copy_heights(copy, field->heights);
    *added = assets_find_mesh(self, copy->hash);
    if (!*added && array_push(self->allocator, &self->meshes, copy)) return *added = copy, RTK_OK;
    memory_free(self->allocator, copy);
    return *added ? RTK_OK : error_no_memory(error, "a height field");
}

static int32_t level_of(float height, uint32_t levels) { return (int32_t)(height * (float)levels + 0.5f); }

static bool has_levels(const rtk_height_field *self, uint32_t levels) {
    for (const float *at = self->heights; at < self->heights + count_of(self); at++)
        if (!(*at >= 0 && *at <= 1) || (float)level_of(*at, levels) / (float)levels != *at) return false;
    return true;
}

/* The level at which the plane through the three earlier corners of its cell would put it. */
static int32_t expected_level(const rtk_height_field *self, uint32_t column, uint32_t row, uint32_t levels) {
    const float *at = self->heights + (size_t)row * self->columns + column;
    const bool has_left = column > 0, has_above = row > 0;
    return (has_left ? level_of(at[-1], levels) : 0) + (has_above ? level_of(*(at - self->columns), levels) : 0) -
           (has_left && has_above ? level_of(*(at - self->columns - 1), levels) : 0);
}

void height_field_write(const rtk_height_field *self, byte_writer *out) {
    uint32_t levels = has_levels(self, LEVELS_OF_16_BITS) ? LEVELS_OF_16_BITS : 0;
    if (levels && has_levels(self, LEVELS_OF_8_BITS)) levels = LEVELS_OF_8_BITS;
    write_varint(out, self->columns);
    write_varint(out, self->rows);
    write_varint(out, levels);
    const float *at = self->heights;
    for (uint32_t row = 0; row < self->rows; row++)
        for (uint32_t column = 0; column < self->columns; column++, at++) {
            if (levels)
                write_signed(out, level_of(*at, levels) - expected_level(self, column, row, levels));
            else
                write_f32(out, *at);
        }
}

static float read_level(int32_t expected, uint32_t levels, byte_reader *in) {
    const int64_t level = unzigzag(read_count(in, UINT32_MAX)) + expected;
    in->failed |= level < 0 || level > levels;
    return in->failed ? 0 : (float)level / (float)levels;
}

rtk_result assets_read_height_field(assets *self, byte_reader *in, rtk_error *error) {
    static const char MALFORMED[] = "a height field from the server is malformed";
    const uint32_t columns = read_count(in, RTK_MAX_HEIGHT_FIELD_SIDE);
    const uint32_t rows = read_count(in, RTK_MAX_HEIGHT_FIELD_SIDE), levels = read_count(in, LEVELS_OF_16_BITS);
    in->failed |= columns * rows > reader_left(in);
    if (in->failed) return error_set(error, RTK_INVALID, MALFORMED);
    mesh *read = new_field(self, columns, rows);
    if (!read) return error_no_memory(error, "a height field");
    float *at = (float *)(read + 1);
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++)
            *at++ = levels ? read_level(expected_level(&read->field, column, row, levels), levels, in) : read_f32(in);
    const mesh *added;
    const rtk_result result = in->failed ? error_set(error, RTK_INVALID, MALFORMED)
                                         : assets_add_height_field(self, &read->field, "the server", &added, error);
    memory_free(self->allocator, read);
    return result;
}
