/* What the game has been told is on screen, and the events that bring that up to date. */
#include "draw/screen.h"

#include "base/vector.h"
#include "world/state.h"

enum { MOVING_ROSTERS = 1 << ROSTER_RECENT | 1 << ROSTER_FOLLOWING | 1 << ROSTER_FADING };
/* An entity's own two, and the adding of each ancestor. */
enum { MOST_EVENTS_AT_ONCE = MAX_HIERARCHY_DEPTH + 3 };

/* A client's copy of a scene's entity only stands in until the server speaks of it. */
static bool is_present(const entity *subject) { return subject->life == LIFE_PRESENT; }

static bool is_told_of(const screen_entry *entry, const entity *subject) {
    return entry->handle == subject->handle && entry->placings == subject->placings;
}

static bool may_come_back(const entity *subject) { return subject->life == LIFE_ABSENT; }

static bool is_still(const display *shown, const entity *subject) {
    if (shown->players.strength > 0 && record_body_type(subject->state) == RTK_BODY_DYNAMIC) return false;
    for (; subject; subject = subject->parent)
        if (subject->rosters & MOVING_ROSTERS || entity_display(subject)->anchor || !is_present(subject)) return false;
    return true;
}

static bool make_room(screen_tracker *self, const rtk_world *world) {
    return array_reserve(&world->allocator, &self->events, (size_t)self->events.count + MOST_EVENTS_AT_ONCE);
}

static void tell(screen_tracker *self, rtk_screen_event_type type, screen_entry *entry) {
    ASSERT(self->events.count < self->events.capacity);
    entry->last_event = self->events.count;
    self->events.items[self->events.count++] = (rtk_screen_event){
        .type = type, .transform = entry->transform, .entity = entry->handle, .user_data = entry->user_data};
}

static void hide(screen_tracker *self, screen_entry *entry) {
    if (entry->is_shown) tell(self, RTK_SCREEN_HIDDEN, entry);
    entry->is_shown = entry->was_still = false;
}

static void tell_if_gone(screen_tracker *self, screen_entry *entry, const entity *subject) {
    const bool is_same = is_told_of(entry, subject);
    if (!entry->handle || (is_same && is_present(subject))) return;
    hide(self, entry);
    if (is_same && may_come_back(subject)) return;
    tell(self, RTK_SCREEN_REMOVED, entry);
    *entry = (screen_entry){0};
}

/* NOLINTNEXTLINE(misc-no-recursion): up the hierarchy, at most MAX_HIERARCHY_DEPTH deep. */
static void add(screen_tracker *self, const display *shown, const entity *subject, int depth) {
    screen_entry *entry = &self->entries.items[subject->index];
    if (entry->handle || !is_present(subject)) return;
    if (subject->parent && depth < MAX_HIERARCHY_DEPTH) add(self, shown, subject->parent, depth + 1);
    *entry = (screen_entry){.handle = subject->handle,
                            .user_data = subject->user_data,
                            .placings = subject->placings,
                            .transform = display_transform(shown, subject)};
    tell(self, RTK_SCREEN_ADDED, entry);
}

static bool transform_equal(const rtk_transform *a, const rtk_transform *b) {
    return vec3_equal(a->position, b->position) && quat_equal(a->rotation, b->rotation) &&
           vec3_equal(a->scale, b->scale);
}

static void tell_of_present(screen_tracker *self, const display *shown, const entity *subject) {
    screen_entry *entry = &self->entries.items[subject->index];
    add(self, shown, subject, 0);
    if (display_shows(shown, subject)) {
        const rtk_transform now = display_transform(shown, subject);
        const bool is_news = !entry->is_shown || !transform_equal(&now, &entry->transform);
        entry->transform = now;
        if (is_news) tell(self, entry->is_shown ? RTK_SCREEN_MOVED : RTK_SCREEN_SHOWN, entry);
        entry->is_shown = true;
    } else {
        hide(self, entry);
    }
    entry->parent = subject->parent;
    entry->was_still = is_still(shown, subject);
}

bool screen_poll(screen_tracker *self, const display *shown) {
    const rtk_world *world = shown->world;
    self->events.count = self->unsettled.count = 0;
    if (!array_extend(&world->allocator, &self->entries, world->entities.count) ||
        !array_reserve(&world->allocator, &self->unsettled, world->entities.count))
        return false;
    /* A move stays in the rosters for as long as the history, so after a longer gap they may have missed one. */
    const bool is_stale = world->age - self->polled_age > world->history_ticks / 4;
    FOR_EACH_ENTITY (subject, world->entities) {
        screen_entry *entry = &self->entries.items[subject->index];
        if (!make_room(self, world)) return false;
        tell_if_gone(self, entry, subject);
        if (is_present(subject) &&
            (is_stale || !entry->was_still || entry->parent != subject->parent || !is_still(shown, subject)))
            self->unsettled.items[self->unsettled.count++] = subject->index;
    }
    for (uint32_t i = 0; i < self->unsettled.count; i++) {
        if (!make_room(self, world)) return false;
        tell_of_present(self, shown, world->entities.items[self->unsettled.items[i]]);
    }
    self->polled_age = world->age;
    return true;
}

void screen_note_user_data(screen_tracker *self, const entity *subject) {
    screen_entry *entry = subject->index < self->entries.count ? &self->entries.items[subject->index] : NULL;
    if (!entry || !is_told_of(entry, subject)) return;
    entry->user_data = subject->user_data;
    /* The game sets it on reading RTK_SCREEN_ADDED, and needs it in the RTK_SCREEN_SHOWN that is already listed. */
    rtk_screen_event *listed = entry->last_event < self->events.count ? &self->events.items[entry->last_event] : NULL;
    if (listed && listed->entity == subject->handle) listed->user_data = subject->user_data;
}

void screen_free(screen_tracker *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->entries);
    array_free(allocator, &self->events);
    array_free(allocator, &self->unsettled);
}
