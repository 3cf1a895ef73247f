/* The texts that the script shows in one frame. */
#include "window/captions.h"

#include "log.h"

#include <string.h>

void captions_clear(captions *self) { self->count = self->byte_count = 0; }

void captions_add(captions *self, const rtk_script_text *text) {
    const size_t size = strlen(text->text) + 1;
    if (self->count == MAX_CAPTIONS || size > MAX_CAPTION_BYTES - self->byte_count) {
        if (!self->warned_of_limit)
            log_print("", RTK_LOG_WARNING,
                      "draw_text: a frame shows %d texts, of %d bytes in all; the rest is left out", MAX_CAPTIONS,
                      MAX_CAPTION_BYTES);
        self->warned_of_limit = true;
        return;
    }
    rtk_script_text *kept = &self->items[self->count++];
    *kept = *text;
    kept->text = memcpy(self->bytes + self->byte_count, text->text, size);
    self->byte_count += size;
}

static size_t count_lines(const char *text) {
    size_t count = 1;
    for (; *text; text++) count += *text == '\n';
    return count;
}

void captions_draw(const captions *self, overlay *pen, const canvas *target, const viewpoint *view) {
    for (const rtk_script_text *it = self->items; it < self->items + self->count; it++) {
        const lettering style = {it->size * (float)target->height, it->color, it->align, true};
        rtk_vec2 at = {it->at.x * (float)target->width, it->at.y * (float)target->height};
        if (it->in_world && !viewpoint_project(view, target, it->position, &at)) continue;
        /* In the world, the last line stands on the point. */
        if (it->in_world) at.y -= style.size * (float)count_lines(it->text);
        overlay_text(pen, at, &style, it->text);
    }
}
