/* The texts, rectangles, lines and images that the script shows in one frame, in the order that it gave them. */
#ifndef APP_WINDOW_HUD_H
#define APP_WINDOW_HUD_H

#include "window/overlay.h"
#include "window/renderer.h"

#include <retick/lua.h>

typedef struct hud hud;

/* Null when memory is short. */
hud *hud_create(const folder *files);
/* While the display is open. Null is ignored. */
void hud_destroy(hud *self);

void hud_clear(hud *self);
void hud_add_text(hud *self, const rtk_script_text *text);
void hud_add_rect(hud *self, const rtk_script_rect *rect);
void hud_add_line(hud *self, const rtk_script_line *line);
void hud_add_image(hud *self, const char *file, const rtk_script_rect *rect);
void hud_draw(const hud *self, overlay *pen, const canvas *target, const viewpoint *view);

#endif
