/* The events that wait for the game to poll them. */
#ifndef MESSAGE_EVENTS_H
#define MESSAGE_EVENTS_H

#include "base/queue.h"
#include "retick/event.h"

typedef struct event_queue {
    byte_queue waiting;
    byte_writer polled; /* What the last event points into, safe from later pushes. */
    uint32_t max_count, max_bytes;
    uint64_t lost;
} event_queue;

/* What one client has added since the queue was last empty. */
typedef struct event_use {
    uint32_t count, bytes;
} event_use;

event_queue events_make(const rtk_allocator *allocator, uint32_t max_count, uint32_t max_bytes);
/* Sets room aside, so that the game hears of a lost link even when memory has run out. */
bool events_reserve(event_queue *self);
void events_free(event_queue *self);
/* Copies the event and all that it points to. False, and counted, when a limit is passed or memory runs out. */
bool events_push(event_queue *self, const rtk_event *event);
/* The same for a client's RPC. One that has added little still finds room when others have filled the queue. */
bool events_push_from(event_queue *self, const rtk_event *event, event_use *sender, uint32_t sender_count);
bool events_poll(event_queue *self, rtk_event *event);
/* Of the oldest event, in a queue that isn't empty. */
uint32_t events_next_data_size(const event_queue *self);
/* Those of the RPC that was polled last. */
rtk_entity *events_polled_entities(event_queue *self);

#endif
