/* The texts that the script shows in one frame. */
#ifndef APP_WINDOW_CAPTIONS_H
#define APP_WINDOW_CAPTIONS_H

#include "window/overlay.h"
#include "window/renderer.h"

#include <retick/lua.h>

enum { MAX_CAPTIONS = 1024, MAX_CAPTION_BYTES = 64 << 10 };

/* Zeroed, it is ready. */
typedef struct captions {
    rtk_script_text items[MAX_CAPTIONS];
    char bytes[MAX_CAPTION_BYTES];
    size_t count, byte_count;
    bool warned_of_limit;
} captions;

void captions_clear(captions *self);
void captions_add(captions *self, const rtk_script_text *text);
void captions_draw(const captions *self, overlay *pen, const canvas *target, const viewpoint *view);

#endif
