/* Whether this processor can run Jolt. Only for files that are built without Jolt's instruction sets. */
#ifndef RETICK_JOLT_PROCESSOR_H
#define RETICK_JOLT_PROCESSOR_H

#include <stdbool.h>

#define PROCESSOR_LACKS_AVX2                                                                                           \
    "Jolt was built for AVX2, which this processor lacks; build Jolt from source with USE_AVX2=OFF"

static inline bool processor_runs_jolt(void) {
#ifdef JPH_USE_AVX2
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") != 0;
#else
    return true;
#endif
}

#endif
