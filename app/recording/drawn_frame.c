/* What a peer draws in one frame, and tells of it. */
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
    self->storage.size = 0;
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it);)
        put_bytes(&self->storage, &(drawn_entity){it.entity, rtk_drawn_transform(peer, it.entity)},
                  sizeof(drawn_entity));
    self->count = self->storage.size / sizeof(drawn_entity);
    if (self->count > 0) qsort(self->storage.data, self->count, sizeof(drawn_entity), by_handle);
    self->seen = (const void *)self->storage.data;
    self->hash = digest_bytes(0, self->storage.data, self->storage.size);
    return !self->storage.failed;
}

bool drawn_frame_note(buffer *out, const rtk_event *event) {
    const char *what;
    switch (event->type) {
    case RTK_EVENT_ROLLBACK: what = "rolled back at "; break;
    case RTK_EVENT_RESYNC: what = "resynced: "; break;
    case RTK_EVENT_CONNECTED: what = "connected"; break;
    case RTK_EVENT_DISCONNECTED: what = "disconnected: "; break;
    case RTK_EVENT_PLAYER_JOINED: what = "joined"; break;
    case RTK_EVENT_PLAYER_LEFT: what = "left: "; break;
    default: return false;
    }
    char text[768];
    (void)snprintf(text, sizeof text, "client %u %s%s", event->client, what, event->text);
    put_fixed(out, event->rollback ? NOTE_ROLLBACK : NOTE_OTHER, 1);
    put_text(out, text);
    return true;
}
