/* Reads glTF and OBJ files of a project, through assimp. */
#include "project/model.h"

#include "text.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* assimp opens the model, and the files that the model names, through these. */

typedef struct import {
    const folder *files;
    rtk_error refusal; /* Why the last file that couldn't be opened wasn't. */
} import;

typedef struct open_file {
    struct aiFile table;
    file_bytes bytes;
    size_t at;
} open_file;

static size_t file_read(struct aiFile *table, char *out, size_t size, size_t count) {
    open_file *self = (open_file *)table;
    if (size == 0) return 0;
    const size_t left = (self->bytes.size - self->at) / size;
    if (count > left) count = left;
    memcpy(out, self->bytes.data + self->at, size * count);
    self->at += size * count;
    return count;
}

static enum aiReturn file_seek(struct aiFile *table, size_t offset, enum aiOrigin origin) {
    open_file *self = (open_file *)table;
    if (origin == aiOrigin_CUR) offset += self->at;
    if (origin == aiOrigin_END) offset += self->bytes.size;
    if (offset > self->bytes.size) return aiReturn_FAILURE;
    self->at = offset;
    return aiReturn_SUCCESS;
}

static size_t file_tell(struct aiFile *table) { return ((open_file *)table)->at; }
static size_t file_size(struct aiFile *table) { return ((open_file *)table)->bytes.size; }

static struct aiFile *file_open(struct aiFileIO *io, const char *name, const char *mode) {
    import *from = (import *)io->UserData;
    open_file *self = mode[0] == 'r' ? calloc(1, sizeof *self) : NULL;
    if (!self || folder_read(from->files, name, &self->bytes, &from->refusal) != RTK_OK) {
        free(self);
        return NULL;
    }
    self->table =
        (struct aiFile){.ReadProc = file_read, .TellProc = file_tell, .FileSizeProc = file_size, .SeekProc = file_seek};
    return &self->table;
}

static void file_close(struct aiFileIO *io, struct aiFile *table) {
    (void)io;
    if (!table) return;
    free(((open_file *)table)->bytes.data);
    free(table);
}

static bool has_model_extension(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && (strcasecmp(dot, ".glb") == 0 || strcasecmp(dot, ".gltf") == 0 || strcasecmp(dot, ".obj") == 0);
}

static bool is_finite(const struct aiScene *scene) {
    for (unsigned part = 0; part < scene->mNumMeshes; part++) {
        const struct aiVector3D *vertices = scene->mMeshes[part]->mVertices;
        for (unsigned i = 0; i < scene->mMeshes[part]->mNumVertices; i++)
            if (!isfinite(vertices[i].x + vertices[i].y + vertices[i].z)) return false;
    }
    return true;
}

const struct aiScene *model_import(const folder *files, const char *name, unsigned extra_steps, rtk_error *error) {
    file_bytes probe;
    if (folder_read(files, name, &probe, error) != RTK_OK) return NULL;
    free(probe.data);
    if (!has_model_extension(name)) {
        fail(error, "%s: it isn't a .glb, .gltf or .obj file; export it as one of those", name);
        return NULL;
    }
import from = {.files = files };
    struct aiFileIO io = {file_open, file_close, (aiUserData)&from};
    const unsigned steps = aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_PreTransformVertices;
    const struct aiScene *scene = aiImportFileEx(name, steps, &io);
    /* Joining would merge a NaN with its neighbours, and so hide it. */
    if (scene && !is_finite(scene)) {
        aiReleaseImport(scene);
        fail(error, "%s: a vertex is not finite; mend the model, and export it again", name);
        return NULL;
    }
    if (scene) scene = aiApplyPostProcessing(scene, aiProcess_JoinIdenticalVertices | extra_steps);
    if (scene) return scene;
    fail(error, "%s: the model is broken (%.200s%s%.200s); export it again", name, aiGetErrorString(),
         from.refusal.code ? "; " : "", from.refusal.message);
    return NULL;
}

struct mesh_cache {
    mesh_cache *next;
    char *name;
    rtk_vec3 *vertices;
    uint32_t *indices;
    rtk_mesh mesh;
};

void mesh_cache_destroy(mesh_cache *cache) {
    while (cache) {
        mesh_cache *next = cache->next;
        free(cache->name);
        free(cache->vertices);
        free(cache->indices);
        free(cache);
        cache = next;
    }
}

static void append_part(mesh_cache *entry, const struct aiMesh *part) {
    rtk_mesh *mesh = &entry->mesh;
    for (unsigned i = 0; i < part->mNumFaces; i++)
        for (unsigned corner = 0; part->mFaces[i].mNumIndices == 3 && corner < 3; corner++)
            entry->indices[mesh->index_count++] = mesh->vertex_count + part->mFaces[i].mIndices[corner];
    for (unsigned i = 0; i < part->mNumVertices; i++) {
        const struct aiVector3D vertex = part->mVertices[i];
        entry->vertices[mesh->vertex_count++] = (rtk_vec3){vertex.x, vertex.y, vertex.z};
    }
}

static bool merge_parts(mesh_cache *entry, const struct aiScene *scene, rtk_error *error) {
    size_t vertices = 1, faces = 1;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        vertices += scene->mMeshes[i]->mNumVertices;
        faces += scene->mMeshes[i]->mNumFaces;
    }
    entry->mesh.vertices = entry->vertices = calloc(vertices, sizeof *entry->vertices);
    entry->mesh.indices = entry->indices = calloc(faces * 3, sizeof *entry->indices);
    if (!entry->vertices || !entry->indices || faces > UINT32_MAX / 3) return fail_for_memory(error);
    for (unsigned i = 0; i < scene->mNumMeshes; i++) append_part(entry, scene->mMeshes[i]);
    if (entry->mesh.index_count > 0) return true;
    return fail(error, "%s: the model has no triangles; export it with its faces", entry->name);
}

static bool fill_entry(mesh_cache *entry, const folder *files, const char *name, rtk_error *error) {
    entry->name = strdup(name);
    if (!entry->name) return fail_for_memory(error);
    const struct aiScene *scene = model_import(files, name, 0, error);
    const bool merged = scene && merge_parts(entry, scene, error);
    aiReleaseImport(scene);
    return merged;
}

rtk_result mesh_cache_load(mesh_cache **cache, const folder *files, const char *name, const rtk_mesh **mesh,
                           rtk_error *error) {
    mesh_cache *entry = *cache;
    while (entry && strcmp(entry->name, name) != 0) entry = entry->next;
    if (!entry) {
        entry = calloc(1, sizeof *entry);
        if (!entry) return fail_with(error, RTK_NO_MEMORY, "%s: out of memory", name);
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
