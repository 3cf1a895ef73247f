/* The chores of OpenGL: shader programs, vertex layouts and textures. */
#include "window/gl.h"

#include "text.h"

#include <string.h>

#include "shaders.inc"

static const char *shader_source(const char *name) {
    static const struct { const char *name, *text; } FILES[] = {SHADER_FILES};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        if (strcmp(FILES[i].name, name) == 0) return FILES[i].text;
    return "#error there is no such shader\n";
}

static bool attach(GLuint program, GLenum stage, const char *name, rtk_error *error) {
    const char *sources[] = {shader_source("common.glsl"), "#line 1\n", shader_source(name)};
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, COUNT_OF(sources), sources, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    char log[400] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    if (!compiled) error_write(error, RTK_UNSUPPORTED, "the graphics driver refuses %s; update it: %s", name, log);
    return compiled;
}

GLuint gl_program(const char *vertex_name, const char *fragment_name, rtk_error *error) {
    const GLuint program = glCreateProgram();
    if (attach(program, GL_VERTEX_SHADER, vertex_name, error) &&
        attach(program, GL_FRAGMENT_SHADER, fragment_name, error)) {
        GLint linked = 0;
        char log[400] = "";
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        if (linked) return program;
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        error_write(error, RTK_UNSUPPORTED, "the graphics driver can't link %s; update it: %s", fragment_name, log);
    }
    glDeleteProgram(program);
    return 0;
}

GLuint gl_describe(GLuint buffer, const gl_attribute *attributes, size_t stride, GLuint location, bool per_instance) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    for (const gl_attribute *it = attributes; it->count; it++, location++) {
        glEnableVertexAttribArray(location);
        glVertexAttribPointer(location, it->count, it->type, it->type != GL_FLOAT, (GLsizei)stride,
                              (const void *)it->offset); // NOLINT(performance-no-int-to-ptr): OpenGL's own convention
        glVertexAttribDivisor(location, per_instance);
    }
    return location;
}

GLuint gl_texture(GLint wrap) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap);
    return texture;
}
