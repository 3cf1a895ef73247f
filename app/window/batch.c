/* A mesh on the GPU, with the copies of it that this frame draws in one call. */
#include "window/batch.h"

#include "window/gl.h"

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

/* Without memory, the copy is left out of this frame. */
void batch_queue(batch *first, const instance *copy) {
    const batch_pass pass = copy->color[3] == UINT8_MAX ? PASS_SOLID : PASS_TRANSLUCENT;
    for (batch *part = first; part; part = part->next) (void)array_push(&MEMORY_LIBC, &part->queues[pass], *copy);
}

void batch_clear(batch *first) {
    for (batch *part = first; part; part = part->next)
        for (int pass = 0; pass < BATCH_PASSES; pass++) part->queues[pass].count = 0;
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
