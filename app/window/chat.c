/* The last lines of chat, and the one that the user is typing. */
#include "window/chat.h"

#include "window/draw_list.h"

#include <stdio.h>
#include <string.h>

static const double SHOWN_SECONDS = 12;
static const uint32_t BACKGROUND = 0x141a24b0, FOREGROUND = 0xffffffff, SERVER_COLOR = 0xc4c8ceff;

void chat_box_add(chat_box *self, rtk_client_id from, const char *text, double now) {
    chat_line *line = &self->lines[self->line_count++ % CHAT_LINES];
    line->from = from;
    line->seconds = now;
    (void)snprintf(line->text, sizeof line->text, "%s", text);
}

void chat_box_open(chat_box *self) {
    self->typing = true;
    self->draft[0] = '\0';
    SDL_StartTextInput();
}

static void erase_character(char *text) {
    size_t length = strlen(text);
    while (length > 0 && (text[--length] & 0xc0) == 0x80) {
    }
    text[length] = '\0';
}

bool chat_box_edit(chat_box *self, const SDL_Event *event) {
    if (event->type == SDL_TEXTINPUT) {
        const size_t length = strlen(self->draft), added = strlen(event->text.text);
        if (length + added <= CHAT_DRAFT_BYTES) memcpy(self->draft + length, event->text.text, added + 1);
        return false;
    }
    const SDL_Keycode key = event->key.keysym.sym;
    const bool enters = (key == SDLK_RETURN || key == SDLK_KP_ENTER) && !event->key.repeat;
    if (key == SDLK_BACKSPACE) erase_character(self->draft);
    if (enters || key == SDLK_ESCAPE) {
        self->typing = false;
        SDL_StopTextInput();
    }
    return enters && self->draft[0];
}

typedef struct column {
    overlay *pen;
    rtk_vec2 corner; /* The bottom left of what is still free. */
    float size, width;
} column;

/* The speaker has a margin of its own, so no text can pose as a line of somebody else's. */
static void draw_entry(column *at, const char *speaker, uint32_t color, const char *text) {
    const float padding = at->size / 4, margin = overlay_width(at->pen, at->size, speaker, strlen(speaker)) + at->size;
    float height = 0, widest = 0;
    for (const char *rest = text; *rest || height == 0;) {
        const size_t length = overlay_fit(at->pen, at->size, rest, at->width - margin);
        widest = SDL_max(widest, overlay_width(at->pen, at->size, rest, length));
        height += at->size;
        rest += length;
    }
    at->corner.y -= height + 2 * padding;
    overlay_panel(at->pen, at->corner, (rtk_vec2){margin + widest + 2 * padding, height + padding * 1.5F}, BACKGROUND);
    rtk_vec2 pen = {at->corner.x + 2 * padding, at->corner.y + padding * 0.75F};
    overlay_text(at->pen, pen, &(lettering){.size = at->size, .color = color}, speaker);
    pen.x = at->corner.x + margin;
    overlay_paragraph(at->pen, pen, &(lettering){.size = at->size, .color = FOREGROUND}, text, at->width - margin);
}

/* Halfway to white, to read against the dark panel. */
static uint32_t paler(uint32_t color) { return (color >> 1 & 0x7f7f7f00) + 0x808080ff; }

void chat_box_draw(const chat_box *self, overlay *pen, rtk_vec2 corner, float size, float width, double now) {
    column at = {pen, corner, size, width};
    if (self->typing) {
        char draft[CHAT_DRAFT_BYTES + 2];
        (void)snprintf(draft, sizeof draft, "%s_", self->draft);
        draw_entry(&at, "Say", SERVER_COLOR, draft);
    }
    for (uint64_t age = 0; age < self->line_count && age < CHAT_LINES && at.corner.y > corner.y / 2; age++) {
        const chat_line *line = &self->lines[(self->line_count - 1 - age) % CHAT_LINES];
        if (!self->typing && now - line->seconds > SHOWN_SECONDS) return;
        char speaker[32] = "Server";
        if (line->from) (void)snprintf(speaker, sizeof speaker, "Player %u", line->from);
        draw_entry(&at, speaker, line->from ? paler(player_color(line->from)) : SERVER_COLOR, line->text);
    }
}
