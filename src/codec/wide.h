/* The processors on which coding uses wider vectors. The results are the same bits on all. */
#ifndef CODEC_WIDE_H
#define CODEC_WIDE_H

#include <stdbool.h>

#if defined(__x86_64__)
#define CAN_BE_WIDE 1
#define WIDE __attribute__((target("avx2,bmi,bmi2,lzcnt")))
static inline bool has_wide_vectors(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }
#else
#define CAN_BE_WIDE 0
#define WIDE
static inline bool has_wide_vectors(void) { return false; }
#endif

/* Defines the function `name`, which runs the static `name##_any` as it is compiled for this processor. Scalar code
 * gains too, since some processors are slow at x86's older count of leading zeros. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the last two come in their own. */
#define WIDE_OR_PLAIN(name, parameters, arguments)                                                                     \
    WIDE __attribute__((flatten)) static void name##_wide parameters { name##_any arguments; }                         \
    void name parameters { (has_wide_vectors() ? name##_wide : name##_any) arguments; }
/* NOLINTEND(bugprone-macro-parentheses) */

/* A file that defines this as CAN_BE_WIDE before its includes gets all the codec's inline code for those processors. */
#ifndef CODEC_IS_WIDE
#define CODEC_IS_WIDE 0
#endif
#if CODEC_IS_WIDE
#define CODEC_TARGET WIDE
#else
#define CODEC_TARGET
#endif

#endif
