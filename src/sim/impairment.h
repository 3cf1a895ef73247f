/* Applies rtk_conditions to one direction of a link. */
#ifndef SIM_IMPAIRMENT_H
#define SIM_IMPAIRMENT_H

#include "retick/network.h"
#include "sim/delay_queue.h"

typedef struct impairment {
    bool is_up;
    bool in_outage, has_outage_time;
    uint64_t random;
    double outage_change_time;
    double busy_until_time; /* When a narrow link will have sent all that it has queued. */
} impairment;

/* Copies the caller's conditions if they are valid, and else leaves `to` alone. */
rtk_result conditions_read(rtk_conditions *to, const rtk_conditions *from, rtk_error *error);

/* Puts the datagram in `queue` for when it would arrive: once, twice or not at all. */
void impairment_pass(impairment *self, const rtk_conditions *conditions, const rtk_datagram *datagram, double sent_time,
                     double extra_seconds, delay_queue *queue, const rtk_allocator *allocator);

#endif
