/* What is encoded decodes, predictable motion is cheap, and any bytes are safe. */
#include "codec/exact.h"
#include "codec/motion.h"
#include "codec/words.h"
#include "support/draw.h"
#include "support/test.h"

enum { BODIES = 203, CAPACITY = 16384, TICK_RATE = 60 };

typedef enum kind { RESTING, COASTING, FALLING, CURVING, CHAINED, WILD, KINDS } kind;

static codec shared;
static uint8_t buffer[CAPACITY + RANGE_SLACK];
static coded_pose poses[BODIES][1 + MAX_BASELINES];
static pose_job jobs[BODIES];

static int set_up(void **state) {
    (void)state;
    codec_init(&shared, 1.0 / 512, 0.55 * PI / 180, vec3(0, -9.81f, 0), TICK_RATE);
    return 0;
}

static int32_t any_size(uint64_t *seed) {
    const uint64_t bits = random_next(seed);
    return (int32_t)bits >> (bits >> 59);
}

static void make_motion(kind motion, const uint32_t ages[MAX_BASELINES], uint64_t *seed) {
    rtk_vec3 ends[1 + MAX_BASELINES] = {0};
    for (size_t body = 0; body < BODIES; body++) {
        const rtk_vec3 start = draw_vec3(seed, 100), velocity = draw_vec3(seed, motion == RESTING ? 0 : 10);
        const rtk_vec3 pull = motion == FALLING ? vec3(0, -9.81f, 0) : draw_vec3(seed, motion == CURVING ? 40 : 0);
        const rtk_vec3 spin = draw_vec3(seed, motion == RESTING ? 0 : 4);
        const rtk_quat facing = draw_rotation(seed);
        for (size_t i = 0; i <= MAX_BASELINES; i++) {
            const float seconds = i ? -(float)ages[i - 1] / TICK_RATE : 0;
            rtk_vec3 position = vec3_add_scaled(vec3_add_scaled(start, velocity, seconds), pull, seconds * seconds / 2);
            rtk_quat rotation = quat_turn(facing, vec3_scale(spin, seconds));
            if (motion == WILD) {
                position.x = (float)any_size(seed);
                position.y = (float)any_size(seed);
                rotation = draw_rotation(seed);
            }
            if (motion == CHAINED) position = ends[i];
            ends[i] = vec3_add(position, quat_rotate(rotation, vec3(0.3f, 0, 0)));
            poses[body][i] = pose_quantize(&shared.grid, position, rotation);
        }
        jobs[body] = (pose_job){poses[body], {&poses[body][1], &poses[body][2], &poses[body][3]}, MAX_BASELINES};
    }
}

static uint32_t encode(const uint32_t ages[MAX_BASELINES], uint32_t count) {
    range_encoder out = range_encoder_on(buffer, CAPACITY);
    motion_put(&shared, &out, ages, jobs, count);
    return range_finish(&out);
}

static bool decode(const uint32_t ages[MAX_BASELINES], uint32_t count, uint32_t size, coded_pose *decoded) {
    pose_job copies[BODIES];
    for (uint32_t i = 0; i < count; i++) copies[i] = jobs[i], copies[i].pose = &decoded[i];
    range_decoder in = range_decoder_on(buffer + 1, size);
    motion_take(&shared, &in, ages, copies, count);
    return !in.failed;
}

static void any_poses_decode_and_both_encoders_agree(void **state) {
    (void)state;
    uint64_t seed = 1;
    const bool wide = shared.wide;
    for (unsigned round = 0; round < 240; round++) {
        uint32_t ages[MAX_BASELINES] = {0};
        const uint32_t full = round % 4, count = (uint32_t)(random_next(&seed) % BODIES);
        for (uint32_t i = 0; i < full; i++)
            ages[i] = (i ? ages[i - 1] : 0) + 1 + (uint32_t)(random_next(&seed) % (round % 5 ? 12 : 100000));
        make_motion((kind)(round / 4 % KINDS), ages, &seed);
        for (uint32_t i = 0; i < count; i++)
            jobs[i].depth = random_next(&seed) % 4 ? full : (uint32_t)(random_next(&seed) % (full + 1));

        static uint8_t portable[CAPACITY];
        shared.wide = false;
        const uint32_t size = encode(ages, count);
        memcpy(portable, buffer + 1, size);
        shared.wide = wide;
        assert_int_equal(encode(ages, count), size);
        assert_memory_equal(portable, buffer + 1, size);

        coded_pose decoded[BODIES];
        for (int pass = 0; pass < 2; pass++) {
            shared.wide = wide && pass == 1;
            memset(decoded, 0, sizeof decoded);
            assert_true(decode(ages, count, size, decoded));
            for (uint32_t i = 0; i < count; i++) assert_true(pose_equal(&decoded[i], poses[i]));
        }
    }
}

/* Sent plainly, a pose takes about 80 bits. What is left here is mostly the rounding of the baselines. */
static void predictable_motion_is_cheap_at_any_spacing(void **state) {
    (void)state;
    const uint32_t spacings[][MAX_BASELINES] = {{1, 3, 7}, {6, 8, 12}, {5, 12, 15}};
    const double most_bits[] = {[RESTING] = 1.5, [COASTING] = 13, [FALLING] = 13, [CURVING] = 19, [CHAINED] = 13};
    uint64_t seed = 2;
    for (size_t i = 0; i < 3; i++)
        for (kind motion = RESTING; motion < WILD; motion++) {
            make_motion(motion, spacings[i], &seed);
            assert_at_most(8.0 * encode(spacings[i], BODIES) / BODIES, most_bits[motion]);
        }
}

/* Peers of different builds must agree, so any change to these bytes needs a new protocol version. */
static void the_format_is_the_same_on_every_machine(void **state) {
    (void)state;
    const uint32_t ages[MAX_BASELINES] = {6, 8, 13};
    uint64_t seed = 7, hash = 0;
    for (kind motion = RESTING; motion < KINDS; motion++) {
        make_motion(motion, ages, &seed);
        hash = hash_bytes(hash, buffer + 1, encode(ages, BODIES));
    }
    assert_int_equal(hash, 0xe340e904fab116abU);
}

static void any_bytes_decode_to_unit_rotations(void **state) {
    (void)state;
    const uint32_t ages[MAX_BASELINES] = {4, 6, 10};
    uint64_t seed = 3;
    unsigned refused = 0;
    for (unsigned round = 0; round < 100; round++) {
        make_motion((kind)(round % KINDS), ages, &seed);
        for (uint32_t i = 0; i < 1000; i++) buffer[i] = round % 10 ? (uint8_t)random_next(&seed) : 0xff;
        coded_pose decoded[BODIES];
        refused += !decode(ages, BODIES, round * 9, decoded);
        for (uint32_t i = 0; i < BODIES; i++) {
            const rtk_quat rotation = pose_rotation(&shared.grid, &decoded[i]);
            assert_near(quat_dot(rotation, rotation), 1, 1e-5);
        }
    }
    assert_at_least(refused, 10);
}

static void an_encoder_that_runs_out_of_room_says_so(void **state) {
    (void)state;
    for (uint32_t capacity = 0; capacity < 40; capacity++) {
        uint8_t *exact = malloc(capacity + RANGE_SLACK);
        assert_non_null(exact);
        range_encoder out = range_encoder_on(exact, capacity);
        for (uint64_t i = 1; i <= 5; i++) range_put_bits(&out, (uint32_t)hash_scramble(i), 32);
        const uint32_t size = range_finish(&out);
        assert_true(size <= capacity ? size >= 20 && size <= 21 : capacity <= 20);
        free(exact);
    }
}

static void words_lists_and_counts_of_any_size_decode(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (unsigned round = 0; round < 500; round++) {
        int32_t before[40], words[40], decoded[40];
        uint32_t list[40], listed[40];
        const uint32_t count = round % 41, lone = (uint32_t)any_size(&seed);
        for (uint32_t i = 0; i < count; i++) {
            before[i] = any_size(&seed);
            words[i] = random_next(&seed) % 2 ? before[i]
                       : round % 7            ? any_size(&seed)
                                              : wrapped_sum(before[i], INT32_MIN);
            list[i] = (i ? list[i - 1] + 1 : 5) + ((uint32_t)any_size(&seed) >> 8);
        }
        const word_run run = {round % 3 ? before : NULL, count, round};
        range_encoder out = range_encoder_on(buffer, CAPACITY);
        words_put(&out, &shared.tables, &(word_model){0}, run, words);
        list_put(&out, &shared.tables, list, count, 5);
        count_put(&out, lone);
        range_decoder in = range_decoder_on(buffer + 1, range_finish(&out));
        words_take(&in, &shared.tables, &(word_model){0}, run, decoded);
        assert_int_equal(list_take(&in, &shared.tables, listed, 40, 5, UINT32_MAX), count);
        assert_int_equal(count_take(&in), lone);
        assert_false(in.failed);
        assert_memory_equal(decoded, words, count * sizeof *words);
        assert_memory_equal(listed, list, count * sizeof *list);
    }
}

static void exact_motions_of_any_size_decode(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (unsigned round = 0; round < 3000; round++) {
        exact_motion pair[2], decoded;
        int32_t words[2][13];
        for (size_t i = 0; i < 26; i++) words[i / 13][i % 13] = any_size(&seed);
        memcpy(pair, words, sizeof pair);
        pair[0].largest &= 3, pair[1].largest &= 3;
        const exact_motion *before = round % 8 == 0 ? NULL : &pair[round % 8 != 1];
        exact_model sent = exact_model_make(&shared.tables, (uint32_t)any_size(&seed), TICK_RATE), received = sent;
        range_encoder out = range_encoder_on(buffer, CAPACITY);
        exact_put(&out, &sent, &pair[0], before);
        range_decoder in = range_decoder_on(buffer + 1, range_finish(&out));
        exact_take(&in, &received, &decoded, before);
        assert_memory_equal(&decoded, &pair[0], sizeof decoded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_poses_decode_and_both_encoders_agree),
        cmocka_unit_test(predictable_motion_is_cheap_at_any_spacing),
        cmocka_unit_test(the_format_is_the_same_on_every_machine),
        cmocka_unit_test(any_bytes_decode_to_unit_rotations),
        cmocka_unit_test(an_encoder_that_runs_out_of_room_says_so),
        cmocka_unit_test(words_lists_and_counts_of_any_size_decode),
        cmocka_unit_test(exact_motions_of_any_size_decode),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
