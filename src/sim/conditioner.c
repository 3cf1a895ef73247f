/* Makes a real transport worse, by passing both of its directions through delay queues. */
#include "base/error.h"
#include "base/hash.h"
#include "link/transport.h"
#include "sim/impairment.h"

enum { BATCH = 64, BATCHES_A_CALL = 128 };

typedef struct conditioned_transport {
    rtk_transport transport;
    rtk_transport *inner, *held;
    rtk_allocator allocator;
    rtk_conditions conditions;
    impairment up, down;
    delay_queue outgoing, incoming;
    double now;
    /* A datagram can leave only during a call, so it leaves late. The way back is shortened by the mean of that,
     * which keeps the round trip as it was asked for. */
    double lateness_seconds;
} conditioned_transport;

static void release_outgoing(conditioned_transport *self, double until_time) {
    rtk_datagram batch[BATCH];
    for (uint32_t count; (count = delay_queue_take(&self->outgoing, until_time, batch, BATCH)) > 0;) {
        for (uint32_t i = 0; i < count; i++)
            self->lateness_seconds += ((double)batch[i].age_seconds - self->lateness_seconds) / 32;
        self->inner->send(self->inner->self, self->now, batch, count);
    }
}

static void conditioner_send(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    conditioned_transport *self = user;
    self->now = now;
    for (uint32_t i = 0; i < count; i++)
        impairment_pass(&self->up, &self->conditions, &datagrams[i], now, 0, &self->outgoing, &self->allocator);
    release_outgoing(self, now);
}

static uint32_t conditioner_receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    conditioned_transport *self = user;
    self->now = now;
    release_outgoing(self, now);
    const double spare_seconds = (double)(self->conditions.rtt_ms / 2 - self->conditions.jitter_ms) / 1000;
    double early_seconds = self->lateness_seconds < spare_seconds ? self->lateness_seconds : spare_seconds;
    if (early_seconds < 0) early_seconds = 0;
    rtk_datagram batch[BATCH];
    for (unsigned round = 0; round < BATCHES_A_CALL; round++) {
        const uint32_t count = self->inner->receive(self->inner->self, now, batch, BATCH);
        if (count == 0) break;
        for (uint32_t i = 0; i < count; i++)
            impairment_pass(&self->down, &self->conditions, &batch[i], now - (double)batch[i].age_seconds,
                            -early_seconds, &self->incoming, &self->allocator);
    }
    return delay_queue_take(&self->incoming, now, datagrams, capacity);
}

static rtk_result conditioner_resolve(void *user, const char *host, uint16_t port, rtk_address *addresses,
                                      uint32_t *count, rtk_error *error) {
    const rtk_transport *inner = ((conditioned_transport *)user)->inner;
    return inner->resolve(inner->self, host, port, addresses, count, error);
}

static void conditioner_describe(void *user, const rtk_address *address, char *text, size_t capacity) {
    const rtk_transport *inner = ((conditioned_transport *)user)->inner;
    inner->describe(inner->self, address, text, capacity);
}

/* What is still on its way out goes now, so that a peer's last words aren't lost with the conditioner. */
static void conditioner_destroy(void *user) {
    conditioned_transport *self = user;
    release_outgoing(self, self->now + 3600);
    transport_release(self->held);
    const rtk_allocator allocator = self->allocator;
    delay_queue_free(&self->outgoing, &allocator);
    delay_queue_free(&self->incoming, &allocator);
    memory_free(&allocator, self);
}

rtk_result rtk_conditioner_create(rtk_transport *inner, const rtk_conditions *conditions, uint64_t seed,
                                  const rtk_allocator *allocator, rtk_transport **conditioner, rtk_error *error) {
    if (!conditioner) return error_set(error, RTK_INVALID, "the place for the new conditioner is null");
    *conditioner = NULL;
    if (!transport_is_usable(inner))
        return error_set(error, RTK_INVALID, "the transport to wrap is missing, or lacks its size, send or receive");
    rtk_conditions checked;
    const rtk_result result = conditions_read(&checked, conditions, error);
    if (result != RTK_OK) return result;
    const rtk_allocator memory = memory_allocator(allocator);
    conditioned_transport *self = memory_new(&memory, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the conditioner");
    const rtk_transport whole = transport_whole(inner);
    *self = (conditioned_transport){.transport = {sizeof(rtk_transport), self, conditioner_receive, conditioner_send,
                                                  whole.resolve ? conditioner_resolve : NULL,
                                                  whole.describe ? conditioner_describe : NULL, conditioner_destroy, 0},
                                    .inner = inner,
                                    .held = transport_hold(inner),
                                    .allocator = memory,
                                    .conditions = checked,
                                    .up = {.is_up = true, .random = hash_mix(seed, 0)},
                                    .down = {.random = hash_mix(seed, 1)}};
    *conditioner = &self->transport;
    return RTK_OK;
}

rtk_result rtk_conditioner_set(rtk_transport *conditioner, const rtk_conditions *conditions, rtk_error *error) {
    if (!conditioner || conditioner->send != conditioner_send)
        return error_set(error, RTK_INVALID, "the transport isn't one from rtk_conditioner_create");
    return conditions_read(&((conditioned_transport *)conditioner->self)->conditions, conditions, error);
}
