/* The latest things that happened to players: joins, leaves, chat and the like. */
#ifndef APP_MONITOR_JOURNAL_H
#define APP_MONITOR_JOURNAL_H

#include <retick/event.h>

#include <jansson.h>

enum { JOURNAL_ENTRIES = 32 };

typedef struct journal {
    struct journal_entry {
        double seconds;
        const char *kind;
        rtk_client_id client;
        char text[600];
    } entries[JOURNAL_ENTRIES];
    uint64_t total; /* Ever added. */
} journal;

/* `kind` must outlive the journal. */
void journal_add(journal *self, double seconds, const char *kind, rtk_client_id client, const char *text);
/* Adds the event if it is of a type that the journal keeps. */
void journal_add_event(journal *self, double seconds, const rtk_event *event);
/* Newest first. */
json_t *journal_list(const journal *self);

#endif
