/* Runs the checkers on every node, and tells the caller what they find. */
#include "sim/checks.h"

#include <inttypes.h>
#include <stdio.h>

#include "sim/check_world.h"

typedef enum breach {
    BREACH_NONCE,
    BREACH_MESSAGE,
    BREACH_VALUE,
    BREACH_REFUSAL,
    BREACH_FINITE,
    BREACH_INDEX,
    BREACH_WORK,
    BREACH_MEMORY
} breach;

/* Holds a block's size, and keeps the block aligned. */
enum { BLOCK_HEADER_BYTES = 16 };

void checks_init(checks *self, const rtk_sim_def *def, const rtk_allocator *allocator, const double *now) {
    *self = (checks){.def = def, .allocator = allocator, .now = now};
    self->streams.allocator = self->values.blocks.allocator = allocator;
}

void checks_free(checks *self) {
    streams_free(&self->streams);
    values_clear(&self->values);
}

/* A breach tends to recur in every frame, so each kind is told once. */
static void judge(const node_checks *self, breach kind, rtk_result result, const rtk_error *error) {
    checks *all = self->owner;
    if (result == RTK_OK || all->told >> kind & 1) return;
    all->told |= 1U << kind;
    char text[sizeof error->message + 32];
    (void)snprintf(text, sizeof text, "at %.3f s, %s", *all->now, error->message);
    all->def->violation(all->def->user, self->node, text);
}

static void on_sealed(void *user, const uint8_t *key, uint64_t nonce) {
    const node_checks *self = user;
    rtk_error error;
    judge(self, BREACH_NONCE, streams_sealed(&self->owner->streams, key, nonce, &error), &error);
}

static void on_queued(void *user, const uint8_t *key, const void *data, uint32_t size) {
    const node_checks *self = user;
    rtk_error error;
    judge(self, BREACH_MESSAGE, streams_queued(&self->owner->streams, key, data, size, &error), &error);
}

static void on_delivered(void *user, const uint8_t *key, const void *data, uint32_t size) {
    const node_checks *self = user;
    rtk_error error;
    judge(self, BREACH_MESSAGE, streams_delivered(&self->owner->streams, key, data, size, &error), &error);
}

static void on_ended(void *user, const uint8_t *key) { streams_ended(&((node_checks *)user)->owner->streams, key); }

static void on_captured(void *user, const rtk_peer *peer) {
    const node_checks *self = user;
    rtk_error error;
    judge(self, BREACH_VALUE, values_captured(&self->owner->values, peer, &error), &error);
}

static void on_decoded(void *user, const rtk_peer *peer, const predicted_set *set) {
    const node_checks *self = user;
    rtk_error error;
    judge(self, BREACH_VALUE, values_decoded(&self->owner->values, peer, set, &error), &error);
}

static void *counting_resize(void *user, void *block, size_t size) {
    node_checks *self = user;
    uint8_t *header = block ? (uint8_t *)block - BLOCK_HEADER_BYTES : NULL;
    size_t old_size = 0;
    if (header) memcpy(&old_size, header, sizeof old_size);
    if (size > SIZE_MAX - BLOCK_HEADER_BYTES) return NULL;
    header = self->inner.resize(self->inner.user, header, size ? size + BLOCK_HEADER_BYTES : 0);
    if (size && !header) return NULL;
    self->bytes = self->bytes - old_size + size;
    if (size == 0) return NULL;
    memcpy(header, &size, sizeof size);
    return header + BLOCK_HEADER_BYTES;
}

rtk_result checks_add_node(checks *self, uint32_t node, rtk_peer_def *def, node_checks **added, rtk_error *error) {
    node_checks *made = *added = memory_new(self->allocator, 1, sizeof *made);
    if (!made) return error_no_memory(error, "the checks");
    *made = (node_checks){.owner = self,
                          .node = node,
                          .tap = {{made, on_sealed, on_queued, on_delivered, on_ended}, on_captured, on_decoded},
                          .allocator = {counting_resize, made},
                          .inner = memory_allocator(def->allocator)};
    def->allocator = &made->allocator;
    return RTK_OK;
}

void checks_remove_node(node_checks *self) {
    if (!self) return;
    if (self->node == 0) values_clear(&self->owner->values);
    rtk_error error;
    if (self->bytes)
        judge(self, BREACH_MEMORY, error_set(&error, RTK_MISMATCH, "the peer leaked %" PRIu64 " bytes", self->bytes),
              &error);
    memory_free(self->owner->allocator, self);
}

void checks_frame(node_checks *self, const rtk_peer *peer) {
    rtk_error error;
    judge(self, BREACH_FINITE, check_finite(peer, &error), &error);
    judge(self, BREACH_INDEX, check_indexes(peer, &error), &error);
    judge(self, BREACH_WORK,
          check_bounds(peer, peer->ticker.ticks - self->ticks, peer->ticker.replayed_ticks - self->replayed_ticks,
                       &error),
          &error);
    self->ticks = peer->ticker.ticks;
    self->replayed_ticks = peer->ticker.replayed_ticks;
    if (peer->dropped_payloads)
        judge(self, BREACH_REFUSAL,
              error_set(&error, RTK_MISMATCH, "it refused a message or an input from its own game"), &error);
    if (self->bytes > self->owner->def->max_peer_bytes)
        judge(self, BREACH_MEMORY,
              error_set(&error, RTK_MISMATCH, "the peer holds %" PRIu64 " bytes, but max_peer_bytes is %" PRIu64,
                        self->bytes, self->owner->def->max_peer_bytes),
              &error);
}
