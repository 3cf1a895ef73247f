/* Turns what a peer draws into a recording's frames, each as its difference from the last. */
#ifndef APP_RECORDING_SCRIBE_H
#define APP_RECORDING_SCRIBE_H

#include "recording/census.h"

/* Zeroed, it is ready. */
typedef struct scribe {
    census drawn;
    buffer cast, next_cast; /* What the reader knows of each entity. */
    buffer mesh_hashes;     /* Of the meshes written so far, in order. */
    buffer frame, look, mesh;
    uint64_t coasting; /* Entities that moved as expected, and whose step is still to be written. */
} scribe;

/* Appends a record to `out`. */
void scribe_record(buffer *out, record_kind kind, const buffer *body);
/* Appends any new meshes, and the frame. When memory runs out, `out` fails. */
void scribe_frame(scribe *self, rtk_peer *peer, double now, buffer *out);
void scribe_destroy(scribe *self);

#endif
