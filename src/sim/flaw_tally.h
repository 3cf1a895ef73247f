/* One connection's flaws: how large they were, and the worst moments. */
#ifndef SIM_FLAW_TALLY_H
#define SIM_FLAW_TALLY_H

#include "retick/picture.h"

enum { FLAWS = RTK_FLAW_FROZEN + 1, FLAW_BUCKETS = 20 * 32, MOMENTS_A_FLAW = 3 };

typedef struct flaw_count {
    uint64_t frames, visible_frames;
    float max;
    uint32_t buckets[FLAW_BUCKETS];        /* How many were in each of a range of sizes, at most 3% apart. */
    rtk_flaw_moment worst[MOMENTS_A_FLAW]; /* Each of another entity, the worst first. Unused ones are zero. */
} flaw_count;

typedef struct flaw_tally {
    rtk_client_id client;
    uint64_t frames, full_sets;
    flaw_count counts[RTK_PICTURE_GROUPS][FLAWS];
} flaw_tally;

/* Counts one body in one frame. True when that may be among the worst moments, and should be given as one. */
bool flaw_tally_add(flaw_tally *self, rtk_picture_group group, rtk_flaw flaw, float amount);
void flaw_tally_add_moment(flaw_tally *self, const rtk_flaw_moment *moment);
rtk_picture flaw_tally_figures(const flaw_tally *self);
/* By group, then flaw, then the worst first. Null past the last. */
const rtk_flaw_moment *flaw_tally_moment(const flaw_tally *self, uint32_t index);

#endif
