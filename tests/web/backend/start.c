/* Lets run.mjs call `main` in a module that was linked as a library. */
#include <stdlib.h>

/* libc's, or the compiler's for a `main` without arguments. */
int call_main(void) __asm__("__original_main");

__attribute__((export_name("run_main"))) void run_main(void) { exit(call_main()); }
