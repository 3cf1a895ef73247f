/* The latest things that happened to players: joins, leaves, chat and the like. */
#include "monitor/journal.h"

#include "report.h"
#include "text.h"

void journal_add(journal *self, double seconds, const char *kind, rtk_client_id client, const char *text) {
    struct journal_entry *entry = &self->entries[self->total++ % JOURNAL_ENTRIES];
    *entry = (struct journal_entry){.seconds = seconds, .kind = kind, .client = client};
    (void)snprintf(entry->text, sizeof entry->text, "%s", text);
}

void journal_add_event(journal *self, double seconds, const rtk_event *event) {
    static const char *const KINDS[] = {
        [RTK_EVENT_CONNECTED] = "connected",       [RTK_EVENT_DISCONNECTED] = "disconnected",
        [RTK_EVENT_PLAYER_JOINED] = "joined",      [RTK_EVENT_PLAYER_LEFT] = "left",
        [RTK_EVENT_SCENE_LOADED] = "scene loaded", [RTK_EVENT_RESYNC] = "resync",
        [RTK_EVENT_SET_SHRUNK] = "predicts less",  [RTK_EVENT_VIOLATION] = "violation",
    };
    if ((size_t)event->type < COUNT_OF(KINDS) && KINDS[event->type])
        journal_add(self, seconds, KINDS[event->type], event->client, event->text);
}

json_t *journal_list(const journal *self) {
    json_t *list = json_array();
    for (uint64_t age = 1; age <= self->total && age <= JOURNAL_ENTRIES; age++) {
        const struct journal_entry *entry = &self->entries[(self->total - age) % JOURNAL_ENTRIES];
        report_append(&list, json_pack("{sf ss so so}", "seconds", entry->seconds, "kind", entry->kind, "client",
                                       report_count(entry->client), "text", report_text(entry->text)));
    }
    return list;
}
