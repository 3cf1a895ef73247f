/* Gives C, C++ and Jolt's inline code the heap of Jolt's module, since each side frees what the other allocated. */
#include "bound.hpp"

#include <cerrno>
#include <cstdlib>

namespace {

/// The heap is dlmalloc's. The word before a block holds the size of both, and three flags.
size_t room_in(const void *block) { return (static_cast<const size_t *>(block)[-1] & ~size_t{7}) - sizeof(size_t); }

/// Half of the address space, which is as far as the memory grows.
constexpr size_t most_bytes = SIZE_MAX / 2;

} // namespace

extern "C" {

/// Jolt doesn't check for null, so a full memory is an error in JavaScript. Only a size that can never fit gives null.
void *aligned_alloc(size_t alignment, size_t size) {
    return size <= most_bytes ? bound::allocate(size, alignment) : nullptr;
}

void *malloc(size_t size) { return aligned_alloc(alignof(max_align_t), size); }

void free(void *block) { bound::release(block); }

void *calloc(size_t count, size_t size) {
    void *block = size == 0 || count <= most_bytes / size ? malloc(count * size) : nullptr;
    return block != nullptr ? std::memset(block, 0, count * size) : nullptr;
}

void *realloc(void *block, size_t size) {
    const size_t room = block != nullptr ? room_in(block) : 0;
    if (size <= room && size > room / 2) return block;
    void *moved = malloc(size);
    if (moved == nullptr || block == nullptr) return moved;
    std::memcpy(moved, block, std::min(room, size));
    free(block);
    return moved;
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = aligned_alloc(alignment, size);
    return *block != nullptr ? 0 : ENOMEM;
}

/// libc's own calls.
void *__libc_malloc(size_t size) { return malloc(size); }
void *__libc_calloc(size_t count, size_t size) { return calloc(count, size); }
void __libc_free(void *block) { free(block); }

/// Nothing can be caught here. The adapter and the containers throw only for want of memory.
void *__cxa_allocate_exception(size_t /*size*/) noexcept { out_of_memory(); }
void __cxa_throw(void * /*exception*/, void * /*type*/, void (* /*destroy*/)(void *)) { out_of_memory(); }
}

void *operator new(size_t size, std::align_val_t alignment) {
    void *block = aligned_alloc(static_cast<size_t>(alignment), size);
    if (block == nullptr) out_of_memory();
    return block;
}
void *operator new(size_t size) { return operator new (size, std::align_val_t{alignof(max_align_t)}); }

void *JPH::Allocate(size_t size) { return operator new(size); }
void *JPH::AlignedAllocate(size_t size, size_t alignment) { return operator new (size, std::align_val_t{alignment}); }
void JPH::Free(void *block) { free(block); }
void JPH::AlignedFree(void *block) { free(block); }

void *JPH::Reallocate(void *block, size_t /*old_size*/, size_t size) {
    void *moved = realloc(block, size);
    if (moved == nullptr) out_of_memory();
    return moved;
}
