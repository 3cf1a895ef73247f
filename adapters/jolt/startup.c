/* Checks the processor as a program loads. Jolt's own initialisers use AVX2 before main, and would crash it without a
 * word; .preinit_array, which only programs may have, runs before them. */
#include "processor.h"

#include <stdio.h>
#include <stdlib.h>

static void check_processor(void) {
    if (processor_runs_jolt()) return;
    (void)fputs(PROCESSOR_LACKS_AVX2 "\n", stderr);
    _Exit(EXIT_FAILURE);
}

__attribute__((section(".preinit_array"), used)) static void (*check_first)(void) = check_processor;
