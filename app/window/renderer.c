/* The passes of a frame: the sun's shadow map, solid shapes, the sky, then what is translucent. */
#include "window/renderer.h"

#include "text.h"
#include "window/catalog.h"
#include "window/gl.h"

#include <stdlib.h>

/* Toward the sun: high on the left, so that the default camera sees a lit side, a dark side and the shadow. */
static const vec3s SUN = {{-0.6F, 0.72F, 0.35F}};
static const float NEAR_METRES = 0.1F, FAR_METRES = 4000;

struct renderer {
    GLuint shadow_program, surface_program, sky_program;
    GLuint shadow_map, shadow_framebuffer, white_texture, empty_layout;
    GLsizei shadow_side;
    catalog batches;
};

static void create_textures(renderer *self) {
    static const uint8_t WHITE[4] = {255, 255, 255, 255};
    self->white_texture = gl_texture(GL_REPEAT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, WHITE);
    self->shadow_map = gl_texture(GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenFramebuffers(1, &self->shadow_framebuffer);
}

renderer *renderer_create(const folder *files, rtk_error *error) {
    renderer *self = calloc(1, sizeof *self);
    if (!self) {
        fail_for_memory(error);
        return NULL;
    }
    self->batches.files = files;
    create_textures(self);
    glGenVertexArrays(1, &self->empty_layout);
    self->shadow_program = gl_program("surface.vert", "shadow.frag", error);
    self->surface_program = gl_program("surface.vert", "surface.frag", error);
    self->sky_program = gl_program("sky.vert", "sky.frag", error);
    if (self->shadow_program && self->surface_program && self->sky_program) return self;
    renderer_destroy(self);
    return NULL;
}

void renderer_destroy(renderer *self) {
    if (!self) return;
    catalog_destroy(&self->batches);
    glDeleteProgram(self->shadow_program);
    glDeleteProgram(self->surface_program);
    glDeleteProgram(self->sky_program);
    glDeleteFramebuffers(1, &self->shadow_framebuffer);
    glDeleteTextures(1, &self->shadow_map);
    glDeleteTextures(1, &self->white_texture);
    glDeleteVertexArrays(1, &self->empty_layout);
    free(self);
}

void renderer_forget_meshes(renderer *self) { catalog_forget_meshes(&self->batches); }

static vec3s forward_of(const viewpoint *view) {
    const vec3s along = glms_vec3_sub(to_vec3s(view->target), to_vec3s(view->eye));
    return glms_vec3_norm(along) > 1e-6F ? glms_vec3_normalize(along) : (vec3s){{0, 0, -1}};
}

/* From the world to clip space, for an eye at `eye`. Looking straight down, -Z is up. */
static mat4s camera_matrix(const viewpoint *view, const canvas *target, vec3s eye) {
    const vec3s forward = forward_of(view);
    const vec3s up = hypotf(forward.x, forward.z) > 1e-4F ? (vec3s){{0, 1, 0}} : (vec3s){{0, 0, -1}};
    const float aspect = (float)target->width / (float)target->height;
    return glms_mat4_mul(glms_perspective(glm_rad(view->fov_deg), aspect, NEAR_METRES, FAR_METRES),
                         glms_translate(glms_look(glms_vec3_zero(), forward, up), glms_vec3_negate(eye)));
}

bool viewpoint_project(const viewpoint *view, const canvas *target, rtk_vec3 point, rtk_vec2 *pixel) {
    const vec4s clip = glms_mat4_mulv(camera_matrix(view, target, to_vec3s(view->eye)), glms_vec4(to_vec3s(point), 1));
    if (!(clip.w > NEAR_METRES)) return false;
    *pixel =
        (rtk_vec2){(1 + clip.x / clip.w) / 2 * (float)target->width, (1 - clip.y / clip.w) / 2 * (float)target->height};
    return true;
}

typedef struct lighting {
    mat4s to_shadow_map;
    float radius; /* Of what the map covers. */
} lighting;

/* The map covers what is near the target. It grows in steps and moves by whole texels, so that edges don't crawl. */
static lighting plan_lighting(const viewpoint *view, GLsizei side) {
    const float distance = glms_vec3_distance(to_vec3s(view->eye), to_vec3s(view->target));
    const float radius = exp2f(ceilf(2 * log2f(glm_clamp(2.2F * distance, 20, 500))) / 2);
    const vec3s forward = forward_of(view), ahead = {{forward.x * radius / 3, 0, forward.z * radius / 3}};
    const mat4s facing = glms_look(glms_vec3_zero(), glms_vec3_negate(SUN), (vec3s){{0, 1, 0}});
    const vec3s centre = glms_mat4_mulv3(facing, glms_vec3_add(to_vec3s(view->target), ahead), 1);
    const float texel = 2 * radius / (float)side;
    const float x = roundf(centre.x / texel) * texel, y = roundf(centre.y / texel) * texel;
    const mat4s box =
        glms_ortho(x - radius, x + radius, y - radius, y + radius, -centre.z - 2 * radius, -centre.z + 2 * radius);
    return (lighting){glms_mat4_mul(box, facing), radius};
}

static void set_matrix(GLuint program, const char *name, mat4s value) {
    glUniformMatrix4fv(glGetUniformLocation(program, name), 1, GL_FALSE, value.raw[0]);
}

static void set_vector(GLuint program, const char *name, vec3s value) {
    glUniform3fv(glGetUniformLocation(program, name), 1, value.raw);
}

static void draw_batches(const renderer *self, batch_pass pass) {
    for (uint32_t i = 0; i < self->batches.count; i++)
        for (const batch *part = self->batches.entries[i].parts; part; part = part->next) {
            if (part->queues[pass].count == 0) continue;
            glBindTexture(GL_TEXTURE_2D, part->texture ? part->texture : self->white_texture);
            batch_draw(part, pass);
        }
}

static void bind_shadow_framebuffer(renderer *self, GLsizei side) {
    glBindFramebuffer(GL_FRAMEBUFFER, self->shadow_framebuffer);
    glViewport(0, 0, side, side);
    if (self->shadow_side == side) return;
    self->shadow_side = side;
    glBindTexture(GL_TEXTURE_2D, self->shadow_map);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT16, side, side, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, NULL);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, self->shadow_map, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
}

static void draw_shadow_map(const renderer *self, const lighting *light) {
    glClear(GL_DEPTH_BUFFER_BIT);
    glUseProgram(self->shadow_program);
    set_matrix(self->shadow_program, "to_clip", light->to_shadow_map);
    /* Clamping keeps the shadows of things that are nearer to the sun than the map reaches. */
    glEnable(GL_DEPTH_CLAMP);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1.5F, 2);
    draw_batches(self, PASS_SOLID);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_DEPTH_CLAMP);
}

static void prepare_surfaces(const renderer *self, const canvas *target, const viewpoint *view, const lighting *light) {
    const GLuint program = self->surface_program;
    glUseProgram(program);
    set_matrix(program, "to_clip", camera_matrix(view, target, to_vec3s(view->eye)));
    set_matrix(program, "to_shadow_map", light->to_shadow_map);
    set_vector(program, "eye", to_vec3s(view->eye));
    set_vector(program, "sun", glms_vec3_normalize(SUN));
    glUniform1f(glGetUniformLocation(program, "shadow_radius"), light->radius);
    glUniform1i(glGetUniformLocation(program, "shadow_taps"), target->draft ? 1 : 3);
    glUniform1i(glGetUniformLocation(program, "shadow_map"), 1);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, self->shadow_map);
    glActiveTexture(GL_TEXTURE0);
}

static void draw_sky(const renderer *self, const canvas *target, const viewpoint *view) {
    glUseProgram(self->sky_program);
    set_matrix(self->sky_program, "from_clip", glms_mat4_inv(camera_matrix(view, target, glms_vec3_zero())));
    set_vector(self->sky_program, "sun", glms_vec3_normalize(SUN));
    glBindVertexArray(self->empty_layout);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void draw_translucent(const renderer *self) {
    glUseProgram(self->surface_program);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    /* A ghost often shares a face with its body. */
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-1, -2);
    draw_batches(self, PASS_TRANSLUCENT);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDepthMask(GL_TRUE);
}

void renderer_draw(renderer *self, const canvas *target, const viewpoint *view, const drawn_shape *shapes,
                   uint32_t count) {
    for (uint32_t i = 0; i < self->batches.count; i++) batch_clear(self->batches.entries[i].parts);
    for (uint32_t i = 0; i < count; i++) catalog_queue(&self->batches, &shapes[i]);

    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glDisable(GL_BLEND);
    bind_shadow_framebuffer(self, target->draft ? 1024 : 4096);
    const lighting light = plan_lighting(view, self->shadow_side);
    draw_shadow_map(self, &light);

    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->width, target->height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    prepare_surfaces(self, target, view, &light);
    draw_batches(self, PASS_SOLID);
    draw_sky(self, target, view);
    draw_translucent(self);
}
