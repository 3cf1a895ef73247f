/* Keeps a client's predicted set to what it can replay. */
#include "predict/set_limit.h"

#include <math.h>

static const double GROWTH_SECONDS = 0.25, PAUSE_SECONDS = 1;
enum { HIGHEST_LIMIT = 1024 };

bool set_limit_fit(set_limit *self, uint32_t awake, uint32_t work, uint32_t most_work, uint64_t replay_ticks,
                   double now) {
    if (work > most_work && awake > 1) {
        const uint32_t fitting = (uint32_t)fmax(1, (double)awake * most_work / work);
        self->grown_at = now + PAUSE_SECONDS;
        if (self->most_awake && fitting >= self->most_awake) return false;
        self->most_awake = fitting;
        return true;
    }
    if (!self->most_awake || now - self->grown_at <= GROWTH_SECONDS) return false;
    self->grown_at = now;
    /* It grows only while a full replay would leave a quarter of the work to spare. */
    if ((self->most_awake + 1) * replay_ticks * 4 <= (uint64_t)most_work * 3)
        self->most_awake = self->most_awake < HIGHEST_LIMIT ? self->most_awake + 1 : 0;
    return false;
}
