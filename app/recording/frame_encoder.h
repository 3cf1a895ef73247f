/* Turns what a peer draws into a recording's frames, each as its difference from the last. */
#ifndef APP_RECORDING_FRAME_ENCODER_H
#define APP_RECORDING_FRAME_ENCODER_H

#include "recording/drawn_frame.h"

/* Zeroed, it is ready. */
typedef struct frame_encoder {
    drawn_frame drawn;
    buffer cast, next_cast; /* What the reader knows of each entity. */
    buffer mesh_hashes;     /* Of the meshes written so far, in order. */
    buffer frame, look, mesh;
    uint64_t coasting; /* Entities that moved as expected, and whose step is still to be written. */
} frame_encoder;

/* Appends a record to `out`. */
void frame_encoder_record(buffer *out, record_kind kind, const buffer *body);
/* Appends any new meshes, and the frame. When memory runs out, `out` fails. */
void frame_encoder_frame(frame_encoder *self, rtk_peer *peer, double now, buffer *out);
void frame_encoder_destroy(frame_encoder *self);

#endif
