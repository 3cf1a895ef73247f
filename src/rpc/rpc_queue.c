/* The RPCs that wait for room on one link. */
#include "rpc/rpc_queue.h"

#include <math.h>

static queued_rpc rpc_at(const rpc_lane *lane, uint32_t at) {
    queued_rpc rpc;
    memcpy(&rpc, spool_front(&lane->rpcs) + at, sizeof rpc);
    return rpc;
}

static uint32_t stored_bytes(const queued_rpc *rpc) { return (uint32_t)sizeof *rpc + rpc->size; }

void rpc_queue_free(rpc_queue *self, const rtk_allocator *allocator) {
    for (uint32_t i = 0; i < self->lanes.count; i++) memory_free(allocator, self->lanes.items[i].rpcs.data);
    array_free(allocator, &self->lanes);
    *self = (rpc_queue){0};
}

void rpc_queue_trim(rpc_queue *self, const rtk_allocator *allocator) {
    for (uint32_t i = self->busy; i < self->lanes.count; i++) spool_trim(&self->lanes.items[i].rpcs, allocator);
}

rpc_lane *rpc_queue_find(const rpc_queue *self, rtk_client_id sender, uint32_t stream) {
    for (uint32_t i = 0; i < self->busy; i++)
        if (self->lanes.items[i].sender == sender && self->lanes.items[i].stream == stream)
            return &self->lanes.items[i];
    return NULL;
}

/* An empty lane after the busy ones, or null. */
static rpc_lane *spare_lane(rpc_queue *self, const rtk_allocator *allocator, rtk_client_id sender, uint32_t stream) {
    if (self->busy == self->lanes.count && !array_push(allocator, &self->lanes, (rpc_lane){0})) return NULL;
    rpc_lane *lane = &self->lanes.items[self->busy];
    *lane = (rpc_lane){.sender = sender, .stream = stream, .rpcs = lane->rpcs, .turn = self->clock};
    return lane;
}

static void retire_if_empty(rpc_queue *self, rpc_lane *lane) {
    if (lane->rpcs.size > 0) return;
    const rpc_lane empty = *lane;
    *lane = self->lanes.items[--self->busy];
    self->lanes.items[self->busy] = empty;
    if (self->busy > 0) return;
    self->next_number = 0;
    self->clock = 0;
}

static void append(rpc_queue *self, rpc_lane *lane, const queued_rpc *rpc, const void *data) {
    uint8_t *end = spool_front(&lane->rpcs) + lane->rpcs.size;
    memcpy(end, rpc, sizeof *rpc);
    memcpy(end + sizeof *rpc, data, rpc->size);
    lane->rpcs.size += stored_bytes(rpc);
    lane->unpaid += rpc->payer == 0;
    self->bytes += rpc->size;
    self->paid_bytes += rpc->payer ? rpc->size : 0;
}

static void note_removal(rpc_queue *self, rpc_lane *lane, const queued_rpc *rpc) {
    lane->unpaid -= rpc->payer == 0;
    self->bytes -= rpc->size;
    self->paid_bytes -= rpc->payer ? rpc->size : 0;
}

bool rpc_queue_push(rpc_queue *self, const rtk_allocator *allocator, rtk_client_id sender, uint32_t stream,
                    const queued_rpc *rpc, const void *data) {
    rpc_lane *lane = rpc_queue_find(self, sender, stream);
    if (!lane) lane = spare_lane(self, allocator, sender, stream);
    if (!lane || !spool_reserve(&lane->rpcs, allocator, (size_t)lane->rpcs.size + stored_bytes(rpc))) return false;
    self->busy += lane->rpcs.size == 0;
    append(self, lane, rpc, data);
    return true;
}

/* The lane that would finish its part first goes first, so a small RPC doesn't wait for a round of large ones. */
rpc_lane *rpc_queue_next(const rpc_queue *self, uint32_t part_bytes, bool unpaid_only) {
    rpc_lane *next = NULL;
    double earliest = HUGE_VAL;
    for (uint32_t i = 0; i < self->busy; i++) {
        rpc_lane *lane = &self->lanes.items[i];
        if (unpaid_only && lane->unpaid == 0) continue;
        /* A lane that has been passed over can't save up more than one turn. */
        lane->turn = fmax(lane->turn, self->clock - part_bytes);
        const double finish = lane->turn + fmin(rpc_at(lane, 0).size - lane->taken_bytes, part_bytes);
        if (finish >= earliest) continue;
        earliest = finish;
        next = lane;
    }
    return next;
}

rpc_part rpc_queue_peek(const rpc_queue *self, const rpc_lane *lane, uint32_t part_bytes) {
    const queued_rpc rpc = rpc_at(lane, 0);
    const uint32_t left = rpc.size - lane->taken_bytes;
    return (rpc_part){.rpc = rpc,
                      .data = spool_front(&lane->rpcs) + sizeof rpc + lane->taken_bytes,
                      .size = left < part_bytes ? left : part_bytes,
                      .number = lane->taken_bytes ? lane->number : self->next_number,
                      .is_first = lane->taken_bytes == 0,
                      .is_last = left <= part_bytes};
}

/* A client's lanes split one share, so that it gains nothing by using many streams. */
static uint32_t sharing_lanes(const rpc_queue *self, const rpc_lane *lane) {
    if (lane->sender == 0) return 1;
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->busy; i++) count += self->lanes.items[i].sender == lane->sender;
    return count;
}

void rpc_queue_take(rpc_queue *self, rpc_lane *lane, const rpc_part *part) {
    self->clock = fmax(self->clock + (double)part->size / self->busy, lane->turn);
    lane->turn += (double)part->size * sharing_lanes(self, lane);
    if (!part->is_last) {
        if (part->is_first) lane->number = self->next_number++;
        lane->taken_bytes += part->size;
        return;
    }
    lane->taken_bytes = 0;
    note_removal(self, lane, &part->rpc);
    spool_consume(&lane->rpcs, stored_bytes(&part->rpc));
    retire_if_empty(self, lane);
}

uint32_t rpc_queue_taken_bytes(const rpc_queue *self) {
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < self->busy; i++) bytes += self->lanes.items[i].taken_bytes;
    return bytes;
}

double rpc_queue_oldest_time(const rpc_queue *self, double now) {
    for (uint32_t i = 0; i < self->busy; i++) now = fmin(now, rpc_at(&self->lanes.items[i], 0).time);
    return now;
}

static void filter_lane(rpc_queue *self, rpc_lane *lane, rpc_filter *keep, void *user) {
    uint8_t *front = spool_front(&lane->rpcs);
    uint32_t kept = 0;
    for (uint32_t at = 0; at < lane->rpcs.size;) {
        queued_rpc rpc = rpc_at(lane, at);
        if (keep(user, &rpc, at == 0 && lane->taken_bytes ? lane : NULL)) {
            if (kept < at) memmove(front + kept, front + at, stored_bytes(&rpc));
            memcpy(front + kept, &rpc, sizeof rpc);
            kept += stored_bytes(&rpc);
        } else {
            if (at == 0) lane->taken_bytes = 0;
            note_removal(self, lane, &rpc);
        }
        at += stored_bytes(&rpc);
    }
    lane->rpcs.size = kept;
    retire_if_empty(self, lane);
}

void rpc_queue_filter(rpc_queue *self, rpc_filter *keep, void *user) {
    for (uint32_t i = self->busy; i-- > 0;) filter_lane(self, &self->lanes.items[i], keep, user);
}

static uint32_t bytes_paid_by(const rpc_lane *lane, rtk_client_id payer, uint32_t *stored) {
    uint32_t bytes = *stored = 0;
    for (uint32_t at = 0; at < lane->rpcs.size;) {
        const queued_rpc rpc = rpc_at(lane, at);
        if (rpc.payer == payer) {
            bytes += rpc.size;
            *stored += stored_bytes(&rpc);
        }
        at += stored_bytes(&rpc);
    }
    return bytes;
}

/* Misra and Gries's summary, by weight: a payer with more than a small share of the bytes is never evicted. */
enum { TALLIES = 16 };
typedef struct tallies {
    rtk_client_id payers[TALLIES];
    uint32_t bytes[TALLIES];
} tallies;

static void add_to_tally(tallies *self, const queued_rpc *rpc) {
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < TALLIES && self->payers[chosen] != rpc->payer; i++)
        if (self->payers[i] == rpc->payer || self->bytes[i] < self->bytes[chosen]) chosen = i;
    if (self->payers[chosen] == rpc->payer) {
        self->bytes[chosen] += rpc->size;
        return;
    }
    const uint32_t common = self->bytes[chosen] < rpc->size ? self->bytes[chosen] : rpc->size;
    for (uint32_t i = 0; i < TALLIES; i++) self->bytes[i] -= common;
    if (rpc->size == common) return;
    self->payers[chosen] = rpc->payer;
    self->bytes[chosen] = rpc->size - common;
}

rtk_client_id rpc_queue_largest_payer(const rpc_queue *self) {
    tallies found = {0};
    for (const rpc_lane *lane = self->lanes.items; self->busy && lane < self->lanes.items + self->busy; lane++) {
        for (uint32_t at = 0; at < lane->rpcs.size;) {
            const queued_rpc rpc = rpc_at(lane, at);
            at += stored_bytes(&rpc);
            if (rpc.payer) add_to_tally(&found, &rpc);
        }
    }
    uint32_t largest = 0;
    for (uint32_t i = 0; i < TALLIES; i++)
        if (found.bytes[i] > found.bytes[largest]) largest = i;
    return found.payers[largest];
}

uint32_t rpc_queue_bytes_paid_by(const rpc_queue *self, rtk_client_id payer) {
    uint32_t bytes = 0, stored;
    for (uint32_t i = 0; i < self->busy; i++) bytes += bytes_paid_by(&self->lanes.items[i], payer, &stored);
    return bytes;
}

static bool is_anothers(void *user, queued_rpc *rpc, const rpc_lane *begun) {
    (void)begun;
    return rpc->payer != *(const rtk_client_id *)user;
}

/* The new lane's stream is one that no RPC has, so that it doesn't mix with the payer's relays. */
static void set_lane_aside(rpc_queue *self, const rtk_allocator *allocator, uint32_t index, rtk_client_id payer,
                           uint32_t least_bytes) {
    uint32_t stored;
    const uint32_t bytes = bytes_paid_by(&self->lanes.items[index], payer, &stored);
    rpc_lane *to = bytes > least_bytes ? spare_lane(self, allocator, payer, UINT32_MAX) : NULL;
    if (!to || !spool_reserve(&to->rpcs, allocator, stored)) return;
    rpc_lane *from = &self->lanes.items[index];
    if (rpc_at(from, 0).payer == payer) {
        to->taken_bytes = from->taken_bytes;
        to->number = from->number;
    }
    for (uint32_t at = 0; at < from->rpcs.size;) {
        const queued_rpc rpc = rpc_at(from, at);
        if (rpc.payer == payer) append(self, to, &rpc, spool_front(&from->rpcs) + at + sizeof rpc);
        at += stored_bytes(&rpc);
    }
    self->busy++;
    filter_lane(self, from, is_anothers, &payer);
}

void rpc_queue_set_aside(rpc_queue *self, const rtk_allocator *allocator, rtk_client_id payer, uint32_t bytes) {
    for (uint32_t i = self->busy; i-- > 0;)
        if (self->lanes.items[i].sender == 0) set_lane_aside(self, allocator, i, payer, bytes);
}
