/* The chores of OpenGL: shader programs, vertex layouts and textures. */
#ifndef APP_WINDOW_GL_H
#define APP_WINDOW_GL_H

#include <retick/base.h>

#include <epoxy/gl.h>

/* Links two files of shaders/, each after common.glsl. 0 on failure. */
GLuint gl_program(const char *vertex_name, const char *fragment_name, rtk_error *error);

typedef struct gl_attribute {
    GLint count; /* 0 ends a list. */
    GLenum type; /* Bytes are read as 0 to 1. */
    size_t offset;
} gl_attribute;

/* Adds a buffer's attributes to the bound vertex array, from `location` on. Returns the next free location. */
GLuint gl_describe(GLuint buffer, const gl_attribute *attributes, size_t stride, GLuint location, bool per_instance);

/* A new texture with linear filters, which is left bound. */
GLuint gl_texture(GLint wrap);

#endif
