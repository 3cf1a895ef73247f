/* Reads a recording, a frame at a time. It needs neither the project nor a peer, and trusts nothing in the file. */
#ifndef APP_RECORDING_READER_H
#define APP_RECORDING_READER_H

#include "recording/format.h"

#include <retick/entity.h>

#include <stdio.h>

/* An entity as it was drawn. */
typedef struct actor {
    rtk_entity entity;
    track motion;
    char name[RTK_MAX_NAME + 1], prefab[RTK_MAX_NAME + 1], model[256];
    rtk_client_id owner;
    uint32_t color;
    rtk_body_type body;
    bool sensor;
    rtk_shape shape; /* Its mesh lasts as long as the reader. */
} actor;

typedef enum read_outcome { READ_FRAME, READ_END, READ_CUT, READ_FAILED } read_outcome;

/* Others may read the first part, which is the present frame's. */
typedef struct reader {
    uint64_t frames; /* So far, with this one. */
    double seconds;
    uint64_t pose_hash;
    rtk_entity avatar;
    const actor *actors;
    size_t actor_count;
    cursor records; /* Those since the last frame, for take_record. Valid until the next reader_next. */

    FILE *file;
    const char *name;
    uint64_t block_offset, next_offset;
    cursor unread;
    buffer packed, block, cast, next_cast, meshes;
} reader;

/* `name` is for messages. The reader doesn't close the file. Call reader_close afterward, whatever happens. */
bool reader_open(reader *self, FILE *file, const char *name, rtk_error *error);
/* Unless it gives READ_FRAME, the last frame's time and actors stay. Only READ_FAILED fills `error`. */
read_outcome reader_next(reader *self, rtk_error *error);
void reader_close(reader *self);

#endif
