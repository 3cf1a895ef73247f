/* What the writer and the reader of a recording agree on. docs/reference/recordings.md describes it. */
#ifndef APP_RECORDING_FORMAT_H
#define APP_RECORDING_FORMAT_H

#include "base/bytes.h"

#define RECORDING_MAGIC "RETICKRC"

enum {
    RECORDING_VERSION = 1,
    MAGIC_BYTES = 8,
    FILE_HEADER_BYTES = 12,
    BLOCK_HEADER_BYTES = 12,
    MAX_BLOCK_BYTES = 1 << 28,
    MAX_FRAME_ENTITIES = 1 << 20,
    POSE_WORDS = 10
};

typedef enum record_kind {
    RECORD_INFO = 1,
    RECORD_NETWORK,
    RECORD_KEY,
    RECORD_DEVICES,
    RECORD_MESH,
    RECORD_NOTE,
    RECORD_FRAME,
    RECORD_END,
    RECORD_HEIGHT_FIELD /* Numbered among the meshes. */
} record_kind;

/* A frame's list of entities is made from the last one's by these steps. An entity coasts when its pose changes just as
 * it did in the frame before, and otherwise it moves. */
typedef enum list_step { STEP_COAST, STEP_MOVE, STEP_DROP, STEP_ADD } list_step;

enum { KEY_DOWN = 1, KEY_PRESSED = 2, KEY_RELEASED = 4 };
enum { NOTE_ROLLBACK, NOTE_OTHER };

/* A pose in whole steps, and how it changed in the last frame. Sums wrap. */
typedef struct pose_track {
    uint64_t words[POSE_WORDS], changes[POSE_WORDS];
} pose_track;

void pose_to_words(const rtk_transform *pose, uint64_t words[POSE_WORDS]);
rtk_transform pose_from_words(const uint64_t words[POSE_WORDS]);

/* Appends a record: its kind, and its body as a blob. A body that failed fails `out`. */
void record_put(byte_writer *out, record_kind kind, const byte_writer *body);
/* Moves past the next record of that kind, and gives its body. False when there is none. */
bool record_find(byte_reader *in, record_kind kind, byte_reader *body);

/* As read_f32, but one that isn't finite fails the reader. */
float read_finite(byte_reader *in);
/* As read_text, but what doesn't fit is cut off, since a later release may allow longer names. */
void read_cut_text(byte_reader *in, char *text, size_t capacity);

#endif
