/* Fetches the history from which paces are worked out. */
#include "select/paces.h"

void paces_fetch(const paces *self, const rtk_world *world, entity *const *subjects, uint32_t count,
                 uint32_t span_ticks) {
    ASSERT(count <= PACES_BATCH);
    const rtk_tick since = world->tick > span_ticks ? world->tick - span_ticks : 0;
    const version *walks[PACES_BATCH];
    uint32_t open = 0;
    for (uint32_t i = 0; i < count; i++)
        if (subjects[i]->history.newest && !paces_have(self, subjects[i], span_ticks))
            walks[open++] = subjects[i]->history.newest;
    while (open > 1) {
        const uint32_t walking = open;
        open = 0;
        for (uint32_t i = 0; i < walking; i++) {
            const version *at = walks[i];
            if (at->tick > since && at->older)
                __builtin_prefetch(walks[open++] = at->older);
            else
                __builtin_prefetch(&version_record(at)->motion.angular_velocity);
        }
    }
}
