/* Turns a project's model file into batches: one for each texture. */
#include "window/models.h"

#include "log.h"
#include "model/model.h"
#include "window/gl.h"
#include "window/image.h"

#include <stdlib.h>

static GLuint upload_texture(const image *source, const model_part *part) {
    static const GLint WRAPS[] = {
        [MODEL_REPEAT] = GL_REPEAT, [MODEL_CLAMP] = GL_CLAMP_TO_EDGE, [MODEL_MIRROR] = GL_MIRRORED_REPEAT};
    const GLuint texture = gl_texture(WRAPS[part->wrap_u]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, WRAPS[part->wrap_v]);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, source->width, source->height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 source->pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    if (part->pixelated) glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

static GLuint read_texture(const model *source, size_t index, rtk_error *error) {
    file_bytes file;
    if (!model_read_image(source, index, &file, error)) return 0;
    image decoded;
    const bool usable = image_decode(&decoded, &file, error);
    free(file.data);
    if (!usable) return 0;
    const model_part part = model_part_at(source, index);
    const GLuint texture = upload_texture(&decoded, &part);
    decoded.release(decoded.pixels);
    return texture;
}

/* Where the file gives no normals, the triangle is flat. */
static void fill_triangle(vertex corners[3], const model_part *part, const uint32_t indices[3]) {
    for (int i = 0; i < 3; i++) {
        const model_vertex *given = &part->vertices[indices[i]];
        corners[i] = (vertex){
            to_vec3s(given->position), to_vec3s(given->normal), {{given->uv.x, given->uv.y}}, to_vec3s(given->color)};
    }
    const vec3s flat = glms_vec3_normalize(glms_vec3_cross(glms_vec3_sub(corners[1].position, corners[0].position),
                                                           glms_vec3_sub(corners[2].position, corners[0].position)));
    for (int i = 0; i < 3; i++)
        if (glms_vec3_norm2(corners[i].normal) == 0) corners[i].normal = flat;
}

static batch *load_part(const model *source, size_t index, const char *name) {
    const model_part part = model_part_at(source, index);
    const geometry triangles = {calloc(part.index_count, sizeof(vertex)), part.index_count};
    for (uint32_t i = 0; triangles.vertices && i < part.index_count; i += 3)
        fill_triangle(&triangles.vertices[i], &part, &part.indices[i]);
    batch *made = batch_create(triangles, true);
    if (!made || !part.image) return made;
    rtk_error error;
    made->texture = read_texture(source, index, &error);
    if (!made->texture)
        log_print("", RTK_LOG_WARNING, "%s is drawn without its texture \"%.200s\": %s", name, part.image,
                  error.message);
    return made;
}

batch *model_load(const folder *files, const char *name, rtk_error *error) {
    model *source = model_read(files, name, error);
    batch *first = NULL;
    for (size_t i = 0; source && i < model_part_count(source); i++) {
        batch *part = load_part(source, i, name);
        if (!part) {
            error_write(error, RTK_NO_MEMORY, "%s: out of memory", name);
            batch_destroy(first);
            first = NULL;
            break;
        }
        part->next = first;
        first = part;
    }
    model_destroy(source);
    return first;
}
