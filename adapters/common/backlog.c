/* Datagrams that wait for a connection. */
#include "common/backlog.h"

#include <string.h>

#define STALE_SECONDS 0.1

void backlog_push(datagram_backlog *self, double seconds, const uint8_t *data, size_t size) {
    if (size > RTK_MAX_DATAGRAM) return;
    if (self->count == BACKLOG_DATAGRAMS) backlog_pop(self);
    waiting_datagram *item = &self->items[(self->first + self->count++) % BACKLOG_DATAGRAMS];
    item->since_seconds = seconds;
    item->size = (uint32_t)size;
    if (size > 0) memcpy(item->data, data, size);
}

const waiting_datagram *backlog_peek(const datagram_backlog *self) {
    return self->count > 0 ? &self->items[self->first] : NULL;
}

/* Starting over when empty keeps a healthy connection within the first few items, and so in the cache. */
void backlog_pop(datagram_backlog *self) {
    self->first = --self->count > 0 ? (self->first + 1) % BACKLOG_DATAGRAMS : 0;
}

void backlog_drop_stale(datagram_backlog *self, double seconds) {
    while (self->count > 0 && seconds - self->items[self->first].since_seconds > STALE_SECONDS) backlog_pop(self);
}
