/* What a peer draws in one frame, and tells of it, as both a recording and its check see it. */
#ifndef APP_RECORDING_CENSUS_H
#define APP_RECORDING_CENSUS_H

#include "recording/format.h"

#include <retick/event.h>

typedef struct sighting {
    rtk_entity entity;
    rtk_transform pose;
} sighting;

/* Zeroed, it is ready. Free `storage.data` afterward. */
typedef struct census {
    buffer storage;
    const sighting *seen; /* By ascending handle. */
    size_t count;
    uint64_t hash; /* Of every bit of them. */
} census;

/* False when memory runs out. */
bool census_collect(census *self, rtk_peer *peer);
/* Appends the body of a note, if the event is one that a recording keeps. */
bool census_note(buffer *out, const rtk_event *event);

#endif
