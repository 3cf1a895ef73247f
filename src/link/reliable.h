/* The reliable channel: one stream of bytes each way, in which every message follows its length. Small messages
 * therefore pack densely, and large ones need no fragments of their own. */
#ifndef LINK_RELIABLE_H
#define LINK_RELIABLE_H

#include "link/departures.h"
#include "link/spool.h"

/* How far past its oldest unacknowledged byte, and segment, a sender may go. */
enum { STREAM_WINDOW_BYTES = 1 << 20, STREAM_WINDOW_SEGMENTS = 1024, STREAM_OFFSET_BYTES = 3 };

typedef enum segment_state { SEGMENT_FLYING, SEGMENT_LOST, SEGMENT_ACKED } segment_state;

/* A piece of the stream. Once cut, it is always resent whole. */
typedef struct segment {
    uint64_t offset, counter;
    double sent_time;
    uint32_t size;
    segment_state state;
} segment;

typedef struct stream_sender {
    spool bytes; /* From `acked_offset` on. */
    uint64_t acked_offset, cut_offset;
    uint64_t delivered_count;   /* Messages that lie wholly before `acked_offset`. */
    uint32_t undelivered_bytes; /* What remains of a message that straddles it. */
    segment *segments;
    uint32_t segment_capacity, first_segment, next_segment, lost_count;
    uint32_t flying_bytes, flying_limit_bytes, max_segment_bytes;
} stream_sender;

bool stream_sender_init(stream_sender *self, const rtk_allocator *allocator, uint64_t offset, uint32_t cap_bytes);
void stream_sender_free(stream_sender *self, const rtk_allocator *allocator);
bool stream_sender_queue(stream_sender *self, const rtk_allocator *allocator, const void *data, uint32_t size);
uint32_t stream_sender_uncut_bytes(const stream_sender *self);
bool stream_sender_is_ready(const stream_sender *self);
/* Whether one more message would make it ready. */
bool stream_sender_has_room(const stream_sender *self);
/* Writes at most one frame, lost data first, and notes its segments in `packet`, whose time must be set. */
void stream_sender_write(stream_sender *self, const rtk_allocator *allocator, byte_writer *frames, uint64_t counter,
                         departure *packet);
void stream_sender_acked(stream_sender *self, const departure *packet);
/* A segment is lost if it left before `passed_time` and a later packet was heard, or before `silent_time`. */
void stream_sender_find_losses(stream_sender *self, uint64_t heard, double passed_time, double silent_time);
/* Starts again from a small flight, when the other side has gone quiet. */
void stream_sender_slow_down(stream_sender *self);

typedef struct stream_range {
    uint64_t start, end;
} stream_range;

typedef struct stream_receiver {
    spool bytes; /* From `read_offset` on, with holes past `whole_offset`. */
    uint64_t read_offset, whole_offset;
    ARRAY(stream_range) islands; /* What has come past the first hole, in order. */
} stream_receiver;

typedef enum stream_read { STREAM_WAITING, STREAM_MESSAGE, STREAM_TOO_LARGE } stream_read;

bool stream_receiver_init(stream_receiver *self, const rtk_allocator *allocator);
void stream_receiver_start(stream_receiver *self, uint64_t offset);
void stream_receiver_free(stream_receiver *self, const rtk_allocator *allocator);
/* False when the frame can't be kept now, such as one over `ahead_bytes` past the first hole: don't acknowledge it. */
bool stream_receiver_store(stream_receiver *self, const rtk_allocator *allocator, byte_reader frame,
                           uint32_t ahead_bytes);
/* The message stays valid until the next store. */
stream_read stream_receiver_next(stream_receiver *self, uint32_t max_bytes, byte_reader *message);

#endif
