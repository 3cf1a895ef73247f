/* Hashes of the maths and the codec on seeded input. It is built natively and as WebAssembly, to compare the two. */
#include <inttypes.h>
#include <stdio.h>

#include "codec/exact.h"
#include "codec/motion.h"
#include "retick/math.h"
#include "support/draw.h"

enum { BODIES = 64, SNAPSHOTS = 60, TICK_RATE = 64, AGE_TICKS = 2, CODED_BYTES = 8192 };

static uint64_t mix_number(uint64_t hash, double value) { return hash_bytes(hash, &value, sizeof value); }

uint64_t golden_maths(void) {
    uint64_t seed = 1, hash = 0;
    for (int i = 0; i < 10000; i++) {
        const double unit = draw_between(&seed, -1, 1), wide = draw_between(&seed, -700, 700);
        const double results[] = {rtk_sin(wide),  rtk_cos(wide * wide), rtk_tan(wide),
                                  rtk_asin(unit), rtk_acos(unit),       rtk_atan2(unit, wide),
                                  rtk_exp(wide),  rtk_log(wide * wide), rtk_pow(unit + 1, wide)};
        for (size_t at = 0; at < sizeof results / sizeof *results; at++) hash = mix_number(hash, results[at]);
        const rtk_quat from = rtk_quat_from_vector(draw_vec3(&seed, 8)), to = draw_rotation(&seed);
        const rtk_quat between = rtk_quat_multiply(from, rtk_quat_slerp(from, to, (float)random_unit(&seed)));
        const rtk_vec3 turned = rtk_quat_rotate(to, rtk_quat_to_vector(between));
        hash = hash_bytes(hash, &turned, sizeof turned);
    }
    return hash;
}

/* Bodies bounce and tumble, and every fourth is at rest. */
static void advance(rtk_motion *body, int index) {
    const float dt = index % 4 ? (float)AGE_TICKS / TICK_RATE : 0;
    body->velocity.y -= 9.81f * dt;
    body->position = vec3_add(body->position, vec3_scale(body->velocity, dt));
    if (body->position.y < 0 && body->velocity.y < 0) body->velocity.y *= -0.6f;
    body->rotation = rtk_quat_multiply(rtk_quat_from_vector(vec3_scale(body->angular_velocity, dt)), body->rotation);
}

static exact_motion exact_of(const rtk_motion *body) {
    const rtk_vec3 position = vec3_scale(body->position, EXACT_STEPS), speed = vec3_scale(body->velocity, EXACT_STEPS);
    return (exact_motion){.position = {nearest_step(position.x), nearest_step(position.y), nearest_step(position.z)},
                          .rotation = {nearest_step(body->rotation.x * 16384), nearest_step(body->rotation.y * 16384)},
                          .velocity = {nearest_step(speed.x), nearest_step(speed.y), nearest_step(speed.z)}};
}

/* Covers the coded bytes, and what is decoded from them. */
static uint64_t hash_snapshot(uint64_t hash, const codec *shared, pose_job *jobs, const exact_motion exact[2]) {
    static const uint32_t AGES[MAX_BASELINES] = {AGE_TICKS, 2 * AGE_TICKS, 3 * AGE_TICKS};
    static uint8_t buffer[CODED_BYTES + RANGE_SLACK];
    range_encoder encoder = range_encoder_on(buffer, CODED_BYTES);
    exact_model model = exact_model_make(&shared->tables, AGE_TICKS, TICK_RATE);
    motion_put(shared, &encoder, AGES, jobs, BODIES);
    exact_put(&encoder, &model, &exact[1], &exact[0]);
    const uint32_t size = range_finish(&encoder);
    hash = hash_bytes(hash, buffer + 1, size);

    range_decoder decoder = range_decoder_on(buffer + 1, size);
    model = exact_model_make(&shared->tables, AGE_TICKS, TICK_RATE);
    for (int i = 0; i < BODIES; i++) *jobs[i].pose = (coded_pose){0};
    motion_take(shared, &decoder, AGES, jobs, BODIES);
    exact_motion taken;
    exact_take(&decoder, &model, &taken, &exact[0]);
    for (int i = 0; i < BODIES; i++) {
        const rtk_transform pose = {
            pose_position(&shared->grid, jobs[i].pose), pose_rotation(&shared->grid, jobs[i].pose), {0, 0, 0}};
        hash = hash_bytes(hash, &pose, sizeof pose);
    }
    return hash_bytes(hash, &taken, sizeof taken);
}

uint64_t golden_codec(void) {
    static codec shared;
    static coded_pose poses[SNAPSHOTS][BODIES];
    codec_init(&shared, 1.0 / 512, 0.0096, vec3(0, -9.81f, 0), TICK_RATE);
    uint64_t seed = 2, hash = 0;
    rtk_motion bodies[BODIES];
    for (int i = 0; i < BODIES; i++) {
        bodies[i].position = draw_vec3(&seed, 10);
        bodies[i].rotation = draw_rotation(&seed);
        bodies[i].velocity = draw_vec3(&seed, 5);
        bodies[i].angular_velocity = draw_vec3(&seed, 6);
    }
    for (uint32_t now = 0; now < SNAPSHOTS; now++) {
        pose_job jobs[BODIES];
        exact_motion exact[2] = {exact_of(&bodies[1])};
        for (int i = 0; i < BODIES; i++) {
            advance(&bodies[i], i);
            poses[now][i] = pose_quantize(&shared.grid, bodies[i].position, bodies[i].rotation);
            jobs[i] = (pose_job){.pose = &poses[now][i], .depth = now < MAX_BASELINES ? now : MAX_BASELINES};
            for (uint32_t back = 0; back < jobs[i].depth; back++) jobs[i].baselines[back] = &poses[now - 1 - back][i];
        }
        exact[1] = exact_of(&bodies[1]);
        hash = hash_snapshot(hash, &shared, jobs, exact);
    }
    return hash;
}

#ifndef __wasm__
int main(void) { return printf("%" PRIu64 " %" PRIu64 "\n", golden_maths(), golden_codec()) < 0; }
#endif
