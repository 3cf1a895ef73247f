/* Draws the texts, rectangles, lines and images that the script shows. */
#ifndef APP_WINDOW_HUD_H
#define APP_WINDOW_HUD_H

#include "window/hud_list.h"
#include "window/overlay.h"
#include "window/renderer.h"

/* The images of a list that is to be drawn. Destroy that list while the display is open. */
extern const file_kind HUD_SPRITES;

void hud_draw(const hud_list *self, overlay *pen, const canvas *target, const viewpoint *view);

#endif
