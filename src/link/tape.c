/* The tape. An entry is a kind, a link's number and a blob. Only the same release reads it, so it has no version. */
#include "link/state.h"

enum {
    ENTRY_OPENED,
    ENTRY_CLOSED,
    ENTRY_RELIABLE,
    ENTRY_UNRELIABLE,
    ENTRY_PAYLOAD,
    ENTRY_STATS,
    ENTRY_DECISION,
    ENTRY_ACKED,
    ENTRY_PROSPECT
};

static byte_writer *write_entry(tape *self, uint32_t kind, const peer_link *link, const void *data, size_t size) {
    write_u8(&self->written, kind);
    write_varint(&self->written, link->tape_number);
    write_blob(&self->written, data, size);
    return &self->written;
}

static void write_stats(tape *self, peer_link *link) {
    write_entry(self, ENTRY_STATS, link, &link->stats, sizeof link->stats);
    memcpy(link->taped_stats, &link->stats, sizeof link->stats);
}

static void write_prospect(tape *self, peer_link *link) {
    const link_prospect prospect = link_foresee(link);
    if (memcmp(&prospect, &link->stand_in.taped, sizeof prospect) == 0) return;
    link->stand_in.taped = prospect;
    uint8_t bytes[2 * sizeof prospect];
    byte_writer out = writer_on(bytes, sizeof bytes);
    prospect_write(&prospect, &out);
    write_entry(self, ENTRY_PROSPECT, link, bytes, out.size);
}

static void on_opened(void *user, peer_link *link) {
    tape *self = user;
    if (link->owner->def.listens) link->tape_number = ++self->last_number;
    write_entry(self, ENTRY_OPENED, link, NULL, 0);
    self->inner.opened(self->inner.user, link);
}

static void on_closed(void *user, peer_link *link, const char *reason) {
    tape *self = user;
    write_stats(self, link);
    write_entry(self, ENTRY_CLOSED, link, reason, strlen(reason) + 1);
    self->inner.closed(self->inner.user, link, reason);
    link->tape_number = 0;
}

static void on_message(void *user, peer_link *link, link_channel channel, const uint8_t *data, uint32_t size) {
    tape *self = user;
    write_entry(self, channel == LINK_RELIABLE ? ENTRY_RELIABLE : ENTRY_UNRELIABLE, link, data, size);
    self->message = data;
    self->message_size = size;
    self->inner.message(self->inner.user, link, channel, data, size);
}

static bool on_payload(void *user, peer_link *link, const uint8_t *data, uint32_t size, double arrival_time) {
    tape *self = user;
    write_bytes(write_entry(self, ENTRY_PAYLOAD, link, data, size), &arrival_time, sizeof arrival_time);
    return self->inner.payload(self->inner.user, link, data, size, arrival_time);
}

/* Nothing that a dialler does depends on its acks. */
static void on_acked(void *user, peer_link *link, uint64_t sequence) {
    tape *self = user;
    if (link->owner->def.listens) {
        uint8_t bytes[5];
        byte_writer out = writer_on(bytes, sizeof bytes);
        write_varint(&out, departures_find(&link->sent, sequence)->payload_number);
        write_entry(self, ENTRY_ACKED, link, bytes, out.size);
    }
    self->inner.acked(self->inner.user, link, sequence);
}

void tape_start(endpoint *owner, const rtk_tape *def) {
    tape *self = &owner->tape;
    *self = (tape){.def = *def, .inner = owner->def.handlers, .written = writer_growing(&owner->allocator)};
    if (def->write) owner->def.handlers = (link_handlers){self, on_opened, on_closed, on_message, on_payload, on_acked};
}

void tape_end_frame(endpoint *owner) {
    tape *self = &owner->tape;
    if (!self->def.write) return;
    for (uint32_t i = 0; i < owner->link_count; i++) {
        peer_link *link = owner->links[i];
        if (!link->tape_number) continue;
        if (memcmp((const uint8_t *)&link->stats, link->taped_stats, sizeof link->stats) != 0) write_stats(self, link);
        write_prospect(self, link);
    }
    if (self->written.failed)
        self->def.write(self->def.user, NULL, 0);
    else if (self->written.size > 0)
        self->def.write(self->def.user, self->written.data, self->written.size);
    writer_clear(&self->written);
}

void link_conceal(peer_link *link, const uint8_t *secret, uint32_t size) {
    tape *self = &link->owner->tape;
    if (!self->def.write || self->written.failed || !secret) return;
    memset(self->written.data + self->written.size - self->message_size + (secret - self->message), '*', size);
}

void link_tape_decision(peer_link *link, void *decision, uint32_t size) {
    tape *self = &link->owner->tape;
    if (self->def.write) write_entry(self, ENTRY_DECISION, link, decision, size);
    byte_reader next = self->unplayed;
    if (read_u8(&next) != ENTRY_DECISION || read_varint(&next) != link->tape_number) return;
    const byte_reader taped = read_blob(&next);
    if (taped.data && taped.size == size) memcpy(decision, taped.data, size);
}

peer_link *tape_add_stand_in(endpoint *owner, uint32_t number) {
    peer_link *link = endpoint_add_link(owner, LINK_CLOSED);
    if (link) link->tape_number = number;
    return link;
}

static peer_link *find_link(const endpoint *owner, uint32_t number) {
    for (uint32_t i = 0; i < owner->link_count; i++)
        if (owner->links[i]->tape_number == number) return owner->links[i];
    return NULL;
}

/* A tape comes from a file, so its figures are held to what a link could have measured. */
static void play_stats(peer_link *link, byte_reader data) {
    link_stats stats;
    if (data.size != sizeof stats) return;
    memcpy(&stats, data.data, sizeof stats);
    const double figures[] = {stats.rtt_seconds, stats.jitter_seconds, stats.loss_in,
                              stats.loss_out,    stats.path_kbps,      stats.outlook.rate_bytes / 125};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (!(figures[i] >= 0 && figures[i] <= 1e9)) return;
    if (stats.reliable_delivered < link->stats.reliable_delivered || stats.reliable_delivered > stats.reliable_queued ||
        stats.reliable_queued > INT64_MAX)
        return;
    /* Another project may have queued more than the recorded one, and the count must not go back. */
    if (stats.reliable_queued < link->stats.reliable_queued) stats.reliable_queued = link->stats.reliable_queued;
    link->stats = stats;
}

/* Any number is safe, as a handler ignores one that it isn't waiting for. */
static void play_ack(const tape *self, peer_link *link, byte_reader data) {
    const uint32_t number = read_count(&data, UINT32_MAX);
    if (!data.failed && reader_left(&data) == 0) self->inner.acked(self->inner.user, link, number);
}

static void play_payload(tape *self, peer_link *link, byte_reader data) {
    double arrival_time;
    const uint8_t *stamp = read_bytes(&self->unplayed, sizeof arrival_time);
    if (!stamp) return;
    memcpy(&arrival_time, stamp, sizeof arrival_time);
    if (link && arrival_time > -1e12 && arrival_time < 1e12)
        (void)self->inner.payload(self->inner.user, link, data.data, data.size, arrival_time);
}

static void play_entry(endpoint *owner, uint8_t kind, uint32_t number, byte_reader data) {
    tape *self = &owner->tape;
    const link_handlers *to = &self->inner;
    peer_link *link = find_link(owner, number);
    if (!link && kind == ENTRY_OPENED && owner->def.listens) link = tape_add_stand_in(owner, number);
    if (kind == ENTRY_PAYLOAD) play_payload(self, link, data);
    if (!link) return;
    switch (kind) {
    case ENTRY_OPENED:
        if (!link->admitted) to->opened(to->user, link);
        link->admitted = true;
        break;
    case ENTRY_CLOSED:
        to->closed(to->user, link, data.size > 0 && !data.data[data.size - 1] ? (const char *)data.data : "");
        endpoint_remove_link(owner, link);
        break;
    case ENTRY_RELIABLE: to->message(to->user, link, LINK_RELIABLE, data.data, data.size); break;
    case ENTRY_UNRELIABLE: to->message(to->user, link, LINK_UNRELIABLE, data.data, data.size); break;
    case ENTRY_STATS: play_stats(link, data); break;
    case ENTRY_ACKED: play_ack(self, link, data); break;
    case ENTRY_PROSPECT: prospect_read(&link->stand_in.taped, data); break;
    default: break;
    }
}

void tape_play_frame(endpoint *owner) {
    tape *self = &owner->tape;
    uint32_t size = 0;
    const uint8_t *entries = self->def.read(self->def.user, &size);
    self->unplayed = reader_on(entries, entries ? size : 0);
    while (reader_left(&self->unplayed) > 0) {
        const uint8_t kind = read_u8(&self->unplayed);
        const uint32_t number = read_count(&self->unplayed, UINT32_MAX);
        const byte_reader data = read_blob(&self->unplayed);
        if (!self->unplayed.failed) play_entry(owner, kind, number, data);
    }
    for (uint32_t i = 0; i < owner->link_count; i++)
        self->refused_bytes += stand_in_begin_frame(&owner->links[i]->stand_in);
}
