/* A replay's link has no connection behind it, but must answer those who send on it as the recorded one did: what a
 * snapshot may hold decides the predicted set, and lag compensation rewinds by that.
 *
 * A frame's tape is written before the frame sends anything. So it holds the link's prospect, from which the answers
 * follow for whatever the frame goes on to queue. */
#ifndef LINK_STAND_IN_H
#define LINK_STAND_IN_H

#include "link/link.h"

/* It has no padding. A dialler's has only `unreliable_bytes`, since nothing depends on its payloads. */
typedef struct link_prospect {
    uint32_t budget_bytes[2];  /* For payloads: while no message waits, and while one does. */
    uint32_t cap_room_bytes;   /* See pace_cap_room. */
    uint32_t unreliable_bytes; /* In that channel's queue. */
    uint32_t next_payload;     /* A tape's acks name payloads by this count, which takes in those that weren't sent. */
    uint32_t payload_bytes;    /* Sent so far; it wraps. */
    uint32_t messages_wait;    /* 0 or 1, like the next. */
    uint32_t stream_has_room;  /* A new reliable message could leave at once. */
} link_prospect;

/* A link has one of these whether it records or plays. */
typedef struct stand_in {
    link_prospect taped; /* As the tape last had it. */
    link_prospect left;  /* After what the frame has sent so far. A link that records keeps only the two counts. */
    uint32_t frame_payload_bytes;
    bool is_closed; /* By this side, in this frame. */
} stand_in;

/* Of a real link, which it leaves as it is. */
link_prospect link_foresee(const peer_link *self);
void prospect_write(const link_prospect *self, byte_writer *out);
/* Changes nothing unless all of `in` is a prospect that a link could have had. */
void prospect_read(link_prospect *self, byte_reader in);

/* After each frame's entries. A link that was closed before those has been removed by them. Returns the bytes of the
 * last frame's payloads that it took, and that the recorded link turns out to have refused. */
uint32_t stand_in_begin_frame(stand_in *self);
uint32_t stand_in_payload_budget(const stand_in *self);
uint64_t stand_in_end_packet(stand_in *self, const byte_writer *payload);
void stand_in_queue_reliable(stand_in *self, link_stats *stats, uint32_t size);
void stand_in_queue_unreliable(stand_in *self, uint32_t size);

#endif
