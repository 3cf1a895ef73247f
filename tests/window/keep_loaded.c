/* Preloaded under ASan. Once the graphics driver is unloaded, what its globals held would count as leaked. */
#include <dlfcn.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's name for it is reserved
int dlclose(void *library) {
    (void)library;
    return 0;
}
