/* The texts, rectangles, lines and images that the script shows in one frame, in the order that it gave them. */
#ifndef APP_WINDOW_HUD_LIST_H
#define APP_WINDOW_HUD_LIST_H

#include "window/file_cache.h"

#include <retick/lua.h>

enum { HUD_MAX_TEXTS = 1024, HUD_MAX_TEXT_BYTES = 64 << 10, HUD_MAX_SHAPES = 8192 };

typedef struct hud_item {
    enum { HUD_TEXT, HUD_RECT, HUD_LINE } kind;
    const void *picture; /* What `images` made of the file that fills a rectangle; null for a plain one. */
    union {
        rtk_script_text text;
        rtk_script_rect rect;
        rtk_script_line line;
    };
} hud_item;

/* Others may read it. */
typedef struct hud_list {
    hud_item items[HUD_MAX_TEXTS + HUD_MAX_SHAPES];
    char bytes[HUD_MAX_TEXT_BYTES];
    size_t count, text_count, byte_count;
    bool warned_of_texts, warned_of_shapes;
    file_cache images;
} hud_list;

/* Null when memory is short. */
hud_list *hud_create(const folder *files, const file_kind *images);
/* Null is ignored. */
void hud_destroy(hud_list *self);

void hud_clear(hud_list *self);
void hud_add_text(hud_list *self, const rtk_script_text *text);
void hud_add_rect(hud_list *self, const rtk_script_rect *rect);
void hud_add_line(hud_list *self, const rtk_script_line *line);
void hud_add_image(hud_list *self, const char *file, const rtk_script_rect *rect);

#endif
