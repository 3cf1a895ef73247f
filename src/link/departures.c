/* Remembers the packets that were sent lately. */
#include "link/departures.h"

enum { FIRST_CAPACITY = 64, MAX_CAPACITY = 4096 };

bool departures_init(departures *self, const rtk_allocator *allocator, uint64_t first_counter) {
    *self = (departures){.ring = memory_new(allocator, FIRST_CAPACITY, sizeof(departure)),
                         .capacity = FIRST_CAPACITY,
                         .oldest = first_counter,
                         .next = first_counter,
                         .heard = first_counter};
    return self->ring != NULL;
}

void departures_free(departures *self, const rtk_allocator *allocator) { memory_free(allocator, self->ring); }

static bool grow(departures *self, const rtk_allocator *allocator) {
    const uint32_t capacity = self->capacity * 2;
    departure *ring = capacity <= MAX_CAPACITY ? memory_new(allocator, capacity, sizeof *ring) : NULL;
    if (!ring) return false;
    for (uint64_t counter = self->oldest; counter < self->next; counter++)
        ring[counter & (capacity - 1)] = self->ring[counter & (self->capacity - 1)];
    memory_free(allocator, self->ring);
    self->ring = ring;
    self->capacity = capacity;
    return true;
}

/* Forgetting a packet is safe: it then counts as lost. */
uint64_t departures_add(departures *self, const rtk_allocator *allocator, const departure *packet,
                        double keep_seconds) {
    ASSERT(self->next - self->oldest <= self->capacity && self->heard <= self->next);
    if (self->next - self->oldest == self->capacity) {
        const departure *oldest = &self->ring[self->oldest & (self->capacity - 1)];
        if (oldest->acked || packet->time - oldest->time > keep_seconds || !grow(self, allocator)) self->oldest++;
    }
    self->ring[self->next & (self->capacity - 1)] = *packet;
    return self->next++;
}
