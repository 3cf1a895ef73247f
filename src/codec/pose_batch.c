/* The sums of pose.c, step for step, for four poses in the lanes of AVX2. Whatever is out of the ordinary is left to
 * that file. */
#include "codec/pose_batch.h"

#include "codec/wide.h"

#if CAN_BE_WIDE
#include <immintrin.h>

#define FOUR_INLINE WIDE static inline __attribute__((always_inline))

typedef __m256d four;

FOUR_INLINE four magnitude(four value) { return _mm256_andnot_pd(_mm256_set1_pd(-0.0), value); }
FOUR_INLINE four with_sign_of(four positive, four sign) {
    return _mm256_or_pd(positive, _mm256_and_pd(_mm256_set1_pd(-0.0), sign));
}
FOUR_INLINE four above(four a, four b) { return _mm256_cmp_pd(a, b, _CMP_GT_OQ); }
FOUR_INLINE four pick(four mask, four yes, four no) { return _mm256_blendv_pd(no, yes, mask); }
FOUR_INLINE __m128i rounded(four value) {
    return _mm256_cvttpd_epi32(value + with_sign_of(_mm256_set1_pd(0.5), value));
}
FOUR_INLINE __m128 pairs_of(__m128i low, __m128i high) {
    return _mm_castsi128_ps(_mm_blend_epi16(low, _mm_slli_epi32(high, 16), 0xaa));
}

/* Four floats from that far into each motion, as a vector for each of the four. */
FOUR_INLINE void load_columns(four columns[4], const rtk_motion *const motions[4], size_t offset) {
    __m128 rows[4];
    for (unsigned i = 0; i < 4; i++) memcpy(&rows[i], (const uint8_t *)motions[i] + offset, sizeof rows[i]);
    _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
    for (unsigned i = 0; i < 4; i++) columns[i] = _mm256_cvtps_pd(rows[i]);
}

FOUR_INLINE void store_columns(coded_pose poses[4], size_t offset, __m128 columns[4]) {
    _MM_TRANSPOSE4_PS(columns[0], columns[1], columns[2], columns[3]);
    for (unsigned i = 0; i < 4; i++) memcpy((uint8_t *)&poses[i] + offset, &columns[i], sizeof columns[i]);
}

/* False, with nothing written, for a position out of range or a rotation far from unit length. */
FOUR_INLINE bool quantize_four(const pose_grid *grid, const rtk_motion *const motions[4], coded_pose poses[4]) {
    four place[4], parts[4], sizes[4];
    load_columns(place, motions, offsetof(rtk_motion, position));
    load_columns(parts, motions, offsetof(rtk_motion, rotation));
    const four length_square = parts[0] * parts[0] + parts[1] * parts[1] + parts[2] * parts[2] + parts[3] * parts[3];
    four usual = above(_mm256_set1_pd(0.5), magnitude(length_square - 1));
    __m128 low_words[4];
    for (unsigned i = 0; i < 3; i++) {
        const four steps = place[i] * grid->steps_per_metre;
        usual = _mm256_and_pd(usual, above(_mm256_set1_pd(INT32_MAX), magnitude(steps)));
        low_words[i] = _mm_castsi128_ps(rounded(steps));
    }
    if (_mm256_movemask_pd(usual) != 15) return false;

    /* `after[i]` is whether the largest part comes after part i. */
    for (unsigned i = 0; i < 4; i++) sizes[i] = magnitude(parts[i]);
    const four second = above(sizes[1], sizes[0]), fourth = above(sizes[3], sizes[2]);
    const four later = above(_mm256_max_pd(sizes[2], sizes[3]), _mm256_max_pd(sizes[0], sizes[1]));
    const four after[3] = {_mm256_or_pd(later, second), later, _mm256_and_pd(later, fourth)};
    const four largest = pick(later, pick(fourth, parts[3], parts[2]), pick(second, parts[1], parts[0]));
    const double unit = grid->rotation_steps, square = 16 * unit * unit;
    const four onto = 4.0 * unit / (with_sign_of(3 * _mm256_sqrt_pd(length_square), largest) + largest);
    __m128i steps[3];
    four sent[3], index = _mm256_setzero_pd();
    for (unsigned i = 0; i < 3; i++) {
        steps[i] = rounded(pick(after[i], parts[i], parts[i + 1]) * onto);
        sent[i] = _mm256_cvtepi32_pd(steps[i]);
        index += _mm256_and_pd(after[i], _mm256_set1_pd(1));
    }
    low_words[3] = _mm_castsi128_ps(_mm256_cvttpd_epi32(index));

    const four point = sent[0] * sent[0] + sent[1] * sent[1] + sent[2] * sent[2];
    if (_mm256_movemask_pd(above(_mm256_set1_pd(square), 12 * point)) != 15) return false;
    const four w = (_mm256_sqrt_pd(square * (square - 8 * point)) - 3 * point) / (square + point);
    const four off = (3 + w) * (0.25 / unit);
    __m128i quaternion[4];
    for (unsigned i = 0; i < 4; i++) {
        four part = i > 0 ? pick(after[i - 1], w, sent[i - 1] * off) : w;
        if (i < 3) part = pick(after[i], sent[i] * off, part);
        quaternion[i] = rounded(part * (double)QUATERNION_ONE);
    }
    __m128 high_words[4] = {pairs_of(steps[0], steps[1]), pairs_of(steps[2], _mm_setzero_si128()),
                            pairs_of(quaternion[0], quaternion[1]), pairs_of(quaternion[2], quaternion[3])};
    store_columns(poses, offsetof(coded_pose, position), low_words);
    store_columns(poses, offsetof(coded_pose, steps), high_words);
    return true;
}

/* Returns how many it has done: it stops at the first four that it can't. */
WIDE static uint32_t quantize_wide(const pose_grid *grid, const rtk_motion *const *motions, uint32_t count,
                                   coded_pose *poses) {
    const pose_grid own = *grid;
    uint32_t done = 0;
    while (done + 4 <= count && quantize_four(&own, motions + done, poses + done)) done += 4;
    return done;
}
#endif

void poses_quantize(const codec *shared, const rtk_motion *const *motions, uint32_t count, coded_pose *poses) {
    uint32_t done = 0;
#if CAN_BE_WIDE
    if (shared->wide) done = quantize_wide(&shared->grid, motions, count, poses);
#endif
    for (; done < count; done++)
        poses[done] = pose_quantize(&shared->grid, motions[done]->position, motions[done]->rotation);
}
