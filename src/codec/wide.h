/* The processors on which encoding uses wider vectors. The results are the same bits on all. */
#ifndef CODEC_WIDE_H
#define CODEC_WIDE_H

#include <stdbool.h>

#if defined(__x86_64__)
#define WIDE __attribute__((target("avx2,bmi,bmi2,lzcnt")))
static inline bool has_wide_vectors(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }
#else
#define WIDE
static inline bool has_wide_vectors(void) { return false; }
#endif

#endif
