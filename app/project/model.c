/* The collision meshes of a project's model files. */
#include "project/model.h"

#include "model/model.h"
#include "text.h"

#include <meshoptimizer.h>

#include <stdlib.h>
#include <string.h>

struct mesh_cache {
    mesh_cache *next;
    rtk_vec3 *vertices;
    uint32_t *indices;
    rtk_mesh mesh;
    char name[];
};

void mesh_cache_destroy(mesh_cache *cache) {
    while (cache) {
        mesh_cache *next = cache->next;
        free(cache->vertices);
        free(cache->indices);
        free(cache);
        cache = next;
    }
}

static void append_part(mesh_cache *entry, model_part part) {
    rtk_mesh *mesh = &entry->mesh;
    for (uint32_t i = 0; i < part.index_count; i++)
        entry->indices[mesh->index_count++] = mesh->vertex_count + part.indices[i];
    for (uint32_t i = 0; i < part.vertex_count; i++) {
        const rtk_vec3 at = part.vertices[i].position;
        /* Adding zero turns -0 into 0, which welding compares by its bits. */
        entry->vertices[mesh->vertex_count++] = (rtk_vec3){at.x + 0, at.y + 0, at.z + 0};
    }
}

/* A file repeats a position for each normal and texture coordinate, and may hold vertices that no triangle uses. */
static bool weld(mesh_cache *entry) {
    rtk_mesh *mesh = &entry->mesh;
    unsigned *places = calloc(mesh->vertex_count + 1, sizeof *places);
    if (!places) return false;
    const size_t kept = meshopt_generateVertexRemap(places, entry->indices, mesh->index_count, entry->vertices,
                                                    mesh->vertex_count, sizeof(rtk_vec3));
    meshopt_remapIndexBuffer(entry->indices, entry->indices, mesh->index_count, places);
    meshopt_remapVertexBuffer(entry->vertices, entry->vertices, mesh->vertex_count, sizeof(rtk_vec3), places);
    mesh->vertex_count = (uint32_t)kept;
    free(places);
    return true;
}

static bool merge_parts(mesh_cache *entry, const model *source) {
    size_t vertices = 1, indices = 1;
    for (size_t i = 0; i < model_part_count(source); i++) {
        vertices += model_part_at(source, i).vertex_count;
        indices += model_part_at(source, i).index_count;
    }
    entry->mesh.vertices = entry->vertices = calloc(vertices, sizeof *entry->vertices);
    entry->mesh.indices = entry->indices = calloc(indices, sizeof *entry->indices);
    if (!entry->vertices || !entry->indices || vertices > UINT32_MAX || indices > UINT32_MAX) return false;
    for (size_t i = 0; i < model_part_count(source); i++) append_part(entry, model_part_at(source, i));
    return weld(entry);
}

static bool fill_entry(mesh_cache *entry, const folder *files, const char *name, rtk_error *error) {
    memcpy(entry->name, name, strlen(name) + 1);
    model *source = model_read(files, name, error);
    const bool merged = source && (merge_parts(entry, source) || fail_for_memory(error));
    model_destroy(source);
    return merged;
}

rtk_result mesh_cache_load(mesh_cache **cache, const folder *files, const char *name, const rtk_mesh **mesh,
                           rtk_error *error) {
    mesh_cache *entry = *cache;
    while (entry && strcmp(entry->name, name) != 0) entry = entry->next;
    if (!entry) {
        entry = calloc(1, sizeof *entry + strlen(name) + 1);
        if (!entry) return error_set(error, RTK_NO_MEMORY, "%s: out of memory", name);
        if (!fill_entry(entry, files, name, error)) {
            mesh_cache_destroy(entry);
            return error->code;
        }
        entry->next = *cache;
        *cache = entry;
    }
    *mesh = &entry->mesh;
    return RTK_OK;
}
