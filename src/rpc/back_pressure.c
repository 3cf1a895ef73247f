/* Slows the heaviest senders while the server's own messages back up. */
#include "rpc/back_pressure.h"

#include <math.h>

static const double PERIOD_SECONDS = 0.1;
/* Of what a link sends: with more than the first added it isn't catching up, and a cut aims for the second. */
static const double OVERRUN_SHARE = 0.9, DRAINING_SHARE = 0.5;
/* Factors for one period. */
static const double DEEPEST_CUT = 0.125, GROWTH_WHILE_BEHIND = 1.03, GROWTH = 1.08, HEAVIEST_KEPT = 0.9;

enum {
    BEHIND_BYTES = 8 << 10,
    RPC_BYTES = 128, /* On top of its data, since even an empty RPC can ask for much. */
    /* A client that keeps within this rate and burst never waits. */
    LIGHT_BYTES_A_SECOND = 1536,
    BURST_BYTES = 4096,
    /* The limit goes below the light rate only for a client whose RPCs have piled up. */
    LEAST_BYTES_A_SECOND = 256,
    PILE_BYTES = 16 << 10
};

bool back_pressure_advance(back_pressure *self, double elapsed) {
    self->period_seconds += elapsed;
    return self->period_seconds >= PERIOD_SECONDS;
}

/* A burst that meets an empty queue is no overrun, however large it is. */
void back_pressure_survey(const back_pressure *self, const rtk_peer_def *def, const link_load *before,
                          const link_load *now, load_survey *survey) {
    survey->links++;
    if (now->waiting_bytes <= BEHIND_BYTES) return;
    survey->behind++;
    if (before->waiting_bytes <= BEHIND_BYTES) return;
    const double added = fmax((double)now->added_bytes - (double)before->added_bytes, 0);
    const double sent = (double)now->sent_bytes - (double)before->sent_bytes;
    survey->added_bytes += added;
    survey->sent_bytes += sent;
    if (added <= OVERRUN_SHARE * sent) return;
    survey->overrun++;
    survey->over_cap += def->max_kbps && added > 125.0 * def->max_kbps * self->period_seconds;
}

/* It takes most links, and never a lone one, so that a client's bad path slows nobody else. Half of them will do when
 * their paths aren't the cause, as when one of two players floods the other. */
static bool is_overrun(const load_survey *survey) {
    return survey->links > 1 && (2 * survey->overrun > survey->links || 2 * survey->over_cap >= survey->links);
}

void back_pressure_adjust(back_pressure *self, const load_survey *survey, double heaviest_bytes, bool holds_rpcs) {
    const bool is_behind = 2 * survey->behind > survey->links || is_overrun(survey);
    self->behind_seconds = is_behind ? self->behind_seconds + self->period_seconds : 0;
    self->heaviest_bytes = fmax(heaviest_bytes / self->period_seconds, HEAVIEST_KEPT * self->heaviest_bytes);
    self->period_seconds = 0;
    if (is_overrun(survey)) {
        const double used = fmin(self->heaviest_bytes, self->limit_bytes > 0 ? self->limit_bytes : HUGE_VAL);
        const double cut = fmin(DRAINING_SHARE * survey->sent_bytes / survey->added_bytes, 1);
        self->limit_bytes = fmax(used * fmax(cut, DEEPEST_CUT), LEAST_BYTES_A_SECOND);
    } else if (is_behind) {
        if (survey->added_bytes < DRAINING_SHARE * survey->sent_bytes) self->limit_bytes *= GROWTH_WHILE_BEHIND;
    } else {
        const bool is_idle = !holds_rpcs && self->limit_bytes > 2 * self->heaviest_bytes;
        self->limit_bytes = is_idle ? 0 : self->limit_bytes * GROWTH;
    }
    if (self->limit_bytes > UINT32_MAX) self->limit_bytes = 0;
}

/* With no limit, no more than the burst is owed, so that a heavy sender meets a new limit with none of it left. */
void back_pressure_refill(const back_pressure *self, sender_pace *pace, uint32_t held_bytes, double elapsed) {
    const bool has_limit = self->limit_bytes > 0;
    const double rate =
        has_limit && held_bytes > PILE_BYTES ? self->limit_bytes : fmax(self->limit_bytes, LIGHT_BYTES_A_SECOND);
    const double owed = has_limit ? pace->spent_bytes : fmin(pace->spent_bytes, BURST_BYTES);
    pace->spent_bytes = fmax(owed - rate * elapsed, 0);
}

bool back_pressure_allows(const back_pressure *self, const sender_pace *pace) {
    return self->limit_bytes <= 0 || pace->spent_bytes < fmax(BURST_BYTES, self->limit_bytes * PERIOD_SECONDS);
}

double back_pressure_cost_bytes(uint32_t data_size) { return RPC_BYTES + (double)data_size; }

double back_pressure_light_bytes(double seconds) { return BURST_BYTES + LIGHT_BYTES_A_SECOND * seconds; }

void back_pressure_spend(sender_pace *pace, uint32_t data_size) {
    pace->spent_bytes += back_pressure_cost_bytes(data_size);
    pace->period_bytes += back_pressure_cost_bytes(data_size);
}
