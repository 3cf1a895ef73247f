/* The deterministic functions, against libm and against a recorded hash of their bits. */
#include <float.h>
#include <string.h>

#include "base/memory.h"
#include "support/draw.h"
#include "support/test.h"

typedef struct function {
    const char *name;
    double (*ours)(double), (*theirs)(double);
    double low, high; /* Where most of its work is. */
    uint64_t most_ulps;
} function;

static const function FUNCTIONS[] = {
    {"sin", rtk_sin, sin, -20, 20, 1},  {"cos", rtk_cos, cos, -20, 20, 1},  {"tan", rtk_tan, tan, -20, 20, 3},
    {"asin", rtk_asin, asin, -1, 1, 3}, {"acos", rtk_acos, acos, -1, 1, 3}, {"exp", rtk_exp, exp, -750, 715, 1},
    {"log", rtk_log, log, 0, 3, 1},
};

static const double SPECIAL[] = {
    0,    DBL_TRUE_MIN, DBL_MIN,    1e-200, 0.5,    1 - 0x1p-53, 1,       1 + 0x1p-52, 1.5,  2,
    3,    PI / 4,       PI / 2,     PI,     709.78, 709.79,      745.1,   745.2,       1023, 1024,
    1074, 1075,         0x1p53 - 1, 0x1p53, 1e22,   1e305,       DBL_MAX, INFINITY,    NAN};

static double special(size_t index) { return index % 2 ? -SPECIAL[index / 2] : SPECIAL[index / 2]; }

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double draw_any_double(uint64_t *seed) {
    const uint64_t bits = random_next(seed);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A zero of the wrong sign is 2^63 away. */
static void assert_close(const char *name, double x, double y, double ours, double theirs, uint64_t most_ulps) {
    const uint64_t a = bits_of(ours), b = bits_of(isnan(theirs) ? NAN : theirs);
    if ((a > b ? a - b : b - a) > (isfinite(theirs) ? most_ulps : 0))
        fail_msg("%s(%a, %a) is %a, not %a", name, x, y, ours, theirs);
}

static void check(const function *f, double x) { assert_close(f->name, x, 0, f->ours(x), f->theirs(x), f->most_ulps); }
static void check_pow(double x, double y) { assert_close("pow", x, y, rtk_pow(x, y), pow(x, y), 1); }
static void check_atan2(double y, double x) { assert_close("atan2", y, x, rtk_atan2(y, x), atan2(y, x), 2); }

static void results_are_within_a_few_ulps_at_every_magnitude(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const double any = draw_any_double(&seed), other = draw_any_double(&seed);
        const double x = draw_between(&seed, -3, 3), y = draw_between(&seed, -3, 3);
        for (const function *f = FUNCTIONS; f < FUNCTIONS + COUNT_OF(FUNCTIONS); f++) {
            check(f, draw_between(&seed, f->low, f->high));
            check(f, any);
        }
        check_atan2(y, x);
        check_atan2(any, other);
        check_pow(any, other);
        check_pow(fabs(any), y);
        check_pow(x, floor(y * 100));
        check_pow(1 + x / 8, y * 700);
        check_pow(1 + x * 1e-12, y * 1e14);
    }
}

static void special_values_follow_the_c_standard(void **state) {
    for (size_t i = 0; i < 2 * COUNT_OF(SPECIAL); i++) {
        for (size_t f = 0; f < COUNT_OF(FUNCTIONS); f++) check(&FUNCTIONS[f], special(i));
        for (size_t j = 0; j < 2 * COUNT_OF(SPECIAL); j++) {
            check_pow(special(i), special(j));
            check_atan2(special(i), special(j));
        }
    }
}

static void angles_next_to_a_quarter_turn_keep_their_precision(void **state) {
    for (int quarter_turns = 1; quarter_turns < 20000; quarter_turns++)
        for (size_t f = 0; f < 3; f++) check(&FUNCTIONS[f], quarter_turns * (PI / 2));
    /* No double lies nearer to a multiple of pi/2. */
    const double hardest = ldexp(6381956970095103, 797);
    assert_close("cos", hardest, 0, rtk_cos(hardest), -4.6871659242546276e-19, 1);
}

static void familiar_values_are_exact(void **state) {
    assert_true(rtk_sin(0) == 0 && rtk_cos(0) == 1 && rtk_tan(0) == 0);
    assert_true(rtk_sin(PI / 2) == 1 && rtk_cos(PI) == -1);
    assert_true(rtk_asin(1) == PI / 2 && rtk_acos(-1) == PI && rtk_acos(0) == PI / 2 && rtk_acos(1) == 0);
    assert_true(rtk_atan2(1, 1) == PI / 4 && rtk_atan2(0, -1) == PI && rtk_atan2(-1, 0) == -PI / 2);
    assert_true(rtk_exp(0) == 1 && rtk_log(1) == 0 && rtk_log(rtk_exp(1)) == 1);
    assert_true(rtk_pow(9, 1.5) == 27 && rtk_pow(16, -0.25) == 0.5);
    assert_true(rtk_pow(10, -2) == 0.01 && rtk_pow(10, -3) == 0.001 && rtk_pow(10, -6) == 1e-6);
    assert_true(rtk_pow(10, 22) == 1e22);
}

static void whole_powers_that_fit_a_double_are_exact(void **state) {
    for (int exponent = -1074; exponent < 1024; exponent++) assert_true(rtk_pow(2, exponent) == ldexp(1, exponent));
    for (int64_t base = -1000; base <= 1000; base++) {
        int64_t expected = 1;
        for (int exponent = 0; exponent < 54 && llabs(expected) < INT64_C(1) << 53; exponent++) {
            assert_true(rtk_pow((double)base, exponent) == (double)expected);
            expected *= base;
        }
    }
}

/* Peers must agree bit for bit, so a change to this hash breaks play between versions. */
static void results_match_the_golden_hash(void **state) {
    uint64_t seed = 2, hash = 0;
    for (int i = 0; i < 10000; i++) {
        const double x = draw_between(&seed, -3, 3), y = draw_between(&seed, -30, 30), any = draw_any_double(&seed);
        for (const function *f = FUNCTIONS; f < FUNCTIONS + COUNT_OF(FUNCTIONS); f++) {
            hash = hash_mix(hash, bits_of(f->ours(draw_between(&seed, f->low, f->high))));
            hash = hash_mix(hash, bits_of(f->ours(any)));
        }
        hash = hash_mix(hash_mix(hash, bits_of(rtk_atan2(y, x))), bits_of(rtk_pow(x, y)));

        const rtk_quat from = rtk_quat_from_vector(draw_vec3(&seed, 8)), to = draw_rotation(&seed);
        const rtk_quat between = rtk_quat_multiply(from, rtk_quat_slerp(from, to, (float)random_unit(&seed)));
        const rtk_vec3 turned = rtk_quat_rotate(to, rtk_quat_to_vector(between));
        hash = hash_mix(hash_mix(hash_mix(hash, bits_of(turned.x)), bits_of(turned.y)), bits_of(turned.z));
    }
    assert_int_equal(hash, 0xd894ec65c51209d4U);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_within_a_few_ulps_at_every_magnitude),
        cmocka_unit_test(special_values_follow_the_c_standard),
        cmocka_unit_test(angles_next_to_a_quarter_turn_keep_their_precision),
        cmocka_unit_test(familiar_values_are_exact),
        cmocka_unit_test(whole_powers_that_fit_a_double_are_exact),
        cmocka_unit_test(results_match_the_golden_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
