/* Reads a recording, a frame at a time. It needs neither the project nor a peer, and trusts nothing in the file. */
#ifndef APP_RECORDING_READER_H
#define APP_RECORDING_READER_H

#include "recording/format.h"

#include <retick/entity.h>

#include <stdio.h>

/* An entity as it was drawn. */
typedef struct recorded_entity {
    rtk_entity entity;
    pose_track motion;
    char name[RTK_MAX_NAME + 1], prefab[RTK_MAX_NAME + 1], model[256];
    rtk_client_id owner;
    uint32_t color;
    rtk_body_type body;
    bool sensor;
    rtk_shape shape; /* Its mesh lasts as long as the reader. */
} recorded_entity;
typedef ARRAY(recorded_entity) recorded_entities;

typedef enum read_outcome { READ_FRAME, READ_END, READ_CUT, READ_FAILED } read_outcome;

/* Others may read the first group of members, which describe the frame that was read last. */
typedef struct recording_reader {
    uint64_t frames; /* So far, with this one. */
    double seconds;
    uint64_t pose_hash;
    rtk_entity avatar;
    recorded_entities entities;
    byte_reader records; /* Those since the last frame, for record_find. Valid until the next recording_next. */

    FILE *file;
    const char *name;
    uint64_t block_offset, next_offset;
    byte_reader unread;        /* The rest of `block`. */
    byte_writer packed, block; /* The current block, before and after unpacking. */
    recorded_entities next_entities;
    ARRAY(rtk_mesh *) meshes;
    bool out_of_memory;
} recording_reader;

/* `name` is for messages. The reader doesn't close the file. Call recording_close afterward, whatever happens. */
bool recording_open(recording_reader *self, FILE *file, const char *name, rtk_error *error);
/* Unless it gives READ_FRAME, the last frame's time and entities stay. Only READ_FAILED fills `error`. */
read_outcome recording_next(recording_reader *self, rtk_error *error);
void recording_close(recording_reader *self);

#endif
