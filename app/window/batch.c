/* A mesh on the GPU, with the copies of it that this frame draws in one call. */
#include "window/batch.h"

#include "window/gl.h"
#include "window/image.h"

#include <stdlib.h>

static void describe_layout(const batch *self) {
    static const gl_attribute OF_VERTEX[] = {
        {3, GL_FLOAT, offsetof(vertex, position)},
        {3, GL_FLOAT, offsetof(vertex, normal)},
        {2, GL_FLOAT, offsetof(vertex, uv)},
        {3, GL_FLOAT, offsetof(vertex, color)},
        {0},
    };
    static const gl_attribute OF_INSTANCE[] = {
        {3, GL_FLOAT, offsetof(instance, transform.position)},
        {4, GL_FLOAT, offsetof(instance, transform.rotation)},
        {3, GL_FLOAT, offsetof(instance, transform.scale)},
        {4, GL_UNSIGNED_BYTE, offsetof(instance, color)},
        {3, GL_FLOAT, offsetof(instance, stretch)},
        {0},
    };
    glBindVertexArray(self->layout);
    const GLuint next = gl_describe(self->vertex_buffer, OF_VERTEX, sizeof(vertex), 0, false);
    gl_describe(self->instance_buffer, OF_INSTANCE, sizeof(instance), next, true);
}

batch *batch_create(geometry triangles, bool two_sided) {
    batch *self = triangles.vertices ? calloc(1, sizeof *self) : NULL;
    if (self) {
        self->vertex_count = triangles.count;
        self->two_sided = two_sided;
        glGenVertexArrays(1, &self->layout);
        glGenBuffers(1, &self->vertex_buffer);
        glGenBuffers(1, &self->instance_buffer);
        glBindBuffer(GL_ARRAY_BUFFER, self->vertex_buffer);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(triangles.count * sizeof(vertex)), triangles.vertices,
                     GL_STATIC_DRAW);
        describe_layout(self);
    }
    free(triangles.vertices);
    return self;
}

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

bool batch_set_texture(batch *self, const file_bytes *file, const model_part *part, rtk_error *error) {
    image decoded;
    if (!image_decode(&decoded, file, error)) return false;
    self->texture = upload_texture(&decoded, part);
    decoded.release(decoded.pixels);
    return true;
}

void batch_destroy(batch *first) {
    while (first) {
        batch *next = first->next;
        glDeleteVertexArrays(1, &first->layout);
        glDeleteBuffers(1, &first->vertex_buffer);
        glDeleteBuffers(1, &first->instance_buffer);
        glDeleteTextures(1, &first->texture);
        for (int pass = 0; pass < BATCH_PASSES; pass++) free(first->queues[pass].items);
        free(first);
        first = next;
    }
}

void batch_draw(const batch *self, batch_pass pass) {
    const uint32_t count = self->queues[pass].count;
    if (self->two_sided)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);
    glBindVertexArray(self->layout);
    glBindBuffer(GL_ARRAY_BUFFER, self->instance_buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof(instance)), self->queues[pass].items, GL_STREAM_DRAW);
    glDrawArraysInstanced(GL_TRIANGLES, 0, (GLsizei)self->vertex_count, (GLsizei)count);
}
