/* How many cores the process can keep busy. */
#ifndef APP_CORES_H
#define APP_CORES_H

#include <stdint.h>

/* At least 1. It heeds the affinity mask, and a container's or service's CPU quota, rounded down. `root` stands before
 * /proc and /sys, and is empty but in tests. */
uint32_t cores_usable(const char *root);

#endif
