/* What a peer draws in one frame, and tells of it, as both a recording and its check see it. */
#ifndef APP_RECORDING_DRAWN_FRAME_H
#define APP_RECORDING_DRAWN_FRAME_H

#include "recording/format.h"

#include <retick/event.h>

typedef struct drawn_entity {
    rtk_entity entity;
    rtk_transform pose;
} drawn_entity;

/* Zeroed, it is ready. Free `storage.data` afterward. */
typedef struct drawn_frame {
    buffer storage;
    const drawn_entity *seen; /* By ascending handle. */
    size_t count;
    uint64_t hash; /* Of every bit of them. */
} drawn_frame;

/* False when memory runs out. */
bool drawn_frame_collect(drawn_frame *self, rtk_peer *peer);
/* Appends the body of a note, if the event is one that a recording keeps. */
bool drawn_frame_note(buffer *out, const rtk_event *event);

#endif
