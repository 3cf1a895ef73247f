/* The memory in which clients' snapshots are written. */
#include "replicate/server/state.h"

send_worker *send_worker_create(const replicator *owner) {
    const rtk_allocator *allocator = &owner->world->allocator;
    send_worker *self = memory_new(allocator, 1, sizeof *self);
    if (!self) return NULL;
    send_scratch *scratch = &self->scratch;
    scratch->world = owner->world;
    scratch->codec = &owner->codec;
    scratch->capture_log = &owner->capture_log;
    scratch->message = scratch->coded = scratch->redacted = writer_growing(allocator);
    self->draft.image = self->draft.coded = writer_growing(allocator);
    self->schedule.keys = &owner->keys;
    return self;
}

void send_worker_destroy(send_worker *self) {
    if (!self) return;
    const rtk_allocator *allocator = &self->scratch.world->allocator;
    schedule_free(&self->schedule, allocator);
    writer_free(&self->draft.image);
    writer_free(&self->draft.coded);
    writer_free(&self->scratch.message);
    writer_free(&self->scratch.coded);
    writer_free(&self->scratch.redacted);
    array_free(allocator, &self->scratch.ref_answers);
    array_free(allocator, &self->scratch.queue);
    array_free(allocator, &self->scratch.since);
    memory_free(allocator, self);
}

const replicate_bytes *send_worker_bytes(const send_worker *self) { return &self->scratch.bytes; }
