/* Turns a project's model file into batches: one for each texture. */
#include "window/models.h"

#include "log.h"
#include "model/model.h"

#include <stdlib.h>

static bool read_texture(batch *made, const model *source, size_t index, rtk_error *error) {
    file_bytes file;
    if (!model_read_image(source, index, &file, error)) return false;
    const model_part part = model_part_at(source, index);
    const bool usable = batch_set_texture(made, &file, &part, error);
    free(file.data);
    return usable;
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
    if (!read_texture(made, source, index, &error))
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
