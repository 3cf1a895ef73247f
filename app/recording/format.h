/* What the writer and the reader of a recording agree on. docs/reference/recordings.md describes it. */
#ifndef APP_RECORDING_FORMAT_H
#define APP_RECORDING_FORMAT_H

#include <retick/base.h>

#define RECORDING_MAGIC "RETICKRC"

enum {
    RECORDING_VERSION = 1,
    MAGIC_BYTES = 8,
    FILE_HEADER_BYTES = 12,
    BLOCK_HEADER_BYTES = 12,
    MAX_BLOCK_BYTES = 1 << 28,
    MAX_ACTORS = 1 << 20,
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
    RECORD_END
} record_kind;

/* A frame's list of entities is made from the last one's by these. */
typedef enum list_step { STEP_COAST, STEP_MOVE, STEP_DROP, STEP_ADD } list_step;

enum { KEY_DOWN = 1, KEY_PRESSED = 2, KEY_RELEASED = 4 };
enum { NOTE_ROLLBACK, NOTE_OTHER };

/* A pose in whole steps, and how it last changed. Sums wrap. */
typedef struct track {
    uint64_t words[POSE_WORDS], changes[POSE_WORDS];
} track;

void pose_to_words(const rtk_transform *pose, uint64_t words[POSE_WORDS]);
rtk_transform pose_from_words(const uint64_t words[POSE_WORDS]);

/* Zeroed, it is empty. Once memory runs out it stays failed. */
typedef struct buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} buffer;

/* Makes room for `size` more bytes, and gives their place; null on failure. */
void *buffer_grow(buffer *self, size_t size);
void put_bytes(buffer *self, const void *data, size_t size);
void put_fixed(buffer *self, uint64_t value, unsigned bytes);
void put_var(buffer *self, uint64_t value);
void put_float(buffer *self, float value);
void put_text(buffer *self, const char *text);

/* Past the end it gives zeros, and stays failed. */
typedef struct cursor {
    const uint8_t *data;
    size_t size;
    bool failed;
} cursor;

cursor take_bytes(cursor *self, uint64_t size);
uint64_t take_fixed(cursor *self, unsigned bytes);
uint64_t take_var(cursor *self);
/* One that isn't finite fails. */
float take_float(cursor *self);
void take_text(cursor *self, char *text, size_t capacity);
/* Moves past the next record of that kind, and gives its body. False when there is none. */
bool take_record(cursor *self, record_kind kind, cursor *body);

#endif
