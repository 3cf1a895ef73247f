/* The last lines of chat, and the one that the user is typing. */
#ifndef APP_WINDOW_CHAT_H
#define APP_WINDOW_CHAT_H

#include "window/overlay.h"

#include <SDL.h>

/* A line may come with each of its bytes escaped as four. */
enum { CHAT_LINES = 8, CHAT_DRAFT_BYTES = 512, CHAT_LINE_BYTES = 4 * CHAT_DRAFT_BYTES };

typedef struct chat_line {
    rtk_client_id from;
    double seconds;
    char text[CHAT_LINE_BYTES + 1];
} chat_line;

/* Zeroed, it is ready. Others may read it. */
typedef struct chat_box {
    chat_line lines[CHAT_LINES];
    uint64_t line_count;
    bool typing;
    char draft[CHAT_DRAFT_BYTES + 1];
} chat_box;

void chat_box_add(chat_box *self, rtk_client_id from, const char *text, double now);
void chat_box_open(chat_box *self);
/* Takes a key or text while the user is typing. True when they have finished a line, which is then in `draft`. */
bool chat_box_edit(chat_box *self, const SDL_Event *event);
/* Upward from `corner`, its bottom left, in lines `size` high and at most `width` long. */
void chat_box_draw(const chat_box *self, overlay *pen, rtk_vec2 corner, float size, float width, double now);

#endif
