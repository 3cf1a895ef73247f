/* The events that wait for the game to poll them. Each is stored as the event, any rollback, its entities, its data
 * and its text. */
#include "message/events.h"

_Static_assert(sizeof(rtk_event) % 8 == 0 && sizeof(rtk_rollback) % 8 == 0, "what follows them must stay aligned");

event_queue events_make(const rtk_allocator *allocator, uint32_t max_count, uint32_t max_bytes) {
    return (event_queue){queue_on(allocator), writer_growing(allocator), max_count, max_bytes, 0};
}

bool events_reserve(event_queue *self) {
    enum { RESERVED_BYTES = 16384 };
    const bool reserved =
        write_space(&self->waiting.bytes, RESERVED_BYTES) && write_space(&self->polled, RESERVED_BYTES);
    queue_clear(&self->waiting);
    return reserved;
}

void events_free(event_queue *self) {
    writer_free(&self->waiting.bytes);
    writer_free(&self->polled);
}

/* `halves` is how many halves of the limits it may fill. */
static bool push(event_queue *self, const rtk_event *event, uint64_t halves) {
    const char *text = event->text ? event->text : "";
    const size_t text_size = strlen(text) + 1, entities_size = event->entity_count * sizeof(rtk_entity);
    const size_t rollback_size = event->rollback ? sizeof *event->rollback : 0;
    const size_t size = sizeof *event + rollback_size + entities_size + event->data_size + text_size;
    const bool fits = self->waiting.count < halves * self->max_count / 2 &&
                      queue_size(&self->waiting) + size <= halves * self->max_bytes / 2;
    uint8_t *item = fits ? queue_push(&self->waiting, size) : NULL;
    if (!item) {
        self->lost++;
        return false;
    }
    byte_writer out = writer_on(item, size);
    write_bytes(&out, event, sizeof *event);
    write_bytes(&out, event->rollback, rollback_size);
    write_bytes(&out, event->entities, entities_size);
    write_bytes(&out, event->data, event->data_size);
    write_bytes(&out, text, text_size);
    return true;
}

/* Joins, leaves and the like have room of their own, so that a flood of other events can't hide one. */
bool events_push(event_queue *self, const rtk_event *event) {
    return push(self, event, event->type < RTK_EVENT_RPC || event->type == RTK_EVENT_SCENE_LOADED ? 4 : 2);
}

bool events_push_from(event_queue *self, const rtk_event *event, event_use *sender, uint32_t sender_count) {
    const uint32_t before = queue_size(&self->waiting), shares = 2 * sender_count;
    const bool is_modest = sender->count < self->max_count / shares &&
                           (uint64_t)sender->bytes + event->data_size < self->max_bytes / shares;
    if (!push(self, event, is_modest ? 3 : 2)) return false;
    sender->count++;
    sender->bytes += queue_size(&self->waiting) - before;
    return true;
}

bool events_poll(event_queue *self, rtk_event *event) {
    if (self->waiting.count == 0) return false;
    const byte_reader item = queue_front(&self->waiting);
    writer_clear(&self->polled);
    write_bytes(&self->polled, item.data, item.size);
    /* Out of memory: the event stays for the next poll. */
    if (self->polled.failed) return false;
    queue_pop(&self->waiting);

    byte_reader in = reader_on(self->polled.data, self->polled.size);
    memcpy(event, self->polled.data, sizeof *event);
    (void)read_bytes(&in, sizeof *event);
    if (event->rollback) event->rollback = (const void *)read_bytes(&in, sizeof *event->rollback);
    event->entities = (const void *)read_bytes(&in, event->entity_count * sizeof(rtk_entity));
    event->data = read_bytes(&in, event->data_size);
    event->text = (const char *)read_bytes(&in, reader_left(&in));
    return true;
}

uint32_t events_next_data_size(const event_queue *self) {
    uint32_t size;
    memcpy(&size, queue_front(&self->waiting).data + offsetof(rtk_event, data_size), sizeof size);
    return size;
}

rtk_entity *events_polled_entities(event_queue *self) { return (void *)(self->polled.data + sizeof(rtk_event)); }
