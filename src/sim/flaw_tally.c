/* Counts flaws, and names them. */
#include "sim/flaw_tally.h"

#include "base/bytes.h"
#include "base/vector.h"

static const struct {
    const char *name, *unit;
    float visible_above;
} KINDS[FLAWS] = {
    {"off_path", "m", 0.1f},       {"too_fast", "m/s", 1}, {"too_slow", "m/s", 1}, {"spin_too_fast", "rad/s", 1},
    {"spin_too_slow", "rad/s", 1}, {"inside", "m", 0.1f},  {"frozen", "s", 0},
};

const char *rtk_flaw_name(rtk_flaw flaw) { return (unsigned)flaw < FLAWS ? KINDS[flaw].name : NULL; }
const char *rtk_flaw_unit(rtk_flaw flaw) { return (unsigned)flaw < FLAWS ? KINDS[flaw].unit : NULL; }

const char *rtk_picture_group_name(rtk_picture_group group) {
    static const char *const NAMES[] = {"avatar", "players", "bodies"};
    return (unsigned)group < COUNT_OF(NAMES) ? NAMES[group] : NULL;
}

const char *rtk_flaw_cause_name(rtk_flaw_cause cause) {
    static const char *const NAMES[] = {"misprediction", "correction",      "view_change", "late_snapshots",
                                        "full_set",      "different_times", "forecast",    "interpolation"};
    return (unsigned)cause < COUNT_OF(NAMES) ? NAMES[cause] : NULL;
}

/* A float's exponent and the first five bits after it are its logarithm, near enough. */
static const float SMALLEST = 0x1p-11f;
enum { BUCKET_SHIFT = 18 };

static uint32_t bucket_of(float amount) {
    if (amount < SMALLEST) return 0;
    const uint32_t bucket = (float_bits(amount) - float_bits(SMALLEST)) >> BUCKET_SHIFT;
    return bucket < FLAW_BUCKETS ? bucket : FLAW_BUCKETS - 1;
}

static float top_of_bucket(uint32_t bucket) {
    return bucket == 0 ? 0 : ldexpf(SMALLEST * (1 + (float)(bucket % 32 + 1) / 32), (int)(bucket / 32));
}

bool flaw_tally_add(flaw_tally *self, rtk_picture_group group, rtk_flaw flaw, float amount) {
    flaw_count *count = &self->counts[group][flaw];
    uint32_t *bucket = &count->buckets[bucket_of(amount)];
    count->frames++;
    /* Only those above the 99th percentile are ever added up, and so many never fill a bucket. */
    *bucket += *bucket < UINT32_MAX;
    count->max = float_max(count->max, amount);
    if (!(amount > KINDS[flaw].visible_above)) return false;
    count->visible_frames++;
    return amount > count->worst[MOMENTS_A_FLAW - 1].amount;
}

void flaw_tally_add_moment(flaw_tally *self, const rtk_flaw_moment *moment) {
    rtk_flaw_moment *worst = self->counts[moment->group][moment->flaw].worst;
    uint32_t at = 0;
    while (at + 1 < MOMENTS_A_FLAW && worst[at].network_id != moment->network_id) at++;
    if (moment->amount <= worst[at].amount) return;
    for (; at > 0 && worst[at - 1].amount < moment->amount; at--) worst[at] = worst[at - 1];
    worst[at] = *moment;
}

static float percentile_99(const flaw_count *count) {
    uint64_t above = 0;
    uint32_t bucket = FLAW_BUCKETS - 1;
    while (bucket > 0 && (above += count->buckets[bucket]) <= count->frames / 100) bucket--;
    return bucket == FLAW_BUCKETS - 1 ? count->max : float_min(top_of_bucket(bucket), count->max);
}

rtk_picture flaw_tally_figures(const flaw_tally *self) {
    rtk_picture result = {.size = sizeof result, .frames = self->frames, .full_sets = self->full_sets};
    for (int group = 0; group < RTK_PICTURE_GROUPS; group++) {
        for (int flaw = 0; flaw < FLAWS; flaw++) {
            const flaw_count *count = &self->counts[group][flaw];
            result.flaws[group][flaw] =
                (rtk_flaw_figures){count->frames, count->visible_frames, percentile_99(count), count->max};
        }
    }
    return result;
}

const rtk_flaw_moment *flaw_tally_moment(const flaw_tally *self, uint32_t index) {
    for (int group = 0; group < RTK_PICTURE_GROUPS; group++)
        for (int flaw = 0; flaw < FLAWS; flaw++)
            for (int rank = 0; rank < MOMENTS_A_FLAW; rank++) {
                const rtk_flaw_moment *moment = &self->counts[group][flaw].worst[rank];
                if (moment->amount > 0 && index-- == 0) return moment;
            }
    return NULL;
}
