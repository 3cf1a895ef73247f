/* The ease case: rtk_ease_batch against a loop of cglm's lerp and slerp. */
#include "bench.h"

int bench_ease(bench *self) { return bench_error(self, BENCH_FAILED, "this build has no batch easing"); }
