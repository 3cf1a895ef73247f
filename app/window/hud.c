/* The texts, rectangles, lines and images that the script shows in one frame, in the order that it gave them. */
#include "window/hud.h"

#include "log.h"
#include "window/file_cache.h"
#include "window/gl.h"
#include "window/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXTS = 1024, MAX_TEXT_BYTES = 64 << 10, MAX_SHAPES = 8192 };

typedef struct sprite {
    GLuint texture;
    rtk_vec2 pixels;
} sprite;

typedef struct item {
    enum { ITEM_TEXT, ITEM_RECT, ITEM_LINE } kind;
    const sprite *picture; /* What fills a rectangle; null for a plain one. */
    union {
        rtk_script_text text;
        rtk_script_rect rect;
        rtk_script_line line;
    };
} item;

struct hud {
    item items[MAX_TEXTS + MAX_SHAPES];
    char bytes[MAX_TEXT_BYTES];
    size_t count, text_count, byte_count;
    bool warned_of_texts, warned_of_shapes;
    file_cache sprites;
};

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

hud *hud_create(const folder *files) {
    static const file_kind IMAGES = {"draw_image", create_sprite, destroy_sprite};
    hud *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->sprites.kind = &IMAGES;
    self->sprites.files = files;
    return self;
}

void hud_destroy(hud *self) {
    if (self) file_cache_free(&self->sprites);
    free(self);
}

/* Collecting. */

void hud_clear(hud *self) { self->count = self->text_count = self->byte_count = 0; }

void hud_add_text(hud *self, const rtk_script_text *text) {
    const size_t size = strlen(text->text) + 1;
    if (self->text_count == MAX_TEXTS || size > MAX_TEXT_BYTES - self->byte_count) {
        if (!self->warned_of_texts)
            log_print("", RTK_LOG_WARNING,
                      "draw_text: a frame shows %d texts, of %d bytes in all; the rest is left out", MAX_TEXTS,
                      MAX_TEXT_BYTES);
        self->warned_of_texts = true;
        return;
    }
    item *kept = &self->items[self->count++];
    *kept = (item){.kind = ITEM_TEXT, .text = *text};
    kept->text.text = memcpy(self->bytes + self->byte_count, text->text, size);
    self->byte_count += size;
    self->text_count++;
}

static void add_shape(hud *self, const item *shape) {
    if (self->count - self->text_count < MAX_SHAPES) {
        self->items[self->count++] = *shape;
    } else if (!self->warned_of_shapes) {
        log_print("", RTK_LOG_WARNING, "a frame shows %d rectangles, lines and images; the rest is left out",
                  MAX_SHAPES);
        self->warned_of_shapes = true;
    }
}

void hud_add_rect(hud *self, const rtk_script_rect *rect) { add_shape(self, &(item){ITEM_RECT, .rect = *rect}); }
void hud_add_line(hud *self, const rtk_script_line *line) { add_shape(self, &(item){ITEM_LINE, .line = *line}); }

void hud_add_image(hud *self, const char *file, const rtk_script_rect *rect) {
    const sprite *picture = file_cache_get(&self->sprites, file);
    if (picture) add_shape(self, &(item){ITEM_RECT, picture, .rect = *rect});
}

/* Drawing. */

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

static void draw_rect(const item *shape, overlay *pen, const canvas *target, const viewpoint *view) {
    const rtk_script_rect *rect = &shape->rect;
    rtk_vec2 at = in_pixels(target, rect->at.x, rect->at.y), size = in_pixels(target, rect->width, rect->height);
    if (shape->picture) size = fill_in_size(size, shape->picture->pixels);
    if (rect->in_world && !viewpoint_project(view, target, rect->position, &at)) return;
    if (rect->in_world) at.y -= size.y;
    at.x -= rect->align * size.x;
    /* Each edge is rounded by itself, so rectangles that meet leave no gap. */
    size = (rtk_vec2){roundf(at.x + size.x) - roundf(at.x), roundf(at.y + size.y) - roundf(at.y)};
    if (shape->picture)
        overlay_image(pen, at, size, rect->color, shape->picture->texture);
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

void hud_draw(const hud *self, overlay *pen, const canvas *target, const viewpoint *view) {
    for (const item *it = self->items; it < self->items + self->count; it++) {
        switch (it->kind) {
        case ITEM_TEXT: draw_text(&it->text, pen, target, view); break;
        case ITEM_RECT: draw_rect(it, pen, target, view); break;
        case ITEM_LINE: draw_line(&it->line, pen, target, view); break;
        }
    }
}
