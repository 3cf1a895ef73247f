/* One player's input by tick. A client keeps what it has sampled, to send and to replay; a server keeps what has
 * arrived, and stands in for the rest. */
#ifndef INPUT_BUFFER_H
#define INPUT_BUFFER_H

#include "input/frame.h"

/* A client may say that its input *holds*: that it will send any change at once. For this long after its last frame, a
 * server then takes that frame for the real input of the ticks that follow. */
#define INPUT_TRUST_SECONDS 0.15
static inline uint32_t input_trust_ticks(uint32_t tick_rate) { return (uint32_t)(INPUT_TRUST_SECONDS * tick_rate) + 1; }

typedef struct input_slot {
    rtk_tick tick;
    bool filled;
    bool awaited; /* It was stepped without the real frame, which hasn't come since. */
    bool trusted; /* It was stepped on trust, and so hasn't been counted as late. */
    input_frame frame;
} input_slot;

/* A ring of frames, indexed by tick. Frames are put ahead of their tick and taken as it is stepped. Half of the ring
 * holds those still to come, and half those already taken, which a replay reads again. */
typedef struct input_buffer {
    input_slot *slots;
    uint32_t length;
    rtk_tick newest; /* The latest tick that was put. */
    rtk_tick taken;  /* The latest that was taken. */
    input_frame last_taken;
    uint32_t missing_ticks; /* In a row, up to `taken`. */
    bool started;           /* A real input has been taken, so a missing one is late. */
    rtk_tick heard;         /* The last frame of the newest packet, in time or not. */
    rtk_tick trusted_until; /* That frame holds up to this tick. */
    input_frame holding;
    uint64_t late_count;
    rtk_tick last_late;
    uint8_t late_edges[INPUT_MAX_WORDS]; /* Each button's presses and releases that came after their tick. */
} input_buffer;

/* The first tick to be taken is the one after `tick`. */
bool input_buffer_init(input_buffer *self, const rtk_allocator *allocator, uint32_t length, rtk_tick tick);
void input_buffer_free(input_buffer *self, const rtk_allocator *allocator);
/* Forgets every frame, and goes on from the tick after `tick`. */
void input_buffer_restart(input_buffer *self, rtk_tick tick);
/* Restarts too, but keeps the frames after `tick`, to be taken again. */
void input_buffer_rewind(input_buffer *self, rtk_tick tick);

/* Keeps the first frame given for a tick that is still to come, and not too far off. */
void input_buffer_put(input_buffer *self, rtk_tick tick, const input_frame *frame);
/* Null when it isn't held. */
const input_frame *input_buffer_at(const input_buffer *self, rtk_tick tick);
/* The frame to step `tick` with: the one that was put, one that holds, or a stand-in. Asked again, it gives the same.
 */
const input_frame *input_buffer_take(input_buffer *self, const rtk_schema *schema, rtk_tick tick, uint32_t hold_ticks);
/* The last tick up to which every frame has been taken or is held, so that the client need not send those again. */
rtk_tick input_buffer_acknowledged(const input_buffer *self);

/* Whether the newest frame, and all those after `since`, only repeat the one before, with no button down. */
bool input_buffer_holds(const input_buffer *self, const rtk_schema *schema, rtk_tick since);

typedef struct input_request {
    rtk_tick acknowledged;
    rtk_tick first_in_time; /* The server will have stepped the ticks before it when the packet comes. */
    bool holds;
} input_request;

typedef struct input_patience {
    uint32_t hold_ticks; /* A press that is at most this late still counts, once, in the next real frame. */
    uint32_t trust_ticks;
} input_patience;

/* Ends a packet with the frames after `acknowledged` that are of use; if they don't all fit, the newest that do. */
void input_buffer_write(const input_buffer *self, const rtk_schema *schema, const input_request *request,
                        byte_writer *out);
/* Takes the rest of a packet. False when the bytes are malformed, or a value is out of range. */
bool input_buffer_read(input_buffer *self, const rtk_schema *schema, input_patience patience, byte_reader *in);

#endif
