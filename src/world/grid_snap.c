/* Snaps a motion to the grid, four numbers at a time. The compiler turns these vectors into SSE2, NEON or plain code.
 * Every operation is exact or is the one in grid.c, so the bits are those of grid_unpack after grid_pack. */
#include "world/grid.h"

#include <string.h>

#include "base/vector.h"

typedef float floats __attribute__((vector_size(16)));
/* Also what a comparison gives: -1 where it holds, and 0 elsewhere. */
typedef int32_t ints __attribute__((vector_size(16)));

_Static_assert(sizeof(rtk_motion) == 13 * sizeof(float), "a motion is read as one run of floats");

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

/* False for a rotation whose largest component has a close rival, or that is far from unit length. */
static inline bool snap_rotation(floats parts, floats *snapped) {
    const floats sizes = magnitude(parts);
    const float most = float_max(float_max(sizes[0], sizes[1]), float_max(sizes[2], sizes[3]));
    const ints largest = sizes >= most - 1e-3f;
    if (largest[0] + largest[1] + largest[2] + largest[3] != -1) return false;
    const int32_t sign = any(largest & (parts < 0)) ? INT32_MIN : 0;
    const floats small = to_nearest((floats)(((ints)parts ^ sign) & ~largest), GRID_ROTATION_STEPS);
    const floats squares = small * small;
    const float sum = squares[0] + squares[1] + squares[2] + squares[3];
    if (sum > 0.999f) return false;
    const float rest = sqrtf(1 - sum);
    *snapped = (floats)((ints)small | (largest & (ints)(floats){rest, rest, rest, rest}));
    return true;
}

static bool snap_one_by_one(rtk_motion *motion) {
    const grid_motion packed = grid_pack(motion);
    const rtk_motion before = *motion;
    *motion = grid_unpack(&packed);
    return !motion_equal(&before, motion);
}

bool grid_snap_in_place(rtk_motion *motion) {
    const floats position = load(motion, POSITION), rotation = load(motion, ROTATION);
    const floats first = load(motion, FIRST_VELOCITIES), last = load(motion, LAST_VELOCITIES);
    const ints in_range = (magnitude(position) <= (float)GRID_MAX_POSITION) & (magnitude(rotation) <= 1) &
                          (magnitude(first) <= (float)GRID_MAX_SPEED) & (magnitude(last) <= (float)GRID_MAX_SPEED);
    floats new_rotation;
    if (any(~in_range) || !snap_rotation(rotation, &new_rotation)) return snap_one_by_one(motion);
    const floats new_position = to_nearest(position, GRID_STEPS_PER_METRE);
    const floats new_first = toward_zero(first), new_last = toward_zero(last);
    /* The rotation overwrites the position's fourth number. */
    store(motion, POSITION, new_position);
    store(motion, ROTATION, new_rotation);
    store(motion, FIRST_VELOCITIES, new_first);
    store(motion, LAST_VELOCITIES, new_last);
    return any(((new_position != position) & (ints){-1, -1, -1, 0}) | (new_rotation != rotation) |
               (new_first != first) | (new_last != last));
}
