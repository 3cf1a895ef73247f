/* Turns what a peer draws into a recording's frames, each as its difference from the last. */
#ifndef APP_RECORDING_FRAME_ENCODER_H
#define APP_RECORDING_FRAME_ENCODER_H

#include "recording/drawn_frame.h"

/* What a reader of the file so far knows of an entity. */
typedef struct encoded_entity {
    rtk_entity entity;
    uint64_t appearance_hash;
    pose_track motion;
} encoded_entity;
typedef ARRAY(encoded_entity) encoded_entities;

typedef struct frame_encoder {
    drawn_frame drawn;
    encoded_entities entities, next_entities; /* Of the last frame, and of the one being written. */
    ARRAY(uint64_t) mesh_hashes;              /* Of the meshes written so far, in order. */
    byte_writer frame, appearance, mesh;
    uint64_t coasting; /* Entities that moved as expected, and whose step is still to be written. */
} frame_encoder;

frame_encoder frame_encoder_make(void);
/* Appends any new meshes, and the frame. When memory runs out, `out` fails. */
void frame_encoder_frame(frame_encoder *self, rtk_peer *peer, double now, byte_writer *out);
void frame_encoder_destroy(frame_encoder *self);

#endif
