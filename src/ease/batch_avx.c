/* Batch interpolation with AVX, eight transforms at a time. */
#include "ease/batch.h"

#if defined(__x86_64__) && defined(__GNUC__)

#include <immintrin.h>

#define AVX __attribute__((target("avx")))

enum { GROUP = 8, PAIRS = GROUP / 2, GROUP_VECTORS = sizeof(rtk_transform) / sizeof(float) };

_Static_assert(sizeof(rtk_transform) == 10 * sizeof(float), "a group is read as one run of floats");

AVX static inline __m256 series(const float terms[SLERP_TERMS], __m256 x) {
    __m256 sum = _mm256_set1_ps(terms[SLERP_TERMS - 1]);
#pragma GCC unroll 8
    for (int i = SLERP_TERMS - 2; i >= 0; i--) sum = sum * x + terms[i];
    return sum;
}

/* Vector i holds rotations i and i + 4, so that horizontal adds leave the eight dot products in order. */
AVX static inline void slerp_group(const blend *self, const rtk_transform *start, const rtk_transform *end,
                                   __m256 out[PAIRS]) {
    __m256 a[PAIRS], b[PAIRS];
#pragma GCC unroll 4
    for (int i = 0; i < PAIRS; i++) {
        a[i] = _mm256_loadu2_m128(&start[i + PAIRS].rotation.x, &start[i].rotation.x);
        b[i] = _mm256_loadu2_m128(&end[i + PAIRS].rotation.x, &end[i].rotation.x);
    }
    const __m256 dot =
        _mm256_hadd_ps(_mm256_hadd_ps(a[0] * b[0], a[1] * b[1]), _mm256_hadd_ps(a[2] * b[2], a[3] * b[3]));
    const __m256 sign = _mm256_and_ps(dot, _mm256_set1_ps(-0.0f));
    const __m256 half_cosine = _mm256_sqrt_ps(0.5f + 0.5f * _mm256_xor_ps(dot, sign));
    const __m256 near = series(self->near_terms, half_cosine - 1.0f);
    const __m256 middle = series(self->middle_terms, half_cosine - 1.0f) / (half_cosine + half_cosine);
    const __m256 a_weight = middle + near * self->start_share;
    const __m256 b_weight = _mm256_xor_ps(middle + near * self->end_share, sign);
    out[0] = a[0] * _mm256_permute_ps(a_weight, 0x00) + b[0] * _mm256_permute_ps(b_weight, 0x00);
    out[1] = a[1] * _mm256_permute_ps(a_weight, 0x55) + b[1] * _mm256_permute_ps(b_weight, 0x55);
    out[2] = a[2] * _mm256_permute_ps(a_weight, 0xaa) + b[2] * _mm256_permute_ps(b_weight, 0xaa);
    out[3] = a[3] * _mm256_permute_ps(a_weight, 0xff) + b[3] * _mm256_permute_ps(b_weight, 0xff);
}

/* Lerping every float and then overwriting the rotations is cheaper than picking out positions and scales. */
AVX static size_t blend_groups(const blend *self, const rtk_transform *start, const rtk_transform *end,
                               rtk_transform *out, size_t count) {
    const blend local = *self;
    size_t done = 0;
    for (; count - done >= GROUP; done += GROUP) {
        __m256 rotations[PAIRS];
        slerp_group(&local, start + done, end + done, rotations);

        const float *from = (const float *)(start + done), *to = (const float *)(end + done);
        float *blended = (float *)(out + done);
#pragma GCC unroll 10
        for (size_t i = 0; i < GROUP_VECTORS; i++) {
            const __m256 a = _mm256_loadu_ps(from + i * GROUP), b = _mm256_loadu_ps(to + i * GROUP);
            _mm256_storeu_ps(blended + i * GROUP, a + (b - a) * local.fraction);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < PAIRS; i++)
            _mm256_storeu2_m128(&out[done + i + PAIRS].rotation.x, &out[done + i].rotation.x, rotations[i]);
    }
    return done;
}

size_t blend_vector(const blend *self, const rtk_transform *start, const rtk_transform *end, rtk_transform *out,
                    size_t count) {
    return __builtin_cpu_supports("avx") ? blend_groups(self, start, end, out, count) : 0;
}

#else

size_t blend_vector(const blend *self, const rtk_transform *start, const rtk_transform *end, rtk_transform *out,
                    size_t count) {
    (void)self, (void)start, (void)end, (void)out, (void)count;
    return 0;
}

#endif
