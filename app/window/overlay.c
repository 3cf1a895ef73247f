/* Text and shapes over the picture. Glyphs are drawn into an atlas when first used, at the size that they appear. */
#include "window/overlay.h"

#include "text.h"
#include "window/gl.h"

#include <SDL.h>
#include <stb_truetype.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Larger text than MAX_GLYPH_PIXELS is stretched. The atlas's first texels are solid, for panels. */
enum { ATLAS_SIDE = 1024, SOLID_SIDE = 4, MAX_GLYPH_PIXELS = 192, GLYPH_SLOTS = 4096, MAX_CORNERS = 6 * 2048 };

typedef struct glyph {
    uint32_t key; /* The character and its size; 0 for a free slot. */
    int x, y, width, height, left, top;
} glyph;

typedef struct corner {
    float x, y, u, v;
    uint8_t color[4];
} corner;

typedef struct area {
    float x, y, width, height;
} area;

struct overlay {
    unsigned char *font_file;
    stbtt_fontinfo font;
    float unit_scale, unit_ascent; /* For a line of height 1. */
    GLuint program, layout, buffer, atlas;
    canvas target;

    glyph glyphs[GLYPH_SLOTS];
    int glyph_count, shelf_x, shelf_y, shelf_height;
    uint8_t bitmap[ATLAS_SIDE * ATLAS_SIDE];
    corner corners[MAX_CORNERS];
    size_t corner_count;
};

static void flush(overlay *self) {
    if (self->corner_count == 0) return;
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(self->corner_count * sizeof(corner)), self->corners, GL_STREAM_DRAW);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)self->corner_count);
    self->corner_count = 0;
}

static void empty_atlas(overlay *self) {
    flush(self);
    memset(self->glyphs, 0, sizeof self->glyphs);
    memset(self->bitmap, 0, sizeof self->bitmap);
    for (size_t row = 0; row < SOLID_SIDE; row++) memset(&self->bitmap[row * ATLAS_SIDE], UINT8_MAX, SOLID_SIDE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, ATLAS_SIDE, ATLAS_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE, self->bitmap);
    self->glyph_count = self->shelf_y = 0;
    self->shelf_x = self->shelf_height = SOLID_SIDE + 1;
}

static bool load_font(overlay *self, rtk_error *error) {
    const char *chosen = getenv("RETICK_FONT"), *path = chosen && *chosen ? chosen : RETICK_FONT;
    size_t size = 0;
    self->font_file = SDL_LoadFile(path, &size);
    const int offset = self->font_file && size > 1024 ? stbtt_GetFontOffsetForIndex(self->font_file, 0) : -1;
    if (offset < 0 || !stbtt_InitFont(&self->font, self->font_file, offset)) {
        error_write(error, RTK_IO, "can't read the font %s; set RETICK_FONT to a TrueType file", path);
        return false;
    }
    int ascent = 0;
    stbtt_GetFontVMetrics(&self->font, &ascent, NULL, NULL);
    self->unit_scale = stbtt_ScaleForPixelHeight(&self->font, 1);
    self->unit_ascent = (float)ascent * self->unit_scale;
    return true;
}

overlay *overlay_create(rtk_error *error) {
    static const gl_attribute LAYOUT[] = {{4, GL_FLOAT, 0}, {4, GL_UNSIGNED_BYTE, offsetof(corner, color)}, {0}};
    overlay *self = calloc(1, sizeof *self);
    if (!self) {
        fail_for_memory(error);
        return NULL;
    }
    if (load_font(self, error)) self->program = gl_program("overlay.vert", "overlay.frag", error);
    if (!self->program) {
        overlay_destroy(self);
        return NULL;
    }
    glGenVertexArrays(1, &self->layout);
    glGenBuffers(1, &self->buffer);
    glBindVertexArray(self->layout);
    gl_describe(self->buffer, LAYOUT, sizeof(corner), 0, false);
    self->atlas = gl_texture(GL_CLAMP_TO_EDGE);
    empty_atlas(self);
    return self;
}

void overlay_destroy(overlay *self) {
    if (!self) return;
    glDeleteProgram(self->program);
    glDeleteVertexArrays(1, &self->layout);
    glDeleteBuffers(1, &self->buffer);
    glDeleteTextures(1, &self->atlas);
    SDL_free(self->font_file);
    free(self);
}

void overlay_begin(overlay *self, const canvas *target) {
    self->target = *target;
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->width, target->height);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glUseProgram(self->program);
    glUniform2f(glGetUniformLocation(self->program, "canvas_size"), (float)target->width, (float)target->height);
    glBindVertexArray(self->layout);
    glBindBuffer(GL_ARRAY_BUFFER, self->buffer);
    glBindTexture(GL_TEXTURE_2D, self->atlas);
}

void overlay_end(overlay *self) { flush(self); }

/* A parallelogram, from one corner and the two sides that meet there. */
static void add_slanted(overlay *self, rtk_vec2 start, rtk_vec2 across, rtk_vec2 down, area in_atlas, uint32_t color) {
    static const rtk_vec2 CORNERS[6] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    if (self->corner_count == MAX_CORNERS) flush(self);
    for (size_t i = 0; i < COUNT_OF(CORNERS); i++)
        self->corners[self->corner_count++] = (corner){
            start.x + CORNERS[i].x * across.x + CORNERS[i].y * down.x,
            start.y + CORNERS[i].x * across.y + CORNERS[i].y * down.y,
            in_atlas.x + CORNERS[i].x * in_atlas.width,
            in_atlas.y + CORNERS[i].y * in_atlas.height,
            {(uint8_t)(color >> 24), (uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color},
        };
}

static void add_quad(overlay *self, area on_screen, area in_atlas, uint32_t color) {
    add_slanted(self, (rtk_vec2){on_screen.x, on_screen.y}, (rtk_vec2){on_screen.width, 0},
                (rtk_vec2){0, on_screen.height}, in_atlas, color);
}

void overlay_panel(overlay *self, rtk_vec2 corner_at, rtk_vec2 size, uint32_t color) {
    const area whole = {roundf(corner_at.x), roundf(corner_at.y), roundf(size.x), roundf(size.y)};
    add_quad(self, whole, (area){1, 1, 1, 1}, color);
}

static void use_texture(overlay *self, GLuint texture) {
    flush(self);
    glBindTexture(GL_TEXTURE_2D, texture);
    glUniform1i(glGetUniformLocation(self->program, "is_image"), texture != self->atlas);
}

void overlay_image(overlay *self, rtk_vec2 corner_at, rtk_vec2 size, uint32_t color, uint32_t texture) {
    use_texture(self, texture);
    add_quad(self, (area){roundf(corner_at.x), roundf(corner_at.y), size.x, size.y}, (area){0, 0, 1, 1}, color);
    use_texture(self, self->atlas);
}

void overlay_line(overlay *self, rtk_vec2 from, rtk_vec2 to, float thickness, uint32_t color) {
    const rtk_vec2 along = {to.x - from.x, to.y - from.y};
    const float length = hypotf(along.x, along.y);
    if (length == 0 || !isfinite(length)) return;
    const rtk_vec2 side = {-along.y / length * thickness, along.x / length * thickness};
    add_slanted(self, (rtk_vec2){from.x - side.x / 2, from.y - side.y / 2}, along, side, (area){1, 1, 1, 1}, color);
}

/* Fills the atlas in rows, and starts it afresh when it is full. */
static void find_room(overlay *self, glyph *made) {
    if (self->shelf_x + made->width >= ATLAS_SIDE) {
        self->shelf_y += self->shelf_height;
        self->shelf_x = self->shelf_height = 0;
    }
    if (self->shelf_y + made->height >= ATLAS_SIDE || self->glyph_count >= GLYPH_SLOTS / 2) empty_atlas(self);
    made->x = self->shelf_x;
    made->y = self->shelf_y;
    self->shelf_x += made->width + 1;
    self->shelf_height = SDL_max(self->shelf_height, made->height + 1);
    self->glyph_count++;
}

static glyph *slot_for(overlay *self, uint32_t key) {
    uint32_t slot = (key * 2654435761U >> 16) % GLYPH_SLOTS;
    while (self->glyphs[slot].key && self->glyphs[slot].key != key) slot = (slot + 1) % GLYPH_SLOTS;
    return &self->glyphs[slot];
}

static glyph glyph_for(overlay *self, int character, int pixels) {
    glyph made = {.key = (uint32_t)character << 8 | (uint32_t)pixels};
    const glyph *known = slot_for(self, made.key);
    if (known->key) return *known;
    const float scale = self->unit_scale * (float)pixels;
    int right = 0, bottom = 0;
    stbtt_GetCodepointBitmapBox(&self->font, character, scale, scale, &made.left, &made.top, &right, &bottom);
    made.width = SDL_clamp(right - made.left, 0, ATLAS_SIDE / 2);
    made.height = SDL_clamp(bottom - made.top, 0, ATLAS_SIDE / 2);
    find_room(self, &made);
    stbtt_MakeCodepointBitmap(&self->font, self->bitmap, made.width, made.height, made.width, scale, scale, character);
    glTexSubImage2D(GL_TEXTURE_2D, 0, made.x, made.y, made.width, made.height, GL_RED, GL_UNSIGNED_BYTE, self->bitmap);
    *slot_for(self, made.key) = made;
    return made;
}

/* A byte that isn't UTF-8 reads as the replacement character, and a tab as a space. */
static int next_character(const char *text, size_t length, size_t *at) {
    const uint8_t *bytes = (const uint8_t *)text + *at;
    const size_t count = text_character_length(text + *at, length - *at);
    *at += count ? count : 1;
    if (count == 0) return 0xfffd;
    if (count == 1) return bytes[0] == '\t' ? ' ' : bytes[0];
    int code = bytes[0] & 0x7f >> count;
    for (size_t i = 1; i < count; i++) code = code << 6 | (bytes[i] & 0x3f);
    return code;
}

static float advance_of(const overlay *self, int character, float size) {
    int advance = 0;
    stbtt_GetCodepointHMetrics(&self->font, character, &advance, NULL);
    return (float)advance * self->unit_scale * fmaxf(roundf(size), 1);
}

float overlay_width(const overlay *self, float size, const char *text, size_t length) {
    float width = 0;
    for (size_t at = 0; at < length;) width += advance_of(self, next_character(text, length, &at), size);
    return width;
}

size_t overlay_fit(const overlay *self, float size, const char *text, float width) {
    const size_t length = strlen(text);
    size_t after_space = 0;
    for (size_t at = 0; at < length;) {
        const size_t start = at;
        const int character = next_character(text, length, &at);
        width -= advance_of(self, character, size);
        if (width < 0 && start > 0) return after_space ? after_space : start;
        if (character == ' ') after_space = at;
    }
    return length;
}

static void draw_line(overlay *self, rtk_vec2 pen, float size, uint32_t color, const char *text, size_t length) {
    const float whole_size = fmaxf(roundf(size), 1), pixels = fminf(whole_size, MAX_GLYPH_PIXELS);
    const float zoom = whole_size / pixels, baseline = roundf(pen.y + self->unit_ascent * whole_size);
    for (size_t at = 0; at < length && pen.x < (float)self->target.width + size;) {
        const int character = next_character(text, length, &at);
        if (pen.x > -2 * size) {
            const glyph found = glyph_for(self, character, (int)pixels);
            const area source = {(float)found.x, (float)found.y, (float)found.width, (float)found.height};
            const area place = {roundf(pen.x) + (float)found.left * zoom, baseline + (float)found.top * zoom,
                                source.width * zoom, source.height * zoom};
            add_quad(self, place, source, color);
        }
        pen.x += advance_of(self, character, size);
    }
}

static void draw_lines(overlay *self, rtk_vec2 at, const lettering *style, const char *text, const char *end) {
    static const rtk_vec2 AROUND[] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {1, 1}};
    const float thickness = fmaxf(1, roundf(style->size / 28));
    const uint32_t outline_color = 0x10141c00 | (style->color & 0xff) / 2;
    while (at.y < (float)self->target.height) {
        const char *feed = memchr(text, '\n', (size_t)(end - text));
        const size_t length = (size_t)((feed ? feed : end) - text);
        const float x = at.x - style->align * overlay_width(self, style->size, text, length);
        for (size_t i = 0; style->outlined && i < COUNT_OF(AROUND); i++)
            draw_line(self, (rtk_vec2){x + AROUND[i].x * thickness, at.y + AROUND[i].y * thickness}, style->size,
                      outline_color, text, length);
        draw_line(self, (rtk_vec2){x, at.y}, style->size, style->color, text, length);
        if (!feed) return;
        text += length + 1;
        at.y += style->size;
    }
}

void overlay_text(overlay *self, rtk_vec2 at, const lettering *style, const char *text) {
    draw_lines(self, at, style, text, text + strlen(text));
}

void overlay_paragraph(overlay *self, rtk_vec2 at, const lettering *style, const char *text, float width) {
    while (*text) {
        const char *end = text + overlay_fit(self, style->size, text, width);
        draw_lines(self, at, style, text, end);
        text = end;
        at.y += style->size;
    }
}
