/* Writes and reads a cooked model: the magic, the collision mesh, and then each part with its texture. */
#include "cooked/model.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

static const char MAGIC[] = "RTKMODL1";
enum { MAGIC_SIZE = sizeof MAGIC - 1, POSITION_BYTES = 12, VERTEX_BYTES = 44, INDEX_BYTES = 4, LEAST_PART_BYTES = 7 };

static void write_indices(byte_writer *out, const uint32_t *indices, uint32_t count) {
    write_varint(out, count);
    for (uint32_t i = 0; i < count; i++) write_u32(out, indices[i]);
}

static void write_part(byte_writer *out, const cooked_part *source) {
    const model_part *part = &source->part;
    write_varint(out, part->vertex_count);
    for (uint32_t i = 0; i < part->vertex_count; i++) {
        write_vec3(out, part->vertices[i].position);
        write_vec3(out, part->vertices[i].normal);
        write_f32(out, part->vertices[i].uv.x);
        write_f32(out, part->vertices[i].uv.y);
        write_vec3(out, part->vertices[i].color);
    }
    write_indices(out, part->indices, part->index_count);
    write_varint(out, part->wrap_u);
    write_varint(out, part->wrap_v);
    write_varint(out, part->pixelated);
    write_text(out, part->image);
    write_blob(out, source->image, source->image_size);
}

void cooked_model_write(byte_writer *out, const cooked_model *source) {
    write_bytes(out, MAGIC, MAGIC_SIZE);
    write_varint(out, source->mesh.vertex_count);
    for (uint32_t i = 0; i < source->mesh.vertex_count; i++) write_vec3(out, source->mesh.vertices[i]);
    write_indices(out, source->mesh.indices, source->mesh.index_count);
    write_varint(out, source->part_count);
    for (uint32_t i = 0; i < source->part_count; i++) write_part(out, &source->parts[i]);
}

typedef struct model_reader {
    byte_reader in;
    bool lacks_memory;
} model_reader;

/* Reads a count, and makes room for it. The count is 0 on failure. */
static void *read_array(model_reader *self, uint32_t *count, uint32_t least_bytes, size_t item_size) {
    *count = read_count(&self->in, reader_left(&self->in) / least_bytes);
    void *items = calloc((size_t)*count + 1, item_size);
    self->lacks_memory |= !items;
    self->in.failed |= !items || *count == 0;
    if (!items) *count = 0;
    return items;
}

static rtk_vec3 read_position(byte_reader *in) {
    const rtk_vec3 at = read_vec3(in);
    in->failed |= !isfinite(at.x) || !isfinite(at.y) || !isfinite(at.z);
    return at;
}

static uint32_t *read_indices(model_reader *self, uint32_t *count, uint32_t vertex_count) {
    uint32_t *indices = read_array(self, count, INDEX_BYTES, sizeof *indices);
    self->in.failed |= *count % 3 != 0;
    for (uint32_t i = 0; i < *count; i++) {
        indices[i] = read_u32(&self->in);
        self->in.failed |= indices[i] >= vertex_count;
    }
    return indices;
}

/* With a zero after it. Null when it is empty. */
static char *read_copy(model_reader *self, size_t *size) {
    const byte_reader blob = read_blob(&self->in);
    *size = blob.size;
    if (blob.size == 0) return NULL;
    char *copy = calloc((size_t)blob.size + 1, 1);
    self->lacks_memory |= !copy;
    self->in.failed |= !copy;
    return copy ? memcpy(copy, blob.data, blob.size) : NULL;
}

static void read_part(model_reader *self, cooked_part *made) {
    byte_reader *in = &self->in;
    model_part *part = &made->part;
    model_vertex *vertices = read_array(self, &part->vertex_count, VERTEX_BYTES, sizeof *vertices);
    part->vertices = vertices;
    for (uint32_t i = 0; i < part->vertex_count; i++) {
        vertices[i].position = read_position(in);
        vertices[i].normal = read_vec3(in);
        vertices[i].uv.x = read_f32(in);
        vertices[i].uv.y = read_f32(in);
        vertices[i].color = read_vec3(in);
    }
    part->indices = read_indices(self, &part->index_count, part->vertex_count);
    part->wrap_u = (model_wrap)read_count(in, MODEL_MIRROR);
    part->wrap_v = (model_wrap)read_count(in, MODEL_MIRROR);
    part->pixelated = read_count(in, 1) != 0;
    size_t name_size;
    part->image = read_copy(self, &name_size);
    made->image = read_copy(self, &made->image_size);
}

bool cooked_model_read(cooked_model *self, const void *bytes, size_t size, const char *name, rtk_error *error) {
    *self = (cooked_model){0};
    model_reader reader = {.in = reader_on(bytes, size)};
    const uint8_t *magic = read_bytes(&reader.in, MAGIC_SIZE);
    reader.in.failed |= !magic || memcmp(magic, MAGIC, MAGIC_SIZE) != 0;
    rtk_mesh *mesh = &self->mesh;
    rtk_vec3 *positions = read_array(&reader, &mesh->vertex_count, POSITION_BYTES, sizeof *positions);
    mesh->vertices = positions;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) positions[i] = read_position(&reader.in);
    mesh->indices = read_indices(&reader, &mesh->index_count, mesh->vertex_count);
    self->parts = read_array(&reader, &self->part_count, LEAST_PART_BYTES, sizeof *self->parts);
    for (uint32_t i = 0; i < self->part_count && !reader.in.failed; i++) read_part(&reader, &self->parts[i]);
    if (!reader.in.failed && reader_left(&reader.in) == 0) return true;
    if (reader.lacks_memory)
        error_write(error, RTK_NO_MEMORY, "%s: out of memory", name);
    else
        error_write(error, RTK_INVALID, "%s: it is damaged, or isn't from this release; run `retick export` again",
                    name);
    return false;
}

void cooked_model_free(cooked_model *self) {
    for (uint32_t i = 0; i < self->part_count; i++) {
        free((void *)self->parts[i].part.vertices);
        free((void *)self->parts[i].part.indices);
        free((void *)self->parts[i].part.image);
        free((void *)self->parts[i].image);
    }
    free(self->parts);
    free((void *)self->mesh.vertices);
    free((void *)self->mesh.indices);
    *self = (cooked_model){0};
}
