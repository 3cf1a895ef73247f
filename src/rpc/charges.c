/* How many bytes each client has waiting on the way to the others. */
#include "rpc/charges.h"

/* An open charge counts itself as a receiver, so that it lasts until it is confirmed. */
uint32_t charges_open(charges *self, const rtk_allocator *allocator, const charge *terms) {
    uint32_t number = self->first_free;
    if (number) self->first_free = self->all.items[number - 1].next_free;
    if (!number && !array_push(allocator, &self->all, *terms)) return 0;
    if (!number) number = self->all.count;
    charge *opened = &self->all.items[number - 1];
    *opened = *terms;
    opened->queued = 1;
    opened->excused = 0;
    if (opened->debt) opened->debt->bytes[opened->cause_stream] += opened->bytes;
    self->server_stream_bytes[opened->server_stream] += opened->bytes;
    return number;
}

void charges_note_queued(charges *self, uint32_t number) {
    if (number) self->all.items[number - 1].queued++;
}

void charges_confirm(charges *self, uint32_t number, uint32_t receivers) {
    if (number) self->all.items[number - 1].excused = receivers / 2;
    charges_note_sent(self, number);
}

void charges_note_sent(charges *self, uint32_t number) {
    charge *sent = number ? &self->all.items[number - 1] : NULL;
    if (!sent || --sent->queued > sent->excused) return;
    if (sent->debt) sent->debt->bytes[sent->cause_stream] -= sent->bytes;
    self->server_stream_bytes[sent->server_stream] -= sent->bytes;
    sent->bytes = 0;
    if (sent->queued > 0) return;
    sent->next_free = self->first_free;
    self->first_free = number;
}

void charges_forget_client(charges *self, const client_debt *debt) {
    for (uint32_t i = 0; i < self->all.count; i++)
        if (self->all.items[i].debt == debt) self->all.items[i].debt = NULL;
}
