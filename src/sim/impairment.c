/* Applies rtk_conditions to one direction of a link. */
#include "sim/impairment.h"

#include "base/error.h"
#include "base/hash.h"
#include "options/option.h"

enum { HEADER_BYTES = 28, MAX_OUTAGE_STEPS = 64 };

void rtk_conditions_init(rtk_conditions *conditions, size_t size) { def_init(RTK_DEF_CONDITIONS, conditions, size); }

rtk_result conditions_read(rtk_conditions *to, const rtk_conditions *from, rtk_error *error) {
    rtk_conditions read;
    rtk_conditions_init(&read, sizeof read);
    if (!sized_read(&read, from))
        return error_set(error, RTK_INVALID, "the conditions are null or have no size; call rtk_conditions_init");
    if (options_check(CONDITIONS_OPTIONS, &read, NULL, "the link's ", error)) return RTK_INVALID;
    if (read.burst_loss_pct > 0 && read.burst_ms < 1)
        return error_set(error, RTK_INVALID, "the link's burst_ms is %g; with burst_loss_pct use 1 or more",
                         (double)read.burst_ms);
    *to = read;
    return RTK_OK;
}

static bool happens(impairment *self, float percent) {
    return percent > 0 && random_unit(&self->random) * 100 < (double)percent;
}

/* Outages and the calm between them last from nothing to twice their mean. */
static bool is_in_outage(impairment *self, const rtk_conditions *conditions, double time) {
    const double share = (double)conditions->burst_loss_pct / 100;
    if (share <= 0 || share >= 1) {
        self->has_outage_time = false;
        return share > 0;
    }
    for (unsigned step = 0; !self->has_outage_time || time >= self->outage_change_time; step++) {
        if (!self->has_outage_time || step == MAX_OUTAGE_STEPS) self->outage_change_time = time;
        self->in_outage = self->has_outage_time && !self->in_outage;
        self->has_outage_time = true;
        const double mean_seconds = (double)conditions->burst_ms / 1000 * (self->in_outage ? 1 : (1 - share) / share);
        self->outage_change_time += 2 * mean_seconds * random_unit(&self->random);
        if (step == MAX_OUTAGE_STEPS) break;
    }
    return self->in_outage;
}

/* Moves `time` on to when the datagram has left the narrow link. False when its queue is full. */
static bool pass_narrow_link(impairment *self, const rtk_conditions *conditions, uint32_t size, double *time) {
    const double kbps = (double)(self->is_up ? conditions->up_kbps : conditions->down_kbps);
    if (kbps <= 0) return true;
    const double start_time = self->busy_until_time > *time ? self->busy_until_time : *time;
    if (start_time - *time > (double)conditions->queue_ms / 1000) return false;
    *time = self->busy_until_time = start_time + (size + HEADER_BYTES) / (kbps * 125);
    return true;
}

void impairment_pass(impairment *self, const rtk_conditions *conditions, const rtk_datagram *datagram, double sent_time,
                     double extra_seconds, delay_queue *queue, const rtk_allocator *allocator) {
    if (self->is_up ? conditions->up_blocked : conditions->down_blocked) return;
    if (is_in_outage(self, conditions, sent_time) || !pass_narrow_link(self, conditions, datagram->size, &sent_time) ||
        happens(self, conditions->loss_pct))
        return;
    for (int copies = happens(self, conditions->duplicate_pct) ? 2 : 1; copies > 0; copies--) {
        const double jitter_ms = (2 * random_unit(&self->random) - 1) * (double)conditions->jitter_ms;
        const double delay_seconds = ((double)conditions->rtt_ms / 2 + jitter_ms) / 1000;
        const double due_time = sent_time + (delay_seconds > 0 ? delay_seconds : 0) + extra_seconds;
        delayed_datagram *copy = delay_queue_push(queue, allocator, datagram, due_time);
        if (!copy || copy->size == 0 || !happens(self, conditions->corrupt_pct)) continue;
        const uint64_t bit = random_next(&self->random) % ((uint64_t)copy->size * 8);
        copy->data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
}
