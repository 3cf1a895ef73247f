/* Holds datagrams until they are due, and gives them out in the order of their arrival. */
#ifndef SIM_DELAY_QUEUE_H
#define SIM_DELAY_QUEUE_H

#include "base/memory.h"
#include "retick/transport.h"

typedef struct delayed_datagram {
    struct delayed_datagram *next; /* In a list of spare or lent ones. */
    rtk_address address;
    uint32_t size;
    uint8_t data[RTK_MAX_DATAGRAM + 1]; /* One byte more keeps an oversized datagram oversized. */
} delayed_datagram;

typedef struct delay_entry {
    double time;
    uint64_t order;
    delayed_datagram *datagram;
} delay_entry;

/* All zero is an empty queue. */
typedef struct delay_queue {
    ARRAY(delay_entry) heap;
    ARRAY(delayed_datagram *) blocks;
    delayed_datagram *spare, *lent;
    uint32_t pooled;
    uint64_t next_order;
} delay_queue;

void delay_queue_free(delay_queue *self, const rtk_allocator *allocator);
/* Returns the stored copy, or null when the queue is full or memory has run out: the datagram is then lost. */
delayed_datagram *delay_queue_push(delay_queue *self, const rtk_allocator *allocator, const rtk_datagram *datagram,
                                   double due_time);
/* Works as a transport's `receive` does. */
uint32_t delay_queue_take(delay_queue *self, double now, rtk_datagram *datagrams, uint32_t capacity);

#endif
