/* Holds datagrams until they are due. */
#include "sim/delay_queue.h"

#include <string.h>

enum { FIRST_DATAGRAMS = 32, MAX_DATAGRAMS = 65536 };

void delay_queue_free(delay_queue *self, const rtk_allocator *allocator) {
    for (uint32_t i = 0; i < self->blocks.count; i++) memory_free(allocator, self->blocks.items[i]);
    array_free(allocator, &self->blocks);
    array_free(allocator, &self->heap);
}

/* The pool doubles, so a steady flow soon stops allocating. */
static bool grow_pool(delay_queue *self, const rtk_allocator *allocator) {
    const uint32_t count = self->pooled > 0 ? self->pooled : FIRST_DATAGRAMS;
    if (self->pooled >= MAX_DATAGRAMS || !array_reserve(allocator, &self->heap, self->pooled + count)) return false;
    if (!array_reserve(allocator, &self->blocks, (size_t)self->blocks.count + 1)) return false;
    delayed_datagram *block = memory_new(allocator, count, sizeof *block);
    if (!block) return false;
    self->blocks.items[self->blocks.count++] = block;
    for (uint32_t i = 0; i + 1 < count; i++) block[i].next = &block[i + 1];
    self->spare = block;
    self->pooled += count;
    return true;
}

static bool is_before(const delay_entry *a, const delay_entry *b) {
    return a->time < b->time || (a->time == b->time && a->order < b->order);
}

delayed_datagram *delay_queue_push(delay_queue *self, const rtk_allocator *allocator, const rtk_datagram *datagram,
                                   double due_time) {
    if (!self->spare && !grow_pool(self, allocator)) return NULL;
    delayed_datagram *copy = self->spare;
    self->spare = copy->next;
    copy->address = datagram->address;
    copy->size = datagram->size < sizeof copy->data ? datagram->size : sizeof copy->data;
    if (copy->size > 0) memcpy(copy->data, datagram->data, copy->size);

    const delay_entry entry = {due_time, self->next_order++, copy};
    delay_entry *heap = self->heap.items;
    uint32_t at = self->heap.count++;
    for (; at > 0 && is_before(&entry, &heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
    return copy;
}

static void remove_first(delay_queue *self) {
    delay_entry *heap = self->heap.items;
    const delay_entry last = heap[--self->heap.count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < self->heap.count; at = child, child = 2 * at + 1) {
        if (child + 1 < self->heap.count && is_before(&heap[child + 1], &heap[child])) child++;
        if (!is_before(&heap[child], &last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
}

uint32_t delay_queue_take(delay_queue *self, double now, rtk_datagram *datagrams, uint32_t capacity) {
    while (self->lent) {
        delayed_datagram *returned = self->lent;
        self->lent = returned->next;
        returned->next = self->spare;
        self->spare = returned;
    }
    uint32_t count = 0;
    while (count < capacity && self->heap.count > 0 && self->heap.items[0].time <= now) {
        delayed_datagram *due = self->heap.items[0].datagram;
        datagrams[count++] =
            (rtk_datagram){due->address, due->data, due->size, (float)(now - self->heap.items[0].time)};
        due->next = self->lent;
        self->lent = due;
        remove_first(self);
    }
    return count;
}
