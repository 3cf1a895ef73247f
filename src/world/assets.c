/* Meshes, model names and controller options, each held once. */
#include "world/assets.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/vector.h"
#include "world/grid.h"

enum { MESH_MAX_ITEMS = 1 << 24, MAX_DIFFERENT = 65536 };

void assets_free(assets *self) {
    for (uint32_t i = 0; i < self->meshes.count; i++) memory_free(self->allocator, self->meshes.items[i]);
    for (uint32_t i = 0; i < self->models.count; i++) memory_free(self->allocator, self->models.items[i]);
    for (uint32_t i = 0; i < self->options.count; i++) memory_free(self->allocator, self->options.items[i]);
    array_free(self->allocator, &self->options);
    array_free(self->allocator, &self->meshes);
    array_free(self->allocator, &self->models);
}

const mesh *assets_find_mesh(const assets *self, uint64_t hash) {
    for (uint32_t i = 0; i < self->meshes.count; i++)
        if (self->meshes.items[i]->hash == hash) return self->meshes.items[i];
    return NULL;
}

rtk_result assets_refusal(uint32_t held, const char *what, rtk_error *error) {
    if (held < MAX_DIFFERENT) return error_no_memory(error, what);
    return error_set(error, RTK_LIMIT, "too many different %s: the most is %d", what, MAX_DIFFERENT);
}

const char *assets_add_model(assets *self, const char *name) {
    if (!name || !name[0]) return "";
    for (uint32_t i = 0; i < self->models.count; i++)
        if (strcmp(self->models.items[i], name) == 0) return self->models.items[i];
    char *copy = self->models.count < MAX_DIFFERENT ? memory_copy_text(self->allocator, name) : NULL;
    if (copy && array_push(self->allocator, &self->models, copy)) return copy;
    memory_free(self->allocator, copy);
    return NULL;
}

const void *assets_add_options(assets *self, const void *options, size_t size) {
    for (uint32_t i = 0; i < self->options.count; i++) {
        const void *held = self->options.items[i];
        if (memcmp(held, options, sizeof(uint32_t)) == 0 && memcmp(held, options, size) == 0) return held;
    }
    void *copy = self->options.count < MAX_DIFFERENT ? memory_copy(self->allocator, options, size) : NULL;
    if (copy && array_push(self->allocator, &self->options, copy)) return copy;
    memory_free(self->allocator, copy);
    return NULL;
}

/* One block: the mesh, its vertices, then its indices. */
static mesh *new_mesh(const assets *self, uint32_t vertex_count, uint32_t index_count) {
    mesh *made =
        memory_new(self->allocator, 1, sizeof *made + vertex_count * sizeof(rtk_vec3) + index_count * sizeof(uint32_t));
    if (!made) return NULL;
    const rtk_vec3 *vertices = (const rtk_vec3 *)(made + 1);
    made->data = (rtk_mesh){vertices, (const uint32_t *)(vertices + vertex_count), vertex_count, index_count};
    return made;
}

static const char *mesh_fault(const rtk_mesh *data) {
    if (!data || !data->vertices || data->vertex_count < 3) return "needs at least 3 vertices";
    if (data->vertex_count > MESH_MAX_ITEMS || data->index_count > MESH_MAX_ITEMS)
        return "has more than 16,777,216 vertices or indices";
    if (data->index_count % 3 || (data->index_count && !data->indices)) return "needs three indices a triangle";
    for (uint32_t i = 0; i < data->vertex_count; i++)
        if (!grid_holds_position(data->vertices[i])) return "has a vertex that is not finite, or too far out";
    for (uint32_t i = 0; i < data->index_count; i++)
        if (data->indices[i] >= data->vertex_count) return "has an index past its last vertex";
    return NULL;
}

static uint64_t mesh_hash(const rtk_mesh *data) {
    return hash_bytes(hash_bytes(0, data->vertices, data->vertex_count * sizeof(rtk_vec3)), data->indices,
                      data->index_count * sizeof(uint32_t));
}

rtk_result assets_add_mesh(assets *self, const rtk_mesh *data, const char *subject, const mesh **added,
                           rtk_error *error) {
    for (uint32_t i = 0; i < self->meshes.count; i++)
        if (&self->meshes.items[i]->data == data) return *added = self->meshes.items[i], RTK_OK;
    const char *fault = mesh_fault(data);
    if (fault) return error_set(error, RTK_INVALID, "%s: the mesh %s", subject, fault);
    const uint64_t hash = mesh_hash(data);
    *added = assets_find_mesh(self, hash);
    if (*added) return RTK_OK;

    mesh *copy = new_mesh(self, data->vertex_count, data->index_count);
    if (!copy || !array_push(self->allocator, &self->meshes, copy)) {
        memory_free(self->allocator, copy);
        return error_no_memory(error, "a mesh");
    }
    memcpy((void *)copy->data.vertices, data->vertices, data->vertex_count * sizeof(rtk_vec3));
    if (data->index_count) memcpy((void *)copy->data.indices, data->indices, data->index_count * sizeof(uint32_t));
    copy->hash = hash;
    for (uint32_t i = 0; i < data->vertex_count; i++) {
        copy->radius = float_max(copy->radius, vec3_length(data->vertices[i]));
        copy->low = vec3_least(i ? copy->low : data->vertices[0], data->vertices[i]);
        copy->high = vec3_most(i ? copy->high : data->vertices[0], data->vertices[i]);
    }
    *added = copy;
    return RTK_OK;
}

void mesh_write(const mesh *self, byte_writer *out) {
    write_varint(out, self->data.vertex_count);
    write_varint(out, self->data.index_count);
    for (uint32_t i = 0; i < self->data.vertex_count; i++) write_vec3(out, self->data.vertices[i]);
    for (uint32_t i = 0; i < self->data.index_count; i++) write_varint(out, self->data.indices[i]);
}

rtk_result assets_read_mesh(assets *self, byte_reader *in, rtk_error *error) {
    const uint32_t vertex_count = read_count(in, reader_left(in) / sizeof(rtk_vec3));
    const uint32_t index_count = read_count(in, reader_left(in));
    mesh *read = new_mesh(self, vertex_count, index_count);
    if (!read) return error_no_memory(error, "a mesh");
    for (uint32_t i = 0; i < vertex_count; i++) ((rtk_vec3 *)read->data.vertices)[i] = read_vec3(in);
    for (uint32_t i = 0; i < index_count; i++) ((uint32_t *)read->data.indices)[i] = read_count(in, UINT32_MAX);
    const mesh *added;
    const rtk_result result = in->failed ? error_set(error, RTK_INVALID, "a mesh from the server is malformed")
                                         : assets_add_mesh(self, &read->data, "the server", &added, error);
    memory_free(self->allocator, read);
    return result;
}
