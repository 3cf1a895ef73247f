/* Several transports as one. The last byte of an address says which of them it belongs to. */
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "link/transport.h"

enum { PART_AT = sizeof(rtk_address) - 1, SEND_BATCH = 128 };

typedef struct combination {
    rtk_transport transport;
    rtk_allocator allocator;
    rtk_transport *parts[RTK_MAX_COMBINED], *held[RTK_MAX_COMBINED];
    uint32_t count, turn;
} combination;

/* The parts take turns, so a flood on one can't starve the others. */
static uint32_t receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    combination *self = user;
    for (uint32_t asked = 0; asked < self->count; asked++) {
        self->turn = (self->turn + 1) % self->count;
        const rtk_transport *part = self->parts[self->turn];
        const uint32_t count = part->receive(part->self, now, datagrams, capacity);
        for (uint32_t i = 0; i < count; i++) datagrams[i].address.bytes[PART_AT] = (uint8_t)self->turn;
        if (count > 0) return count;
    }
    return 0;
}

static void send(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    const combination *self = user;
    for (uint32_t index = 0; index < self->count; index++) {
        const rtk_transport *part = self->parts[index];
        rtk_datagram batch[SEND_BATCH];
        for (uint32_t at = 0; at < count;) {
            uint32_t used = 0;
            for (; at < count && used < SEND_BATCH; at++) {
                if (datagrams[at].address.bytes[PART_AT] != index) continue;
                batch[used] = datagrams[at];
                batch[used++].address.bytes[PART_AT] = 0;
            }
            if (used > 0) part->send(part->self, now, batch, used);
        }
    }
}

static rtk_result resolve(void *user, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                          rtk_error *error) {
    const rtk_transport *first = ((combination *)user)->parts[0];
    return first->resolve(first->self, host, port, addresses, count, error);
}

static void describe(void *user, const rtk_address *address, char *text, size_t capacity) {
    const combination *self = user;
    const rtk_transport *part = self->parts[address->bytes[PART_AT] % self->count];
    rtk_address inner = *address;
    inner.bytes[PART_AT] = 0;
    if (transport_whole(part).describe)
        part->describe(part->self, &inner, text, capacity);
    else
        (void)snprintf(text, capacity, "an unnamed address");
}

static void destroy(void *user) {
    const combination *self = user;
    const rtk_allocator allocator = self->allocator;
    for (uint32_t i = 0; i < self->count; i++) transport_release(self->held[i]);
    memory_free(&allocator, user);
}

rtk_result rtk_transport_combine(rtk_transport *const *parts, uint32_t count, const rtk_allocator *allocator,
                                 rtk_transport **combined, rtk_error *error) {
    if (!combined) return error_set(error, RTK_INVALID, "rtk_transport_combine needs a place for the result");
    *combined = NULL;
    if (!parts || count == 0 || count > RTK_MAX_COMBINED)
        return error_set(error, RTK_INVALID, "can't combine %u transports; give 1 to %d", parts ? count : 0,
                         RTK_MAX_COMBINED);
    for (uint32_t i = 0; i < count; i++) {
        if (!transport_is_usable(parts[i]))
            return error_set(error, RTK_INVALID, "transport %u is missing, or lacks its size, send or receive", i);
        if (parts[i]->send == send)
            return error_set(error, RTK_INVALID, "transport %u is itself combined; list its parts instead", i);
    }
    const rtk_allocator chosen = memory_allocator(allocator);
    combination *self = memory_new(&chosen, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the combined transport");
    self->transport = (rtk_transport){sizeof(rtk_transport),
                                      self,
                                      receive,
                                      send,
                                      transport_whole(parts[0]).resolve ? resolve : NULL,
                                      describe,
                                      destroy,
                                      0};
    self->allocator = chosen;
    self->count = count;
    for (uint32_t i = 0; i < count; i++) {
        self->parts[i] = parts[i];
        self->held[i] = transport_hold(parts[i]);
    }
    *combined = &self->transport;
    return RTK_OK;
}
