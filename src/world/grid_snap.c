/* Snaps motions to the grid, four numbers at a time. The compiler turns these vectors into SSE2, NEON or plain code.
 * Every operation is exact or is the one in grid.c, so the bits are those of grid_unpack after grid_pack. */
#include "world/grid.h"

#include <string.h>

typedef float floats __attribute__((vector_size(16)));
/* Also what a comparison gives: -1 where it holds, and 0 elsewhere. */
typedef int32_t ints __attribute__((vector_size(16)));

_Static_assert(sizeof(rtk_motion) == 13 * sizeof(float), "a motion is read as one run of floats");

enum { LANES = 4 };
/* Where four numbers start: the position and one more, the rotation, and the six of the velocities as two fours. */
enum { POSITION = 0, ROTATION = 3, FIRST_VELOCITIES = 7, LAST_VELOCITIES = 9 };

static inline floats load(const rtk_motion *motion, size_t first) {
    floats four;
    memcpy(&four, (const char *)motion + first * sizeof(float), sizeof four);
    return four;
}

static inline void store(rtk_motion *motion, size_t first, floats four) {
    memcpy((char *)motion + first * sizeof(float), &four, sizeof four);
}

static inline floats magnitude(floats value) { return (floats)((ints)value & INT32_MAX); }

static inline floats choose(ints condition, floats yes, floats no) {
    return (floats)((condition & (ints)yes) | (~condition & (ints)no));
}

static inline floats larger(floats a, floats b) { return choose(a > b, a, b); }

static inline bool any(ints holds) {
    uint64_t halves[2];
    memcpy(halves, &holds, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

/* Halves go up. Scaling by a power of two is exact, and so is what truncating leaves over. */
static inline floats to_nearest(floats value, float steps_per_unit) {
    const floats steps = value * steps_per_unit;
    const ints whole = __builtin_convertvector(steps, ints);
    const floats over = steps - __builtin_convertvector(whole, floats);
    return __builtin_convertvector(whole - (over >= 0.5f) + (over < -0.5f), floats) * (1 / steps_per_unit);
}

/* With the bias of velocity_step in grid.c. */
static inline floats toward_zero(floats value) {
    const floats steps = value * (float)GRID_STEPS_PER_METRE;
    const ints whole = __builtin_convertvector(steps, ints);
    const floats over = steps - __builtin_convertvector(whole, floats);
    return __builtin_convertvector(whole - (over >= 0.9375f) + (over <= -0.9375f), floats) *
           (1.0f / GRID_STEPS_PER_METRE);
}

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ints){__VA_ARGS__})
#endif

static inline void transpose(floats rows[LANES]) {
    const floats low_ab = SHUFFLE(rows[0], rows[1], 0, 4, 1, 5), high_ab = SHUFFLE(rows[0], rows[1], 2, 6, 3, 7);
    const floats low_cd = SHUFFLE(rows[2], rows[3], 0, 4, 1, 5), high_cd = SHUFFLE(rows[2], rows[3], 2, 6, 3, 7);
    rows[0] = SHUFFLE(low_ab, low_cd, 0, 1, 4, 5);
    rows[1] = SHUFFLE(low_ab, low_cd, 2, 3, 6, 7);
    rows[2] = SHUFFLE(high_ab, high_cd, 0, 1, 4, 5);
    rows[3] = SHUFFLE(high_ab, high_cd, 2, 3, 6, 7);
}

/* Takes x, y, z and w, with a rotation in each lane. Returns the lanes that it has done: not one whose largest
 * component has a close rival, nor one that is far from unit length. */
static inline ints snap_rotations(floats parts[4]) {
    ints is_usual = ~(ints){0};
    floats sizes[4];
    for (int i = 0; i < 4; i++) {
        const ints in_range = magnitude(parts[i]) <= 1;
        is_usual &= in_range;
        parts[i] = choose(in_range, parts[i], (floats){0});
        sizes[i] = magnitude(parts[i]);
    }
    const floats near_largest = larger(larger(sizes[0], sizes[1]), larger(sizes[2], sizes[3])) - 1e-3f;
    ints is_largest[4], largest_count = {0}, sign = {0};
    for (int i = 0; i < 4; i++) {
        is_largest[i] = sizes[i] >= near_largest;
        largest_count -= is_largest[i];
        sign |= is_largest[i] & (ints)parts[i] & INT32_MIN;
    }
    floats sum = {0};
    for (int i = 0; i < 4; i++) {
        parts[i] = to_nearest((floats)(((ints)parts[i] ^ sign) & ~is_largest[i]), GRID_ROTATION_STEPS);
        sum += parts[i] * parts[i];
    }
    floats largest = magnitude(1 - sum);
    for (int lane = 0; lane < LANES; lane++) largest[lane] = sqrtf(largest[lane]);
    for (int i = 0; i < 4; i++) parts[i] = choose(is_largest[i], largest, parts[i]);
    return is_usual & (largest_count == 1) & (sum <= 0.999f);
}

/* False, with nothing changed, when a number is out of range. */
static inline bool snap_with_rotation(rtk_motion *motion, floats rotation) {
    const floats position = load(motion, POSITION);
    const floats first = load(motion, FIRST_VELOCITIES), last = load(motion, LAST_VELOCITIES);
    if (any(~((magnitude(position) <= (float)GRID_MAX_POSITION) & (magnitude(first) <= (float)GRID_MAX_SPEED) &
              (magnitude(last) <= (float)GRID_MAX_SPEED))))
        return false;
    /* The rotation overwrites the position's fourth number. */
    store(motion, POSITION, to_nearest(position, GRID_STEPS_PER_METRE));
    store(motion, ROTATION, rotation);
    store(motion, FIRST_VELOCITIES, toward_zero(first));
    store(motion, LAST_VELOCITIES, toward_zero(last));
    return true;
}

void grid_snap_all(rtk_motion *const *motions, uint32_t count) {
    for (uint32_t first = 0; first < count; first += LANES) {
        rtk_motion *const *four = motions + first;
        const uint32_t used = count - first < LANES ? count - first : LANES;
        floats rotations[LANES];
        for (uint32_t lane = 0; lane < LANES; lane++) rotations[lane] = load(four[lane < used ? lane : 0], ROTATION);
        transpose(rotations);
        const ints is_done = snap_rotations(rotations);
        transpose(rotations);
        for (uint32_t lane = 0; lane < used; lane++) {
            if (is_done[lane] && snap_with_rotation(four[lane], rotations[lane])) continue;
            const grid_motion packed = grid_pack(four[lane]);
            *four[lane] = grid_unpack(&packed);
        }
    }
}
