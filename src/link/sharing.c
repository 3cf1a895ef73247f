/* Lets other threads send on an endpoint's links, and passes on what they sent. */
#include "link/state.h"

void endpoint_share(endpoint *self, const rtk_allocator *allocator) {
    ASSERT(!self->is_shared);
    self->is_shared = true;
    self->own_allocator = self->allocator;
    self->allocator = *allocator;
}

void endpoint_unshare(endpoint *self) {
    ASSERT(self->is_shared);
    self->is_shared = false;
    self->allocator = self->own_allocator;
}

static void show_to_tap(const peer_link *self, const link_tap *tap) {
    const parcel *held = &self->parcel;
    const spool *stream = &self->reliable_out.bytes;
    byte_reader queued = reader_on(spool_front(stream) + (stream->size - held->queued_bytes), held->queued_bytes);
    while (reader_left(&queued) > 0) {
        const uint32_t size = (uint32_t)read_varint(&queued);
        tap->queued(tap->user, self->session.send_key, read_bytes(&queued, size), size);
    }
    for (uint32_t i = 0; i < held->datagrams.count; i++)
        tap->sealed(tap->user, self->session.send_key, held->datagrams.items[i].counter);
}

/* The datagrams stay where they are, since the outbox is sent before the link's next parcel is begun. */
void link_post(peer_link *self) {
    endpoint *owner = self->owner;
    parcel *held = &self->parcel;
    if (owner->def.tap) show_to_tap(self, owner->def.tap);
    for (uint32_t i = 0; i < held->datagrams.count; i++) {
        const parcel_datagram *each = &held->datagrams.items[i];
        if (owner->outbox.count == OUTBOX_DATAGRAMS) outbox_send(&owner->outbox);
        outbox_add(&owner->outbox, self, &self->address, held->bytes.items + each->offset, each->size);
    }
    if (held->has_ended) endpoint_note_end(owner, self);
    held->bytes.count = held->datagrams.count = held->queued_bytes = 0;
    held->has_ended = false;
}

void endpoint_send_posted(endpoint *self) { outbox_send(&self->outbox); }
