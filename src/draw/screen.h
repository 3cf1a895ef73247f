/* What the game has been told is on screen, and the events that bring that up to date. */
#ifndef DRAW_SCREEN_H
#define DRAW_SCREEN_H

#include "draw/display.h"
#include "retick/screen.h"

/* What was last told of the entity in one slot. */
typedef struct screen_entry {
    rtk_entity handle; /* Null when nothing has been added. */
    const entity *parent;
    uint64_t user_data;
    uint32_t placings;
    uint32_t last_event; /* Its index in the poll that told of it last. */
    bool is_shown;
    bool was_still; /* Its transform was taken when nothing could move it any more. */
    rtk_transform transform;
} screen_entry;

/* The events are the difference between two pictures, so nothing that happens between two polls shows in them, and
 * there is no queue to overflow. All zero until the first poll. */
typedef struct screen_tracker {
    ARRAY(screen_entry) entries; /* By the entity's index. */
    ARRAY(rtk_screen_event) events;
    ARRAY(uint32_t) unsettled; /* Scratch: the indexes whose transforms this poll has to work out. */
    uint64_t polled_age;
} screen_tracker;

/* Fills `events`. False when memory ran out; what it then leaves out comes with a later poll. */
bool screen_poll(screen_tracker *self, const display *shown);
/* An entity may be gone, and its slot used again, before the next poll. */
void screen_note_user_data(screen_tracker *self, const entity *subject);
void screen_free(screen_tracker *self, const rtk_allocator *allocator);

#endif
