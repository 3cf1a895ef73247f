/* Batch interpolation in plain C, and the public call that hands the bulk to the vector path. */
#include "ease/batch.h"

#include "base/vector.h"
#include "retick/ease.h"

static void fill_terms(float terms[SLERP_TERMS], float t) {
    terms[0] = t;
    for (int i = 1; i < SLERP_TERMS; i++)
        terms[i] = terms[i - 1] * ((t * t - (float)(i * i)) / (float)(i * (2 * i + 1)));
}

blend blend_at(float fraction) {
    const float end_share = fraction > 0.5f ? 1 : 0;
    const float toward_middle = 2 * fabsf(fraction - end_share);
    blend self = {.fraction = fraction, .start_share = 1 - end_share, .end_share = end_share};
    fill_terms(self.near_terms, 1 - toward_middle);
    fill_terms(self.middle_terms, toward_middle);
    return self;
}

static inline float series(const float terms[SLERP_TERMS], float x) {
    float sum = terms[SLERP_TERMS - 1];
    for (int i = SLERP_TERMS - 2; i >= 0; i--) sum = sum * x + terms[i];
    return sum;
}

static inline rtk_quat slerp(const blend *self, rtk_quat start, rtk_quat end) {
    const float dot = (start.x * end.x + start.y * end.y) + (start.z * end.z + start.w * end.w);
    const float half_cosine = sqrtf(0.5f + 0.5f * fabsf(dot));
    const float near = series(self->near_terms, half_cosine - 1);
    const float middle = series(self->middle_terms, half_cosine - 1) / (half_cosine + half_cosine);
    const rtk_quat a = quat_scale(start, middle + near * self->start_share);
    const rtk_quat b = quat_scale(end, copysignf(middle + near * self->end_share, dot));
    return (rtk_quat){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

rtk_quat blend_rotation(const blend *self, rtk_quat start, rtk_quat end) { return slerp(self, start, end); }

void blend_portable(const blend *self, const rtk_transform *start, const rtk_transform *end, rtk_transform *out,
                    size_t count) {
    /* A copy, which stores to `out` can't alias. */
    const blend local = *self;
    for (size_t i = 0; i < count; i++)
        out[i] = (rtk_transform){vec3_lerp(start[i].position, end[i].position, local.fraction),
                                 slerp(&local, start[i].rotation, end[i].rotation),
                                 vec3_lerp(start[i].scale, end[i].scale, local.fraction)};
}

void rtk_ease_batch(const rtk_transform *start, const rtk_transform *end, float fraction, rtk_transform *out,
                    size_t count) {
    const blend self = blend_at(float_clamp(fraction, 0, 1));
    const size_t done = blend_vector(&self, start, end, out, count);
    if (done < count) blend_portable(&self, start + done, end + done, out + done, count - done);
}
