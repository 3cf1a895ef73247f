/* Draws a list of shapes under a sun and a sky. It knows nothing of peers or sessions, and needs only a display.
 *
 *     const canvas target = display_begin(screen, DISPLAY_LIVE);
 *     renderer_draw(painter, &target, &view, shapes, count);
 *     display_begin_overlay(screen);
 *     display_show(screen); */
#ifndef APP_WINDOW_RENDERER_H
#define APP_WINDOW_RENDERER_H

#include "project/folder.h"
#include "window/display.h"

#include <retick/physics.h>

/* shaders/surface.frag has the same numbers. */
typedef enum finish {
    FINISH_PLAIN,
    FINISH_GROUND, /* With a grid of metres, against which motion shows. */
    FINISH_GHOST   /* An unlit outline. */
} finish;

typedef struct drawn_shape {
    rtk_shape shape;   /* A mesh is known by its address, until renderer_forget_meshes. */
    const char *model; /* A file of the project to draw in place of the shape. May be null or "". */
    rtk_transform transform;
    uint32_t color; /* 0xRRGGBBAA. It tints a model. What is translucent casts no shadow. */
    finish finish;
} drawn_shape;

typedef struct viewpoint {
    rtk_vec3 eye, target;
    float fov_deg; /* Vertical. */
} viewpoint;

typedef struct renderer renderer;

/* `files` holds the models, and must outlive it; null draws every entity as its shape. Null on failure. */
renderer *renderer_create(const folder *files, rtk_error *error);
void renderer_destroy(renderer *self);

void renderer_draw(renderer *self, const canvas *target, const viewpoint *view, const drawn_shape *shapes,
                   uint32_t count);
/* Call it when the meshes that were drawn so far may have been freed. */
void renderer_forget_meshes(renderer *self);

/* Where a point of the world appears, in pixels from the top left. False when it is behind the eye. */
bool viewpoint_project(const viewpoint *view, const canvas *target, rtk_vec3 point, rtk_vec2 *pixel);

#endif
