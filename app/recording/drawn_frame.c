/* The poses that a peer draws in one frame, and its notable events. */
#include "recording/drawn_frame.h"

#include "recording/digest.h"

#include <retick/draw.h>

#include <stdio.h>
#include <stdlib.h>

static int by_handle(const void *a, const void *b) {
    const rtk_entity left = ((const drawn_entity *)a)->entity, right = ((const drawn_entity *)b)->entity;
    return (left > right) - (left < right);
}

bool drawn_frame_collect(drawn_frame *self, rtk_peer *peer) {
    /* A dedicated server's own frame doesn't draw. */
    if (rtk_peer_settings(peer)->role == RTK_SERVER) rtk_draw(peer);
    self->entities.count = 0;
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it);) {
        const drawn_entity drawn = {it.entity, rtk_drawn_transform(peer, it.entity)};
        if (!array_push(&MEMORY_LIBC, &self->entities, drawn)) return false;
    }
    if (self->entities.count > 0) qsort(self->entities.items, self->entities.count, sizeof(drawn_entity), by_handle);
    self->hash = digest_bytes(0, self->entities.items, self->entities.count * sizeof(drawn_entity));
    return true;
}

bool drawn_frame_note(byte_writer *out, const rtk_event *event) {
    const char *what;
    switch (event->type) {
    case RTK_EVENT_ROLLBACK: what = "rolled back at "; break;
    case RTK_EVENT_RESYNC: what = "resynced: "; break;
    case RTK_EVENT_CONNECTED: what = "connected"; break;
    case RTK_EVENT_DISCONNECTED: what = "disconnected: "; break;
    case RTK_EVENT_PLAYER_JOINED: what = "joined"; break;
    case RTK_EVENT_PLAYER_LEFT: what = "left: "; break;
    case RTK_EVENT_PLAYER_AWAY: what = "is away"; break;
    case RTK_EVENT_INTERRUPTED: what = "was interrupted"; break;
    case RTK_EVENT_PLAYER_REJOINED:
    case RTK_EVENT_REJOINED: what = "rejoined"; break;
    default: return false;
    }
    char text[768];
    (void)snprintf(text, sizeof text, "client %u %s%s", event->client, what, event->text);
    write_u8(out, event->rollback ? NOTE_ROLLBACK : NOTE_OTHER);
    write_text(out, text);
    return true;
}
