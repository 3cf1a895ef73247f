/* Reads the heap of Jolt's module, which is dlmalloc's. */
#ifndef TESTS_WEB_BACKEND_HEAP_HPP
#define TESTS_WEB_BACKEND_HEAP_HPP

#include <cstddef>
#include <cstdint>

/// Of the blocks in use, but for the first, which is the program's own data and stack.
inline size_t bytes_in_blocks_over(size_t least) {
    constexpr uintptr_t heap_start = 1159136;
    constexpr size_t in_use = 2, flags = 7;
    size_t sum = 0;
    for (uintptr_t chunk = heap_start;;) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is in another module.
        const size_t head = reinterpret_cast<const size_t *>(chunk)[1], size = head & ~flags;
        if ((head & flags) == 0) return sum;
        if ((head & in_use) != 0 && size > least && chunk != heap_start) sum += size;
        chunk += size;
    }
}

#endif
