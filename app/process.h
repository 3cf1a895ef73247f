/* What the program takes from the operating system: time, chance, and the request to stop. */
#ifndef APP_PROCESS_H
#define APP_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* From now on SIGINT or SIGTERM asks for a clean stop, and the same signal again ends the process at once. */
void process_catch_signals(void);
bool process_should_stop(void);

/* On a steady clock. */
double process_seconds(void);
/* Since 1970, on a clock that may jump. */
double process_unix_seconds(void);
/* A signal cuts it short. */
void process_sleep(double seconds);
/* Different in every run. It is for games, never for keys. */
uint64_t process_fresh_seed(void);

#endif
