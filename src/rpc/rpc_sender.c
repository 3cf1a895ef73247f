/* Gives one link its RPCs no faster than it can send them, and reports the backlog. */
#include "rpc/rpc_sender.h"

#include <math.h>
#include <stdio.h>

#include "rpc/rpc_parts.h"
#include "session/wire.h"

/* What clients may take of a link whose snapshots want all of it, and of one that is congested. */
static const double PAID_SHARE = 0.25, CONGESTED_SHARE = 0.6, PAID_GROWTH_A_SECOND = 0.03;
static const double WARNING_SECONDS = 1, STALE_SECONDS = 2, TRIM_SECONDS = 5;

enum {
    USUAL_PART_BYTES = 1024,
    PARTS_A_BURST = 8,
    /* A larger unreliable RPC waits in a lane, since the link sends its unreliable messages one after another. */
    PLAIN_UNRELIABLE_BYTES = 16 << 10,
    PART_HEAD_BYTES = 6,
    LAST_BYTES = 100 << 10
};

static bool keep_without_charge(void *user, queued_rpc *rpc, const rpc_lane *begun) {
    (void)begun;
    charges_note_sent(&((rpc_context *)user)->charges, rpc->charge);
    rpc->charge = 0;
    return true;
}

void rpc_sender_free(rpc_sender *self) {
    if (self->context) {
        rpc_queue_filter(&self->queue, keep_without_charge, self->context);
        rpc_queue_free(&self->queue, &self->context->world->allocator);
    }
    *self = (rpc_sender){0};
}

/* What the limit bounds: an RPC is stored whole until its last part leaves. */
static uint64_t stored_bytes(const rpc_sender *self) {
    return (uint64_t)self->outlook.backlog_bytes + self->given_bytes + self->queue.bytes;
}

static uint64_t backlog_bytes(const rpc_sender *self) {
    return stored_bytes(self) - rpc_queue_taken_bytes(&self->queue);
}

static double backlog_seconds(const rpc_sender *self) {
    const double now = self->context->now, rate = self->outlook.rate_bytes;
    return fmax(now - rpc_queue_oldest_time(&self->queue, now), rate > 0 ? self->outlook.unsent_bytes / rate : 0);
}

/* Once when the wait passes a second, again each time that it doubles, and when it is over. */
static void log_backlog(rpc_sender *self, rtk_client_id id) {
    const double seconds = backlog_seconds(self);
    const bool is_over = self->warned_seconds > 0 && self->queue.bytes == 0 && seconds < WARNING_SECONDS / 4;
    if (!is_over && seconds < fmax(WARNING_SECONDS, 2 * self->warned_seconds)) return;
    char receiver[32] = "the server";
    if (self->context->world->authority) (void)snprintf(receiver, sizeof receiver, "client %u", id);
    self->warned_seconds = is_over ? 0 : seconds;
    if (is_over)
        log_line(&self->context->world->logger, RTK_LOG_INFO, "the backlog of messages to %s has cleared", receiver);
    else
        log_line(&self->context->world->logger, RTK_LOG_WARNING,
                 "messages to %s are %.1f s behind, with a backlog of %.0f bytes; send less, %sor give large RPCs a "
                 "stream of their own",
                 receiver, seconds, (double)backlog_bytes(self),
                 self->context->world->authority ? "raise max_kbps, " : "");
}

/* What clients cause yields to snapshots, and keeps clear of the rate at which it made the path queue. */
static void refill_paid_room(rpc_sender *self, double elapsed) {
    const link_outlook *link = &self->outlook;
    self->paid_rate_bytes = fmin(self->paid_rate_bytes * (1 + PAID_GROWTH_A_SECOND * elapsed), UINT32_MAX);
    if (link->is_congested && self->queue.paid_bytes > 0) self->paid_rate_bytes = CONGESTED_SHARE * link->rate_bytes;
    double rate = self->paid_rate_bytes > 0 ? self->paid_rate_bytes : HUGE_VAL;
    if (link->payloads_are_short && link->rate_bytes > 0) rate = fmin(rate, PAID_SHARE * link->rate_bytes);
    const double earned = isfinite(rate) ? self->paid_room_bytes + rate * elapsed : HUGE_VAL;
    const double unfilled = fmax(rpc_crowd_bytes(self->context->def) / 2.0 - link->backlog_bytes, 0);
    self->paid_room_bytes = fmin(earned, fmin(link->burst_bytes, unfilled));
}

void rpc_sender_open(rpc_sender *self, rpc_context *context, peer_link *link) {
    self->context = context;
    self->link = link;
    self->frame_time = context->now;
}

void rpc_sender_begin_frame(rpc_sender *self, rpc_context *context, peer_link *link, rtk_client_id id) {
    const link_outlook before = self->outlook, outlook = link_statistics(link)->outlook;
    const double elapsed = self->context ? context->now - self->frame_time : 0;
    self->context = context;
    self->link = link;
    self->outlook = outlook;
    self->frame_time = context->now;
    self->given_bytes = 0;
    /* When spawns or effects keep the link full, RPCs still get half of what it sends. */
    self->room_bytes = fmax((double)outlook.burst_bytes - outlook.unsent_bytes,
                            fmin(self->room_bytes, 0) + (double)(outlook.sent_bytes - before.sent_bytes) / 2);
    refill_paid_room(self, elapsed);
    if (self->queue.paid_bytes <= rpc_crowd_bytes(context->def))
        self->crowded_flowing_seconds = self->crowded_quiet_seconds = 0;
    else
        *(outlook.is_quiet ? &self->crowded_quiet_seconds : &self->crowded_flowing_seconds) += elapsed;
    /* No client is slowed for the sake of one that has gone quiet. */
    if (outlook.is_quiet && !before.is_quiet) rpc_queue_filter(&self->queue, keep_without_charge, context);
    if (self->queue.busy > 0) {
        self->busy_time = context->now;
    } else if (context->now - self->busy_time > TRIM_SECONDS) {
        self->busy_time = context->now;
        self->paid_rate_bytes = 0;
        rpc_queue_trim(&self->queue, &context->world->allocator);
    }
    if (!outlook.presence) log_backlog(self, id);
}

static void forget_acknowledged(rpc_sender *self) {
    const uint64_t delivered = link_statistics(self->link)->reliable_delivered;
    uint32_t done = 0;
    while (done < self->batch_count && self->batches[done].last_message <= delivered) done++;
    self->batch_count -= done;
    memmove(self->batches, self->batches + done, self->batch_count * sizeof *self->batches);
}

static rtk_result give(rpc_sender *self, link_channel channel, rtk_client_id payer) {
    const uint32_t size = self->context->message->size;
    const rtk_result result = message_send(self->context->message, self->link, channel, &self->context->world->error);
    self->room_bytes -= size;
    self->passed_bytes += size;
    if (payer) self->paid_room_bytes -= size;
    if (channel == LINK_UNRELIABLE) return result;
    if (self->given_bytes == 0) forget_acknowledged(self);
    if (self->batch_count == 0 || (self->given_bytes == 0 && self->batch_count < RPC_SENDER_BATCHES))
        self->batches[self->batch_count++] = (rpc_batch){0};
    rpc_batch *batch = &self->batches[self->batch_count - 1];
    *batch = (rpc_batch){link_statistics(self->link)->reliable_queued, batch->bytes + size};
    self->given_bytes += size;
    return result;
}

uint32_t rpc_sender_other_backlog(rpc_sender *self) {
    if (!self->link) return 0;
    forget_acknowledged(self);
    uint32_t bytes = link_statistics(self->link)->backlog_bytes;
    for (uint32_t i = 0; i < self->batch_count; i++)
        bytes -= bytes < self->batches[i].bytes ? bytes : self->batches[i].bytes;
    return bytes;
}

bool rpc_sender_has_room(const rpc_sender *self) {
    return stored_bytes(self) + self->context->message->size <= self->context->def->max_backlog_bytes;
}

bool rpc_sender_was_overrun(const rpc_sender *self) {
    return self->crowded_flowing_seconds >= (double)self->context->def->timeout_seconds;
}

bool rpc_sender_is_crowded(const rpc_sender *self) {
    if (!self->context || self->queue.paid_bytes <= rpc_crowd_bytes(self->context->def)) return false;
    if (!self->outlook.is_quiet) return !rpc_sender_was_overrun(self);
    const rtk_peer_def *def = self->context->def;
    return self->crowded_quiet_seconds < (double)def->timeout_seconds + (double)def->rejoin_seconds;
}

static rtk_result refuse(rpc_sender *self, bool unreliable, rtk_result why) {
    rtk_error *error = &self->context->world->error;
    if (why == RTK_NO_MEMORY)
        (void)error_no_memory(error, "an RPC");
    else
        error_write(error, why, "the backlog of unacknowledged reliable data passed its limit of %u bytes",
                    self->context->def->max_backlog_bytes);
    if (!unreliable) link_close(self->link, error->message);
    return why;
}

rtk_result rpc_sender_send(rpc_sender *self, const rpc_label *label) {
    rpc_context *context = self->context;
    const uint32_t size = context->message->size;
    const bool unreliable = label->stream == RPC_UNRELIABLE_STREAM;
    if (context->message->failed) return refuse(self, unreliable, RTK_NO_MEMORY);
    /* It would be stale by the time that it could leave. */
    if (unreliable && self->outlook.presence & LINK_AWAY) return RTK_OK;
    if (unreliable && !label->payer && size <= PLAIN_UNRELIABLE_BYTES)
        return message_send(context->message, self->link, LINK_UNRELIABLE, &context->world->error);
    if (!rpc_sender_has_room(self)) return refuse(self, unreliable, RTK_LIMIT);
    if (!label->payer && !label->is_reply) self->own_bytes += size;
    if (self->queue.busy == 0 && size <= self->room_bytes && (!label->payer || size <= self->paid_room_bytes))
        return give(self, unreliable ? LINK_UNRELIABLE : LINK_RELIABLE, label->payer);

    const queued_rpc rpc = {context->now, size, label->payer, self->outlook.is_quiet ? 0 : label->charge};
    if (!rpc_queue_push(&self->queue, &context->world->allocator, unreliable ? label->payer : label->sender,
                        label->stream, &rpc, context->message->data))
        return refuse(self, unreliable, RTK_NO_MEMORY);
    charges_note_queued(&context->charges, rpc.charge);
    return RTK_OK;
}

/* Parts are always reliable. An unreliable RPC that has waited too long to begin is left out, as the link would. */
static void send_part(rpc_sender *self, rpc_lane *lane, uint32_t part_bytes) {
    rpc_context *context = self->context;
    const bool unreliable = lane->stream == RPC_UNRELIABLE_STREAM;
    rpc_part part = rpc_queue_peek(&self->queue, lane, part_bytes);
    const bool is_whole = part.is_first && part.is_last;
    if (unreliable && part.is_first && context->now - part.rpc.time > STALE_SECONDS) {
        part.size = 0;
        part.is_last = true;
    } else {
        writer_clear(context->message);
        if (!is_whole)
            rpc_part_write_head(part.number, part.is_last ? RPC_PART_LAST : RPC_PART_MORE,
                                message_begin(context->message, MESSAGE_RPC_PART));
        write_bytes(context->message, part.data, part.size);
        (void)give(self, unreliable && is_whole ? LINK_UNRELIABLE : LINK_RELIABLE, part.rpc.payer);
    }
    if (part.is_last) charges_note_sent(&context->charges, part.rpc.charge);
    rpc_queue_take(&self->queue, lane, &part);
}

void rpc_sender_flush(rpc_sender *self) {
    const double usual = fmax(USUAL_PART_BYTES, (double)self->outlook.burst_bytes / PARTS_A_BURST);
    while (self->room_bytes > 0) {
        const uint32_t part_bytes = (uint32_t)fmin(fmax(self->room_bytes, RPC_LEAST_PART_BYTES), usual);
        rpc_lane *lane = rpc_queue_next(&self->queue, part_bytes, self->paid_room_bytes <= 0);
        if (!lane) return;
        send_part(self, lane, part_bytes);
    }
}

void rpc_sender_flush_default_stream(rpc_sender *self) {
    for (rpc_lane *lane; (lane = rpc_queue_find(&self->queue, 0, 0));) send_part(self, lane, UINT32_MAX);
}

void rpc_sender_finish(rpc_sender *self) {
    self->room_bytes = self->paid_room_bytes = LAST_BYTES;
    rpc_sender_flush(self);
}

typedef struct discarding {
    rpc_sender *sender;
    rtk_client_id payer;
} discarding;

/* The context's message may be in use, so the receiver is told through a buffer of its own. */
static bool keep_anothers(void *user, queued_rpc *rpc, const rpc_lane *begun) {
    const discarding *self = user;
    if (rpc->payer != self->payer) return true;
    charges_note_sent(&self->sender->context->charges, rpc->charge);
    if (!begun) return false;
    uint8_t bytes[PART_HEAD_BYTES];
    byte_writer out = writer_on(bytes, sizeof bytes);
    write_u8(&out, MESSAGE_RPC_PART);
    rpc_part_write_head(begun->number, RPC_PART_ABANDONED, &out);
    rtk_error error;
    if (link_send(self->sender->link, LINK_RELIABLE, bytes, out.size, &error) != RTK_OK)
        link_close(self->sender->link, error.message);
    return false;
}

void rpc_sender_discard(rpc_sender *self, rtk_client_id payer) {
    rpc_queue_filter(&self->queue, keep_anothers, &(discarding){self, payer});
}

/* Effects, spawns and despawns go straight to the link, so they are what it has had from elsewhere. */
link_load rpc_sender_load(const rpc_sender *self) {
    const link_outlook *link = &self->outlook;
    const uint64_t all = link->sent_bytes + link->unsent_bytes + self->own_bytes;
    const uint32_t beyond_burst = link->unsent_bytes > link->burst_bytes ? link->unsent_bytes - link->burst_bytes : 0;
    return (link_load){.added_bytes = all > self->passed_bytes ? all - self->passed_bytes : 0,
                       .sent_bytes = link->sent_bytes,
                       .waiting_bytes = self->queue.bytes - self->queue.paid_bytes + beyond_burst};
}

void rpc_sender_report(const rpc_sender *self, rtk_client_stats *stats) {
    if (!self->context) return;
    stats->backlog_bytes = backlog_bytes(self);
    stats->backlog_ms = (float)(1000 * backlog_seconds(self));
}
