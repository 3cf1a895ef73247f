/* The ease case: rtk_ease_batch against a loop of cglm's lerp and slerp, on the same transforms. */
#include <cglm/quat.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "bench.h"
#include "ease/batch.h"
#include "retick/ease.h"
#include "retick/math.h"

enum { ROUNDS = 60 };

static const double MOST_ERROR_RADIANS = 1e-4;

typedef void batch_function(const rtk_transform *start, const rtk_transform *end, float fraction, rtk_transform *out,
                            size_t count);

static void cglm_batch(const rtk_transform *start, const rtk_transform *end, float fraction, rtk_transform *out,
                       size_t count) {
    for (size_t i = 0; i < count; i++) {
        /* cglm wants its quaternions aligned. */
        versor from, to, between;
        memcpy(from, &start[i].rotation, sizeof from);
        memcpy(to, &end[i].rotation, sizeof to);
        glm_quat_slerp(from, to, fraction, between);
        memcpy(&out[i].rotation, between, sizeof between);
        glm_vec3_lerp((float *)&start[i].position, (float *)&end[i].position, fraction, (float *)&out[i].position);
        glm_vec3_lerp((float *)&start[i].scale, (float *)&end[i].scale, fraction, (float *)&out[i].scale);
    }
}

static void portable_batch(const rtk_transform *start, const rtk_transform *end, float fraction, rtk_transform *out,
                           size_t count) {
    const blend weights = blend_at(fraction);
    blend_portable(&weights, start, end, out, count);
}

static rtk_vec3 random_vector(uint64_t *seed, double low, double high) {
    float parts[3];
    for (int i = 0; i < 3; i++) parts[i] = (float)(low + (high - low) * random_unit(seed));
    return (rtk_vec3){parts[0], parts[1], parts[2]};
}

static void fill(rtk_transform *start, rtk_transform *end, size_t count, double most_radians) {
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        start[i].position = random_vector(&seed, -100, 100);
        end[i].position = random_vector(&seed, -100, 100);
        start[i].scale = random_vector(&seed, 0.5, 2);
        end[i].scale = random_vector(&seed, 0.5, 2);
        start[i].rotation = rtk_quat_from_vector(random_vector(&seed, -2, 2));
        rtk_vec3 turn = random_vector(&seed, -1, 1);
        glm_vec3_scale_as((float *)&turn, (float)(most_radians * random_unit(&seed)), (float *)&turn);
        end[i].rotation = rtk_quat_multiply(rtk_quat_from_vector(turn), start[i].rotation);
    }
}

static double largest_error(const rtk_transform *start, const rtk_transform *end, float fraction,
                            const rtk_transform *out, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        rtk_quat back = rtk_quat_slerp(start[i].rotation, end[i].rotation, fraction);
        back.w = -back.w;
        rtk_vec3 miss = rtk_quat_to_vector(rtk_quat_multiply(out[i].rotation, back));
        const double radians = (double)glm_vec3_norm((float *)&miss);
        if (isnan(radians) || radians > largest) largest = radians;
    }
    return largest;
}

int bench_ease(bench *self) {
    double transforms = 100000, most_degrees = 180;
    const bench_option options[] = {{"--count", &transforms, 1000, 1e7, true},
                                    {"--max-angle", &most_degrees, 0, 180, false}};
    if (!bench_parse(self, options, COUNT_OF(options), NULL)) return BENCH_BAD_INPUT;
    const size_t count = (size_t)transforms;
    rtk_transform *start = calloc(3 * count, sizeof *start);
    if (!start) return bench_error(self, BENCH_FAILED, "out of memory; lower --count");
    rtk_transform *end = start + count, *out = end + count;
    fill(start, end, count, most_degrees * GLM_PI / 180);

    /* They take turns, and each is given its best round. Volatile, so that no call is optimised away. */
    batch_function *const volatile functions[] = {cglm_batch, portable_batch, rtk_ease_batch};
    double best_ns[] = {HUGE_VAL, HUGE_VAL, HUGE_VAL}, error = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const float fraction = ((float)round + 0.5f) / ROUNDS;
        for (size_t i = 0; i < COUNT_OF(functions); i++) {
            const double began = bench_cpu_seconds();
            functions[i](start, end, fraction, out, count);
            best_ns[i] = fmin(best_ns[i], (bench_cpu_seconds() - began) * 1e9 / transforms);
        }
        if (round % 6 == 0 && error <= MOST_ERROR_RADIANS) {
            const double now = largest_error(start, end, fraction, out, count);
            error = now <= error ? error : now;
        }
    }
    free(start);
    if (isnan(error) || error > MOST_ERROR_RADIANS)
        return bench_error(self, BENCH_FAILED, "a rotation is %g rad from true slerp", error);

    bench_result(self, "ns", best_ns[2]);
    bench_result(self, "baseline_ns", best_ns[0]);
    bench_result(self, "speedup", best_ns[0] / best_ns[2]);
    bench_result(self, "portable_ns", best_ns[1]);
    bench_result(self, "rotation_error_max_rad", error);
    return BENCH_OK;
}
