/* Builds and seals data packets, in place in the outbox, and decides when one is due. */
#include "link/state.h"

#define KEEP_ALIVE_SECONDS 0.25
#define CHORE_SECONDS 0.25
#define FAREWELL_SECONDS 0.1
#define IDLE_SECONDS 5.0
#define QUIET_SECONDS 1.0
/* Stands in for the round trip until there is a sample. */
#define UNKNOWN_RTT_SECONDS 0.2

enum {
    FAREWELLS = 10,
    CHORES_A_REPORT = 2,
    PACKETS_A_FLUSH = 96,
    /* A budget sets aside a packet's cost and a usual ack for each this many bytes. */
    USUAL_PACKET_BYTES = 800,
    USUAL_ACK_BYTES = 12,
    LEAST_MESSAGE_ROOM = 16,
    MAX_PADDING_BYTES = 24,
    LEAST_PADDED_BYTES = 900
};

/* `body` is the outbox's space: the payload, then the frames. */
typedef struct draft {
    uint8_t *body;
    uint32_t payload_size, frames_size, ack_size;
    uint32_t room; /* For the payload, the ack, the frames and their length. */
    departure record;
    uint8_t ack[ACK_MAX_BYTES];
} draft;

static double rtt_seconds(const peer_link *self) {
    return self->stats.rtt_samples > 0 ? self->stats.rtt_seconds : UNKNOWN_RTT_SECONDS;
}

static uint64_t unheard_packets(const peer_link *self) { return self->sent.next - self->sent.heard; }

static bool messages_wait(const peer_link *self) {
    return self->unreliable_out.queue.size > 0 || stream_sender_is_ready(&self->reliable_out);
}

/* False when the cap leaves no room for `size` bytes. */
static bool begin_draft(peer_link *self, draft *packet, uint8_t *body, uint32_t size) {
    pace_advance(&self->pace, self->owner->time, self->path.rate_bytes);
    const uint32_t room = pace_cap_room(&self->pace);
    if (room < PACKET_COST + size) return false;
    packet->body = body;
    packet->payload_size = packet->frames_size = packet->ack_size = 0;
    packet->room = least_u32(room - PACKET_COST, PACKET_BODY_BYTES);
    packet->record = (departure){.time = self->owner->time};
    return true;
}

static void add_ack(peer_link *self, draft *packet) {
    if (!arrivals_wants_ack(&self->received, packet->record.time)) return;
    packet->ack_size =
        arrivals_write_ack(&self->received, packet->record.time, packet->ack, packet->room - packet->payload_size);
    if (self->received.has_news) return;
    self->ack_due_time = NEVER;
    self->unacked_arrivals = 0;
}

static void write_control_frames(peer_link *self, byte_writer *frames) {
    if (self->owes_response && writer_room(frames) >= FRAME_HEAD_BYTES + 8) {
        write_frame_head(frames, FRAME_RESPONSE, 8);
        write_u64(frames, self->response);
        self->owes_response = false;
    }
    uint8_t bytes[12];
    if (!self->owes_report || writer_room(frames) < FRAME_HEAD_BYTES + sizeof bytes) return;
    byte_writer report = writer_on(bytes, sizeof bytes);
    write_u16(&report, (uint32_t)(self->stats.loss_in * UINT16_MAX + 0.5));
    write_varint(&report, arrivals_settled_missed(&self->received, &self->stats));
    write_frame_head(frames, FRAME_REPORT, report.size);
    write_bytes(frames, bytes, report.size);
    self->owes_report = false;
}

/* The channels take turns to go first, so that neither starves the other. An unreliable piece can't be cut to fit,
 * so on its turn the reliable stream also waits while the cap's room builds up for it. */
static void write_messages(peer_link *self, byte_writer *frames, departure *record, bool cap_is_tight) {
    const uint32_t start = frames->size;
    if (self->reliable_went_last) {
        unreliable_write(&self->unreliable_out, frames, record->time);
        if (frames->size == start && self->unreliable_out.queue.size > 0 && cap_is_tight) return;
    }
    const bool unreliable_went_first = frames->size > start;
    stream_sender_write(&self->reliable_out, &self->owner->allocator, frames, self->sent.next, record);
    unreliable_write(&self->unreliable_out, frames, record->time);
    if (frames->size == start) return;
    self->reliable_went_last = !unreliable_went_first && record->segment_count > 0;
    pace_note_messages(&self->pace);
}

static void add_frames(peer_link *self, draft *packet) {
    const uint32_t used = packet->payload_size + packet->ack_size + FRAMES_LENGTH_BYTES;
    if (used >= packet->room) return;
    byte_writer frames = writer_on(packet->body + packet->payload_size, packet->room - used);
    write_control_frames(self, &frames);
    /* A refused payload withholds its packet's ack, and may be refused until a message has come. So what was lost is
     * sent again without one. */
    const bool goes_alone = packet->record.has_payload && self->reliable_out.lost_count > 0;
    const uint32_t allowed = messages_wait(self) && !goes_alone ? pace_message_room(&self->pace) : 0;
    if (allowed > PACKET_COST + used + frames.size) {
        frames.capacity = least_u32(frames.capacity, allowed - PACKET_COST - used);
        write_messages(self, &frames, &packet->record, allowed < PACKET_COST + PACKET_BODY_BYTES);
    }
    packet->frames_size = frames.size;
}

/* The kernel sends a run of equal datagrams to one address at a fraction of the cost, which is worth a few bytes. */
static uint32_t padding_for(const peer_link *self, const draft *packet, uint32_t body_size) {
    const uint32_t size = PACKET_OVERHEAD + body_size, previous = self->last_size;
    if (size < LEAST_PADDED_BYTES) return 0;
    const endpoint *owner = self->owner;
    const bool follows = owner->is_shared ? self->parcel.datagrams.count > 0 : owner->outbox.last_link == self;
    const bool is_close =
        previous > size && previous - size <= MAX_PADDING_BYTES && previous - PACKET_OVERHEAD <= packet->room;
    return follows && is_close ? previous - size : 0;
}

/* Adds the frames' length, which is read from the end, and any padding. Returns how long the frames are with both. */
static uint32_t finish_frames(const peer_link *self, draft *packet) {
    uint32_t size = packet->frames_size;
    size += size == 0 ? 0 : size < 0x80 ? 1U : 2U;
    size += padding_for(self, packet, packet->ack_size + packet->payload_size + size);
    if (size == 0) return 0;
    uint8_t *frames = packet->body + packet->payload_size;
    memset(frames + packet->frames_size, FRAME_PADDING, size - packet->frames_size);
    if (size <= 0x80) {
        frames[size - 1] = (uint8_t)(size - 1);
    } else {
        frames[size - 1] = (uint8_t)((size - 2) >> 8 | 0x80);
        frames[size - 2] = (uint8_t)(size - 2);
    }
    return size;
}

static uint64_t take_counter(peer_link *self, const departure *record) {
    if (unheard_packets(self) >= UNHEARD_LIMIT) link_close(self, "too many packets went unacknowledged");
    const double keep_seconds = rtt_seconds(self) + 4 * self->stats.jitter_seconds + 0.25;
    return departures_add(&self->sent, &self->owner->allocator, record, keep_seconds);
}

static void commit(peer_link *self, const rtk_address *address, uint64_t counter, const uint8_t *data, uint32_t size) {
    self->last_size = (uint16_t)size;
    if (self->owner->is_shared) {
        parcel_commit(&self->parcel, counter, data, size);
        return;
    }
    const link_tap *tap = self->owner->def.tap;
    if (tap) tap->sealed(tap->user, self->session.send_key, counter);
    outbox_commit(&self->owner->outbox, self, address, data, size);
}

static uint64_t seal(peer_link *self, draft *packet, const rtk_address *address) {
    const uint32_t frames_size = finish_frames(self, packet);
    const uint32_t text_size = 1 + packet->ack_size + packet->payload_size + frames_size;
    const uint32_t size = PACKET_HEADER_BYTES + text_size + CIPHER_TAG_BYTES;
    const uint32_t cost = size + LINK_IP_UDP_HEADER_BYTES;
    packet->record.cost_bytes = (uint16_t)cost;
    const uint64_t counter = take_counter(self, &packet->record);

    uint8_t *text = packet->body - packet->ack_size - 1;
    uint8_t *header = text - PACKET_HEADER_BYTES;
    header[0] = (uint8_t)(self->id >> 8);
    header[1] = (uint8_t)self->id;
    header[2] = (uint8_t)counter;
    header[3] = (uint8_t)(counter >> 8);
    text[0] = (uint8_t)((packet->ack_size > 0 ? PACKET_HAS_ACK : 0) | (frames_size > 0 ? PACKET_HAS_FRAMES : 0) |
                        (packet->record.has_payload ? PACKET_HAS_PAYLOAD : 0));
    memcpy(text + 1, packet->ack, packet->ack_size);
    cipher_seal(self->session.send_key, counter, header, PACKET_HEADER_BYTES, text, text_size);
    commit(self, address, counter, header, size);

    const uint32_t payload_cost = packet->record.has_payload ? cost - packet->frames_size : 0;
    pace_spend(&self->pace, payload_cost, cost - payload_cost);
    self->stats.packets_out++;
    self->stats.bytes_out += cost;
    if (self->phase == LINK_OPEN) self->keep_alive_time = packet->record.time + KEEP_ALIVE_SECONDS;
    return counter;
}

static uint32_t budget_by(const peer_link *self, pace *pacer, bool messages_are_waiting) {
    if (self->phase != LINK_OPEN || unheard_packets(self) >= UNHEARD_PAUSE) return 0;
    pace_advance(pacer, self->owner->time, self->path.rate_bytes);
    const uint32_t room = pace_payload_room(pacer, messages_are_waiting);
    const uint32_t headers = (room / USUAL_PACKET_BYTES + 1) * (PACKET_COST + USUAL_ACK_BYTES);
    return room > headers ? room - headers : 0;
}

uint32_t link_payload_budget(peer_link *self) {
    if (tape_plays(&self->owner->tape)) return stand_in_payload_budget(&self->stand_in);
    return budget_by(self, &self->pace, messages_wait(self));
}

link_prospect link_foresee(const peer_link *self) {
    link_prospect prospect = {.unreliable_bytes = self->unreliable_out.queue.size};
    if (!self->owner->def.listens) return prospect;
    pace pacer = self->pace;
    prospect.budget_bytes[0] = budget_by(self, &pacer, false);
    prospect.budget_bytes[1] = budget_by(self, &pacer, true);
    prospect.cap_room_bytes = pace_cap_room(&pacer);
    prospect.next_payload = self->stand_in.left.next_payload;
    prospect.payload_bytes = self->stand_in.left.payload_bytes;
    prospect.messages_wait = messages_wait(self);
    prospect.stream_has_room = stream_sender_has_room(&self->reliable_out);
    return prospect;
}

bool link_has_news(const peer_link *self) { return self->ack_due_time < NEVER || messages_wait(self); }

byte_writer link_begin_packet(peer_link *self) {
    endpoint *owner = self->owner;
    uint8_t *space = owner->is_shared ? parcel_space(&self->parcel, &owner->allocator) : outbox_space(&owner->outbox);
    return space ? writer_on(space, LINK_MAX_PAYLOAD) : (byte_writer){.failed = true};
}

uint64_t link_end_packet(peer_link *self, const byte_writer *payload) {
    const tape *reel = &self->owner->tape;
    if (tape_plays(reel)) return stand_in_end_packet(&self->stand_in, payload);
    const uint32_t number = reel->def.write ? self->stand_in.left.next_payload++ : 0;
    draft packet;
    if (self->phase != LINK_OPEN || payload->failed || !begin_draft(self, &packet, payload->data, payload->size))
        return LINK_NOT_SENT;
    packet.payload_size = payload->size;
    packet.record.has_payload = true;
    packet.record.payload_number = number;
    if (reel->def.write) self->stand_in.left.payload_bytes += payload->size;
    add_ack(self, &packet);
    if (self->owes_response || self->owes_report || messages_wait(self)) add_frames(self, &packet);
    return seal(self, &packet, &self->address);
}

void packet_send_frame(peer_link *self, const rtk_address *address, frame_kind kind, const void *data, uint32_t size) {
    draft packet;
    if (!begin_draft(self, &packet, outbox_space(&self->owner->outbox), FRAME_HEAD_BYTES + size + FRAMES_LENGTH_BYTES))
        return;
    byte_writer frames = writer_on(packet.body, packet.room);
    write_frame_head(&frames, kind, size);
    write_bytes(&frames, data, size);
    packet.frames_size = frames.size;
    seal(self, &packet, address);
}

/* False when there was nothing to send, or no room to send it. */
static bool send_without_payload(peer_link *self) {
    const double now = self->owner->time;
    const bool is_due = now >= self->ack_due_time || now >= self->keep_alive_time || self->owes_response;
    if (!is_due && (!messages_wait(self) || unheard_packets(self) >= UNHEARD_PAUSE)) return false;
    draft packet;
    if (!begin_draft(self, &packet, outbox_space(&self->owner->outbox), LEAST_MESSAGE_ROOM)) return false;
    if (is_due) add_ack(self, &packet);
    add_frames(self, &packet);
    if (!is_due && packet.frames_size == 0) return false;
    if (!is_due) {
        /* The ack takes what the messages left. */
        const uint32_t room = packet.room;
        packet.room -= packet.frames_size + FRAMES_LENGTH_BYTES;
        add_ack(self, &packet);
        packet.room = room;
    }
    seal(self, &packet, &self->address);
    return true;
}

static void find_losses(peer_link *self) {
    const endpoint *owner = self->owner;
    const double expected_seconds = rtt_seconds(self) + 3 * self->stats.jitter_seconds;
    const double quiet_seconds = owner->awake - self->acked_awake;
    if (quiet_seconds > 2 * expected_seconds + 1) stream_sender_slow_down(&self->reliable_out);
    const double silent_seconds = most(1.25 * expected_seconds + 0.08, least(quiet_seconds / 4, 1));
    stream_sender_find_losses(&self->reliable_out, self->sent.heard, owner->time - expected_seconds - 0.02,
                              owner->time - silent_seconds);
}

static void do_chores(peer_link *self) {
    const endpoint *owner = self->owner;
    self->chore_time = owner->time + CHORE_SECONDS;
    const bool had_loss = self->stats.loss_in > 0;
    arrivals_settle(&self->received, &self->stats);
    if (had_loss && (++self->chores % CHORES_A_REPORT == 0 || self->stats.loss_in <= 0)) self->owes_report = true;
    if (owner->awake - self->busy_awake < IDLE_SECONDS) return;
    self->busy_awake = owner->awake;
    spool_trim(&self->reliable_out.bytes, &owner->allocator);
    spool_trim(&self->reliable_in.bytes, &owner->allocator);
    spool_trim(&self->unreliable_out.queue, &owner->allocator);
    unreliable_receiver_clear(&self->unreliable_in, &owner->allocator);
}

static void send_messages(peer_link *self) {
    for (unsigned i = 0; i < PACKETS_A_FLUSH; i++)
        if (!send_without_payload(self)) return;
}

/* Messages that were queued before the close get one chance, ahead of it. */
static void say_farewell(peer_link *self) {
    if (self->owner->time < self->keep_alive_time) return;
    self->keep_alive_time = self->owner->time + FAREWELL_SECONDS;
    if (self->farewells == 0) send_messages(self);
    packet_send_frame(self, &self->address, FRAME_CLOSE, self->reason, (uint32_t)strlen(self->reason));
    if (++self->farewells >= FAREWELLS) link_abandon(self, "");
}

void packet_flush(peer_link *self) {
    if (self->phase == LINK_CLOSING) say_farewell(self);
    if (self->phase != LINK_OPEN || link_is_mute(self)) return;
    if (self->owner->time >= self->chore_time) do_chores(self);
    if (self->reliable_out.flying_bytes > 0) find_losses(self);
    send_messages(self);
}

void link_update_outlook(peer_link *self) {
    const endpoint *owner = self->owner;
    const stream_sender *stream = &self->reliable_out;
    if (stream->bytes.size == 0) self->flowing_awake = owner->awake;
    const double rate = pace_rate_bytes(&self->pace, self->path.rate_bytes);
    const double flight = most((double)stream->flying_limit_bytes - stream->flying_bytes, PACKET_BODY_BYTES);
    const double burst = least(flight, PACKETS_A_FLUSH * PACKET_BODY_BYTES);
    const uint32_t unsent = stream_sender_uncut_bytes(stream) + self->unreliable_out.queue.size;
    self->stats.outlook =
        (link_outlook){.rate_bytes = rate,
                       .sent_bytes = self->message_bytes - unsent,
                       .unsent_bytes = unsent,
                       .backlog_bytes = stream->bytes.size,
                       .burst_bytes = (uint32_t)(rate > 0 ? least(burst, pace_message_burst_bytes(rate)) : burst),
                       .payloads_are_short = pace_payloads_are_short(&self->pace, owner->time),
                       .presence = link_presence(self),
                       .is_congested = self->path.queued,
                       .is_quiet = owner->awake - self->flowing_awake > QUIET_SECONDS + rtt_seconds(self)};
}
