/* Draws the texts, rectangles, lines and images that the script shows. */
#include "window/hud.h"

#include "text.h"
#include "window/gl.h"
#include "window/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct sprite {
    GLuint texture;
    rtk_vec2 pixels;
} sprite;

/* Colours are multiplied by their alpha, so that filtering doesn't bring out those of clear pixels as a fringe. */
static void *create_sprite(const file_bytes *file, rtk_error *error) {
    image decoded;
    if (!image_decode(&decoded, file, error)) return NULL;
    sprite *made = malloc(sizeof *made);
    if (made) {
        const uint8_t *end = decoded.pixels + 4 * (size_t)decoded.width * (size_t)decoded.height;
        for (uint8_t *pixel = decoded.pixels; pixel < end; pixel += 4)
            for (int i = 0; i < 3; i++) pixel[i] = (uint8_t)((pixel[i] * pixel[3] + 127) / 255);
        *made = (sprite){gl_texture(GL_CLAMP_TO_EDGE), {(float)decoded.width, (float)decoded.height}};
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, decoded.width, decoded.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     decoded.pixels);
        glGenerateMipmap(GL_TEXTURE_2D);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    } else {
        fail_for_memory(error);
    }
    decoded.release(decoded.pixels);
    return made;
}

static void destroy_sprite(void *made) {
    glDeleteTextures(1, &((sprite *)made)->texture);
    free(made);
}

const file_kind HUD_SPRITES = {"draw_image", create_sprite, destroy_sprite};

static rtk_vec2 in_pixels(const canvas *target, float x, float y) {
    return (rtk_vec2){x * (float)target->width, y * (float)target->height};
}

static size_t count_lines(const char *text) {
    size_t count = 1;
    for (; *text; text++) count += *text == '\n';
    return count;
}

static void draw_text(const rtk_script_text *text, overlay *pen, const canvas *target, const viewpoint *view) {
    const lettering style = {text->size * (float)target->height, text->color, text->align, true};
    rtk_vec2 at = in_pixels(target, text->at.x, text->at.y);
    if (text->in_world && !viewpoint_project(view, target, text->position, &at)) return;
    /* In the world, the last line stands on the point. */
    if (text->in_world) at.y -= style.size * (float)count_lines(text->text);
    overlay_text(pen, at, &style, text->text);
}

static rtk_vec2 fill_in_size(rtk_vec2 size, rtk_vec2 own) {
    if (size.x < 0 && size.y < 0) return own;
    if (size.x < 0) size.x = size.y * own.x / own.y;
    if (size.y < 0) size.y = size.x * own.y / own.x;
    return size;
}

static void draw_rect(const hud_item *shape, overlay *pen, const canvas *target, const viewpoint *view) {
    const rtk_script_rect *rect = &shape->rect;
    const sprite *picture = shape->picture;
    rtk_vec2 at = in_pixels(target, rect->at.x, rect->at.y), size = in_pixels(target, rect->width, rect->height);
    if (picture) size = fill_in_size(size, picture->pixels);
    if (rect->in_world && !viewpoint_project(view, target, rect->position, &at)) return;
    if (rect->in_world) at.y -= size.y;
    at.x -= rect->align * size.x;
    /* Each edge is rounded by itself, so rectangles that meet leave no gap. */
    size = (rtk_vec2){roundf(at.x + size.x) - roundf(at.x), roundf(at.y + size.y) - roundf(at.y)};
    if (picture)
        overlay_image(pen, at, size, rect->color, picture->texture);
    else
        overlay_panel(pen, at, size, rect->color);
}

/* For a line that passes behind the camera: the last pixel of it, from the end that is in front. */
static rtk_vec2 last_pixel(rtk_vec3 front, rtk_vec3 behind, const canvas *target, const viewpoint *view) {
    rtk_vec2 pixel = {0};
    viewpoint_project(view, target, front, &pixel);
    for (int halving = 0; halving < 24; halving++) {
        const rtk_vec3 middle = {(front.x + behind.x) / 2, (front.y + behind.y) / 2, (front.z + behind.z) / 2};
        *(viewpoint_project(view, target, middle, &pixel) ? &front : &behind) = middle;
    }
    return pixel;
}

static void draw_line(const rtk_script_line *line, overlay *pen, const canvas *target, const viewpoint *view) {
    rtk_vec2 from = in_pixels(target, line->from.x, line->from.y), to = in_pixels(target, line->to.x, line->to.y);
    if (line->in_world) {
        const bool sees_from = viewpoint_project(view, target, line->from, &from);
        const bool sees_to = viewpoint_project(view, target, line->to, &to);
        if (!sees_from && !sees_to) return;
        if (!sees_from) from = last_pixel(line->to, line->from, target, view);
        if (!sees_to) to = last_pixel(line->from, line->to, target, view);
    }
    overlay_line(pen, from, to, fmaxf(line->thickness * (float)target->height, 1), line->color);
}

void hud_draw(const hud_list *self, overlay *pen, const canvas *target, const viewpoint *view) {
    for (const hud_item *it = self->items; it < self->items + self->count; it++) {
        switch (it->kind) {
        case HUD_TEXT: draw_text(&it->text, pen, target, view); break;
        case HUD_RECT: draw_rect(it, pen, target, view); break;
        case HUD_LINE: draw_line(&it->line, pen, target, view); break;
        }
    }
}
