/* Turns a project's model file into batches: one for each material, with its colour and texture. */
#include "window/models.h"

#include "log.h"
#include "project/model.h"
#include "window/gl.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stb_image.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXTURE_SIDE = 8192 };

typedef struct model_file {
    const folder *files;
    const char *name;
    const struct aiScene *scene;
} model_file;

static GLuint decode_texture(const void *bytes, size_t size, rtk_error *error) {
    int width = 0, height = 0, channels = 0;
    const bool fits = size <= INT_MAX && stbi_info_from_memory(bytes, (int)size, &width, &height, &channels) &&
                      width <= MAX_TEXTURE_SIDE && height <= MAX_TEXTURE_SIDE;
    stbi_uc *pixels = fits ? stbi_load_from_memory(bytes, (int)size, &width, &height, &channels, 4) : NULL;
    if (!pixels) {
        fail(error, "it isn't a PNG or JPEG of at most %d pixels a side; export it as one", MAX_TEXTURE_SIDE);
        return 0;
    }
    const GLuint texture = gl_texture(GL_REPEAT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    stbi_image_free(pixels);
    return texture;
}

/* "*N" names an image inside the model; anything else, a file beside it. */
static GLuint read_texture(const model_file *model, const char *path, rtk_error *error) {
    if (path[0] == '*') {
        const unsigned long index = strtoul(path + 1, NULL, 10);
        const struct aiTexture *image = index < model->scene->mNumTextures ? model->scene->mTextures[index] : NULL;
        /* With no height, the width counts the bytes of a compressed image. */
        if (image && image->mHeight == 0) return decode_texture(image->pcData, image->mWidth, error);
        return decode_texture("", 0, error);
    }
    char name[2048];
    const char *slash = strrchr(model->name, '/');
    (void)snprintf(name, sizeof name, "%.*s%s", slash ? (int)(slash + 1 - model->name) : 0, model->name, path);
    file_bytes file;
    if (folder_read(model->files, name, &file, error) != RTK_OK) return 0;
    const GLuint texture = decode_texture(file.data, file.size, error);
    free(file.data);
    return texture;
}

static GLuint texture_of(const model_file *model, const struct aiMaterial *material) {
    struct aiString path;
    if (aiGetMaterialString(material, AI_MATKEY_TEXTURE_DIFFUSE(0), &path) != aiReturn_SUCCESS) return 0;
    rtk_error error;
    const GLuint texture = read_texture(model, path.data, &error);
    if (!texture)
        log_print("", RTK_LOG_WARNING, "%s is drawn without its texture \"%.200s\": %s", model->name, path.data,
                  error.message);
    return texture;
}

static vertex vertex_at(const struct aiMesh *part, unsigned index, vec3s color) {
    const struct aiVector3D at = part->mVertices[index];
    const struct aiVector3D normal = part->mNormals ? part->mNormals[index] : (struct aiVector3D){0, 1, 0};
    vertex made = {.position = {{at.x, at.y, at.z}}, .normal = {{normal.x, normal.y, normal.z}}, .color = color};
    if (part->mTextureCoords[0])
        made.uv = (vec2s){{part->mTextureCoords[0][index].x, 1 - part->mTextureCoords[0][index].y}};
    if (part->mColors[0]) {
        const struct aiColor4D painted = part->mColors[0][index];
        made.color = glms_vec3_mul(color, (vec3s){{painted.r, painted.g, painted.b}});
    }
    return made;
}

static batch *load_part(const model_file *model, const struct aiMesh *part) {
    const struct aiMaterial *material = model->scene->mMaterials[part->mMaterialIndex];
    struct aiColor4D color = {1, 1, 1, 1};
    aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color);
    geometry triangles = {calloc(3 * (size_t)part->mNumFaces + 1, sizeof(vertex)), 0};
    for (unsigned i = 0; triangles.vertices && i < part->mNumFaces; i++)
        for (unsigned corner = 0; part->mFaces[i].mNumIndices == 3 && corner < 3; corner++)
            triangles.vertices[triangles.count++] =
                vertex_at(part, part->mFaces[i].mIndices[corner], (vec3s){{color.r, color.g, color.b}});
    batch *made = batch_create(triangles, true);
    if (made) made->texture = texture_of(model, material);
    return made;
}

batch *model_load(const folder *files, const char *name, rtk_error *error) {
    const model_file model = {files, name, model_import(files, name, aiProcess_GenNormals, error)};
    if (!model.scene) return NULL;
    batch *first = NULL;
    if (model.scene->mNumMeshes == 0) fail(error, "%s: the model has no triangles; export it with its faces", name);
    for (unsigned i = 0; i < model.scene->mNumMeshes; i++) {
        batch *part = load_part(&model, model.scene->mMeshes[i]);
        if (!part) {
            fail_with(error, RTK_NO_MEMORY, "%s: out of memory", name);
            batch_destroy(first);
            first = NULL;
            break;
        }
        part->next = first;
        first = part;
    }
    aiReleaseImport(model.scene);
    return first;
}
