/* Takes memory, without touching it, until there is none. */
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_MEGABYTES = 256 };

static void *volatile block;

int main(void) {
    for (int megabytes = BLOCK_MEGABYTES;; megabytes += BLOCK_MEGABYTES) {
        block = malloc((size_t)BLOCK_MEGABYTES << 20);
        if (!block) return EXIT_FAILURE;
        (void)fprintf(stderr, "took %d MB\n", megabytes);
    }
}
