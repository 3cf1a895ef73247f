/* The texts, rectangles, lines and images that the script shows in one frame, in the order that it gave them. */
#include "window/hud_list.h"

#include "log.h"

#include <stdlib.h>
#include <string.h>

hud_list *hud_create(const folder *files, const file_kind *images) {
    hud_list *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->images.kind = images;
    self->images.files = files;
    return self;
}

void hud_destroy(hud_list *self) {
    if (self) file_cache_free(&self->images);
    free(self);
}

void hud_clear(hud_list *self) { self->count = self->text_count = self->byte_count = 0; }

void hud_add_text(hud_list *self, const rtk_script_text *text) {
    const size_t size = strlen(text->text) + 1;
    if (self->text_count == HUD_MAX_TEXTS || size > HUD_MAX_TEXT_BYTES - self->byte_count) {
        if (!self->warned_of_texts)
            log_print("", RTK_LOG_WARNING,
                      "draw_text: a frame shows %d texts, of %d bytes in all; the rest is left out", HUD_MAX_TEXTS,
                      HUD_MAX_TEXT_BYTES);
        self->warned_of_texts = true;
        return;
    }
    hud_item *kept = &self->items[self->count++];
    *kept = (hud_item){.kind = HUD_TEXT, .text = *text};
    kept->text.text = memcpy(self->bytes + self->byte_count, text->text, size);
    self->byte_count += size;
    self->text_count++;
}

static void add_shape(hud_list *self, const hud_item *shape) {
    if (self->count - self->text_count < HUD_MAX_SHAPES) {
        self->items[self->count++] = *shape;
    } else if (!self->warned_of_shapes) {
        log_print("", RTK_LOG_WARNING, "a frame shows %d rectangles, lines and images; the rest is left out",
                  HUD_MAX_SHAPES);
        self->warned_of_shapes = true;
    }
}

void hud_add_rect(hud_list *self, const rtk_script_rect *rect) {
    add_shape(self, &(hud_item){HUD_RECT, .rect = *rect});
}
void hud_add_line(hud_list *self, const rtk_script_line *line) {
    add_shape(self, &(hud_item){HUD_LINE, .line = *line});
}

void hud_add_image(hud_list *self, const char *file, const rtk_script_rect *rect) {
    const void *picture = file_cache_get(&self->images, file);
    if (picture) add_shape(self, &(hud_item){HUD_RECT, picture, .rect = *rect});
}
