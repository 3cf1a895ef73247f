/* Fetches the memory of a link that will soon send or receive. */
#include "base/fetch.h"
#include "link/state.h"

/* An ack seldom reaches further back than this from the newest packet that the last one named. */
enum { REPEATED_PACKETS = 16, MOST_FETCHED_PACKETS = 48 };

void link_fetch_ahead(const peer_link *self) {
    fetch_members(self, owner, pace.bins);
    fetch_members(self, received, received.period_start);
}

void link_fetch_for_sending(const peer_link *self) {
    __builtin_prefetch(&self->sent.ring[self->sent.next & (self->sent.capacity - 1)]);
    __builtin_prefetch(&self->sent.ring[(self->sent.next + 2) & (self->sent.capacity - 1)]);
    __builtin_prefetch(&self->pace.bins[self->pace.bin % PACE_BINS]);
}

void link_fetch_for_acks(const peer_link *self) {
    const departures *sent = &self->sent;
    const uint64_t first = sent->heard - sent->oldest > REPEATED_PACKETS && sent->heard > sent->oldest
                               ? sent->heard - REPEATED_PACKETS
                               : sent->oldest;
    for (uint64_t counter = first; counter < sent->next && counter < first + MOST_FETCHED_PACKETS; counter += 2)
        __builtin_prefetch(&sent->ring[counter & (sent->capacity - 1)]);
    if (self->reliable_out.flying_bytes == 0) return;
    __builtin_prefetch(spool_front(&self->reliable_out.bytes));
    __builtin_prefetch(
        &self->reliable_out.segments[self->reliable_out.first_segment & (self->reliable_out.segment_capacity - 1)]);
}
