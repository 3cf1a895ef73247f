/* Opens a data packet, checks the whole of it, and only then acts on its ack, frames and payload. */
#include <math.h>
#include <stdio.h>

#include "link/state.h"

#define CHALLENGE_SECONDS 0.1
/* How long an ack may wait for a payload to carry it. */
#define ACK_HOLD_SECONDS 0.05
#define SHORT_ACK_HOLD_SECONDS 0.02
#define MAX_AGE_SECONDS 60.0

enum { ARRIVALS_AN_ACK = 32, SMOOTHING_SAMPLES = 16 };

typedef struct opened_packet {
    uint64_t counter;
    const rtk_address *from;
    double age_seconds;
    uint8_t flags;
    byte_reader runs, payload, frames;
    uint64_t highest_acked, timed; /* The ack's delay is how long the other side held `timed`. */
    double delay_seconds;
} opened_packet;

static bool parse_ack(const peer_link *self, byte_reader *reader, opened_packet *packet) {
    if (self->stats.packets_out == 0) return false;
    const uint64_t last = self->sent.next - 1;
    const uint64_t back = (last - read_u16(reader)) & UINT16_MAX;
    const uint32_t delay = read_count(reader, UINT32_MAX);
    const uint32_t timed_back = delay & 1 ? read_count(reader, ARRIVALS_WINDOW) : 0;
    if (back + timed_back > last - self->owner->def.first_counter) return false;
    packet->highest_acked = last - back;
    packet->timed = packet->highest_acked - timed_back;
    packet->delay_seconds = (delay >> 1) * ACK_DELAY_UNIT_SECONDS;

    packet->runs = *reader;
    uint64_t covered = 0;
    for (bool more = true; more && !reader->failed;) {
        const uint32_t run = read_count(reader, 2 * ARRIVALS_WINDOW + 1);
        more = run & 1;
        covered += (run >> 1) + (more ? read_count(reader, ARRIVALS_WINDOW) : 0);
    }
    return !reader->failed && covered <= ARRIVALS_WINDOW &&
           covered <= packet->highest_acked + 1 - self->owner->def.first_counter;
}

/* False at the end of the frames, and for a malformed one, which also fails the reader. */
static bool next_frame(byte_reader *frames, frame_kind *kind, byte_reader *body) {
    if (reader_left(frames) == 0) return false;
    const uint32_t head = read_count(frames, RTK_MAX_DATAGRAM << 3);
    const uint32_t size = head >> 3;
    *kind = (frame_kind)(head & 7);
    *body = reader_on(read_bytes(frames, size), size);
    if (*kind == FRAME_STREAM && size <= STREAM_OFFSET_BYTES) frames->failed = true;
    if ((*kind == FRAME_CHALLENGE || *kind == FRAME_RESPONSE) && size != 8) frames->failed = true;
    return !frames->failed;
}

static bool parse_packet(const peer_link *self, byte_reader reader, opened_packet *packet) {
    packet->flags = read_u8(&reader);
    if (packet->flags > PACKET_KNOWN_FLAGS) return false;
    if (packet->flags & PACKET_HAS_ACK && !parse_ack(self, &reader, packet)) return false;
    const uint8_t *rest = reader.data + reader.at;
    uint32_t size = reader_left(&reader);
    if (packet->flags & PACKET_HAS_FRAMES) {
        if (size == 0) return false;
        uint32_t length = rest[--size];
        if (length >= 0x80 && size > 0) length = (length & 0x7f) << 8 | rest[--size];
        if (length > size) return false;
        size -= length;
        packet->frames = reader_on(rest + size, length);
    }
    packet->payload = reader_on(rest, size);
    byte_reader frames = packet->frames;
    byte_reader body;
    for (frame_kind kind; next_frame(&frames, &kind, &body);) continue;
    return !frames.failed && (size == 0 || packet->flags & PACKET_HAS_PAYLOAD);
}

/* Jitter is the mean difference between one round trip and the next, so a growing queue doesn't pass for it. */
static void sample_rtt(peer_link *self, const opened_packet *packet) {
    const departure *timed = departures_find(&self->sent, packet->timed);
    if (!timed) return;
    link_stats *stats = &self->stats;
    const double arrival_time = self->owner->time - packet->age_seconds;
    const double rtt = most(arrival_time - timed->time - packet->delay_seconds, 0);
    /* That was an absence, and says nothing of the path. */
    if (link_has_ticket(self) && rtt > self->owner->def.timeout_seconds) return;
    const double step = stats->rtt_samples > 0 ? fabs(rtt - self->last_rtt_seconds) : 0;
    const double weight = 1 / least((double)++stats->rtt_samples, SMOOTHING_SAMPLES);
    stats->rtt_seconds += (rtt - stats->rtt_seconds) * weight;
    stats->jitter_seconds += (step - stats->jitter_seconds) * weight;
    stats->rtt_sum_seconds += rtt;
    stats->jitter_sum_seconds += step;
    self->last_rtt_seconds = rtt;
    congestion_sample(&self->path, self->owner->time, timed->time, rtt, stats->jitter_seconds);
    stats->path_kbps = self->path.rate_bytes / 125;
}

static void acknowledge(peer_link *self, uint64_t counter) {
    departure *sent = departures_find(&self->sent, counter);
    if (!sent || sent->acked) return;
    sent->acked = true;
    congestion_acked(&self->path, sent->cost_bytes);
    if (sent->segment_count > 0) {
        stream_sender_acked(&self->reliable_out, sent);
        self->flowing_awake = self->owner->awake;
        self->stats.backlog_bytes = self->reliable_out.bytes.size;
        self->stats.reliable_delivered = self->reliable_out.delivered_count;
    }
    const link_handlers *handlers = &self->owner->def.handlers;
    if (sent->has_payload && handlers->acked && self->phase == LINK_OPEN)
        handlers->acked(handlers->user, self, counter);
}

/* The runs go from newest to oldest; the handler hears of them from oldest to newest. */
static void take_ack(peer_link *self, const opened_packet *packet) {
    ASSERT(packet->highest_acked < self->sent.next);
    uint64_t is_acked[ARRIVALS_WINDOW / 64] = {0};
    byte_reader runs = packet->runs;
    uint32_t covered = 0;
    for (bool more = true; more;) {
        const uint32_t run = (uint32_t)read_varint(&runs);
        for (uint32_t i = 0; i < run >> 1; i++, covered++) is_acked[covered / 64] |= (uint64_t)1 << covered % 64;
        more = run & 1;
        if (more) covered += (uint32_t)read_varint(&runs);
    }
    if (packet->highest_acked >= self->sent.heard) {
        self->sent.heard = packet->highest_acked + 1;
        self->acked_awake = self->owner->awake;
    }
    sample_rtt(self, packet);
    while (covered-- > 0)
        if (is_acked[covered / 64] >> covered % 64 & 1) acknowledge(self, packet->highest_acked - covered);
}

static void close_for_size(peer_link *self) {
    char reason[REASON_BYTES];
    if (self->admitted)
        (void)snprintf(reason, sizeof reason, "a message was over the limit of %u bytes",
                       self->owner->def.max_message_bytes);
    else
        (void)snprintf(reason, sizeof reason, "sent over %d bytes before being admitted", PROBATION_BYTES);
    link_close(self, reason);
}

static uint32_t message_limit(const peer_link *self) {
    const uint32_t limit = self->owner->def.max_message_bytes;
    return self->admitted ? limit : least_u32(limit, PROBATION_BYTES - self->probation_bytes);
}

/* False when the link is closed, or closes now because it has used up its probation. */
static bool may_deliver(peer_link *self, uint32_t size) {
    if (!self->admitted && size > PROBATION_BYTES - self->probation_bytes)
        close_for_size(self);
    else if (!self->admitted)
        self->probation_bytes += size;
    return self->phase == LINK_OPEN;
}

static void deliver(peer_link *self, link_channel channel, byte_reader message) {
    const link_handlers *handlers = &self->owner->def.handlers;
    const link_tap *tap = self->owner->def.tap;
    if (!may_deliver(self, message.size > 0 ? message.size : 1)) return;
    if (tap && channel == LINK_RELIABLE)
        tap->delivered(tap->user, self->session.receive_key, message.data, message.size);
    if (self->is_scout)
        rejoin_take_message(self, message);
    else if (handlers->message)
        handlers->message(handlers->user, self, channel, message.data, message.size);
}

static bool take_stream(peer_link *self, byte_reader frame) {
    const uint32_t ahead_bytes = self->admitted ? STREAM_WINDOW_BYTES : PROBATION_BYTES;
    if (!stream_receiver_store(&self->reliable_in, &self->owner->allocator, frame, ahead_bytes)) return false;
    while (self->phase == LINK_OPEN) {
        byte_reader message;
        const stream_read read = stream_receiver_next(&self->reliable_in, message_limit(self), &message);
        if (read == STREAM_WAITING) break;
        if (read == STREAM_TOO_LARGE)
            close_for_size(self);
        else
            deliver(self, LINK_RELIABLE, message);
    }
    return true;
}

static void take_close(peer_link *self, const opened_packet *packet, byte_reader frame) {
    char reason[REASON_BYTES];
    const uint32_t size = read_reason(frame, reason);
    /* The answer repeats the reason, since it may be the first close that the other side sees. */
    if (self->phase == LINK_OPEN && same_address(packet->from, &self->address))
        packet_send_frame(self, &self->address, FRAME_CLOSE, reason, size);
    link_abandon(self, reason);
}

static void take_response(peer_link *self, const opened_packet *packet, byte_reader frame) {
    if (!self->has_candidate || !same_address(packet->from, &self->candidate) || read_u64(&frame) != self->challenge)
        return;
    if (memcmp(&self->address, &self->candidate, MACHINE_BYTES) != 0) congestion_init(&self->path, self->owner->time);
    self->address = self->candidate;
    self->has_candidate = false;
}

static void take_report(peer_link *self, const opened_packet *packet, byte_reader frame) {
    const double loss = (double)read_u16(&frame) / UINT16_MAX;
    const uint64_t missed = read_varint(&frame);
    if (frame.failed || packet->counter < self->report_counter) return;
    self->report_counter = packet->counter + 1;
    self->stats.loss_out = loss;
    self->stats.packets_lost_out = missed < self->stats.packets_out ? missed : self->stats.packets_out;
}

/* A listener's acks ride on its next snapshot. A dialler's keep baselines young, so they wait only for an input
 * that is about to leave anyway. */
static void schedule_ack(peer_link *self, bool is_urgent) {
    const endpoint *owner = self->owner;
    const bool payload_is_near = owner->time - self->pace.payload_time < (owner->def.listens ? 2 : 1) * 0.025;
    double hold_seconds = payload_is_near ? SHORT_ACK_HOLD_SECONDS : 0;
    if (owner->def.listens && !is_urgent) hold_seconds = ACK_HOLD_SECONDS;
    if (++self->unacked_arrivals >= ARRIVALS_AN_ACK) hold_seconds = 0;
    self->ack_due_time = least(self->ack_due_time, owner->time + hold_seconds);
}

/* False when something in the packet couldn't be kept, so that it must come again. */
static bool take_frames(peer_link *self, const opened_packet *packet) {
    endpoint *owner = self->owner;
    byte_reader frames = packet->frames;
    byte_reader body;
    byte_reader message;
    bool kept = true;
    for (frame_kind kind; next_frame(&frames, &kind, &body);) {
        if (self->phase != LINK_OPEN && kind != FRAME_CLOSE) continue;
        if (kind >= FRAME_STREAM && kind <= FRAME_FRAGMENT) {
            self->busy_awake = owner->awake;
            if (kind != FRAME_MESSAGE) schedule_ack(self, kind == FRAME_STREAM);
        }
        switch (kind) {
        case FRAME_PADDING: break;
        case FRAME_STREAM: kept &= take_stream(self, body); break;
        case FRAME_MESSAGE:
            if (body.size <= owner->def.max_message_bytes) deliver(self, LINK_UNRELIABLE, body);
            break;
        case FRAME_FRAGMENT:
            if (unreliable_assemble(&self->unreliable_in, &owner->allocator, body, message_limit(self), &message))
                deliver(self, LINK_UNRELIABLE, message);
            break;
        case FRAME_CLOSE: take_close(self, packet, body); break;
        case FRAME_CHALLENGE:
            self->response = read_u64(&body);
            self->owes_response = true;
            break;
        case FRAME_RESPONSE: take_response(self, packet, body); break;
        case FRAME_REPORT: take_report(self, packet, body); break;
        }
    }
    return kept;
}

static bool take_payload(peer_link *self, const opened_packet *packet) {
    if (!(packet->flags & PACKET_HAS_PAYLOAD)) return true;
    const endpoint *owner = self->owner;
    const link_handlers *handlers = &owner->def.handlers;
    schedule_ack(self, false);
    return may_deliver(self, packet->payload.size) && !self->is_scout && handlers->payload &&
           handlers->payload(handlers->user, self, packet->payload.data, packet->payload.size,
                             owner->outbox.caller_time - packet->age_seconds);
}

/* Anyone on the path can resend a packet from elsewhere. Only the client can answer a challenge sent there. */
static void challenge(peer_link *self, const rtk_address *address) {
    endpoint *owner = self->owner;
    if (self->has_candidate && owner->time < self->challenge_time) return;
    if (!self->has_candidate || !same_address(address, &self->candidate)) {
        self->has_candidate = true;
        self->candidate = *address;
        endpoint_random(owner, &self->challenge, sizeof self->challenge);
    }
    self->challenge_time = owner->time + CHALLENGE_SECONDS;
    uint8_t bytes[8];
    byte_writer writer = writer_on(bytes, sizeof bytes);
    write_u64(&writer, self->challenge);
    packet_send_frame(self, address, FRAME_CHALLENGE, bytes, sizeof bytes);
}

static bool open_packet(peer_link *self, const rtk_datagram *datagram, opened_packet *packet) {
    const uint8_t *data = datagram->data;
    const double age_seconds = (double)datagram->age_seconds;
    *packet = (opened_packet){.counter = counter_unwrap((uint64_t)data[3] << 8 | data[2], 16, self->received.next),
                              .from = &datagram->address,
                              .age_seconds = age_seconds > 0 ? least(age_seconds, MAX_AGE_SECONDS) : 0};
    const uint32_t sealed_size = datagram->size - PACKET_HEADER_BYTES;
    uint8_t *plain = self->owner->plain;
    return arrivals_is_new(&self->received, packet->counter) &&
           cipher_open(self->session.receive_key, packet->counter, data, PACKET_HEADER_BYTES,
                       data + PACKET_HEADER_BYTES, sealed_size, plain) &&
           parse_packet(self, reader_on(plain, sealed_size - CIPHER_TAG_BYTES), packet);
}

bool packet_receive(peer_link *self, const rtk_datagram *datagram) {
    opened_packet packet;
    if (self->phase == LINK_DIALLING || self->phase == LINK_CLOSED || !open_packet(self, datagram, &packet))
        return false;
    const endpoint *owner = self->owner;
    const bool is_newest = packet.counter >= self->received.next;
    arrivals_note(&self->received, packet.counter, owner->time - packet.age_seconds, &self->stats);
    self->stats.bytes_in += datagram->size + LINK_IP_UDP_HEADER_BYTES;
    self->heard_awake = owner->awake;
    if (self->phase == LINK_WELCOMED) listen_confirm(self);

    if (packet.flags & PACKET_HAS_ACK) take_ack(self, &packet);
    const bool kept = take_frames(self, &packet);
    if (take_payload(self, &packet) && kept) {
        arrivals_accept(&self->received, packet.counter);
        self->received.has_news = true;
    }
    if (is_newest && owner->def.listens && self->phase == LINK_OPEN && !same_address(packet.from, &self->address))
        challenge(self, packet.from);
    return true;
}
