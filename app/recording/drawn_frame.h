/* The poses that a peer draws in one frame, and its notable events. A recording stores them, and its check compares
 * them. */
#ifndef APP_RECORDING_DRAWN_FRAME_H
#define APP_RECORDING_DRAWN_FRAME_H

#include "recording/format.h"

#include <retick/event.h>

typedef struct drawn_entity {
    rtk_entity entity;
    rtk_transform pose;
} drawn_entity;

/* Zeroed, it is ready. Free `entities` afterward, with MEMORY_LIBC. */
typedef struct drawn_frame {
    ARRAY(drawn_entity) entities; /* By ascending handle. */
    uint64_t hash;                /* Of every bit of them. */
} drawn_frame;

/* False when memory runs out. */
bool drawn_frame_collect(drawn_frame *self, rtk_peer *peer);
/* Appends the body of a note, if the event is one that a recording keeps. */
bool drawn_frame_note(byte_writer *out, const rtk_event *event);

#endif
